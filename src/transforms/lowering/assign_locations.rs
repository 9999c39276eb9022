//! Gives a location to each input and output that states none.
//!
//! `in vec3 p; in vec2 uv;` becomes
//! `layout(location = 0) in vec3 p; layout(location = 1) in vec2 uv;`
//!
//! Attributes and fragment outputs are numbered in the order of declaration. Varyings are numbered
//! by name, so separately translated stages get matching locations if they declare the same ones.

use super::numbers::Numbers;
use crate::dialect::Stage;
use crate::interface::{Layouts, connected_varyings, interface_name, per_vertex_type};
use crate::transforms::normalize::StageVariable;
use crate::tree::{LayoutKey, Shader, Storage, VariableId};
use crate::tree_util::globals_of;

/// An input or an output, in the one or two stages that declare it.
#[derive(Clone, Copy)]
pub(super) struct Port {
    /// The declaration that gives it its name and type. Of two, this is the input.
    pub main: StageVariable,
    /// The output that feeds `main`.
    pub source: Option<StageVariable>,
}

impl Port {
    pub fn ends(self) -> impl Iterator<Item = StageVariable> {
        std::iter::once(self.main).chain(self.source)
    }

    pub fn location_count(self, shaders: &[Shader]) -> u32 {
        let shader = self.main.shader(shaders);
        Layouts::new(&shader.types).locations(per_vertex_type(shader, self.main.get(shaders)))
    }

    fn name(self, shaders: &[Shader]) -> &str {
        let shader = self.main.shader(shaders);
        &shader[interface_name(shader, self.main.get(shaders))]
    }
}

/// Numbers the inputs and outputs of all stages of a program.
pub fn assign_locations(shaders: &mut [Shader]) {
    number_all(shaders, |_| {});
}

/// The same with varyings too in the order of declaration, as glslang's `--auto-map-locations` has
/// them.
pub fn map_locations(shaders: &mut [Shader]) {
    number_all(shaders, |ports| tiny_sort::stable::sort_by_key(ports, |port| port.main));
}

fn number_all(shaders: &mut [Shader], reorder: fn(&mut [Port])) {
    if !shaders.iter().any(lacks_locations) {
        return;
    }
    for boundary in 0..=shaders.len() {
        let mut ports = ports(shaders, boundary);
        reorder(&mut ports);
        number(shaders, &ports);
    }
}

/// Whether some input or output of `shader` states no location.
pub(super) fn lacks_locations(shader: &Shader) -> bool {
    shader.globals().any(|(id, _)| {
        matches!(shader[id].storage, Storage::In | Storage::Out | Storage::InOut)
            && !has_location(shader, id)
    })
}

/// Whether an input or output states a location, or its members do.
#[inline]
pub(super) fn has_location(shader: &Shader, id: VariableId) -> bool {
    let members = || shader.types.fields(shader.types.innermost(shader[id].ty));
    shader[id].layout.has(LayoutKey::Location)
        || members().iter().any(|field| field.layout.has(LayoutKey::Location))
}

/// What passes into the stage at `boundary` and out of the one before, in the order in which it is
/// numbered.
pub(super) fn ports(shaders: &[Shader], boundary: usize) -> Vec<Port> {
    let producer = boundary.checked_sub(1);
    let consumer = (boundary < shaders.len()).then_some(boundary);
    let mut ports = Vec::new();
    let mut connected = Vec::new();
    if let Some((producer, consumer)) = producer.zip(consumer) {
        for [output, input] in connected_varyings(shaders, producer) {
            let main = StageVariable::new(consumer, input);
            let source = StageVariable::new(producer, output);
            ports.push(Port { main, source: Some(source) });
            connected.extend([main, source]);
        }
    }
    tiny_sort::stable::sort(&mut connected);
    let sides = [(consumer, Storage::In), (producer, Storage::Out), (producer, Storage::InOut)];
    for (stage, storage) in sides {
        let Some(stage) = stage else { continue };
        for id in globals_of(&shaders[stage], storage) {
            let main = StageVariable::new(stage, id);
            if connected.binary_search(&main).is_err() {
                ports.push(Port { main, source: None });
            }
        }
    }
    let are_attributes = consumer.is_some_and(|it| shaders[it].stage() == Stage::Vertex);
    let are_colors = producer.is_some_and(|it| shaders[it].stage() == Stage::Fragment);
    tiny_sort::stable::sort_by(&mut ports, |first, second| {
        if are_attributes || are_colors {
            first.main.cmp(&second.main)
        } else {
            first.name(shaders).cmp(second.name(shaders))
        }
    });
    ports
}

fn number(shaders: &mut [Shader], ports: &[Port]) {
    let mut numbers = Numbers::default();
    let mut stated = Vec::with_capacity(ports.len());
    for &port in ports {
        stated.push(reserve_stated(shaders, port, &mut numbers));
    }
    for (&port, stated) in ports.iter().zip(stated) {
        let (location, component) = match stated {
            Some(stated) => stated,
            None => (numbers.allocate(0, port.location_count(shaders)), 0),
        };
        for end in port.ends() {
            if has_location(end.shader(shaders), end.id) {
                continue;
            }
            let layout = &mut end.get_mut(shaders).layout;
            layout.set(LayoutKey::Location, location);
            if component != 0 {
                layout.set(LayoutKey::Component, component);
            }
        }
    }
}

/// Reserves the locations that either end of `port` states, and returns the first with its
/// component.
fn reserve_stated(shaders: &[Shader], port: Port, numbers: &mut Numbers) -> Option<(u32, u32)> {
    let mut first = None;
    for end in port.ends() {
        let shader = end.shader(shaders);
        let mut layouts = Layouts::new(&shader.types);
        for placed in layouts.located_parts(shader, end.get(shaders)) {
            numbers.reserve(placed.location, layouts.locations(placed.ty));
            first.get_or_insert((placed.location, placed.component));
        }
    }
    first
}

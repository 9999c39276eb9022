//! Gives a location to each input and output that states none.
//!
//! Attributes and fragment outputs are numbered as they are declared. Varyings are numbered by
//! name, so that stages which declare the same ones agree even when they are translated apart.

use super::numbers::Numbers;
use crate::dialect::Stage;
use crate::interface::{Layouts, connected_varyings, interface_name, per_vertex_type};
use crate::tree::{LayoutKey, Shader, Storage, VariableId};
use crate::tree_util::globals_of;

/// One input or output in the one or two stages that declare it, each with the stage's position.
pub(super) struct Port(pub (usize, VariableId), pub Option<(usize, VariableId)>);

impl Port {
    pub fn ends(&self) -> impl Iterator<Item = (usize, VariableId)> + use<> {
        [self.0].into_iter().chain(self.1)
    }
}

/// Numbers the inputs and outputs of all stages of a program.
pub fn assign_locations(shaders: &mut [Shader]) {
    let is_unplaced = |shader: &Shader, id: VariableId| {
        matches!(shader[id].storage, Storage::In | Storage::Out | Storage::InOut)
            && !is_placed(shader, id)
    };
    if shaders.iter().any(|shader| shader.globals().any(|(id, _)| is_unplaced(shader, id))) {
        (0..=shaders.len()).for_each(|boundary| number(shaders, &ports(shaders, boundary)));
    }
}

/// Whether an input or output states a location, or its members do.
pub(super) fn is_placed(shader: &Shader, id: VariableId) -> bool {
    let members = || shader.types.fields(shader.types.innermost(shader[id].ty));
    shader[id].layout.has(LayoutKey::Location)
        || members().iter().any(|field| field.layout.has(LayoutKey::Location))
}

/// What passes into the stage at `boundary` and out of the one before, in the order in which it is
/// numbered. Where a port has two ends, the input is the first.
pub(super) fn ports(shaders: &[Shader], boundary: usize) -> Vec<Port> {
    let producer = boundary.checked_sub(1);
    let consumer = Some(boundary).filter(|&at| at < shaders.len());
    let mut ports = Vec::new();
    if let Some((producer, consumer)) = producer.zip(consumer) {
        let pairs = connected_varyings(shaders, producer).into_iter();
        ports
            .extend(pairs.map(|[output, input]| Port((consumer, input), Some((producer, output)))));
    }
    let mut connected: Vec<_> = ports.iter().flat_map(Port::ends).collect();
    connected.sort_unstable();
    for (at, storage) in
        [(consumer, Storage::In), (producer, Storage::Out), (producer, Storage::InOut)]
    {
        let ends =
            at.into_iter().flat_map(|at| globals_of(&shaders[at], storage).map(move |id| (at, id)));
        ports.extend(
            ends.filter(|end| connected.binary_search(end).is_err()).map(|end| Port(end, None)),
        );
    }
    let is_at = |at: Option<usize>, stage| at.is_some_and(|at| shaders[at].stage() == stage);
    if is_at(consumer, Stage::Vertex) || is_at(producer, Stage::Fragment) {
        ports.sort_by_key(|port| port.0);
    } else {
        ports.sort_by_key(|&Port((at, id), _)| {
            &shaders[at][interface_name(&shaders[at], &shaders[at][id])]
        });
    }
    ports
}

/// How many locations `port` takes.
pub(super) fn locations(shaders: &[Shader], &Port((at, id), _): &Port) -> u32 {
    let shader = &shaders[at];
    Layouts::new(&shader.types).locations(per_vertex_type(shader, &shader[id]))
}

fn number(shaders: &mut [Shader], ports: &[Port]) {
    let mut numbers = Numbers::default();
    let mut stated = vec![None; ports.len()];
    for (port, stated) in ports.iter().zip(&mut stated) {
        for (at, id) in port.ends() {
            let shader = &shaders[at];
            let mut layouts = Layouts::new(&shaders[at].types);
            for placed in layouts.place(shader, &shader[id]) {
                numbers.reserve(placed.location, layouts.locations(placed.ty));
                stated.get_or_insert((placed.location, placed.component));
            }
        }
    }
    for (port, stated) in ports.iter().zip(stated) {
        let (location, component) =
            stated.unwrap_or_else(|| (numbers.take(0, locations(shaders, port)), 0));
        for (at, id) in port.ends() {
            if !is_placed(&shaders[at], id) {
                shaders[at][id].layout.set(LayoutKey::Location, location);
                if component != 0 {
                    shaders[at][id].layout.set(LayoutKey::Component, component);
                }
            }
        }
    }
}

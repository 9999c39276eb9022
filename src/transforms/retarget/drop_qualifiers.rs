//! Drops the qualifiers that an older version lacks, and that the host or a name can stand in for.
//!
//! - `location` on an attribute or a uniform, and `binding`: reflection still has them, for the
//!   host to set
//! - `location` on a varying: it is named after its location, so that the stages still meet
//! - `location` on a block, if it meets the other stage's by name too
//! - `invariant` on a varying, where the linker would want the next stage to repeat it

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::Diagnostic;
use crate::dialect::{Feature, Stage, Version};
use crate::interface::{Naming, Reflection, connected_varyings, interface_name, path_stem};
use crate::target::glsl::{Construct, GlslTarget};
use crate::tree::{LayoutKey, Namespace, Qualifiers, Shader, Storage, Type, Variable, VariableId};

/// Drops them from each stage of a program, and reports new names in `reflection`.
pub fn drop_qualifiers(
    shaders: &mut [Shader],
    version: Version,
    naming: &Naming,
    reflection: &mut Reflection,
) {
    if shaders.iter().all(|shader| shader.dialect.version == version) {
        return;
    }
    // Where one stage gives no location, the two already meet by name.
    let has_located = reflection.varyings.iter().any(|port| port.location.is_some());
    let unlocated =
        reflection.varyings.iter().filter(|port| has_located && port.location.is_none());
    let met_by_name: HashSet<String> =
        unlocated.map(|port| path_stem(&port.name).to_owned()).collect();
    let met_by_location = blocks_met_only_by_location(shaders);
    let count = shaders.len();
    for (index, shader) in shaders.iter_mut().enumerate() {
        let keeps_location = |id: VariableId| met_by_location.contains(&(index, id));
        // A stage between two others has inputs and outputs of one location, so a name says which
        // stage writes it. A lone fragment shader is taken to follow a vertex shader.
        let position = index + usize::from(count == 1 && shader.stage() != Stage::Vertex);
        let target = GlslTarget::new(shader, version);
        let interface: Vec<VariableId> =
            shader.globals().map(|(id, _)| id).filter(|&id| is_qualified(&shader[id])).collect();
        let mut renamed = HashMap::new();
        for id in interface {
            let location = Construct::Feature(shader[id].storage.location_feature(shader.stage()));
            if location != Construct::Feature(Feature::VaryingLocations) {
                drop_for_host(shader, id, &target);
            } else if matches!(shader[id].storage, Storage::In | Storage::Out) {
                drop_invariant(shader, id, version);
                if shader.types.block(shader[id].ty).is_some() {
                    if !keeps_location(id) {
                        drop_block_location(shader, id, &target);
                    }
                    continue;
                }
                let has_location =
                    target.has(location) && target.has(Construct::Feature(Feature::InOut));
                let old = shader[id].name;
                let boundary = position.saturating_sub((shader[id].storage == Storage::In).into());
                if !has_location && name_by_location(shader, id, boundary, &met_by_name) {
                    renamed.insert(shader[old].to_owned(), id);
                }
            }
        }
        for port in reflection
            .varyings
            .iter_mut()
            .filter(|port| !renamed.is_empty() && port.stage == shader.stage())
        {
            if let Some(&id) = renamed.get(path_stem(&port.name)) {
                let path = port.output_name.split_off(path_stem(&port.output_name).len());
                port.output_name.clear();
                naming.global(shader, id, &mut port.output_name);
                port.output_name.push_str(&path);
            }
        }
    }
}

fn is_qualified(variable: &Variable) -> bool {
    !variable.layout.is_empty() || variable.qualifiers.contains(Qualifiers::INVARIANT)
}

fn drop_for_host(shader: &mut Shader, id: VariableId, target: &GlslTarget) {
    let storage = shader[id].storage;
    let stage = shader.stage();
    let location = Construct::Feature(storage.location_feature(stage));
    let keeps_location = match storage {
        _ if !shader[id].layout.has(LayoutKey::Location) => true,
        Storage::Uniform => target.has(location),
        // Nearly every driver of such a version has the extension.
        _ => target.has(Construct::Feature(Feature::InOut)) && target.can_have(location),
    };
    let is_counter = shader.types.innermost(shader[id].ty) == Type::ATOMIC_UINT;
    let keeps_binding = is_counter
        || !shader[id].layout.has(LayoutKey::Binding)
        || target.has(Construct::Layout(LayoutKey::Binding));
    for (key, is_kept) in
        [(LayoutKey::Location, keeps_location), (LayoutKey::Binding, keeps_binding)]
    {
        if let Some(number) = (!is_kept).then(|| shader[id].layout.remove(key)).flatten() {
            let message = format!("{} cannot say `{} = {number}` here", target.version, key.name());
            shader.warnings.push(
                Diagnostic::warning(shader[id].span, message).with_note("the host has to set it"),
            );
        }
    }
}

fn drop_invariant(shader: &mut Shader, id: VariableId, version: Version) {
    let is_compared = |version: Version| !version.at_least(300, 420);
    if shader[id].qualifiers.contains(Qualifiers::INVARIANT)
        && is_compared(version)
        && !is_compared(shader.dialect.version)
    {
        shader[id].qualifiers -= Qualifiers::INVARIANT;
        let message = format!(
            "`invariant` is dropped, since in {version} the next stage would have to repeat it"
        );
        shader.warnings.push(Diagnostic::warning(shader[id].span, message));
    }
}

/// Each input or output block, after the position of its shader, whose partner has another name.
fn blocks_met_only_by_location(shaders: &[Shader]) -> HashSet<(usize, VariableId)> {
    let mut blocks = HashSet::new();
    for (producer, pair) in shaders.windows(2).enumerate() {
        let is_block =
            |shader: &Shader, id: VariableId| shader.types.block(shader[id].ty).is_some();
        let is_located_input = |id: VariableId| {
            pair[1][id].storage == Storage::In && pair[1][id].layout.has(LayoutKey::Location)
        };
        if !pair[1].globals().any(|(id, _)| is_located_input(id) && is_block(&pair[1], id)) {
            continue;
        }
        for [output, input] in connected_varyings(shaders, producer) {
            let output_name = &pair[0][interface_name(&pair[0], &pair[0][output])];
            let input_name = &pair[1][interface_name(&pair[1], &pair[1][input])];
            if is_block(&pair[1], input) && output_name != input_name {
                blocks.extend([(producer, output), (producer + 1, input)]);
            }
        }
    }
    blocks
}

/// Either all members of a block without a location have one, or none has. So one that is partly
/// located keeps its own.
fn drop_block_location(shader: &mut Shader, id: VariableId, target: &GlslTarget) {
    let members = shader.types.fields(shader.types.innermost(shader[id].ty));
    let has_located_member = members.iter().any(|member| member.layout.has(LayoutKey::Location));
    let has_locations = [Feature::VaryingLocations, Feature::MemberLocations]
        .into_iter()
        .all(|it| target.has(Construct::Feature(it)));
    if !has_located_member && !has_locations {
        shader[id].layout.remove(LayoutKey::Location);
    }
}

/// Takes a varying's location away. Returns whether that gave it a new name.
fn name_by_location(
    shader: &mut Shader,
    id: VariableId,
    boundary: usize,
    met_by_name: &HashSet<String>,
) -> bool {
    let Some(location) = shader[id].layout.remove(LayoutKey::Location) else { return false };
    let component = shader[id].layout.remove(LayoutKey::Component).unwrap_or(0);
    if met_by_name.contains(&shader[shader[id].name]) {
        return false;
    }
    let hint = format!("varying{boundary}_{location}_{component}");
    (shader[id].name, shader[id].namespace) = (shader.names.intern(&hint), Namespace::Internal);
    true
}

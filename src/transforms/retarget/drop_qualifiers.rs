//! Drops the qualifiers that an older version lacks, where the host or a name can replace them.
//!
//! - `location` on an attribute or a uniform, and `binding`: they stay in the reflection, for the
//!   host to set
//! - `location` on a varying: it is named after its location, so that the stages still match
//! - `location` on a block, if it also matches the other stage's block by name
//! - `invariant` on a varying, where the linker would need the next stage to repeat it

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::Diagnostic;
use crate::dialect::{Feature, Stage, Version};
use crate::interface::{Naming, Reflection, connected_varyings, interface_name, path_stem};
use crate::target::glsl::{Construct, GlslTarget};
use crate::tree::{LayoutKey, Namespace, Qualifiers, Shader, Storage, Type, VariableId};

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
    let matched_by_name = varyings_matched_by_name(reflection);
    let located_blocks = blocks_matched_only_by_location(shaders);
    let is_lone = shaders.len() == 1;
    for (index, shader) in shaders.iter_mut().enumerate() {
        // A lone later stage is assumed to follow a vertex shader.
        let position = if is_lone && shader.stage() != Stage::Vertex { 1 } else { index };
        let dropper = Dropper {
            target: GlslTarget::new(shader, version),
            position,
            matched_by_name: &matched_by_name,
        };
        let mut renamed = HashMap::new();
        for id in qualified_globals(shader) {
            let storage = shader[id].storage;
            if storage.location_feature(shader.stage()) != Feature::VaryingLocations {
                dropper.drop_for_host(shader, id);
                continue;
            }
            if !matches!(storage, Storage::In | Storage::Out) {
                continue;
            }
            dropper.drop_invariant(shader, id);
            let old_name = shader[id].name;
            if shader.types.block(shader[id].ty).is_some() {
                if !located_blocks.contains(&(index, id)) {
                    dropper.drop_block_location(shader, id);
                }
            } else if dropper.replace_location_with_name(shader, id) {
                renamed.insert(shader[old_name].to_owned(), id);
            }
        }
        if !renamed.is_empty() {
            reflect_new_names(shader, &renamed, naming, reflection);
        }
    }
}

fn qualified_globals(shader: &Shader) -> Vec<VariableId> {
    let mut qualified = Vec::new();
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if !variable.layout.is_empty() || variable.qualifiers.contains(Qualifiers::INVARIANT) {
            qualified.push(id);
        }
    }
    qualified
}

/// The varyings to which some stage gives no location. They match by name, so they must keep it.
fn varyings_matched_by_name(reflection: &Reflection) -> HashSet<String> {
    let mut names = HashSet::new();
    // Without any location, nothing will be renamed.
    if reflection.varyings.iter().any(|varying| varying.location.is_some()) {
        for varying in &reflection.varyings {
            if varying.location.is_none() {
                names.insert(path_stem(&varying.name).to_owned());
            }
        }
    }
    names
}

/// The input and output blocks whose partner has another name, each with its shader's index.
fn blocks_matched_only_by_location(shaders: &[Shader]) -> HashSet<(usize, VariableId)> {
    let mut blocks = HashSet::new();
    for (index, pair) in shaders.windows(2).enumerate() {
        let producer = &pair[0];
        let consumer = &pair[1];
        let is_block = |id: VariableId| consumer.types.block(consumer[id].ty).is_some();
        let is_located_input = |id: VariableId| {
            consumer[id].storage == Storage::In && consumer[id].layout.has(LayoutKey::Location)
        };
        if !consumer.globals().any(|(id, _)| is_located_input(id) && is_block(id)) {
            continue;
        }
        for [output, input] in connected_varyings(shaders, index) {
            let output_name = &producer[interface_name(producer, &producer[output])];
            let input_name = &consumer[interface_name(consumer, &consumer[input])];
            if is_block(input) && output_name != input_name {
                blocks.insert((index, output));
                blocks.insert((index + 1, input));
            }
        }
    }
    blocks
}

/// `renamed` has the varyings of `shader` that have new names, by their old ones.
fn reflect_new_names(
    shader: &Shader,
    renamed: &HashMap<String, VariableId>,
    naming: &Naming,
    reflection: &mut Reflection,
) {
    for varying in &mut reflection.varyings {
        if varying.stage == shader.stage()
            && let Some(&id) = renamed.get(path_stem(&varying.name))
        {
            let name = &mut varying.output_name;
            let member_path = name.split_off(path_stem(name).len());
            name.clear();
            naming.global(shader, id, name);
            name.push_str(&member_path);
        }
    }
}

/// Drops the qualifiers of one stage.
struct Dropper<'a> {
    target: GlslTarget,
    /// The position of the stage in its pipeline.
    position: usize,
    matched_by_name: &'a HashSet<String>,
}

impl Dropper<'_> {
    /// Drops what the host can set instead, from an attribute, a fragment output or a uniform.
    fn drop_for_host(&self, shader: &mut Shader, id: VariableId) {
        let variable = &shader[id];
        let drops_location = variable.layout.has(LayoutKey::Location)
            && !self.has_location(variable.storage, shader.stage());
        let drops_binding = variable.layout.has(LayoutKey::Binding)
            && shader.types.innermost(variable.ty) != Type::ATOMIC_UINT
            && variable.ty.plane_texel().is_none()
            && !self.target.has(Construct::Layout(LayoutKey::Binding));
        if drops_location {
            self.drop_with_warning(shader, id, LayoutKey::Location);
        }
        if drops_binding {
            self.drop_with_warning(shader, id, LayoutKey::Binding);
        }
    }

    fn has_location(&self, storage: Storage, stage: Stage) -> bool {
        let feature = storage.location_feature(stage);
        if storage == Storage::Uniform {
            return self.target.has_feature(feature);
        }
        // Nearly every driver of a version with `in` and `out` has the extension.
        self.target.has_feature(Feature::InOut) && self.target.can_have(Construct::Feature(feature))
    }

    fn drop_with_warning(&self, shader: &mut Shader, id: VariableId, key: LayoutKey) {
        let Some(number) = shader[id].layout.remove(key) else { return };
        let message =
            format!("{} cannot say `{} = {number}` here", self.target.version, key.name());
        let warning = Diagnostic::warning(shader[id].span, message);
        shader.warnings.push(warning.with_note("the host has to set it"));
    }

    fn drop_invariant(&self, shader: &mut Shader, id: VariableId) {
        let version = self.target.version;
        let linker_compares = |version: Version| !version.at_least(300, 420);
        if shader[id].qualifiers.contains(Qualifiers::INVARIANT)
            && linker_compares(version)
            && !linker_compares(shader.dialect.version)
        {
            shader[id].qualifiers -= Qualifiers::INVARIANT;
            let message = format!(
                "`invariant` is dropped, since in {version} the next stage would have to repeat it"
            );
            shader.warnings.push(Diagnostic::warning(shader[id].span, message));
        }
    }

    /// In a block without a location, all members or none must have one. So a block keeps its
    /// location if any member has one.
    fn drop_block_location(&self, shader: &mut Shader, id: VariableId) {
        let members = shader.types.fields(shader.types.innermost(shader[id].ty));
        let has_located_member =
            members.iter().any(|member| member.layout.has(LayoutKey::Location));
        let target_has_locations = self.target.has_feature(Feature::VaryingLocations)
            && self.target.has_feature(Feature::MemberLocations);
        if !has_located_member && !target_has_locations {
            shader[id].layout.remove(LayoutKey::Location);
        }
    }

    /// Drops a varying's location, if the target has none. Returns whether it got a new name.
    fn replace_location_with_name(&self, shader: &mut Shader, id: VariableId) -> bool {
        if self.target.has_feature(Feature::VaryingLocations)
            && self.target.has_feature(Feature::InOut)
        {
            return false;
        }
        let Some(location) = shader[id].layout.remove(LayoutKey::Location) else { return false };
        let component = shader[id].layout.remove(LayoutKey::Component).unwrap_or(0);
        if self.matched_by_name.contains(&shader[shader[id].name]) {
            return false;
        }
        // A stage between two others may have an input and an output at one location, so the name
        // says which stage writes the varying.
        let is_input = shader[id].storage == Storage::In;
        let writer = if is_input { self.position.saturating_sub(1) } else { self.position };
        shader[id].name = shader.names.intern(&format!("varying{writer}_{location}_{component}"));
        shader[id].namespace = Namespace::Internal;
        true
    }
}

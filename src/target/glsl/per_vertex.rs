//! How a redeclaration of `gl_PerVertex` is written.

use crate::dialect::{Feature, Stage, Version};
use crate::tree::{Shader, StaticUse, VariableId};

/// Whether a redeclaration of `gl_PerVertex` is written as a block. Otherwise its members are
/// redeclared one by one.
pub fn keeps_per_vertex(shader: &Shader, version: Version) -> bool {
    if shader.stage() != Stage::Vertex || shader.dialect.version == version {
        return true;
    }
    let has_member_with_layout = shader
        .builtins()
        .any(|(_, id)| is_in_redeclared_per_vertex(shader, id) && !shader[id].layout.is_empty());
    let can_redeclare_block = Feature::VaryingLocations.availability().is_core_in(version)
        && Feature::VaryingBlocks.availability().is_core_in(version);
    has_member_with_layout || can_redeclare_block
}

/// Whether a redeclaration of `gl_PerVertex` lists `variable`.
pub fn is_in_redeclared_per_vertex(shader: &Shader, variable: VariableId) -> bool {
    shader[variable].static_use.contains(StaticUse::IN_PER_VERTEX)
}

//! What every target that is like Vulkan needs: SPIR-V, WGSL, HLSL and MSL.
//!
//! After these passes, uniforms lie in blocks, opaque values stand alone or in arrays of one dimension, inputs and
//! outputs have locations, resources have bindings, and nothing is left that only OpenGL has. A shader that was
//! written for Vulkan is like that from the start.

mod assign_bindings;
mod assign_locations;
mod counters_to_buffer;
mod declare_fixed_function;
mod drop_idle_opaques;
mod drop_inactive_interface;
mod extract_struct_samplers;
mod fetch_to_input_attachment;
mod flatten_opaque_arrays;
mod gather_uniforms;
mod guard_layer_and_mask;
mod mark_read_only_buffers;
mod match_interpolation;
mod numbers;
mod pack_varyings;
mod r32f_as_uint;
mod rectangles_as_2d;
mod reject_opengl_only;
mod replace_opengl_builtins;
mod resources;
mod retype_images;
mod specialise_opaque_calls;
mod vertex_index_builtins;

pub use assign_bindings::{Bindings, ChosenBinding, Descriptors, assign_bindings};
pub use assign_locations::assign_locations;
pub use counters_to_buffer::counters_to_buffer;
pub use declare_fixed_function::declare_fixed_function;
pub use drop_idle_opaques::drop_idle_opaques;
pub use drop_inactive_interface::drop_inactive_interface;
pub(super) use drop_inactive_interface::is_captured;
pub use extract_struct_samplers::extract_struct_samplers;
pub use fetch_to_input_attachment::fetch_to_input_attachment;
pub use flatten_opaque_arrays::flatten_opaque_arrays;
pub use gather_uniforms::gather_uniforms;
pub use guard_layer_and_mask::guard_layer_and_mask;
pub use mark_read_only_buffers::mark_read_only_buffers;
pub use match_interpolation::match_interpolation;
pub use pack_varyings::pack_varyings;
pub use r32f_as_uint::r32f_as_uint;
pub use rectangles_as_2d::rectangles_as_2d;
pub use reject_opengl_only::reject_opengl_only;
pub use replace_opengl_builtins::replace_opengl_builtins;
#[cfg(feature = "naga")]
pub(super) use retype_images::retype_images;
pub use specialise_opaque_calls::specialise_opaque_calls;
pub use vertex_index_builtins::vertex_index_builtins;

use crate::diagnostic::{Diagnostic, Report, Result};
use crate::tree::{
    BuiltinVariable, Kind, Layout, Name, NodeId, Op, Qualifiers, Shader, Storage, StructKind, Subtree, UnaryOp,
    VariableId,
};
use crate::tree_util::uses_of;

/// Each use of a variable that `is_wanted` likes, found in one pass over the tree.
fn uses_where(shader: &Shader, is_wanted: impl Fn(VariableId) -> bool) -> Vec<(NodeId, VariableId)> {
    let all = shader.ever_made(Kind::Symbol).filter_map(|node| Some((node, shader.symbol(node)?)));
    let mut uses: Vec<_> = all.filter(|&(node, variable)| is_wanted(variable) && shader.is_attached(node)).collect();
    uses.sort_unstable();
    uses.dedup();
    uses
}

/// Puts what `build` makes in the place of each use of `builtin`.
fn replace_builtin(
    shader: &mut Shader,
    builtin: BuiltinVariable,
    mut build: impl FnMut(&mut Shader) -> Result<Subtree>,
) -> Result<()> {
    let uses = shader.find_builtin(builtin).map_or(Vec::new(), |variable| uses_of(shader, variable));
    uses.into_iter().try_for_each(|node| shader.wrap(node, |shader, _| build(shader)))
}

/// The variables of `storage` that are declared outside functions.
fn declared(shader: &Shader, storage: Storage) -> impl Iterator<Item = VariableId> {
    shader.globals().map(|(id, _)| id).filter(move |&id| shader[id].storage == storage)
}

/// The indices of a selection, in the order in which they are evaluated: `i` and `j` for `a[i].b[j]`.
fn indices(shader: &Shader, selection: NodeId) -> Vec<NodeId> {
    let indexed = shader.selections(selection).filter(|&part| shader.op(part) == Op::Index);
    let mut indices: Vec<NodeId> = indexed.map(|part| shader.children(part)[1]).collect();
    indices.reverse();
    indices
}

/// Whether `index` says that it differs between invocations.
fn is_nonuniform(shader: &Shader, index: NodeId) -> bool {
    shader.descendants(index).any(|node| match shader.op(node) {
        Op::Symbol(variable) => shader[variable].qualifiers.contains(Qualifiers::NONUNIFORM),
        op => op == Op::Unary(UnaryOp::Nonuniform),
    })
}

/// Makes a varying a plain global.
pub(super) fn make_private(shader: &mut Shader, id: VariableId) {
    if let Some(block) = shader.types.block(shader[id].ty) {
        shader.types.edit_struct(block, |definition| {
            definition.kind = StructKind::Global;
            for field in &mut definition.fields {
                (field.qualifiers, field.layout) = (field.qualifiers & Qualifiers::PRECISE, Layout::default());
            }
        });
        if shader[id].name == Name::EMPTY {
            shader[id].name = shader[block].name;
        }
    }
    let variable = &mut shader[id];
    (variable.storage, variable.layout) = (Storage::Global, Layout::default());
    variable.qualifiers &= Qualifiers::PRECISE;
}

/// The report of an error in one stage of a program.
fn blame(shader: &Shader, error: Diagnostic) -> Report {
    Report::new(&shader.sources, [error])
}

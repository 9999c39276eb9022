//! Rewrites what GLSL has and WGSL, HLSL or MSL lacks, so that their writers only spell.
//!
//! These run after the passes of [`lowering`](super::lowering). The table of targets says which
//! target needs which.

mod assign_metal_slots;
mod barriers;
mod choose_split_resources;
mod compute_subgroup_masks;
mod conditionals_to_branches;
mod copy_arguments;
mod defer_mesh_calls;
mod define_missing_builtins;
mod effects_to_statements;
mod ensure_loop_progress;
mod fetch_subpass_inputs;
mod flatten_varyings;
mod freeze_constants;
mod fxc;
mod guard_accesses;
mod guard_texels;
mod hide_constants;
mod leave_loops_after_discard;
mod memory;
mod merge_stored_swizzles;
mod name_aggregates;
mod name_atomic_results;
mod order_operands;
mod pass_as_parameters;
mod points_as_pixels;
mod reject_missing_features;
mod remove_fall_through;
mod return_arrays_by_parameter;
mod serialize_patch;
mod shadow_level_zero;
mod spell_out_bitcasts;
mod spell_out_clusters;
mod spell_out_dot_products;
mod spell_out_equality;
mod spell_out_lookups;
mod spell_out_matrices;
mod split_deep_expressions;
mod split_long_chains;
mod split_padded_stores;
mod split_resources;
mod split_swizzle_stores;
mod split_varying_blocks;
mod transpose_uniforms;
mod wrap_integers;

pub use crate::target::NativeLayout;
pub use assign_metal_slots::assign_metal_slots;
pub use barriers::make_barriers_uniform;
pub use choose_split_resources::choose_split_resources;
pub use conditionals_to_branches::{Conditionals, conditionals_to_branches};
pub use copy_arguments::{copy_arguments, copy_written_parameters};
pub use defer_mesh_calls::defer_mesh_calls;
pub use define_missing_builtins::define_missing_builtins;
pub use effects_to_statements::effects_to_statements;
pub use ensure_loop_progress::{bound_endless_loops, ensure_loop_progress};
pub use fetch_subpass_inputs::fetch_subpass_inputs;
pub use flatten_varyings::flatten_varyings;
pub use freeze_constants::{
    Specializable, freeze_all_constants, freeze_constants, freeze_interface_lengths,
};
pub use fxc::{
    add_default_labels, branch_switches, choose_stored_components, continue_after_switches,
    detach_input_arrays, keep_gradient_loops, keep_returning_loops, negate_by_sign_bit,
    unfold_short_circuits,
};
pub use guard_accesses::guard_accesses;
pub use guard_texels::guard_texels;
pub use hide_constants::hide_constants;
pub use leave_loops_after_discard::leave_loops_after_discard;
pub use memory::keep_memory_layout;
pub use merge_stored_swizzles::merge_stored_swizzles;
pub use name_aggregates::name_aggregates;
pub use name_atomic_results::name_atomic_results;
pub use order_operands::order_operands;
pub use points_as_pixels::points_as_pixels;
pub use reject_missing_features::reject_missing_features;
pub use remove_fall_through::remove_fall_through;
pub use return_arrays_by_parameter::return_arrays_by_parameter;
pub use serialize_patch::serialize_patch;
pub use shadow_level_zero::shadow_level_zero;
pub use spell_out_equality::spell_out_equality;
pub use spell_out_lookups::spell_out_lookups;
pub use spell_out_matrices::spell_out_matrices;
pub use split_deep_expressions::split_deep_expressions;
pub use split_long_chains::split_long_chains;
pub use split_padded_stores::split_padded_stores;
pub use split_resources::split_resources;
pub use split_swizzle_stores::{SwizzleStores, split_swizzle_stores};
pub use transpose_uniforms::transpose_uniforms;
pub use wrap_integers::wrap_integers;

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::target::operands::is_repeatable;
use crate::tree::evaluate::convert;
use crate::tree::{BinaryOp, Key, Name, NodeId, Op, Scalar, Shader, Subtree, Type, UnaryOp, Value};
use crate::tree_util::{
    assign, deep_copy, evaluate_once, has_side_effects, indices, pin_indices, sequence,
};

/// `++` and `--`.
const STEPS: [UnaryOp; 4] =
    [UnaryOp::PreIncrement, UnaryOp::PreDecrement, UnaryOp::PostIncrement, UnaryOp::PostDecrement];

/// The nodes of the tree that have one of `keys` and that `is_wanted` accepts, oldest first.
///
/// Few nodes are wanted, so that is tested first. `is_wanted` may be given a node that a pass has
/// taken apart.
fn find_rare<K: Into<Key>>(
    shader: &Shader,
    keys: impl IntoIterator<Item = K>,
    is_wanted: impl Fn(NodeId) -> bool,
) -> Vec<NodeId> {
    let mut found = Vec::new();
    for key in keys {
        let key = key.into();
        if shader.may_contain(key) {
            push_wanted(shader, key, &is_wanted, &mut found);
        }
    }
    if found.len() > 1 {
        found.sort_unstable();
        found.dedup();
    }
    found
}

/// All keys share one copy of this loop, since on a small shader fetching code takes longest.
#[inline(never)]
fn push_wanted(
    shader: &Shader,
    key: Key,
    is_wanted: &impl Fn(NodeId) -> bool,
    found: &mut Vec<NodeId>,
) {
    for node in shader.find_including_detached(key) {
        if is_wanted(node) && shader.is_attached(node) {
            found.push(node);
        }
    }
}

/// Replaces `node` with what `build` makes of it, after the statements that `build` adds.
fn with_statements(
    shader: &mut Shader,
    node: NodeId,
    build: impl FnOnce(&mut Shader, Subtree, &mut Vec<Subtree>) -> Result<Subtree>,
) -> Result<()> {
    let parent = shader.parent(node);
    shader.wrap(node, |shader, old| {
        let mut statements = Vec::new();
        let value = build(shader, old, &mut statements)?;
        sequence(shader, statements, value)
    })?;
    // What stands for a statement may have another type, which a sequence of statements takes on.
    match parent.filter(|&parent| matches!(shader.op(parent), Op::Sequence | Op::Comma)) {
        Some(parent) => shader.retype([parent]),
        None => Ok(()),
    }
}

/// Puts each list of statements in the place of a statement of a block. Each block is rebuilt once.
fn replace_statements(shader: &mut Shader, mut replacements: HashMap<NodeId, Vec<Subtree>>) {
    let mut blocks: Vec<NodeId> = replacements.keys().filter_map(|&it| shader.parent(it)).collect();
    blocks.sort_unstable();
    blocks.dedup();
    for block in blocks {
        let mut statements = Vec::new();
        for old in shader.take_children(block) {
            statements.extend(replacements.remove(&old.id()).unwrap_or_else(|| vec![old]));
        }
        shader.splice(block, 0..0, statements);
    }
}

/// Evaluates `node` at the end of `statements`, unless it is short enough to be written again.
fn make_repeatable(shader: &mut Shader, node: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    if is_repeatable(shader, node) {
        return Ok(());
    }
    shader.wrap(node, |shader, value| evaluate_once(shader, value, statements))
}

/// Makes the target of `assignment` one that can be named again after its value is evaluated.
fn make_target_repeatable(
    shader: &mut Shader,
    assignment: NodeId,
    statements: &mut Vec<Subtree>,
) -> Result<()> {
    let [target] = shader.operands(assignment);
    if shader.children(assignment).iter().any(|&operand| has_side_effects(shader, operand)) {
        return pin_indices(shader, target, statements);
    }
    // An index may read the target, as in `v[v.x].xy = w`.
    let root = shader.root_variable(target);
    for index in indices(shader, target) {
        if shader.descendants(index).any(|part| root.is_some() && shader.symbol(part) == root) {
            return pin_indices(shader, target, statements);
        }
    }
    for index in indices(shader, target) {
        make_repeatable(shader, index, statements)?;
    }
    Ok(())
}

/// Takes the operator and the value out of an assignment, `++` or `--`.
fn take_update(shader: &mut Shader, update: NodeId) -> (Option<BinaryOp>, Subtree) {
    match shader.op(update) {
        Op::Assign(op) => (op, shader.take(shader.children(update)[1])),
        Op::Unary(op) => {
            let scalar = shader.ty(update).scalar().unwrap_or(Scalar::Float);
            let one = convert(Value::Int(1), scalar);
            (op.step(), shader.literal(Type::of(scalar), &[one]))
        }
        _ => unreachable!("only these update a variable"),
    }
}

/// Turns `a += b` into `a = a + b`, and `++a` into `a = a + 1`. Returns the new assignment.
fn spell_out_update(shader: &mut Shader, update: NodeId) -> Result<NodeId> {
    let mut assignment = update;
    with_statements(shader, update, |shader, _, statements| {
        make_target_repeatable(shader, update, statements)?;
        if let &[_, value] = shader.children(update)
            && has_side_effects(shader, value)
        {
            shader.wrap(value, |shader, value| evaluate_once(shader, value, statements))?;
        }
        let [target] = shader.operands(update);
        let (op, operand) = take_update(shader, update);
        let operands = [deep_copy(shader, target), operand];
        let result = shader.build(Op::Binary(op.expect("it is no plain assignment")), operands)?;
        let target = shader.take(target);
        let new = assign(shader, target, result)?;
        assignment = new.id();
        Ok(new)
    })?;
    Ok(assignment)
}

/// A name like `stem` that nothing in `shader` has yet.
fn fresh_name(shader: &mut Shader, stem: &str) -> Name {
    // A sampler that was a member of a struct has its path for a name.
    let legal = |it: char| if it.is_ascii_alphanumeric() { it } else { '_' };
    let mut text: String = stem.chars().map(legal).collect();
    let stem_length = text.len();
    let mut suffix = 0;
    while shader.names.find(&text).is_some() {
        // After a few tries, jump past the numbers that earlier calls have taken.
        suffix = if suffix == 4 { shader.names.count() } else { suffix + 1 };
        text.truncate(stem_length);
        text.extend(["_", itoa::Buffer::new().format(suffix)]);
    }
    shader.names.intern(&text)
}

//! Declares each block with types that put its bytes where GLSL has them.
//!
//! In HLSL, a uniform block is [a constant buffer](cbuffer) if it fits one, and a storage block is
//! read and written by the offsets of its bytes.
//!
//! WGSL and MSL each have one layout. So what lies otherwise is stored as something else, and is
//! converted where it is loaded or stored. Locals keep the plain type.
//!
//! | GLSL | Stored as |
//! |---|---|
//! | `bool` | `uint` |
//! | std140 `float[3]`, `mat2` | `vec4[3]`, `mat2x4` |
//! | `row_major mat2x3` | its transpose |
//! | a gap | the size of the member before it |
//! | the target of an atomic function | an atomic scalar, and a vector as an array of those |
//! | a `vec3` that something follows closely, in MSL | a packed one |
//! | a vector in scalar layout that is not aligned | an array of scalars |
//! | a buffer reference in a std140 array | `uvec4` |
//! | an array among push constants | a struct of its elements |
//! | anything else, and blocks that share a binding | one array of words |

mod access;
mod cbuffer;
mod place;
mod stored;
mod words;

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use smallvec::{SmallVec, smallvec};

use super::spell_out_bitcasts::spell_out_bitcasts;
use super::{SwizzleStores, find_rare, split_swizzle_stores};
use crate::diagnostic::{Diagnostic, Result};
use crate::interface::{Packing, Rules};
use crate::target::NativeLayout;
use crate::tree::{
    Holds, Kind, LayoutKey, NodeId, Op, Requirement, Shader, Storage, StructId, Type, Variable,
    VariableId, whole_selection,
};
use crate::tree_util::{drop_globals, unnamed_variables, uses_where};
use cbuffer::ConstantBuffers;
use place::{Form, Place, Root};
use stored::{Memory, Space, StoredTypes};

/// What atomic functions work on.
#[derive(Default)]
struct Atomics {
    variables: HashSet<VariableId>,
    /// The innermost member on the way to each target.
    members: HashSet<(StructId, u32)>,
}

/// Rewrites the blocks, and the shared variables that atomic functions work on. Every assignment is
/// a statement by now.
///
/// `default_block_size` is that of the program's default block, of which a stage declares only a
/// part. WebGPU derives a layout only if every stage has the same.
///
/// # Errors
/// If not even words can stand for a block, or that takes too much code.
pub fn keep_memory_layout(
    shader: &mut Shader,
    native: NativeLayout,
    default_block_size: u32,
) -> Result<()> {
    let atomics =
        if native == NativeLayout::Wgsl { find_atomics(shader) } else { Atomics::default() };
    let mut constant_buffers = ConstantBuffers::default();
    let mut types = StoredTypes::new(&atomics, native);
    // Where each variable that is stored in another way starts now.
    let mut roots: HashMap<VariableId, Place> = HashMap::new();
    for group in groups(shader, &atomics, native) {
        if native == NativeLayout::Hlsl {
            if shader[group[0]].storage == Storage::Buffer {
                roots.extend(words::view_as_bytes(shader, &group)?);
                continue;
            } else if group.len() == 1 && constant_buffers.fits(shader, group[0]) {
                continue;
            }
        } else if let [only] = group[..] {
            let memory = match native {
                // Both stages must lay it out alike, whatever else they use its structs for.
                NativeLayout::Metal if is_payload(&shader[only]) => {
                    Memory::in_metal(Rules::new(Packing::Std430))
                }
                NativeLayout::Metal => Memory::in_metal(Rules::of_block(shader, only)),
                _ => memory_of(shader, only, &atomics, default_block_size),
            };
            let ty = shader[only].ty;
            match types.store_variable(shader, only, memory) {
                Some(Form::Plain) => continue,
                Some(form) => {
                    roots.insert(only, Place::new(only, ty, form));
                    continue;
                }
                None if memory.space == Space::Pushed => {
                    let message = "WGSL has no way to lay out these push constants";
                    return Err(Diagnostic::error(shader[only].span, message));
                }
                None if shader.types.holds(ty).contains(Holds::REFERENCE) => {
                    let message = "chamfer does not yet write buffer references with this layout";
                    return Err(Diagnostic::error(shader[only].span, message));
                }
                None => {}
            }
        }
        let is_atomic = group.iter().any(|id| atomics.variables.contains(id));
        roots.extend(words::view_as_words(shader, &group, is_atomic)?);
    }
    constant_buffers.set_marks(shader);
    let referents =
        if native == NativeLayout::Metal { types.store_referents(shader)? } else { HashMap::new() };
    if roots.is_empty() && referents.is_empty() {
        return Ok(());
    }
    split_swizzle_stores(shader, SwizzleStores::InMemory)?;
    let mut accesses = accesses_through_references(shader, &referents);
    let uses = uses_where(shader, |id| roots.contains_key(&id));
    accesses.extend(uses.into_iter().map(|(node, id)| (node, roots[&id].clone())));
    // An access is copied with its reference, its indices and its value, so those in them go first.
    accesses.sort_by_cached_key(|&(node, _)| {
        let whole = whole_selection(shader, node);
        let [depth, own_depth] = [whole, node].map(|it| shader.ancestors(it).count());
        (Reverse((depth, shader.position(whole), own_depth)), node)
    });
    for (node, root) in accesses {
        access::rewrite(shader, node, &root)?;
        shader.check_growth("copying this out of its layout takes too much code")?;
    }
    drop_globals(shader, |_, id| roots.get(&id).is_some_and(|it| it.root != Root::Variable(id)));
    spell_out_bitcasts(shader)
}

/// Each selection of a member of one of `referents`, with the place of its block.
fn accesses_through_references(
    shader: &Shader,
    referents: &HashMap<StructId, (Type, Form)>,
) -> Vec<(NodeId, Place)> {
    if referents.is_empty() {
        return Vec::new();
    }
    let access = |member: NodeId| {
        let base = shader.ty(shader.children(member)[0]);
        let id = base.struct_id().filter(|_| base.is_reference())?;
        let (stored, form) = referents.get(&id)?.clone();
        Some((member, Place::behind_reference(member, Type::of_struct(id), stored, form)))
    };
    shader.find(Kind::Field).into_iter().filter_map(access).collect()
}

fn find_atomics(shader: &Shader) -> Atomics {
    let is_atomic = |call: NodeId| match shader.op(call) {
        Op::Builtin(overload) => {
            overload.parameters().first().is_some_and(|it| it.requirement == Requirement::Memory)
        }
        _ => false,
    };
    let functions = shader.builtins_ever_called().filter(|it| !it.is_constant());
    let mut atomics = Atomics::default();
    for call in find_rare(shader, functions, is_atomic) {
        let [target] = shader.operands(call);
        atomics.variables.extend(shader.root_variable(target));
        atomics.members.extend(shader.selections(target).find_map(|part| match shader.op(part) {
            Op::Field(position) => {
                Some((shader.ty(shader.children(part)[0]).struct_id()?, position))
            }
            _ => None,
        }));
    }
    atomics
}

fn is_payload(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Extended(_))
}

type Group = SmallVec<[VariableId; 4]>;

/// The variables that lie in memory. The blocks that share a binding and are used form one group,
/// except in MSL, which can cast one to another.
fn groups(shader: &Shader, atomics: &Atomics, native: NativeLayout) -> SmallVec<[Group; 4]> {
    let mut in_memory = Group::new();
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        let is_block = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
            && shader.types.block(variable.ty).is_some();
        let is_laid_out = native == NativeLayout::Metal && is_payload(variable);
        if is_block || is_laid_out || atomics.variables.contains(&id) {
            in_memory.push(id);
        }
    }
    let may_share = in_memory.len() > 1 && native != NativeLayout::Metal;
    let mut groups = SmallVec::<[Group; 4]>::new();
    let mut positions = HashMap::new();
    for id in in_memory {
        let Variable { layout, storage, ty, .. } = &shader[id];
        let binding = layout.get(LayoutKey::Binding).filter(|_| may_share && !ty.is_array());
        let slot = binding.map(|it| (layout.get(LayoutKey::Set).unwrap_or(0), it, *storage));
        let position = slot.map_or(groups.len(), |it| *positions.entry(it).or_insert(groups.len()));
        match groups.get_mut(position) {
            Some(group) => group.push(id),
            None => groups.push(smallvec![id]),
        }
    }
    if groups.iter().any(|group| group.len() > 1) {
        let is_unused = unnamed_variables(shader, |_| true);
        for group in &mut groups {
            group.retain(|id| !is_unused[id.index()]);
        }
        groups.retain(|group| !group.is_empty());
    }
    groups
}

fn memory_of(shader: &Shader, id: VariableId, atomics: &Atomics, default_size: u32) -> Memory {
    let variable = &shader[id];
    let space = match variable.storage {
        Storage::Shared => Space::Shared,
        Storage::Buffer => Space::Storage,
        _ if variable.layout.has(LayoutKey::PushConstant) => Space::Pushed,
        _ => Space::Uniform,
    };
    let has_atomics = atomics.variables.contains(&id);
    Memory {
        rules: match space {
            Space::Shared => Rules::new(Packing::Std430),
            _ => Rules::of_block(shader, id),
        },
        space,
        has_atomics,
        is_atomic: has_atomics && !shader.types.innermost(variable.ty).is_struct(),
        has_loose_vectors: false,
        block_size: if variable.layout.has(LayoutKey::DefaultBlock) { default_size } else { 0 },
    }
}

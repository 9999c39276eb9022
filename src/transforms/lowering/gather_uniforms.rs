//! Moves the loose uniforms into one std140 block, which has the same layout in every stage.
//!
//! `uniform vec3 tint;` becomes `uniform Uniforms { layout(offset = 16) vec3 tint; } gl_uniforms;`.
//! A stage declares only its own members. Reflection gets their offsets, and the values of their
//! initialisers.

use hashbrown::HashMap;

use super::Bindings;
use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::interface::{DefaultBlock, Layouts, Packing, Reflection, Rules, Uniform};
use crate::tree::evaluate::float;
use crate::tree::{
    Field, Holds, LayoutKey, Namespace, NodeId, Precision, Shader, Storage, Struct, StructKind,
    Type, Value, Variable, VariableId,
};
use crate::tree_util::{declare_global, drop_globals, field, uses_where};

const STD140: Rules = Rules::new(Packing::Std140);
const LARGEST_BLOCK: u32 = 1 << 31;

/// Where a uniform lies.
#[derive(Clone, Copy)]
struct Placement {
    offset: u32,
    size: u32,
    /// Which of the reflected leaves that are not opaque is its first.
    first_leaf: usize,
}

/// Gathers the uniforms of a program, whose structs hold nothing opaque. `reflection` is that of
/// the program.
///
/// # Errors
/// If they take more than 2 GiB, or differ in size between stages, or `reflection` lists others.
pub fn gather_uniforms(shaders: &mut [Shader], reflection: &mut Reflection) -> Result<(), Report> {
    if shaders.iter().all(|shader| loose_uniforms(shader).next().is_none()) {
        return Ok(());
    }
    let (members, size) = lay_out(shaders, &mut reflection.uniforms)?;
    reflection.host.initial_values =
        reflection.uniforms.iter().any(|uniform| !uniform.initial_value.is_empty());
    reflection.default_block = Some(DefaultBlock { group: 0, binding: 0, size });
    for (shader, members) in shaders.iter_mut().zip(members) {
        if !members.is_empty() {
            declare_block(shader, members).map_err(|error| shader.report(error))?;
        }
    }
    Ok(())
}

/// A loose uniform of one stage, as a member of the block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Member {
    offset: u32,
    id: VariableId,
}

/// Returns the members of each stage and the size of the block, and puts the layout in `reflected`.
fn lay_out(
    shaders: &[Shader],
    reflected: &mut [Uniform],
) -> Result<(Vec<Vec<Member>>, u32), Report> {
    let leaves = reflected.iter_mut().filter(|leaf| !leaf.ty.is_opaque()).collect();
    let mut block = Block { leaves, next_leaf: 0, end: 0, placements: HashMap::new() };
    let mut members = Vec::new();
    for shader in shaders {
        members.push(block.add_stage(shader).map_err(|error| shader.report(error))?);
    }
    Ok((members, block.end.next_multiple_of(16)))
}

fn loose_uniforms(shader: &Shader) -> impl Iterator<Item = (VariableId, NodeId)> {
    shader.globals().filter(|&(id, _)| {
        let Variable { storage, ty, .. } = shader[id];
        storage == Storage::Uniform
            && !shader.types.holds(ty).contains(Holds::OPAQUE)
            && shader.types.block(ty).is_none()
    })
}

/// The layout so far. Reflection lists uniforms in the order in which the stages declare them, and
/// so does this.
struct Block<'a> {
    leaves: Vec<&'a mut Uniform>,
    next_leaf: usize,
    end: u32,
    placements: HashMap<(&'a str, Namespace), Placement>,
}

impl<'a> Block<'a> {
    /// Places the uniforms of `shader` that no earlier stage has, and returns all of them.
    fn add_stage(&mut self, shader: &'a Shader) -> Result<Vec<Member>> {
        let mut layouts = Layouts::new(&shader.types);
        let mut members = Vec::new();
        for (id, declaration) in loose_uniforms(shader) {
            let placement = self.place(shader, &mut layouts, id)?;
            if let &[value] = shader.children(declaration)
                && let Some(values) = shader.constant(value)
            {
                self.initialize(placement.first_leaf, values);
            }
            members.push(Member { offset: placement.offset, id });
        }
        Ok(members)
    }

    /// Where an earlier stage has put the uniform `id`, or else a new place at the end.
    fn place(
        &mut self,
        shader: &'a Shader,
        layouts: &mut Layouts<'_>,
        id: VariableId,
    ) -> Result<Placement> {
        let Variable { name, namespace, ty, span, .. } = shader[id];
        let name = &shader[name];
        let reject = |why: &str| Diagnostic::error(span, format!("the uniform `{name}` {why}"));
        let extent = layouts.extent(ty, STD140);
        if let Some(&earlier) = self.placements.get(&(name, namespace)) {
            if earlier.size != extent.size {
                let error = reject("has another size in an earlier stage");
                return Err(error.with_note("state the size of the array"));
            }
            return Ok(earlier);
        }
        let offset = self.end.next_multiple_of(extent.align);
        let placement = Placement { offset, size: extent.size, first_leaf: self.next_leaf };
        self.placements.insert((name, namespace), placement);
        self.end = offset.saturating_add(extent.size);
        if self.end > LARGEST_BLOCK {
            return Err(reject("makes the buffer of uniforms larger than 2 GiB"));
        }
        self.describe(shader, layouts, ty, offset)
            .ok_or_else(|| reject("has not been reflected"))?;
        Ok(placement)
    }

    /// Tells the next leaves that they are the parts of a `ty` at `offset`. Returns `None` if there
    /// are too few.
    fn describe(
        &mut self,
        shader: &Shader,
        layouts: &mut Layouts<'_>,
        ty: Type,
        offset: u32,
    ) -> Option<()> {
        let array = shader.types.as_array(ty);
        let stride = array.map_or(0, |(element, _)| layouts.array_stride(element, STD140));
        if let Some((element, length)) = array
            && (element.is_array() || element.is_struct())
        {
            for index in 0..length.get()? {
                self.describe(shader, layouts, element, offset + index * stride)?;
            }
        } else if ty.is_struct() {
            let id = ty.struct_id()?;
            for (field, member) in shader[id].fields.iter().zip(layouts.members(id, STD140)) {
                self.describe(shader, layouts, field.ty, offset + member.offset)?;
            }
        } else {
            let leaf = self.leaves.get_mut(self.next_leaf)?;
            self.next_leaf += 1;
            leaf.offset = Some(offset);
            leaf.array_stride = stride;
            leaf.matrix_stride =
                if leaf.ty.is_matrix() { STD140.matrix_stride(leaf.ty) } else { 0 };
        }
        Some(())
    }

    /// Deals `values` out to the leaves from `first` on.
    fn initialize(&mut self, first: usize, mut values: &[Value]) {
        for leaf in &mut self.leaves[first..] {
            if values.is_empty() {
                break;
            }
            let count = leaf.ty.components() as usize * leaf.array_size as usize;
            let (own, rest) = values.split_at(count.min(values.len()));
            leaf.initial_value = own.iter().map(|&value| float(value)).collect();
            values = rest;
        }
    }
}

/// Declares the block, and makes each use of one of its `members` a selection from it.
fn declare_block(shader: &mut Shader, mut members: Vec<Member>) -> Result<()> {
    tiny_sort::stable::sort(&mut members);
    let mut positions = vec![None; shader.variable_ids().len()];
    for (position, member) in members.iter().enumerate() {
        positions[member.id.index()] = Some(position);
    }
    let ty = block_type(shader, &members);
    let name = shader.names.intern(Bindings::DEFAULT_BLOCK);
    let mut instance = Variable::internal(name, ty, Precision::None, Storage::Uniform);
    instance.layout.set(LayoutKey::Std140, 0);
    let uses = uses_where(shader, |id| positions[id.index()].is_some());
    drop_globals(shader, |_, id| positions[id.index()].is_some());
    let instance = declare_global(shader, instance, None)?;
    for (node, id) in uses {
        let Some(position) = positions[id.index()] else { continue };
        let whole = shader.name(instance);
        let member = field(shader, whole, position)?;
        shader.replace(node, member);
    }
    Ok(())
}

fn block_type(shader: &mut Shader, members: &[Member]) -> Type {
    let mut fields = Vec::with_capacity(members.len());
    for member in members {
        let Variable { name, ty, precision, span, .. } = shader[member.id];
        let mut field = Field { span, ..Field::new(name, ty, precision) };
        field.layout.set(LayoutKey::Offset, member.offset);
        fields.push(field);
    }
    let block = Struct {
        name: shader.names.intern("Uniforms"),
        // The members keep the names that they had.
        namespace: Namespace::User,
        kind: StructKind::Block,
        fields,
        span: Span::NONE,
    };
    Type::of_struct(shader.types.add_struct(block))
}

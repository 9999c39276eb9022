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
struct Place {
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
    let leaves = reflection.uniforms.iter_mut().filter(|leaf| !leaf.ty.is_opaque()).collect();
    let mut block = Block { leaves, next_leaf: 0, end: 0, places: HashMap::new() };
    let members =
        shaders.iter().map(|shader| block.add_stage(shader).map_err(|error| shader.report(error)));
    let members: Vec<_> = members.collect::<Result<_, _>>()?;
    let size = block.end.next_multiple_of(16);
    drop(block);
    reflection.host.initial_values =
        reflection.uniforms.iter().any(|uniform| !uniform.initial_value.is_empty());
    reflection.default_block = Some(DefaultBlock { group: 0, binding: 0, size });
    for (shader, members) in
        shaders.iter_mut().zip(members).filter(|(_, members)| !members.is_empty())
    {
        declare_block(shader, members).map_err(|error| shader.report(error))?;
    }
    Ok(())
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
    places: HashMap<(&'a str, Namespace), Place>,
}

impl<'a> Block<'a> {
    /// Places the uniforms of `shader` that no earlier stage has. Returns all of them, each after
    /// its offset.
    fn add_stage(&mut self, shader: &'a Shader) -> Result<Vec<(u32, VariableId)>> {
        let mut layouts = Layouts::new(&shader.types);
        let mut members = Vec::new();
        for (id, declaration) in loose_uniforms(shader) {
            let Variable { name, namespace, ty, span, .. } = shader[id];
            let refuse = |why: &str| {
                Diagnostic::error(span, format!("the uniform `{}` {why}", &shader[name]))
            };
            let extent = layouts.extent(ty, STD140);
            let offset = self.end.next_multiple_of(extent.align);
            let next = Place { offset, size: extent.size, first_leaf: self.next_leaf };
            let place = *self.places.entry((&shader[name], namespace)).or_insert(next);
            if place.first_leaf == self.next_leaf {
                let end = offset.checked_add(place.size).filter(|&end| end <= LARGEST_BLOCK);
                self.end =
                    end.ok_or_else(|| refuse("makes the buffer of uniforms larger than 2 GiB"))?;
                self.describe(shader, &mut layouts, ty, offset)
                    .ok_or_else(|| refuse("has not been reflected"))?;
            } else if place.size != extent.size {
                return Err(refuse("has another size in an earlier stage")
                    .with_note("state the size of the array"));
            }
            if let Some(values) =
                shader.children(declaration).first().and_then(|&value| shader.constant(value))
            {
                self.initialize(place.first_leaf, values);
            }
            members.push((place.offset, id));
        }
        Ok(members)
    }

    /// Tells the next leaves that they are the parts of a `ty` at `offset`.
    fn describe(
        &mut self,
        shader: &Shader,
        layouts: &mut Layouts<'_>,
        ty: Type,
        offset: u32,
    ) -> Option<()> {
        let array = shader.types.as_array(ty);
        let stride = array.map_or(0, |(element, _)| layouts.array_stride(element, STD140));
        match (array, ty.struct_id()) {
            (Some((element, length)), _) if element.is_array() || element.is_struct() => (0
                ..length.get()?)
                .try_for_each(|at| self.describe(shader, layouts, element, offset + at * stride)),
            (None, Some(id)) if ty.is_struct() => {
                let mut members = shader[id].fields.iter().zip(layouts.members(id, STD140));
                members.try_for_each(|(field, member)| {
                    self.describe(shader, layouts, field.ty, offset + member.offset)
                })
            }
            _ => {
                let leaf = self.leaves.get_mut(self.next_leaf)?;
                self.next_leaf += 1;
                (leaf.offset, leaf.array_stride) = (Some(offset), stride);
                leaf.matrix_stride =
                    if leaf.ty.is_matrix() { STD140.matrix_stride(leaf.ty) } else { 0 };
                Some(())
            }
        }
    }

    /// Deals `values` out to the leaves from `first` on.
    fn initialize(&mut self, first: usize, values: &[Value]) {
        let mut numbers = values.iter().copied().map(float);
        for leaf in &mut self.leaves[first..] {
            if numbers.len() == 0 {
                break;
            }
            leaf.initial_value = numbers
                .by_ref()
                .take(leaf.ty.components() as usize * leaf.array_size as usize)
                .collect();
        }
    }
}

fn declare_block(shader: &mut Shader, mut members: Vec<(u32, VariableId)>) -> Result<()> {
    members.sort_unstable();
    let mut positions = vec![None; shader.variable_ids().len()];
    let fields = members.iter().enumerate().map(|(position, &(offset, id))| {
        positions[id.index()] = Some(position);
        let Variable { name, ty, precision, span, .. } = shader[id];
        let mut field = Field { span, ..Field::new(name, ty, precision) };
        field.layout.set(LayoutKey::Offset, offset);
        field
    });
    let fields = fields.collect();
    // The members keep the names that they had.
    let name = shader.names.intern("Uniforms");
    let namespace = Namespace::User;
    let block = shader.types.add_struct(Struct {
        name,
        namespace,
        kind: StructKind::Block,
        fields,
        span: Span::NONE,
    });
    let name = shader.names.intern(Bindings::DEFAULT_BLOCK);
    let mut instance =
        Variable::internal(name, Type::of_struct(block), Precision::None, Storage::Uniform);
    instance.layout.set(LayoutKey::Std140, 0);
    let uses = uses_where(shader, |id| positions[id.index()].is_some());
    drop_globals(shader, |_, id| positions[id.index()].is_some());
    let instance = declare_global(shader, instance, None)?;
    for (node, position) in
        uses.into_iter().filter_map(|(node, id)| Some((node, positions[id.index()]?)))
    {
        let whole = shader.name(instance);
        let member = field(shader, whole, position)?;
        shader.replace(node, member);
    }
    Ok(())
}

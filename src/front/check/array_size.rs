//! Arrays that get their size after their declaration: from their indices, or from the stage's
//! primitive.

use hashbrown::HashMap;

use super::{Checker, error, forbid};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Extension, Feature, Limit, Stage};
use crate::tree::{
    BuiltinVariable, Kind, LayoutKey, Length, NodeId, Op, Qualifiers, StaticUse, Storage, StructId,
    Type, Variable, VariableId,
};

/// What can be declared as an array without a size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ArrayOwner {
    Variable(VariableId),
    Member(StructId, u32),
}

/// The size that the indices into an array ask for.
#[derive(Clone, Copy)]
enum NeededSize {
    /// One more than the highest constant index so far.
    AtLeast(u32),
    /// An index is computed, so only the host knows the size.
    Unknown,
}

#[derive(Default)]
pub(super) struct Sizes {
    needed: HashMap<ArrayOwner, NeededSize>,
    /// The size of the first per-vertex input that has one.
    input_vertices: Option<u32>,
    /// The size of the first per-vertex output that has one.
    output_vertices: Option<u32>,
    /// The node that stands for each specialisation constant in array types.
    pub specialized: HashMap<VariableId, NodeId>,
    /// Whether some node has a type that is out of date.
    has_resized: bool,
    /// Whether anything has been declared without a size.
    pub has_unsized: bool,
}

impl Sizes {
    /// The size of an array whose indices have all been seen, unless only the host knows it.
    fn final_size(&self, owner: ArrayOwner) -> Option<u32> {
        match self.needed.get(&owner) {
            Some(&NeededSize::AtLeast(size)) => Some(size),
            Some(NeededSize::Unknown) => None,
            None => Some(1),
        }
    }
}

impl Checker<'_> {
    fn array_owner(&self, array: NodeId) -> Option<ArrayOwner> {
        match self.shader.op(array) {
            Op::Symbol(variable) => Some(ArrayOwner::Variable(variable)),
            Op::Field(index) => {
                let base = self.shader.children(array)[0];
                Some(ArrayOwner::Member(self.shader.ty(base).struct_id()?, index))
            }
            _ => None,
        }
    }

    /// Whether the last member of a block of `storage` can be an array that the host sizes.
    pub(super) fn has_runtime_arrays(&self, storage: Storage) -> bool {
        storage == Storage::Buffer
            || storage == Storage::Uniform
                && self.is_enabled(Extension::EXT_uniform_buffer_unsized_array)
    }

    /// Whether `array` is such a member.
    pub(super) fn is_runtime_sized(&self, array: NodeId) -> bool {
        let Some(ArrayOwner::Member(id, index)) = self.array_owner(array) else { return false };
        let base = self.shader.children(array)[0];
        let in_buffer = self.shader.ty(base).is_reference()
            || self.root_storage(array).is_some_and(|storage| self.has_runtime_arrays(storage));
        in_buffer && index as usize + 1 == self.shader[id].fields.len()
    }

    /// Notes an index into an array that has no size yet.
    pub(super) fn index_unsized(&mut self, array: NodeId, index: NodeId) -> Result<()> {
        let Some(owner) = self.array_owner(array) else { return Ok(()) };
        if self.is_snippet || self.is_runtime_sized(array) {
            return Ok(());
        }
        let span = self.shader.span(index);
        self.sizes.has_unsized = true;
        let Some(value) = self.shader.integer(index) else {
            let message = "an array that has no size yet takes only constant indices";
            forbid(!self.is_sized_by_host(owner), span, message)?;
            self.sizes.needed.insert(owner, NeededSize::Unknown);
            return Ok(());
        };
        let size = value as u32 + 1;
        let needed = self.sizes.needed.entry(owner).or_insert(NeededSize::AtLeast(0));
        if let NeededSize::AtLeast(needed) = needed {
            *needed = size.max(*needed);
        }
        self.check_builtin_size(owner, size, span)
    }

    /// Whether it holds the vertices of a patch, or any number of descriptors.
    fn is_sized_by_host(&self, owner: ArrayOwner) -> bool {
        let ArrayOwner::Variable(variable) = owner else { return false };
        let variable = &self.shader[variable];
        let has_descriptor_indexing = self.is_enabled(Extension::EXT_nonuniform_qualifier)
            || self.is_enabled(Extension::EXT_descriptor_heap);
        let is_descriptor = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
        let is_patch = variable.is_per_vertex(self.stage()) && self.stage() != Stage::Geometry;
        is_patch || is_descriptor && has_descriptor_indexing
    }

    /// Checks `.length()` of an array that has no size yet. Drivers that have buffer blocks give
    /// the size that its indices come to in the end.
    pub(super) fn check_implicit_length(&mut self, array: NodeId, span: Span) -> Result<()> {
        let fault = error(span, "this array has no size yet");
        let storage = self.shader.symbol(array).map(|variable| self.shader[variable].storage);
        let is_sized_by_indices = matches!(storage, Some(Storage::Local | Storage::Global));
        if is_sized_by_indices && self.has(Feature::ImplicitArrayLength) {
            return self.context.forgive(fault);
        }
        Err(fault)
    }

    /// Checks the size of a built-in array against its limit.
    pub(super) fn check_builtin_size(
        &self,
        owner: ArrayOwner,
        size: u32,
        span: Span,
    ) -> Result<()> {
        let builtin = match owner {
            ArrayOwner::Variable(variable) => self.shader[variable].builtin,
            ArrayOwner::Member(id, index) => self.shader[id].fields[index as usize].builtin,
        };
        let limit = match builtin {
            Some(BuiltinVariable::ClipDistance) => Limit::MaxClipDistances,
            Some(BuiltinVariable::CullDistance) => Limit::MaxCullDistances,
            Some(BuiltinVariable::TexCoord) => Limit::MaxTextureCoords,
            _ => return Ok(()),
        };
        let message = "this built-in array would be too large";
        self.shader.limits.check(size as usize, limit, span, message)
    }

    /// Gives a size to a variable that had none.
    pub(super) fn resize(&mut self, variable: VariableId, size: u32, span: Span) -> Result<()> {
        let owner = ArrayOwner::Variable(variable);
        if let Some(&NeededSize::AtLeast(needed)) = self.sizes.needed.get(&owner)
            && needed > size
        {
            let index = needed - 1;
            let predicate = format!("cannot have {size} elements, as the index {index} is used");
            return Err(self.name_error(self.shader[variable].name, span, &predicate));
        }
        self.shader[variable].ty = self.with_size(self.shader[variable].ty, size);
        self.check_builtin_size(owner, size, span)
    }

    fn with_size(&mut self, ty: Type, size: u32) -> Type {
        self.sizes.has_resized = true;
        match self.shader.types.as_array(ty) {
            Some((element, _)) => self.shader.types.array(element, Length::Fixed(size)),
            None => ty,
        }
    }

    fn is_unsized(&self, ty: Type) -> bool {
        matches!(self.shader.types.as_array(ty), Some((_, Length::Unsized)))
    }

    /// Sizes a per-vertex input or output by the stage's layout, or checks the size that it has.
    pub(super) fn size_per_vertex_array(&mut self, variable: VariableId) -> Result<()> {
        if !self.shader[variable].is_per_vertex(self.stage()) {
            return Ok(());
        }
        let Variable { name, span, ty, storage, qualifiers, .. } = self.shader[variable];
        let Some((_, length)) = self.shader.types.as_array(ty) else {
            return Err(error(span, "this must be an array, with one element for each vertex"));
        };
        if qualifiers.contains(Qualifiers::PER_VERTEX) {
            // A fragment shader sees the vertices of a triangle.
            return self.resize(variable, length.get().unwrap_or(3), span);
        }
        let stated = self.shader.stated_vertices(&self.shader[variable]);
        let Some(size) = length.get() else {
            return stated.map_or(Ok(()), |size| self.resize(variable, size, span));
        };
        let sizes = &mut self.sizes;
        let first = if storage == Storage::Out {
            &mut sizes.output_vertices
        } else {
            &mut sizes.input_vertices
        };
        // The arrays of a mesh have two sizes, and each is checked once its layout is known.
        let is_mesh = self.context.dialect.stage == Stage::Mesh;
        let wanted = stated.unwrap_or(if is_mesh { size } else { *first.get_or_insert(size) });
        if size != wanted {
            let counted = if is_mesh { "vertices or primitives" } else { "vertices" };
            let predicate = format!("has {size} elements, but there are {wanted} {counted}");
            return Err(self.name_error(name, span, &predicate));
        }
        Ok(())
    }

    /// Sizes every array that still has no size by its highest index, and brings the tree's types
    /// up to date.
    pub(super) fn finish_array_sizes(&mut self) -> Result<()> {
        let has_builtin_array =
            self.shader.builtins().any(|(_, id)| !self.shader[id].ty.is_numeric());
        if self.sizes.has_unsized || has_builtin_array {
            for variable in self.shader.variable_ids() {
                self.finish_member_sizes(variable);
                self.finish_variable_size(variable)?;
            }
        }
        if self.sizes.has_resized {
            let mut stale = self.shader.find_any(&[Kind::Symbol.into(), Kind::Field.into()]);
            stale.retain(|&node| self.shader.ty(node).is_array());
            self.shader.retype(stale)?;
        }
        let clip = self.builtin_size(BuiltinVariable::ClipDistance).unwrap_or(0);
        let cull = self.builtin_size(BuiltinVariable::CullDistance).unwrap_or(0);
        let limit = Limit::MaxCombinedClipAndCullDistances;
        let message = "there are too many clip and cull distances";
        self.shader.limits.check((clip + cull) as usize, limit, Span::NONE, message)
    }

    fn builtin_size(&self, builtin: BuiltinVariable) -> Option<u32> {
        let variable = self.shader.find_builtin(builtin)?;
        let (_, length) = self.shader.types.as_array(self.shader[variable].ty)?;
        length.get()
    }

    fn finish_member_sizes(&mut self, variable: VariableId) {
        let Some(id) = self.shader.types.block(self.shader[variable].ty) else { return };
        let mut types: Vec<Type> = self.shader[id].fields.iter().map(|field| field.ty).collect();
        if self.has_runtime_arrays(self.shader[variable].storage) {
            // The last member is sized at run time.
            types.pop();
        }
        for (index, ty) in types.iter_mut().enumerate() {
            if self.is_unsized(*ty) {
                let size = self.sizes.final_size(ArrayOwner::Member(id, index as u32));
                *ty = self.with_size(*ty, size.unwrap_or(1));
            }
        }
        self.shader.types.edit_struct(id, |block| {
            for (field, ty) in block.fields.iter_mut().zip(types) {
                field.ty = ty;
            }
        });
    }

    fn finish_variable_size(&mut self, id: VariableId) -> Result<()> {
        let variable = &self.shader[id];
        let span = variable.span;
        if !self.is_unsized(variable.ty) || variable.layout.has(LayoutKey::DescriptorHeap) {
            return Ok(());
        }
        if variable.is_per_vertex(self.stage()) {
            let needs_primitive =
                self.is_es() && self.stage() == Stage::Geometry && variable.builtin.is_none();
            let message = "an input without a size needs a `layout(...) in;` with the primitive";
            return forbid(needs_primitive, span, message);
        }
        let message = "an array that transform feedback captures needs a size";
        if variable.layout.has(LayoutKey::XfbOffset) && variable.builtin.is_none() {
            self.context.forgive(error(span, message))?;
        }
        self.shader[id].static_use |= StaticUse::SIZED_BY_INDICES;
        match self.sizes.final_size(ArrayOwner::Variable(id)) {
            Some(size) => self.resize(id, size, span),
            None => Ok(()),
        }
    }
}

//! Arrays that get their size after their declaration: from their indices, or from the stage's
//! primitive.

use hashbrown::HashMap;

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Feature, Limit, Stage};
use crate::tree::{
    BuiltinVariable, Kind, LayoutGroup, LayoutKey, Length, NodeId, Op, Qualifiers, StaticUse,
    Storage, StructId, Type, VariableId,
};

/// What can be declared as an array without a size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Variable(VariableId),
    Member(StructId, u32),
}

#[derive(Default)]
pub(super) struct Sizes {
    /// One more than the highest constant index so far. `None` once the index was computed, which
    /// only the host can size.
    needed: HashMap<Holder, Option<u32>>,
    /// The size that the first sized per-vertex input, and output, has.
    vertices: [Option<u32>; 2],
    /// The node that stands for each specialisation constant in array types.
    pub specialized: HashMap<VariableId, NodeId>,
    /// Whether some node has a type that is out of date.
    has_resized: bool,
    /// Whether anything has been declared without a size.
    pub has_unsized: bool,
}

impl Parser<'_> {
    fn holder(&self, array: NodeId) -> Option<Holder> {
        match self.shader.op(array) {
            Op::Symbol(variable) => Some(Holder::Variable(variable)),
            Op::Field(index) => Some(Holder::Member(
                self.shader.ty(self.shader.children(array)[0]).struct_id()?,
                index,
            )),
            _ => None,
        }
    }

    /// Whether `array` is the last member of a buffer block.
    pub(super) fn is_runtime_sized(&self, array: NodeId) -> bool {
        let Some(Holder::Member(id, index)) = self.holder(array) else { return false };
        let in_buffer = self.shader.ty(self.shader.children(array)[0]).is_reference()
            || self
                .shader
                .root_variable(array)
                .is_some_and(|variable| self.shader[variable].storage == Storage::Buffer);
        in_buffer && index as usize + 1 == self.shader[id].fields.len()
    }

    /// Notes an index into an array that has no size yet.
    pub(super) fn index_unsized(&mut self, array: NodeId, index: NodeId) -> Result<()> {
        let Some(holder) =
            self.holder(array).filter(|_| !self.is_runtime_sized(array) && !self.is_snippet())
        else {
            return Ok(());
        };
        let span = self.shader.span(index);
        self.sizes.has_unsized = true;
        if let Some(value) = self.shader.integer(index) {
            let needed = self.sizes.needed.entry(holder).or_insert(Some(0));
            *needed = needed.map(|needed| needed.max(value as u32 + 1));
            return self.check_builtin_size(holder, value as u32 + 1, span);
        }
        let extensions = self.dialect().extensions;
        let host_sizes = extensions.contains(Extension::EXT_nonuniform_qualifier)
            || extensions.contains(Extension::EXT_descriptor_heap);
        match holder {
            Holder::Variable(variable)
                if self.shader[variable].is_per_vertex(self.dialect().stage)
                    && self.dialect().stage != Stage::Geometry => {}
            Holder::Variable(variable)
                if host_sizes
                    && matches!(
                        self.shader[variable].storage,
                        Storage::Uniform | Storage::Buffer
                    ) => {}
            _ => {
                return Err(Diagnostic::error(
                    span,
                    "an array that has no size yet takes only constant indices",
                ));
            }
        }
        self.sizes.needed.insert(holder, None);
        Ok(())
    }

    /// Checks `.length()` of an array that has no size yet. Drivers that have buffer blocks give
    /// the size that its indices come to in the end.
    pub(super) fn check_implicit_length(&mut self, array: NodeId, span: Span) -> Result<()> {
        let error = Diagnostic::error(span, "this array has no size yet");
        let is_sized_by_indices = self.shader.symbol(array).is_some_and(|variable| {
            matches!(self.shader[variable].storage, Storage::Local | Storage::Global)
        });
        if is_sized_by_indices && self.has(Feature::ImplicitArrayLength) {
            self.preprocessor.forgive(error)
        } else {
            Err(error)
        }
    }

    /// Holds a built-in array to its limit.
    pub(super) fn check_builtin_size(&self, holder: Holder, size: u32, span: Span) -> Result<()> {
        let builtin = match holder {
            Holder::Variable(variable) => self.shader[variable].builtin,
            Holder::Member(id, index) => self.shader[id].fields[index as usize].builtin,
        };
        let limit = match builtin {
            Some(BuiltinVariable::ClipDistance) => Limit::MaxClipDistances,
            Some(BuiltinVariable::CullDistance) => Limit::MaxCullDistances,
            Some(BuiltinVariable::TexCoord) => Limit::MaxTextureCoords,
            _ => return Ok(()),
        };
        self.shader.limits.check(
            size as usize,
            limit,
            span,
            "this built-in array would be too large",
        )
    }

    /// Gives a size to a variable that had none.
    pub(super) fn resize(&mut self, variable: VariableId, size: u32, span: Span) -> Result<()> {
        let holder = Holder::Variable(variable);
        if let Some(&Some(needed)) =
            self.sizes.needed.get(&holder).filter(|needed| **needed > Some(size))
        {
            let name = self.shader[variable].name;
            return Err(self.name_error(
                name,
                span,
                &format!("cannot have {size} elements, as the index {} is used", needed - 1),
            ));
        }
        self.shader[variable].ty = self.sized(self.shader[variable].ty, size);
        self.check_builtin_size(holder, size, span)
    }

    fn sized(&mut self, ty: Type, size: u32) -> Type {
        self.sizes.has_resized = true;
        self.shader
            .types
            .as_array(ty)
            .map_or(ty, |(element, _)| self.shader.types.array(element, Length::Fixed(size)))
    }

    /// Sizes a per-vertex input or output by the stage's layout, or checks the size that it has.
    pub(super) fn size_per_vertex_array(&mut self, variable: VariableId) -> Result<()> {
        if !self.shader[variable].is_per_vertex(self.dialect().stage) {
            return Ok(());
        }
        let entry = &self.shader[variable];
        let properties = &self.shader.properties;
        let name = entry.name;
        let span = entry.span;
        let is_output = entry.storage == Storage::Out;
        let Some((_, length)) = self.shader.types.as_array(entry.ty) else {
            return Err(Diagnostic::error(
                span,
                "this must be an array, with one element for each vertex",
            ));
        };
        let stated = match self.dialect().stage {
            _ if entry.qualifiers.contains(Qualifiers::PER_VERTEX) => {
                return self.resize(variable, length.get().unwrap_or(3), span);
            }
            Stage::Geometry => {
                properties.input.choice(LayoutGroup::Primitive).and_then(LayoutKey::input_vertices)
            }
            _ if is_output => properties.output.get(LayoutKey::Vertices),
            _ => Some(self.shader.limits[Limit::MaxPatchVertices] as u32),
        };
        let earlier = &mut self.sizes.vertices[usize::from(is_output)];
        *earlier = earlier.or(length.get());
        match (length.get(), stated.or(*earlier)) {
            (Some(size), Some(wanted)) if size != wanted => Err(self.name_error(
                name,
                span,
                &format!("has {size} elements, but there are {wanted} vertices"),
            )),
            (None, _) => stated.map_or(Ok(()), |size| self.resize(variable, size, span)),
            _ => Ok(()),
        }
    }

    /// Sizes every array that still has no size by its highest index, and brings the tree's types
    /// up to date.
    pub(super) fn finish_array_sizes(&mut self) -> Result<()> {
        let has_builtin = self.shader.builtins().any(|(_, it)| !self.shader[it].ty.is_numeric());
        if self.sizes.has_unsized || has_builtin {
            self.shader
                .variable_ids()
                .try_for_each(|variable| self.finish_variable_size(variable))?;
        }
        if self.sizes.has_resized {
            let mut stale = self.shader.find_any(&[Kind::Symbol.into(), Kind::Field.into()]);
            stale.retain(|&node| self.shader.ty(node).is_array());
            self.shader.retype(stale)?;
        }
        let size = |builtin| {
            self.shader
                .find_builtin(builtin)
                .and_then(|it| self.shader.types.as_array(self.shader[it].ty)?.1.get())
        };
        let distances = size(BuiltinVariable::ClipDistance).unwrap_or(0)
            + size(BuiltinVariable::CullDistance).unwrap_or(0);
        self.shader.limits.check(
            distances as usize,
            Limit::MaxCombinedClipAndCullDistances,
            Span::NONE,
            "there are too many clip and cull distances",
        )
    }

    fn finish_variable_size(&mut self, variable: VariableId) -> Result<()> {
        let is_unsized = |this: &Self, ty: Type| {
            this.shader.types.as_array(ty).is_some_and(|(_, it)| it == Length::Unsized)
        };
        let needed = |this: &Self, holder: Holder| {
            this.sizes.needed.get(&holder).copied().unwrap_or(Some(1))
        };
        if let Some(id) = self.shader.types.block(self.shader[variable].ty) {
            let sizable = self.shader[id].fields.len()
                - usize::from(self.shader[variable].storage == Storage::Buffer);
            let mut types: Vec<Type> =
                self.shader[id].fields.iter().map(|field| field.ty).collect();
            for (index, ty) in types[..sizable].iter_mut().enumerate() {
                if is_unsized(self, *ty) {
                    *ty = self
                        .sized(*ty, needed(self, Holder::Member(id, index as u32)).unwrap_or(1));
                }
            }
            self.shader.types.edit_struct(id, |block| {
                block.fields.iter_mut().zip(types).for_each(|(field, ty)| field.ty = ty)
            });
        }
        let ty = self.shader[variable].ty;
        let span = self.shader[variable].span;
        if !is_unsized(self, ty) || self.shader[variable].layout.has(LayoutKey::DescriptorHeap) {
            return Ok(());
        }
        if self.shader[variable].is_per_vertex(self.dialect().stage) {
            let is_named =
                self.shader[variable].builtin.is_none() && self.dialect().stage == Stage::Geometry;
            return forbid(
                is_named && self.is_es(),
                span,
                "an input without a size needs a `layout(...) in;` with the primitive",
            );
        }
        self.shader[variable].static_use |= StaticUse::SIZED_BY_INDICES;
        needed(self, Holder::Variable(variable))
            .map_or(Ok(()), |size| self.resize(variable, size, span))
    }
}

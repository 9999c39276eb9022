//! What each kind of storage allows of a variable's type and qualifiers.

use super::layout::Site;
use super::qualifier::Written;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Feature, Spec, Stage};
use crate::tree::{
    Dimension, Holds, Image, ImageKind, Keyword, Known, LayoutGroup, LayoutKey, Length, Qualifiers,
    Storage, Type, TypeKind, Variable,
};

impl Parser<'_> {
    #[inline]
    pub(super) fn storage_of(&mut self, written: &Written) -> Result<Storage> {
        match written.storage {
            None if self.buffers.scopes.is_global() => Ok(Storage::Global),
            None => Ok(Storage::Local),
            Some(keyword) => self.interface_storage(keyword, written),
        }
    }

    fn interface_storage(&mut self, keyword: Keyword, written: &Written) -> Result<Storage> {
        let stage = self.dialect().stage;
        let span = written.span;
        if !self.buffers.scopes.is_global() {
            return Err(self.name_error(keyword.name(), span, "is allowed only outside functions"));
        }
        forbid(
            written.flags.contains(Qualifiers::CONST),
            span,
            "`const` does not go with another storage qualifier",
        )?;
        Ok(match (keyword, stage) {
            (Keyword::Uniform, _) => Storage::Uniform,
            (Keyword::Buffer, _) => Storage::Buffer,
            (Keyword::Shared, Stage::Compute) => Storage::Shared,
            (Keyword::Attribute, Stage::Vertex) | (Keyword::Varying, Stage::Fragment) => {
                Storage::In
            }
            (Keyword::Varying, Stage::Vertex) => Storage::Out,
            (Keyword::Inout, Stage::Fragment) => {
                self.require(Feature::FramebufferFetch, span).map(|()| Storage::InOut)?
            }
            (Keyword::In, _) => self.require(Feature::EarlyInOut, span).map(|()| Storage::In)?,
            (Keyword::Out, _) => self.require(Feature::EarlyInOut, span).map(|()| Storage::Out)?,
            _ => {
                return Err(self.name_error(
                    keyword.name(),
                    span,
                    &format!("is not allowed in a {stage} shader"),
                ));
            }
        })
    }

    /// Checks a variable against its storage, and completes its layout.
    #[inline]
    pub(super) fn check_variable(
        &mut self,
        written: &Written,
        variable: &mut Variable,
    ) -> Result<()> {
        let is_private = matches!(variable.storage, Storage::Local | Storage::Global);
        if is_private && variable.ty.is_numeric() && written.has_only(Qualifiers::CONST) {
            return Ok(());
        }
        self.check_qualified_variable(written, variable)
    }

    fn check_qualified_variable(
        &mut self,
        written: &Written,
        variable: &mut Variable,
    ) -> Result<()> {
        let ty = variable.ty;
        let storage = variable.storage;
        let span = variable.span;
        let innermost = self.shader.types.innermost(ty);
        let holds = self.shader.types.holds(ty);
        let is_subroutine = matches!(self.shader.types.kind(innermost), TypeKind::Subroutine(_));
        forbid(
            is_subroutine != (written.subroutine.is_some() && storage == Storage::Uniform)
                || written.subroutine.as_ref().is_some_and(|it| !it.is_empty() || !is_subroutine),
            span,
            "only a `subroutine uniform` has a subroutine type",
        )?;
        forbid(
            holds.contains(Holds::OPAQUE) && storage != Storage::Uniform,
            span,
            "a sampler, image or atomic counter must be a uniform or a parameter",
        )?;
        self.check_qualifiers(written.flags, storage, innermost, written.span)?;
        self.check_layout(written, storage, Site::Variable(innermost))?;
        variable.layout =
            self.inherited_layout(&written.layout, storage, Site::Variable(innermost));
        let per_vertex = variable.is_per_vertex(self.dialect().stage);
        self.check_sizes(
            ty,
            per_vertex || storage == Storage::Uniform && self.dialect().api == Api::Vulkan,
            span,
        )?;
        match storage {
            Storage::In | Storage::Out | Storage::InOut => {
                forbid(
                    !innermost.is_float() && !self.has(Feature::IntegerInterface),
                    span,
                    "an attribute or varying must be a `float`, vector or matrix",
                )?;
                self.check_located(variable.layout.has(LayoutKey::Location), span)?;
                let each = self
                    .shader
                    .types
                    .as_array(ty)
                    .filter(|_| per_vertex)
                    .map_or(ty, |(element, _)| element);
                self.check_stage_interface(each, written.flags, storage, span)
            }
            Storage::Uniform => self.check_uniform(variable, innermost),
            Storage::Buffer => Err(Diagnostic::error(span, "only a block can be `buffer`")),
            _ => self.check_specialization(variable),
        }
    }

    /// Vulkan matches inputs and outputs by location alone. Without a specification, one that has
    /// none is given one.
    pub(super) fn check_located(&self, has_location: bool, span: Span) -> Result<()> {
        forbid(
            !has_location && self.dialect().spec == Some(Spec::Vulkan),
            span,
            "in Vulkan, an input or output needs a `location`",
        )
    }

    /// Checks which dimensions of `ty` lack a size. Only the outermost may.
    pub(super) fn check_sizes(&mut self, ty: Type, may_be_unsized: bool, span: Span) -> Result<()> {
        let Some((element, length)) = self.shader.types.as_array(ty) else { return Ok(()) };
        forbid(
            self.shader.types.dimensions(element).any(|it| it == Length::Unsized),
            span,
            "only the outermost dimension may lack a size",
        )?;
        if length == Length::Unsized && !may_be_unsized {
            self.require(Feature::ImplicitArraySize, span)
        } else {
            Ok(())
        }
    }

    /// Checks that each of `flags` can stand on something of `storage`.
    pub(super) fn check_qualifiers(
        &mut self,
        flags: Qualifiers,
        storage: Storage,
        innermost: Type,
        span: Span,
    ) -> Result<()> {
        let stage = self.dialect().stage;
        let mut allowed = Qualifiers::PRECISE | Qualifiers::NONUNIFORM;
        match (storage, stage) {
            (Storage::In, Stage::Vertex) => {}
            (Storage::Out, Stage::Fragment) => allowed |= Qualifiers::INVARIANT,
            (Storage::In | Storage::Out, _) => {
                allowed |=
                    Qualifiers::INVARIANT | Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY;
                allowed.set(
                    Qualifiers::PATCH,
                    matches!(
                        (storage, stage),
                        (Storage::Out, Stage::TessControl) | (Storage::In, Stage::TessEvaluation)
                    ),
                );
                allowed.set(Qualifiers::PER_VERTEX, stage == Stage::Fragment);
                if storage == Storage::In && flags.contains(Qualifiers::INVARIANT) {
                    self.tolerate(Feature::InvariantInputs, span)?;
                }
            }
            (Storage::Local | Storage::Global | Storage::Parameter(_), _) => {
                allowed |= Qualifiers::CONST
            }
            _ => {}
        }
        let is_image = innermost.image().is_some_and(|image| image.kind == ImageKind::Storage);
        allowed.set(
            Qualifiers::MEMORY,
            is_image || storage == Storage::Buffer || innermost.is_reference(),
        );
        match (flags - allowed).keywords().next() {
            Some(keyword) => Err(Diagnostic::error(
                span,
                format!("`{keyword}` does not apply to this declaration"),
            )),
            None => Ok(()),
        }
    }

    /// Checks the type that an input or output has for one vertex.
    pub(super) fn check_stage_interface(
        &mut self,
        ty: Type,
        flags: Qualifiers,
        storage: Storage,
        span: Span,
    ) -> Result<()> {
        let stage = self.dialect().stage;
        let types = &self.shader.types;
        let innermost = types.innermost(ty);
        let holds = types.holds(ty);
        let dimensions = types.dimensions(ty).count();
        let has_nested = types.fields(innermost).iter().any(|field| !field.ty.is_numeric());
        forbid(
            stage == Stage::Compute,
            span,
            "a compute shader has no inputs or outputs of its own",
        )?;
        forbid(holds.contains(Holds::BOOL), span, "an input or output cannot be or hold a `bool`")?;
        forbid(
            self.is_es() && dimensions > 1,
            span,
            "in GLSL ES, an input or output cannot be an array of arrays",
        )?;
        match (stage, storage) {
            (Stage::Vertex, Storage::In) => {
                forbid(innermost.is_struct(), span, "a vertex input cannot be a struct")?;
                if dimensions > 0 {
                    self.require(Feature::AttributeArrays, span)?;
                }
                if holds.contains(Holds::DOUBLE) {
                    self.require(Feature::DoubleAttributes, span)
                } else {
                    Ok(())
                }
            }
            (Stage::Fragment, Storage::Out | Storage::InOut) => {
                let is_plain =
                    innermost.is_numeric() && !holds.intersects(Holds::MATRIX | Holds::DOUBLE);
                forbid(
                    !is_plain,
                    span,
                    "a fragment output must be a scalar or vector of 32 bits or fewer, or an array of them",
                )
            }
            _ => {
                if innermost.is_struct() {
                    self.require(Feature::StructVaryings, span)?;
                    let is_restricted = matches!(stage, Stage::Vertex | Stage::Fragment)
                        || flags.contains(Qualifiers::PATCH);
                    let message = "in GLSL ES, a struct varying cannot be in an array, or hold an array or a struct";
                    forbid(
                        self.is_es() && is_restricted && (dimensions > 0 || has_nested),
                        span,
                        message,
                    )?;
                }
                let needs_flat =
                    stage == Stage::Fragment || stage == Stage::Vertex && !self.at_least(310, 0);
                let is_flat = flags.intersects(Qualifiers::FLAT | Qualifiers::PER_VERTEX);
                forbid(
                    needs_flat && !is_flat && holds.intersects(Holds::INTEGER | Holds::DOUBLE),
                    span,
                    "a varying with integers or doubles must be `flat`",
                )
            }
        }
    }

    fn check_uniform(&mut self, variable: &mut Variable, innermost: Type) -> Result<()> {
        let span = variable.span;
        if self.dialect().api == Api::Vulkan
            && (!innermost.is_opaque() || innermost == Type::ATOMIC_UINT)
        {
            self.require(Feature::LooseUniforms, span)?;
        }
        match innermost.image() {
            Some(image @ Image { kind: ImageKind::Storage, .. }) => {
                self.check_image(variable, image)
            }
            Some(Image { kind: ImageKind::Subpass, .. }) => forbid(
                !variable.layout.has(LayoutKey::InputAttachmentIndex),
                span,
                "a subpass input needs an `input_attachment_index`",
            ),
            Some(Image { dimension: Dimension::External, .. }) => forbid(
                variable.ty.is_array() && self.dialect().is_webgl(),
                span,
                "WebGL allows no array of external samplers",
            ),
            None if innermost == Type::ATOMIC_UINT => self.place_counter(variable),
            _ => Ok(()),
        }
    }

    fn check_image(&self, variable: &Variable, image: Image) -> Result<()> {
        let span = variable.span;
        let flags = variable.qualifiers;
        let Some(format) = variable.layout.format() else {
            let is_free = flags.contains(Qualifiers::WRITEONLY)
                || self
                    .dialect()
                    .extensions
                    .contains(crate::dialect::Extension::EXT_shader_image_load_formatted);
            return forbid(
                self.is_es() || !is_free,
                span,
                "this image needs a format in its `layout`",
            );
        };
        forbid(
            format.group() != LayoutGroup::Format(image.texel),
            span,
            "the format does not suit the type of this image",
        )?;
        let is_word = matches!(format, LayoutKey::R32f | LayoutKey::R32i | LayoutKey::R32ui);
        let is_one_way = flags.intersects(Qualifiers::READONLY | Qualifiers::WRITEONLY);
        forbid(
            self.is_es() && !is_word && !is_one_way,
            span,
            "in GLSL ES, an image of this format must be `readonly` or `writeonly`",
        )
    }

    /// Gives an atomic counter the offset that it has by default.
    fn place_counter(&mut self, variable: &mut Variable) -> Result<()> {
        let span = variable.span;
        let binding = variable
            .layout
            .get(LayoutKey::Binding)
            .ok_or_else(|| Diagnostic::error(span, "an atomic counter needs a `binding`"))?;
        let next = self.defaults.counter_offsets.entry(binding).or_default();
        let offset = variable.layout.get(LayoutKey::Offset).unwrap_or(*next);
        let size = self.shader.types.components(variable.ty).saturating_mul(4);
        *next = offset.saturating_add(size.try_into().unwrap_or(u32::MAX));
        variable.layout.set(LayoutKey::Offset, offset);
        forbid(
            !offset.is_multiple_of(4),
            span,
            "an atomic counter's offset must be a multiple of 4",
        )
    }

    fn check_specialization(&mut self, variable: &mut Variable) -> Result<()> {
        let Some(id) = variable.layout.get(LayoutKey::ConstantId) else { return Ok(()) };
        let Known::Constant(value) = variable.known else {
            return Err(Diagnostic::error(
                variable.span,
                "a specialisation constant must be `const`, with a plain constant as its default",
            ));
        };
        variable.known = Known::Specialized(value);
        match self.defaults.constant_ids.insert(id, variable.span) {
            Some(earlier) => {
                Err(Diagnostic::error(variable.span, format!("`constant_id` {id} is used twice"))
                    .with_label(earlier, "first here"))
            }
            None => Ok(()),
        }
    }
}

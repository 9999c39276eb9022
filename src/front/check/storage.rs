//! What each kind of storage allows of a variable's type and qualifiers.

use super::access::is_storage_image;
use super::layout::LayoutSite;
use super::payload::{extended_storage, is_in_stage};
use super::{Checker, WrittenQualifiers, error, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Extension, Feature, Spec, Stage, ray_stages};
use crate::tree::{
    Dimension, ExtendedStorage, Holds, Image, ImageKind, IntrinsicKind, Keyword, Known,
    LayoutGroup, LayoutKey, Length, Qualifiers, Storage, Type, Variable,
};

impl Checker<'_> {
    /// Whether the stage can declare `in` and `out` variables.
    pub(super) fn has_inputs_and_outputs(&self) -> bool {
        self.stage().is_pre_rasterization() || self.stage() == Stage::Fragment
    }

    /// Whether the stage's inputs are the outputs of another.
    pub(super) fn has_varying_inputs(&self) -> bool {
        match self.stage() {
            Stage::TessControl | Stage::TessEvaluation | Stage::Geometry | Stage::Fragment => true,
            Stage::Vertex | Stage::Compute | Stage::Task | Stage::Mesh | ray_stages!() => false,
        }
    }

    #[inline]
    pub(super) fn storage_of(&mut self, written: &WrittenQualifiers) -> Result<Storage> {
        match written.storage {
            None if self.scopes.is_global() => Ok(Storage::Global),
            None => Ok(Storage::Local),
            Some(keyword) => self.interface_storage(keyword, written),
        }
    }

    fn interface_storage(
        &mut self,
        keyword: Keyword,
        written: &WrittenQualifiers,
    ) -> Result<Storage> {
        let stage = self.stage();
        let span = written.span;
        if !self.scopes.is_global() {
            return Err(self.name_error(keyword.name(), span, "is allowed only outside functions"));
        }
        let is_const = written.flags.contains(Qualifiers::CONST);
        forbid(is_const, span, "`const` does not go with another storage qualifier")?;
        let (storage, feature) = match (keyword, stage) {
            (Keyword::Uniform, _) => (Storage::Uniform, None),
            (Keyword::Buffer, _) => (Storage::Buffer, None),
            (Keyword::Shared, _) if stage.has_work_groups() => (Storage::Shared, None),
            (Keyword::Attribute, Stage::Vertex) => (Storage::In, None),
            (Keyword::Varying, Stage::Vertex) => (Storage::Out, None),
            (Keyword::Varying, Stage::Fragment) => (Storage::In, None),
            (Keyword::Inout, Stage::Fragment) => (Storage::InOut, Some(Feature::FramebufferFetch)),
            (Keyword::In, _) => (Storage::In, Some(Feature::EarlyInOut)),
            (Keyword::Out, _) => (Storage::Out, Some(Feature::EarlyInOut)),
            _ => match extended_storage(keyword) {
                Some(storage) if is_in_stage(storage, stage) => (Storage::Extended(storage), None),
                _ => {
                    let predicate = format!("is not allowed in {}", stage.a_shader());
                    return Err(self.name_error(keyword.name(), span, &predicate));
                }
            },
        };
        if let Some(feature) = feature {
            self.require(feature, span)?;
        }
        Ok(storage)
    }

    /// Checks a variable against its storage, and completes its layout.
    #[inline]
    pub(super) fn check_variable(
        &mut self,
        written: &WrittenQualifiers,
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
        written: &WrittenQualifiers,
        variable: &mut Variable,
    ) -> Result<()> {
        let Variable { ty, storage, span, .. } = *variable;
        let innermost = self.shader.types.innermost(ty);
        let is_uniform = storage == Storage::Uniform;
        let fits_subroutine = match &written.subroutine {
            Some(types) => types.is_empty() && is_uniform && self.is_subroutine(innermost),
            None => !self.is_subroutine(innermost),
        };
        forbid(!fits_subroutine, span, "only a `subroutine uniform` has a subroutine type")?;
        let message = "a sampler, image or atomic counter must be a uniform or a parameter";
        let is_tile_image = storage == Storage::Extended(ExtendedStorage::TileImage);
        forbid(!is_uniform && !is_tile_image && self.holds(ty, Holds::OPAQUE), span, message)?;
        self.check_storable(ty, storage, span)?;
        let is_instruction = self.find_intrinsic(&written.layout, IntrinsicKind::Instruction);
        forbid(is_instruction.is_some(), span, "only a function can be an instruction")?;

        let site = LayoutSite::Variable(innermost);
        self.check_qualifiers(written.flags, storage, innermost, written.span)?;
        self.check_layout(written, storage, site)?;
        variable.layout = self.inherited_layout(&written.layout, storage, site);
        let is_descriptor = is_uniform && self.dialect().api == Api::Vulkan;
        self.check_sizes(ty, is_descriptor || variable.is_per_vertex(self.stage()), span)?;
        match storage {
            Storage::In | Storage::Out | Storage::InOut => {
                self.check_input_or_output(variable, innermost)
            }
            Storage::Uniform => self.check_uniform(variable, innermost),
            Storage::Buffer => Err(error(span, "only a block can be `buffer`")),
            Storage::Global => self.check_specialization(variable),
            Storage::Extended(storage) => self.check_payload(variable, storage),
            Storage::Local | Storage::Parameter(_) | Storage::Shared => Ok(()),
        }
    }

    /// Checks that memory of `storage` can hold the rarer types in `ty`.
    pub(super) fn check_storable(&self, ty: Type, storage: Storage, span: Span) -> Result<()> {
        let only_private = Holds::OBJECT | Holds::ABSTRACT | Holds::SUB_BYTE;
        let forbidden = match storage {
            Storage::Local | Storage::Global | Storage::Parameter(_) => return Ok(()),
            Storage::Extended(ExtendedStorage::Intrinsic) => return Ok(()),
            Storage::In | Storage::Out | Storage::InOut => {
                only_private | Holds::STORAGE_FLOAT | Holds::LONG_VECTOR
            }
            Storage::Uniform | Storage::Buffer | Storage::Shared | Storage::Extended(_) => {
                only_private
            }
        };
        if self.shader.types.holds(ty).intersects(forbidden) {
            return Err(self.type_error(ty, span, &format!("cannot be `{}`", storage.keyword())));
        }
        Ok(())
    }

    /// Checks which dimensions of `ty` lack a size. Only the outermost may.
    pub(super) fn check_sizes(&mut self, ty: Type, may_be_unsized: bool, span: Span) -> Result<()> {
        let Some((element, length)) = self.shader.types.as_array(ty) else { return Ok(()) };
        let is_inner_unsized =
            self.shader.types.dimensions(element).any(|it| it == Length::Unsized);
        forbid(is_inner_unsized, span, "only the outermost dimension may lack a size")?;
        if length == Length::Unsized && !may_be_unsized {
            self.require(Feature::ImplicitArraySize, span)?;
        }
        Ok(())
    }

    /// Checks that each of `flags` can stand on something of `storage`.
    pub(super) fn check_qualifiers(
        &mut self,
        flags: Qualifiers,
        storage: Storage,
        innermost: Type,
        span: Span,
    ) -> Result<()> {
        let mut allowed = Qualifiers::PRECISE
            | Qualifiers::NONUNIFORM
            | allowed_qualifiers(storage, self.stage());
        if is_storage_image(innermost) || innermost.is_reference() {
            allowed |= Qualifiers::MEMORY;
        } else if storage == Storage::Uniform || innermost.is_opaque() {
            allowed |= Qualifiers::NONPRIVATE | Qualifiers::NONTEMPORAL;
        }
        if storage == Storage::In && (flags & allowed).contains(Qualifiers::INVARIANT) {
            self.tolerate(Feature::InvariantInputs, span)?;
        }
        if let Some(keyword) = (flags - allowed).keywords().next() {
            let message = format!("`{keyword}` does not apply to this declaration");
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }

    fn check_input_or_output(&mut self, variable: &Variable, innermost: Type) -> Result<()> {
        let Variable { mut ty, qualifiers, storage, span, .. } = *variable;
        let message = "an attribute or varying must be a `float`, vector or matrix";
        forbid(!innermost.is_float() && !self.has(Feature::IntegerInterface), span, message)?;
        if variable.layout.has(LayoutKey::Yuv) {
            self.declare_yuv_output(variable)?;
        }
        // An intrinsic may make it a built-in.
        let has_intrinsics = variable.layout.has(LayoutKey::Intrinsics);
        self.check_located(variable.layout.has(LayoutKey::Location) || has_intrinsics, span)?;
        if variable.is_per_vertex(self.stage())
            && let Some((element, _)) = self.shader.types.as_array(ty)
        {
            ty = element;
        }
        self.check_stage_interface(ty, qualifiers, storage, span)
    }

    /// Vulkan matches inputs and outputs by location alone. Without a specification, one that has
    /// none is given one.
    pub(super) fn check_located(&self, has_location: bool, span: Span) -> Result<()> {
        let needs_location = self.dialect().spec == Some(Spec::Vulkan);
        let message = "in Vulkan, an input or output needs a `location`";
        forbid(needs_location && !has_location, span, message)
    }

    /// Checks the type that an input or output has for one vertex.
    pub(super) fn check_stage_interface(
        &mut self,
        ty: Type,
        flags: Qualifiers,
        storage: Storage,
        span: Span,
    ) -> Result<()> {
        let stage = self.stage();
        if !self.has_inputs_and_outputs() || stage == Stage::Mesh && storage == Storage::In {
            let what = if stage == Stage::Mesh { "inputs" } else { "inputs or outputs" };
            return Err(error(span, &format!("{} has no {what} of its own", stage.a_shader())));
        }
        let message = "an input or output cannot be or hold a `bool`";
        forbid(self.holds(ty, Holds::BOOL), span, message)?;
        let is_nested_array = self.shader.types.dimensions(ty).count() > 1;
        let message = "in GLSL ES, an input or output cannot be an array of arrays";
        forbid(self.is_es() && is_nested_array, span, message)?;
        match (self.stage(), storage) {
            (Stage::Vertex, Storage::In) => self.check_vertex_input(ty, span),
            (Stage::Fragment, Storage::Out | Storage::InOut) => {
                self.check_fragment_output(ty, span)
            }
            _ => self.check_varying(ty, flags, span),
        }
    }

    fn check_vertex_input(&mut self, ty: Type, span: Span) -> Result<()> {
        let is_struct = self.shader.types.innermost(ty).is_struct();
        forbid(is_struct, span, "a vertex input cannot be a struct")?;
        if ty.is_array() {
            self.require(Feature::AttributeArrays, span)?;
        }
        if self.holds(ty, Holds::DOUBLE) {
            self.require(Feature::DoubleAttributes, span)?;
        }
        Ok(())
    }

    fn check_fragment_output(&self, ty: Type, span: Span) -> Result<()> {
        let types = &self.shader.types;
        let is_plain = types.innermost(ty).is_numeric()
            && !types.holds(ty).intersects(Holds::MATRIX | Holds::DOUBLE);
        let message = "a fragment output must be a scalar or vector of 32 bits or fewer, \
                       or an array of them";
        forbid(!is_plain, span, message)
    }

    fn check_varying(&mut self, ty: Type, flags: Qualifiers, span: Span) -> Result<()> {
        let stage = self.stage();
        let innermost = self.shader.types.innermost(ty);
        if innermost.is_struct() {
            self.require(Feature::StructVaryings, span)?;
            let is_restricted = matches!(stage, Stage::Vertex | Stage::Fragment)
                || flags.contains(Qualifiers::PATCH);
            let fields = self.shader.types.fields(innermost);
            let is_nested = ty.is_array() || fields.iter().any(|field| !field.ty.is_numeric());
            let message = "in GLSL ES, a struct varying cannot be in an array, \
                           or hold an array or a struct";
            forbid(self.is_es() && is_restricted && is_nested, span, message)?;
        }
        let is_interpolated =
            stage == Stage::Fragment || stage == Stage::Vertex && self.is_es_before(310);
        let is_flat = flags.intersects(
            Qualifiers::FLAT | Qualifiers::PER_VERTEX | Qualifiers::EXPLICIT_INTERPOLATION,
        );
        let needs_flat = self.shader.types.holds(ty).intersects(Holds::INTEGER | Holds::DOUBLE);
        let message = "a varying with integers or doubles must be `flat`";
        forbid(is_interpolated && needs_flat && !is_flat, span, message)
    }

    fn check_uniform(&mut self, variable: &mut Variable, innermost: Type) -> Result<()> {
        let span = variable.span;
        let is_counter = innermost == Type::ATOMIC_UINT;
        if self.dialect().api == Api::Vulkan && (is_counter || !innermost.is_opaque()) {
            match self.require(Feature::LooseUniforms, span) {
                Err(fault) if !is_counter && self.holds(innermost, Holds::OPAQUE) => {
                    self.context.forgive_as_glslang(fault)?;
                }
                checked => checked?,
            }
        }
        let is_combined = innermost.image().is_some_and(|it| it.kind == ImageKind::Combined);
        let message = "a descriptor heap holds images and samplers apart";
        forbid(is_combined && variable.layout.has(LayoutKey::DescriptorHeap), span, message)?;
        forbid(
            innermost.attachment_texel().is_some(),
            span,
            "an attachment must be `tileImageEXT`",
        )?;
        if is_counter {
            return self.assign_counter_offset(variable);
        }
        if let Some(texel) = innermost.plane_texel() {
            return self.declare_plane(variable, texel);
        }
        match innermost.image() {
            Some(image @ Image { kind: ImageKind::Storage, .. }) => {
                self.check_image(variable, image)
            }
            Some(Image { kind: ImageKind::Subpass, .. }) => {
                let has_index = variable.layout.has(LayoutKey::InputAttachmentIndex);
                let message = "a shader that reads tile images has no subpass inputs";
                forbid(self.is_enabled(Extension::EXT_shader_tile_image), span, message)?;
                let is_optional = self.is_enabled(Extension::EXT_optional_input_attachment_index)
                    && !variable.ty.is_array();
                forbid(
                    !has_index && !is_optional,
                    span,
                    "a subpass input needs an `input_attachment_index`",
                )
            }
            Some(Image { dimension: Dimension::External, .. }) => {
                let is_wrong = variable.ty.is_array() && self.dialect().is_webgl();
                forbid(is_wrong, span, "WebGL allows no array of external samplers")
            }
            _ => Ok(()),
        }
    }

    fn check_image(&self, variable: &Variable, image: Image) -> Result<()> {
        let Variable { span, qualifiers, .. } = *variable;
        let Some(format) = variable.layout.format() else {
            let may_omit = qualifiers.contains(Qualifiers::WRITEONLY)
                || self.is_enabled(Extension::EXT_shader_image_load_formatted);
            let message = "this image needs a format in its `layout`";
            return forbid(self.is_es() || !may_omit, span, message);
        };
        let suits = format.group() == LayoutGroup::Format(image.texel);
        forbid(!suits, span, "the format does not suit the type of this image")?;
        let is_one_word = format.allows_atomics();
        let is_one_way = qualifiers.intersects(Qualifiers::READONLY | Qualifiers::WRITEONLY);
        let message = "in GLSL ES, an image of this format must be `readonly` or `writeonly`";
        forbid(self.is_es() && !is_one_word && !is_one_way, span, message)
    }

    /// Gives an atomic counter that has no offset the next one of its binding.
    fn assign_counter_offset(&mut self, variable: &mut Variable) -> Result<()> {
        let span = variable.span;
        let Some(binding) = variable.layout.get(LayoutKey::Binding) else {
            return Err(error(span, "an atomic counter needs a `binding`"));
        };
        let size = self.packed_size(variable.ty);
        let next = self.layouts.counter_offsets.entry(binding).or_default();
        let offset = variable.layout.get(LayoutKey::Offset).unwrap_or(*next);
        *next = offset.saturating_add(size);
        variable.layout.set(LayoutKey::Offset, offset);
        let message = "an atomic counter's offset must be a multiple of 4";
        forbid(!offset.is_multiple_of(4), span, message)
    }

    /// The bytes of `ty` if each of its components has four, with no padding.
    pub(super) fn packed_size(&self, ty: Type) -> u32 {
        u32::try_from(self.shader.types.components(ty).saturating_mul(4)).unwrap_or(u32::MAX)
    }

    pub(super) fn check_specialization(&mut self, variable: &mut Variable) -> Result<()> {
        let Some(id) = variable.layout.get(LayoutKey::ConstantId) else { return Ok(()) };
        let Known::Constant(value) = variable.known else {
            let message = "a specialisation constant must be `const`, \
                           with a plain constant as its default";
            return Err(error(variable.span, message));
        };
        variable.known = Known::Specialized(value);
        if let Some(earlier) = self.layouts.constant_ids.insert(id, variable.span) {
            let error = error(variable.span, &format!("`constant_id` {id} is used twice"));
            return Err(error.with_label(earlier, "first here"));
        }
        Ok(())
    }
}

/// The qualifiers that `storage` accepts in `stage`, whatever the type.
fn allowed_qualifiers(storage: Storage, stage: Stage) -> Qualifiers {
    let varying = (Qualifiers::INVARIANT | Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY)
        - Qualifiers::PATCH
        - Qualifiers::PER_VERTEX;
    // A stage that has no inputs or outputs rejects them later, with a better message.
    match storage {
        Storage::In => match stage {
            Stage::Vertex => Qualifiers::empty(),
            Stage::TessEvaluation => varying | Qualifiers::PATCH,
            Stage::Fragment => varying | Qualifiers::PER_VERTEX | Qualifiers::PER_PRIMITIVE,
            Stage::TessControl | Stage::Geometry => varying,
            Stage::Compute | Stage::Task | Stage::Mesh | ray_stages!() => varying,
        },
        Storage::Out => match stage {
            Stage::TessControl => varying | Qualifiers::PATCH,
            Stage::Fragment => Qualifiers::INVARIANT,
            Stage::Mesh => varying | Qualifiers::PER_PRIMITIVE,
            Stage::Vertex | Stage::TessEvaluation | Stage::Geometry => varying,
            Stage::Compute | Stage::Task | ray_stages!() => varying,
        },
        Storage::Local | Storage::Global => Qualifiers::CONST,
        Storage::Parameter(_) => Qualifiers::CONST | Qualifiers::BY_REFERENCE | Qualifiers::LITERAL,
        Storage::Buffer => Qualifiers::MEMORY,
        Storage::Shared => (Qualifiers::COHERENCE - Qualifiers::COHERENT) | Qualifiers::NONPRIVATE,
        Storage::InOut | Storage::Uniform | Storage::Extended(_) => Qualifiers::empty(),
    }
}

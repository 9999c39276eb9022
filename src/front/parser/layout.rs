//! Layout qualifiers: reading them, which declaration takes which, and the defaults that they set.

use hashbrown::HashMap;

use super::qualifier::Written;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::dialect::{Api, Extension, Feature, Limit, Stage};
use crate::front::token::TokenKind;
use crate::tree::{
    BuiltinVariable, Keyword, Layout, LayoutGroup, LayoutKey, Precision, Scalar, Storage, Type,
};

/// What earlier declarations have settled for later ones.
#[derive(Default)]
pub(super) struct Defaults {
    uniform: Layout,
    pub buffer: Layout,
    /// `stream` and `xfb_buffer`.
    output: Layout,
    /// For each binding, where its next atomic counter goes.
    pub counter_offsets: HashMap<u32, u32>,
    pub constant_ids: HashMap<u32, Span>,
    pub push_constants: Option<Span>,
    pub has_write_only: bool,
    /// Whether the members being read are those of `gl_PerVertex`.
    pub in_builtin_block: bool,
}

/// What a layout qualifier stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    /// A variable, by its type less any array dimensions.
    Variable(Type),
    Block,
    Member,
    /// Nothing: `layout(...) in;`.
    Alone,
}

impl Parser<'_> {
    /// Reads the `(...)` after `layout`.
    pub(super) fn layout(&mut self, layout: &mut Layout) -> Result<()> {
        self.expect(TokenKind::OpenParenthesis)?;
        loop {
            let (key, span) = self.layout_key()?;
            let mut value = 0;
            if key.group() == LayoutGroup::Number {
                self.expect(TokenKind::Assign(None))?;
                let is_literal = self.at(TokenKind::Number)
                    && matches!(self.peek().kind, TokenKind::Comma | TokenKind::CloseParenthesis);
                let (number, node) = self.constant_integer("a layout qualifier's value")?;
                if !is_literal && self.dialect().api == Api::OpenGl {
                    self.tolerate(Feature::LayoutExpressions, self.shader.span(node))?;
                }
                forbid(
                    !(0..=i32::MAX.into()).contains(&number),
                    self.shader.span(node),
                    "this value is out of range",
                )?;
                value = number as u32;
                self.check_layout_value(key, value, span)?;
            }
            let is_repeated =
                key == LayoutKey::Location && layout.has(key) && !self.at_least(310, 0);
            forbid(is_repeated, span, "in ESSL 3.00, `location` may stand only once")?;
            layout.set(key, value);
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::CloseParenthesis);
            }
        }
    }

    fn layout_key(&mut self) -> Result<(LayoutKey, Span)> {
        let span = self.token.span;
        if !matches!(self.token.kind, TokenKind::Identifier | TokenKind::Keyword(Keyword::Shared)) {
            return Err(self.expected("a layout qualifier"));
        }
        let text = &self.shader[self.token.name()];
        let ignoring_case =
            || LayoutKey::from_name(&text.to_ascii_lowercase()).filter(|_| !self.is_es());
        let Some(key) = LayoutKey::from_name(text).or_else(ignoring_case) else {
            let error = Diagnostic::error(span, format!("there is no layout qualifier `{text}`"));
            return Err(did_you_mean(text, LayoutKey::ALL.iter().map(|key| key.name()))
                .into_iter()
                .fold(error, Diagnostic::with_note));
        };
        self.require_available(key.availability(), span, |_| {
            format!("the layout qualifier `{}`", key.name())
        })?;
        if self.dialect().is_webgl()
            && matches!(key, LayoutKey::Shared | LayoutKey::Packed | LayoutKey::DepthUnchanged)
        {
            return Err(Diagnostic::error(
                span,
                format!("WebGL does not allow the layout `{}`", key.name()),
            ));
        }
        self.advance();
        Ok((key, span))
    }

    fn check_layout_value(&self, key: LayoutKey, value: u32, span: Span) -> Result<()> {
        use LayoutKey::*;
        let limit = |limit: Limit| self.shader.limits.count(limit) as u32;
        let range = match key {
            LocalSizeX => 1..=limit(Limit::MaxComputeWorkGroupSizeX),
            LocalSizeY => 1..=limit(Limit::MaxComputeWorkGroupSizeY),
            LocalSizeZ => 1..=limit(Limit::MaxComputeWorkGroupSizeZ),
            NumViews => 1..=limit(Limit::MaxViews),
            Vertices => 1..=limit(Limit::MaxPatchVertices),
            MaxVertices => 0..=limit(Limit::MaxGeometryOutputVertices),
            Invocations => 1..=limit(Limit::MaxGeometryShaderInvocations),
            Stream => 0..=limit(Limit::MaxVertexStreams).saturating_sub(1),
            XfbBuffer => 0..=limit(Limit::MaxTransformFeedbackBuffers).saturating_sub(1),
            Index => 0..=1,
            Component => 0..=3,
            Align | BufferReferenceAlign => {
                return forbid(
                    !value.is_power_of_two(),
                    span,
                    "an alignment must be a power of two",
                );
            }
            _ => return Ok(()),
        };
        if range.contains(&value) {
            return Ok(());
        }
        Err(Diagnostic::error(
            span,
            format!("`{}` must be from {} to {}", key.name(), range.start(), range.end()),
        ))
    }

    /// Checks that each key of `written` can stand on `site` with `storage`.
    #[inline]
    pub(super) fn check_layout(
        &mut self,
        written: &Written,
        storage: Storage,
        site: Site,
    ) -> Result<()> {
        for (key, _) in written.layout.iter() {
            if !self.applies(key, storage, site) {
                return Err(Diagnostic::error(
                    written.span,
                    format!("the layout qualifier `{}` does not apply here", key.name()),
                ));
            }
            let feature = match (key, site) {
                (LayoutKey::Location, Site::Member) => Feature::MemberLocations,
                (LayoutKey::Location, _) => storage.location_feature(self.dialect().stage),
                (LayoutKey::Offset, Site::Member) if self.dialect().api == Api::OpenGl => {
                    Feature::MemberOffsets
                }
                _ => continue,
            };
            if self.dialect().api == Api::OpenGl {
                self.require(feature, written.span)?;
            }
        }
        let has = |key: LayoutKey| written.layout.has(key);
        let takes_std430 = storage == Storage::Buffer
            || has(LayoutKey::PushConstant)
            || self.dialect().extensions.contains(Extension::EXT_scalar_block_layout);
        forbid(
            has(LayoutKey::Std430) && !takes_std430,
            written.span,
            "`std430` is only for buffer blocks",
        )?;
        let lacks_location = !has(LayoutKey::Location) && site != Site::Member;
        forbid(
            lacks_location && (has(LayoutKey::Component) || has(LayoutKey::Index)),
            written.span,
            "`component` and `index` need a `location`",
        )
    }

    fn applies(&self, key: LayoutKey, storage: Storage, site: Site) -> bool {
        use {LayoutKey::*, Storage::*};
        let stage = self.dialect().stage;
        let is_memory = matches!(storage, Uniform | Buffer);
        let is_varying = matches!(storage, In | Out | InOut);
        let ty = if let Site::Variable(ty) = site { ty } else { Type::VOID };
        let is_resource = is_memory && (site == Site::Block || ty.is_opaque());
        let is_input_default = site == Site::Alone && storage == In;
        let is_output_default = site == Site::Alone && storage == Out;
        match (key, key.group()) {
            (Location, _) => {
                site != Site::Alone
                    && (is_varying
                        || storage == Uniform && ty != Type::VOID && ty != Type::ATOMIC_UINT)
            }
            (Component, _) => is_varying && !matches!(site, Site::Alone | Site::Block),
            (Index, _) => storage == Out && stage == Stage::Fragment && ty != Type::VOID,
            (Binding | Set | DescriptorHeap, _) => is_resource,
            (Offset, _) => is_memory && site == Site::Member || ty == Type::ATOMIC_UINT,
            (Align, _) => is_memory && matches!(site, Site::Block | Site::Member),
            (XfbBuffer | XfbStride | Stream, _) => storage == Out && stage != Stage::Fragment,
            (XfbOffset, _) => storage == Out && stage != Stage::Fragment && site != Site::Alone,
            (InputAttachmentIndex, _) => {
                ty.image().is_some_and(|image| image.kind == crate::tree::ImageKind::Subpass)
            }
            (ConstantId, _) => storage == Global && ty.is_scalar(),
            (PushConstant, _) => storage == Uniform && site == Site::Block,
            (BufferReference | BufferReferenceAlign, _) => storage == Buffer && site == Site::Block,
            (Noncoherent, _) => storage == InOut,
            (_, LayoutGroup::Packing) => is_memory && matches!(site, Site::Block | Site::Alone),
            (_, LayoutGroup::MatrixOrder) => is_memory && ty == Type::VOID,
            (_, LayoutGroup::Format(_)) => {
                storage == Uniform
                    && ty.image().is_some_and(|it| it.kind == crate::tree::ImageKind::Storage)
            }
            (OriginUpperLeft | PixelCenterInteger, _) | (_, LayoutGroup::Depth) => false,
            (Points, _) => site == Site::Alone && is_varying,
            (Vertices | MaxVertices | LineStrip | TriangleStrip, _) | (_, LayoutGroup::Blend) => {
                is_output_default
            }
            _ => is_input_default,
        }
    }

    /// Obeys `layout(...) in;` and its like.
    pub(super) fn default_layout(&mut self, written: &Written) -> Result<()> {
        let storage = self.storage_of(written)?;
        let is_plain = written.flags.is_empty()
            && written.precision == Precision::None
            && written.has_layout
            && self.buffers.scopes.is_global();
        forbid(!is_plain, written.span, "these qualifiers declare nothing")?;
        self.check_layout(written, storage, Site::Alone)?;
        for (key, value) in written.layout.iter() {
            match (storage, key) {
                (Storage::Uniform, _) => self.defaults.uniform.set(key, value),
                (Storage::Buffer, _) => self.defaults.buffer.set(key, value),
                (_, LayoutKey::Stream | LayoutKey::XfbBuffer) => {
                    self.defaults.output.set(key, value)
                }
                (_, LayoutKey::XfbStride) => {
                    let buffer = written
                        .layout
                        .get(LayoutKey::XfbBuffer)
                        .or(self.defaults.output.get(LayoutKey::XfbBuffer));
                    self.shader.properties.feedback_strides.push((buffer.unwrap_or(0), value));
                }
                (
                    _,
                    LayoutKey::LocalSizeXId | LayoutKey::LocalSizeYId | LayoutKey::LocalSizeZId,
                ) => self.set_size_id(key, value, written.span)?,
                _ => self.set_stage_layout(key, value, storage, written.span)?,
            }
        }
        if written.layout.has(LayoutKey::Vertices)
            || written.layout.choice(LayoutGroup::Primitive).is_some()
        {
            self.shader
                .variable_ids()
                .try_for_each(|variable| self.size_per_vertex_array(variable))?;
        }
        Ok(())
    }

    /// Obeys `local_size_x_id` and its like. A size that the options fix is a plain one.
    fn set_size_id(&mut self, key: LayoutKey, id: u32, span: Span) -> Result<()> {
        use LayoutKey::{LocalSizeX, LocalSizeXId, LocalSizeY, LocalSizeYId, LocalSizeZ};
        let Some(size) = self.fixed_constant(id, Scalar::Uint, span)? else {
            return self.set_stage_layout(key, id, Storage::In, span);
        };
        let axis = match key {
            LocalSizeXId => LocalSizeX,
            LocalSizeYId => LocalSizeY,
            _ => LocalSizeZ,
        };
        self.shader.properties.input.set(axis, size.bits() as u32);
        forbid(size.bits() == 0, span, "the size that is given for the work group is zero")
    }

    fn set_stage_layout(
        &mut self,
        key: LayoutKey,
        value: u32,
        storage: Storage,
        span: Span,
    ) -> Result<()> {
        let properties = &mut self.shader.properties;
        let layout =
            if storage == Storage::In { &mut properties.input } else { &mut properties.output };
        if let Some((earlier, _)) = layout
            .iter()
            .find(|&(other, number)| key.excludes(other) && (other, number) != (key, value))
        {
            return Err(Diagnostic::error(
                span,
                format!("this contradicts an earlier `layout({})`", earlier.name()),
            ));
        }
        layout.set(key, value);
        Ok(())
    }

    /// The defaults for a declaration of `storage`, overridden by `own`.
    pub(super) fn inherited_layout(&self, own: &Layout, storage: Storage, site: Site) -> Layout {
        let mut layout = match (storage, site) {
            (Storage::Uniform, Site::Block) => self.defaults.uniform.clone(),
            (Storage::Buffer, Site::Block) => self.defaults.buffer.clone(),
            (Storage::Out, _) if !self.defaults.output.is_empty() => self.defaults.output.clone(),
            _ => return own.clone(),
        };
        let is_compact = storage == Storage::Buffer || own.has(LayoutKey::PushConstant);
        if own.has(LayoutKey::PushConstant) {
            layout = Layout::default();
        }
        layout.merge(own);
        if site == Site::Block
            && storage != Storage::Out
            && layout.choice(LayoutGroup::Packing).is_none()
        {
            if self.shader.dialect.api == Api::Vulkan && is_compact {
                layout.set(LayoutKey::Std430, 0);
            } else if self.shader.dialect.api == Api::Vulkan || self.dialect().is_webgl() {
                layout.set(LayoutKey::Std140, 0);
            }
        }
        layout
    }

    /// Checks the rules that tie a built-in's use to the rest of the shader.
    #[inline]
    pub(super) fn check_builtin_use(&self, builtin: BuiltinVariable, span: Span) -> Result<()> {
        use LayoutKey::*;
        if matches!(
            builtin,
            BuiltinVariable::SecondaryFragColorEXT
                | BuiltinVariable::SecondaryFragDataEXT
                | BuiltinVariable::LastFragData
        ) {
            return forbid(
                self.is_es() && self.at_least(300, 0),
                span,
                "from ESSL 3.00 on, this is a declared output",
            );
        }
        if builtin != BuiltinVariable::WorkGroupSize || self.is_snippet() {
            return Ok(());
        }
        let keys = [LocalSizeX, LocalSizeY, LocalSizeZ, LocalSizeXId, LocalSizeYId, LocalSizeZId];
        let is_declared = keys.into_iter().any(|key| self.shader.properties.input.has(key));
        forbid(
            !is_declared,
            span,
            "`gl_WorkGroupSize` is used before the work group's size is declared",
        )
    }
}

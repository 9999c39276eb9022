//! Layout qualifiers: their values, which declaration accepts which, and the defaults they set.

use hashbrown::HashMap;

use super::access::is_storage_image;
use super::{Checker, Identifier, WrittenQualifiers, error, forbid, with_advice};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::dialect::Pipeline::RayTracing;
use crate::dialect::{Api, Extension, Feature, Limit, Stage};
use crate::tree::{
    ImageKind, Layout, LayoutGroup, LayoutKey, NodeId, Precision, Scalar, Storage, Type,
};

/// What the layout qualifiers of earlier declarations mean for later ones.
#[derive(Default)]
pub(super) struct LayoutState {
    /// The defaults of uniform blocks.
    uniform: Layout,
    /// The defaults of buffer blocks.
    pub buffer: Layout,
    /// The default `stream` and `xfb_buffer`.
    output: Layout,
    /// For each binding, where its next atomic counter goes.
    pub counter_offsets: HashMap<u32, u32>,
    /// Where each `constant_id` is used.
    pub constant_ids: HashMap<u32, Span>,
    /// Where the push constant block is.
    pub push_constants: Option<Span>,
    pub shader_record: Option<Span>,
    /// Where the output with the layout `yuv` is.
    pub yuv_output: Option<Span>,
    pub payloads: super::payload::Payloads,
    /// The defaults of `shared` blocks.
    shared: Layout,
}

/// What a layout qualifier stands on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayoutSite {
    /// A variable, by its type without any array dimensions.
    Variable(Type),
    Block,
    Member,
    /// Nothing: `layout(...) in;`.
    Default,
}

/// The value of a layout qualifier, which is `None` if it is no constant integer.
#[inline]
pub(in crate::front) fn layout_integer(value: Option<i64>, span: Span) -> Result<u32> {
    let Some(value) = value else {
        return Err(error(span, "a layout qualifier's value must be a constant integer"));
    };
    forbid(!(0..=i32::MAX.into()).contains(&value), span, "this value is out of range")?;
    Ok(value as u32)
}

impl Checker<'_> {
    pub fn layout_key(&mut self, Identifier { name, span }: Identifier) -> Result<LayoutKey> {
        let text = &self.shader[name];
        let mut key = LayoutKey::from_name(text);
        // ESSL tells upper case from lower here, but glslang does not.
        if key.is_none() && (!self.is_es() || self.context.follows_glslang()) {
            key = LayoutKey::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(text));
        }
        let Some(key) = key else {
            let error = Diagnostic::error(span, format!("there is no layout qualifier `{text}`"));
            let advice = did_you_mean(text, LayoutKey::ALL.iter().map(|key| key.name()));
            return Err(with_advice(error, advice));
        };
        // For these, the type that follows decides.
        if !self.is_key_of_planes(key) {
            self.require_key(key, span)?;
        }
        let is_in_webgl =
            !matches!(key, LayoutKey::Shared | LayoutKey::Packed | LayoutKey::DepthUnchanged);
        if self.dialect().is_webgl() && !is_in_webgl {
            let message = format!("WebGL does not allow the layout `{}`", key.name());
            return Err(Diagnostic::error(span, message));
        }
        Ok(key.canonical())
    }

    fn require_key(&mut self, key: LayoutKey, span: Span) -> Result<()> {
        if self.is_exempt(key) || self.allows_silently(key.availability()) {
            return Ok(());
        }
        let what = format!("the layout qualifier `{}`", key.name());
        self.require_available(key.availability(), span, &what)
    }

    /// Whether the source may state `key`, wherever that is available by itself.
    fn is_exempt(&self, key: LayoutKey) -> bool {
        match key {
            // `GL_KHR_vulkan_glsl` gives these to every version.
            LayoutKey::Offset | LayoutKey::Align => self.dialect().api == Api::Vulkan,
            // Its value decides.
            LayoutKey::Set => self.has_no_sets(),
            // `GL_ARB_gl_spirv` gives OpenGL these of Vulkan's qualifiers.
            _ => {
                self.context.options.is_for_opengl_spirv
                    && key.specializes()
                    && key.availability().suits_stage(self.stage())
            }
        }
    }

    fn has_no_sets(&self) -> bool {
        self.dialect().api == Api::OpenGl && !self.context.accepts_vulkan && !self.is_snippet
    }

    /// The value after the `=` of a layout qualifier, where that is more than a literal.
    pub fn layout_expression(&mut self, node: NodeId) -> Result<u32> {
        let span = self.shader.span(node);
        let value = self.shader.integer(node);
        if value.is_some() && self.dialect().api == Api::OpenGl {
            self.tolerate(Feature::LayoutExpressions, span)?;
        }
        layout_integer(value, span)
    }

    /// Adds `key` to `layout`. `value` is 0 for a key that has none.
    pub fn add_layout_key(
        &mut self,
        layout: &mut Layout,
        key: LayoutKey,
        value: u32,
        span: Span,
    ) -> Result<()> {
        if key == LayoutKey::Set && self.has_no_sets() {
            // All that OpenGL binds is as good as in the first set.
            let what = "the layout qualifier `set`";
            let fault = self.context.unavailable(what, key.availability(), span);
            return if value == 0 { self.context.forgive_as_glslang(fault) } else { Err(fault) };
        }
        self.check_layout_value(key, value, span)?;
        let is_repeated = key == LayoutKey::Location && layout.has(key) && self.is_es_before(310);
        forbid(is_repeated, span, "in ESSL 3.00, `location` may stand only once")?;
        let has_other_group = key.group() == LayoutGroup::DerivativeGroup
            && layout.choice(key.group()).is_some_and(|earlier| earlier != key);
        forbid(has_other_group, span, "a work group has only one kind of derivative group")?;
        layout.set(key, value);
        Ok(())
    }

    fn check_layout_value(&self, key: LayoutKey, value: u32, span: Span) -> Result<()> {
        use LayoutKey::*;
        let limit = |limit: Limit| self.shader.limits.count(limit) as u32;
        let (low, high) = match key {
            LocalSizeX => (1, limit(Limit::MaxComputeWorkGroupSizeX)),
            LocalSizeY => (1, limit(Limit::MaxComputeWorkGroupSizeY)),
            LocalSizeZ => (1, limit(Limit::MaxComputeWorkGroupSizeZ)),
            NumViews => (1, limit(Limit::MaxViews)),
            Vertices => (1, limit(Limit::MaxPatchVertices)),
            MaxVertices if self.stage() == Stage::Mesh => (0, limit(Limit::MaxMeshOutputVertices)),
            MaxPrimitives => (0, limit(Limit::MaxMeshOutputPrimitives)),
            MaxVertices => (0, limit(Limit::MaxGeometryOutputVertices)),
            Invocations => (1, limit(Limit::MaxGeometryShaderInvocations)),
            Stream => (0, limit(Limit::MaxVertexStreams).saturating_sub(1)),
            XfbBuffer => (0, limit(Limit::MaxTransformFeedbackBuffers).saturating_sub(1)),
            Index => (0, 1),
            Component => (0, 3),
            Align | BufferReferenceAlign | DescriptorStride => {
                let message = "an alignment must be a power of two";
                return forbid(!value.is_power_of_two(), span, message);
            }
            _ => return Ok(()),
        };
        if (low..=high).contains(&value) {
            return Ok(());
        }
        Err(Diagnostic::error(span, format!("`{}` must be from {low} to {high}", key.name())))
    }

    /// Checks that each key of `written` can stand on `site` with `storage`.
    pub(super) fn check_layout(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        site: LayoutSite,
    ) -> Result<()> {
        use LayoutKey::{Component, Index, Location, PushConstant, Std430};
        let WrittenQualifiers { ref layout, span, .. } = *written;
        let is_plane = matches!(site, LayoutSite::Variable(ty) if ty.plane_texel().is_some());
        for (key, _) in layout.iter() {
            if self.is_key_of_planes(key) && !is_plane {
                self.require_key(key, span)?;
            }
            if !applies(key, self.stage(), storage, site) {
                let message = format!("the layout qualifier `{}` does not apply here", key.name());
                return Err(Diagnostic::error(span, message));
            }
            if self.dialect().api == Api::OpenGl
                && let Some(feature) = opengl_feature(key, self.stage(), storage, site)
            {
                self.require(feature, span)?;
            }
        }
        let accepts_std430 = matches!(storage, Storage::Buffer | Storage::Shared)
            || layout.has(PushConstant)
            || self.is_enabled(Extension::EXT_scalar_block_layout);
        forbid(layout.has(Std430) && !accepts_std430, span, "`std430` is only for buffer blocks")?;
        let lacks_heap =
            layout.has(LayoutKey::DescriptorStride) && !layout.has(LayoutKey::DescriptorHeap);
        forbid(lacks_heap, span, "`descriptor_stride` needs `descriptor_heap`")?;
        let needs_location =
            site != LayoutSite::Member && (layout.has(Component) || layout.has(Index));
        let message = "`component` and `index` need a `location`";
        forbid(needs_location && !layout.has(Location), span, message)
    }

    /// Obeys `layout(...) in;` and its like.
    pub fn default_layout(&mut self, written: &WrittenQualifiers) -> Result<()> {
        use LayoutKey::*;
        let WrittenQualifiers { ref layout, span, .. } = *written;
        let storage = self.storage_of(written)?;
        let is_layout_alone =
            written.has_layout && written.flags.is_empty() && written.precision == Precision::None;
        let message = "these qualifiers declare nothing";
        forbid(!is_layout_alone || !self.scopes.is_global(), span, message)?;
        self.check_layout(written, storage, LayoutSite::Default)?;
        for (key, value) in layout.iter() {
            match key {
                _ if storage == Storage::Uniform => self.layouts.uniform.set(key, value),
                _ if storage == Storage::Buffer => self.layouts.buffer.set(key, value),
                _ if storage == Storage::Shared => self.layouts.shared.set(key, value),
                Stream | XfbBuffer => self.layouts.output.set(key, value),
                XfbStride => {
                    let buffer = layout.get(XfbBuffer).or(self.layouts.output.get(XfbBuffer));
                    self.shader.properties.feedback_strides.push((buffer.unwrap_or(0), value));
                }
                LocalSizeXId => self.set_size_id(key, LocalSizeX, value, span)?,
                LocalSizeYId => self.set_size_id(key, LocalSizeY, value, span)?,
                LocalSizeZId => self.set_size_id(key, LocalSizeZ, value, span)?,
                _ => self.set_stage_layout(key, value, storage, span)?,
            }
        }
        let has_count = [Vertices, MaxVertices, MaxPrimitives].iter().any(|&key| layout.has(key));
        if has_count || layout.choice(LayoutGroup::Primitive).is_some() {
            for variable in self.shader.variable_ids() {
                self.size_per_vertex_array(variable)?;
            }
        }
        Ok(())
    }

    /// Obeys `local_size_x_id` and its like. A size that the options fix is set as `fixed_key`.
    fn set_size_id(
        &mut self,
        key: LayoutKey,
        fixed_key: LayoutKey,
        id: u32,
        span: Span,
    ) -> Result<()> {
        let Some(size) = self.fixed_constant(id, Scalar::Uint, span)? else {
            return self.set_stage_layout(key, id, Storage::In, span);
        };
        self.shader.properties.input.set(fixed_key, size.bits() as u32);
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
        for (earlier, earlier_value) in layout.iter() {
            if key.excludes(earlier) && (earlier != key || earlier_value != value) {
                let message = format!("this contradicts an earlier `layout({})`", earlier.name());
                return Err(Diagnostic::error(span, message));
            }
        }
        layout.set(key, value);
        Ok(())
    }

    /// The defaults for a declaration of `storage`, overridden by `own`.
    pub(super) fn inherited_layout(
        &self,
        own: &Layout,
        storage: Storage,
        site: LayoutSite,
    ) -> Layout {
        let defaults = match (storage, site) {
            (Storage::Uniform, LayoutSite::Block) => &self.layouts.uniform,
            (Storage::Buffer, LayoutSite::Block) => &self.layouts.buffer,
            (Storage::Shared, LayoutSite::Block) => &self.layouts.shared,
            (Storage::Out, _) if !self.layouts.output.is_empty() => &self.layouts.output,
            _ => return own.clone(),
        };
        let is_push_constant = own.has(LayoutKey::PushConstant);
        let mut layout = if is_push_constant { Layout::default() } else { defaults.clone() };
        layout.merge(own);
        if storage == Storage::Out || layout.choice(LayoutGroup::Packing).is_some() {
            return layout;
        }
        let is_vulkan = self.shader.dialect.api == Api::Vulkan;
        if is_vulkan && (storage != Storage::Uniform || is_push_constant) {
            layout.set(LayoutKey::Std430, 0);
        } else if is_vulkan || self.dialect().is_webgl() {
            layout.set(LayoutKey::Std140, 0);
        }
        layout
    }
}

/// What OpenGL needs for `key` on `site`, beyond having the key at all.
fn opengl_feature(
    key: LayoutKey,
    stage: Stage,
    storage: Storage,
    site: LayoutSite,
) -> Option<Feature> {
    match (key, site) {
        (LayoutKey::Location, LayoutSite::Member) => Some(Feature::MemberLocations),
        (LayoutKey::Location, _) if matches!(storage, Storage::Extended(_)) => None,
        (LayoutKey::Location, _) => Some(storage.location_feature(stage)),
        (LayoutKey::Offset, LayoutSite::Member) => Some(Feature::MemberOffsets),
        _ => None,
    }
}

/// Whether `key` can stand on `site` with `storage` (GLSL 4.60, 4.4).
fn applies(key: LayoutKey, stage: Stage, storage: Storage, site: LayoutSite) -> bool {
    use LayoutKey::*;
    use Storage::{Buffer, Global, In, InOut, Out, Uniform};
    let is_resource = matches!(storage, Uniform | Buffer);
    let is_memory = is_resource || storage == Storage::Shared;
    let is_varying = matches!(storage, In | Out | InOut);
    let is_block = site == LayoutSite::Block;
    let is_member = site == LayoutSite::Member;
    let is_default = site == LayoutSite::Default;
    let ty = if let LayoutSite::Variable(ty) = site { ty } else { Type::VOID };
    let is_variable = ty != Type::VOID;
    let is_counter = ty == Type::ATOMIC_UINT;
    let is_plane = storage == Uniform && ty.plane_texel().is_some();
    let is_vertex_output = storage == Out && stage != Stage::Fragment;
    match (key, key.group()) {
        (Intrinsics, _) => !is_default && storage != Storage::Local,
        (Location, _) if matches!(storage, Storage::Extended(_)) => is_variable || is_block,
        (Location, _) => {
            !is_default && is_varying || storage == Uniform && is_variable && !is_counter
        }
        (Component, _) => is_varying && !is_default && !is_block,
        (Index, _) => storage == Out && stage == Stage::Fragment && is_variable,
        (Binding | Set | DescriptorHeap | DescriptorStride, _) => {
            is_resource && (is_block || ty.is_opaque())
        }
        (Offset, _) => is_memory && is_member || is_counter,
        (Align, _) => is_memory && (is_block || is_member),
        (XfbBuffer | XfbStride | Stream, _) => is_vertex_output,
        (XfbOffset, _) => is_vertex_output && !is_default,
        (InputAttachmentIndex, _) => ty.image().is_some_and(|it| it.kind == ImageKind::Subpass),
        (ConstantId, _) => storage == Global && ty.is_scalar(),
        (PushConstant, _) => storage == Uniform && is_block,
        (BufferReference | BufferReferenceAlign | HitObjectShaderRecord, _) => {
            storage == Buffer && is_block
        }
        (ShaderRecord, _) => storage == Buffer && is_block && stage.pipeline() == RayTracing,
        (PrimitiveCulling, _) => is_default && storage == Global,
        (Noncoherent, _) => storage == InOut || is_plane,
        (Yuv, _) => matches!(storage, Out | InOut) && is_variable,
        (_, LayoutGroup::Packing) => is_memory && (is_block || is_default),
        (_, LayoutGroup::MatrixOrder) => is_memory && !is_variable,
        (_, LayoutGroup::Format(_)) => storage == Uniform && is_storage_image(ty) || is_plane,
        // These stand only on redeclared built-ins.
        (OriginUpperLeft | PixelCenterInteger, _) | (_, LayoutGroup::Depth) => false,
        (Points | Lines | Triangles | MaxPrimitives, _) if stage == Stage::Mesh => {
            is_default && storage == Out
        }
        (Points, _) => is_default && is_varying,
        (Vertices | MaxVertices | LineStrip | TriangleStrip, _) | (_, LayoutGroup::Blend) => {
            is_default && storage == Out
        }
        _ => is_default && storage == In,
    }
}

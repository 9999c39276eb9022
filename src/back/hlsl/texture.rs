//! The types and functions of textures and images: GLSL 4.60, 8.9 and 8.12.
//!
//! As on the other targets, a 1D texture is a 2D one of one row, and a cube image is an array.

use super::Printer;
use crate::back::text::{Level, Precedence, halves};
use crate::diagnostic::Diagnostic;
use crate::dialect::Stage;
use crate::target::operands::axes;
use crate::tree::{
    Builtin, Dimension, Image, ImageKind, LayoutKey, LookupKind, NodeId, Overload, Scalar,
    TextureLookup, Type, VariableId,
};

type Lookup = TextureLookup<NodeId>;

/// Whether `image` has a coordinate for its layer in HLSL.
fn has_layer(image: Image) -> bool {
    image.arrayed || image.kind == ImageKind::Storage && image.dimension == Dimension::Cube
}

/// Whether a texel has one component of 32 or 64 bits, as atomic functions need.
fn is_single(format: Option<LayoutKey>) -> bool {
    format
        .is_some_and(|format| format.name().starts_with("r32") || format.name().starts_with("r64"))
}

impl Printer<'_> {
    /// Writes the type of the texture or image `id`, or of each in an array of them.
    pub(super) fn texture_type(&mut self, id: VariableId, image: Image) {
        let variable = &self.shader[id];
        let is_storage = image.kind == ImageKind::Storage;
        if is_storage && image.multisampled {
            self.require_model(67, variable.span, "multisampled images");
        }
        if is_storage && self.has_interlock() {
            if image.multisampled {
                self.refuse(variable.span, "multisampled images beside an interlock");
            }
            self.put("RasterizerOrdered");
        } else if is_storage {
            self.put("RW");
        }
        self.put(match image.dimension {
            Dimension::Buffer => "Buffer",
            Dimension::D3 => "Texture3D",
            Dimension::Cube if !is_storage => "TextureCube",
            _ if image.multisampled => "Texture2DMS",
            _ => "Texture2D",
        });
        self.put(if has_layer(image) { "Array<" } else { "<" });
        let format = variable.layout.format();
        match format.map(LayoutKey::name) {
            Some(name) if name.ends_with("_snorm") => self.put("snorm "),
            Some(name) if name.ends_with(|last: char| last.is_ascii_digit()) => self.put("unorm "),
            _ => {}
        }
        let size = if is_single(format) { 1 } else { 4 };
        self.type_name(Type::vector(image.texel, size));
        self.put(">");
    }

    fn format_of(&self, image: NodeId) -> Option<LayoutKey> {
        self.shader.root_variable(image).and_then(|id| self.shader[id].layout.format())
    }

    pub(super) fn texture_function(
        &mut self,
        overload: Overload,
        call: NodeId,
        context: Precedence,
    ) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let Some(image) = shader.ty(arguments[0]).image() else {
            return self.refuse_function(call);
        };
        let (texture, sampler) = halves(shader, arguments[0]);
        match (overload.function(), TextureLookup::new(overload, arguments), sampler) {
            (Builtin::TextureSize | Builtin::ImageSize, ..) => self.size(texture, image, call),
            (Builtin::TextureQueryLevels | Builtin::TextureSamples | Builtin::ImageSamples, ..) => {
                self.dimensions_of(texture, image, None);
                self.put(".w");
            }
            (Builtin::TextureQueryLod, _, Some(sampler)) => {
                self.query_lod([texture, sampler], call)
            }
            (Builtin::ImageLoad, ..) if is_single(self.format_of(texture)) => {
                self.constructor_with(shader.ty(call), |this| {
                    this.texel_of_image(image, arguments);
                    this.put(", 0, 0, 1");
                });
            }
            (Builtin::ImageLoad, ..) => _ = self.texel_of_image(image, arguments),
            (Builtin::ImageStore, ..) => self.grouped(Precedence::ASSIGNMENT, context, |this| {
                let value = this.texel_of_image(image, arguments)[0];
                this.put(" = ");
                let count = if is_single(this.format_of(texture)) { 1 } else { 4 };
                this.first_components(value, count);
            }),
            (function, Some(lookup), _) if lookup.is_legacy_shadow || lookup.offsets.is_some() => {
                self.refuse_for_now(shader.span(call), &format!("`{}`", function.name()));
            }
            (_, Some(lookup), _) => self.lookup(&lookup, call),
            (Builtin::SparseImageLoadARB, ..) => {
                self.refuse_for_now(shader.span(call), "sparse loads from images");
            }
            _ => self.refuse_function(call),
        }
    }

    /// A sparse lookup returns its texel in HLSL, and has a parameter for its residency.
    fn lookup(&mut self, lookup: &Lookup, call: NodeId) {
        if let Some(texel) = lookup.sparse_texel {
            self.language.uses_status = true;
            self.clause("(", texel, " = ");
        }
        match halves(self.shader, self.shader.children(call)[0]) {
            (texture, Some(sampler)) if lookup.kind != LookupKind::Fetch => {
                self.sample(lookup, [texture, sampler], call);
            }
            (texture, _) => self.fetch(lookup, texture),
        }
        if lookup.sparse_texel.is_some() {
            self.put(", int(cf_2status))");
        }
    }

    /// Writes an `int4` of the width, the height, the depth or layers, and the levels or samples.
    fn dimensions_of(&mut self, texture: NodeId, image: Image, level: Option<NodeId>) {
        let Some(id) = self.shader.root_variable(texture) else { return };
        let ty = self.captured(|this| this.texture_type(id, image));
        let is_buffer = image.dimension == Dimension::Buffer;
        let has_levels = image.kind != ImageKind::Storage && !image.multisampled && !is_buffer;
        let arguments = [
            (has_levels, "level, "),
            (true, "size.x"),
            (!is_buffer, ", size.y"),
            (has_layer(image) || image.dimension == Dimension::D3, ", size.z"),
            (has_levels || image.multisampled, ", size.w"),
        ];
        let arguments: String = arguments.iter().filter(|it| it.0).map(|it| it.1).collect();
        let rest = format!(
            "({ty} image, uint level) {{\n    uint4 size = 0;\n    \
             image.GetDimensions({arguments});\n    return size;\n}}"
        );
        self.helper("size", "int4", &rest);
        self.clause("(", texture, ", ");
        match level {
            Some(level) => self.argument(level),
            None => self.put("0"),
        }
        self.put(")");
    }

    fn size(&mut self, texture: NodeId, image: Image, call: NodeId) {
        let counts_faces = image.kind == ImageKind::Storage && image.dimension == Dimension::Cube;
        let is_divided = counts_faces && image.arrayed;
        self.put(if is_divided { "(" } else { "" });
        self.dimensions_of(texture, image, self.shader.children(call).get(1).copied());
        self.put(match self.shader.ty(call).rows() {
            1 => ".x",
            2 if image.arrayed => ".xz",
            2 => ".xy",
            _ => ".xyz",
        });
        self.put(if is_divided { " / int3(1, 1, 6))" } else { "" });
    }

    fn query_lod(&mut self, [texture, sampler]: [NodeId; 2], call: NodeId) {
        let shader = self.shader;
        let [combined, point] = shader.operands(call);
        let (Some(id), Some(image)) = (shader.root_variable(texture), shader.ty(combined).image())
        else {
            return;
        };
        self.require_derivatives(call);
        let mut state = "SamplerState";
        if self.language.usages.compares(shader, sampler) {
            self.require_model(68, shader.span(call), "`textureQueryLod` with a shadow sampler");
            state = "SamplerComparisonState";
        }
        let ty = self.captured(|this| this.texture_type(id, image));
        let rest = format!(
            "({ty} image, {state} state, float{} p) {{\n    return float2(\
             image.CalculateLevelOfDetail(state, p), \
             image.CalculateLevelOfDetailUnclamped(state, p));\n}}",
            axes(image).max(2)
        );
        self.helper("query_lod", "float2", &rest);
        self.clause("(", texture, ", ");
        self.clause("", sampler, ", ");
        self.in_plane(image, Scalar::Float, "0.5f", |this| this.argument(point));
        self.put(")");
    }

    /// Runs `write`, which writes an offset or a gradient. For a 1D texture, `y` goes beside it.
    fn in_plane(&mut self, image: Image, scalar: Scalar, y: &str, write: impl FnOnce(&mut Self)) {
        if image.dimension != Dimension::D1 {
            return write(self);
        }
        self.constructor_with(Type::vector(scalar, 2), |this| {
            write(this);
            this.put_all(&[", ", y]);
        });
    }

    /// Writes the integers `point`, which name a texel and its layer, and a `level` after them.
    fn texel(&mut self, image: Image, point: NodeId, level: Option<NodeId>) {
        let ty = self.shader.ty(point);
        let is_flat = image.dimension == Dimension::D1;
        if !is_flat && level.is_none() {
            return self.argument(point);
        }
        let size = ty.rows() + u32::from(is_flat) + u32::from(level.is_some());
        self.constructor_with(ty.resized(size), |this| {
            if is_flat {
                this.components(point, 0..1, Precedence::ASSIGNMENT);
                this.put(if image.arrayed { ", 0, " } else { ", 0" });
                if image.arrayed {
                    this.components(point, 1..2, Precedence::ASSIGNMENT);
                }
            } else {
                this.argument(point);
            }
            if let Some(level) = level {
                this.clause(", ", level, "");
            }
        });
    }

    /// Writes the texel that the first `arguments` of a function of images name. Returns the rest.
    fn texel_of_image<'n>(&mut self, image: Image, arguments: &'n [NodeId]) -> &'n [NodeId] {
        self.expression(arguments[0], Precedence::POSTFIX);
        if image.multisampled {
            self.clause(".sample[", arguments[2], "]");
        }
        self.put("[");
        self.texel(image, arguments[1], None);
        self.put("]");
        &arguments[2 + usize::from(image.multisampled)..]
    }

    /// Writes the texel that the atomic function `call` works on. Returns the other operands.
    pub(super) fn atomic_texel(&mut self, call: NodeId) -> Vec<NodeId> {
        let arguments = self.shader.children(call);
        let Some(image) = self.shader.ty(arguments[0]).image() else { return Vec::new() };
        if !is_single(self.format_of(arguments[0])) {
            self.refuse_for_now(
                self.shader.span(call),
                "atomic functions on images without a format",
            );
        }
        if image.multisampled {
            self.refuse_for_now(self.shader.span(call), "atomic functions on multisampled images");
        }
        self.texel_of_image(image, arguments).to_vec()
    }

    fn fetch(&mut self, lookup: &Lookup, texture: NodeId) {
        self.expression(texture, Precedence::POSTFIX);
        self.put(".Load(");
        self.texel(lookup.image, lookup.coordinates, lookup.lod);
        if let Some(sample) = lookup.sample {
            self.clause(", ", sample, "");
        }
        self.optional_arguments(lookup, false);
    }

    /// Ends a call with the offset, the lowest level if the method `has_clamp`, and the status.
    /// Each needs those before it.
    fn optional_arguments(&mut self, lookup: &Lookup, has_clamp: bool) {
        let is_sparse = lookup.sparse_texel.is_some();
        let needs_clamp = has_clamp && (is_sparse || lookup.min_lod.is_some());
        if let Some(offset) = lookup.offset {
            if lookup.kind != LookupKind::Gather && !self.shader.is_constant_expression(offset) {
                self.require_model(67, self.shader.span(offset), "computed texel offsets");
            }
            self.put(", ");
            self.in_plane(lookup.image, Scalar::Int, "0", |this| this.argument(offset));
        } else if (is_sparse || needs_clamp) && lookup.image.dimension != Dimension::Cube {
            self.put(if lookup.image.dimension == Dimension::D3 {
                ", (int3)0"
            } else {
                ", (int2)0"
            });
        }
        match lookup.min_lod.filter(|_| has_clamp) {
            Some(lowest) => self.clause(", ", lowest, ""),
            None if needs_clamp => self.put(", 0.0f"),
            None => {}
        }
        self.put(if is_sparse { ", cf_2status)" } else { ")" });
    }

    /// The method for `lookup`, and the lowest shader model that has it.
    fn sampling_method(&self, lookup: &Lookup, level: Level) -> (&'static str, u16) {
        const GATHERS: [&str; 4] = ["GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"];
        let component = lookup.component.and_then(|it| self.shader.integer(it)).unwrap_or(0);
        match (lookup.kind, level, lookup.image.shadow) {
            (LookupKind::Gather, _, true) => ("GatherCmp", 50),
            (LookupKind::Gather, _, false) => (GATHERS[component as usize & 3], 50),
            (_, Level::Implicit, true) => ("SampleCmp", 50),
            (_, Level::Zero, true) => ("SampleCmpLevelZero", 50),
            (_, Level::Explicit(_), true) => ("SampleCmpLevel", 67),
            (_, Level::Bias(_), true) => ("SampleCmpBias", 68),
            (_, Level::Gradients(_), true) => ("SampleCmpGrad", 68),
            _ if lookup.image.texel != Scalar::Float => match level {
                Level::Implicit => ("Sample", 67),
                Level::Bias(_) => ("SampleBias", 67),
                Level::Gradients(_) => ("SampleGrad", 67),
                Level::Zero | Level::Explicit(_) => ("SampleLevel", 67),
            },
            (_, Level::Implicit, _) => ("Sample", 50),
            (_, Level::Bias(_), _) => ("SampleBias", 50),
            (_, Level::Gradients(_), _) => ("SampleGrad", 50),
            (_, Level::Zero | Level::Explicit(_), _) => ("SampleLevel", 50),
        }
    }

    fn sample(&mut self, lookup: &Lookup, [texture, sampler]: [NodeId; 2], call: NodeId) {
        let shader = self.shader;
        let span = shader.span(call);
        let image = lookup.image;
        let has_derivatives =
            shader.stage() == Stage::Fragment || shader.properties.derivative_group().is_some();
        let is_gather = lookup.kind == LookupKind::Gather;
        let level =
            if is_gather { Level::Zero } else { Level::of(shader, lookup, has_derivatives) };
        let (method, model) = self.sampling_method(lookup, level);
        if image.shadow && model > self.language.model && self.language.is_model_fixed {
            let message = format!("HLSL has `{method}` from shader model 6.{} on", model % 10);
            let note = "if the texture has one level, give `--enable shadow-level-zero`";
            self.fail(Diagnostic::error(span, message).with_note(note));
        }
        self.require_model(model, span, "this lookup in a texture of integers");
        if matches!(level, Level::Implicit | Level::Bias(_)) {
            self.require_derivatives(call);
        }
        if self.language.usages.compares(shader, sampler) != image.shadow {
            self.refuse(span, "samplers that are used both with and without depth comparison");
        }

        self.expression(texture, Precedence::POSTFIX);
        self.put_all(&[".", method]);
        self.clause("(", sampler, ", ");
        self.position_and_layer(lookup);
        if image.shadow {
            self.put(", ");
            self.lookup_reference(lookup);
        }
        match level {
            Level::Zero if !image.shadow && !is_gather => self.put(", 0.0f"),
            Level::Zero | Level::Implicit => {}
            Level::Explicit(number) | Level::Bias(number) => self.clause(", ", number, ""),
            Level::Gradients(gradients) => {
                for gradient in gradients {
                    self.put(", ");
                    self.in_plane(image, Scalar::Float, "0.0f", |this| this.argument(gradient));
                }
            }
        }
        let has_clamp = !matches!(level, Level::Zero | Level::Explicit(_));
        if lookup.min_lod.is_some() && !has_clamp {
            self.refuse_for_now(span, "a lowest level for a lookup without derivatives");
        }
        self.optional_arguments(lookup, has_clamp);
    }

    fn position_and_layer(&mut self, lookup: &Lookup) {
        let image = lookup.image;
        if image.dimension == Dimension::D1 {
            let ty = Type::vector(Scalar::Float, 2 + u32::from(image.arrayed));
            self.constructor_with(ty, |this| {
                this.lookup_position(lookup);
                this.put(if image.arrayed { ", 0.5f, " } else { ", 0.5f" });
                if image.arrayed {
                    this.lookup_layer(lookup);
                }
            });
        } else if image.arrayed {
            self.components(lookup.coordinates, 0..axes(image) + 1, Precedence::ASSIGNMENT);
        } else {
            self.lookup_position(lookup);
        }
    }
}

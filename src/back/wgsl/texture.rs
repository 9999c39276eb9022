//! The functions of textures and images: GLSL 4.60, 8.9 and 8.12.

use super::{Printer, Usage};
use crate::back::text::{Level, Precedence, halves};
use crate::dialect::Stage;
use crate::target::builtins::is_small_offset;
use crate::target::operands::axes;
use crate::tree::{
    BinaryOp, Builtin, Dimension, Image, ImageKind, LookupKind, NodeId, Overload, Scalar,
    TextureLookup,
};

type Lookup = TextureLookup<NodeId>;

impl Printer<'_> {
    fn compares(&self, resource: NodeId) -> bool {
        self.language.usages.compares(self.shader, resource)
    }

    pub(super) fn texture_function(&mut self, overload: Overload, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let Some(image) = shader.ty(arguments[0]).image() else {
            return self.refuse_function(call);
        };
        let (texture, sampler) = halves(shader, arguments[0]);
        let function = overload.function();
        match (function, TextureLookup::new(overload, arguments)) {
            (Builtin::TextureSize | Builtin::ImageSize, _) => self.size(texture, image, call),
            (Builtin::TextureQueryLevels, _) => self.count("textureNumLevels", texture),
            (Builtin::TextureSamples, _) => self.count("textureNumSamples", texture),
            _ if image.kind == ImageKind::Storage => self.image_function(function, image, call),
            (_, Some(lookup)) if lookup.is_legacy_shadow || lookup.sparse_texel.is_some() => {
                self.refuse_function(call);
            }
            (_, Some(lookup)) if lookup.min_lod.is_none() && lookup.offsets.is_none() => {
                // A depth is read as one number, where GLSL gives a colour.
                let is_depth = self.compares(texture) && !image.shadow;
                let is_widened = is_depth && lookup.kind != LookupKind::Gather;
                self.put(if is_widened { "vec4f(" } else { "" });
                match sampler.filter(|_| lookup.kind != LookupKind::Fetch) {
                    Some(sampler) => self.sample(&lookup, [texture, sampler], call),
                    None => self.fetch(&lookup, texture),
                }
                self.put(if is_widened { ", 0.0, 0.0, 1.0)" } else { "" });
            }
            _ => self.refuse_function(call),
        }
    }

    fn count(&mut self, name: &str, texture: NodeId) {
        self.call_with("i32", |this| this.call(name, &[texture]));
    }

    fn size(&mut self, texture: NodeId, image: Image, call: NodeId) {
        let ty = self.shader.ty(call);
        let level = self.shader.children(call).get(1).copied();
        let dimensions = |this: &mut Self| {
            let size = ty.resized(ty.rows() - u32::from(image.arrayed));
            this.constructor_with(size, |this| {
                this.clause("textureDimensions(", texture, "");
                if let Some(level) = level {
                    this.clause(", ", level, "");
                }
                this.put(if size.is_scalar() { ").x" } else { ")" });
            });
        };
        if !image.arrayed {
            return dimensions(self);
        }
        self.constructor_with(ty, |this| {
            dimensions(this);
            this.put(", ");
            this.count("textureNumLayers", texture);
            if image.kind == ImageKind::Storage && image.dimension == Dimension::Cube {
                this.put(" / 6");
            }
        });
    }

    /// Runs `write`, which writes a coordinate, an offset or a gradient. For a 1D texture, `y` goes
    /// beside it.
    fn in_plane(&mut self, image: Image, y: &str, write: impl FnOnce(&mut Self)) {
        if axes(image) > 1 {
            return write(self);
        }
        self.put("vec2(");
        write(self);
        self.put_all(&[", ", y, ")"]);
    }

    /// Writes the texel that the integers `point` name, and then their layer if they have one.
    fn texel(&mut self, image: Image, point: NodeId, offset: Option<NodeId>) {
        let axes = axes(image);
        self.in_plane(image, "0", |this| {
            let Some(offset) = offset else {
                return this.components(point, 0..axes, Precedence::ASSIGNMENT);
            };
            this.components(point, 0..axes, Precedence::binary(BinaryOp::Add));
            this.operator(BinaryOp::Add);
            this.expression(offset, Precedence::PREFIX);
        });
        if self.shader.ty(point).rows() > axes {
            self.put(", ");
            self.components(point, axes..axes + 1, Precedence::ASSIGNMENT);
        }
    }

    fn fetch(&mut self, lookup: &Lookup, texture: NodeId) {
        self.clause("textureLoad(", texture, ", ");
        self.texel(lookup.image, lookup.coordinates, lookup.offset);
        match lookup.lod.or(lookup.sample) {
            Some(selector) => self.clause(", ", selector, ")"),
            None => self.put(", 0)"),
        }
    }

    fn image_function(&mut self, function: Builtin, image: Image, call: NodeId) {
        let shader = self.shader;
        let name = match function {
            Builtin::ImageLoad => "textureLoad(",
            Builtin::ImageStore => "textureStore(",
            Builtin::ImageAtomicAdd => "textureAtomicAdd(",
            Builtin::ImageAtomicMin => "textureAtomicMin(",
            Builtin::ImageAtomicMax => "textureAtomicMax(",
            Builtin::ImageAtomicAnd => "textureAtomicAnd(",
            Builtin::ImageAtomicOr => "textureAtomicOr(",
            Builtin::ImageAtomicXor => "textureAtomicXor(",
            _ => return self.refuse_function(call),
        };
        let arguments = shader.children(call);
        if !matches!(function, Builtin::ImageLoad | Builtin::ImageStore) {
            let is_statement = shader.is_in_block(call);
            if !is_statement || !shader.ty(call).is_integer() {
                let what = "atomic functions on images that give the old value, or take floats";
                self.refuse(shader.span(call), what);
            }
            self.needs_wgpu(shader.span(call), "atomic functions on images");
            if let Some(variable) = shader.root_variable(arguments[0]) {
                self.language.usages.add(variable, Usage::ATOMIC);
            }
        }
        self.clause(name, arguments[0], ", ");
        self.texel(image, arguments[1], None);
        if let Some(&value) = arguments.get(2) {
            self.clause(", ", value, "");
        }
        self.put(")");
    }

    /// The name of the function for `lookup`, unless WGSL has none.
    fn sampling_function(lookup: &Lookup, level: Level, is_depth: bool) -> Option<&'static str> {
        Some(match (lookup.kind, level, lookup.image.shadow) {
            (LookupKind::Gather, _, true) => "textureGatherCompare(",
            (LookupKind::Gather, _, false) => "textureGather(",
            (_, Level::Implicit, true) => "textureSampleCompare(",
            (_, Level::Zero, true) => "textureSampleCompareLevel(",
            (_, _, true) => return None,
            (_, Level::Implicit, _) => "textureSample(",
            (_, Level::Zero | Level::Explicit(_), _) => "textureSampleLevel(",
            _ if is_depth => return None,
            (_, Level::Bias(_), _) => "textureSampleBias(",
            (_, Level::Gradients(_), _) => "textureSampleGrad(",
        })
    }

    fn sample(&mut self, lookup: &Lookup, [texture, sampler]: [NodeId; 2], call: NodeId) {
        let span = self.shader.span(call);
        let image = lookup.image;
        let is_depth = self.compares(texture);
        let is_gather = lookup.kind == LookupKind::Gather;
        let level = Level::of(self.shader, lookup, self.shader.stage() == Stage::Fragment);
        let Some(name) = Self::sampling_function(lookup, level, is_depth) else {
            let what = "way to read depths with a bias or gradients, or to compare them at a \
                        stated level other than 0";
            let note = "if the texture has one level, give `--enable shadow-level-zero`";
            return self.refuse_with_note(span, what, note);
        };
        if self.compares(sampler) != image.shadow {
            self.refuse(span, "samplers that are used both with and without depth comparison");
        } else if image.texel != Scalar::Float && !is_gather {
            self.refuse(span, "way to sample a cube map of integers");
        }
        if matches!(level, Level::Implicit | Level::Bias(_)) && !is_gather {
            self.require_fragment(call);
        }

        self.put(name);
        if is_gather && !is_depth {
            let component = lookup.component.and_then(|it| self.shader.integer(it));
            self.number(component.unwrap_or(0));
            self.put(", ");
        }
        self.clause("", texture, ", ");
        self.clause("", sampler, ", ");
        self.in_plane(image, "0.5", |this| this.lookup_position(lookup));
        if image.arrayed {
            self.put(", i32(round(");
            self.lookup_layer(lookup);
            self.put("))");
        }
        if image.shadow {
            self.put(", ");
            self.lookup_reference(lookup);
        } else if !is_gather {
            self.level_arguments(image, level, is_depth);
        }
        if let Some(offset) = lookup.offset {
            self.offset(image, offset);
        }
        self.put(")");
    }

    /// The level of a depth texture is an integer.
    fn level_arguments(&mut self, image: Image, level: Level, is_depth: bool) {
        match level {
            Level::Implicit => {}
            Level::Zero => self.put(if is_depth { ", 0" } else { ", 0.0" }),
            Level::Explicit(lod) if is_depth => self.clause(", i32(round(", lod, "))"),
            Level::Explicit(number) | Level::Bias(number) => self.clause(", ", number, ""),
            Level::Gradients(gradients) => {
                for gradient in gradients {
                    self.put(", ");
                    self.in_plane(image, "0.0", |this| this.argument(gradient));
                }
            }
        }
    }

    fn offset(&mut self, image: Image, offset: NodeId) {
        let shader = self.shader;
        if !is_small_offset(shader, offset) {
            self.refuse(shader.span(offset), "texel offsets other than constants from -8 to 7");
        }

        self.put(", ");
        self.in_plane(image, "0", |this| this.argument(offset));
    }
}

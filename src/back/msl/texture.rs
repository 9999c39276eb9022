//! The types and functions of textures and images: GLSL 4.60, 8.9 and 8.12.
//!
//! A 1D texture is a 2D one of one row, since Metal's have no levels. A cube image is an array.

use super::Printer;
use super::synchronization::atomic_name;
use crate::back::text::{Level, Precedence, Usage, halves};
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::target::builtins::{AtomicOperation, atomic_operation};
use crate::target::operands::axes;
use crate::tree::{
    BinaryOp, Builtin, Dimension, Image, ImageKind, LookupKind, NodeId, Overload, Qualifiers,
    Scalar, TextureLookup, Type, VariableId,
};

type Lookup = TextureLookup<NodeId>;

fn is_cube_image(image: Image) -> bool {
    image.kind == ImageKind::Storage && image.dimension == Dimension::Cube
}

impl Printer<'_> {
    /// Writes the type of the texture or image `id`, or of each in an array of them. A subpass
    /// input that is left by now stands for framebuffer fetch, and is the colour itself.
    pub(super) fn texture_type(&mut self, id: VariableId, image: Image) {
        if image.kind == ImageKind::Subpass {
            return self.type_name(Type::vector(image.texel, 4));
        }
        let variable = &self.shader[id];
        let is_depth = self.language.usages.has(id, Usage::COMPARES);
        let is_storage = image.kind == ImageKind::Storage;
        if image.multisampled && image.arrayed {
            self.require_version(23, variable.span, "multisampled arrays on every platform");
        } else if image.texel.bits() != 32 {
            self.refuse_for_now(variable.span, "images of 64-bit integers");
        }
        self.put(if is_depth { "depth" } else { "texture" });
        self.put(match image.dimension {
            Dimension::Buffer => "_buffer",
            Dimension::D3 => "3d",
            Dimension::Cube if !is_storage => "cube",
            _ if image.multisampled => "2d_ms",
            _ => "2d",
        });
        self.put(if image.arrayed || is_cube_image(image) { "_array<" } else { "<" });
        self.type_name(Type::of(image.texel));
        self.put(match variable.qualifiers {
            _ if !is_storage || image.multisampled => ">",
            qualifiers if qualifiers.contains(Qualifiers::READONLY) => ", access::read>",
            qualifiers if qualifiers.contains(Qualifiers::WRITEONLY) => ", access::write>",
            _ => ", access::read_write>",
        });
    }

    /// Writes `texture`, a dot, and a method up to its first argument.
    fn method(&mut self, texture: NodeId, name: &str) {
        self.expression(texture, Precedence::POSTFIX);
        self.put_all(&[".", name, "("]);
    }

    pub(super) fn texture_function(&mut self, overload: Overload, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let Some(image) = shader.ty(arguments[0]).image() else {
            return self.refuse_function(call);
        };
        let (texture, sampler) = halves(shader, arguments[0]);
        match (overload.function(), TextureLookup::new(overload, arguments), sampler) {
            (Builtin::SubpassLoad, ..) => self.expression(texture, Precedence::POSTFIX),
            (Builtin::TextureSize | Builtin::ImageSize, ..) => self.size(texture, image, call),
            (Builtin::TextureQueryLevels, ..) => self.count(texture, "get_num_mip_levels"),
            (Builtin::TextureSamples | Builtin::ImageSamples, ..) => {
                self.count(texture, "get_num_samples")
            }
            (Builtin::TextureQueryLod, _, Some(sampler)) => {
                self.query_lod([texture, sampler], image, call)
            }
            (function, ..) if image.kind == ImageKind::Storage => {
                self.image_function(function, image, call)
            }
            (_, Some(lookup), _) if lookup.is_legacy_shadow || lookup.offsets.is_some() => {
                self.refuse_function(call);
            }
            (_, Some(lookup), _) if lookup.sparse_texel.is_some() => {
                self.refuse_for_now(shader.span(call), "sparse lookups");
            }
            (_, Some(lookup), _) => {
                // A depth is read as one number, where GLSL gives a colour.
                let is_depth = self.language.usages.compares(shader, texture) && !image.shadow;
                let is_widened = is_depth && lookup.kind != LookupKind::Gather;
                self.put(if is_widened { "float4(" } else { "" });
                match sampler.filter(|_| lookup.kind != LookupKind::Fetch) {
                    Some(sampler) => self.sample(&lookup, [texture, sampler], call),
                    None => self.fetch(&lookup, texture),
                }
                self.put(if is_widened { ", 0.0f, 0.0f, 1.0f)" } else { "" });
            }
            _ => self.refuse_function(call),
        }
    }

    fn count(&mut self, texture: NodeId, method: &str) {
        self.put("int(");
        self.method(texture, method);
        self.put("))");
    }

    fn type_of_texture(&mut self, texture: NodeId, image: Image) -> String {
        let id = self.shader.root_variable(texture);
        self.captured(|this| id.into_iter().for_each(|id| this.texture_type(id, image)))
    }

    fn size(&mut self, texture: NodeId, image: Image, call: NodeId) {
        let ty = self.shader.ty(call);
        let level = self.shader.children(call).get(1).copied();
        let (parameter, argument) =
            if level.is_some() { (", int lod", "uint(lod)") } else { ("", "") };
        let count = ty.rows() - u32::from(image.arrayed);
        let mut parts: Vec<String> = ["width", "height", "depth"][..count as usize]
            .iter()
            .map(|axis| format!("int(image.get_{axis}({argument}))"))
            .collect();
        if image.arrayed {
            let faces = if is_cube_image(image) { " / 6" } else { "" };
            parts.push(format!("int(image.get_array_size()){faces}"));
        }
        let [result, given] = [self.type_text(ty), self.type_of_texture(texture, image)];
        let rest = format!(
            "({given} image{parameter}) {{\n    return {result}({});\n}}",
            parts.join(", ")
        );
        self.helper("size", &result, &rest);
        self.arguments(&[texture].into_iter().chain(level).collect::<Vec<_>>());
    }

    fn query_lod(&mut self, [texture, sampler]: [NodeId; 2], image: Image, call: NodeId) {
        let [_, point] = self.shader.operands(call);
        if self.shader.stage() != Stage::Fragment {
            self.refuse(self.shader.span(call), "`textureQueryLod` outside fragment shaders");
        }
        self.require_version(22, self.shader.span(call), "`textureQueryLod`");
        let given = self.type_of_texture(texture, image);
        let rest = format!(
            "({given} image, sampler state, float{} p) {{\n    return float2(\
             image.calculate_clamped_lod(state, p), image.calculate_unclamped_lod(state, p));\n}}",
            axes(image).max(2)
        );
        self.helper("query_lod", "float2", &rest);
        self.clause("(", texture, ", ");
        self.clause("", sampler, ", ");
        self.in_plane(image, "float2", "0.5f", |this| this.argument(point));
        self.put(")");
    }

    /// Runs `write`, which writes a coordinate, an offset or a gradient. For a 1D texture, `y` goes
    /// beside it in a `vector`.
    fn in_plane(&mut self, image: Image, vector: &str, y: &str, write: impl FnOnce(&mut Self)) {
        if image.dimension != Dimension::D1 {
            return write(self);
        }
        self.call_with(vector, |this| {
            write(this);
            this.put_all(&[", ", y]);
        });
    }

    /// Writes the texel that the integers `point` name, and then their layer if they have one.
    fn texel(&mut self, image: Image, point: NodeId, offset: Option<NodeId>) {
        let axes = axes(image);
        self.in_plane(image, "uint2", "0u", |this| {
            this.constructor_with(Type::vector(Scalar::Uint, axes), |this| {
                this.components(point, 0..axes, Precedence::binary(BinaryOp::Add));
                if let Some(offset) = offset {
                    this.operator(BinaryOp::Add);
                    this.expression(offset, Precedence::PREFIX);
                }
            });
        });
        if self.shader.ty(point).rows() > axes {
            self.put(", uint(");
            self.components(point, axes..axes + 1, Precedence::ASSIGNMENT);
            self.put(")");
        }
    }

    fn fetch(&mut self, lookup: &Lookup, texture: NodeId) {
        self.method(texture, "read");
        self.texel(lookup.image, lookup.coordinates, lookup.offset);
        if let Some(selector) = lookup.lod.or(lookup.sample) {
            self.put(", ");
            self.argument_of(selector, Scalar::Uint);
        }
        self.put(")");
    }

    fn image_function(&mut self, function: Builtin, image: Image, call: NodeId) {
        let shader = self.shader;
        let arguments = shader.children(call);
        let variable = shader.root_variable(arguments[0]).map(|id| &shader[id]);
        match (function, atomic_operation(function)) {
            (Builtin::ImageLoad, _) if image.multisampled => {
                self.method(arguments[0], "read");
                self.texel(image, arguments[1], None);
                self.put(", ");
                self.argument_of(arguments[2], Scalar::Uint);
                self.put(")");
            }
            _ if image.multisampled => {
                self.refuse(shader.span(call), "way to write a multisampled image");
            }
            (Builtin::ImageAtomicLoad | Builtin::ImageAtomicStore, _) => {
                self.refuse_for_now(shader.span(call), &format!("`{}`", function.name()));
            }
            (Builtin::ImageLoad, _) => {
                // An invocation sees its own stores only after a fence.
                if variable.is_some_and(|it| !it.qualifiers.contains(Qualifiers::READONLY)) {
                    let given = self.type_of_texture(arguments[0], image);
                    let rest =
                        format!("({given} image) {{\n    image.fence();\n    return image;\n}}");
                    self.helper("fenced", &given, &rest);
                    self.clause("(", arguments[0], ").read(");
                } else {
                    self.method(arguments[0], "read");
                }
                self.texel(image, arguments[1], None);
                self.put(")");
            }
            (Builtin::ImageStore, _) => {
                self.method(arguments[0], "write");
                self.clause("", arguments[arguments.len() - 1], ", ");
                self.texel(image, arguments[1], None);
                self.put(")");
            }
            (_, Some(operation)) if shader.ty(call).is_integer() => {
                let count = if operation == AtomicOperation::CompareAndSwap { 4 } else { 3 };
                self.in_order(call, count, |this| this.image_atomic(operation, image, call));
            }
            _ => self.refuse_function(call),
        }
    }

    fn image_atomic(&mut self, operation: AtomicOperation, image: Image, call: NodeId) {
        let arguments = self.shader.children(call);
        self.require_version(31, self.shader.span(call), "atomic functions on images");
        let name = self.type_text(self.shader.ty(call));
        let Some(function) = atomic_name(operation) else {
            let given = self.type_of_texture(arguments[0], image);
            let axes = if image.dimension == Dimension::Buffer { 1 } else { axes(image).max(2) };
            let point = self.type_text(Type::vector(Scalar::Uint, axes));
            let has_layer = image.arrayed || is_cube_image(image);
            let (parameter, layer) = if has_layer { (", uint layer", ", layer") } else { ("", "") };
            let rest = format!(
                "({given} image, {point} p{parameter}, {name} expected, {name} value) {{\n    \
                 {name}4 found = {name}4(expected);\n    \
                 while (!image.atomic_compare_exchange_weak(p{layer}, &found, {name}4(value)) \
                 && found.x == expected) {{}}\n    return found.x;\n}}"
            );
            self.helper("compare_and_swap", &name, &rest);
            self.clause("(", arguments[0], ", ");
            self.texel(image, arguments[1], None);
            self.clause(", ", arguments[2], ", ");
            return self.clause("", arguments[3], ")");
        };
        self.method(arguments[0], &format!("atomic_{function}"));
        self.texel(image, arguments[1], None);
        self.clause(&format!(", {name}4("), arguments[2], ")).x");
    }

    fn sample(&mut self, lookup: &Lookup, [texture, sampler]: [NodeId; 2], call: NodeId) {
        let shader = self.shader;
        let image = lookup.image;
        let is_gather = lookup.kind == LookupKind::Gather;
        self.method(
            texture,
            match (is_gather, image.shadow) {
                (true, true) => "gather_compare",
                (true, false) => "gather",
                (false, true) => "sample_compare",
                (false, false) => "sample",
            },
        );
        self.clause("", sampler, ", ");
        self.in_plane(image, "float2", "0.5f", |this| this.lookup_position(lookup));
        if image.arrayed {
            self.put(", uint(max(rint(");
            self.lookup_layer(lookup);
            self.put("), 0.0f))");
        }
        if image.shadow {
            self.put(", ");
            self.lookup_reference(lookup);
        }
        if !is_gather {
            self.level_option(lookup, shader.span(call));
        }
        let has_component = is_gather && !self.language.usages.compares(shader, texture);
        let component =
            lookup.component.and_then(|it| shader.integer(it)).filter(|_| has_component);
        match lookup.offset {
            Some(offset) => {
                self.put(", ");
                self.in_plane(image, "int2", "0", |this| this.argument(offset));
            }
            None if component.is_some() && image.dimension != Dimension::Cube => {
                self.put(", int2(0)")
            }
            None => {}
        }
        if let Some(component) = component {
            self.put_all(&[", component::", ["x", "y", "z", "w"][component as usize & 3]]);
        }
        self.put(")");
    }

    fn level_option(&mut self, lookup: &Lookup, span: Span) {
        let image = lookup.image;
        let level = Level::of(self.shader, lookup, self.shader.stage() == Stage::Fragment);
        if self.shader.properties.derivative_group().is_some() && !lookup.has_explicit_lod() {
            self.refuse_for_now(span, "implicit levels of detail outside fragment shaders");
        }
        if image.shadow && !matches!(level, Level::Implicit | Level::Zero) {
            self.require_version(23, span, "depth comparisons with a level, a bias or gradients");
        }
        match level {
            Level::Implicit => {}
            Level::Zero => self.put(", level(0.0f)"),
            Level::Explicit(lod) => self.clause(", level(", lod, ")"),
            Level::Bias(bias) => self.clause(", bias(", bias, ")"),
            Level::Gradients(gradients) => {
                self.put(match image.dimension {
                    Dimension::D3 => ", gradient3d(",
                    Dimension::Cube => ", gradientcube(",
                    _ => ", gradient2d(",
                });
                self.list(gradients, |this, gradient| {
                    this.in_plane(image, "float2", "0.0f", |this| this.argument(gradient));
                });
                self.put(")");
            }
        }
        if let Some(lowest) = lookup.min_lod {
            self.require_version(22, span, "`min_lod_clamp`");
            self.clause(", min_lod_clamp(", lowest, ")");
        }
    }
}

//! Types, and the definitions of structs.

use std::ops::Range;

use super::extension::Extensions;
use super::limits::MOST_ENTRIES;
use super::{Printer, Usage};
use crate::diagnostic::Span;
use crate::tree::{
    Dimension, Image, ImageKind, LayoutKey, Length, Qualifiers, Scalar, Shader, StructId, Type,
    TypeKind, VariableId,
};

/// The levels of structs and arrays that Chrome takes.
const DEEPEST_TYPE: usize = 127;

pub(super) fn has_atomics(shader: &Shader) -> bool {
    let mut fields = shader.types.struct_ids().flat_map(|id| &shader[id].fields);
    fields.any(|field| field.layout.has(LayoutKey::Atomic))
        || shader.globals().any(|(id, _)| shader[id].layout.has(LayoutKey::Atomic))
}

impl Printer<'_> {
    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
        match ty.scalar() {
            Some(scalar) => self.numeric_type(ty, scalar),
            None => self.stored_type(ty, false),
        }
    }

    fn numeric_type(&mut self, ty: Type, scalar: Scalar) {
        let name = self.scalar_name(scalar);
        if ty.is_scalar() {
            return self.put(name);
        }
        let [columns, rows] = [ty.columns(), ty.rows()].map(|count| b'0' + count as u8);
        if ty.is_matrix() {
            self.out.push_ascii([b'm', b'a', b't', columns, b'x', rows]);
        } else {
            self.out.push_ascii([b'v', b'e', b'c', rows]);
        }
        match scalar {
            Scalar::Float | Scalar::Int | Scalar::Uint => self.out.push_ascii([name.as_bytes()[0]]),
            Scalar::Float16 => self.put("h"),
            _ => self.put_all(&["<", name, ">"]),
        }
    }

    /// Also enables what the type needs.
    #[inline]
    pub(super) fn scalar_name(&mut self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Float => "f32",
            Scalar::Int => "i32",
            Scalar::Uint => "u32",
            Scalar::Bool => "bool",
            _ => self.sized_scalar_name(scalar),
        }
    }

    fn sized_scalar_name(&mut self, scalar: Scalar) -> &'static str {
        let (name, extension, what) = match scalar {
            Scalar::Float16 => {
                self.enable(Extensions::F16);
                return "f16";
            }
            Scalar::Double => ("f64", Extensions::F64, "64-bit floats"),
            Scalar::Int16 => ("i16", Extensions::INT16, "16-bit integers"),
            Scalar::Uint16 => ("u16", Extensions::INT16, "16-bit integers"),
            Scalar::Int64 => ("i64", Extensions::empty(), "64-bit integers"),
            Scalar::Uint64 => ("u64", Extensions::empty(), "64-bit integers"),
            _ => {
                let name = self.shader.type_name(Type::of(scalar));
                self.refuse(Span::NONE, &format!("type `{name}`"));
                return "";
            }
        };
        self.enable(extension);
        self.needs_wgpu(Span::NONE, what);
        name
    }

    /// Writes `ty`, with atomic scalars in its arrays if it `is_atomic`.
    pub(super) fn stored_type(&mut self, ty: Type, is_atomic: bool) {
        match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => {
                self.put("array<");
                self.stored_type(element, is_atomic);
                if let Some(length) = length.get() {
                    self.put(", ");
                    self.number(length.max(1));
                }
                self.put(">");
            }
            TypeKind::Struct(id) => {
                let name = self.symbols.use_struct(id);
                self.symbol(name);
            }
            TypeKind::Numeric if is_atomic => {
                self.put("atomic<");
                self.type_name(ty);
                self.put(">");
            }
            TypeKind::Numeric => self.type_name(ty),
            TypeKind::Reference(_) => self.refuse(Span::NONE, "buffer references"),
            _ => {
                let name = self.shader.type_name(ty);
                self.refuse(Span::NONE, &format!("values of type `{name}`"));
            }
        }
    }

    /// Writes the type of a `shared` variable, which alone can have a length that is overridden.
    pub(super) fn shared_type(&mut self, ty: Type, is_atomic: bool) {
        let Some((element, Length::Specialized(length, _))) = self.shader.types.as_array(ty) else {
            return self.stored_type(ty, is_atomic);
        };
        self.put("array<");
        self.stored_type(element, is_atomic);
        self.put(", max(");
        self.argument(length);
        self.put(", 1)>");
    }

    /// Writes the type of a texture, an image or a sampler, or of each in an array of them.
    pub(super) fn opaque_type(&mut self, id: VariableId) {
        let ty = self.shader.types.innermost(self.shader[id].ty);
        let compares = self.language.usages.has(id, Usage::COMPARES);
        match ty.image() {
            Some(image) if image.kind == ImageKind::Storage => self.image_type(id, image),
            Some(image) => self.texture_type(Image { shadow: image.shadow || compares, ..image }),
            None if compares => self.put("sampler_comparison"),
            None if matches!(ty, Type::SAMPLER | Type::SAMPLER_SHADOW) => self.put("sampler"),
            None => self.stored_type(ty, false),
        }
    }

    fn texture_type(&mut self, image: Image) {
        self.put(if image.shadow { "texture_depth_" } else { "texture_" });
        if image.multisampled {
            self.put("multisampled_");
        }
        self.dimension(image);
        if !image.shadow {
            let texel = self.scalar_name(image.texel);
            self.put_all(&["<", texel, ">"]);
        }
    }

    /// A 1D texture is a 2D one of one row, since WebGPU's have neither layers nor levels. A cube
    /// image is an array.
    fn dimension(&mut self, image: Image) {
        if image.dimension == Dimension::Buffer {
            self.refuse(Span::NONE, "buffer textures");
        } else if image.multisampled && image.arrayed {
            self.refuse(Span::NONE, "multisampled array textures");
        }
        self.put(match (image.dimension, image.arrayed) {
            (Dimension::D3, _) => "3d",
            (Dimension::Cube, _) if image.kind == ImageKind::Storage => "2d_array",
            (Dimension::Cube, false) => "cube",
            (Dimension::Cube, true) => "cube_array",
            (_, false) => "2d",
            (_, true) => "2d_array",
        });
    }

    fn image_type(&mut self, id: VariableId, image: Image) {
        let variable = &self.shader[id];
        self.put("texture_storage_");
        self.dimension(image);
        let format = variable.layout.format().and_then(texel_format);
        if image.multisampled {
            self.refuse(variable.span, "multisampled images");
        } else if format.is_none() {
            self.refuse(variable.span, "images without a format, or of 64 bits");
        }
        let access = if self.language.usages.has(id, Usage::ATOMIC) {
            "atomic"
        } else if variable.qualifiers.contains(Qualifiers::READONLY) {
            "read"
        } else if variable.qualifiers.contains(Qualifiers::WRITEONLY) {
            "write"
        } else {
            "read_write"
        };
        self.put_all(&["<", format.unwrap_or_default(), ", ", access, ">"]);
    }

    /// Defines the structs that the text has named, those inside them, and what `main` returns.
    pub(super) fn structs(&mut self) -> Range<usize> {
        let types = &self.shader.types;
        let start = self.out.len();
        if let Some(id) = types.find_deep_struct(DEEPEST_TYPE) {
            self.refuse(types[id].span, "types that nest so deeply");
        }
        self.symbols.use_inner_structs(types);
        for id in types.struct_ids() {
            if self.symbols.is_used(id) {
                self.section(|this| this.at(types[id].span, |this| this.struct_definition(id)));
            }
        }
        self.section(Self::output_struct);
        start..self.out.len()
    }

    fn struct_definition(&mut self, id: StructId) {
        if self.shader[id].fields.len() > MOST_ENTRIES {
            self.refuse(Span::NONE, "structs or blocks with so many members");
        }
        self.mark(self.shader[id].span);
        self.put("struct ");
        self.symbol(self.symbols.structure(id));
        self.put(" {\n");
        for (index, field) in self.shader[id].fields.iter().enumerate() {
            self.warn_if_precise(field.qualifiers, field.span);
            self.mark(field.span);
            self.put("    ");
            if let Some(size) = field.layout.get(LayoutKey::Size) {
                self.attribute("size", size);
            }
            self.symbol(self.symbols.field(id, index));
            self.put(": ");
            let is_atomic = field.layout.has(LayoutKey::Atomic);
            self.at(field.span, |this| this.stored_type(field.ty, is_atomic));
            self.put(",\n");
        }
        self.put("}\n");
    }

    /// Writes the likes of `@location(0) `.
    #[inline(always)]
    pub(super) fn attribute(&mut self, name: &str, number: u32) {
        self.put("@");
        self.put(name);
        self.put("(");
        self.number(number);
        self.put(") ");
    }
}

#[rustfmt::skip]
fn texel_format(key: LayoutKey) -> Option<&'static str> {
    use LayoutKey::*;
    Some(match key {
        Rgba32f => "rgba32float", Rg32f => "rg32float", R32f => "r32float",
        Rgba16f => "rgba16float", Rg16f => "rg16float", R16f => "r16float",
        R11fG11fB10f => "rg11b10ufloat", Rgb10A2 => "rgb10a2unorm", Rgb10A2ui => "rgb10a2uint",
        Rgba16 => "rgba16unorm", Rg16 => "rg16unorm", R16 => "r16unorm",
        Rgba8 => "rgba8unorm", Rg8 => "rg8unorm", R8 => "r8unorm",
        Rgba16Snorm => "rgba16snorm", Rg16Snorm => "rg16snorm", R16Snorm => "r16snorm",
        Rgba8Snorm => "rgba8snorm", Rg8Snorm => "rg8snorm", R8Snorm => "r8snorm",
        Rgba32i => "rgba32sint", Rg32i => "rg32sint", R32i => "r32sint",
        Rgba16i => "rgba16sint", Rg16i => "rg16sint", R16i => "r16sint",
        Rgba8i => "rgba8sint", Rg8i => "rg8sint", R8i => "r8sint",
        Rgba32ui => "rgba32uint", Rg32ui => "rg32uint", R32ui => "r32uint",
        Rgba16ui => "rgba16uint", Rg16ui => "rg16uint", R16ui => "r16uint",
        Rgba8ui => "rgba8uint", Rg8ui => "rg8uint", R8ui => "r8uint",
        _ => return None,
    })
}

//! The types of values, of textures and of samplers.

use std::num::NonZeroU32;

use naga::valid::Capabilities;
use naga::{
    ArraySize, Handle, ImageClass, ImageDimension, StorageAccess, StorageFormat, StructMember,
    TypeInner,
};

use super::builder::{Builder, naga_span, vector_size};
use super::survey::Usage;
use crate::diagnostic::Diagnostic;
use crate::tree::{
    Dimension, Image, ImageKind, LayoutKey, Length, Qualifiers, Scalar, StructId, Type, TypeKind,
    VariableId,
};

/// Each scalar in up to four rows and columns.
pub(super) const NUMERIC_TYPES: usize = Scalar::ALL.len() * 16;

impl Builder<'_> {
    pub(super) fn scalar(&mut self, scalar: Scalar) -> naga::Scalar {
        let (found, needed) = match scalar {
            Scalar::Bool => return naga::Scalar::BOOL,
            Scalar::Int => return naga::Scalar::I32,
            Scalar::Uint => return naga::Scalar::U32,
            Scalar::Float => return naga::Scalar::F32,
            Scalar::Double => (naga::Scalar::F64, Some(Capabilities::FLOAT64)),
            Scalar::Float16 => (naga::Scalar::F16, Some(Capabilities::SHADER_FLOAT16)),
            Scalar::Int16 => (naga::Scalar::I16, Some(Capabilities::SHADER_INT16)),
            Scalar::Uint16 => (naga::Scalar::U16, Some(Capabilities::SHADER_INT16)),
            Scalar::Int64 => (naga::Scalar::I64, Some(Capabilities::SHADER_INT64)),
            Scalar::Uint64 => (naga::Scalar::U64, Some(Capabilities::SHADER_INT64)),
            _ => (naga::Scalar::U32, None),
        };
        if !needed.is_some_and(|needed| self.options.language.capabilities().contains(needed)) {
            self.refuse(&format!("type `{}`", self.shader.type_name(Type::of(scalar))));
        }
        // The WGSL writer enables extensions by the types that it finds.
        self.intern(None, TypeInner::Scalar(found));
        found
    }

    pub(super) fn intern(&mut self, name: Option<String>, inner: TypeInner) -> Handle<naga::Type> {
        let alignment = self.alignment(&inner);
        let handle = self.module.types.insert(naga::Type { name, inner }, naga_span(self.span));
        self.alignments.resize(self.module.types.len(), 1);
        self.alignments[handle.index()] = alignment;
        handle
    }

    /// naga's `Layouter` knows this too, but goes over all earlier types for each new one.
    fn alignment(&self, ty: &TypeInner) -> u32 {
        match ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => scalar.width.into(),
            TypeInner::Vector { size: rows, scalar } | TypeInner::Matrix { rows, scalar, .. } => {
                (*rows as u32).next_power_of_two() * u32::from(scalar.width)
            }
            TypeInner::Array { base, .. } => self.alignments[base.index()],
            TypeInner::Struct { members, .. } => {
                members.iter().map(|it| self.alignments[it.ty.index()]).max().unwrap_or(1)
            }
            _ => 1,
        }
    }

    /// The size and the alignment that WGSL gives a type.
    pub(super) fn measure(&mut self, ty: Handle<naga::Type>) -> (u32, u32) {
        match self.module.types[ty]
            .inner
            .try_size(self.module.to_ctx())
            .filter(|_| !self.has_failed())
        {
            Some(size) => (size, self.alignments[ty.index()]),
            None => {
                self.fail(Diagnostic::error(self.span, "this type is too large"));
                (4, 4)
            }
        }
    }

    /// The type of values of `ty`.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Handle<naga::Type> {
        let Some(scalar) = ty.scalar() else { return self.aggregate_type(ty) };
        let index = scalar as usize * 16 + ((ty.columns() - 1) * 4 + ty.rows() - 1) as usize;
        self.numeric_types[index].unwrap_or_else(|| {
            let scalar = self.scalar(scalar);
            let rows = vector_size(ty.rows());
            let inner = match (ty.columns(), ty.rows()) {
                (1, 1) => TypeInner::Scalar(scalar),
                (1, _) => TypeInner::Vector { size: rows, scalar },
                (columns, _) => TypeInner::Matrix { columns: vector_size(columns), rows, scalar },
            };
            let handle = self.intern(None, inner);
            *self.numeric_types[index].insert(handle)
        })
    }

    fn aggregate_type(&mut self, ty: Type) -> Handle<naga::Type> {
        if let Some(&handle) = self.aggregate_types.get(&ty) {
            return handle;
        }
        let handle = match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => {
                let element = self.ty(element);
                self.array_type(element, length)
            }
            TypeKind::Struct(id) => {
                let shader = self.shader;
                let members = shader[id].fields.iter().map(|field| {
                    let name = self.name(field.name, shader[id].namespace);
                    let ty = self.ty(field.ty);
                    StructMember { name, ty, binding: None, offset: 0 }
                });
                let members = members.collect();
                self.struct_type(self.struct_name(id), members)
            }
            kind => {
                self.refuse(&match kind {
                    TypeKind::Reference(_) => "buffer references".to_owned(),
                    TypeKind::Subroutine(_) => "subroutines".to_owned(),
                    _ => format!("values of type `{}`", self.shader.type_name(ty)),
                });
                self.ty(Type::UINT)
            }
        };
        self.aggregate_types.insert(ty, handle);
        handle
    }

    /// Types are named first, and none may take the entry point's name.
    pub(super) fn struct_name(&self, id: StructId) -> Option<String> {
        let name = self.name(self.shader[id].name, self.shader[id].namespace);
        name.filter(|name| name.trim_end_matches('_') != "main")
            .or_else(|| Some("Unnamed".to_owned()))
    }

    pub(super) fn array_type(
        &mut self,
        base: Handle<naga::Type>,
        length: Length,
    ) -> Handle<naga::Type> {
        let (size, align) = self.measure(base);
        let stride = size.next_multiple_of(align);
        self.check_size(u64::from(stride) * u64::from(length.get().unwrap_or(1)));
        self.intern(None, TypeInner::Array { base, size: array_size(length), stride })
    }

    fn check_size(&mut self, bytes: u64) {
        if bytes > naga::valid::MAX_TYPE_SIZE.into() {
            self.fail(Diagnostic::error(self.span, "this type is too large"));
        }
    }

    /// A struct with `members` where WGSL puts them. Its writer states no offsets.
    pub(super) fn struct_type(
        &mut self,
        name: Option<String>,
        mut members: Vec<StructMember>,
    ) -> Handle<naga::Type> {
        let mut end = 0_u64;
        let mut widest = 1;
        for member in &mut members {
            let (size, align) = self.measure(member.ty);
            let offset = end.next_multiple_of(align.into());
            (member.offset, end, widest) =
                (offset as u32, offset + u64::from(size), widest.max(align));
        }
        let span = end.next_multiple_of(widest.into());
        self.check_size(span);
        self.intern(name, TypeInner::Struct { members, span: span as u32 })
    }

    /// The type of the texture or image of `variable`, or with `is_sampler` that of its sampler.
    pub(super) fn opaque_type(
        &mut self,
        variable: VariableId,
        is_sampler: bool,
    ) -> Handle<naga::Type> {
        let ty = self.shader.types.innermost(self.shader[variable].ty);
        let comparison = self.survey.usage(variable).contains(Usage::COMPARED)
            || ty == Type::SAMPLER_SHADOW
            || ty.image().is_some_and(|image| image.shadow);
        let inner = match ty.image() {
            Some(image) if !is_sampler => {
                self.image_type(variable, Image { shadow: comparison, ..image })
            }
            None if ty == Type::ATOMIC_UINT => return self.ty(ty),
            _ => TypeInner::Sampler { comparison },
        };
        self.intern(None, inner)
    }

    fn image_type(&mut self, variable: VariableId, image: Image) -> TypeInner {
        let is_storage = image.kind == ImageKind::Storage;
        let (dim, arrayed) = match image.dimension {
            Dimension::D3 => (ImageDimension::D3, false),
            Dimension::Cube if is_storage => (ImageDimension::D2, true),
            Dimension::Cube => (ImageDimension::Cube, image.arrayed),
            _ => (ImageDimension::D2, image.arrayed),
        };
        if image.dimension == Dimension::Buffer {
            self.refuse("buffer textures");
        } else if image.multisampled && (is_storage || image.arrayed) {
            self.refuse(if is_storage {
                "multisampled images"
            } else {
                "multisampled array textures"
            });
        }
        let class = match () {
            () if is_storage => self.storage_class(variable),
            () if image.shadow => ImageClass::Depth { multi: false },
            () => ImageClass::Sampled {
                kind: self.scalar(image.texel).kind,
                multi: image.multisampled,
            },
        };
        TypeInner::Image { dim, arrayed, class }
    }

    fn storage_class(&mut self, variable: VariableId) -> ImageClass {
        let image = &self.shader[variable];
        let format = image.layout.format().and_then(storage_format).unwrap_or_else(|| {
            self.refuse("images without a format");
            StorageFormat::R32Uint
        });
        let mut access = StorageAccess::empty();
        access.set(StorageAccess::STORE, !image.qualifiers.contains(Qualifiers::READONLY));
        access.set(
            StorageAccess::LOAD,
            !image.qualifiers.contains(Qualifiers::WRITEONLY) || access.is_empty(),
        );
        access.set(StorageAccess::ATOMIC, self.survey.usage(variable).contains(Usage::ATOMIC));
        ImageClass::Storage { format, access }
    }
}

pub(super) fn array_size(length: Length) -> ArraySize {
    length.get().and_then(NonZeroU32::new).map_or(ArraySize::Dynamic, ArraySize::Constant)
}

fn storage_format(key: LayoutKey) -> Option<StorageFormat> {
    macro_rules! formats {
        ($($key:ident $format:ident),*) => {
            match key { $(LayoutKey::$key => Some(StorageFormat::$format),)* _ => None }
        };
    }
    formats! {
        Rgba32f Rgba32Float, Rgba16f Rgba16Float, Rg32f Rg32Float,
        Rg16f Rg16Float, R32f R32Float, R16f R16Float,
        R11fG11fB10f Rg11b10Ufloat, Rgb10A2 Rgb10a2Unorm, Rgb10A2ui Rgb10a2Uint,
        Rgba16 Rgba16Unorm, Rgba8 Rgba8Unorm, Rg16 Rg16Unorm,
        Rg8 Rg8Unorm, R16 R16Unorm, R8 R8Unorm,
        Rgba16Snorm Rgba16Snorm, Rgba8Snorm Rgba8Snorm, Rg16Snorm Rg16Snorm, Rg8Snorm Rg8Snorm,
        R16Snorm R16Snorm, R8Snorm R8Snorm,
        Rgba32i Rgba32Sint, Rgba16i Rgba16Sint, Rgba8i Rgba8Sint,
        Rg32i Rg32Sint, Rg16i Rg16Sint, Rg8i Rg8Sint,
        R32i R32Sint, R16i R16Sint, R8i R8Sint,
        Rgba32ui Rgba32Uint, Rgba16ui Rgba16Uint, Rgba8ui Rgba8Uint,
        Rg32ui Rg32Uint, Rg16ui Rg16Uint, Rg8ui Rg8Uint,
        R32ui R32Uint, R16ui R16Uint, R8ui R8Uint
    }
}

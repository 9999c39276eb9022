//! Image types, and the functions that query, read and write images.

use spirv::{Capability, Dim, ImageFormat, ImageOperands, Op as Opcode};

use super::builtin::Call;
use super::lvalue::Lvalue;
use super::memory_model::OptionalOperands;
use super::module::{Id, NO_ID};
use super::types::Representation;
use super::version::Version;
use super::{Emitter, Typed};
use crate::diagnostic::Span;
use crate::dialect;
use crate::tree::{
    Builtin, Dimension, Direction, Image, ImageKind, LayoutKey, NodeId, Op, Qualifiers, Scalar,
    Type, UnaryOp,
};

// The values of the operand `Sampled` of `OpTypeImage`.
const USED_WITH_SAMPLER: u32 = 1;
const USED_WITHOUT_SAMPLER: u32 = 2;

/// An image or sampler that has been loaded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handle {
    pub id: Id,
    ty: Type,
    representation: Representation,
    /// The type that its image was declared with. For `sampler2DShadow(t, s)`, that of `t`.
    declared_type: Type,
    is_nonuniform: bool,
    pub qualifiers: Qualifiers,
    /// What its two parts have been loaded from.
    pub texture_pointer: Id,
    pub sampler_pointer: Id,
    /// If `OpSampledImage` has made it: the block where, the type, and the two operands.
    combination: Option<(Id, Id, [Id; 2])>,
}

impl Handle {
    pub const NONE: Self = Self {
        id: NO_ID,
        texture_pointer: NO_ID,
        sampler_pointer: NO_ID,
        combination: None,
        ty: Type::VOID,
        representation: Representation::Plain,
        declared_type: Type::VOID,
        is_nonuniform: false,
        qualifiers: Qualifiers::empty(),
    };

    fn has_format(&self) -> bool {
        self.representation != Representation::Plain
    }
}

fn image_format(key: LayoutKey) -> ImageFormat {
    match key {
        LayoutKey::Rgba32f => ImageFormat::Rgba32f,
        LayoutKey::Rgba16f => ImageFormat::Rgba16f,
        LayoutKey::Rg32f => ImageFormat::Rg32f,
        LayoutKey::Rg16f => ImageFormat::Rg16f,
        LayoutKey::R32f => ImageFormat::R32f,
        LayoutKey::R16f => ImageFormat::R16f,
        LayoutKey::R11fG11fB10f => ImageFormat::R11fG11fB10f,
        LayoutKey::Rgb10A2 => ImageFormat::Rgb10A2,
        LayoutKey::Rgba16 => ImageFormat::Rgba16,
        LayoutKey::Rgba8 => ImageFormat::Rgba8,
        LayoutKey::Rg16 => ImageFormat::Rg16,
        LayoutKey::Rg8 => ImageFormat::Rg8,
        LayoutKey::R16 => ImageFormat::R16,
        LayoutKey::R8 => ImageFormat::R8,
        LayoutKey::Rgba16Snorm => ImageFormat::Rgba16Snorm,
        LayoutKey::Rgba8Snorm => ImageFormat::Rgba8Snorm,
        LayoutKey::Rg16Snorm => ImageFormat::Rg16Snorm,
        LayoutKey::Rg8Snorm => ImageFormat::Rg8Snorm,
        LayoutKey::R16Snorm => ImageFormat::R16Snorm,
        LayoutKey::R8Snorm => ImageFormat::R8Snorm,
        LayoutKey::Rgba32i => ImageFormat::Rgba32i,
        LayoutKey::Rgba16i => ImageFormat::Rgba16i,
        LayoutKey::Rgba8i => ImageFormat::Rgba8i,
        LayoutKey::Rg32i => ImageFormat::Rg32i,
        LayoutKey::Rg16i => ImageFormat::Rg16i,
        LayoutKey::Rg8i => ImageFormat::Rg8i,
        LayoutKey::R32i => ImageFormat::R32i,
        LayoutKey::R16i => ImageFormat::R16i,
        LayoutKey::R8i => ImageFormat::R8i,
        LayoutKey::Rgba32ui => ImageFormat::Rgba32ui,
        LayoutKey::Rgba16ui => ImageFormat::Rgba16ui,
        LayoutKey::Rgba8ui => ImageFormat::Rgba8ui,
        LayoutKey::Rg32ui => ImageFormat::Rg32ui,
        LayoutKey::Rg16ui => ImageFormat::Rg16ui,
        LayoutKey::Rg8ui => ImageFormat::Rg8ui,
        LayoutKey::R32ui => ImageFormat::R32ui,
        LayoutKey::R16ui => ImageFormat::R16ui,
        LayoutKey::R8ui => ImageFormat::R8ui,
        LayoutKey::Rgb10A2ui => ImageFormat::Rgb10a2ui,
        LayoutKey::R64i => ImageFormat::R64i,
        LayoutKey::R64ui => ImageFormat::R64ui,
        _ => ImageFormat::Unknown,
    }
}

/// Whether every device has the format. Vulkan's basic formats are those of ESSL 3.10.
fn is_basic_format(key: LayoutKey) -> bool {
    key.availability().is_core_in(dialect::Version::es(310))
}

/// Vulkan lacks some dimensions.
fn dimension(image: Image) -> Option<Dim> {
    Some(match image.dimension {
        _ if image.kind == ImageKind::Subpass => Dim::DimSubpassData,
        Dimension::D1 => Dim::Dim1D,
        Dimension::D2 => Dim::Dim2D,
        Dimension::D3 => Dim::Dim3D,
        Dimension::Cube => Dim::DimCube,
        Dimension::Buffer => Dim::DimBuffer,
        Dimension::Rect | Dimension::External | Dimension::ExternalYuv => return None,
    })
}

fn dimension_capability(image: Image) -> Option<Capability> {
    use Capability::*;
    let (if_sampled, if_storage) = match image.dimension {
        _ if image.kind == ImageKind::Subpass => return Some(InputAttachment),
        Dimension::D1 => (Sampled1D, Image1D),
        Dimension::Cube if image.arrayed => (SampledCubeArray, ImageCubeArray),
        Dimension::Rect => (SampledRect, ImageRect),
        Dimension::Buffer => (SampledBuffer, ImageBuffer),
        _ => return None,
    };
    Some(if image.kind == ImageKind::Storage { if_storage } else { if_sampled })
}

impl Emitter<'_> {
    /// From SPIR-V 1.6 on, a texel buffer cannot be combined with a sampler.
    pub(super) fn has_sampler(&self, image: Image) -> bool {
        image.kind == ImageKind::Combined
            && (image.dimension != Dimension::Buffer || self.module.version() < Version::V1_6)
    }

    fn is_sampled_image(&self, ty: Type) -> bool {
        ty.image().is_some_and(|image| self.has_sampler(image))
    }

    /// The type of an image, without the sampler that it may be combined with.
    pub(super) fn image_type(&mut self, image: Image, representation: Representation) -> Id {
        let Some(dimension) = dimension(image).or_else(|| self.opengl_dimension(image)) else {
            let message = "Vulkan has no rectangle textures and no external ones";
            return self.reject(Span::NONE, message);
        };
        if let Some(capability) = dimension_capability(image) {
            self.module.require(capability);
        }
        if image.kind == ImageKind::Storage && image.multisampled {
            self.module.require(Capability::StorageImageMultisample);
            if image.arrayed {
                self.module.require(Capability::ImageMSArray);
            }
        }
        let has_wide_texels = image.texel.bits() == 64;
        if has_wide_texels {
            self.module.require(Capability::Int64ImageEXT);
        }
        let mut format = ImageFormat::Unknown;
        if let Representation::Formatted(key) = representation {
            format = image_format(key);
            if !is_basic_format(key) && !has_wide_texels {
                self.module.require(Capability::StorageImageExtendedFormats);
            }
        }
        let usage = match image.kind {
            ImageKind::Storage | ImageKind::Subpass => USED_WITHOUT_SAMPLER,
            _ => USED_WITH_SAMPLER,
        };
        let operands = [
            self.ty(Type::of(image.texel)),
            dimension as u32,
            image.shadow.into(),
            image.arrayed.into(),
            image.multisampled.into(),
            usage,
            format as u32,
        ];
        self.module.shared_type(Opcode::TypeImage, &operands)
    }

    /// The type of `attachmentEXT`, or of its kin.
    pub(super) fn attachment_type(&mut self, texel: Scalar) -> Id {
        self.module.require(Capability::TileImageColorReadAccessEXT);
        let (texel, dimension) = (self.ty(Type::of(texel)), Dim::DimTileImageDataEXT as u32);
        let operands =
            [texel, dimension, 0, 0, 0, USED_WITHOUT_SAMPLER, ImageFormat::Unknown as u32];
        self.module.shared_type(Opcode::TypeImage, &operands)
    }

    /// Loads an opaque argument of a built-in function. It `is_nonuniform` if it stands inside
    /// `nonuniformEXT(...)`.
    pub(super) fn handle(&mut self, node: NodeId, is_nonuniform: bool) -> Handle {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Unary(UnaryOp::Nonuniform), &[operand]) => self.handle(operand, true),
            (Op::Comma | Op::Sequence, _) => {
                let last = self.all_but_last(node);
                self.handle(last, is_nonuniform)
            }
            (Op::Construct, &[texture, sampler]) => {
                let texture = self.handle(texture, is_nonuniform);
                let sampler = self.handle(sampler, is_nonuniform);
                self.combine(shader.ty(node), texture, sampler)
            }
            (Op::Construct, &[address]) => {
                let (ty, address) = (shader.ty(node), self.value(address));
                let id = self.emit(Opcode::ConvertUToAccelerationStructureKHR, ty, &[address]);
                Handle { id, ty, declared_type: ty, ..Handle::NONE }
            }
            _ => self.load_handle(node, is_nonuniform),
        }
    }

    fn load_handle(&mut self, node: NodeId, is_nonuniform: bool) -> Handle {
        let ty = self.shader.ty(node);
        let source = self.lvalue(node);
        let is_nonuniform =
            source.is_nonuniform || is_nonuniform && self.require_nonuniform_indexing(node);
        // The qualifiers are about the texels, and not about the descriptor.
        let mut descriptor = source;
        descriptor.qualifiers = Qualifiers::empty();
        let id = self.load_raw(&descriptor);
        if is_nonuniform {
            self.decorate_nonuniform(id);
        }
        let Lvalue { representation, qualifiers, .. } = source;
        Handle {
            id,
            ty,
            representation,
            declared_type: ty,
            is_nonuniform,
            qualifiers,
            texture_pointer: source.pointer,
            sampler_pointer: source.pointer,
            combination: None,
        }
    }

    fn combine(&mut self, ty: Type, texture: Handle, sampler: Handle) -> Handle {
        if !self.is_sampled_image(ty) {
            return texture;
        }
        let image_type = self.ty(texture.ty);
        let combined_type = self.module.shared_type(Opcode::TypeSampledImage, &[image_type]);
        let mut handle = Handle {
            id: NO_ID,
            ty,
            is_nonuniform: texture.is_nonuniform || sampler.is_nonuniform,
            sampler_pointer: sampler.sampler_pointer,
            combination: Some((NO_ID, combined_type, [texture.id, sampler.id])),
            ..texture
        };
        self.combine_in_this_block(&mut handle);
        handle
    }

    /// A sampled image may be used only in its own block, which a later argument may have ended.
    #[inline]
    pub(super) fn combine_in_this_block(&mut self, handle: &mut Handle) {
        if let Some((block, ty, operands)) = &mut handle.combination
            && (handle.id == NO_ID || *block != self.flow.block)
        {
            *block = self.flow.block;
            handle.id = self.module.value(Opcode::SampledImage, *ty, operands);
            if handle.is_nonuniform {
                self.decorate_nonuniform(handle.id);
            }
        }
    }

    pub(super) fn image_without_sampler(&mut self, handle: &Handle) -> Id {
        let image = match handle.declared_type.image() {
            Some(image) if self.is_sampled_image(handle.ty) => image,
            _ => return handle.id,
        };
        let ty = self.image_type(image, handle.representation);
        let id = self.module.value(Opcode::Image, ty, &[handle.id]);
        if handle.is_nonuniform {
            self.decorate_nonuniform(id);
        }
        id
    }

    /// Writes `call` if it queries, reads or writes an image.
    pub(super) fn image_function(&mut self, call: &Call) -> Option<Id> {
        use Builtin::*;
        Some(match call.function {
            TextureSize | ImageSize if call.values().is_empty() => {
                self.query(Opcode::ImageQuerySize, call)
            }
            TextureSize => self.query(Opcode::ImageQuerySizeLod, call),
            TextureQueryLevels => self.query(Opcode::ImageQueryLevels, call),
            TextureSamples | ImageSamples => self.query(Opcode::ImageQuerySamples, call),
            TextureQueryLod => self.query(Opcode::ImageQueryLod, call),
            ImageLoad | SparseImageLoadARB => self.image_load(call),
            SubpassLoad => self.subpass_load(call),
            ImageStore => self.image_store(call),
            _ => return None,
        })
    }

    fn query(&mut self, opcode: Opcode, call: &Call) -> Id {
        self.module.require(Capability::ImageQuery);
        let image = match opcode {
            Opcode::ImageQueryLod => call.handle.id,
            _ => self.image_without_sampler(&call.handle),
        };
        match call.values() {
            [argument] => self.emit(opcode, call.result, &[image, argument.id]),
            _ => self.emit(opcode, call.result, &[image]),
        }
    }

    /// Pushes `operands`, followed by the image operands of `call`. Returns where they start.
    fn push_with_sample(&mut self, call: &Call, operands: &[Id], sample: Option<&Typed>) -> usize {
        let mut optional = OptionalOperands::default();
        if let Some(sample) = sample {
            optional.add(ImageOperands::SAMPLE.bits(), sample.id);
        }
        let writes = call.function == Builtin::ImageStore;
        let direction = if writes { Direction::Out } else { Direction::In };
        self.add_texel_operands(&mut optional, call.handle.qualifiers, direction);
        let start = self.stack_top();
        self.tables.stack.extend_from_slice(operands);
        self.tables.stack.extend_from_slice(optional.words());
        start
    }

    fn image_load(&mut self, call: &Call) -> Id {
        let [coordinates, sample @ ..] = call.values() else { return NO_ID };
        if !call.handle.has_format() {
            self.module.require(Capability::StorageImageReadWithoutFormat);
        }
        let start = self.push_with_sample(call, &[call.handle.id, coordinates.id], sample.first());
        if call.function == Builtin::SparseImageLoadARB {
            self.read_sparse_texel(Opcode::ImageSparseRead, call, start)
        } else {
            self.read_texel(Opcode::ImageRead, call.result, start)
        }
    }

    fn subpass_load(&mut self, call: &Call) -> Id {
        // The coordinates are relative to the fragment.
        let coordinates = self.number(Type::IVEC2, 0);
        let start =
            self.push_with_sample(call, &[call.handle.id, coordinates], call.values().first());
        self.read_texel(Opcode::ImageRead, call.result, start)
    }

    fn image_store(&mut self, call: &Call) -> Id {
        let [coordinates, sample @ .., texel] = call.values() else { return NO_ID };
        if !call.handle.has_format() {
            self.module.require(Capability::StorageImageWriteWithoutFormat);
        }
        let operands = [call.handle.id, coordinates.id, texel.id];
        let start = self.push_with_sample(call, &operands, sample.first());
        self.module.body.push(Opcode::ImageWrite, &self.tables.stack[start..]);
        self.pop_from(start);
        NO_ID
    }

    /// Writes an instruction that reads a texel, with the operands on the stack from `start` on.
    pub(super) fn read_texel(&mut self, opcode: Opcode, ty: Type, start: usize) -> Id {
        let type_id = self.ty(ty);
        let texel = self.emit_stack(opcode, type_id, start);
        self.decorate_result(texel, opcode, ty);
        texel
    }

    /// Like [`read_texel`](Self::read_texel), but stores the texel to the `out` argument, and
    /// returns the residency code.
    pub(super) fn read_sparse_texel(&mut self, opcode: Opcode, call: &Call, start: usize) -> Id {
        self.module.require(Capability::SparseResidency);
        let target = call.lvalue();
        let texel_type = match target.swizzle {
            Some(swizzle) => target.ty.resized(swizzle.size()),
            None => target.ty,
        };
        let pair_type = self.pair_type(Type::INT, texel_type);
        let pair = self.emit_stack(opcode, pair_type, start);
        let texel = self.extract(pair, texel_type, 1);
        self.store(target, texel);
        self.extract(pair, Type::INT, 0)
    }
}

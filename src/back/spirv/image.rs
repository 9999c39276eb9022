//! Image types, and the functions that query, read and write images.

use spirv::{Capability, Dim, ImageFormat, ImageOperands, Op as Opcode};

use super::builtin::Call;
use super::module::{Id, Version};
use super::types::Form;
use super::{Emitter, Typed};
use crate::diagnostic::Span;
use crate::tree::{Builtin, Dimension, Image, ImageKind, LayoutKey, NodeId, Op, Type, UnaryOp};

/// An image or sampler that has been loaded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handle {
    pub id: Id,
    pub ty: Type,
    form: Form,
    /// The type that the image in it was declared with, which says "shadow" only if it was declared
    /// combined.
    declared: Type,
    is_nonuniform: bool,
}

impl Handle {
    pub const NONE: Self = Self {
        id: 0,
        ty: Type::VOID,
        form: Form::Plain,
        declared: Type::VOID,
        is_nonuniform: false,
    };
}

/// What SPIR-V calls a format, and whether every device has it.
#[rustfmt::skip]
fn format(key: LayoutKey) -> (ImageFormat, bool) {
    use {ImageFormat as Format, LayoutKey::*};
    let format = match key {
        Rgba32f => Format::Rgba32f, Rgba16f => Format::Rgba16f, Rg32f => Format::Rg32f, Rg16f => Format::Rg16f,
        R32f => Format::R32f, R16f => Format::R16f, R11fG11fB10f => Format::R11fG11fB10f, Rgb10A2 => Format::Rgb10A2,
        Rgba16 => Format::Rgba16, Rgba8 => Format::Rgba8, Rg16 => Format::Rg16, Rg8 => Format::Rg8,
        R16 => Format::R16, R8 => Format::R8,
        Rgba16Snorm => Format::Rgba16Snorm, Rgba8Snorm => Format::Rgba8Snorm, Rg16Snorm => Format::Rg16Snorm,
        Rg8Snorm => Format::Rg8Snorm, R16Snorm => Format::R16Snorm, R8Snorm => Format::R8Snorm,
        Rgba32i => Format::Rgba32i, Rgba16i => Format::Rgba16i, Rgba8i => Format::Rgba8i,
        Rg32i => Format::Rg32i, Rg16i => Format::Rg16i, Rg8i => Format::Rg8i,
        R32i => Format::R32i, R16i => Format::R16i, R8i => Format::R8i,
        Rgba32ui => Format::Rgba32ui, Rgba16ui => Format::Rgba16ui, Rgba8ui => Format::Rgba8ui,
        Rg32ui => Format::Rg32ui, Rg16ui => Format::Rg16ui, Rg8ui => Format::Rg8ui,
        R32ui => Format::R32ui, R16ui => Format::R16ui, R8ui => Format::R8ui, Rgb10A2ui => Format::Rgb10a2ui,
        _ => Format::Unknown,
    };
    // Vulkan's basic formats are those of ESSL.
    (format, key.availability().is_core_in(crate::dialect::Version::es(310)))
}

impl Emitter<'_> {
    /// From SPIR-V 1.6 on, a texel buffer cannot be combined with a sampler.
    pub(super) fn has_sampler(&self, image: Image) -> bool {
        image.kind == ImageKind::Combined
            && (image.dimension != Dimension::Buffer || self.module.version < Version::V1_6)
    }

    /// The type of an image, without the sampler that it may be combined with.
    pub(super) fn image_type(&mut self, image: Image, form: Form) -> Id {
        use Capability::*;
        let is_storage = image.kind == ImageKind::Storage;
        let (dimension, capabilities) = match image.dimension {
            _ if image.kind == ImageKind::Subpass => {
                (Dim::DimSubpassData, Some([InputAttachment; 2]))
            }
            Dimension::D1 => (Dim::Dim1D, Some([Sampled1D, Image1D])),
            Dimension::D2 => (Dim::Dim2D, None),
            Dimension::D3 => (Dim::Dim3D, None),
            Dimension::Cube => {
                (Dim::DimCube, image.arrayed.then_some([SampledCubeArray, ImageCubeArray]))
            }
            Dimension::Buffer => (Dim::DimBuffer, Some([SampledBuffer, ImageBuffer])),
            Dimension::Rect | Dimension::External => {
                return self
                    .refuse(Span::NONE, "Vulkan has no rectangle textures and no external ones");
            }
        };
        let (format, is_basic) =
            if let Form::Format(key) = form { format(key) } else { (ImageFormat::Unknown, true) };
        let needed = [
            capabilities.map(|either| either[usize::from(is_storage)]),
            (is_storage && image.multisampled).then_some(StorageImageMultisample),
            (is_storage && image.multisampled && image.arrayed).then_some(ImageMSArray),
            (!is_basic).then_some(StorageImageExtendedFormats),
        ];
        needed.into_iter().flatten().for_each(|capability| self.module.require(capability));
        let texel = self.ty(Type::of(image.texel));
        let sampled = if is_storage || image.kind == ImageKind::Subpass { 2 } else { 1 };
        let [depth, arrayed, multisampled] =
            [image.shadow, image.arrayed, image.multisampled].map(u32::from);
        let operands =
            [texel, dimension as u32, depth, arrayed, multisampled, sampled, format as u32];
        self.module.shared_type(Opcode::TypeImage, &operands)
    }

    /// Loads an opaque argument of a built-in function.
    pub(super) fn handle(&mut self, node: NodeId, is_nonuniform: bool) -> Handle {
        let shader = self.shader;
        let ty = self.shader.ty(node);
        let handle = match (shader.op(node), shader.children(node)) {
            (Op::Unary(UnaryOp::Nonuniform), &[operand]) => return self.handle(operand, true),
            (Op::Comma | Op::Sequence, _) => {
                let last = self.all_but_last(node);
                return self.handle(last, is_nonuniform);
            }
            (Op::Construct, &[texture, sampler]) => {
                let texture = self.handle(texture, is_nonuniform);
                let sampler = self.handle(sampler, is_nonuniform);
                if !ty.image().is_some_and(|image| self.has_sampler(image)) {
                    return texture;
                }
                let image = self.ty(texture.ty);
                let combined = self.module.shared_type(Opcode::TypeSampledImage, &[image]);
                let id =
                    self.module.value(Opcode::SampledImage, combined, &[texture.id, sampler.id]);
                Handle {
                    id,
                    ty,
                    is_nonuniform: texture.is_nonuniform || sampler.is_nonuniform,
                    ..texture
                }
            }
            _ => {
                let place = self.place(node);
                let is_nonuniform =
                    place.is_nonuniform || is_nonuniform && self.index_nonuniformly(node);
                Handle {
                    id: self.load_as_is(&place),
                    ty,
                    form: place.form,
                    declared: ty,
                    is_nonuniform,
                }
            }
        };
        if handle.is_nonuniform {
            self.decorate_nonuniform(handle.id);
        }
        handle
    }

    /// The image of `handle`, without its sampler.
    pub(super) fn bare_image(&mut self, handle: &Handle) -> Id {
        let is_combined = handle.ty.image().is_some_and(|image| self.has_sampler(image));
        let Some(declared) = handle.declared.image().filter(|_| is_combined) else {
            return handle.id;
        };
        let ty = self.image_type(declared, handle.form);
        let id = self.module.value(Opcode::Image, ty, &[handle.id]);
        if handle.is_nonuniform {
            self.decorate_nonuniform(id);
        }
        id
    }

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
            ImageLoad | SparseImageLoadARB | SubpassLoad => self.read_image(call),
            ImageStore => self.write_image(call),
            _ => return None,
        })
    }

    fn query(&mut self, opcode: Opcode, call: &Call) -> Id {
        self.module.require(Capability::ImageQuery);
        let image = if opcode == Opcode::ImageQueryLod {
            call.handle.id
        } else {
            self.bare_image(&call.handle)
        };
        match call.values() {
            [argument] => self.emit(opcode, call.result, &[image, argument.id]),
            _ => self.emit(opcode, call.result, &[image]),
        }
    }

    fn push_sample(&mut self, sample: &[Typed]) {
        if let [sample] = sample {
            self.tables.stack.extend([ImageOperands::SAMPLE.bits(), sample.id]);
        }
    }

    fn read_image(&mut self, call: &Call) -> Id {
        let (point, sample) = match call.values() {
            [point, sample @ ..] if call.function != Builtin::SubpassLoad => {
                if call.handle.form == Form::Plain {
                    self.module.require(Capability::StorageImageReadWithoutFormat);
                }
                (point.id, sample)
            }
            sample => (self.number(Type::IVEC2, 0), sample),
        };
        let start = self.tables.stack.len();
        self.tables.stack.extend([call.handle.id, point]);
        self.push_sample(sample);
        match call.function {
            Builtin::SparseImageLoadARB => self.sparse_texel(Opcode::ImageSparseRead, call, start),
            _ => self.texel(Opcode::ImageRead, call.result, start),
        }
    }

    fn write_image(&mut self, call: &Call) -> Id {
        let (start, [point, sample @ .., texel]) = (self.tables.stack.len(), call.values()) else {
            return 0;
        };
        if call.handle.form == Form::Plain {
            self.module.require(Capability::StorageImageWriteWithoutFormat);
        }
        self.tables.stack.extend([call.handle.id, point.id, texel.id]);
        self.push_sample(sample);
        self.with_stack(start, |module, operands| {
            module.body.push_list(Opcode::ImageWrite, [], operands)
        });
        0
    }

    /// An instruction that gives a texel, with its operands on the stack from `start` on.
    pub(super) fn texel(&mut self, opcode: Opcode, ty: Type, start: usize) -> Id {
        let id = self.ty(ty);
        let texel = self.emit_stack(opcode, id, start);
        self.apply_marks(texel, opcode, ty);
        texel
    }

    /// The same for a sparse one: the texel goes to the `out` argument, and the result is the code
    /// of residency.
    pub(super) fn sparse_texel(&mut self, opcode: Opcode, call: &Call, start: usize) -> Id {
        self.module.require(Capability::SparseResidency);
        let target = call.place(0);
        let ty = target.swizzle.map_or(target.ty, |swizzle| target.ty.resized(swizzle.size()));
        let pair = self.pair_type([Type::INT, ty]);
        let pair = self.emit_stack(opcode, pair, start);
        let texel = self.extract(pair, ty, 1);
        self.store(target, texel);
        self.extract(pair, Type::INT, 0)
    }
}

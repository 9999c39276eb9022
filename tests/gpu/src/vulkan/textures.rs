//! Textures, images and samplers.

use ash::vk;
use chamfer::interface::{Resource, SampleType};
use chamfer::tree::{Dimension, Image, ImageKind, Scalar};

use super::device::GPU;
use super::resources::{Bound, FORMAT, bits};
use crate::Texture;
use crate::scene::{channels, words_of};

pub(super) const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// It repeats, and a comparison passes if the reference is no greater.
pub(super) fn sampler(is_filtered: bool, compares: bool) -> vk::Sampler {
    let (filter, between_levels) = match is_filtered {
        true => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        false => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
    };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(between_levels)
        .max_lod(vk::LOD_CLAMP_NONE)
        .compare_enable(compares)
        .compare_op(vk::CompareOp::LESS_OR_EQUAL);
    unsafe { GPU.device.create_sampler(&info, None) }.unwrap()
}

/// An image of floats that is `side` wide and high, for any use.
pub(super) fn square(side: usize, texels: &[[f32; 4]]) -> Bound {
    use vk::ImageUsageFlags as Usage;
    let usage = Usage::SAMPLED | Usage::STORAGE | Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT;
    let shape = Image {
        kind: ImageKind::Storage,
        dimension: Dimension::D2,
        texel: Scalar::Float,
        arrayed: false,
        multisampled: false,
        shadow: false,
    };
    let level = region(vk::ImageAspectFlags::COLOR, shape, 0, [side as u32, side as u32, 1]);
    let mut bound = create(shape, FORMAT, usage, &[level], &bits(texels));
    bound.image.sampler = sampler(false, false);
    bound
}

pub(super) fn upload(
    resource: &Resource,
    texture: &Texture,
    kind: vk::DescriptorType,
    is_for_hlsl: bool,
) -> Bound {
    use vk::ImageUsageFlags as Usage;
    let declared = resource.ty.image().expect("it is a texture or an image");
    // In HLSL, a 1D texture is a 2D one with one row.
    let shape = match declared.dimension {
        Dimension::D1 if is_for_hlsl => Image { dimension: Dimension::D2, ..declared },
        _ => declared,
    };
    let is_depth = resource.sample_type == Some(SampleType::Depth);
    let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    let mut bytes = Vec::new();
    let mut levels = Vec::new();
    for level in 0..texture.levels.len() {
        let size = texture.level_size(declared, level);
        levels.push(region(aspect, shape, level as u32, size).buffer_offset(bytes.len() as u64));
        bytes.extend(texture.bytes_for(resource, level));
    }
    let usage =
        if kind == vk::DescriptorType::STORAGE_IMAGE { Usage::STORAGE } else { Usage::SAMPLED };
    let mut bound = create(shape, format(resource), usage, &levels, &words_of(&bytes));
    bound.kind = kind;
    bound.image.sampler = sampler(texture.is_filtered, shape.shadow);
    bound
}

/// All of one level. The third of its sizes is its depth or its layers.
fn region(
    aspect_mask: vk::ImageAspectFlags,
    shape: Image,
    mip_level: u32,
    [width, height, third]: [u32; 3],
) -> vk::BufferImageCopy {
    let (depth, layer_count) =
        if shape.dimension == Dimension::D3 { (third, 1) } else { (1, third) };
    let layers =
        vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count };
    vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D {
        width,
        height,
        depth,
    })
}

/// An image that holds `words`, with its view, and the buffer through which they come and go.
fn create(
    shape: Image,
    format: vk::Format,
    usage: vk::ImageUsageFlags,
    levels: &[vk::BufferImageCopy],
    words: &[u32],
) -> Bound {
    let device = &GPU.device;
    let (image_type, view_type) = types(shape);
    let mut info = vk::ImageCreateInfo::default()
        .image_type(image_type)
        .format(format)
        .extent(levels[0].image_extent)
        .mip_levels(levels.len() as u32)
        .array_layers(levels[0].image_subresource.layer_count)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
    if shape.dimension == Dimension::Cube {
        info.flags = vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    let image = unsafe { device.create_image(&info, None) }.unwrap();
    let needs = unsafe { device.get_image_memory_requirements(image) };
    let memory = GPU.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL);
    unsafe { device.bind_image_memory(image, memory, 0) }.unwrap();

    let transfers = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
    let mut bound = Bound::buffer(words.len(), transfers).holding(words);
    let all = vk::ImageSubresourceRange {
        aspect_mask: levels[0].image_subresource.aspect_mask,
        level_count: vk::REMAINING_MIP_LEVELS,
        layer_count: vk::REMAINING_ARRAY_LAYERS,
        ..Default::default()
    };
    GPU.submit(|commands| unsafe {
        let ready = vk::ImageMemoryBarrier::default()
            .image(image)
            .new_layout(LAYOUT)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .subresource_range(all);
        let (stages, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        device.cmd_pipeline_barrier(commands, stages, stages, flags, &[], &[], &[ready]);
        device.cmd_copy_buffer_to_image(commands, bound.buffer.buffer, image, LAYOUT, levels);
    });
    let view = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(view_type)
        .format(format)
        .subresource_range(all);
    bound.image.image_view = unsafe { device.create_image_view(&view, None) }.unwrap();
    bound.image.image_layout = LAYOUT;
    bound.first_level = Some((image, levels[0]));
    bound
}

fn types(shape: Image) -> (vk::ImageType, vk::ImageViewType) {
    use vk::{ImageType as Whole, ImageViewType as View};
    match (shape.dimension, shape.arrayed) {
        (Dimension::D1, false) => (Whole::TYPE_1D, View::TYPE_1D),
        (Dimension::D1, true) => (Whole::TYPE_1D, View::TYPE_1D_ARRAY),
        (Dimension::D3, _) => (Whole::TYPE_3D, View::TYPE_3D),
        (Dimension::Cube, false) => (Whole::TYPE_2D, View::CUBE),
        (Dimension::Cube, true) => (Whole::TYPE_2D, View::CUBE_ARRAY),
        (_, false) => (Whole::TYPE_2D, View::TYPE_2D),
        (_, true) => (Whole::TYPE_2D, View::TYPE_2D_ARRAY),
    }
}

fn format(resource: &Resource) -> vk::Format {
    use vk::Format as F;
    match (resource.sample_type.expect("it has a sample type"), channels(resource)) {
        (SampleType::Depth, _) => F::D16_UNORM,
        (SampleType::Float, 1) => F::R32_SFLOAT,
        (SampleType::Sint, 1) => F::R32_SINT,
        (SampleType::Uint, 1) => F::R32_UINT,
        (SampleType::Float, _) => F::R32G32B32A32_SFLOAT,
        (SampleType::Sint, _) => F::R32G32B32A32_SINT,
        (SampleType::Uint, _) => F::R32G32B32A32_UINT,
    }
}

//! The textures, images and samplers of a [`Scene`](crate::Scene).

use ash::vk;
use chamfer::interface::{Resource, SampleType};
use chamfer::tree::{Dimension, Image};

use super::device::GPU;
use super::resources::Bound;
use crate::Texture;
use crate::scene::{channels, words_of};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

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

/// Uploads `texture`. The words of the result are a copy of its texels, which [`download`] renews.
pub(super) fn upload(
    resource: &Resource,
    texture: &Texture,
    kind: vk::DescriptorType,
    is_for_hlsl: bool,
) -> Bound {
    let declared = resource.ty.image().expect("it is a texture or an image");
    // In HLSL, a 1D texture is a 2D one with one row.
    let shape = match declared.dimension {
        Dimension::D1 if is_for_hlsl => Image { dimension: Dimension::D2, ..declared },
        _ => declared,
    };
    let is_depth = resource.sample_type == Some(SampleType::Depth);
    let aspect_mask =
        if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    let mut bytes = Vec::new();
    let mut regions = Vec::new();
    for level in 0..texture.levels.len() {
        let [width, height, third] = texture.level_size(declared, level);
        let (depth, layer_count) =
            if shape.dimension == Dimension::D3 { (third, 1) } else { (1, third) };
        let mip_level = level as u32;
        let layers =
            vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count };
        regions.push(
            vk::BufferImageCopy::default()
                .buffer_offset(bytes.len() as u64)
                .image_subresource(layers)
                .image_extent(vk::Extent3D { width, height, depth }),
        );
        bytes.extend(texture.bytes_for(resource, level));
    }
    let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
    let mut bound = Bound::buffer(bytes.len() / 4, usage).holding(&words_of(&bytes));
    let image = create(resource, shape, &regions, kind);
    let all = vk::ImageSubresourceRange {
        aspect_mask,
        level_count: vk::REMAINING_MIP_LEVELS,
        layer_count: vk::REMAINING_ARRAY_LAYERS,
        ..Default::default()
    };
    GPU.submit(|commands| unsafe {
        let ready = vk::ImageMemoryBarrier::default()
            .image(image)
            .new_layout(LAYOUT)
            .subresource_range(all);
        let (stages, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        GPU.device.cmd_pipeline_barrier(commands, stages, stages, flags, &[], &[], &[ready]);
        GPU.device.cmd_copy_buffer_to_image(commands, bound.buffer.buffer, image, LAYOUT, &regions);
    });
    let view = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(types(shape).1)
        .format(format(resource))
        .subresource_range(all);
    bound.kind = kind;
    bound.image = vk::DescriptorImageInfo {
        sampler: sampler(texture.is_filtered, shape.shadow),
        image_view: unsafe { GPU.device.create_image_view(&view, None) }.unwrap(),
        image_layout: LAYOUT,
    };
    bound.first_level = Some((image, regions[0]));
    bound
}

/// The words of a buffer, or of an image that [`upload`] has made.
pub(super) fn download(bound: &Bound) -> Vec<u32> {
    if let Some((image, region)) = bound.first_level {
        GPU.submit(|commands| unsafe {
            GPU.device.cmd_copy_image_to_buffer(
                commands,
                image,
                LAYOUT,
                bound.buffer.buffer,
                &[region],
            );
        });
    }
    bound.words()
}

fn create(
    resource: &Resource,
    shape: Image,
    levels: &[vk::BufferImageCopy],
    kind: vk::DescriptorType,
) -> vk::Image {
    use vk::ImageUsageFlags as Usage;
    let usage =
        if kind == vk::DescriptorType::STORAGE_IMAGE { Usage::STORAGE } else { Usage::SAMPLED };
    let mut info = vk::ImageCreateInfo::default()
        .image_type(types(shape).0)
        .format(format(resource))
        .extent(levels[0].image_extent)
        .mip_levels(levels.len() as u32)
        .array_layers(levels[0].image_subresource.layer_count)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    if shape.dimension == Dimension::Cube {
        info.flags = vk::ImageCreateFlags::CUBE_COMPATIBLE;
    }
    let image = unsafe { GPU.device.create_image(&info, None) }.unwrap();
    let (memory, _) = GPU.allocate(unsafe { GPU.device.get_image_memory_requirements(image) }.size);
    unsafe { GPU.device.bind_image_memory(image, memory, 0) }.unwrap();
    image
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

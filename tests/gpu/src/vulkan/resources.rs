//! Buffers, images and samplers, and the descriptors for them.

use ash::vk;

use super::acceleration::{self, Instance};
use super::device::GPU;

/// The width and the height of every image.
pub const SIDE: usize = 2;
pub(super) const FORMAT: vk::Format = vk::Format::R32G32B32A32_SFLOAT;

/// The texels of an image, row by row.
pub type Texels = [[f32; 4]; SIDE * SIDE];

/// What a descriptor stands for. Samplers take the nearest texel, and repeat.
#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    /// A uniform block.
    Uniforms(&'a [u32]),
    /// A storage block.
    Storage(&'a [u32]),
    /// A `samplerBuffer`.
    TexelBuffer(Texels),
    /// A `sampler2D`.
    Combined(Texels),
    /// A `texture2D`.
    Texture(Texels),
    /// A `sampler`.
    Sampler,
    /// An `image2D` in `rgba32f`.
    Image(Texels),
    /// The `subpassInput` whose index is the number of those before it.
    Attachment(Texels),
    /// An `accelerationStructureEXT`.
    AccelerationStructure(&'a [Instance<'a>]),
}

/// A resource on the device.
#[derive(Clone, Default)]
pub(super) struct Bound {
    pub kind: vk::DescriptorType,
    pub buffer: vk::DescriptorBufferInfo,
    texel_view: vk::BufferView,
    pub image: vk::DescriptorImageInfo,
    /// Of a texture that has a copy in the buffer.
    pub first_level: Option<(vk::Image, vk::BufferImageCopy)>,
    structure: vk::AccelerationStructureKHR,
    /// Where the host sees its words, in rows.
    rows: Vec<*mut [u32]>,
}

impl Bound {
    pub fn new(resource: &Resource<'_>) -> Self {
        use vk::DescriptorType as Kind;
        let bits =
            |texels: Texels| Vec::from_iter(texels.as_flattened().iter().map(|it| it.to_bits()));
        let (kind, words, bound) = match *resource {
            Resource::Uniforms(words) => {
                (Kind::UNIFORM_BUFFER, words.to_vec(), Self::data(words.len()))
            }
            Resource::Storage(words) => {
                (Kind::STORAGE_BUFFER, words.to_vec(), Self::data(words.len()))
            }
            Resource::TexelBuffer(texels) => {
                (Kind::UNIFORM_TEXEL_BUFFER, bits(texels), Self::data(4 * texels.len()))
            }
            Resource::Combined(texels) => {
                (Kind::COMBINED_IMAGE_SAMPLER, bits(texels), Self::image())
            }
            Resource::Texture(texels) => (Kind::SAMPLED_IMAGE, bits(texels), Self::image()),
            Resource::Sampler => (Kind::SAMPLER, Vec::new(), Self::image()),
            Resource::Image(texels) => (Kind::STORAGE_IMAGE, bits(texels), Self::image()),
            Resource::Attachment(texels) => (Kind::INPUT_ATTACHMENT, bits(texels), Self::image()),
            Resource::AccelerationStructure(instances) => {
                let structure = acceleration::top_level(instances);
                (
                    Kind::ACCELERATION_STRUCTURE_KHR,
                    Vec::new(),
                    Self { structure, ..Self::default() },
                )
            }
        };
        Self { kind, ..bound.holding(&words) }
    }

    pub fn holding(self, words: &[u32]) -> Self {
        let targets = self.rows.iter().flat_map(|&row| unsafe { &mut *row });
        targets.zip(words).for_each(|(target, word)| *target = *word);
        self
    }

    /// A buffer that a shader can read in every way.
    fn data(words: usize) -> Self {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER;
        let bound = Self::buffer(words, usage);
        let view = vk::BufferViewCreateInfo::default()
            .buffer(bound.buffer.buffer)
            .format(FORMAT)
            .range(vk::WHOLE_SIZE);
        Self { texel_view: unsafe { GPU.device.create_buffer_view(&view, None) }.unwrap(), ..bound }
    }

    pub fn buffer(words: usize, usage: vk::BufferUsageFlags) -> Self {
        let device = &GPU.device;
        let range = 4 * words as u64;
        let usage = usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let buffer = unsafe {
            device.create_buffer(&vk::BufferCreateInfo::default().size(range).usage(usage), None)
        }
        .unwrap();
        let (memory, start) =
            GPU.allocate(unsafe { device.get_buffer_memory_requirements(buffer) }.size);
        unsafe { device.bind_buffer_memory(buffer, memory, 0) }.unwrap();
        Self {
            buffer: vk::DescriptorBufferInfo { buffer, offset: 0, range },
            rows: vec![std::ptr::slice_from_raw_parts_mut(start, words)],
            ..Self::default()
        }
    }

    fn image() -> Self {
        use vk::ImageUsageFlags as Usage;
        let device = &GPU.device;
        let aspect_mask = vk::ImageAspectFlags::COLOR;
        let image_layout = vk::ImageLayout::GENERAL;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(vk::Extent3D { width: SIDE as u32, height: SIDE as u32, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::LINEAR)
            .usage(
                Usage::SAMPLED | Usage::STORAGE | Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT,
            );
        let image = unsafe { device.create_image(&info, None) }.unwrap();
        let (memory, start) =
            GPU.allocate(unsafe { device.get_image_memory_requirements(image) }.size);
        unsafe { device.bind_image_memory(image, memory, 0) }.unwrap();
        let all = vk::ImageSubresourceRange {
            aspect_mask,
            level_count: 1,
            layer_count: 1,
            ..Default::default()
        };
        let ready = vk::ImageMemoryBarrier::default()
            .image(image)
            .new_layout(image_layout)
            .subresource_range(all);
        GPU.submit(|commands| unsafe {
            let stages = vk::PipelineStageFlags::ALL_COMMANDS;
            device.cmd_pipeline_barrier(
                commands,
                stages,
                stages,
                vk::DependencyFlags::empty(),
                &[],
                &[],
                &[ready],
            );
        });

        let view =
            vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
        let image_view =
            unsafe { device.create_image_view(&view.format(FORMAT).subresource_range(all), None) }
                .unwrap();
        let sampler =
            unsafe { device.create_sampler(&vk::SamplerCreateInfo::default(), None) }.unwrap();
        let first = vk::ImageSubresource { aspect_mask, ..Default::default() };
        let pitch = unsafe { device.get_image_subresource_layout(image, first) }.row_pitch as usize;
        let rows = (0..SIDE).map(|row| {
            std::ptr::slice_from_raw_parts_mut(start.wrapping_byte_add(row * pitch), 4 * SIDE)
        });
        Self {
            image: vk::DescriptorImageInfo { sampler, image_view, image_layout },
            rows: rows.collect(),
            ..Self::default()
        }
    }

    pub fn words(&self) -> Vec<u32> {
        self.rows.iter().flat_map(|&row| unsafe { &*row }).copied().collect()
    }

    pub fn address(&self) -> u64 {
        unsafe {
            GPU.device.get_buffer_device_address(
                &vk::BufferDeviceAddressInfo::default().buffer(self.buffer.buffer),
            )
        }
    }
}

/// A set that has `bindings`, with its layout.
pub(super) fn descriptor_set(
    bindings: &[Vec<Bound>],
) -> (vk::DescriptorSetLayout, vk::DescriptorSet) {
    let device = &GPU.device;
    let taken = bindings.iter().zip(0..).filter(|(elements, _)| !elements.is_empty());
    let entries = Vec::from_iter(taken.map(|(elements, binding)| {
        let is_attachment = elements[0].kind == vk::DescriptorType::INPUT_ATTACHMENT;
        vk::DescriptorSetLayoutBinding::default()
            .binding(binding)
            .descriptor_type(elements[0].kind)
            .descriptor_count(elements.len() as u32)
            .stage_flags(if is_attachment {
                vk::ShaderStageFlags::FRAGMENT
            } else {
                vk::ShaderStageFlags::ALL
            })
    }));
    let size = |it: &vk::DescriptorSetLayoutBinding<'_>| vk::DescriptorPoolSize {
        ty: it.descriptor_type,
        descriptor_count: it.descriptor_count,
    };
    let sizes = Vec::from_iter(entries.iter().map(size));
    let (layout, set) = unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        let layouts = [device.create_descriptor_set_layout(&info, None).unwrap()];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
            None,
        );
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.unwrap())
            .set_layouts(&layouts);
        (layouts[0], device.allocate_descriptor_sets(&info).unwrap()[0])
    };
    for (elements, binding) in bindings.iter().zip(0..) {
        for (bound, element) in elements.iter().zip(0..) {
            // The kind says which of the four counts.
            let buffers = [bound.buffer];
            let images = [bound.image];
            let views = [bound.texel_view];
            let structures = [bound.structure];
            let mut structures = vk::WriteDescriptorSetAccelerationStructureKHR::default()
                .acceleration_structures(&structures);
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .dst_array_element(element);
            let mut write = write
                .descriptor_type(bound.kind)
                .buffer_info(&buffers)
                .image_info(&images)
                .texel_buffer_view(&views);
            if bound.kind == vk::DescriptorType::ACCELERATION_STRUCTURE_KHR {
                write = write.push_next(&mut structures);
            }
            unsafe { device.update_descriptor_sets(&[write], &[]) };
        }
    }
    (layout, set)
}

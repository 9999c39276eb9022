//! Buffers, images and samplers, and the descriptors for them.

use ash::vk;

use super::acceleration::{self, Instance};
use super::device::GPU;
use super::textures::{LAYOUT, sampler, square};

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
    /// Where the host sees the words of the buffer.
    mapped: Option<*mut [u32]>,
}

impl Bound {
    pub fn new(resource: &Resource<'_>) -> Self {
        use vk::DescriptorType as Kind;
        let (kind, bound) = match *resource {
            Resource::Uniforms(words) => (Kind::UNIFORM_BUFFER, Self::data(words)),
            Resource::Storage(words) => (Kind::STORAGE_BUFFER, Self::data(words)),
            Resource::TexelBuffer(texels) => {
                (Kind::UNIFORM_TEXEL_BUFFER, Self::data(&bits(&texels)))
            }
            Resource::Combined(texels) => (Kind::COMBINED_IMAGE_SAMPLER, square(SIDE, &texels)),
            Resource::Texture(texels) => (Kind::SAMPLED_IMAGE, square(SIDE, &texels)),
            Resource::Sampler => return Self::sampler(false, false),
            Resource::Image(texels) => (Kind::STORAGE_IMAGE, square(SIDE, &texels)),
            Resource::Attachment(texels) => (Kind::INPUT_ATTACHMENT, square(SIDE, &texels)),
            Resource::AccelerationStructure(instances) => {
                let structure = acceleration::top_level(instances);
                (Kind::ACCELERATION_STRUCTURE_KHR, Self { structure, ..Self::default() })
            }
        };
        Self { kind, ..bound }
    }

    pub fn sampler(is_filtered: bool, compares: bool) -> Self {
        let image = vk::DescriptorImageInfo::default().sampler(sampler(is_filtered, compares));
        Self { kind: vk::DescriptorType::SAMPLER, image, ..Self::default() }
    }

    pub fn holding(self, words: &[u32]) -> Self {
        let targets = unsafe { &mut *self.mapped.expect("it has a buffer") };
        targets[..words.len()].copy_from_slice(words);
        self
    }

    /// A buffer that a shader can read in every way.
    fn data(words: &[u32]) -> Self {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let bound = Self::buffer(words.len(), usage).holding(words);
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
        let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = GPU.allocate(unsafe { device.get_buffer_memory_requirements(buffer) }, shared);
        let start = unsafe { device.map_memory(memory, 0, range, Default::default()) }.unwrap();
        unsafe { device.bind_buffer_memory(buffer, memory, 0) }.unwrap();
        Self {
            buffer: vk::DescriptorBufferInfo { buffer, offset: 0, range },
            mapped: Some(std::ptr::slice_from_raw_parts_mut(start.cast(), words)),
            ..Self::default()
        }
    }

    /// The words of a buffer, or of the first level of an image.
    pub fn words(&self) -> Vec<u32> {
        if let Some((image, region)) = self.first_level {
            let buffer = self.buffer.buffer;
            GPU.submit(|commands| unsafe {
                GPU.device.cmd_copy_image_to_buffer(commands, image, LAYOUT, buffer, &[region]);
            });
        }
        unsafe { &*self.mapped.expect("it has a buffer") }.to_vec()
    }

    pub fn address(&self) -> u64 {
        unsafe {
            GPU.device.get_buffer_device_address(
                &vk::BufferDeviceAddressInfo::default().buffer(self.buffer.buffer),
            )
        }
    }
}

pub(super) fn bits(texels: &[[f32; 4]]) -> Vec<u32> {
    texels.as_flattened().iter().map(|it| it.to_bits()).collect()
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

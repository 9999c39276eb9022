//! Shadertoy's uniforms and channels, put where the reflection says.

use chamfer::Reflection;
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use wgpu::util::DeviceExt;
use wgpu::{AddressMode, BindingResource, BindingType, Device, FilterMode, Queue};

pub struct Inputs {
    pub size: [u32; 2],
    pub time: f32,
    pub channels: Vec<RgbaImage>,
}

impl Inputs {
    /// The one bind group, and its layout.
    pub fn bind(
        &self,
        device: &Device,
        queue: &Queue,
        reflection: &Reflection,
    ) -> (wgpu::BindGroup, wgpu::BindGroupLayout) {
        let buffer = reflection.default_block.as_ref().map(|block| {
            let contents = &self.uniforms(reflection, block.size);
            let usage = wgpu::BufferUsages::UNIFORM;
            (
                block.binding,
                device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents,
                    usage,
                }),
            )
        });
        let black = RgbaImage::new(1, 1);
        let views = Vec::from_iter(reflection.samplers.iter().map(|it| {
            let channel = it
                .name
                .strip_prefix("iChannel")
                .and_then(|it| self.channels.get(it.parse::<usize>().ok()?));
            upload(device, queue, channel.unwrap_or(&black))
        }));
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let uniform = BindingType::Buffer {
            ty: Default::default(),
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: Default::default(),
            multisampled: false,
        };
        let filtering = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let mut bound = Vec::from_iter(
            buffer.iter().map(|(binding, it)| (*binding, uniform, it.as_entire_binding())),
        );
        for (it, view) in reflection.samplers.iter().zip(&views) {
            bound.extend(
                it.binding.map(|binding| (binding, texture, BindingResource::TextureView(view))),
            );
            bound.extend(
                it.sampler
                    .map(|slot| (slot.binding, filtering, BindingResource::Sampler(&sampler))),
            );
        }
        group(device, bound)
    }

    /// The bytes of the default block. What is not written here is right as zero.
    fn uniforms(&self, reflection: &Reflection, size: u32) -> Vec<u8> {
        let floats = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|it| it.to_le_bytes()));
        let resolution = |width: u32, height: u32| floats(&[width as f32, height as f32, 1.0]);
        let mut bytes = vec![0; size as usize];
        for uniform in &reflection.uniforms {
            let elements = match uniform.name.as_str() {
                "iResolution" => vec![resolution(self.size[0], self.size[1])],
                "iChannelResolution[0]" => self
                    .channels
                    .iter()
                    .take(4)
                    .map(|it| resolution(it.width(), it.height()))
                    .collect(),
                "iTime" => vec![floats(&[self.time])],
                "iTimeDelta" => vec![floats(&[1.0 / 60.0])],
                "iFrameRate" => vec![floats(&[60.0])],
                "iSampleRate" => vec![floats(&[44100.0])],
                "iFrame" => vec![((self.time * 60.0) as i32).to_le_bytes().into()],
                _ => continue,
            };
            for (index, element) in (0..).zip(elements) {
                let at = uniform.offset.expect("it lies in the default block")
                    + index * uniform.array_stride;
                bytes[at as usize..][..element.len()].copy_from_slice(&element);
            }
        }
        bytes
    }
}

fn group(
    device: &Device,
    bound: Vec<(u32, BindingType, BindingResource<'_>)>,
) -> (wgpu::BindGroup, wgpu::BindGroupLayout) {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries = bound.iter().map(|&(binding, ty, _)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty,
        count: None,
    });
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &Vec::from_iter(entries),
    });
    let entries = &Vec::from_iter(
        bound.into_iter().map(|(binding, _, resource)| wgpu::BindGroupEntry { binding, resource }),
    );
    (
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries,
        }),
        layout,
    )
}

/// `image` with its mipmaps.
fn upload(device: &Device, queue: &Queue, image: &RgbaImage) -> wgpu::TextureView {
    let (width, height) = image.dimensions();
    let mip_level_count = width.max(height).ilog2() + 1;
    let level = |level: u32| {
        resize(image, (width >> level).max(1), (height >> level).max(1), FilterType::Triangle)
    };
    let bytes = Vec::from_iter((0..mip_level_count).flat_map(|it| level(it).into_raw()));
    let descriptor = crate::render::texture([width, height], wgpu::TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::TextureDescriptor { mip_level_count, ..descriptor };
    device
        .create_texture_with_data(queue, &descriptor, Default::default(), &bytes)
        .create_view(&Default::default())
}

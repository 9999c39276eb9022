//! Bind groups, as a host makes them from the reflection.

use std::collections::BTreeMap;

use chamfer::dialect::Stage;
use chamfer::dialect::StageSet;
use chamfer::interface::{Block, Reflection, Resource, SampleType, Slot};
use chamfer::tree::{Dimension, Image, ImageKind, Qualifiers};
use wgpu::util::DeviceExt;
use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureSampleType, TextureViewDimension};

use super::gpu;
use crate::scene::{Scene, Texture, channels};

/// Room for the counters of one binding, which start at zero.
const COUNTER_BYTES: usize = 64;

pub(super) struct Bound {
    pub layout: wgpu::PipelineLayout,
    pub groups: Vec<wgpu::BindGroup>,
    /// The buffer of each storage block and atomic counter.
    pub storage: Vec<(String, wgpu::Buffer)>,
    pub images: Vec<(String, wgpu::Texture)>,
}

enum Object {
    Buffer(wgpu::Buffer),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

#[derive(Default)]
struct Entries {
    by_slot: BTreeMap<(u32, u32), (ShaderStages, BindingType, Object)>,
    storage: Vec<(String, wgpu::Buffer)>,
    images: Vec<(String, wgpu::Texture)>,
}

impl Bound {
    pub fn new(reflection: &Reflection, scene: &Scene) -> Self {
        let mut entries = Entries::default();
        entries.add_default_block(reflection, scene);
        reflection
            .uniform_blocks
            .iter()
            .for_each(|it| entries.add_block(it, BufferBindingType::Uniform, scene));
        for block in &reflection.storage_blocks {
            let read_only = block.qualifiers.contains(Qualifiers::READONLY);
            entries.add_block(block, BufferBindingType::Storage { read_only }, scene);
        }
        for it in &reflection.atomic_counters {
            let slot = slots(it.group, it.binding, &[])[0];
            let ty = BufferBindingType::Storage { read_only: false };
            entries.add_buffer(&it.name, slot, visibility(it.stages), ty, &[0; COUNTER_BYTES]);
        }
        reflection
            .samplers
            .iter()
            .chain(&reflection.images)
            .for_each(|it| entries.add_textures(it, scene));
        let count = entries.by_slot.keys().last().map_or(0, |(group, _)| group + 1);
        let (layouts, groups): (Vec<_>, Vec<_>) =
            (0..count).map(|group| entries.group(group)).unzip();
        let bind_group_layouts = &Vec::from_iter(layouts.iter().map(Some));
        let layout = gpu().0.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        });
        Self { layout, groups, storage: entries.storage, images: entries.images }
    }
}

fn visibility(stages: StageSet) -> ShaderStages {
    let flag = |stage| match stage {
        Stage::Vertex => ShaderStages::VERTEX,
        Stage::Fragment => ShaderStages::FRAGMENT,
        _ => ShaderStages::COMPUTE,
    };
    stages.iter().fold(ShaderStages::NONE, |all, stage| all | flag(stage))
}

/// Where each element of a resource goes.
fn slots(group: Option<u32>, binding: Option<u32>, elements: &[u32]) -> Vec<Slot> {
    let bindings = binding.into_iter().chain(elements.iter().copied().skip(1));
    bindings.map(|binding| Slot { group: group.expect("it has a group"), binding }).collect()
}

impl Entries {
    fn add_default_block(&mut self, reflection: &Reflection, scene: &Scene) {
        let Some((block, bytes)) =
            reflection.default_block.as_ref().zip(scene.default_block(reflection))
        else {
            return;
        };
        let slot = Slot { group: block.group, binding: block.binding };
        let stages = ShaderStages::VERTEX_FRAGMENT;
        self.add_buffer(
            "",
            slot,
            stages | ShaderStages::COMPUTE,
            BufferBindingType::Uniform,
            &bytes,
        );
    }

    fn add_block(&mut self, block: &Block, ty: BufferBindingType, scene: &Scene) {
        let slots = slots(block.group, block.binding, &block.element_bindings);
        for (slot, bytes) in slots.into_iter().zip(&scene.blocks[&block.name]) {
            self.add_buffer(&block.name, slot, visibility(block.stages), ty, bytes);
        }
    }

    /// Counters and blocks may share buffers, so `slot` may have one already.
    fn add_buffer(
        &mut self,
        name: &str,
        slot: Slot,
        stages: ShaderStages,
        ty: BufferBindingType,
        contents: &[u8],
    ) {
        let (_, _, object) = self.by_slot.entry((slot.group, slot.binding)).or_insert_with(|| {
            let usage = wgpu::BufferUsages::UNIFORM
                | wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_SRC;
            let buffer = gpu().0.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            });
            (
                stages,
                BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                Object::Buffer(buffer),
            )
        });
        if let (Object::Buffer(buffer), BufferBindingType::Storage { .. }) = (object, ty) {
            self.storage.push((name.into(), buffer.clone()));
        }
    }

    fn add_textures(&mut self, resource: &Resource, scene: &Scene) {
        let mut add = |slot: Slot, (ty, object)| {
            let earlier = self
                .by_slot
                .insert((slot.group, slot.binding), (visibility(resource.stages), ty, object));
            assert!(earlier.is_none(), "`{}` meets another resource at {slot:?}", resource.name);
        };
        for (element, slot) in
            (0..).zip(slots(resource.group, resource.binding, &resource.element_bindings))
        {
            let Some(image) = resource.ty.image() else {
                add(slot, sampler(true, resource.sample_type == Some(SampleType::Depth)));
                continue;
            };
            let given = &scene.textures[&resource.name][element as usize];
            let (ty, view) = texture(resource, image, given);
            if image.kind == ImageKind::Storage {
                self.images.push((resource.name.clone(), view.texture().clone()));
            }
            add(slot, (ty, Object::View(view)));
            if let Some(first) = resource.sampler {
                let slot = Slot { binding: first.binding + element, ..first };
                add(slot, sampler(resource.filtered && given.is_filtered, image.shadow));
            }
        }
    }

    fn group(&self, group: u32) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let members = self.by_slot.range((group, 0)..(group + 1, 0));
        let (described, bound): (Vec<_>, Vec<_>) = members
            .map(|(&(_, binding), &(visibility, ty, ref object))| {
                let resource = match object {
                    Object::Buffer(buffer) => buffer.as_entire_binding(),
                    Object::View(view) => wgpu::BindingResource::TextureView(view),
                    Object::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                };
                (
                    wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                    wgpu::BindGroupEntry { binding, resource },
                )
            })
            .unzip();
        let layout = gpu().0.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &described,
        });
        let group = gpu().0.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &bound,
        });
        (layout, group)
    }
}

fn sampler(is_filtered: bool, compares: bool) -> (BindingType, Object) {
    use wgpu::{AddressMode::Repeat, FilterMode, MipmapFilterMode, SamplerBindingType};
    let (filter, mipmap_filter, ty) = match is_filtered {
        true => (FilterMode::Linear, MipmapFilterMode::Linear, SamplerBindingType::Filtering),
        false => (FilterMode::Nearest, MipmapFilterMode::Nearest, SamplerBindingType::NonFiltering),
    };
    let sampler = gpu().0.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: Repeat,
        address_mode_v: Repeat,
        address_mode_w: Repeat,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        compare: compares.then_some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    });
    (
        BindingType::Sampler(if compares { SamplerBindingType::Comparison } else { ty }),
        Object::Sampler(sampler),
    )
}

/// The format of a texture or an image, and how it is bound.
fn binding_type(
    resource: &Resource,
    is_storage: bool,
    view_dimension: TextureViewDimension,
) -> (wgpu::TextureFormat, BindingType) {
    use wgpu::StorageTextureAccess::*;
    use wgpu::TextureFormat::*;
    let filterable = resource.filtered;
    let (formats, sample_type) = match resource.sample_type.expect("a texture has a sample type") {
        SampleType::Float => ([R32Float, Rgba32Float], TextureSampleType::Float { filterable }),
        SampleType::Depth => ([Depth16Unorm; 2], TextureSampleType::Depth),
        SampleType::Sint => ([R32Sint, Rgba32Sint], TextureSampleType::Sint),
        SampleType::Uint => ([R32Uint, Rgba32Uint], TextureSampleType::Uint),
    };
    let format = formats[channels(resource) / 4];
    if !is_storage {
        return (format, BindingType::Texture { sample_type, view_dimension, multisampled: false });
    }
    let access = match resource.qualifiers {
        stated if stated.contains(Qualifiers::READONLY) => ReadOnly,
        stated if stated.contains(Qualifiers::WRITEONLY) => WriteOnly,
        _ => ReadWrite,
    };
    (format, BindingType::StorageTexture { access, format, view_dimension })
}

fn texture(resource: &Resource, image: Image, given: &Texture) -> (BindingType, wgpu::TextureView) {
    use wgpu::TextureUsages as Usages;
    let is_storage = image.kind == ImageKind::Storage;
    let view_dimension = match (image.dimension, image.arrayed) {
        (Dimension::D3, _) => TextureViewDimension::D3,
        (Dimension::Cube, _) if is_storage => TextureViewDimension::D2Array,
        (Dimension::Cube, false) => TextureViewDimension::Cube,
        (Dimension::Cube, true) => TextureViewDimension::CubeArray,
        (_, false) => TextureViewDimension::D2,
        (_, true) => TextureViewDimension::D2Array,
    };
    let (format, ty) = binding_type(resource, is_storage, view_dimension);
    let [width, height, depth_or_array_layers] = given.size;
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: given.levels.len() as u32,
        sample_count: 1,
        dimension: view_dimension.compatible_texture_dimension(),
        format,
        usage: if is_storage {
            Usages::STORAGE_BINDING | Usages::COPY_SRC
        } else {
            Usages::TEXTURE_BINDING
        },
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let bytes =
        Vec::from_iter((0..given.levels.len()).flat_map(|level| given.bytes_for(resource, level)));
    let texture = gpu().0.create_texture_with_data(
        &gpu().1,
        &descriptor,
        wgpu::util::TextureDataOrder::MipMajor,
        &bytes,
    );
    let view = texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(view_dimension),
        ..Default::default()
    });
    (ty, view)
}

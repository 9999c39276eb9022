//! One triangle that covers the picture.

use chamfer::{Stage, Translation};
use image::RgbaImage;
use wgpu::{BufferUsages, Device, Queue, TextureUsages};

use crate::Result;
use crate::inputs::Inputs;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn texture(
    [width, height]: [u32; 2],
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

/// The first row is that where `gl_FragCoord.y` is least.
pub fn render(translation: &Translation, inputs: &Inputs) -> Result<RgbaImage> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let (group, layout) = inputs.bind(&device, &queue, &translation.reflection);
    let target = device.create_texture(&texture(
        inputs.size,
        TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
    ));
    let view = &target.create_view(&Default::default());
    let attachment = wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline(&device, translation, &layout));
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    download(&device, &queue, &target)
}

fn pipeline(
    device: &Device,
    translation: &Translation,
    group: &wgpu::BindGroupLayout,
) -> wgpu::RenderPipeline {
    let [vertex, fragment] = [Stage::Vertex, Stage::Fragment].map(|stage| {
        let source =
            wgpu::ShaderSource::Wgsl(translation.text(stage).expect("both stages are WGSL").into());
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    });
    let layout =
        wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(group)], ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module: &vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &fragment,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn download(device: &Device, queue: &Queue, texture: &wgpu::Texture) -> Result<RgbaImage> {
    let width = texture.width();
    let height = texture.height();
    let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let size = u64::from(stride * height);
    let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |_| {});
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let bytes = buffer.get_mapped_range(..)?;
    let pixels =
        bytes.chunks(stride as usize).flat_map(|row| &row[..4 * width as usize]).copied().collect();
    Ok(RgbaImage::from_raw(width, height, pixels).expect("each pixel has four bytes"))
}

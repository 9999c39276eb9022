//! Draw calls, and the pixels that they leave.

use chamfer::dialect::Stage;
use chamfer::tree::Scalar;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, VertexFormat};

use super::bindings::Bound;
use super::{Program, gpu, texels};
use crate::scene::Attribute;
use crate::{Image, Scene};

const FORMAT: TextureFormat = TextureFormat::Rgba32Float;

impl Program {
    /// Draws `scene` to one pixel without a depth buffer.
    ///
    /// # Errors
    /// With what wgpu has against that.
    pub fn draw_without_depth(mut self, scene: &Scene) -> Result<Image, String> {
        self.has_depth_buffer = false;
        let scope = gpu().0.push_error_scope(wgpu::ErrorFilter::Validation);
        let image = self.draw(scene, 1, 1).remove(0);
        pollster::block_on(scope.pop()).map_or(Ok(image), |error| Err(error.to_string()))
    }

    /// Draws `scene` into `targets` targets of floats, which are `size` wide and high.
    ///
    /// A host that flips the picture with `positionFlip` gets OpenGL's order of rows, and the other
    /// winding.
    pub fn draw(&self, scene: &Scene, targets: u32, size: u32) -> Vec<Image> {
        let (device, queue) = &gpu();
        let is_flipped = scene.is_flipped();
        let bound = Bound::new(&self.reflection, scene);
        let vertices = scene.interleaved(&self.reflection);
        let attributes = Vec::from_iter(vertices.attributes.iter().map(attribute));
        let buffer_layout = wgpu::VertexBufferLayout {
            array_stride: vertices.stride.into(),
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &attributes,
        };
        let pipeline = self.with_constants(scene, Stage::Vertex, |vertex| {
            self.with_constants(scene, Stage::Fragment, |fragment| {
                self.pipeline(&bound, buffer_layout, [vertex, fragment], targets, is_flipped)
            })
        });
        let indices = scene.indices(&self.reflection);
        let indices =
            buffer(&Vec::from_iter(indices.flat_map(u32::to_ne_bytes)), BufferUsages::INDEX);
        let textures = Vec::from_iter((0..targets).map(|_| texture(size, FORMAT)));
        let views =
            Vec::from_iter(textures.iter().map(|texture| texture.create_view(&Default::default())));
        let [r, g, b, a] = Image::BACKGROUND.map(f64::from);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
            store: wgpu::StoreOp::Store,
        };
        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        };
        let color_attachments = &Vec::from_iter(views.iter().map(attachment));
        let depth = texture(size, TextureFormat::Depth32Float).create_view(&Default::default());
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: None,
            stencil_ops: None,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            depth_stencil_attachment: self.has_depth_buffer.then_some(depth),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        (0..).zip(&bound.groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        if !attributes.is_empty() {
            pass.set_vertex_buffer(0, buffer(&vertices.bytes, BufferUsages::VERTEX).slice(..));
        }
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..scene.vertices, 0, 0..1);
        drop(pass);
        queue.submit([encoder.finish()]);
        textures.iter().map(|texture| read(texture, is_flipped)).collect()
    }

    fn pipeline(
        &self,
        bound: &Bound,
        vertices: wgpu::VertexBufferLayout<'_>,
        [vertex, fragment]: [wgpu::PipelineCompilationOptions<'_>; 2],
        targets: u32,
        is_flipped: bool,
    ) -> wgpu::RenderPipeline {
        let front_face = if is_flipped { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
        gpu().0.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&bound.layout),
            vertex: wgpu::VertexState {
                module: &self.modules[&Stage::Vertex],
                entry_point: Some(&self.reflection.entry_points[&Stage::Vertex]),
                compilation_options: vertex,
                buffers: &[(vertices.array_stride > 0).then_some(vertices)],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.modules[&Stage::Fragment],
                entry_point: Some(&self.reflection.entry_points[&Stage::Fragment]),
                compilation_options: fragment,
                targets: &vec![Some(FORMAT.into()); targets as usize],
            }),
            primitive: wgpu::PrimitiveState { front_face, ..Default::default() },
            // A shader that writes its depth needs such a target.
            depth_stencil: self.has_depth_buffer.then_some(wgpu::DepthStencilState {
                format: TextureFormat::Depth32Float,
                depth_write_enabled: Some(false),
                depth_compare: Some(wgpu::CompareFunction::Always),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn attribute(attribute: &Attribute) -> wgpu::VertexAttribute {
    use VertexFormat::*;
    let formats = match attribute.scalar {
        Scalar::Int => [Sint32, Sint32x2, Sint32x3, Sint32x4],
        Scalar::Uint => [Uint32, Uint32x2, Uint32x3, Uint32x4],
        _ => [Float32, Float32x2, Float32x3, Float32x4],
    };
    wgpu::VertexAttribute {
        format: formats[attribute.components - 1],
        offset: attribute.offset.into(),
        shader_location: attribute.location,
    }
}

fn buffer(contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    gpu().0.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
}

fn texture(size: u32, format: TextureFormat) -> wgpu::Texture {
    gpu().0.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn read(texture: &wgpu::Texture, is_flipped: bool) -> Image {
    Image::from_words(&texels(texture), texture.width() as usize, is_flipped)
}

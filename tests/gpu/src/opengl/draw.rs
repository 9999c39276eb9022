//! Draw calls, and the pixels that they leave.

use glow::HasContext;

use super::{Driver, Program};
use crate::Image;

/// One draw call into new floating-point targets. The default is one triangle into one target of 4
/// by 4.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// Such as [`TRIANGLES`](super::TRIANGLES). A patch has three vertices.
    pub mode: u32,
    /// The first vertex.
    pub first: i32,
    /// How many vertices.
    pub vertices: i32,
    /// How many instances.
    pub instances: i32,
    /// How many colour attachments.
    pub targets: u32,
    /// Their width and height.
    pub size: i32,
    /// How many layers each has.
    pub layers: i32,
    /// How many clip distances are enabled.
    pub clip_distances: u32,
}

impl Default for Draw {
    fn default() -> Self {
        Self {
            mode: glow::TRIANGLES,
            first: 0,
            vertices: 3,
            instances: 1,
            targets: 1,
            size: 4,
            layers: 1,
            clip_distances: 0,
        }
    }
}

impl Program {
    /// The one colour of the default [`Draw`].
    #[track_caller]
    pub fn color(&self) -> [f32; 4] {
        self.draw(Draw::default())[0].color()
    }

    /// The image of each layer of each target.
    #[track_caller]
    pub fn draw(&self, draw: Draw) -> Vec<Image> {
        let gl = self.context.current();
        let attachments =
            Vec::from_iter((0..draw.targets).map(|target| glow::COLOR_ATTACHMENT0 + target));
        let mut targets = Vec::new();
        unsafe {
            gl.active_texture(glow::TEXTURE0);
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            for &attachment in &attachments {
                let target = gl.create_texture().unwrap();
                gl.bind_texture(glow::TEXTURE_2D_ARRAY, Some(target));
                gl.tex_storage_3d(
                    glow::TEXTURE_2D_ARRAY,
                    1,
                    glow::RGBA32F,
                    draw.size,
                    draw.size,
                    draw.layers,
                );
                gl.bind_texture(glow::TEXTURE_2D_ARRAY, None);
                gl.framebuffer_texture(glow::FRAMEBUFFER, attachment, Some(target), 0);
                targets.extend((0..draw.layers).map(|layer| (target, layer)));
            }
            gl.draw_buffers(&attachments);
            (0..draw.targets).for_each(|target| {
                gl.clear_buffer_f32_slice(glow::COLOR, target, &Image::BACKGROUND)
            });
            if self.driver == Driver::Gl {
                gl.enable(glow::PROGRAM_POINT_SIZE);
            }
            (0..draw.clip_distances)
                .for_each(|distance| gl.enable(glow::CLIP_DISTANCE0 + distance));
            gl.viewport(0, 0, draw.size, draw.size);
            gl.draw_arrays_instanced(draw.mode, draw.first, draw.vertices, draw.instances);
        }
        let images =
            targets.into_iter().map(|(target, layer)| read(gl, target, layer, draw.size)).collect();
        assert_eq!(
            unsafe { gl.get_error() },
            glow::NO_ERROR,
            "OpenGL refused an input or the draw call"
        );
        images
    }
}

fn read(gl: &glow::Context, target: glow::Texture, layer: i32, size: i32) -> Image {
    let mut bytes = vec![0; (size * size) as usize * size_of::<[f32; 4]>()];
    unsafe {
        gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
        gl.framebuffer_texture_layer(
            glow::READ_FRAMEBUFFER,
            glow::COLOR_ATTACHMENT0,
            Some(target),
            0,
            layer,
        );
        gl.read_pixels(
            0,
            0,
            size,
            size,
            glow::RGBA,
            glow::FLOAT,
            glow::PixelPackData::Slice(Some(&mut bytes)),
        );
    }
    let components =
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)));
    Image { width: size as usize, pixels: components.as_chunks().0.to_vec() }
}

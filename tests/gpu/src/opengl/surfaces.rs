//! Textures and buffers that keep what draws leave in them.

use chamfer::tree::LayoutKey;
use glow::HasContext;

use super::Program;
use crate::scene::words_of;

/// The width and height of a [`Surface`].
const SIDE: i32 = 4;

/// A texture that a program can draw to, or bind as an image.
pub struct Surface {
    texture: glow::Texture,
    /// The words in a texel.
    words: usize,
}

/// A buffer of words.
pub struct Words {
    buffer: glow::Buffer,
    count: usize,
}

/// OpenGL's name for a format, and the layout and the type of its texels in memory.
fn describe(format: LayoutKey) -> [u32; 3] {
    use glow::*;
    match format {
        LayoutKey::Rgba8 => [RGBA8, RGBA, UNSIGNED_BYTE],
        LayoutKey::Rgba8i => [RGBA8I, RGBA_INTEGER, BYTE],
        LayoutKey::Rgba8ui => [RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE],
        LayoutKey::R32f => [R32F, RED, FLOAT],
        LayoutKey::R32i => [R32I, RED_INTEGER, INT],
        LayoutKey::R32ui => [R32UI, RED_INTEGER, UNSIGNED_INT],
        LayoutKey::Rgba32f => [RGBA32F, RGBA, FLOAT],
        LayoutKey::Rgba32ui => [RGBA32UI, RGBA_INTEGER, UNSIGNED_INT],
        _ => panic!("the harness has no surface of `{}`", format.name()),
    }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

impl Program {
    /// A surface whose memory holds `texels`.
    pub fn surface(&self, format: LayoutKey, texels: &[u32]) -> Surface {
        let gl = self.context.current();
        let words = if matches!(format, LayoutKey::Rgba32f | LayoutKey::Rgba32ui) { 4 } else { 1 };
        assert_eq!(texels.len(), words * (SIDE * SIDE) as usize);
        let [stored, layout, ty] = describe(format);
        let bytes = bytes_of(texels);
        let data = glow::PixelUnpackData::Slice(Some(&bytes));
        unsafe {
            let texture = gl.create_texture().unwrap();
            gl.active_texture(glow::TEXTURE0);
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            gl.tex_storage_2d(glow::TEXTURE_2D, 1, stored, SIDE, SIDE);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
            }
            gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, SIDE, SIDE, layout, ty, data);
            Surface { texture, words }
        }
    }

    /// Binds `surface` to an image unit, as a `format` of its size.
    pub fn bind_image(&self, unit: u32, surface: &Surface, format: LayoutKey) {
        let gl = self.context.current();
        let (texture, [format, ..]) = (Some(surface.texture), describe(format));
        unsafe { gl.bind_image_texture(unit, texture, 0, false, 0, glow::READ_WRITE, format) };
    }

    /// Draws one triangle to `surfaces`, each after its location, and waits for what it stores.
    #[track_caller]
    pub fn draw_to(&self, surfaces: &[(u32, &Surface)]) {
        let gl = self.context.current();
        let mut buffers = Vec::new();
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            for &(location, surface) in surfaces {
                let attachment = glow::COLOR_ATTACHMENT0 + location;
                gl.framebuffer_texture(glow::FRAMEBUFFER, attachment, Some(surface.texture), 0);
                buffers.resize(buffers.len().max(location as usize + 1), glow::NONE);
                buffers[location as usize] = attachment;
            }
            gl.draw_buffers(&buffers);
            gl.viewport(0, 0, SIDE, SIDE);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.memory_barrier(glow::ALL_BARRIER_BITS);
            assert_eq!(gl.get_error(), glow::NO_ERROR, "OpenGL refused the draw call");
        }
    }

    /// The memory of `surface`.
    #[track_caller]
    pub fn texels(&self, surface: &Surface) -> Vec<u32> {
        const AREA: usize = (SIDE * SIDE) as usize;
        let format = if surface.words == 1 { LayoutKey::R32ui } else { LayoutKey::Rgba32ui };
        let copy = self.surface(format, &vec![0; AREA * surface.words]).texture;
        let gl = self.context.current();
        let mut bytes = vec![0; AREA * size_of::<[u32; 4]>()];
        let (from, plain) = (surface.texture, glow::TEXTURE_2D);
        unsafe {
            gl.copy_image_sub_data(from, plain, 0, 0, 0, 0, copy, plain, 0, 0, 0, 0, SIDE, SIDE, 1);
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            gl.framebuffer_texture(glow::READ_FRAMEBUFFER, glow::COLOR_ATTACHMENT0, Some(copy), 0);
            let data = glow::PixelPackData::Slice(Some(&mut bytes));
            gl.read_pixels(0, 0, SIDE, SIDE, glow::RGBA_INTEGER, glow::UNSIGNED_INT, data);
            assert_eq!(gl.get_error(), glow::NO_ERROR, "OpenGL refused to read the surface");
        }
        words_of(&bytes).chunks(4).flat_map(|texel| &texel[..surface.words]).copied().collect()
    }

    /// Has the driver blend by `equation`.
    pub fn blend(&self, equation: u32) {
        let gl = self.context.current();
        unsafe {
            gl.enable(glow::BLEND);
            gl.blend_equation(equation);
        }
    }

    /// Draws red on a black target of `samples` samples. Returns how many of a pixel's are covered.
    #[track_caller]
    pub fn covered_samples(&self, samples: i32) -> u32 {
        let resolved = self.surface(LayoutKey::Rgba8, &[0; (SIDE * SIDE) as usize]);
        let gl = self.context.current();
        let color = glow::COLOR_ATTACHMENT0;
        unsafe {
            let target = Some(gl.create_renderbuffer().unwrap());
            gl.bind_renderbuffer(glow::RENDERBUFFER, target);
            gl.renderbuffer_storage_multisample(
                glow::RENDERBUFFER,
                samples,
                glow::RGBA8,
                SIDE,
                SIDE,
            );
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, color, glow::RENDERBUFFER, target);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
            gl.viewport(0, 0, SIDE, SIDE);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            gl.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(gl.create_framebuffer().unwrap()));
            gl.framebuffer_texture(glow::DRAW_FRAMEBUFFER, color, Some(resolved.texture), 0);
            let mask = glow::COLOR_BUFFER_BIT;
            gl.blit_framebuffer(0, 0, SIDE, SIDE, 0, 0, SIDE, SIDE, mask, glow::NEAREST);
        }
        let [red, ..] = self.texels(&resolved)[0].to_ne_bytes();
        (f32::from(red) / 255.0 * samples as f32).round() as u32
    }

    /// A storage buffer at `binding`.
    pub fn storage_words(&self, binding: u32, words: &[u32]) -> Words {
        self.indexed_buffer(glow::SHADER_STORAGE_BUFFER, binding, words)
    }

    fn indexed_buffer(&self, target: u32, index: u32, words: &[u32]) -> Words {
        let buffer = self.buffer(target, &bytes_of(words));
        unsafe { self.context.current().bind_buffer_base(target, index, Some(buffer)) };
        Words { buffer, count: words.len() }
    }

    /// Starts the driver's transform feedback of points, into `buffers` that start as `words`. It
    /// links the program again, to capture `varyings`.
    #[track_caller]
    pub fn begin_feedback(&self, varyings: &[&str], buffers: u32, words: &[u32]) -> Vec<Words> {
        let buffer = |index| self.indexed_buffer(glow::TRANSFORM_FEEDBACK_BUFFER, index, words);
        let buffers = (0..buffers).map(buffer).collect();
        let gl = self.context.current();
        unsafe {
            gl.transform_feedback_varyings(self.program, varyings, glow::INTERLEAVED_ATTRIBS);
            gl.link_program(self.program);
            let log = gl.get_program_info_log(self.program);
            assert!(gl.get_program_link_status(self.program), "{log}");
            gl.begin_transform_feedback(glow::POINTS);
        }
        buffers
    }

    /// Ends what [`begin_feedback`](Self::begin_feedback) has started.
    pub fn end_feedback(&self) {
        unsafe { self.context.current().end_transform_feedback() };
    }

    /// What `words` holds now.
    pub fn read_words(&self, words: &Words) -> Vec<u32> {
        let gl = self.context.current();
        let target = glow::COPY_READ_BUFFER;
        let length = words.count * size_of::<u32>();
        unsafe {
            gl.memory_barrier(glow::ALL_BARRIER_BITS);
            gl.bind_buffer(target, Some(words.buffer));
            let start = gl.map_buffer_range(target, 0, length as i32, glow::MAP_READ_BIT);
            assert!(!start.is_null(), "OpenGL refused to map the buffer");
            let read = words_of(std::slice::from_raw_parts(start, length));
            gl.unmap_buffer(target);
            read
        }
    }
}

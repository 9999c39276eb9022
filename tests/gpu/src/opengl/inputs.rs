//! Uniforms, blocks, textures and attributes. A name must be in the reflection, but the driver may have dropped it.

use chamfer::tree::{Dimension, Scalar, Type};
use glow::HasContext;

use super::Program;

fn bytes<const N: usize>(vectors: &[[f32; N]]) -> Vec<u8> {
    vectors.as_flattened().iter().flat_map(|value| value.to_ne_bytes()).collect()
}

impl Program {
    /// The type and location of a uniform, or of the array from `name[3]` on.
    #[track_caller]
    fn find_uniform(&self, name: &str) -> (Type, Option<glow::UniformLocation>) {
        let found = self.reflection.uniforms.iter().find_map(|it| {
            let rest = name.strip_prefix(it.name.strip_suffix("[0]").unwrap_or(&it.name))?;
            let output_name = it.output_name.strip_suffix("[0]").unwrap_or(&it.output_name);
            (rest.is_empty() || rest.starts_with('[')).then(|| (it.ty, format!("{output_name}{rest}")))
        });
        let Some((ty, output_name)) = found else { panic!("the reflection has no uniform `{name}`") };
        (ty, unsafe { self.context.current().get_uniform_location(self.program, &output_name) })
    }

    /// Sets a uniform, or an array of them, converting `values` to its type. Matrices go by columns.
    #[track_caller]
    pub fn uniform(&mut self, name: &str, values: &[f64]) -> &mut Self {
        let (ty, location) = self.find_uniform(name);
        assert!(
            !values.is_empty() && values.len().is_multiple_of(ty.components() as usize),
            "`{name}` takes other values"
        );
        let (gl, at) = (self.context.current(), location.as_ref());
        macro_rules! cast {
            ($to:ty) => {
                &Vec::from_iter(values.iter().map(|&value| value as $to))
            };
        }
        unsafe {
            match (ty.scalar(), ty.columns(), ty.rows()) {
                (Some(Scalar::Float), 1, 1) => gl.uniform_1_f32_slice(at, cast!(f32)),
                (Some(Scalar::Float), 1, 2) => gl.uniform_2_f32_slice(at, cast!(f32)),
                (Some(Scalar::Float), 1, 3) => gl.uniform_3_f32_slice(at, cast!(f32)),
                (Some(Scalar::Float), 1, _) => gl.uniform_4_f32_slice(at, cast!(f32)),
                (Some(Scalar::Uint), _, 1) => gl.uniform_1_u32_slice(at, cast!(u32)),
                (Some(Scalar::Uint), _, 2) => gl.uniform_2_u32_slice(at, cast!(u32)),
                (Some(Scalar::Uint), _, 3) => gl.uniform_3_u32_slice(at, cast!(u32)),
                (Some(Scalar::Uint), _, _) => gl.uniform_4_u32_slice(at, cast!(u32)),
                (_, 1, 1) => gl.uniform_1_i32_slice(at, cast!(i32)),
                (_, 1, 2) => gl.uniform_2_i32_slice(at, cast!(i32)),
                (_, 1, 3) => gl.uniform_3_i32_slice(at, cast!(i32)),
                (_, 1, _) => gl.uniform_4_i32_slice(at, cast!(i32)),
                (_, 2, 2) => gl.uniform_matrix_2_f32_slice(at, false, cast!(f32)),
                (_, 2, 3) => gl.uniform_matrix_2x3_f32_slice(at, false, cast!(f32)),
                (_, 2, _) => gl.uniform_matrix_2x4_f32_slice(at, false, cast!(f32)),
                (_, 3, 2) => gl.uniform_matrix_3x2_f32_slice(at, false, cast!(f32)),
                (_, 3, 3) => gl.uniform_matrix_3_f32_slice(at, false, cast!(f32)),
                (_, 3, _) => gl.uniform_matrix_3x4_f32_slice(at, false, cast!(f32)),
                (_, _, 2) => gl.uniform_matrix_4x2_f32_slice(at, false, cast!(f32)),
                (_, _, 3) => gl.uniform_matrix_4x3_f32_slice(at, false, cast!(f32)),
                (_, _, _) => gl.uniform_matrix_4_f32_slice(at, false, cast!(f32)),
            }
        }
        self
    }

    fn buffer(&self, target: u32, contents: &[u8]) -> glow::Buffer {
        let gl = self.context.current();
        unsafe {
            let buffer = gl.create_buffer().unwrap();
            gl.bind_buffer(target, Some(buffer));
            gl.buffer_data_u8_slice(target, contents, glow::STATIC_DRAW);
            buffer
        }
    }

    /// Fills a uniform block.
    #[track_caller]
    pub fn block(&mut self, name: &str, contents: &[u8]) -> &mut Self {
        let block = self.reflection.uniform_blocks.iter().find(|it| it.name == name).expect("the block is reflected");
        let (gl, buffer) = (self.context.current(), self.buffer(glow::UNIFORM_BUFFER, contents));
        self.bindings += 1;
        unsafe {
            if let Some(index) = gl.get_uniform_block_index(self.program, &block.output_name) {
                gl.uniform_block_binding(self.program, index, self.bindings);
                gl.bind_buffer_base(glow::UNIFORM_BUFFER, self.bindings, Some(buffer));
            }
        }
        self
    }

    /// Gives a 2D, 2D array, 3D or cube sampler a texture of one level, read without filtering.
    /// `size` is its width, height and layers, and a cube has six layers.
    #[track_caller]
    pub fn texture(&mut self, name: &str, size: [i32; 3], texels: &[[f32; 4]]) -> &mut Self {
        assert_eq!(texels.len(), size.iter().product::<i32>() as usize);
        let image = self.find_uniform(name).0.image().expect("it is a sampler");
        let target = match (image.dimension, image.arrayed) {
            (Dimension::D2, false) => glow::TEXTURE_2D,
            (Dimension::D2, true) => glow::TEXTURE_2D_ARRAY,
            (Dimension::D3, _) => glow::TEXTURE_3D,
            (Dimension::Cube, false) => glow::TEXTURE_CUBE_MAP,
            _ => panic!("the harness has no such texture as `{name}`"),
        };
        let (gl, [width, height, layers], contents) = (self.context.current(), size, bytes(texels));
        let (format, data) = (glow::RGBA32F as i32, |bytes| glow::PixelUnpackData::Slice(Some(bytes)));
        self.bindings += 1;
        unsafe {
            gl.active_texture(glow::TEXTURE0 + self.bindings);
            gl.bind_texture(target, Some(gl.create_texture().unwrap()));
            gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, glow::NEAREST as i32);
            gl.tex_parameter_i32(target, glow::TEXTURE_MAG_FILTER, glow::NEAREST as i32);
            if matches!(target, glow::TEXTURE_3D | glow::TEXTURE_2D_ARRAY) {
                gl.tex_image_3d(target, 0, format, width, height, layers, 0, glow::RGBA, glow::FLOAT, data(&contents));
            } else {
                let first = if target == glow::TEXTURE_2D { target } else { glow::TEXTURE_CUBE_MAP_POSITIVE_X };
                for (face, texels) in (first..).zip(contents.chunks(contents.len() / layers as usize)) {
                    gl.tex_image_2d(face, 0, format, width, height, 0, glow::RGBA, glow::FLOAT, data(texels));
                }
            }
        }
        self.uniform(name, &[self.bindings.into()])
    }

    /// Gives a floating-point attribute a value for each vertex, or for each `divisor` instances.
    #[track_caller]
    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]], divisor: u32) -> &mut Self {
        let attribute =
            self.reflection.attributes.iter().find(|it| it.name == name).expect("the attribute is reflected");
        self.buffer(glow::ARRAY_BUFFER, &bytes(values));
        let gl = self.context.current();
        unsafe {
            if let Some(location) = gl.get_attrib_location(self.program, &attribute.output_name) {
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_pointer_f32(location, N as i32, glow::FLOAT, false, 0, 0);
                gl.vertex_attrib_divisor(location, divisor);
            }
        }
        self
    }
}

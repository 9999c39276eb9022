//! Uniforms, blocks and attributes. A name must be in the reflection, but the driver may have
//! dropped it.

use chamfer::interface::Port;
use chamfer::tree::{Scalar, Type};
use glow::HasContext;

use super::Program;
use crate::scene::{Scene, word};

fn bytes<const N: usize>(vectors: &[[f32; N]]) -> Vec<u8> {
    vectors.as_flattened().iter().flat_map(|value| value.to_ne_bytes()).collect()
}

impl Program {
    /// The type and location of a uniform, or of the array from `name[3]` on.
    #[track_caller]
    pub(super) fn find_uniform(&self, name: &str) -> (Type, Option<glow::UniformLocation>) {
        let found = self.reflection.uniforms.iter().find_map(|it| {
            let rest = name.strip_prefix(it.name.strip_suffix("[0]").unwrap_or(&it.name))?;
            let output_name = it.output_name.strip_suffix("[0]").unwrap_or(&it.output_name);
            (rest.is_empty() || rest.starts_with('['))
                .then(|| (it.ty, format!("{output_name}{rest}")))
        });
        let Some((ty, output_name)) = found else {
            panic!("the reflection has no uniform `{name}`")
        };
        (ty, unsafe { self.context.current().get_uniform_location(self.program, &output_name) })
    }

    /// Sets a uniform, or an array of them, converting `values` to its type. Matrices go by
    /// columns.
    #[track_caller]
    pub fn uniform(&mut self, name: &str, values: &[f64]) -> &mut Self {
        let (ty, location) = self.find_uniform(name);
        assert!(
            !values.is_empty() && values.len().is_multiple_of(ty.components() as usize),
            "`{name}` takes other values"
        );
        let gl = self.context.current();
        let at = location.as_ref();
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

    pub(super) fn buffer(&self, target: u32, contents: &[u8]) -> glow::Buffer {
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
        let block = self
            .reflection
            .uniform_blocks
            .iter()
            .find(|it| it.name == name)
            .expect("the block is reflected");
        self.bind_block(&block.output_name.clone(), contents)
    }

    /// Fills the storage blocks at `binding`.
    pub fn storage(&mut self, binding: u32, contents: &[u8]) -> &mut Self {
        let buffer = self.buffer(glow::SHADER_STORAGE_BUFFER, contents);
        unsafe {
            self.context.current().bind_buffer_base(
                glow::SHADER_STORAGE_BUFFER,
                binding,
                Some(buffer),
            )
        };
        self
    }

    fn bind_block(&mut self, output_name: &str, contents: &[u8]) -> &mut Self {
        let gl = self.context.current();
        let buffer = self.buffer(glow::UNIFORM_BUFFER, contents);
        self.bindings += 1;
        unsafe {
            if let Some(index) = gl.get_uniform_block_index(self.program, output_name) {
                gl.uniform_block_binding(self.program, index, self.bindings);
                gl.bind_buffer_base(glow::UNIFORM_BUFFER, self.bindings, Some(buffer));
            }
        }
        self
    }

    /// Sets all that the reflection lists from `scene`.
    #[track_caller]
    pub fn scene(&mut self, scene: &Scene) -> &mut Self {
        self.bindings = 0;
        for (name, values) in &scene.uniforms {
            self.uniform(name, values);
        }
        for (name, textures) in &scene.textures {
            for (element, texture) in textures.iter().enumerate() {
                let element = name
                    .strip_suffix("[0]")
                    .map_or(name.clone(), |array| format!("{array}[{element}]"));
                self.bind_texture(&element, texture);
            }
        }
        for block in self.reflection.uniform_blocks.clone() {
            for (element, contents) in scene.blocks[&block.name].iter().enumerate() {
                let index =
                    if block.array_size > 1 { format!("[{element}]") } else { String::new() };
                self.bind_block(&(block.output_name.clone() + &index), contents);
            }
        }
        self.reflection
            .attributes
            .iter()
            .for_each(|it| self.bind_attribute(it, &scene.attributes[&it.name]));
        self
    }

    fn bind_attribute(&self, attribute: &Port, values: &[f64]) {
        let gl = self.context.current();
        let ty = attribute.ty;
        let scalar = attribute.ty.scalar().unwrap();
        let Some(first) = (unsafe { gl.get_attrib_location(self.program, &attribute.output_name) })
        else {
            return;
        };
        self.buffer(
            glow::ARRAY_BUFFER,
            &Vec::from_iter(values.iter().flat_map(|&value| word(scalar, value))),
        );
        let rows = ty.rows() as i32;
        let columns = ty.columns() * attribute.array_size;
        for (location, offset) in (first..first + columns).zip((0..).step_by(4 * rows as usize)) {
            let stride = 4 * rows * columns as i32;
            unsafe {
                gl.enable_vertex_attrib_array(location);
                match scalar {
                    Scalar::Int => {
                        gl.vertex_attrib_pointer_i32(location, rows, glow::INT, stride, offset)
                    }
                    Scalar::Uint => gl.vertex_attrib_pointer_i32(
                        location,
                        rows,
                        glow::UNSIGNED_INT,
                        stride,
                        offset,
                    ),
                    _ => gl.vertex_attrib_pointer_f32(
                        location,
                        rows,
                        glow::FLOAT,
                        false,
                        stride,
                        offset,
                    ),
                }
            }
        }
    }

    /// Gives a floating-point attribute a value for each vertex, or for each `divisor` instances.
    #[track_caller]
    pub fn attribute<const N: usize>(
        &mut self,
        name: &str,
        values: &[[f32; N]],
        divisor: u32,
    ) -> &mut Self {
        let attribute = self
            .reflection
            .attributes
            .iter()
            .find(|it| it.name == name)
            .expect("the attribute is reflected");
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

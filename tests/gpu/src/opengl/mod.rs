//! Draws with OpenGL and OpenGL ES, through EGL.
//!
//! Inputs go by their names in the source, through the reflection:
//! `Program::translate(&options, &sources).uniform("tint", &[1.0, 0.0, 0.0]).color()`.
//!
//! Every `unsafe` block here calls OpenGL on a current context, with slices as long as the call
//! reads or writes.

mod context;
mod draw;
mod inputs;
mod spirv;
mod surfaces;
mod textures;

use chamfer::dialect::Stage;
use chamfer::interface::Reflection;
use chamfer::{Options, Source, Target, Translator};
use glow::HasContext;

use crate::scene::COVERING;
use context::Context;
pub use context::Driver;
pub use draw::Draw;
pub use glow::{PATCHES, POINTS, TRIANGLES};
pub use surfaces::{Surface, Words};

/// A linked program, in a context of its own.
pub struct Program {
    context: Context,
    driver: Driver,
    program: glow::Program,
    /// What names are looked up in.
    pub reflection: Reflection,
    /// The texture units and buffer bindings in use.
    bindings: u32,
}

/// Where the driver has put a member of a uniform block.
#[derive(Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "as in `Uniform`")]
pub struct Placement {
    pub offset: u32,
    pub array_stride: u32,
    pub matrix_stride: u32,
    pub row_major: bool,
}

impl Driver {
    /// The driver that takes `target`.
    pub fn of(target: Target) -> Self {
        if target == Target::Essl { Self::Gles } else { Self::Gl }
    }
}

impl Program {
    /// Translates `sources` together, with the verifier on, and links the output.
    #[track_caller]
    pub fn translate(options: &Options, sources: &[Source<'_>]) -> Self {
        let mut translator = Translator::new(Options { verify: true, ..options.clone() }).unwrap();
        let translation = translator.translate(sources).unwrap();
        let stages = translation
            .outputs
            .iter()
            .map(|it| Source::new(it.stage, it.code.as_str().expect("it is text")));
        Self::link(Driver::of(options.target), &Vec::from_iter(stages), translation.reflection)
    }

    /// Links `stages` as they are. An attribute called `position` gets a triangle that covers the
    /// target.
    #[track_caller]
    pub fn link(driver: Driver, stages: &[Source<'_>], reflection: Reflection) -> Self {
        let context = Context::new(driver);
        let gl = context.current();
        let shaders = stages.iter().map(|Source { stage, text, .. }| unsafe {
            let shader = gl.create_shader(shader_type(*stage)).unwrap();
            gl.shader_source(shader, text);
            gl.compile_shader(shader);
            shader
        });
        let texts = Vec::from_iter(stages.iter().map(|it| it.text)).join("\n");
        let program = use_linked(gl, shaders, &texts);
        let mut program = Self { context, driver, program, reflection, bindings: 0 };
        if program.reflection.attributes.iter().any(|it| it.name == "position") {
            program.attribute("position", &COVERING, 0);
        }
        program
    }

    /// The driver's layout of the member of a uniform block that the output calls `output_name`.
    #[track_caller]
    pub fn placement(&self, output_name: &str) -> Placement {
        let gl = self.context.current();
        let index = unsafe { gl.get_uniform_indices(self.program, &[output_name]) }[0];
        let index = index.unwrap_or_else(|| panic!("the driver has no `{output_name}`"));
        let get = |name| {
            let values = unsafe { gl.get_active_uniforms_parameter(self.program, &[index], name) };
            values[0] as u32
        };
        Placement {
            offset: get(glow::UNIFORM_OFFSET),
            array_stride: get(glow::UNIFORM_ARRAY_STRIDE),
            matrix_stride: get(glow::UNIFORM_MATRIX_STRIDE),
            row_major: get(glow::UNIFORM_IS_ROW_MAJOR) != 0,
        }
    }

    /// The driver's size of the uniform block that the output calls `output_name`.
    #[track_caller]
    pub fn block_size(&self, output_name: &str) -> u32 {
        let gl = self.context.current();
        unsafe {
            let index = gl
                .get_uniform_block_index(self.program, output_name)
                .expect("the driver has the block");
            gl.get_active_uniform_block_parameter_i32(
                self.program,
                index,
                glow::UNIFORM_BLOCK_DATA_SIZE,
            ) as u32
        }
    }
}

/// Links compiled `shaders`, and draws with them from now on. A failure shows their `texts`.
#[track_caller]
fn use_linked(
    gl: &glow::Context,
    shaders: impl Iterator<Item = glow::Shader>,
    texts: &str,
) -> glow::Program {
    unsafe {
        let program = gl.create_program().unwrap();
        for shader in shaders {
            let log = gl.get_shader_info_log(shader);
            assert!(gl.get_shader_compile_status(shader), "{log}\n{texts}");
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        let log = gl.get_program_info_log(program);
        assert!(gl.get_program_link_status(program), "{log}\n{texts}");
        gl.use_program(Some(program));
        gl.bind_vertex_array(Some(gl.create_vertex_array().unwrap()));
        program
    }
}

fn shader_type(stage: Stage) -> u32 {
    match stage {
        Stage::Vertex => glow::VERTEX_SHADER,
        Stage::TessControl => glow::TESS_CONTROL_SHADER,
        Stage::TessEvaluation => glow::TESS_EVALUATION_SHADER,
        Stage::Geometry => glow::GEOMETRY_SHADER,
        Stage::Fragment => glow::FRAGMENT_SHADER,
        Stage::Compute => glow::COMPUTE_SHADER,
        _ => panic!("OpenGL has no {stage} shader"),
    }
}

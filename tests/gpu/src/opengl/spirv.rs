//! Programs in SPIR-V, through `GL_ARB_gl_spirv`. Their inputs go by number.

use std::ffi::c_char;
use std::mem::transmute;
use std::ptr::null;

use chamfer::back::spirv::Environment;
use chamfer::{Options, Source};
use glow::HasContext;

use super::{Context, Driver, Program, shader_type, use_linked};
use crate::vulkan::validated;

const SHADER_BINARY_FORMAT_SPIR_V: u32 = 0x9551;

type ShaderBinary = unsafe extern "system" fn(i32, *const u32, u32, *const u32, i32);
type Specialize = unsafe extern "system" fn(u32, *const c_char, u32, *const u32, *const u32);

impl Program {
    /// Translates `sources` together to SPIR-V for OpenGL, has `spirv-val` check it, and links it.
    #[track_caller]
    pub fn from_spirv(options: &Options, sources: &[Source<'_>]) -> Self {
        let mut options = options.clone();
        options.spirv.environment = Some(Environment::OpenGl4_5);
        let (modules, reflection) = validated(&options, sources);
        let context = Context::new(Driver::Gl);
        let gl = context.current();
        // SAFETY: these are the signatures that OpenGL gives the two functions.
        let load: ShaderBinary = unsafe { transmute(context.function("glShaderBinary")) };
        let specialize: Specialize =
            unsafe { transmute(context.function("glSpecializeShaderARB")) };
        let shaders = modules.iter().map(|(stage, words)| unsafe {
            let shader = gl.create_shader(shader_type(*stage)).unwrap();
            let name = shader.0.get();
            let size = size_of_val(&words[..]) as i32;
            load(1, &name, SHADER_BINARY_FORMAT_SPIR_V, words.as_ptr(), size);
            specialize(name, c"main".as_ptr(), 0, null(), null());
            shader
        });
        let program = use_linked(gl, shaders, "");
        Self { context, driver: Driver::Gl, program, reflection, bindings: 0 }
    }

    /// Sets the `float` uniform at `location`.
    pub fn float_at(&mut self, location: u32, value: f32) -> &mut Self {
        let location = glow::NativeUniformLocation(location);
        unsafe { self.context.current().uniform_1_f32(Some(&location), value) };
        self
    }

    /// Fills the buffer of the atomic counters at `binding`.
    pub fn counters(&mut self, binding: u32, values: &[u32]) -> &mut Self {
        let bytes = Vec::from_iter(values.iter().flat_map(|value| value.to_ne_bytes()));
        let target = glow::ATOMIC_COUNTER_BUFFER;
        let buffer = self.buffer(target, &bytes);
        unsafe { self.context.current().bind_buffer_base(target, binding, Some(buffer)) };
        self
    }
}

//! glslang, and then SPIRV-Cross on its module.

use std::hint::black_box;

use spirv_cross2::compile::CompilableTarget;
use spirv_cross2::compile::hlsl::HlslShaderModel;
use spirv_cross2::compile::msl::MslVersion;
use spirv_cross2::targets::{Hlsl, Msl};
use spirv_cross2::{Compiler, Module, SpirvCrossError};

use crate::Peer;
use crate::shaders::Case;

pub fn peer(task: &str) -> Option<Peer> {
    let write = match task {
        "hlsl" => write_hlsl,
        "msl" => write_msl,
        _ => return None,
    };
    let compile = move |case: &Case| {
        // SPIRV-Cross aborts the process on a descriptor heap.
        if case.text.contains("GL_EXT_descriptor_heap") {
            return false;
        }
        crate::glslang::spirv(case).is_some_and(|words| write(Module::from_words(&words)).is_ok())
    };
    Some(Peer { compile: Box::new(compile), options: crate::unhardened })
}

fn write_hlsl(module: Module<'_>) -> Result<(), SpirvCrossError> {
    let mut options = Hlsl::options();
    options.shader_model = HlslShaderModel::ShaderModel6_6;
    options.point_size_compat = true;
    options.point_coord_compat = true;
    black_box(Compiler::<Hlsl>::new(module)?.compile(&options)?);
    Ok(())
}

fn write_msl(module: Module<'_>) -> Result<(), SpirvCrossError> {
    let mut options = Msl::options();
    options.version = MslVersion::new(3, 1, 0);
    black_box(Compiler::<Msl>::new(module)?.compile(&options)?);
    Ok(())
}

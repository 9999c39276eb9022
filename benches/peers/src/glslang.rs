//! glslang, through its C interface, without the optimiser.
//!
//! That interface preprocesses into a text and then parses the text, as every user of it has to.

use std::hint::black_box;

use chamfer::dialect::{Spec, Stage};
use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target,
    VulkanVersion,
};

use crate::Peer;
use crate::shaders::Case;

pub fn peer(task: &str) -> Option<Peer> {
    let writes = ["check", "spirv"].iter().position(|&it| it == task)? == 1;
    let compiler = Compiler::acquire().expect("glslang starts");
    Some(Peer {
        compile: Box::new(move |case| compile(compiler, case, writes).is_some()),
        options: crate::unhardened,
    })
}

fn compile(compiler: &Compiler, case: &Case, writes: bool) -> Option<()> {
    let stage = match case.stage {
        Stage::Vertex => ShaderStage::Vertex,
        Stage::TessControl => ShaderStage::TesselationControl,
        Stage::TessEvaluation => ShaderStage::TesselationEvaluation,
        Stage::Geometry => ShaderStage::Geometry,
        Stage::Fragment => ShaderStage::Fragment,
        Stage::Compute => ShaderStage::Compute,
        _ => return None,
    };
    let target = match writes || case.dialect.spec == Some(Spec::Vulkan) {
        true => Target::Vulkan {
            version: VulkanVersion::Vulkan1_2,
            spirv_version: SpirvVersion::SPIRV1_5,
        },
        false => Target::None(None),
    };
    let source = (!case.text.contains('\0')).then(|| ShaderSource::from(case.text.as_str()))?;
    let options = CompilerOptions { target, ..CompilerOptions::default() };
    let input =
        ShaderInput::new(&source, stage, &options, None::<&[(&str, Option<&str>)]>, None).ok()?;
    let shader = compiler.create_shader(input).ok()?;
    if writes {
        black_box(shader.compile().ok()?);
    }
    Some(())
}

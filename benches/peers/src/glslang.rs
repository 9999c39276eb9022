//! glslang, through its C interface, without the optimiser.
//!
//! That interface preprocesses into a text and then parses the text, as every user of it has to.

use std::hint::black_box;

use chamfer::back::spirv::Environment;
use chamfer::dialect::{Api, Spec, Stage};
use glslang::{
    Compiler, CompilerOptions, Shader, ShaderInput, ShaderSource, ShaderStage, SpirvVersion,
    Target, VulkanVersion,
};

use crate::Peer;
use crate::shaders::Case;

pub fn peer(task: &str) -> Option<Peer> {
    let compile: fn(&Case) -> bool = match task {
        "check" => check,
        "spirv" => |case| black_box(spirv(case)).is_some(),
        _ => return None,
    };
    Some(Peer { compile: Box::new(compile), options: crate::unhardened })
}

pub fn spirv(case: &Case) -> Option<Vec<u32>> {
    parse(case, vulkan(case)?)?.compile().ok()
}

fn check(case: &Case) -> bool {
    let dialect = case.dialect;
    let is_vulkan = dialect.spec == Some(Spec::Vulkan) || dialect.api == Some(Api::Vulkan);
    let target = if is_vulkan { vulkan(case) } else { Some(Target::None(None)) };
    target.and_then(|target| parse(case, target)).is_some()
}

fn parse(case: &Case, target: Target) -> Option<Shader<'static>> {
    let source = (!case.text.contains('\0')).then(|| ShaderSource::from(case.text.as_str()))?;
    let options = CompilerOptions { target, ..CompilerOptions::default() };
    let defines = None::<&[(&str, Option<&str>)]>;
    let input = ShaderInput::new(&source, stage(case.stage)?, &options, defines, None).ok()?;
    Compiler::acquire().expect("glslang starts").create_shader(input).ok()
}

/// The environment that the record states, or else Vulkan 1.2.
fn vulkan(case: &Case) -> Option<Target> {
    let environment = case.dialect.environment.unwrap_or(Environment::Vulkan1_2);
    let (version, spirv_version) = match environment {
        Environment::Vulkan1_0 => (VulkanVersion::Vulkan1_0, SpirvVersion::SPIRV1_0),
        Environment::Vulkan1_1 => (VulkanVersion::Vulkan1_1, SpirvVersion::SPIRV1_3),
        Environment::Vulkan1_1Spirv1_4 => (VulkanVersion::Vulkan1_1, SpirvVersion::SPIRV1_4),
        Environment::Vulkan1_2 => (VulkanVersion::Vulkan1_2, SpirvVersion::SPIRV1_5),
        Environment::Vulkan1_3 => (VulkanVersion::Vulkan1_3, SpirvVersion::SPIRV1_6),
        Environment::Vulkan1_4 => (VulkanVersion::Vulkan1_4, SpirvVersion::SPIRV1_6),
        _ => return None,
    };
    Some(Target::Vulkan { version, spirv_version })
}

fn stage(stage: Stage) -> Option<ShaderStage> {
    Some(match stage {
        Stage::Vertex => ShaderStage::Vertex,
        Stage::TessControl => ShaderStage::TesselationControl,
        Stage::TessEvaluation => ShaderStage::TesselationEvaluation,
        Stage::Geometry => ShaderStage::Geometry,
        Stage::Fragment => ShaderStage::Fragment,
        Stage::Compute => ShaderStage::Compute,
        Stage::Task => ShaderStage::Task,
        Stage::Mesh => ShaderStage::Mesh,
        Stage::RayGen => ShaderStage::RayGeneration,
        Stage::AnyHit => ShaderStage::AnyHit,
        Stage::ClosestHit => ShaderStage::ClosestHit,
        Stage::Miss => ShaderStage::Miss,
        Stage::Intersection => ShaderStage::Intersect,
        Stage::Callable => ShaderStage::Callable,
        _ => return None,
    })
}

//! Holds each back end to what Vulkan makes of a generated program that has resources.

use std::collections::BTreeMap;

use chamfer::interface::SampleType;
use chamfer::tree::Type;
use chamfer::{Options, Source, Stage, Target};
use chamfer_programs::{Program, Recipe};

use crate::agreement::{attempt, metal_quad, scene, vulkan_quad, webgpu_quad, with_sources};
use crate::{Scene, metal, vulkan, webgpu};

/// The words of each buffer and image after a dispatch, or those of the pixels after a draw.
type Results = BTreeMap<String, Vec<u32>>;

/// Translates the sources of a stage with the options, and runs them on the scene.
type Runner = fn(&Options, &[Source<'_>], Stage, &Scene) -> Results;

/// The targets that can be run, each with its way to a driver.
pub(crate) const BACK_ENDS: &[(Target, Runner)] = &[
    (Target::Spirv, run_spirv),
    (Target::Wgsl, run_wgsl),
    (Target::Hlsl, run_spirv),
    (Target::Msl, run_msl),
];

/// Compares the translation by `recipe` with the plain one to SPIR-V.
pub(crate) fn judge(program: &Program, recipe: &Recipe) -> Result<(), String> {
    let &(_, run) = BACK_ENDS.iter().find(|it| it.0 == recipe.target).expect("it can be run");
    with_sources(program, |sources| {
        let (scene, wanted) = attempt("the reference fails", || {
            let reference = translate_to_spirv(&program.options(), sources);
            let scene = scene(&reference.reflection);
            let wanted = on_vulkan(reference, program.stage, &scene);
            (scene, wanted)
        })?;
        let options = recipe.options(program);
        let found = attempt("the driver fails", || run(&options, sources, program.stage, &scene))?;
        // Negating a zero in another way is no fault.
        let is_same = |(a, b): (&u32, &u32)| a == b || a | b == 1 << 31;
        for (name, wanted) in &wanted {
            let found = found.get(name).ok_or_else(|| format!("the reflection lacks `{name}`"))?;
            if let Some(at) = found.iter().zip(wanted).position(|pair| !is_same(pair)) {
                let [found, wanted] =
                    [found, wanted].map(|words| &words[at..words.len().min(at + 8)]);
                let difference = format!("`{name}` has {found:x?} at {at}, not {wanted:x?}");
                return Err(format!("the driver computes otherwise: {difference}"));
            }
        }
        Ok(())
    })
}

fn run_spirv(options: &Options, sources: &[Source<'_>], stage: Stage, scene: &Scene) -> Results {
    on_vulkan(translate_to_spirv(options, sources), stage, scene)
}

/// A Vulkan host knows by itself which separate textures hold depths. Here the name of each is the
/// start of its sampler's.
fn translate_to_spirv(options: &Options, sources: &[Source<'_>]) -> vulkan::Program {
    let mut program = vulkan::Program::translate(options, sources);
    let samplers = &mut program.reflection.samplers;
    let comparing =
        Vec::from_iter(samplers.iter().filter(|it| it.ty == Type::SAMPLER_SHADOW).cloned());
    for resource in samplers {
        if comparing.iter().any(|sampler| sampler.name.starts_with(&resource.name)) {
            resource.sample_type = Some(SampleType::Depth);
        }
    }
    program
}

fn on_vulkan(program: vulkan::Program, stage: Stage, scene: &Scene) -> Results {
    match stage {
        Stage::Compute => program.scene(scene).dispatch(1).memory(),
        _ => pixels(vulkan_quad(program, scene)),
    }
}

fn run_wgsl(options: &Options, sources: &[Source<'_>], stage: Stage, scene: &Scene) -> Results {
    let program = webgpu::Program::translate(options, sources);
    match stage {
        Stage::Compute => program.dispatch(scene, 1),
        _ => pixels(webgpu_quad(&program, scene)),
    }
}

fn run_msl(options: &Options, sources: &[Source<'_>], stage: Stage, scene: &Scene) -> Results {
    let program = metal::Program::translate(options, sources);
    match stage {
        Stage::Compute => program.dispatch(scene, 1).unwrap(),
        _ => pixels(metal_quad(&program, scene)),
    }
}

fn pixels(quad: chamfer_programs::Quad) -> Results {
    let components = quad.into_iter().flat_map(|pixel| pixel.unwrap_or(crate::Image::BACKGROUND));
    [("color".into(), components.map(f32::to_bits).collect())].into()
}

//! Holds the interpreter, OpenGL, Vulkan, wgpu and MSL to the same picture of a generated program.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chamfer::interface::{Block, Reflection, Uniform};
use chamfer::{Source, Spec, Target, Translator};
use chamfer_programs::{Program, Quad, Recipe, uniform_value};

use crate::opengl::{self, Draw, Driver};
use crate::resource_agreement::{self, BACK_ENDS};
use crate::{Image, Scene, metal, vulkan, webgpu};

/// The bytes of a storage buffer beyond its block, for an array whose length the buffer decides.
const TAIL_BYTES: usize = 256;

/// A program that was translated or drawn wrongly.
pub struct Disagreement {
    program: Program,
    recipe: Recipe,
    /// What went wrong. Its first words name the kind of fault.
    pub complaint: String,
}

/// Translates the program of `seed` to each of `targets` in a way of its own. Vulkan, wgpu and the
/// judge for MSL draw theirs, and OpenGL in turn the ESSL and the GLSL. A driver's error is a panic
/// that is caught, so the panic hook sees it.
pub fn disagreements(seed: u64, targets: &[Target]) -> Vec<Disagreement> {
    on_each(&Program::new(seed), seed, targets)
}

/// The same for all the sweeps of `seed`.
pub fn disagreements_in_sweeps(seed: u64, targets: &[Target]) -> Vec<Disagreement> {
    let numbered = Program::sweeps(seed).zip(seed * 100..);
    numbered.flat_map(|(program, seed)| on_each(&program, seed, targets)).collect()
}

fn on_each(program: &Program, seed: u64, targets: &[Target]) -> Vec<Disagreement> {
    let idle = if seed.is_multiple_of(2) { Target::Glsl } else { Target::Essl };
    find(program, seed, targets.iter().map(|&target| (target, target != idle)))
}

/// Runs the program with resources of `seed` on each of `targets` that has a back end, each with
/// options of its own.
pub fn disagreements_with_resources(seed: u64, targets: &[Target]) -> Vec<Disagreement> {
    let runnable = BACK_ENDS.iter().filter(|(target, _)| targets.contains(target));
    find(&Program::with_resources(seed), seed, runnable.map(|&(target, _)| (target, true)))
}

/// `targets` says of each whether it is drawn too.
fn find(
    program: &Program,
    seed: u64,
    targets: impl Iterator<Item = (Target, bool)>,
) -> Vec<Disagreement> {
    let found = targets.filter_map(|(target, draws)| {
        let recipe = Recipe::new(program, target, seed);
        let complaint = judge(program, &recipe, draws).err()?;
        Some(Disagreement { program: program.clone(), recipe, complaint })
    });
    found.collect()
}

impl Disagreement {
    /// A fault of the same kind, in a smaller program and under fewer options.
    #[must_use]
    pub fn shrunk(mut self) -> Self {
        let kind = self.complaint.split(['\n', '[', '`']).next().unwrap_or_default().to_owned();
        let draws = kind.starts_with("the driver");
        (self.program, self.recipe) = self.program.shrunk(&self.recipe, |program, recipe| {
            judge(program, recipe, draws).is_err_and(|complaint| complaint.starts_with(&kind))
        });
        self.complaint = judge(&self.program, &self.recipe, draws).err().unwrap_or(self.complaint);
        self
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{}{}", self.recipe, self.program.text, self.complaint)
    }
}

pub(crate) fn attempt<T>(kind: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        format!("{kind}: {}", message.unwrap_or_default())
    })
}

fn judge(program: &Program, recipe: &Recipe, draws: bool) -> Result<(), String> {
    if program.has_resources() {
        return resource_agreement::judge(program, recipe);
    }
    let wanted = &program.colors().ok().flatten().expect("the generator has run it");
    attempt("chamfer panics", || recipe.check(program, wanted))??;
    let found =
        if draws { attempt("the driver fails", || translated(program, recipe))? } else { None };
    let Some(found) = found.filter(|found| found != wanted) else { return Ok(()) };
    let is_right_alone =
        |pixel: usize| translated(&program.at_pixel(pixel), recipe) == Some([wanted[pixel]; 4]);
    // The first two are the driver's faults: a program computes each pixel by itself.
    let kind = if recipe.target.is_glsl()
        && attempt("", || untranslated(program)).as_ref() != Ok(wanted)
    {
        "the driver draws even the source otherwise"
    } else if attempt("", || (0..4).all(is_right_alone)) == Ok(true) {
        "the driver draws otherwise only where neighbours diverge"
    } else {
        "the driver draws otherwise"
    };
    Err(format!("{kind}: {found:?}, not {wanted:?}"))
}

pub(crate) fn with_sources<T>(program: &Program, work: impl FnOnce(&[Source<'_>]) -> T) -> T {
    let stages = program.stages();
    work(&Vec::from_iter(stages.iter().map(|(stage, text)| Source::new(*stage, text))))
}

/// What the target's driver draws, if it has one that can be trusted with `program`.
fn translated(program: &Program, recipe: &Recipe) -> Option<Quad> {
    let options = recipe.options(program);
    with_sources(program, |sources| match recipe.target {
        Target::Essl | Target::Glsl if !program.is_left_to_right => {
            Some(on_opengl(opengl::Program::translate(&options, sources)))
        }
        Target::Spirv | Target::Hlsl => {
            let program = vulkan::Program::translate(&options, sources);
            let scene = scene(&program.reflection);
            Some(vulkan_quad(program, &scene))
        }
        Target::Wgsl => {
            let program = webgpu::Program::translate(&options, sources);
            Some(webgpu_quad(&program, &scene(&program.reflection)))
        }
        Target::Msl => {
            let program = metal::Program::translate(&options, sources);
            Some(metal_quad(&program, &scene(&program.reflection)))
        }
        _ => None,
    })
}

fn untranslated(program: &Program) -> Quad {
    let driver = if program.options().spec == Some(Spec::Gl) { Driver::Gl } else { Driver::Gles };
    with_sources(program, |sources| {
        let (reflection, _) = Translator::new(program.options()).unwrap().reflect(sources).unwrap();
        on_opengl(opengl::Program::link(driver, sources, reflection))
    })
}

fn on_opengl(mut program: opengl::Program) -> Quad {
    let scene = scene(&program.reflection);
    let image = &program.scene(&scene).draw(Draw { size: 2, ..Draw::default() })[0];
    quad(|x, y| image.at(x, y))
}

pub(crate) fn vulkan_quad(program: vulkan::Program, scene: &Scene) -> Quad {
    let image = program.scene(scene).draw();
    quad(|x, y| image.at(x, y))
}

pub(crate) fn webgpu_quad(program: &webgpu::Program, scene: &Scene) -> Quad {
    let image = &program.draw(scene, 1, 2)[0];
    quad(|x, y| image.at(x, 1 - y))
}

pub(crate) fn metal_quad(program: &metal::Program, scene: &Scene) -> Quad {
    let image = &program.draw(scene, 1, 2).unwrap()[0];
    quad(|x, y| image.at(x, 1 - y))
}

fn quad(pixel: impl Fn(usize, usize) -> [f32; 4]) -> Quad {
    std::array::from_fn(|at| {
        Some(pixel(at % 2, at / 2)).filter(|color| *color != Image::BACKGROUND)
    })
}

pub(crate) fn scene(reflection: &Reflection) -> Scene {
    let mut scene = Scene::covering();
    let loose = reflection.uniforms.iter().filter(|it| !it.ty.is_opaque());
    scene.uniforms.extend(loose.map(|it| (it.name.clone(), values(it))));
    for block in &reflection.uniform_blocks {
        scene.blocks.insert(block.name.clone(), vec![bytes(block, 0)]);
    }
    for block in &reflection.storage_blocks {
        let first = reflection.storage_blocks.iter().find(|it| it.binding == block.binding);
        scene.blocks.insert(block.name.clone(), vec![bytes(first.unwrap_or(block), TAIL_BYTES)]);
    }
    scene.add_textures(reflection);
    for it in reflection.specialization_constants.iter().filter(|it| it.id % 2 == 0) {
        scene.constants.insert(it.id, uniform_value(&it.name, 0, it.ty.scalar().unwrap()));
    }
    scene
}

/// The contents of `block`, with `extra` bytes after it. What is no member's has small floats.
fn bytes(block: &Block, extra: usize) -> Vec<u8> {
    let words = ((block.size as usize).next_multiple_of(16) + extra) / 4;
    let mut bytes = Vec::from_iter((0..words).flat_map(|at| ((at % 23) as f32).to_ne_bytes()));
    block.members.iter().for_each(|it| it.write(&values(it), &mut bytes));
    bytes
}

fn values(uniform: &Uniform) -> Vec<f64> {
    let elements = (0..uniform.array_size).flat_map(|element| {
        let name = uniform
            .name
            .strip_suffix("[0]")
            .map_or(uniform.name.clone(), |array| format!("{array}[{element}]"));
        let components = 0..uniform.ty.components() as usize;
        components
            .map(move |component| uniform_value(&name, component, uniform.ty.scalar().unwrap()))
    });
    elements.collect()
}

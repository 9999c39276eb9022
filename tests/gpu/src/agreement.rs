//! Holds the interpreter, OpenGL, Vulkan and wgpu to the same picture of a generated program.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use chamfer::interface::{Reflection, Uniform};
use chamfer::{Source, Spec, Stage, Target, Translator};
use chamfer_programs::{Program, Quad, Recipe, uniform_value};

use crate::opengl::{self, Draw, Driver};
use crate::scene::COVERING;
use crate::{Image, Scene, vulkan, webgpu};

/// The smallest that wgpu reads back.
const WEBGPU_SIZE: usize = 16;

/// A program that was translated or drawn wrongly.
pub struct Disagreement {
    program: Program,
    recipe: Recipe,
    /// What went wrong. Its first words name the kind of fault.
    pub complaint: String,
}

/// Translates the program of `seed` to every target, each in a way of its own. Vulkan and wgpu draw
/// theirs, and OpenGL in turn the ESSL and the GLSL. A driver's error is a panic that is caught, so
/// the panic hook sees it.
pub fn disagreements(seed: u64) -> Vec<Disagreement> {
    let program = Program::new(seed);
    let wanted = program.colors().ok().flatten().expect("the generator has run it");
    let idle = if seed.is_multiple_of(2) { Target::Glsl } else { Target::Essl };
    let found = Target::ALL.iter().filter_map(|&target| {
        let recipe = Recipe::new(&program, target, seed);
        let complaint = judge(&program, &recipe, &wanted, target != idle).err()?;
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
        (self.program, self.recipe) =
            self.program.shrunk(&self.recipe, |program, recipe, wanted| {
                judge(program, recipe, wanted, draws)
                    .is_err_and(|complaint| complaint.starts_with(&kind))
            });
        let wanted = self.program.colors().ok().flatten().expect("shrinking has run it");
        self.complaint =
            judge(&self.program, &self.recipe, &wanted, draws).err().unwrap_or(self.complaint);
        self
    }
}

impl fmt::Display for Disagreement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{}{}", self.recipe, self.program.text, self.complaint)
    }
}

fn attempt<T>(kind: &str, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        format!("{kind}: {}", message.unwrap_or_default())
    })
}

fn judge(program: &Program, recipe: &Recipe, wanted: &Quad, draws: bool) -> Result<(), String> {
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

fn with_sources<T>(program: &Program, work: impl FnOnce(&[Source<'_>]) -> T) -> T {
    work(&[
        Source::new(Stage::Vertex, &program.vertex_shader()),
        Source::new(Stage::Fragment, &program.text),
    ])
}

/// What the target's driver draws, if it has one that can be trusted with `program`.
fn translated(program: &Program, recipe: &Recipe) -> Option<Quad> {
    let options = recipe.options(program);
    with_sources(program, |sources| match recipe.target {
        Target::Essl | Target::Glsl if !program.is_left_to_right => {
            Some(on_opengl(opengl::Program::translate(&options, sources)))
        }
        Target::Spirv => Some(on_vulkan(vulkan::Program::translate(&options, sources))),
        Target::Wgsl => Some(on_webgpu(&webgpu::Program::translate(&options, sources))),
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

fn on_vulkan(program: vulkan::Program) -> Quad {
    let scene = scene(&program.reflection);
    let image = program.scene(&scene).draw();
    quad(|x, y| image.at(x, y))
}

fn on_webgpu(program: &webgpu::Program) -> Quad {
    let image = &program.draw(&scene(&program.reflection), 1, WEBGPU_SIZE as u32)[0];
    quad(|x, y| image.at(x, WEBGPU_SIZE - 1 - y))
}

fn quad(pixel: impl Fn(usize, usize) -> [f32; 4]) -> Quad {
    std::array::from_fn(|at| {
        Some(pixel(at % 2, at / 2)).filter(|color| *color != Image::BACKGROUND)
    })
}

fn scene(reflection: &Reflection) -> Scene {
    let mut scene = Scene { vertices: 3, ..Scene::default() };
    scene
        .attributes
        .insert("position".into(), COVERING.as_flattened().iter().map(|&it| it.into()).collect());
    scene.uniforms.extend(reflection.uniforms.iter().map(|it| (it.name.clone(), values(it))));
    for block in &reflection.uniform_blocks {
        let mut bytes = vec![0; block.size as usize];
        block.members.iter().for_each(|it| it.write(&values(it), &mut bytes));
        scene.blocks.insert(block.name.clone(), vec![bytes]);
    }
    scene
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

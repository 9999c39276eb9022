//! Draws a program on OpenGL as it is and translated for another API, from the same scenes.

use chamfer::{Options, Source, Target, Translator};

use crate::opengl::{self, Draw, Driver};
use crate::{Image, Scene, metal, vulkan, webgpu};

const SIZE: u32 = 32;
/// Scenes are tried until so many have covered something.
const SCENES: usize = 3;
const ATTEMPTS: u64 = 12;
const TOLERANCE: f32 = 0.004;
/// Changes to the inputs that are as small as the errors of rounding.
const NUDGES: [f64; 4] = [1.0 - 1e-6, 1.0 - 2e-7, 1.0 + 3e-7, 1.0 + 9e-7];

/// How the host deals with OpenGL's y axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orientation {
    /// It draws upright with no option, and gives the size of the target.
    Default,
    /// It draws upside down, as into a texture that is read with OpenGL's coordinates.
    Flipped,
    /// It draws upright, as onto the screen, and hides the other origin from the fragment shader.
    Upright,
}

/// A program as OpenGL draws it.
pub struct Reference {
    /// How many components each target gets.
    widths: Vec<usize>,
    /// Each scene that covers something, with its pictures. A component that rounding decides is
    /// NaN.
    pub drawn: Vec<(Scene, Vec<Image>)>,
}

impl Reference {
    /// Draws `sources` untranslated. `options` serve only to find their inputs.
    #[track_caller]
    pub fn draw(options: &Options, sources: &[Source<'_>]) -> Self {
        let options = Options { disable: vec!["prefix-names".into()], ..options.clone() };
        let (reflection, _) = Translator::new(options).unwrap().reflect(sources).unwrap();
        let mut widths = vec![4];
        for output in &reflection.outputs {
            let first = output.location.unwrap_or(0) as usize;
            widths.resize(widths.len().max(first + output.array_size as usize), 0);
            widths[first..][..output.array_size as usize].fill(output.ty.rows() as usize);
        }
        let is_desktop = sources[0].text.lines().any(|line| {
            line.starts_with("#version") && !line.contains("100") && !line.contains("es")
        });
        let mut program = opengl::Program::link(
            if is_desktop { Driver::Gl } else { Driver::Gles },
            sources,
            reflection,
        );
        let drawn = (0..ATTEMPTS).map(|seed| {
            let scene = Scene::random(&program.reflection, seed);
            let draw = Draw {
                vertices: scene.vertices as i32,
                targets: widths.len() as u32,
                size: SIZE as i32,
                ..Draw::default()
            };
            let mut images = program.scene(&scene).draw(draw);
            for factor in NUDGES {
                let nudged = program.scene(&scene.nudged(factor)).draw(draw);
                images
                    .iter_mut()
                    .zip(&nudged)
                    .for_each(|(image, nudged)| forget_unsteady(image, nudged));
            }
            (scene, images)
        });
        let drawn = drawn.filter(|(_, images)| {
            images[0].pixels.iter().any(|pixel| is_covered(&pixel[..widths[0]]))
        });
        Self { drawn: drawn.take(SCENES).collect(), widths }
    }

    /// Draws the translation of `sources` from each scene. SPIR-V has to be flipped.
    ///
    /// # Errors
    /// If more than 2% of the covered pixels differ. Some may, since edges and steps move.
    #[track_caller]
    pub fn compare(
        &self,
        options: &Options,
        sources: &[Source<'_>],
        orientation: Orientation,
    ) -> Result<(), String> {
        let flip = || vec![0.0, 1.0, 0.0];
        let area = ("cf_renderArea", vec![SIZE.into(); 2]);
        let (pass, uniforms) = match orientation {
            Orientation::Default => (None, vec![area]),
            Orientation::Flipped if options.target == Target::Spirv => (None, vec![]),
            Orientation::Flipped => {
                (Some("flip-and-rotate-position"), vec![("cf_positionFlip", flip())])
            }
            Orientation::Upright => {
                (Some("flip-and-rotate-fragment"), vec![("cf_fragmentFlip", flip()), area])
            }
        };
        let mut options = options.clone();
        options.enable.extend(pass.map(String::from));
        let targets = self.widths.len() as u32;
        let draw: &dyn Fn(&Scene) -> Vec<Image> = match options.target {
            Target::Msl => {
                let program = metal::Program::translate(&options, sources);
                &move |scene| program.draw(scene, targets, SIZE as usize).unwrap()
            }
            Target::Wgsl => {
                let program = webgpu::Program::translate(&options, sources);
                &move |scene| program.draw(scene, targets, SIZE)
            }
            _ => {
                let program = vulkan::Program::translate(&options, sources);
                &move |scene| program.draw_scene(scene, targets as usize, SIZE as usize)
            }
        };
        for (scene, wanted) in &self.drawn {
            let mut scene = scene.clone();
            scene
                .uniforms
                .extend(uniforms.iter().map(|(name, values)| (name.to_string(), values.clone())));
            let found = draw(&scene);
            wanted
                .iter()
                .zip(&found)
                .zip(&self.widths)
                .try_for_each(|((wanted, found), &width)| agree(wanted, found, width))?;
        }
        Ok(())
    }
}

fn is_covered(pixel: &[f32]) -> bool {
    pixel.first() != Some(&Image::BACKGROUND[0]) && pixel.iter().any(|it| it.is_finite())
}

/// Where the original is not finite, anything goes.
fn is_close(wanted: f32, found: f32) -> bool {
    !wanted.is_finite() || (wanted - found).abs() <= TOLERANCE * wanted.abs().max(1.0)
}

/// Noise from `fract(sin(x) * 43758.5)`, and the last byte of a packed depth, differ between any
/// two compilers.
fn forget_unsteady(image: &mut Image, nudged: &Image) {
    let components = image.pixels.as_flattened_mut().iter_mut().zip(nudged.pixels.as_flattened());
    components
        .filter(|(own, other)| !is_close(**own, **other))
        .for_each(|(own, _)| *own = f32::NAN);
}

/// Compares the first `width` components of each pixel.
fn agree(wanted: &Image, found: &Image, width: usize) -> Result<(), String> {
    let pairs = wanted.pixels.iter().zip(&found.pixels).map(|(a, b)| (&a[..width], &b[..width]));
    let covered = pairs.clone().filter(|(a, _)| is_covered(a)).count();
    let wrong =
        Vec::from_iter(pairs.filter(|(a, b)| !a.iter().zip(*b).all(|(&a, &b)| is_close(a, b))));
    match wrong.get(covered / 50) {
        Some((a, b)) => Err(format!(
            "{} pixels differ, of {covered} covered: one is {b:?}, not {a:?}",
            wrong.len()
        )),
        None => Ok(()),
    }
}

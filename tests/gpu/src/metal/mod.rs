//! Runs MSL on the CPU, with `chamfer_metal`. Everything is bound from the reflection alone.

mod bindings;

use std::collections::BTreeMap;

use chamfer::interface::Reflection;
use chamfer::tree::Scalar;
use chamfer::{Options, Source, Stage, Target, Translator};
use chamfer_metal::{Draw, Function, Result, Version, Words};

use crate::scene::word;
use crate::{Image, Scene};
use bindings::Bindings;

/// The compiled stages of a program.
pub struct Program {
    functions: BTreeMap<Stage, Function>,
    /// All that the harness knows of them.
    pub reflection: Reflection,
    /// The bytes to which the first push constant points, if it is a buffer reference.
    pub referenced: Option<Vec<u8>>,
}

impl Program {
    /// Translates `sources` together to MSL, with the verifier on, and compiles the output.
    #[track_caller]
    pub fn translate(options: &Options, sources: &[Source<'_>]) -> Self {
        let options = Options { target: Target::Msl, verify: true, ..options.clone() };
        let translation = Translator::new(options).unwrap().translate(sources);
        let translation = translation.unwrap_or_else(|it| panic!("{it}"));
        let version = lowest_version(&translation.reflection).expect("it is a version of Metal");
        let texts = translation.outputs.iter().map(|it| (it.stage, it.code.as_str().unwrap()));
        Self::compile(texts, translation.reflection.clone(), version).unwrap()
    }

    /// Checks and compiles the MSL of each stage.
    ///
    /// # Errors
    /// If Metal would refuse a stage, or the pipeline.
    pub fn compile<'a>(
        texts: impl IntoIterator<Item = (Stage, &'a str)>,
        reflection: Reflection,
        version: Version,
    ) -> Result<Self> {
        let compile = |(stage, text)| Ok((stage, Function::compile(text, version)?));
        let functions: BTreeMap<_, _> = texts.into_iter().map(compile).collect::<Result<_>>()?;
        let ends = (functions.get(&Stage::Vertex), functions.get(&Stage::Fragment));
        if let (Some(vertex), Some(fragment)) = ends {
            vertex.link(fragment)?;
        }
        Ok(Self { functions, reflection, referenced: None })
    }

    /// Runs `groups` work groups. Returns the words of each storage block and image, and of the
    /// buffer of each atomic counter.
    ///
    /// # Errors
    /// If the kernel crashes or hangs.
    pub fn dispatch(&self, scene: &Scene, groups: u32) -> Result<BTreeMap<String, Vec<u32>>> {
        let mut bindings = self.bind(Stage::Compute, scene);
        let size = self.reflection.work_group_size.expect("it is a compute shader");
        self.functions[&Stage::Compute].dispatch([groups, 1, 1], size, &mut bindings.resources)?;
        Ok(bindings.memory(scene))
    }

    /// Draws `scene` into `targets` square images of floats.
    ///
    /// # Errors
    /// If a function crashes or hangs.
    pub fn draw(&self, scene: &Scene, targets: u32, size: usize) -> Result<Vec<Image>> {
        let mut scene = scene.clone();
        scene.uniforms.entry("cf_renderArea".into()).or_insert(vec![size as f64; 2]);
        let mut draw = Draw {
            size,
            indices: scene.indices(&self.reflection).collect(),
            front_is_clockwise: scene.is_flipped(),
            attributes: self.attributes(&scene),
            vertex: self.bind(Stage::Vertex, &scene).resources,
            fragment: self.bind(Stage::Fragment, &scene).resources,
        };
        let drawn = draw.run(&self.functions[&Stage::Vertex], &self.functions[&Stage::Fragment])?;
        let mut rows = Vec::from_iter(drawn.chunks(size));
        if !scene.is_flipped() {
            rows.reverse();
        }
        let image = |target| {
            let slot = format!("color({target})");
            let colors = rows.iter().copied().flatten().map(|pixel| pixel.get(&slot));
            let pixels = colors.map(|it| it.map_or(Image::BACKGROUND, |it| it.map(f32::from_bits)));
            Image { width: size, pixels: pixels.collect() }
        };
        Ok((0..targets).map(image).collect())
    }

    /// An attribute that the scene leaves out is zero.
    fn attributes(&self, scene: &Scene) -> BTreeMap<u32, Vec<Words>> {
        let mut attributes = BTreeMap::new();
        for port in &self.reflection.attributes {
            let Some(first) = port.location else { continue };
            let (rows, columns) = (port.ty.rows(), port.ty.columns() * port.array_size);
            let given = scene.attributes.get(&port.name).map_or(&[][..], Vec::as_slice);
            for column in 0..columns {
                let at_vertex = |vertex| {
                    let values = given.iter().skip(((vertex * columns + column) * rows) as usize);
                    words(port.ty.scalar().unwrap(), values.copied().take(rows as usize))
                };
                attributes.insert(first + column, (0..scene.vertices).map(at_vertex).collect());
            }
        }
        attributes
    }

    fn bind(&self, stage: Stage, scene: &Scene) -> Bindings<'_> {
        let mut bindings = Bindings::new(&self.reflection, stage, scene);
        if let Some(bytes) = &self.referenced {
            bindings.push_address(bytes.clone());
        }
        bindings
    }
}

/// The version of Metal that the translation asks for.
pub fn lowest_version(reflection: &Reflection) -> Option<Version> {
    Version::from_short_number(reflection.target_version?)
}

fn words(scalar: Scalar, values: impl IntoIterator<Item = f64>) -> Words {
    let mut values = values.into_iter();
    std::array::from_fn(|_| u32::from_ne_bytes(word(scalar, values.next().unwrap_or(0.0))))
}

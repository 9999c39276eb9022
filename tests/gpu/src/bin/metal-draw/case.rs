//! One line of a file of cases.
//!
//! A shader has a `stage` and a `source`, and a program has a source under each stage's name. A
//! program that expects `white` has `rows` of attributes and uniforms. With each, a quad must come
//! out white, and with the row `control` it must not.

use chamfer::Stage;
use chamfer::interface::Reflection;
use chamfer_gpu::Scene;
use chamfer_gpu::metal::Program;
use serde_json::Value;

use crate::translator::Translator;

const SIZE: usize = 16;
const QUAD: [[f64; 2]; 6] =
    [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]];
const METAL_STAGES: [Stage; 5] =
    [Stage::Vertex, Stage::Fragment, Stage::Compute, Stage::Task, Stage::Mesh];

pub struct Case(pub Value);

pub struct Fault {
    pub kind: &'static str,
    pub detail: String,
}

impl Fault {
    pub fn of<E: ToString>(kind: &'static str) -> impl Fn(E) -> Fault {
        move |error| Fault { kind, detail: error.to_string() }
    }
}

impl Case {
    pub fn id(&self) -> &str {
        self.0["id"].as_str().unwrap_or_default()
    }

    pub fn is_drawn(&self) -> bool {
        self.0["expect"] == "white"
    }

    /// Whether it is valid, and has only stages that Metal has.
    pub fn suits_metal(&self) -> bool {
        let sources = self.sources();
        let is_valid = matches!(self.0["expect"].as_str(), Some("accept" | "link" | "white"));
        is_valid && !sources.is_empty() && sources.iter().all(|it| METAL_STAGES.contains(&it.0))
    }

    pub fn sources(&self) -> Vec<(Stage, &str)> {
        let source = |&stage: &Stage| {
            let key = if self.0["stage"] == stage.name() { "source" } else { stage.name() };
            Some((stage, self.0[key].as_str()?))
        };
        Stage::ALL.iter().filter_map(source).collect()
    }

    /// The command's options for its language.
    pub fn options(&self) -> Vec<&str> {
        let mut options = Vec::new();
        for (key, option) in [("spec", "--spec"), ("api", "--api"), ("env", "--target-env")] {
            options.extend(self.0[key].as_str().into_iter().flat_map(|value| [option, value]));
        }
        if matches!(self.0["spec"].as_str(), Some("webgl1" | "webgl2")) {
            let names = self.0["extensions"].as_array().into_iter().flatten();
            options.extend(names.filter_map(Value::as_str).flat_map(|name| ["--extension", name]));
        }
        options
    }

    pub fn judge(&self, translator: &Translator) -> Result<(), Fault> {
        let output = translator.translate(self)?;
        let mut texts = output.texts.iter().map(|(stage, text)| (*stage, text.as_str()));
        if !self.is_drawn() {
            let checked =
                texts.try_for_each(|(_, text)| chamfer_metal::check(text, output.version));
            return checked.map_err(Fault::of("output refused"));
        }
        let program = Program::compile(texts, output.reflection, output.version);
        let program = program.map_err(Fault::of("output refused"))?;
        let draw = |row| {
            let images = program.draw(&scene(row, &program.reflection), 1, SIZE);
            Ok(images.map_err(Fault::of("output fails to run"))?.remove(0).pixels)
        };
        let is_white = |pixel: &[f32; 4]| pixel[..3].iter().all(|&value| value * 255.0 >= 254.5);
        let wrong = Fault::of("wrong pixels");
        for (index, row) in self.0["rows"].as_array().into_iter().flatten().enumerate() {
            if let Some(pixel) = draw(row)?.into_iter().find(|pixel| !is_white(pixel)) {
                return Err(wrong(format!("row {index} has {pixel:?}")));
            }
        }
        match self.0.get("control") {
            Some(row) if draw(row)?.iter().any(is_white) => {
                Err(wrong("the control is white".into()))
            }
            _ => Ok(()),
        }
    }
}

fn scene(row: &Value, reflection: &Reflection) -> Scene {
    let mut scene = Scene { vertices: QUAD.len() as u32, ..Scene::default() };
    let positions = QUAD.iter().flat_map(|&[x, y]| [x, y, 0.0, 1.0]);
    scene.attributes.insert("dEQP_Position".into(), positions.collect());
    for (name, values) in entries(&row["attributes"]) {
        scene.attributes.insert(name.into(), values.repeat(QUAD.len()));
    }
    for (name, values) in entries(&row["uniforms"]) {
        let (leaf, element) = find_leaf(name, reflection);
        let all = scene.uniforms.entry(leaf).or_default();
        let start = element * values.len();
        all.resize(all.len().max(start + values.len()), 0.0);
        all[start..][..values.len()].copy_from_slice(&values);
    }
    scene
}

fn entries(table: &Value) -> impl Iterator<Item = (&str, Vec<f64>)> {
    let number = |value: &Value| value.as_f64().unwrap_or(f64::from(value == true));
    table.as_object().into_iter().flatten().map(move |(name, entry)| {
        (name.as_str(), entry["value"].as_array().into_iter().flatten().map(number).collect())
    })
}

/// The reflection's name for a uniform, and which of its elements is meant.
fn find_leaf(name: &str, reflection: &Reflection) -> (String, usize) {
    let subscripted = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
    let (array, element) = subscripted.map_or((name, 0), |(a, i)| (a, i.parse().unwrap_or(0)));
    let first = format!("{array}[0]");
    let is_array = reflection.uniforms.iter().any(|uniform| uniform.name == first);
    if is_array { (first, element) } else { (name.to_owned(), 0) }
}

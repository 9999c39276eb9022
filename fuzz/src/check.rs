//! What must hold for any input.

use std::hint::black_box;

use chamfer::diagnostic::Severity;
use chamfer::pipeline::{Driver, Os, Profiles};
use chamfer::tree_util::Rules;
use chamfer::{Options, Report, Source, Spec, Stage, Target, Translator};

use crate::editing;
use crate::input::Input;

/// A broken promise, in words that are the same for all of its kind.
pub type Fault = String;

/// Only a fault of chamfer's gives a diagnostic with one of these.
const OWN_FAULTS: &[&str] = &["the verifier", "breaks the rule", "meaning changed", "naga says"];

/// How far an input came.
#[derive(PartialEq)]
pub enum Outcome {
    Refused,
    Translated,
}

/// What a diagnostic says of the limit of a device, which is no fault.
const LIMIT: &str = "the limit `";

pub fn check(input: &Input<'_>) -> Result<Outcome, Fault> {
    if let Some(manifest) = input.file("toml") {
        plan(input, manifest);
        return Ok(Outcome::Refused);
    }
    let source = |&(suffix, text)| Some(Source::new(Stage::from_suffix(suffix)?, text));
    let sources = Vec::from_iter(input.files.iter().filter_map(source));
    let job = match input.words.split(' ').next() {
        Some("rewrite") => editing::rewrite,
        Some("import") => editing::import_all,
        Some("run") => editing::run,
        _ => translate,
    };
    match with_files(input) {
        Ok(options) => job(&sources, options),
        Err(report) => show(&report).map(|()| Outcome::Refused),
    }
}

fn plan(input: &Input<'_>, manifest: &str) {
    // No path may lead out of the folder.
    if input.files.iter().any(|(_, text)| text.contains(['/', '\\']) || text.contains("..")) {
        return;
    }
    let folder = tempfile::tempdir().expect("there is a place for temporary files");
    let write = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).expect("the folder is ours")
    };
    for suffix in ["frag", "rules", "profiles", "limits"] {
        input.file(suffix).inspect(|text| write(&format!("a.{suffix}"), text));
    }
    write("chamfer.toml", manifest);
    black_box(chamfer::cli::plan(folder.path()).map_err(|failure| failure.to_string())).ok();
}

/// The options, with the input's rules and profiles.
fn with_files(input: &Input<'_>) -> Result<Options, Report> {
    let mut options = input.options();
    let rules = input.file("rules");
    if let Some(text) = input.file("profiles") {
        let mut profiles = Profiles::built_in();
        profiles.add("a.profiles", text, |_| {
            rules.map(String::from).ok_or(std::io::ErrorKind::NotFound.into())
        })?;
        let strings = input.file("driver").unwrap_or_default();
        profiles
            .apply(Driver { strings, os: Os::ALL.get(strings.len() % 6).copied() }, &mut options);
    } else if let Some(text) = rules {
        options.rules.push(Rules::parse("a.rules", text)?);
    }
    Ok(options)
}

fn translate(sources: &[Source<'_>], options: Options) -> Result<Outcome, Fault> {
    let target = options.target;
    let is_webgl = options.is_webgl();
    let Ok(mut translator) = Translator::new(options) else { return Ok(Outcome::Refused) };
    let translation = match translator.translate(sources) {
        Ok(translation) => translation,
        Err(report) => return show(&report).map(|()| Outcome::Refused),
    };
    show(&translation.warnings)?;
    black_box(translation.reflection.to_json());
    if target.is_glsl() && !translation.warnings.lines().contains(LIMIT) {
        // What was forgiven with a warning may stand in the output too.
        let spec = translation.warnings.is_empty().then_some(if target == Target::Essl {
            Spec::Gles
        } else {
            Spec::Gl
        });
        let mut reader =
            Translator::new(Options { spec, ..Options::default() }).expect("the options are valid");
        for output in &translation.outputs {
            let source = Source::new(output.stage, output.code.as_str().unwrap_or_default());
            // WebGL objects to attributes that alias only when it links, and of a shader nothing
            // may be left. Drivers offer the ARB's extensions in more versions than are specified.
            let counts = |error: &String| {
                !(is_webgl && error.contains("overlaps")
                    || error.contains("is empty")
                    || error.contains("`GL_ARB_") && error.contains("is not available"))
            };
            if let Some(error) =
                reader.parse(source).err().and_then(|report| errors(&report).find(counts))
            {
                return Err(format!(
                    "the output is refused: {}",
                    String::from_iter(error.split('`').step_by(2))
                ));
            }
        }
    }
    Ok(Outcome::Translated)
}

/// Renders `report`, and looks for chamfer's own faults in it.
pub fn show(report: &Report) -> Result<(), Fault> {
    black_box((report.to_string(), report.info_log()));
    // What lies past a device's limit is taken with a warning, and not checked further.
    if report.lines().contains(LIMIT) {
        return Ok(());
    }
    errors(report).find(|text| OWN_FAULTS.iter().any(|it| text.contains(it))).map_or(Ok(()), Err)
}

/// The text of each error, but for those of limits.
fn errors(report: &Report) -> impl Iterator<Item = String> {
    let errors = report.iter().map(|(it, _)| it).filter(|it| it.severity() == Severity::Error);
    let texts = errors.map(|it| format!("{} {}", it.message(), it.notes().join(" ")));
    texts.filter(|text| !text.contains(LIMIT))
}

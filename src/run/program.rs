//! From source to the tree that runs. That is the source as written, with none of the passes for a
//! target, so that variables and places are those that its author knows.

use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::dialect::{Api, Profile, Version};
use crate::pipeline::Insertion;
use crate::transforms::normalize::add_missing_return;
use crate::transforms::safety::{clamp_indices, zero_locals, zero_outputs};
use crate::tree::{Name, Namespace, Shader};
use crate::tree_util::{Zeroing, find_main};
use crate::{Options, Source, Stage, Translator};

type Transform = fn(&mut Shader) -> Result<()>;

/// The passes that define what GLSL leaves undefined. Each runs if the options turn it on.
const DEFINING_PASSES: [(&str, Transform); 3] = [
    ("clamp-indices", clamp_indices),
    ("zero-locals", |shader| zero_locals(shader, Zeroing::Loops)),
    ("zero-outputs", |shader| zero_outputs(shader, Zeroing::Loops)),
];

/// The function that holds the statements of a call.
const CALLER: &str = "chamfer_call";

pub(super) struct Program {
    pub parsed: Shader,
    /// Whose GLSL it is, which decides where y is 0.
    pub api: Api,
    name: String,
    text: String,
    options: Options,
    /// Which of [`DEFINING_PASSES`] are on.
    is_on: [bool; 3],
}

impl Program {
    pub fn read(source: Source<'_>, options: Options) -> Result<Self, Report> {
        let as_written = Self::read_as_told(source, options.clone());
        let has_main = |program: &Self| find_main(&program.parsed).is_some();
        let states_version = |text: &str| text.lines().any(is_version_directive);
        let has_version = options.spec.is_some()
            || options.source_version.is_some()
            || options.prelude.as_ref().is_some_and(|prelude| states_version(&prelude.text))
            || states_version(source.text);
        if has_version || as_written.as_ref().is_ok_and(has_main) {
            return as_written;
        }
        // A library leaves the version to the shaders that include it.
        let latest = Version { number: 460, profile: Profile::Compatibility };
        match (
            as_written,
            Self::read_as_told(source, Options { source_version: Some(latest), ..options }),
        ) {
            (_, Ok(library)) if !has_main(&library) => Ok(library),
            (Err(first), Err(second)) if second.iter().count() <= first.iter().count() => {
                Err(second)
            }
            (as_written, _) => as_written,
        }
    }

    fn read_as_told(source: Source<'_>, options: Options) -> Result<Self, Report> {
        let mut translator = Translator::new(options.clone())?;
        let mut parsed = translator.parse(source)?;
        let inserted = options.insertions.iter().map(|insertion| {
            let (Insertion::Before(_, pass) | Insertion::After(_, pass)) = insertion;
            pass.name
        });
        for name in options.enable.iter().map(String::as_str).chain(inserted) {
            if DEFINING_PASSES.iter().all(|&(other, _)| other != name) {
                let message =
                    format!("the shader runs as it is written, without the pass `{name}`");
                parsed.warnings.push(Diagnostic::warning(Span::NONE, message));
            }
        }
        Ok(Self {
            api: translator.source_api(&[source]).unwrap_or(parsed.dialect.api),
            parsed,
            name: source.name.into(),
            text: source.text.into(),
            options,
            is_on: DEFINING_PASSES.map(|(name, _)| translator.is_on(name) == Ok(true)),
        })
    }

    pub fn stage(&self) -> Stage {
        self.parsed.stage()
    }

    /// The tree that draws.
    pub fn shader(&self, is_lenient: bool) -> Result<Shader, Report> {
        self.finish(self.parsed.clone(), is_lenient)
    }

    /// The tree with `statements` for its `main`. They follow the source, and so see its macros and
    /// its names. Its warnings are only those of `statements`.
    pub fn with_main(&self, statements: &str, is_lenient: bool) -> Result<Shader, Report> {
        let line = match self.options.spec {
            Some(_) => "",
            None if self.parsed.dialect.version.at_least(100, 330) => "#line 1 \"<call>\"",
            None => "#line 0 \"<call>\"",
        };
        let statements = statements.trim_end().trim_end_matches(';');
        let text = format!("{}\n\nvoid {CALLER}() {{\n{line}\n{statements};\n}}\n", self.text);
        let source = Source::new(self.stage(), &text).named(&self.name);
        let mut shader = Translator::new(self.options.clone())?.parse(source)?;
        let start = shader.sources.files()[0].start + self.text.len() as u32;
        let end = shader.sources.files()[0].start + text.len() as u32;
        let caller = shader.definitions().rfind(|&(id, _)| &shader[shader[id].name] == CALLER);
        let Some((caller, _)) = caller else {
            let error = Diagnostic::error(Span::NONE, "the call needs code that has errors");
            return Err(Report::new(&shader.sources, shader.warnings.drain(..).chain([error])));
        };
        shader.warnings.retain(|warning| (start..end).contains(&warning.span().start));
        if let Some((main, _)) = find_main(&shader) {
            shader[main].namespace = Namespace::Internal;
        }
        shader[caller].name = Name::MAIN;
        self.finish(shader, is_lenient)
    }

    fn finish(&self, mut shader: Shader, is_lenient: bool) -> Result<Shader, Report> {
        match self.rewrite(&mut shader, is_lenient) {
            Ok(()) => Ok(shader),
            Err(error) => Err(shader.report(error)),
        }
    }

    fn rewrite(&self, shader: &mut Shader, is_lenient: bool) -> Result<()> {
        for rules in &self.options.rules {
            rules.apply(shader)?;
        }
        if is_lenient || self.options.is_hardened() {
            add_missing_return(shader)?;
        }
        for ((_, pass), is_on) in DEFINING_PASSES.into_iter().zip(self.is_on) {
            if is_on || is_lenient {
                pass(shader)?;
            }
        }
        Ok(())
    }
}

fn is_version_directive(line: &str) -> bool {
    line.split_once('#').is_some_and(|(_, rest)| rest.trim_start().starts_with("version"))
}

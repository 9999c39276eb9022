//! The passes that a user has asked for, without those that a translation needs. Rewriting the
//! source runs these.

use std::sync::Arc;

use super::edits::review_pass;
use super::reader::Reader;
use super::schedule::Schedule;
use super::{Context, Options, Target, passes};
use crate::diagnostic::{Report, Result, codes, fill_codes};
use crate::front::{Expansion, Frontend, Includer, Outline, Source};
use crate::interface::Reflection;
use crate::tree::{Kind, Shader};
use crate::tree_util::check_names;

/// No text has sequences, so this pass always runs if there are new ones.
const FLATTEN: &str = "flatten-sequences";

pub(crate) struct ChosenPasses {
    options: Options,
    schedule: Schedule,
    reader: Reader,
}

impl ChosenPasses {
    pub fn new(mut options: Options) -> Result<Self> {
        options.target = Target::Glsl;
        options.target_version = None;
        let plain = Options {
            spec: options.spec,
            prelude: options.prelude.clone(),
            target: Target::Glsl,
            ..Options::default()
        };
        let all = passes::all();
        let (unasked, asked): (Vec<_>, Vec<_>) = all
            .iter()
            .filter(|pass| pass.is_on(&options))
            .partition(|pass| pass.is_on(&plain) && !options.enables(pass.name));
        for pass in unasked {
            if pass.name != FLATTEN && !asked.iter().any(|other| other.needs_pass(pass)) {
                options.disable.push(pass.name.into());
            }
        }
        let schedule = Schedule::new(&options).map_err(|error| error.or_code(codes::OPTION))?;
        Ok(Self { schedule, reader: Reader::new(&options), options })
    }

    pub fn set_input(
        &mut self,
        defines: Vec<(String, String)>,
        includer: Option<Arc<dyn Includer>>,
    ) {
        self.reader.options.defines = defines;
        self.reader.options.includer = includer;
    }

    pub fn prelude_name(&self) -> Option<&Arc<str>> {
        self.options.prelude.as_ref().map(|prelude| &prelude.name)
    }

    pub fn parse(&mut self, source: Source<'_>) -> Result<Shader, Report> {
        let mut shader = Shader::default();
        self.reader.read(source, &mut shader, &self.options)?;
        Ok(shader)
    }

    /// The tokens of `source`, and its tree and outline with spans into those.
    pub fn outline(&self, source: Source<'_>) -> Option<(Expansion, Shader, Outline)> {
        Frontend::default().outline(source, &self.reader.options)
    }

    /// Runs `transform`, and then the passes. Returns the warnings.
    pub fn run(
        &self,
        shader: &mut Shader,
        transform: &mut dyn FnMut(&mut Shader) -> Result<()>,
    ) -> Result<Report, Report> {
        let parsed_nodes = shader.node_count();
        let had_valid_names = check_names(shader).is_ok();
        let reviewed =
            transform(shader).and_then(|()| review_pass("transform", shader, had_valid_names));
        reviewed.map_err(|error| shader.report(error.or_code(codes::TRANSFORM)))?;
        fill_codes(&mut shader.warnings, codes::TRANSFORM);
        let mut reflection = Reflection::default();
        let mut context = Context::new(&self.options, &self.schedule, &mut reflection);
        for pass in self.schedule.enabled() {
            let has_new_sequence =
                || shader.find(Kind::Sequence).iter().any(|it| it.index() >= parsed_nodes);
            if pass.name != FLATTEN || has_new_sequence() {
                pass.run_and_compare(std::slice::from_mut(shader), &mut context)?;
            }
        }
        Ok(Report::new(&shader.sources, shader.warnings.drain(..)))
    }
}

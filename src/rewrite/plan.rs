//! The edits that one shader needs under one set of defines.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashSet;

use super::change::Excerpt;
use super::diff::Differ;
use super::edit::OrderedEdit;
use super::layout::Layout;
use super::names::{Namer, TakenNames};
use super::place::Placer;
use super::renames::{lost_names, renamed_tokens};
use crate::Source;
use crate::diagnostic::{Diagnostic, Report, Result, SourceFile, Span};
use crate::pipeline::ChosenPasses;
use crate::tree::{Kind, Namespace, Shader};

/// The caller's own change to a tree.
pub(super) type Transform<'a> = &'a mut dyn FnMut(&mut Shader) -> Result<()>;

pub(super) struct Plan {
    /// What the edited text must parse to.
    pub wanted: Shader,
    /// The shader's files, and the prelude's.
    pub files: Vec<SourceFile>,
    /// The edits, each with the file that it is in.
    pub edits: Vec<(SourceFile, OrderedEdit)>,
    pub warnings: Report,
    /// The names of the globals that are renamed or removed.
    pub lost_names: HashSet<String>,
    /// The offsets of the files that the prelude brings.
    provided: Vec<Range<u32>>,
}

impl Plan {
    pub fn new(
        source: Source<'_>,
        passes: &mut ChosenPasses,
        transform: Transform<'_>,
        (namer, taken): (&mut Namer, &mut TakenNames),
    ) -> Result<Self, Report> {
        let before = passes.parse(source)?;
        let mut wanted = before.clone();
        let warnings = passes.run(&mut wanted, transform)?;
        namer.name_all(&before, &mut wanted, taken);

        let layout = passes
            .outline(source)
            .map(|(tokens, tree, outline)| Layout::new(tokens, tree, outline));
        let Some(layout) = layout.filter(|it| it.tree.node_count() == before.node_count()) else {
            let message = "this shader cannot be rewritten, as it means something else once \
                           its macros are expanded";
            return Err(before.report(Diagnostic::error(Span::of(0..0), message)));
        };
        let edits = place(&before, &mut wanted, &layout).map_err(|error| before.report(error))?;
        let files = before.sources.files().to_vec();
        let provided = provided_files(&before, passes.prelude_name());
        let lost_names = lost_names(&before, &wanted);
        Ok(Self { wanted, files, edits, warnings, lost_names, provided })
    }

    /// Whether `span` is in the prelude, which is not the shader's to change.
    pub fn is_provided(&self, span: Span) -> bool {
        self.provided.iter().any(|file| file.contains(&span.start))
    }
}

fn place(
    before: &Shader,
    after: &mut Shader,
    layout: &Layout,
) -> Result<Vec<(SourceFile, OrderedEdit)>> {
    let renamed = renamed_tokens(before, after, layout);
    let declared = after.find(Kind::Declaration).into_iter().filter_map(|it| after.declared(it));
    let locals = declared
        .map(|id| &after[id])
        .filter(|it| it.namespace == Namespace::Internal && it.storage.is_in_function());
    let locals = locals.map(|local| after[local.name].to_owned()).collect();

    let changes = Differ::new(before, after, layout).diff_shader()?;
    let mut placer = Placer::new(layout, &before.sources, renamed, locals);
    placer.place(&Excerpt { tokens: 0..layout.token_count(), changes })?;
    Ok(placer.edits.into_iter().map(|(file, edit)| (file.clone(), edit)).collect())
}

fn provided_files(shader: &Shader, prelude: Option<&Arc<str>>) -> Vec<Range<u32>> {
    let mut provided: Vec<Range<u32>> = Vec::new();
    for file in &shader.sources.files()[1..] {
        let is_prelude = Some(&file.name) == prelude && file.included_at == Span::NONE;
        if is_prelude || provided.iter().any(|it| it.contains(&file.included_at.start)) {
            provided.push(file.start..file.start + file.text.len() as u32);
        }
    }
    provided
}

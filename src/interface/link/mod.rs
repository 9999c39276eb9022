//! The rules between the stages of a program.

mod compare;
mod limits;
mod packing;
mod stages;
mod uniforms;
mod varyings;

pub use packing::{check_uniform_packing, varying_vectors};
pub use varyings::connected_varyings;

use super::declaration::{interface_name, is_used};
use super::findings::Findings;
use crate::diagnostic::{Diagnostic, Report, Severity, Span};
use crate::dialect::Api;
use crate::tree::{Namespace, NodeId, Shader, Storage, Variable, VariableId};

/// What is wrong with `shaders` as one program. They are sorted by stage, and no stage comes twice.
///
/// The program links unless the report [has errors](Report::has_errors).
pub fn link(shaders: &[Shader]) -> Report {
    let mut linker = Linker { shaders, findings: shaders.iter().map(Findings::new).collect() };
    if stages::check(&mut linker) {
        (1..shaders.len())
            .for_each(|consumer| varyings::check(&mut linker, consumer - 1, consumer));
        uniforms::check(&mut linker);
        limits::check(&mut linker);
    }
    let mut report = Report::default();
    linker
        .findings
        .into_iter()
        .for_each(|findings| report.add(&findings.shader.sources, findings.list));
    report
}

struct Linker<'a> {
    shaders: &'a [Shader],
    /// One for each shader.
    findings: Vec<Findings<'a>>,
}

/// A variable of one of the program's shaders.
#[derive(Clone, Copy)]
struct Declared<'a> {
    /// Which shader.
    at: usize,
    shader: &'a Shader,
    id: VariableId,
    /// [`NodeId::NONE`] for a built-in.
    declaration: NodeId,
    variable: &'a Variable,
}

impl<'a> Declared<'a> {
    fn name(self) -> &'a str {
        &self.shader[interface_name(self.shader, self.variable)]
    }

    fn is_block(self) -> bool {
        self.shader.types.block(self.variable.ty).is_some()
    }

    /// What it matches in another stage. Blocks and variables have separate names, as have the
    /// namespaces.
    fn key(self) -> (&'a str, bool, Namespace) {
        (self.name(), self.is_block(), self.variable.namespace)
    }

    fn is_used(self) -> bool {
        is_used(self.variable)
    }

    fn site(self) -> Site {
        Site { at: self.at, span: self.variable.span }
    }
}

/// A place in one of the program's shaders.
#[derive(Clone, Copy)]
struct Site {
    at: usize,
    span: Span,
}

impl<'a> Linker<'a> {
    /// The variables of `storage` that shader `at` declares.
    fn declared(
        &self,
        at: usize,
        storage: Storage,
    ) -> impl Iterator<Item = Declared<'a>> + use<'a> {
        let shader = &self.shaders[at];
        let all = shader.globals().map(move |(id, declaration)| Declared {
            at,
            shader,
            id,
            declaration,
            variable: &shader[id],
        });
        all.filter(move |it| it.variable.storage == storage)
    }

    /// How bad it is to break a rule that desktop drivers forgive.
    fn strictness(&self) -> Severity {
        self.findings[0].strictness()
    }

    /// Reports something at `here` that does not agree with `there`.
    #[cold]
    fn conflict(
        &mut self,
        severity: Severity,
        here: Site,
        there: Site,
        message: impl FnOnce() -> String,
    ) {
        let other = &self.shaders[there.at];
        let dialect = &other.dialect;
        let may_be_vulkan = dialect.spec.is_none()
            && dialect.api == Api::OpenGl
            && dialect.version.at_least(310, 450);
        let advice =
            "this is OpenGL's rule; if the program is for Vulkan, say so with `--api vulkan`";
        self.findings[here.at].add(severity, || {
            let place = other.sources.locate(there.span).map(|at| {
                let stage = other.stage();
                let file = at.file.replace(char::is_control, " ");
                format!("the {stage} shader's declaration is at {file}:{}:{}", at.line, at.column)
            });
            let notes = place.into_iter().chain(may_be_vulkan.then(|| advice.into()));
            notes.fold(Diagnostic::error(here.span, message()), Diagnostic::with_note)
        });
    }
}

//! The rules between the stages of a program.

mod builtins;
mod compare;
mod components;
mod limits;
mod packing;
mod stages;
mod uniforms;
mod varyings;

pub use packing::{check_uniform_packing, varying_vectors};
pub use varyings::connected_varyings;

use super::declaration::{interface_name, is_used};
use super::findings::Findings;
use crate::diagnostic::{Diagnostic, Report, Severity, Span, codes};
use crate::dialect::Api;
use crate::tree::{
    BuiltinVariable, Field, Namespace, NodeId, Shader, Storage, Variable, VariableId,
};

/// What is wrong with `shaders` as one program. They are sorted by
/// [`Stage::flow_order`](crate::Stage::flow_order), and no stage comes twice.
///
/// The program links unless the report [has errors](Report::has_errors).
pub fn link(shaders: &[Shader]) -> Report {
    debug_assert!(shaders.is_sorted_by_key(|shader| shader.stage().flow_order()));
    let mut linker = Linker { shaders, findings: shaders.iter().map(Findings::new).collect() };
    if stages::check(&mut linker) {
        for consumer in 1..shaders.len() {
            varyings::check(&mut linker, consumer - 1, consumer);
            builtins::check(&mut linker, consumer - 1, consumer);
        }
        uniforms::check(&mut linker);
        limits::check(&mut linker);
    }
    let mut report = Report::default();
    for findings in linker.findings {
        report.add(&findings.shader.sources, findings.list);
    }
    report.or_code(codes::LINK)
}

struct Linker<'a> {
    shaders: &'a [Shader],
    /// One for each shader.
    findings: Vec<Findings<'a>>,
}

impl Linker<'_> {
    /// The severity of breaking a rule that desktop drivers forgive.
    fn forgivable_severity(&self) -> Severity {
        self.findings[0].forgivable_severity()
    }

    /// Reports something at `here` that does not agree with `there`.
    #[cold]
    fn conflict(
        &mut self,
        severity: Severity,
        here: Site,
        there: Site,
        message: &dyn Fn() -> String,
    ) {
        let other = &self.shaders[there.position];
        self.findings[here.position].add(severity, &|| {
            let mut error = Diagnostic::error(here.span, message());
            if let Some(at) = other.sources.locate(there.span) {
                let stage = other.stage();
                let file = at.file.replace(char::is_control, " ");
                let place = format!("{file}:{}:{}", at.line, at.column);
                error = error.with_note(format!("the {stage} shader's declaration is at {place}"));
            }
            if may_be_meant_for_vulkan(other) {
                error = error.with_note(
                    "this is OpenGL's rule; if the program is for Vulkan, say so with \
                     `--api vulkan`",
                );
            }
            error
        });
    }
}

fn may_be_meant_for_vulkan(shader: &Shader) -> bool {
    let dialect = &shader.dialect;
    dialect.spec.is_none() && dialect.api == Api::OpenGl && dialect.version.at_least(310, 450)
}

/// A place in one of the program's shaders.
#[derive(Clone, Copy)]
struct Site {
    /// The position of the shader in the program.
    position: usize,
    span: Span,
}

/// What a variable must share with one of another stage in order to match it by name. Blocks have
/// their own names, and so has each namespace.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LinkName<'a> {
    name: &'a str,
    is_block: bool,
    namespace: Namespace,
}

/// A variable of one of the program's shaders.
#[derive(Clone, Copy)]
struct Declared<'a> {
    /// The position of `shader` in the program.
    position: usize,
    shader: &'a Shader,
    id: VariableId,
    /// [`NodeId::NONE`] for a built-in.
    declaration: NodeId,
    variable: &'a Variable,
}

impl<'a> Declared<'a> {
    /// The variables of `storage` that the shader at `position` declares.
    fn all(shaders: &'a [Shader], position: usize, storage: Storage) -> impl Iterator<Item = Self> {
        let shader = &shaders[position];
        shader.globals().filter_map(move |(id, declaration)| {
            let variable = &shader[id];
            let is_wanted = variable.storage == storage;
            is_wanted.then_some(Self { position, shader, id, declaration, variable })
        })
    }

    /// `builtin`, if the shader at `position` names it.
    fn builtin(shaders: &'a [Shader], position: usize, builtin: BuiltinVariable) -> Option<Self> {
        let shader = &shaders[position];
        let id = shader.find_builtin(builtin)?;
        Some(Self { position, shader, id, declaration: NodeId::NONE, variable: &shader[id] })
    }

    fn name(self) -> &'a str {
        &self.shader[interface_name(self.shader, self.variable)]
    }

    fn link_name(self) -> LinkName<'a> {
        let namespace = self.variable.namespace;
        LinkName { name: self.name(), is_block: self.is_block(), namespace }
    }

    fn is_block(self) -> bool {
        self.shader.types.block(self.variable.ty).is_some()
    }

    /// Its members, if it is a block.
    fn members(self) -> &'a [Field] {
        match self.shader.types.block(self.variable.ty) {
            Some(block) => &self.shader[block].fields,
            None => &[],
        }
    }

    fn is_used(self) -> bool {
        is_used(self.variable)
    }

    fn site(self) -> Site {
        Site { position: self.position, span: self.variable.span }
    }
}

/// Two declarations of one thing, in different stages.
#[derive(Clone, Copy)]
struct Pair<'a> {
    /// The one in the later stage, where a difference is reported.
    here: Declared<'a>,
    there: Declared<'a>,
}

impl<'a> Pair<'a> {
    /// The members of two blocks, side by side. Other variables have none.
    fn members(&self) -> impl Iterator<Item = (&'a Field, &'a Field)> + use<'a> {
        self.here.members().iter().zip(self.there.members())
    }
}

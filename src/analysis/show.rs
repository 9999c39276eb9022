//! The facts of the stock analyses, as text beside the tree.

use super::boolean::BooleanAnalysis;
use super::lattice::{Flat, Interval, Set};
use super::{Constants, Effects, Exact, Facts, Precisions, Ranges, analyze};
use crate::tree::{Name, NodeId, Shader, VariableId};

/// An analysis that [`dump`](Self::dump) can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StockAnalysis {
    /// [`Constants`].
    Constants,
    /// [`Initialization`](super::Initialization).
    Initialization,
    /// [`Ranges`].
    Ranges,
    /// [`Uniformity`](super::Uniformity).
    Uniformity,
    /// [`Precisions`].
    Precision,
    /// [`Effects`].
    Effects,
}

impl StockAnalysis {
    /// Each, with its name on the command line.
    pub const ALL: [(&str, Self); 6] = [
        ("constants", Self::Constants),
        ("initialization", Self::Initialization),
        ("ranges", Self::Ranges),
        ("uniformity", Self::Uniformity),
        ("precision", Self::Precision),
        ("effects", Self::Effects),
    ];

    /// [`Shader::dump`], with the facts beside the nodes.
    pub fn dump(self, shader: &Shader) -> String {
        match self {
            Self::Constants => {
                dump_facts(shader, analyze(shader, &Constants::new(shader)), &show_constants)
            }
            Self::Initialization => {
                let facts = analyze(shader, &BooleanAnalysis::Initialization);
                dump_facts(shader, facts, &|facts, node| show_initialization(shader, facts, node))
            }
            Self::Ranges => dump_facts(shader, analyze(shader, &Ranges::new(shader)), &show_ranges),
            Self::Uniformity => {
                dump_facts(shader, analyze(shader, &BooleanAnalysis::Uniformity), &show_uniformity)
            }
            Self::Precision => {
                let precisions = Precisions::new(shader);
                annotate(shader, &|node| show_precision(&precisions, node))
            }
            Self::Effects => {
                let effects = Effects::new(shader);
                annotate(shader, &|node| show_effects(shader, &effects, node))
            }
        }
    }
}

/// What is written beside a node, if anything.
type Note = Option<String>;

fn annotate(shader: &Shader, note: &dyn Fn(NodeId) -> Note) -> String {
    shader.dump_with(note)
}

fn dump_facts<F>(
    shader: &Shader,
    facts: Option<Facts<F>>,
    show: &dyn Fn(&Facts<F>, NodeId) -> Note,
) -> String {
    let Some(facts) = facts else {
        return shader.dump() + "// the shader is too complex to analyse\n";
    };
    // A constant shows its value already.
    annotate(shader, &|node| {
        if shader.constant(node).is_some() { None } else { show(&facts, node) }
    })
}

fn show_constants(facts: &Facts<Flat<Exact>>, node: NodeId) -> Note {
    let components = facts.of(node)?;
    if components.iter().all(|fact| fact.one().is_none()) {
        return None;
    }
    Some(list(components, |fact| match fact {
        Flat::One(Exact(value)) => value.to_string(),
        Flat::Bottom | Flat::Top => "?".into(),
    }))
}

fn show_initialization(shader: &Shader, facts: &Facts<Flat<bool>>, node: NodeId) -> Note {
    shader.root_variable(node)?;
    Some(list(facts.of(node)?, |fact| match fact {
        Flat::One(true) => "written".into(),
        Flat::One(false) => "unwritten".into(),
        Flat::Bottom | Flat::Top => "perhaps written".into(),
    }))
}

fn show_ranges(facts: &Facts<Interval>, node: NodeId) -> Note {
    Some(list(facts.of(node)?, |range| format!("[{}, {}]", range.low(), range.high())))
}

fn show_uniformity(facts: &Facts<Flat<bool>>, node: NodeId) -> Note {
    let mut note = list(facts.of(node)?, |fact| match fact {
        Flat::Top => "varying".into(),
        Flat::Bottom | Flat::One(_) => "uniform".into(),
    });
    if facts.is_divergent(node) {
        note.push_str(" in non-uniform control flow");
    }
    Some(note)
}

fn show_precision(precisions: &Precisions<'_>, node: NodeId) -> Note {
    let has = precisions.has(node)?.keyword();
    let needs = precisions.needs(node)?.keyword();
    Some(format!("has {has}, needs {needs}"))
}

fn show_effects(shader: &Shader, effects: &Effects, node: NodeId) -> Note {
    let footprint = effects.of_call(shader, node)?;
    let reads = names(shader, &footprint.reads);
    let writes = names(shader, &footprint.writes);
    let more = if footprint.has_other_effects { "; has other effects" } else { "" };
    Some(format!("reads {reads}; writes {writes}{more}"))
}

/// Each of `facts`, or just one if they are all the same.
fn list<F: PartialEq>(facts: &[F], show: fn(&F) -> String) -> String {
    let mut list = show(&facts[0]);
    if facts.iter().any(|fact| *fact != facts[0]) {
        for fact in &facts[1..] {
            list.push_str(", ");
            list.push_str(&show(fact));
        }
    }
    list
}

fn names(shader: &Shader, set: &Set<VariableId>) -> String {
    let Set::Of(variables) = set else { return "anything".into() };
    if variables.is_empty() {
        return "nothing".into();
    }
    let mut names = Vec::new();
    for &id in variables {
        let name = match shader.types.block(shader[id].ty) {
            Some(block) if shader[id].name == Name::EMPTY => shader[block].name,
            _ => shader[id].name,
        };
        names.push(&shader[name]);
    }
    names.join(", ")
}

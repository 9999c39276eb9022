//! The facts of the stock analyses, as text beside the tree.

use super::lattice::{Flat, Interval, Set};
use super::{
    Analysis, Constants, Effects, Facts, Initialization, Precisions, Ranges, Uniformity, analyze,
};
use crate::tree::{Name, NodeId, Shader, VariableId};

/// An analysis that [`dump`](Self::dump) can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shown {
    /// [`Constants`].
    Constants,
    /// [`Initialization`].
    Initialization,
    /// [`Ranges`].
    Ranges,
    /// [`Uniformity`].
    Uniformity,
    /// [`Precisions`].
    Precision,
    /// [`Effects`].
    Effects,
}

impl Shown {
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
            Self::Constants => dump_facts(shader, &Constants::new(shader), |facts, node| {
                let values =
                    facts.of(node).filter(|all| all.iter().any(|it| it.one().is_some()))?;
                Some(listed(values, |fact| {
                    fact.one().map_or("?".into(), |exact| exact.0.to_string())
                }))
            }),
            Self::Initialization => dump_facts(shader, &Initialization, |facts, node| {
                let word = |fact: &Flat<bool>| {
                    fact.one()
                        .map_or("perhaps written", |it| if it { "written" } else { "unwritten" })
                };
                shader
                    .root_variable(node)
                    .and(facts.of(node))
                    .map(|all| listed(all, |fact| word(fact).into()))
            }),
            Self::Ranges => dump_facts(shader, &Ranges::new(shader), |facts, node| {
                Some(listed(facts.of(node)?, |range: &Interval| {
                    format!("[{}, {}]", range.low(), range.high())
                }))
            }),
            Self::Uniformity => dump_facts(shader, &Uniformity, |facts, node| {
                let words = listed(facts.of(node)?, |&it| {
                    if it == Flat::Top { "varying" } else { "uniform" }.into()
                });
                Some(if facts.is_divergent(node) {
                    words + " in non-uniform control flow"
                } else {
                    words
                })
            }),
            Self::Precision => {
                let precisions = Precisions::new(shader);
                shader.dump_with(|node| {
                    Some(format!(
                        "has {}, needs {}",
                        precisions.has(node)?.keyword(),
                        precisions.needs(node)?.keyword()
                    ))
                })
            }
            Self::Effects => {
                let effects = Effects::new(shader);
                shader.dump_with(|node| {
                    let footprint = effects.of_call(shader, node)?;
                    let [reads, writes] =
                        [&footprint.reads, &footprint.writes].map(|set| names(shader, set));
                    let more = if footprint.has_other_effects { "; has other effects" } else { "" };
                    Some(format!("reads {reads}; writes {writes}{more}"))
                })
            }
        }
    }
}

fn dump_facts<A: Analysis>(
    shader: &Shader,
    analysis: &A,
    show: impl Fn(&Facts<A::Fact>, NodeId) -> Option<String>,
) -> String {
    match analyze(shader, analysis) {
        Some(facts) => shader
            .dump_with(|node| shader.constant(node).map_or_else(|| show(&facts, node), |_| None)),
        None => shader.dump() + "// the shader is too complex to analyse\n",
    }
}

/// Each of `facts`, or one if they are all the same.
fn listed<F: PartialEq>(facts: &[F], show: impl Fn(&F) -> String) -> String {
    let count = if facts.iter().all(|fact| *fact == facts[0]) { 1 } else { facts.len() };
    Vec::from_iter(facts[..count].iter().map(show)).join(", ")
}

fn names(shader: &Shader, set: &Set<VariableId>) -> String {
    let name = |&id: &VariableId| match shader.types.block(shader[id].ty) {
        Some(block) if shader[id].name == Name::EMPTY => &shader[shader[block].name],
        _ => &shader[shader[id].name],
    };
    match set {
        Set::All => "anything".into(),
        Set::Of(variables) if variables.is_empty() => "nothing".into(),
        Set::Of(variables) => Vec::from_iter(variables.iter().map(name)).join(", "),
    }
}

//! Definite initialisation.

use super::Analysis;
use super::boolean::BooleanAnalysis;
use super::facts::analyze_only;
use super::lattice::Flat;
use super::stores::{drop_plainly_written, is_read_at_exit};
use crate::tree::{Shader, Type, Value, Variable, VariableId};

/// Finds whether each component that is read from a variable has been written: surely, surely not,
/// or perhaps.
#[derive(Clone, Copy, Debug)]
pub struct Initialization;

const WRITTEN: Flat<bool> = Flat::One(true);

impl Analysis for Initialization {
    type Fact = Flat<bool>;

    fn follows(&self, _: Type) -> bool {
        false
    }

    fn constant(&self, _: Value) -> Self::Fact {
        WRITTEN
    }

    fn input(&self, _: &Variable) -> Self::Fact {
        WRITTEN
    }

    fn unwritten(&self) -> Self::Fact {
        Flat::One(false)
    }

    fn stored(&self, _: Self::Fact) -> Self::Fact {
        WRITTEN
    }
}

/// Keeps only those of `variables` that may be read before they are written. An output is read as
/// `main` ends, and an `out` parameter as its function does.
pub fn retain_read_unwritten(shader: &Shader, variables: &mut Vec<VariableId>) {
    if !variables.is_empty() {
        drop_plainly_written(shader, variables);
    }
    if variables.is_empty() {
        return;
    }
    let analysis = BooleanAnalysis::Initialization;
    let Some((facts, plan)) = analyze_only(shader, &analysis, variables, &[]) else { return };
    let mut read_unwritten = Vec::new();
    for (node, components) in facts.iter() {
        if !is_written(components)
            && let Some(variable) = shader.root_variable(node)
        {
            read_unwritten.push(variable);
        }
    }
    read_unwritten.sort_unstable();
    variables.retain(|&variable| {
        !plan.tracks(variable)
            || read_unwritten.binary_search(&variable).is_ok()
            || is_read_at_exit(&shader[variable]) && !facts.at_end(variable).is_some_and(is_written)
    });
}

fn is_written(components: &[Flat<bool>]) -> bool {
    components.iter().all(|&fact| fact == WRITTEN)
}

//! Definite initialisation.

use super::Analysis;
use super::facts::analyze_only;
use super::lattice::Flat;
use super::stores::{drop_plainly_written, is_handed_on};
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

/// Leaves of `variables` those that may be read before they are written. An output is read as
/// `main` ends, and an `out` parameter as its function does.
pub fn retain_read_unwritten(shader: &Shader, variables: &mut Vec<VariableId>) {
    if !variables.is_empty() {
        drop_plainly_written(shader, variables);
    }
    if variables.is_empty() {
        return;
    }
    let Some((facts, plan)) = analyze_only(shader, &Initialization, variables, &[]) else { return };
    let is_written = |facts: &[Flat<bool>]| facts.iter().all(|&fact| fact == WRITTEN);
    let doubtful = facts.iter().filter(|(_, facts)| !is_written(facts));
    let mut exposed = Vec::from_iter(doubtful.filter_map(|(node, _)| shader.root_variable(node)));
    exposed.sort_unstable();
    variables.retain(|&variable| {
        !plan.keeps(variable)
            || exposed.binary_search(&variable).is_ok()
            || is_handed_on(&shader[variable]) && !facts.at_end(variable).is_some_and(is_written)
    });
}

//! Definite initialisation.

use super::Analysis;
use super::facts::analyze_only;
use super::lattice::Flat;
use crate::tree::{Direction, Shader, Storage, Type, Value, Variable, VariableId};

/// Finds whether each component that is read from a variable has been written: surely, surely not, or perhaps.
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

/// Leaves of `variables` those that may be read before they are written. An output is read as `main` ends, and an `out`
/// parameter as its function does.
pub fn retain_read_unwritten(shader: &Shader, variables: &mut Vec<VariableId>) {
    if variables.is_empty() {
        return;
    }
    let Some((facts, plan)) = analyze_only(shader, &Initialization, variables, &[]) else { return };
    let is_written = |facts: &[Flat<bool>]| facts.iter().all(|&fact| fact == WRITTEN);
    let mut exposed = Vec::new();
    for &mention in &plan.mentions {
        // The facts are on the outermost selection, or on a reference that something is selected through.
        let selections = shader.ancestors(mention).take_while(|&it| shader.op(it).is_selection());
        let read = [mention]
            .into_iter()
            .chain(selections)
            .find_map(|it| facts.of(it).filter(|_| shader.root_variable(it) == shader.symbol(mention)));
        exposed.extend(shader.symbol(mention).filter(|_| !read.is_none_or(is_written)));
    }
    exposed.sort_unstable();
    variables.retain(|&variable| {
        let is_handed_on = matches!(shader[variable].storage, Storage::Out | Storage::Parameter(Direction::Out));
        !plan.keeps(variable)
            || exposed.binary_search(&variable).is_ok()
            || is_handed_on && !facts.at_end(variable).is_some_and(is_written)
    });
}

//! What the text has named so far, since only that is declared.

use std::ops::Range;

use super::{Language, Printer};
use crate::diagnostic::{Diagnostic, Result};
use crate::tree::{CallGraph, FunctionId, Kind, NodeId, Op, Shader, VariableId};

bitflags::bitflags! {
    /// What the text does with a variable.
    #[derive(Clone, Copy, Debug, Default)]
    pub(in crate::back) struct Usage: u8 {
        const NAMED = 1;
        /// A function other than `main` names it.
        const OUTSIDE_MAIN = 1 << 1;
        /// It is a texture or a sampler that serves for depth comparisons.
        const COMPARES = 1 << 2;
        /// It is an image that atomic functions work on.
        const ATOMIC = 1 << 3;
        /// It is a constant that has been found to hold no infinity or NaN.
        const FINITE = 1 << 4;
    }
}

/// The usage of each variable.
#[derive(Debug, Default)]
pub(in crate::back) struct Usages {
    table: Vec<Usage>,
    pub is_in_main: bool,
}

impl Usages {
    /// Starts on `shader`, and marks the textures and samplers that compare depths.
    pub fn reset(&mut self, shader: &Shader) {
        self.is_in_main = false;
        self.table.clear();
        self.table.resize(shader.variable_ids().len(), Usage::empty());
        let is_shadow = |&node: &NodeId| shader.ty(node).image().is_some_and(|it| it.shadow);
        for combined in shader.find_including_detached(Kind::Construct).filter(is_shadow) {
            if shader.is_attached(combined) {
                let parts = shader.children(combined).iter();
                for variable in parts.filter_map(|&part| shader.root_variable(part)) {
                    self.add(variable, Usage::COMPARES);
                }
            }
        }
    }

    #[inline]
    pub fn has(&self, variable: VariableId, usage: Usage) -> bool {
        self.table[variable.index()].contains(usage)
    }

    #[inline]
    pub fn add(&mut self, variable: VariableId, usage: Usage) {
        self.table[variable.index()] |= usage;
    }

    /// Notes that the function that is being written names `variable`.
    #[inline]
    pub fn name(&mut self, variable: VariableId) {
        let place = if self.is_in_main { Usage::empty() } else { Usage::OUTSIDE_MAIN };
        self.add(variable, Usage::NAMED | place);
    }

    /// Whether the texture or sampler `resource` serves for depth comparisons.
    pub fn compares(&self, shader: &Shader, resource: NodeId) -> bool {
        shader.root_variable(resource).is_some_and(|id| self.has(id, Usage::COMPARES))
    }
}

/// The texture and the sampler of an opaque operand.
pub(in crate::back) fn halves(shader: &Shader, operand: NodeId) -> (NodeId, Option<NodeId>) {
    match (shader.op(operand), shader.children(operand)) {
        (Op::Construct, &[texture, sampler]) => (texture, Some(sampler)),
        (Op::Unary(_), &[inner]) => halves(shader, inner),
        _ => (operand, None),
    }
}

impl<'a, L: Language<'a>> Printer<'a, L> {
    /// The functions that `main` may come to call, each after its callees, with their bodies.
    pub fn reached_functions(&mut self, main: FunctionId) -> Vec<(FunctionId, NodeId)> {
        let shader = self.shader;
        if !shader.may_contain(Kind::Call) {
            return Vec::new();
        }
        let calls = CallGraph::new(shader);
        if let Err(error) = calls.require_definitions(shader) {
            self.fail(error);
        }
        let is_reached = calls.reachable([main]);
        let order = calls.callees_first().unwrap_or_default().into_iter();
        let reached = order.filter(|&function| function != main && is_reached[function.index()]);
        reached.filter_map(|function| Some((function, shader.body(function)?))).collect()
    }

    /// Calls `write` for each global, last first, and puts what it writes in the order of the
    /// source. A declaration names only earlier ones, so that finds all that are used.
    pub fn globals_backwards(
        &mut self,
        mut write: impl FnMut(&mut Self, VariableId, NodeId),
    ) -> String {
        let shader = self.shader;
        let start = self.out.len();
        let mut lines = Vec::new();
        for (id, declaration) in shader.globals().rev() {
            let line = self.out.len() - start;
            self.at(shader[id].span, |this| write(this, id, declaration));
            if self.out.len() > start + line {
                if self.has_marks {
                    self.insert(start + line, |this| this.mark_variable(id));
                }
                lines.push(line..self.out.len() - start);
            }
        }
        if lines.is_empty() {
            return String::new();
        }
        let backwards = self.out.split_off(start);
        lines.into_iter().rev().map(|line| &backwards[line]).collect()
    }

    /// Returns `parts` of the text as one, with the warnings. Each part starts with an empty line.
    pub fn finish(self, parts: &[Range<usize>]) -> Result<(String, Vec<Diagnostic>)> {
        let warnings = self.findings.finish()?;
        self.shader.limits.check_output(self.out.len())?;
        let written = self.out.as_str();
        let mut text = String::with_capacity(written.len());
        for part in parts {
            let start = part.start + usize::from(text.is_empty() && !part.is_empty());
            text.push_str(&written[start..part.end]);
        }
        Ok((text, warnings))
    }
}

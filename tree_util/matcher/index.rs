//! Finds the few rules that may match a node, however many there are.

use super::rule::Rule;
use super::term::{Term, TermKind};
use crate::tree::{Key, NodeId, Shader};

/// What tells operands apart at a glance: the first component of a constant, or else the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Constant(u64),
    Key(usize),
}

/// The rules whose patterns have one key at their top.
#[derive(Debug, Default)]
struct Group {
    /// Those whose operands have no mark.
    open: Vec<usize>,
    /// By the position of one operand, the others with its mark, sorted.
    marked: Vec<Vec<MarkedRule>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct MarkedRule {
    mark: Mark,
    rule: usize,
}

#[derive(Debug)]
pub(super) struct RuleIndex {
    /// By key.
    groups: Vec<Option<Box<Group>>>,
}

fn mark_of_term(term: &Term) -> Option<Mark> {
    match &term.kind {
        TermKind::Constant(_, values) => Some(Mark::Constant(values.first()?.bits())),
        // Some built-in variables are constants.
        TermKind::Variable(_) | TermKind::Named(_) => None,
        _ => Some(Mark::Key(term.key()?.index())),
    }
}

#[inline]
fn mark_of_node(shader: &Shader, node: NodeId) -> Mark {
    match shader.constant(node) {
        Some([first, ..]) => Mark::Constant(first.bits()),
        _ => Mark::Key(shader.key(node).index()),
    }
}

/// The mark that tells most about a match of `pattern`, and the position of its operand.
fn best_mark(pattern: &Term) -> Option<(Mark, usize)> {
    let mut best = None;
    for (position, operand) in pattern.operands.iter().enumerate() {
        if let Some(mark) = mark_of_term(operand)
            && best.is_none_or(|(other, _)| mark < other)
        {
            best = Some((mark, position));
        }
    }
    best
}

impl RuleIndex {
    pub fn new(rules: &[Rule]) -> Self {
        let mut groups: Vec<Option<Box<Group>>> = Vec::new();
        groups.resize_with(Key::COUNT, || None);
        for (rule, Rule { pattern, .. }) in rules.iter().enumerate() {
            for key in &pattern.top_keys {
                let group = groups[key.index()].get_or_insert_default();
                let Some((mark, position)) = best_mark(&pattern.term) else {
                    group.open.push(rule);
                    continue;
                };
                if group.marked.len() <= position {
                    group.marked.resize_with(position + 1, Vec::new);
                }
                group.marked[position].push(MarkedRule { mark, rule });
            }
        }
        for group in groups.iter_mut().flatten() {
            for marked in &mut group.marked {
                tiny_sort::unstable::sort(marked);
            }
        }
        Self { groups }
    }

    /// Puts in `rules` those that may match at `node`, in their order.
    pub fn candidates(&self, shader: &Shader, node: NodeId, rules: &mut Vec<usize>) {
        rules.clear();
        let Some(group) = &self.groups[shader.key(node).index()] else { return };
        rules.extend_from_slice(&group.open);
        for (marked, &operand) in group.marked.iter().zip(shader.children(node)) {
            if marked.is_empty() {
                continue;
            }
            let mark = mark_of_node(shader, operand);
            let first = marked.partition_point(|entry| entry.mark < mark);
            for entry in marked[first..].iter().take_while(|entry| entry.mark == mark) {
                rules.push(entry.rule);
            }
        }
        rules.sort_unstable();
    }
}

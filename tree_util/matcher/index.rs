//! Finds the few rules that may match a node, however many there are.

use super::rule::Rule;
use super::term::{Form, Term};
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
    marked: Vec<Vec<(Mark, usize)>>,
}

#[derive(Debug)]
pub(super) struct RuleIndex {
    /// By key.
    groups: Vec<Option<Box<Group>>>,
}

fn mark_of_term(term: &Term) -> Option<Mark> {
    match &term.form {
        Form::Constant(_, values) => Some(Mark::Constant(values.first()?.bits())),
        // Some built-in variables are constants.
        Form::Variable(_) => None,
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

impl RuleIndex {
    pub fn new(rules: &[Rule]) -> Self {
        let mut groups: Vec<Option<Box<Group>>> =
            std::iter::repeat_with(|| None).take(Key::COUNT).collect();
        for (number, rule) in rules.iter().enumerate() {
            let marks = rule
                .pattern
                .term
                .operands
                .iter()
                .enumerate()
                .filter_map(|(position, it)| Some((mark_of_term(it)?, position)));
            let mark = marks.min();
            for key in &rule.pattern.top_keys {
                let group = groups[key.index()].get_or_insert_default();
                match mark {
                    Some((mark, position)) => {
                        group.marked.resize(group.marked.len().max(position + 1), Vec::new());
                        group.marked[position].push((mark, number));
                    }
                    None => group.open.push(number),
                }
            }
        }
        groups
            .iter_mut()
            .flatten()
            .flat_map(|group| &mut group.marked)
            .for_each(|marked| marked.sort_unstable());
        Self { groups }
    }

    /// Puts in `rules` those that may match at `node`, in their order.
    #[inline]
    pub fn candidates(&self, shader: &Shader, node: NodeId, rules: &mut Vec<usize>) {
        rules.clear();
        let Some(group) = &self.groups[shader.key(node).index()] else { return };
        rules.extend(&group.open);
        for (marked, &operand) in
            group.marked.iter().zip(shader.children(node)).filter(|(marked, _)| !marked.is_empty())
        {
            let mark = mark_of_node(shader, operand);
            let from = marked.partition_point(|entry| entry.0 < mark);
            rules.extend(
                marked[from..].iter().take_while(|entry| entry.0 == mark).map(|entry| entry.1),
            );
        }
        rules.sort_unstable();
    }
}

//! Patterns written in GLSL, and the test of a node against one.

use std::ops::Index;
use std::sync::Arc;

use super::limit::{bind_type, is_within};
use super::reader::Reader;
use super::term::{Binding, Form, Slot, Sort, Term, TypeTerm};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::front::TokenKind;
use crate::tree::evaluate::{self, Operand};
use crate::tree::{Key, Kind, Name, NodeId, Op, Shader, Swizzle, Type, Value, has_side_effects};
use crate::tree_util::{are_equal, may_disturb};

/// An expression or a statement with holes, such as `pow($x, $k: const)`. See
/// [`pattern!`](crate::pattern).
#[derive(Debug)]
pub struct Pattern {
    pub(super) term: Term,
    pub(super) is_statement: bool,
    /// Those that the node at its top may have.
    pub(super) top_keys: Vec<Key>,
    /// Those that a shader must have for it to match.
    keys: Vec<Key>,
    pub(super) slots: Vec<(String, Sort)>,
    /// Each hole that stands twice, with each that is evaluated in between.
    repeats: Vec<(Slot, Slot)>,
}

/// A node that a [`Pattern`] matches. `found["x"]` is the node in the hole `$x`.
#[derive(Debug)]
pub struct Match<'a> {
    /// The node at the top.
    pub node: NodeId,
    pattern: &'a Pattern,
    bindings: Vec<Binding>,
}

impl Index<&str> for Match<'_> {
    type Output = NodeId;

    /// # Panics
    /// If the pattern has no such hole for an expression or a statement.
    fn index(&self, hole: &str) -> &NodeId {
        let mut slots = self.pattern.slots.iter().zip(&self.bindings);
        match slots.find(|((name, _), _)| name.strip_prefix('$') == Some(hole)) {
            Some((_, Binding::Node(node))) => node,
            _ => panic!("the pattern has no hole `${hole}` for code"),
        }
    }
}

impl Pattern {
    /// The pattern that `text` spells.
    ///
    /// # Errors
    /// If it spells none.
    pub fn parse(text: &str) -> Result<Self, Report> {
        let text = Arc::from(text);
        let mut reader = Reader::new(&text);
        let read = Self::read(&mut reader).and_then(|pattern| match reader.at(TokenKind::End) {
            true => Ok(pattern),
            false => Err(reader.expected("the end of the pattern")),
        });
        read.map_err(|error| Report::about("pattern", &text, error))
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (term, is_statement) = reader.pattern()?;
        let is_given = |slot: Slot| reader.slots[slot].1 == Sort::Parameter;
        let top_keys =
            if term.slot().is_some_and(is_given) { vec![Kind::Symbol.into()] } else { term.keys() };
        if top_keys.is_empty() {
            return Err(Diagnostic::error(
                term.span,
                "a pattern must be more than a hole or a constant",
            ));
        }
        let order: Vec<Slot> =
            term.parts().filter_map(Term::slot).filter(|&slot| !is_given(slot)).collect();
        let mut repeats = Vec::new();
        for slot in 0..reader.slots.len() {
            if let (Some(first), Some(last)) =
                (order.iter().position(|&it| it == slot), order.iter().rposition(|&it| it == slot))
            {
                repeats.extend(order[first..last].iter().map(|&between| (slot, between)));
            }
        }
        repeats.sort_unstable();
        repeats.dedup();
        let keys = term.parts().filter_map(Term::key).collect();
        let slots = reader.slots.iter().map(|&(name, sort)| (name.into(), sort)).collect();
        Ok(Self { term, is_statement, top_keys, keys, slots, repeats })
    }

    /// Whether `shader` may hold a match. This only tests flags.
    #[inline]
    pub(super) fn may_match(&self, shader: &Shader) -> bool {
        self.keys.iter().all(|&key| shader.may_contain(key))
            && !matches!(self.term.form, Form::Variable(builtin) if shader.find_builtin(builtin).is_none())
    }

    /// The match at `node`, if there is one.
    pub fn match_at(&self, shader: &Shader, node: NodeId) -> Option<Match<'_>> {
        let mut bindings = vec![Binding::Free; self.slots.len()];
        self.bind(shader, node, &mut bindings).then_some(Match { node, pattern: self, bindings })
    }

    /// Every match, in the order of [`Shader::find`]. One may lie in another.
    ///
    /// A [`Match`] names the nodes that are there now. If you replace nested ones, use
    /// [`Shader::wrap`] on the holes, or ask [`match_at`](Self::match_at) again.
    pub fn find(&self, shader: &Shader) -> Vec<Match<'_>> {
        let candidates =
            if self.may_match(shader) { shader.find_any(&self.top_keys) } else { Vec::new() };
        candidates.into_iter().filter_map(|node| self.match_at(shader, node)).collect()
    }

    /// Whether it matches at `node`. If so, the `bindings` that were free are filled.
    #[inline]
    pub(super) fn bind(&self, shader: &Shader, node: NodeId, bindings: &mut [Binding]) -> bool {
        let is_listed = || shader.parent(node).is_some_and(|parent| shader.op(parent) == Op::Block);
        (!self.is_statement || is_listed() || self.term.form == Form::Op(Op::Block))
            && self.matches(&self.term, shader, node, bindings)
            && self.repeats.iter().all(|&(slot, between)| {
                match (bindings[slot], bindings[between]) {
                    (Binding::Node(twice), Binding::Node(between))
                        if self.slots[slot].1 == Sort::Expression =>
                    {
                        !has_side_effects(shader, between) || !may_disturb(shader, between, twice)
                    }
                    _ => true,
                }
            })
    }

    fn matches(
        &self,
        term: &Term,
        shader: &Shader,
        node: NodeId,
        bindings: &mut [Binding],
    ) -> bool {
        let op = shader.op(node);
        let children = shader.children(node);
        let fits = match term.form {
            Form::Op(wanted) => op == wanted,
            Form::Slot(slot, ref limits) => {
                return self.fills(slot, shader, node, bindings)
                    && is_within(limits, shader, node, bindings);
            }
            Form::Constant(ty, ref values) => return is_constant(shader, node, ty, values),
            Form::Variable(builtin) => {
                shader.symbol(node).is_some_and(|it| shader[it].builtin == Some(builtin))
            }
            Form::Builtin(function, spelling) => {
                // `texture2D` is `texture`, but only for the samplers that it takes.
                let mut spelled = spelling.word().into_iter().flat_map(|word| word.overloads());
                matches!(op, Op::Builtin(overload) if overload.function() == function
                    && (overload.name() == spelling || &shader[spelling] == function.name() || spelled.any(|it| it.takes(children.iter().map(|&it| shader.ty(it))))))
            }
            Form::Construct(ty) => {
                let has_type = match ty {
                    TypeTerm::Known(ty) => shader.ty(node) == ty,
                    TypeTerm::Slot(slot) => bind_type(&mut bindings[slot], shader, node),
                };
                if has_type && shader.constant(node).is_some() {
                    return constructs(shader, &term.operands, node);
                }
                has_type && op == Op::Construct
            }
            Form::Selection(ref name, swizzle) => selects(shader, node, name, swizzle),
            Form::Helper(_) | Form::Local(..) | Form::Fact(_) => false,
        };
        fits && term.operands.len() == children.len()
            && term
                .operands
                .iter()
                .zip(children)
                .all(|(term, &child)| self.matches(term, shader, child, bindings))
    }

    #[inline]
    fn fills(&self, slot: Slot, shader: &Shader, node: NodeId, bindings: &mut [Binding]) -> bool {
        match bindings[slot] {
            Binding::Free => {
                bindings[slot] = Binding::Node(node);
                // Moving a label or a declaration out of its block would tear it from what follows.
                let is_tied = || {
                    matches!(shader.op(node), Op::Case | Op::Default | Op::Declaration(_))
                        && shader.parent(node).is_some_and(|parent| shader.op(parent) == Op::Block)
                };
                if self.slots[slot].1 == Sort::Statement {
                    !is_tied()
                } else {
                    shader.op(node).is_expression()
                }
            }
            Binding::Node(other) | Binding::Model(other) => are_equal(shader, node, other),
            Binding::Variable(variable) => shader.symbol(node) == Some(variable),
            Binding::Literal(ty, value) => is_constant(shader, node, ty, &[value]),
            Binding::Function(_) | Binding::Type(..) => false,
        }
    }

    /// Shows `visit` each term with the node that it has matched, under a `node` that matches.
    pub(super) fn zip(
        term: &Term,
        shader: &Shader,
        node: NodeId,
        visit: &mut impl FnMut(&Term, NodeId),
    ) {
        visit(term, node);
        term.operands
            .iter()
            .zip(shader.children(node))
            .for_each(|(term, &child)| Self::zip(term, shader, child, visit));
    }
}

/// Whether `node` is the member `name` of a struct or block, or `swizzle` of a vector.
fn selects(shader: &Shader, node: NodeId, name: &str, swizzle: Option<Swizzle>) -> bool {
    match (shader.op(node), shader.children(node)) {
        (Op::Swizzle(own), _) => swizzle == Some(own),
        (Op::Field(field), &[base]) => {
            // In a block without an instance name, the source says `x` and not `.x`.
            let is_bare =
                shader.symbol(base).is_some_and(|block| shader[block].name == Name::EMPTY);
            let member = shader.types.fields(shader.ty(base)).get(field as usize);
            member.is_some_and(|member| &shader[member.name] == name)
                && !(is_bare && swizzle.is_some())
        }
        _ => false,
    }
}

#[inline]
fn is_constant(shader: &Shader, node: NodeId, ty: Type, values: &[Value]) -> bool {
    shader.ty(node) == ty
        && shader.constant(node).is_some_and(|own| Value::are_identical(own, values))
}

/// Whether the constructor of the type of `constant` makes it of `arguments`, as `$T(2.0)` makes
/// `vec3(2.0)`.
fn constructs(shader: &Shader, arguments: &[Term], constant: NodeId) -> bool {
    let ty = shader.ty(constant);
    let mut values = Vec::new();
    let operands = arguments.iter().map(|argument| match argument.form {
        Form::Constant(ty, ref values) => Some(Operand { ty, values }),
        _ => None,
    });
    let Some(operands) = operands.collect::<Option<Vec<_>>>().filter(|_| ty.is_numeric()) else {
        return false;
    };
    evaluate::operation(&shader.types, Op::Construct, ty, &operands, &mut values).is_some()
        && is_constant(shader, constant, ty, &values)
}

//! Patterns written in GLSL, and the test of a node against one.

use std::ops::Index;
use std::sync::Arc;

use super::constraint::meets;
use super::reader::Reader;
use super::term::{Binding, Slot, SlotKind, Term, TermKind};
use crate::diagnostic::{Report, Result};
use crate::front::{TokenKind, error, exact_builtin};
use crate::tree::evaluate::{self, Operand};
use crate::tree::{
    Builtin, Key, Kind, Name, Namespace, NodeId, Op, Shader, Swizzle, Type, Value, has_side_effects,
};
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
    slot_names: Vec<String>,
    slot_kinds: Vec<SlotKind>,
    repeats: Vec<Repeat>,
}

/// A hole that stands twice, and one that is evaluated from the first time on, before the last.
#[derive(Debug)]
struct Repeat {
    repeated: Slot,
    between: Slot,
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
        let names = &self.pattern.slot_names;
        let slot = names.iter().position(|name| name.strip_prefix('$') == Some(hole));
        match slot.map(|slot| &self.bindings[slot]) {
            Some(Binding::Node(node)) => node,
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
        let error = match Self::read(&mut reader) {
            Ok(pattern) if reader.at(TokenKind::End) => return Ok(pattern),
            Ok(_) => reader.expected("the end of the pattern"),
            Err(error) => error,
        };
        Err(Report::about("pattern", &text, error))
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (term, is_statement) = reader.pattern()?;
        let slot_kinds = reader.slot_kinds();
        let is_parameter = |slot: Slot| slot_kinds[slot] == SlotKind::Parameter;
        let top_keys = if term.slot().is_some_and(is_parameter) {
            vec![Kind::Symbol.into()]
        } else {
            term.keys()
        };
        if top_keys.is_empty() {
            return Err(error(term.span, "a pattern must be more than a hole or a constant"));
        }
        let mut keys = Vec::new();
        let mut holes = Vec::new();
        for part in term.parts() {
            if let Some(key) = part.key() {
                keys.push(key);
            }
            if let Some(slot) = part.slot()
                && !is_parameter(slot)
            {
                holes.push(slot);
            }
        }
        let repeats = repeats(&holes, &slot_kinds);
        let slot_names = reader.slots.iter().map(|slot| slot.name.into()).collect();
        Ok(Self { term, is_statement, top_keys, keys, slot_names, slot_kinds, repeats })
    }

    /// Whether `shader` may hold a match. This only tests flags.
    #[inline]
    pub(super) fn may_match(&self, shader: &Shader) -> bool {
        if !self.keys.iter().all(|&key| shader.may_contain(key)) {
            return false;
        }
        match self.term.kind {
            TermKind::Variable(builtin) => shader.find_builtin(builtin).is_some(),
            _ => true,
        }
    }

    /// The match at `node`, if there is one.
    pub fn match_at(&self, shader: &Shader, node: NodeId) -> Option<Match<'_>> {
        let mut bindings = vec![Binding::Free; self.slot_kinds.len()];
        self.bind(shader, node, &mut bindings).then_some(Match { node, pattern: self, bindings })
    }

    /// Every match, in the order of [`Shader::find`]. One may lie in another.
    ///
    /// A [`Match`] names the nodes that are there now. If you replace nested ones, use
    /// [`Shader::wrap`] on the holes, or ask [`match_at`](Self::match_at) again.
    pub fn find(&self, shader: &Shader) -> Vec<Match<'_>> {
        let mut matches = Vec::new();
        if self.may_match(shader) {
            for node in shader.find_any(&self.top_keys) {
                if let Some(found) = self.match_at(shader, node) {
                    matches.push(found);
                }
            }
        }
        matches
    }

    /// Whether it matches at `node`. If so, the `bindings` that were free are filled.
    pub(super) fn bind(&self, shader: &Shader, node: NodeId, bindings: &mut [Binding]) -> bool {
        if self.is_statement && !self.term.is(Op::Block) && !shader.is_in_block(node) {
            return false;
        }
        self.matches(&self.term, shader, node, bindings)
            && self.repeats.iter().all(|repeat| repeat.keeps_value(shader, bindings))
    }

    fn matches(
        &self,
        term: &Term,
        shader: &Shader,
        node: NodeId,
        bindings: &mut [Binding],
    ) -> bool {
        let top_matches = match term.kind {
            TermKind::Op(op) => shader.op(node) == op,
            TermKind::Slot(slot, ref constraints) => {
                return self.fills(slot, shader, node, bindings)
                    && meets(constraints, shader, node, bindings);
            }
            TermKind::Constant(ty, ref values) => return is_constant(shader, node, ty, values),
            TermKind::Variable(builtin) => {
                shader.symbol(node).is_some_and(|id| shader[id].builtin == Some(builtin))
            }
            TermKind::Builtin(function, spelling) => calls(shader, node, function, spelling),
            TermKind::Construct(ty) => {
                let has_type = ty.bind(shader, node, bindings);
                if has_type && shader.constant(node).is_some() {
                    return constructs(shader, &term.operands, node);
                }
                has_type && shader.op(node) == Op::Construct
            }
            TermKind::Selection(ref name, swizzle) => selects(shader, node, name, swizzle),
            TermKind::Named(ref name) => return is_named(shader, node, name),
            TermKind::Helper(ref name) => matches!(shader.op(node), Op::Call(id)
                if shader[id].namespace == Namespace::User && &shader[shader[id].name] == name),
            TermKind::Local(..) | TermKind::Fact(_) => false,
        };
        let children = shader.children(node);
        if !top_matches || term.operands.len() != children.len() {
            return false;
        }
        let mut pairs = term.operands.iter().zip(children);
        pairs.all(|(operand, &child)| self.matches(operand, shader, child, bindings))
    }

    /// Whether `node` can be what `slot` holds.
    #[inline]
    fn fills(&self, slot: Slot, shader: &Shader, node: NodeId, bindings: &mut [Binding]) -> bool {
        match bindings[slot] {
            Binding::Free => {
                bindings[slot] = Binding::Node(node);
                if self.slot_kinds[slot] != SlotKind::Statement {
                    return shader.op(node).is_expression();
                }
                // Moving a label or a declaration out of its block would tear it from what follows.
                let is_tied =
                    matches!(shader.op(node), Op::Case | Op::Default | Op::Declaration(_));
                !(is_tied && shader.is_in_block(node))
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
        visit: &mut dyn FnMut(&Term, NodeId),
    ) {
        visit(term, node);
        for (operand, &child) in term.operands.iter().zip(shader.children(node)) {
            Self::zip(operand, shader, child, visit);
        }
    }
}

/// The repeats among `holes`, which are in the order of evaluation.
fn repeats(holes: &[Slot], slot_kinds: &[SlotKind]) -> Vec<Repeat> {
    let mut repeats = Vec::new();
    for (repeated, &kind) in slot_kinds.iter().enumerate() {
        let first = holes.iter().position(|&slot| slot == repeated);
        let last = holes.iter().rposition(|&slot| slot == repeated);
        if kind == SlotKind::Expression
            && let Some((first, last)) = first.zip(last)
        {
            for between in 0..slot_kinds.len() {
                if holes[first..last].contains(&between) {
                    repeats.push(Repeat { repeated, between });
                }
            }
        }
    }
    repeats
}

impl Repeat {
    /// Whether the repeated hole has the same value each time.
    fn keeps_value(&self, shader: &Shader, bindings: &[Binding]) -> bool {
        let Binding::Node(repeated) = bindings[self.repeated] else { return true };
        let Binding::Node(between) = bindings[self.between] else { return true };
        !has_side_effects(shader, between) || !may_disturb(shader, between, repeated)
    }
}

/// Whether `node` is a call of `function` that could be spelled `spelling`.
fn calls(shader: &Shader, node: NodeId, function: Builtin, spelling: Name) -> bool {
    let Op::Builtin(overload) = shader.op(node) else { return false };
    if overload.function() != function {
        return false;
    }
    if overload.name() == spelling || &shader[spelling] == function.name() {
        return true;
    }
    // `texture2D` is `texture`, but only for the samplers that it accepts.
    let Some(word) = spelling.word() else { return false };
    exact_builtin(word.overloads(), shader, shader.children(node), |_| true).is_some()
}

/// Whether the source could spell `node` as `name` alone.
fn is_named(shader: &Shader, node: NodeId, name: &str) -> bool {
    let Some(root) = shader.root_variable(node).map(|id| &shader[id]) else { return false };
    let own = match (shader.op(node), shader.children(node)) {
        (Op::Symbol(_), _) => root.name,
        (Op::Field(field), &[base])
            if root.name == Name::EMPTY && shader.symbol(base).is_some() =>
        {
            shader.types.fields(root.ty)[field as usize].name
        }
        _ => return false,
    };
    root.namespace == Namespace::User && &shader[own] == name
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
    if !ty.is_numeric() {
        return false;
    }
    let mut operands = Vec::new();
    for argument in arguments {
        let TermKind::Constant(ty, ref values) = argument.kind else { return false };
        operands.push(Operand { ty, values });
    }
    let mut values = Vec::new();
    evaluate::operation(&shader.types, Op::Construct, ty, &operands, &mut values).is_some()
        && is_constant(shader, constant, ty, &values)
}

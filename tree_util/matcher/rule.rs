//! One rule: reading it, and replacing one match.

use super::ahead::Slots;
use super::flow::{self, Operand};
use super::helper::Helper;
use super::instance::Builder;
use super::pattern::Pattern;
use super::reader::{Part, Reader};
use super::site::Site;
use super::term::{Binding, Form, Sort, Term};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::tree::{Jump, NodeId, Op, Precision, Shader, Subtree, Type};
use crate::tree_util::{block, sequence};

#[derive(Debug)]
pub(super) struct Rule {
    pub pattern: Pattern,
    pub condition: Option<Term>,
    /// Whether the condition names a hole. If not, it is asked once for the shader.
    pub asks_each_match: bool,
    replacement: Term,
    pub span: Span,
    /// Those of the pattern, and the locals of the replacement.
    pub sorts: Vec<Sort>,
    operands: Vec<Operand>,
    /// Whether the replacement evaluates the holes exactly as the pattern does.
    is_in_order: bool,
    /// Whether the replacement is a constant expression if its holes are.
    keeps_constants: bool,
    /// Whether it can put a jump, a label or a loop's variable where none may stand.
    pub needs_verifying: bool,
}

impl Rule {
    /// Reads `pattern if condition => replacement;`. Call [`finish`](Self::finish) when all helpers
    /// are known.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let start = reader.peek(0).span;
        let pattern = Pattern::read(reader)?;
        reader.part = Part::Condition;
        let condition = reader.accept("if").then(|| reader.assignment()).transpose()?;
        if !reader.at_arrow() {
            return Err(reader.expected("`=>`"));
        }
        reader.part = Part::Replacement;
        reader.expect("=").and_then(|()| reader.expect(">"))?;
        let replacement = match pattern.is_statement {
            true => reader.statement()?,
            false => reader.expression().and_then(|term| reader.expect(";").map(|()| term))?,
        };
        reader.part = Part::Pattern;
        let is_variable = |term: &Term| {
            matches!(term.form, Form::Helper(_) | Form::Variable(_))
                || matches!(term.form, Form::Builtin(function, _) if !function.is_constant())
                || term.slot().is_some_and(|slot| reader.slots[slot].1 == Sort::Parameter)
        };
        let asks_each_match = condition
            .iter()
            .flat_map(Term::parts)
            .any(|term| matches!(term.form, Form::Slot(..) | Form::Construct(_)));
        let keeps_constants = !replacement.parts().any(is_variable);
        let needs_verifying =
            has_free_jump(&replacement) || !keeps_bodies(&pattern.term, &replacement);
        Ok(Self {
            asks_each_match,
            keeps_constants,
            needs_verifying,
            sorts: reader.slots.iter().map(|slot| slot.1).collect(),
            span: reader.since(start),
            operands: Vec::new(),
            is_in_order: false,
            pattern,
            condition,
            replacement,
        })
    }

    pub fn finish(&mut self, reader: &Reader<'_>, helpers: &[Helper]) -> Result<()> {
        let names = || helpers.iter().map(|helper| helper.name.as_str());
        for term in self.replacement.parts() {
            if let Form::Helper(name) = &term.form
                && names().all(|it| it != name)
            {
                return Err(reader.unknown_function(
                    name,
                    term.span,
                    "is neither built in nor defined with the rules",
                    names(),
                ));
            }
        }
        self.operands = flow::operands(&self.pattern.term, &self.replacement, &self.sorts, helpers);
        self.is_in_order = self.operands.iter().all(Operand::is_plain)
            && self.operands.is_sorted_by_key(|it| it.uses);
        Ok(())
    }

    /// Whether the condition is true. It is not if it depends on a hole that holds no constant.
    pub fn holds(&self, builder: &mut Builder<'_>) -> Result<bool> {
        let Some(condition) = &self.condition else { return Ok(true) };
        if has_unknown_value(condition, builder) {
            return Ok(false);
        }
        let node = builder.test(condition)?;
        match builder.shader.ty(node) {
            Type::BOOL => Ok(builder.shader.boolean(node) == Some(true)),
            ty => Err(Diagnostic::error(
                condition.span,
                format!(
                    "a condition must be `bool`, but this is `{}`",
                    builder.shader.type_name(ty)
                ),
            )),
        }
    }

    /// Replaces the match at `node`, unless that cannot be done faithfully. `builder` holds its
    /// types.
    pub fn replace(&self, builder: &mut Builder<'_>, node: NodeId, site: Site) -> Result<()> {
        let lowest = self.refill(builder, node);
        let is_raised = |it: &&Operand| {
            let Binding::Node(node) = builder.bindings[it.slot] else { return false };
            !it.is_place
                && it.uses.is_some()
                && builder.shader.ty(node).is_numeric()
                && builder.shader.precision(node) != Precision::None
        };
        let raised: Slots = if lowest == Precision::None {
            0
        } else {
            self.operands.iter().filter(is_raised).fold(0, |slots, it| slots | 1 << it.slot)
        };
        let Some(chosen) = builder.choose_ahead(&self.operands, self.is_in_order, raised) else {
            return Ok(());
        };
        if site == Site::Constant && (chosen != 0 || !self.keeps_constants) {
            return Ok(());
        }
        let statements = builder.evaluate_ahead(&self.operands, chosen, lowest)?;
        let new = Subtree(builder.build(&self.replacement)?);
        let shader = &mut *builder.shader;
        let new = match self.pattern.is_statement {
            true if statements.is_empty()
                && new != Subtree::NONE
                && !matches!(shader.op(new.id()), Op::Declaration(_))
                && shader.op(node) != Op::Block =>
            {
                new
            }
            true => block(shader, statements.into_iter().chain(new.present()))?,
            false => self
                .in_place_of(shader, node, new)
                .and_then(|value| sequence(shader, statements, value))?,
        };
        let top = new.id();
        let has_other_precision = shader.precision(new.id()) != shader.precision(node);
        shader.replace(node, new);
        if has_other_precision && !self.pattern.is_statement {
            shader.retype(shader.parent(top))?;
        }
        self.check_size(shader, top, chosen)
    }

    /// Fills the holes anew, since inner matches have been replaced.
    /// Returns the precision of the match, if it has that only from what the replacement drops.
    fn refill(&self, builder: &mut Builder<'_>, node: NodeId) -> Precision {
        let Builder { shader, bindings, .. } = builder;
        let mut kept = Precision::None;
        let mut dropped = Precision::None;
        Pattern::zip(&self.pattern.term, shader, node, &mut |term, node| {
            let slot = term.slot().filter(|&slot| self.sorts[slot] != Sort::Parameter);
            if let Some(slot) = slot.filter(|&slot| bindings[slot] == Binding::Free) {
                bindings[slot] = Binding::Node(node);
            }
            if slot.is_some_and(|slot| {
                self.operands.iter().any(|it| it.slot == slot && it.uses.is_some())
            }) {
                kept = kept.max(shader.precision(node));
            } else if slot.is_some() || shader.constant(node).is_some() {
                dropped = dropped.max(shader.precision(node));
            }
        });
        if dropped > kept && dropped == shader.precision(node) { dropped } else { Precision::None }
    }

    /// `new`, if it has the type of `old`. A constant takes its precision too.
    fn in_place_of(&self, shader: &mut Shader, old: NodeId, new: Subtree) -> Result<Subtree> {
        let wanted = shader.ty(old);
        let found = shader.ty(new.id());
        if wanted != found {
            let wanted = shader.type_name(wanted);
            let found = shader.type_name(found);
            return Err(Diagnostic::error(
                self.replacement.span,
                format!("the replacement is `{found}`, but what it replaces is `{wanted}`"),
            ));
        }
        Ok(match shader.op(new.id()) {
            op @ Op::Constant(_) => {
                Subtree(shader.add_node_with(op, wanted, shader.precision(old), Span::NONE, &[]))
            }
            _ => new,
        })
    }

    fn check_size(&self, shader: &Shader, top: NodeId, chosen: Slots) -> Result<()> {
        // The parser's limit counts an `if` and its block as one level.
        const SPARE_LEVELS: usize = 64;
        shader.check_growth("this rule makes too much code")?;
        if chosen == 0 && !self.pattern.is_statement && !self.operands.iter().any(|it| it.sinks) {
            return Ok(());
        }
        let levels =
            (shader.ancestors(top).count() + shader.height(top)).saturating_sub(SPARE_LEVELS);
        shader.limits.check(
            levels / 2,
            Limit::MaxNesting,
            Span::NONE,
            "this rule makes the code nest too deeply",
        )
    }
}

fn has_unknown_value(term: &Term, builder: &Builder<'_>) -> bool {
    match term.form {
        Form::Slot(slot, ref limits) => {
            limits.is_empty()
                && matches!(builder.bindings[slot], Binding::Node(node) if builder.shader.constant(node).is_none())
        }
        // The length of an array is known even where its elements are not.
        Form::Op(Op::Length) => false,
        _ => term.operands.iter().any(|operand| has_unknown_value(operand, builder)),
    }
}

/// Whether `term` holds a jump that depends on what is around it.
fn has_free_jump(term: &Term) -> bool {
    let is_far = |term: &Term| {
        matches!(term.form, Form::Op(Op::Return | Op::Jump(Jump::Discard | Jump::Demote)))
    };
    match term.form {
        Form::Op(Op::Loop(_)) => term.parts().any(is_far),
        Form::Op(Op::Return | Op::Jump(_)) => true,
        _ => term.operands.iter().any(has_free_jump),
    }
}

/// Whether each side has no loop or `switch`, or is one with the same start and body.
fn keeps_bodies(pattern: &Term, replacement: &Term) -> bool {
    let is_holder = |term: &&Term| matches!(term.form, Form::Op(Op::Loop(_) | Op::Switch));
    let is_kept =
        |position: usize| pattern.operands[position].is_like(&replacement.operands[position]);
    pattern.parts().chain(replacement.parts()).all(|term| !is_holder(&term))
        || is_holder(&pattern)
            && pattern.form == replacement.form
            && is_kept(0)
            && is_kept(pattern.operands.len() - 1)
}

//! One rule: reading it, and replacing one match.

use super::flow::{self, Operand};
use super::helper::Helper;
use super::instance::Builder;
use super::pattern::Pattern;
use super::reader::{Reader, RulePart};
use super::site::Site;
use super::term::{Binding, Slot, SlotKind, SlotSet, Term, TermKind};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::tree::{NodeId, Op, Precision, Shader, Subtree, Type};
use crate::tree_util::{block, is_written, sequence};

#[derive(Debug)]
pub(super) struct Rule {
    pub pattern: Pattern,
    pub condition: Option<Term>,
    /// Whether the condition names a hole. If not, it is asked once for the shader.
    pub asks_each_match: bool,
    replacement: Term,
    pub span: Span,
    /// Those of the pattern, and the locals of the replacement.
    pub slot_kinds: Vec<SlotKind>,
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
        let start = reader.token().span;
        let pattern = Pattern::read(reader)?;
        reader.part = RulePart::Condition;
        let condition = if reader.accept("if") { Some(reader.assignment()?) } else { None };
        if !reader.at_arrow() {
            return Err(reader.expected("`=>`"));
        }
        reader.advance();
        reader.advance();
        reader.part = RulePart::Replacement;
        let replacement =
            if pattern.is_statement { reader.statement()? } else { reader.expression()? };
        if !pattern.is_statement {
            reader.expect(";")?;
        }
        reader.part = RulePart::Pattern;

        let slot_kinds = reader.slot_kinds();
        let may_name_hole =
            |part: &Term| matches!(part.kind, TermKind::Slot(..) | TermKind::Construct(_));
        Ok(Self {
            asks_each_match: condition.as_ref().is_some_and(|term| term.any_part(&may_name_hole)),
            keeps_constants: !replacement.any_part(&|part| may_vary(part, &slot_kinds)),
            needs_verifying: has_free_jump(&replacement)
                || !keeps_bodies(&pattern.term, &replacement),
            slot_kinds,
            span: reader.since(start),
            operands: Vec::new(),
            is_in_order: false,
            pattern,
            condition,
            replacement,
        })
    }

    pub fn finish(&mut self, reader: &Reader<'_>, helpers: &[Helper]) -> Result<()> {
        for term in self.replacement.parts() {
            if let TermKind::Helper(name) = &term.kind
                && !reader.sees_names
                && helpers.iter().all(|helper| helper.name != *name)
            {
                let names: Vec<&str> = helpers.iter().map(|helper| helper.name.as_str()).collect();
                let predicate = "is neither built in nor defined with the rules";
                return Err(reader.unknown_function(name, term.span, predicate, &names));
            }
        }
        let calls_shader = |part: &Term| match &part.kind {
            TermKind::Helper(name) => helpers.iter().all(|it| it.name != *name),
            _ => false,
        };
        self.needs_verifying |= self.replacement.any_part(&calls_shader);
        self.operands =
            flow::operands(&self.pattern.term, &self.replacement, &self.slot_kinds, helpers);
        self.is_in_order = self.operands.iter().all(Operand::is_plain)
            && self.operands.is_sorted_by_key(|operand| operand.uses);
        Ok(())
    }

    /// Whether the condition is true. It is not if it depends on a hole that holds no constant.
    pub fn holds(&self, builder: &mut Builder<'_>) -> Result<bool> {
        let Some(condition) = &self.condition else { return Ok(true) };
        if has_unknown_value(condition, builder) {
            return Ok(false);
        }
        let node = builder.test(condition)?;
        let ty = builder.shader.ty(node);
        if ty != Type::BOOL {
            let found = builder.shader.type_name(ty);
            let message = format!("a condition must be `bool`, but this is `{found}`");
            return Err(Diagnostic::error(condition.span, message));
        }
        Ok(builder.shader.boolean(node) == Some(true))
    }

    /// Replaces the match at `node`, unless that cannot be done faithfully. `builder` holds its
    /// types.
    pub fn replace(&self, builder: &mut Builder<'_>, node: NodeId, site: Site) -> Result<()> {
        builder.place = node;
        let lowest = self.refill(builder, node);
        let raised = if lowest == Precision::None {
            SlotSet::default()
        } else {
            self.operands_with_precision(builder)
        };
        let Some(chosen) = builder.choose_ahead(&self.operands, self.is_in_order, raised) else {
            return Ok(());
        };
        if self.would_copy_written_argument(builder, chosen) {
            return Ok(());
        }
        if site == Site::Constant && !(chosen.is_empty() && self.keeps_constants) {
            return Ok(());
        }
        let statements = builder.evaluate_ahead(&self.operands, chosen, lowest)?;
        let new = Subtree(builder.build(&self.replacement)?);
        let shader = &mut *builder.shader;
        let new = if self.pattern.is_statement {
            statement_for(shader, node, statements, new)?
        } else {
            let value = self.value_for(shader, node, new)?;
            sequence(shader, statements, value)?
        };
        let top = new.id();
        let has_other_precision = shader.precision(top) != shader.precision(node);
        shader.replace(node, new);
        if has_other_precision && !self.pattern.is_statement {
            shader.retype(shader.parent(top))?;
        }
        self.check_size(shader, top, chosen)
    }

    /// Which arguments a shader's own function writes is known only where it matches.
    fn would_copy_written_argument(&self, builder: &Builder<'_>, chosen: SlotSet) -> bool {
        self.operands.iter().any(|operand| {
            chosen.contains(operand.slot)
                && !operand.is_lvalue
                && matches!(builder.bindings[operand.slot],
                    Binding::Node(node) if is_written(builder.shader, node))
        })
    }

    /// Fills the holes anew, since inner matches have been replaced.
    /// Returns the precision of the match, if it has that only from what the replacement drops.
    fn refill(&self, builder: &mut Builder<'_>, node: NodeId) -> Precision {
        let Builder { shader, bindings, .. } = builder;
        let mut kept = Precision::None;
        let mut dropped = Precision::None;
        Pattern::zip(&self.pattern.term, shader, node, &mut |term, node| {
            let precision = shader.precision(node);
            match term.slot() {
                Some(slot) if self.slot_kinds[slot] != SlotKind::Parameter => {
                    if bindings[slot] == Binding::Free {
                        bindings[slot] = Binding::Node(node);
                    }
                    let highest = if self.keeps(slot) { &mut kept } else { &mut dropped };
                    *highest = precision.max(*highest);
                }
                _ if shader.constant(node).is_some() => dropped = dropped.max(precision),
                _ => {}
            }
        });
        if dropped > kept && dropped == shader.precision(node) { dropped } else { Precision::None }
    }

    /// Whether the replacement names the operand in `slot`.
    fn keeps(&self, slot: Slot) -> bool {
        self.operands.iter().any(|operand| operand.slot == slot && operand.uses.is_some())
    }

    /// The operands whose precision counts towards that of the replacement.
    fn operands_with_precision(&self, builder: &Builder<'_>) -> SlotSet {
        let shader = &*builder.shader;
        let mut slots = SlotSet::default();
        for operand in &self.operands {
            let Binding::Node(node) = builder.bindings[operand.slot] else { continue };
            let is_read = operand.uses.is_some() && !operand.is_lvalue;
            if is_read && shader.ty(node).is_numeric() && shader.precision(node) != Precision::None
            {
                slots.insert(operand.slot);
            }
        }
        slots
    }

    /// `new`, if it has the type of `old`. A constant gets its precision too.
    fn value_for(&self, shader: &mut Shader, old: NodeId, new: Subtree) -> Result<Subtree> {
        let wanted = shader.ty(old);
        let found = shader.ty(new.id());
        if wanted != found {
            let wanted = shader.type_name(wanted);
            let found = shader.type_name(found);
            let message =
                format!("the replacement is `{found}`, but what it replaces is `{wanted}`");
            return Err(Diagnostic::error(self.replacement.span, message));
        }
        let op @ Op::Constant(_) = shader.op(new.id()) else { return Ok(new) };
        Ok(Subtree(shader.add_node_with(op, wanted, shader.precision(old), Span::NONE, &[])))
    }

    fn check_size(&self, shader: &Shader, top: NodeId, chosen: SlotSet) -> Result<()> {
        const SPARE_LEVELS: usize = 64;
        shader.check_growth("this rule makes too much code")?;
        let may_deepen = !chosen.is_empty()
            || self.pattern.is_statement
            || self.operands.iter().any(|operand| operand.sinks);
        if !may_deepen {
            return Ok(());
        }
        let levels = shader.ancestors(top).count() + shader.height(top);
        // The parser's limit counts an `if` and its block as one level.
        let nesting = levels.saturating_sub(SPARE_LEVELS) / 2;
        let message = "this rule makes the code nest too deeply";
        shader.limits.check(nesting, Limit::MaxNesting, Span::NONE, message)
    }
}

/// One statement to stand for `old`: `new` after `statements`, in a block if need be.
fn statement_for(
    shader: &mut Shader,
    old: NodeId,
    mut statements: Vec<Subtree>,
    new: Subtree,
) -> Result<Subtree> {
    if new == Subtree::NONE {
        return block(shader, statements);
    }
    let needs_scope = matches!(shader.op(new.id()), Op::Declaration(_));
    if statements.is_empty() && !needs_scope && shader.op(old) != Op::Block {
        return Ok(new);
    }
    statements.push(new);
    block(shader, statements)
}

/// Whether the top of `term` may keep a replacement from being a constant expression.
fn may_vary(term: &Term, slot_kinds: &[SlotKind]) -> bool {
    match term.kind {
        TermKind::Helper(_) | TermKind::Variable(_) | TermKind::Named(_) => true,
        TermKind::Builtin(function, _) => !function.is_constant(),
        TermKind::Slot(slot, _) => slot_kinds[slot] == SlotKind::Parameter,
        _ => false,
    }
}

/// Whether a condition needs the value of a hole that holds no constant.
fn has_unknown_value(term: &Term, builder: &Builder<'_>) -> bool {
    match term.kind {
        TermKind::Slot(slot, ref constraints) => match builder.bindings[slot] {
            Binding::Node(node) => {
                constraints.is_empty() && builder.shader.constant(node).is_none()
            }
            _ => false,
        },
        // The length of an array is known even where its elements are not.
        TermKind::Op(Op::Length) => false,
        _ => term.operands.iter().any(|operand| has_unknown_value(operand, builder)),
    }
}

/// Whether `term` holds a jump that depends on what is around it.
fn has_free_jump(term: &Term) -> bool {
    match term.kind {
        TermKind::Op(Op::Loop(_)) => term.any_part(&is_free_in_loop),
        TermKind::Op(Op::Return | Op::Jump(_)) => true,
        _ => term.operands.iter().any(has_free_jump),
    }
}

/// Whether `term` is a jump that depends on more than a loop around it.
fn is_free_in_loop(term: &Term) -> bool {
    match term.kind {
        TermKind::Op(Op::Jump(jump)) => jump.stage().is_some(),
        _ => term.is(Op::Return),
    }
}

/// Whether each side has no loop or `switch`, or is one with the same start and body.
fn keeps_bodies(pattern: &Term, replacement: &Term) -> bool {
    let is_jump_target = |term: &Term| matches!(term.kind, TermKind::Op(Op::Loop(_) | Op::Switch));
    if !pattern.any_part(&is_jump_target) && !replacement.any_part(&is_jump_target) {
        return true;
    }
    let is_kept =
        |position: usize| pattern.operands[position].is_like(&replacement.operands[position]);
    is_jump_target(pattern)
        && pattern.kind == replacement.kind
        && is_kept(0)
        && is_kept(pattern.operands.len() - 1)
}

//! Statements. Plain blocks vanish, since naga gives every variable a name of its own.

use naga::{AddressSpace, BinaryOperator, Block, Statement, SwitchCase, SwitchValue};

use super::builder::{Builder, Typed};
use super::memory::{Form, Stored};
use super::place::Place;
use crate::tree::{Jump, Kind, LoopKind, NodeId, Op, Scalar, Section, Type};

/// So many arms of an `if` nest in each other's `else`. A flag leads from those to the next.
const NESTED_ARMS: usize = 4;

impl Builder<'_> {
    pub(super) fn statement(&mut self, node: NodeId) {
        if node != NodeId::NONE {
            self.at(self.shader.span(node), |this| this.run(node));
        }
    }

    fn run(&mut self, node: NodeId) {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Block | Op::Comma | Op::Sequence, statements) => self.statements(statements),
            (Op::Declaration(variable), &[initializer]) => self.initialize(variable, initializer),
            (Op::Declaration(_) | Op::Constant(_) | Op::Symbol(_) | Op::Text(_), _) => {}
            (Op::Index | Op::Field(_) | Op::Swizzle(_) | Op::Construct, operands) => {
                self.statements(operands)
            }
            (Op::If, parts) => self.branches(parts, None),
            (Op::Ternary, _) => self.branches(&self.ternary_arms(node), None),
            (Op::Switch, &[selector, body]) => self.switch(selector, shader.children(body)),
            (Op::Loop(kind), _) => self.repeat(kind, shader.operands(node)),
            (Op::Return, &[value]) if shader.ty(value) != Type::VOID => {
                let value = Some(self.value(value).handle);
                self.push(Statement::Return { value });
            }
            (Op::Return, value) => {
                self.statements(value);
                self.leave();
            }
            (Op::Jump(Jump::Break), _) => self.push(Statement::Break),
            (Op::Jump(Jump::Continue), _) => {
                self.body.continues = true;
                self.push(Statement::Continue);
            }
            (Op::Jump(Jump::Demote), _) => self.push(Statement::Kill),
            (Op::Jump(Jump::Discard), _) => self.discard(),
            (Op::Call(callee), _) => _ = self.call(node, callee),
            (Op::Builtin(_), _) => _ = self.builtin(node),
            _ => _ = self.value(node),
        }
    }

    fn statements(&mut self, statements: &[NodeId]) {
        for &statement in statements {
            if self.has_left() || self.has_failed() {
                return;
            }
            self.statement(statement);
        }
    }

    /// Whether the open block ends with a jump.
    pub(super) fn has_left(&self) -> bool {
        matches!(
            self.body.block.last(),
            Some(Statement::Return { .. } | Statement::Break | Statement::Continue)
        )
    }

    /// After WGSL's `discard` the invocation runs on for its neighbours' derivatives, so it must
    /// leave the loops that only the `discard` would end.
    fn discard(&mut self) {
        self.push(Statement::Kill);
        if self.body.result.is_some() && self.shader.may_contain(Kind::Loop) {
            let flag = self.discarded_flag();
            let yes = self.boolean(true);
            self.store(flag, yes);
        }
        if self.body.loops > 0 {
            self.leave();
        }
    }

    pub(super) fn leave_loops_if_discarded(&mut self) {
        if self.body.loops > 0 && !self.body.is_continuing && self.discarded.is_some() {
            let flag = self.discarded_flag();
            let is_discarded = self.load(flag);
            self.when(is_discarded, Self::leave);
        }
    }

    fn discarded_flag(&mut self) -> Place {
        let global = self.discarded.unwrap_or_else(|| {
            let stored = Stored { ty: self.ty(Type::BOOL), form: Form::Plain };
            self.add_global(Some("discarded".to_owned()), AddressSpace::Private, stored)
        });
        self.discarded = Some(global);
        Place::new(self.global_expression(global), Type::BOOL, Form::Plain)
    }

    /// The children of an `if`. With a `result`, the arms are expressions whose values go there.
    pub(super) fn branches(&mut self, parts: &[NodeId], result: Option<Place>) {
        if parts.len() <= 2 * NESTED_ARMS + 1 {
            return self.nest_arms(parts, result, None);
        }
        let pending = self.temporary(Type::BOOL);
        for (position, arms) in parts.chunks(2 * NESTED_ARMS).enumerate() {
            let try_arms = |this: &mut Self| {
                let no = this.boolean(false);
                this.store(pending, no);
                this.nest_arms(arms, result, Some(pending));
            };
            if position == 0 {
                try_arms(self);
            } else {
                let is_pending = self.load(pending);
                self.when(is_pending, try_arms);
            }
        }
    }

    fn nest_arms(&mut self, parts: &[NodeId], result: Option<Place>, pending: Option<Place>) {
        match (parts, result, pending) {
            (&[condition, then, ref rest @ ..], ..) => {
                let condition = self.value(condition).handle;
                let accept = self.nested(|this| this.nest_arms(&[then], result, None));
                let reject = self.nested(|this| this.nest_arms(rest, result, pending));
                self.push(Statement::If { condition, accept, reject });
            }
            (&[arm], None, _) => self.statement(arm),
            (&[arm], Some(result), _) => {
                let value = self.value(arm);
                self.store(result, value);
            }
            ([], _, Some(pending)) => {
                let yes = self.boolean(true);
                self.store(pending, yes);
            }
            ([], _, None) => {}
        }
    }

    fn repeat(&mut self, kind: LoopKind, [start, condition, step, body]: [NodeId; 4]) {
        self.statement(start);
        self.body.loops += 1;
        let outer_continues = std::mem::take(&mut self.body.continues);
        let body = self.nested(|this| {
            if kind != LoopKind::DoWhile {
                this.break_unless(condition);
            }
            this.statement(body);
            // HLSL and MSL have no `continuing` block. For each, naga's writer for MSL goes over
            // the whole function.
            if !this.body.continues {
                this.statements(&[step]);
                if kind == LoopKind::DoWhile {
                    this.break_unless(condition);
                }
            }
        });
        let continues = std::mem::replace(&mut self.body.continues, outer_continues);
        let mut break_if = None;
        let was_continuing = std::mem::replace(&mut self.body.is_continuing, true);
        let continuing = self.nested(|this| {
            if continues && kind == LoopKind::DoWhile {
                let goes_on = this.value(condition);
                break_if = Some(this.not(goes_on).handle);
            } else if continues {
                this.statement(step);
            }
        });
        (self.body.loops, self.body.is_continuing) = (self.body.loops - 1, was_continuing);
        self.push(Statement::Loop { body, continuing, break_if });
    }

    /// WGSL refuses a loop that has no way out, whether that is ever taken or not. So one without a
    /// `condition` tests `true`.
    fn break_unless(&mut self, condition: NodeId) {
        if !self.has_left() {
            let goes_on =
                if condition == NodeId::NONE { self.boolean(true) } else { self.value(condition) };
            self.unless(goes_on, |this| this.push(Statement::Break));
        }
    }

    fn switch(&mut self, selector: NodeId, statements: &[NodeId]) {
        let shader = self.shader;
        let is_signed = shader.ty(selector).scalar().is_some_and(Scalar::is_signed);
        if shader.ty(selector).scalar().is_some_and(|scalar| scalar.bits() > 32) {
            self.refuse("`switch` on 64-bit integers");
        }
        let selector = self.value_as(selector, if is_signed { Scalar::Int } else { Scalar::Uint });
        let sections =
            Vec::from_iter(shader.sections(statements).filter(|it| !it.labels.is_empty()));
        let leaves = |it: &Section<'_>| {
            it.statements.last().is_some_and(|&last| shader.always_ends_in(last, Op::leaves))
        };
        let falls_through = sections.iter().rev().skip(1).any(|it| !leaves(it));
        if falls_through {
            return self.switch_with_fall_through(selector, &sections);
        }
        self.dispatch(selector, &sections, |this, position| {
            let statements = sections[position].statements;
            let has_break =
                statements.last().is_some_and(|&last| shader.op(last) == Op::Jump(Jump::Break));
            this.statements(&statements[..statements.len() - usize::from(has_break)]);
        });
    }

    /// WGSL has no fall-through. So one `switch` finds the first section to run, and a second,
    /// which is only there for `break`, runs each from that on.
    fn switch_with_fall_through(&mut self, selector: Typed, sections: &[Section<'_>]) {
        let first = self.temporary(Type::UINT);
        let none = self.uint(sections.len() as u32);
        self.store(first, none);
        self.dispatch(selector, sections, |this, position| {
            let position = this.uint(position as u32);
            this.store(first, position);
        });
        let first = self.load(first);
        let body = self.case_body(|this| {
            for (section, position) in sections.iter().zip(0..) {
                let position = this.uint(position);
                let is_reached =
                    this.binary(BinaryOperator::LessEqual, first, position, Type::BOOL);
                this.when(is_reached, |this| this.statements(section.statements));
            }
        });
        let cases = vec![SwitchCase { value: SwitchValue::Default, body, fall_through: false }];
        self.push(Statement::Switch { selector: first.handle, cases });
    }

    /// A `switch` with the labels of `sections`, and what `build` makes for the position of each.
    fn dispatch(
        &mut self,
        selector: Typed,
        sections: &[Section<'_>],
        build: impl Fn(&mut Self, usize),
    ) {
        let shader = self.shader;
        let mut cases = Vec::new();
        for (position, section) in sections.iter().enumerate() {
            cases.extend(section.labels.iter().map(|&label| {
                let value = match shader.children(label).first().and_then(|&it| shader.integer(it))
                {
                    Some(number) if selector.ty == Type::INT => SwitchValue::I32(number as i32),
                    Some(number) => SwitchValue::U32(number as u32),
                    None => SwitchValue::Default,
                };
                SwitchCase { value, body: Block::new(), fall_through: true }
            }));
            if let Some(last) = cases.last_mut() {
                (last.body, last.fall_through) =
                    (self.case_body(|this| build(this, position)), false);
            }
        }
        if cases.iter().all(|case| case.value != SwitchValue::Default) {
            cases.push(SwitchCase {
                value: SwitchValue::Default,
                body: Block::new(),
                fall_through: false,
            });
        }
        self.push(Statement::Switch { selector: selector.handle, cases });
    }

    fn case_body(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.body.depth += 1;
        let body = self.nested(build);
        self.body.depth -= 1;
        body
    }
}

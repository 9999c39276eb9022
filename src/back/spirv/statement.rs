//! Statements, as structured control flow (2.11).

use spirv::{Capability, LoopControl, Op as Opcode, SelectionControl};

use super::Emitter;
use super::constant::literal;
use super::module::{Id, Version};
use crate::tree::{FunctionId, Jump, LoopKind, NodeId, Op, Scalar, Section, Type};

/// Each `else if` nests, and SPIR-V allows 1,023 levels. A chain that would go deeper than this is
/// written flat.
const DEEPEST_CHAIN: usize = 128;
const MOST_CASES: usize = 16383;

/// Where control is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flow {
    pub function: Option<FunctionId>,
    /// The label of the open block, or 0 after a jump.
    pub block: Id,
    break_to: Id,
    continue_to: Id,
    /// The arms of the open chains of `else if`.
    arms: usize,
}

impl Flow {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.block != 0
    }

    pub fn enter_function(&mut self, function: FunctionId, label: Id) {
        *self = Self { function: Some(function), block: label, ..Self::default() };
    }
}

impl Emitter<'_> {
    pub(super) fn statements(&mut self, block: NodeId) {
        self.shader.children(block).iter().for_each(|&statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, node: NodeId) {
        let op = self.shader.op(node);
        if op == Op::Empty
            || !self.flow.is_open() && !matches!(op, Op::Declaration(_))
            || self.has_failed()
        {
            return;
        }
        self.locate(node);
        match op {
            Op::Declaration(variable) => self.local(variable, node),
            Op::Block => self.scoped(node, |this| this.statements(node)),
            Op::If => self.choice(self.shader.children(node)),
            Op::Switch if self.workarounds.guard_switch => {
                let always = self.number(Type::BOOL, 1);
                self.when(always, |this| this.switch(node));
            }
            Op::Switch => self.switch(node),
            Op::Loop(kind) => self.scoped(node, |this| {
                this.statement(this.shader.children(node)[0]);
                this.repeatedly(|this| this.repetition(node, kind));
            }),
            Op::Return => {
                let value = self.shader.children(node).first().map(|&value| self.typed(value));
                self.leave(value.filter(|value| value.ty != Type::VOID).map(|value| value.id));
            }
            Op::Jump(jump) => self.jump(jump),

            _ => _ = self.value(node),
        }
    }

    fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::Break => self.branch(self.flow.break_to),
            Jump::Continue => self.branch(self.flow.continue_to),
            Jump::Discard if self.module.version >= Version::V1_6 => {
                self.terminate(Opcode::TerminateInvocation, &[])
            }
            Jump::Discard => self.terminate(Opcode::Kill, &[]),
            Jump::Demote => {
                self.module.require(Capability::DemoteToHelperInvocation);
                self.module.body.push(Opcode::DemoteToHelperInvocation, []);
            }
        }
    }

    pub(super) fn leave(&mut self, value: Option<Id>) {
        self.terminate(
            if value.is_some() { Opcode::ReturnValue } else { Opcode::Return },
            value.as_slice(),
        );
    }

    /// Ends the open block, if there is one.
    fn terminate(&mut self, opcode: Opcode, operands: &[u32]) {
        if std::mem::take(&mut self.flow.block) != 0 {
            self.module.body.push_list(opcode, [], operands);
        }
    }

    pub(super) fn branch(&mut self, target: Id) {
        self.terminate(Opcode::Branch, &[target]);
    }

    /// Starts the block `label`, into which the open one falls.
    pub(super) fn begin(&mut self, label: Id) {
        self.branch(label);
        self.module.body.push(Opcode::Label, [label]);
        self.flow.block = label;
    }

    /// Ends the open block as the header of a selection.
    pub(super) fn fork(&mut self, condition: Id, then: Id, otherwise: Id, merge: Id) {
        self.module.body.push(Opcode::SelectionMerge, [merge, SelectionControl::NONE.bits()]);
        self.terminate(Opcode::BranchConditional, &[condition, then, otherwise]);
    }

    fn when(&mut self, condition: Id, write: impl FnOnce(&mut Self)) {
        let then = self.module.id();
        let merge = self.module.id();
        self.fork(condition, then, merge, merge);
        self.begin(then);
        self.conditionally(write);
        self.begin(merge);
    }

    /// The children of an [`Op::If`].
    fn choice(&mut self, parts: &[NodeId]) {
        let (arms, last) = parts.as_chunks();
        if self.flow.arms + arms.len() > DEEPEST_CHAIN && arms.len() > 1 {
            return self.flat_choice(arms, last.first().copied());
        }
        let start = self.tables.stack.len();
        let mut after_first_test = None;
        self.flow.arms += arms.len();
        for (&[condition, block], position) in arms.iter().zip(1..) {
            if position > 1 {
                self.locate(condition);
            }
            let condition = self.value(condition);
            after_first_test.get_or_insert(self.tables.forward.time());
            let then = self.module.id();
            let merge = self.module.id();
            let otherwise = if position * 2 < parts.len() { self.module.id() } else { merge };
            self.push(merge);
            self.fork(condition, then, otherwise, merge);
            self.begin(then);
            self.conditionally(|this| this.statement(block));
            self.branch(merge);
            if otherwise != merge {
                self.begin(otherwise);
            }
        }
        last.iter().for_each(|&block| self.statement(block));
        after_first_test.inspect(|&time| self.tables.forward.rewind(time));
        while let Some(merge) = self.tables.stack[start..].last().copied() {
            self.tables.stack.pop();
            self.begin(merge);
        }
        self.flow.arms -= arms.len();
    }

    /// One selection after another, with a value that says whether no arm has been taken yet.
    fn flat_choice(&mut self, arms: &[[NodeId; 2]], last: Option<NodeId>) {
        let mut is_pending = self.number(Type::BOOL, 1);
        for &[condition, block] in arms {
            self.locate(condition);
            let is_taken = self.short_circuit(is_pending, true, condition);
            is_pending = self.emit(Opcode::LogicalNotEqual, Type::BOOL, &[is_pending, is_taken]);
            self.when(is_taken, |this| this.statement(block));
        }
        if let Some(block) = last {
            self.when(is_pending, |this| this.statement(block));
        }
    }

    fn switch(&mut self, node: NodeId) {
        let shader = self.shader;
        let [selector, body] = self.shader.operands(node);
        let scalar = shader.ty(selector).scalar().unwrap_or(Scalar::Int);
        let selector = self.value(selector);
        let merge = self.module.id();
        let blocks = Vec::from_iter(
            shader.sections(shader.children(body)).map(|section| (self.module.id(), section)),
        );
        let mut operands = vec![selector, merge];
        for (block, label) in blocks
            .iter()
            .flat_map(|&(block, section)| section.labels.iter().map(move |&it| (block, it)))
        {
            match shader.children(label).first().and_then(|&value| shader.constant(value)) {
                Some(value) => {
                    let (words, count) = literal(value[0], scalar);
                    operands.extend(words[..count].iter().chain([&block]));
                }
                None => operands[1] = block,
            }
        }
        if blocks.iter().map(|(_, section)| section.labels.len()).sum::<usize>() > MOST_CASES {
            self.refuse(
                shader.span(node),
                format!("in SPIR-V, a `switch` has at most {MOST_CASES} labels"),
            );
        }
        self.module.body.push(Opcode::SelectionMerge, [merge, SelectionControl::NONE.bits()]);
        self.terminate(Opcode::Switch, &operands);

        let outer = std::mem::replace(&mut self.flow.break_to, merge);
        for (block, Section { labels, statements }) in blocks {
            if !labels.is_empty() {
                self.begin(block);
            }
            self.conditionally(|this| {
                statements.iter().for_each(|&statement| this.statement(statement))
            });
        }
        self.flow.break_to = outer;
        self.begin(merge);
    }

    fn repetition(&mut self, node: NodeId, kind: LoopKind) {
        let [_, condition, step, body] = self.shader.operands(node);
        let [header, first, again, merge] = [(); 4].map(|()| self.module.id());
        let (before, after) = if kind == LoopKind::DoWhile {
            (None, condition.present())
        } else {
            (condition.present(), None)
        };

        self.begin(header);
        // A test that needs no blocks of its own can stand in the header.
        let early = before.filter(|&test| self.is_harmless(test)).map(|test| self.test(test));
        self.module.body.push(Opcode::LoopMerge, [merge, again, LoopControl::NONE.bits()]);
        if let Some(test) = before {
            let test = early.unwrap_or_else(|| {
                let label = self.module.id();
                self.begin(label);
                self.test(test)
            });
            self.terminate(Opcode::BranchConditional, &[test, first, merge]);
        }
        self.begin(first);
        let outer = self.flow;
        (self.flow.break_to, self.flow.continue_to) = (merge, again);
        self.conditionally(|this| this.statement(body));
        (self.flow.break_to, self.flow.continue_to) = (outer.break_to, outer.continue_to);

        self.begin(again);
        self.statement(step);
        match after.map(|test| self.test(test)) {
            Some(test) => self.terminate(Opcode::BranchConditional, &[test, header, merge]),
            None => self.branch(header),
        }
        self.begin(merge);
    }

    fn test(&mut self, condition: NodeId) -> Id {
        self.locate(condition);
        self.value(condition)
    }

    /// Writes `body` for each index below `count`, which is at least 1, as a loop.
    pub(super) fn count_up(&mut self, count: Id, mut body: impl FnMut(&mut Self, Id)) {
        let uint = self.ty(Type::UINT);
        let zero = self.uint(0);
        let one = self.uint(1);
        let before = self.flow.block;
        let [header, first, again, merge, next] = [(); 5].map(|()| self.module.id());
        self.begin(header);
        let index = self.module.value(Opcode::Phi, uint, &[zero, before, next, again]);
        self.module.body.push(Opcode::LoopMerge, [merge, again, LoopControl::NONE.bits()]);
        self.begin(first);
        body(self, index);
        self.begin(again);
        self.module.body.push(Opcode::IAdd, [uint, next, index, one]);
        let has_more = self.emit(Opcode::ULessThan, Type::BOOL, &[next, count]);
        self.terminate(Opcode::BranchConditional, &[has_more, header, merge]);
        self.begin(merge);
    }
}

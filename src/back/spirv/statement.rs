//! Statements, as structured control flow (2.11).

use spirv::{Capability, Op as Opcode};

use super::Emitter;
use super::constant::Literal;
use super::forward::Checkpoint;
use super::hint::{loop_control, selection_control};
use super::module::{Id, NO_ID};
use super::version::Version;
use crate::tree::{BinaryOp, FunctionId, Hint, Jump, LoopKind, NodeId, Op, Scalar, Section, Type};

/// Each `else if` nests one level deeper, and SPIR-V allows 1,023 levels. A chain that would go
/// deeper than this is written flat.
const MAX_NESTED_ARMS: usize = 128;
const MAX_CASE_LABELS: usize = 16_383;

/// Where control is.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flow {
    pub function: Option<FunctionId>,
    /// The label of the current block. After a jump, it is [`NO_ID`].
    pub block: Id,
    break_target: Id,
    continue_target: Id,
    /// The number of arms of all enclosing `if` statements.
    nested_arms: usize,
}

impl Flow {
    pub fn at_start_of(function: FunctionId, label: Id) -> Self {
        Self { function: Some(function), block: label, ..Self::default() }
    }

    /// Whether there is a block to add instructions to.
    #[inline]
    pub fn is_reachable(&self) -> bool {
        self.block != NO_ID
    }
}

/// An `if` without an `else`, whose body is being written.
struct OpenIf {
    merge: Id,
    before_body: Checkpoint,
}

impl Emitter<'_> {
    pub(super) fn statements(&mut self, statements: &[NodeId]) {
        for &statement in statements {
            self.statement(statement);
        }
    }

    pub(super) fn statement(&mut self, node: NodeId) {
        let op = self.shader.op(node);
        let is_dead = !self.flow.is_reachable() && !matches!(op, Op::Declaration(_));
        if op == Op::Empty || is_dead || self.has_failed() {
            return;
        }
        self.locate(node);
        match op {
            Op::Declaration(variable) => self.local(variable, node),
            Op::Block => self.scoped(node, |this| this.statements(this.shader.children(node))),
            Op::If => self.if_statement(node),
            Op::Switch if self.workarounds.guard_switch => self.guarded_switch(node),
            Op::Switch => self.switch(node),
            Op::Loop(kind) => self.scoped(node, |this| {
                let [start] = this.shader.operands(node);
                this.statement(start);
                this.repeatedly(|this| this.loop_statement(node, kind));
            }),
            Op::Return => self.return_statement(node),
            Op::Jump(jump) => self.jump(jump),
            _ => {
                self.value(node);
            }
        }
    }

    fn return_statement(&mut self, node: NodeId) {
        let value = self.shader.children(node).first().map(|&value| self.typed(value));
        match value {
            Some(value) if value.ty != Type::VOID => {
                self.terminate(Opcode::ReturnValue, &[value.id]);
            }
            _ => self.terminate(Opcode::Return, &[]),
        }
    }

    fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::Break => self.branch(self.flow.break_target),
            Jump::Continue => self.branch(self.flow.continue_target),
            Jump::Discard if self.module.version() >= Version::V1_6 => {
                self.terminate(Opcode::TerminateInvocation, &[]);
            }
            Jump::Discard => self.terminate(Opcode::Kill, &[]),
            Jump::TerminateInvocation => {
                if self.module.version() < Version::V1_6 {
                    self.module.require_extension("SPV_KHR_terminate_invocation");
                }
                self.terminate(Opcode::TerminateInvocation, &[]);
            }
            Jump::IgnoreIntersection => self.terminate(Opcode::IgnoreIntersectionKHR, &[]),
            Jump::TerminateRay => self.terminate(Opcode::TerminateRayKHR, &[]),
            Jump::Demote => {
                self.module.require(Capability::DemoteToHelperInvocation);
                self.module.body.push(Opcode::DemoteToHelperInvocation, &[]);
            }
        }
    }

    /// Ends the current block, if there is one.
    pub(super) fn terminate(&mut self, opcode: Opcode, operands: &[u32]) {
        if self.flow.is_reachable() {
            self.module.body.push(opcode, operands);
            self.flow.block = NO_ID;
        }
    }

    /// Writes a call that never returns. The rest of its expression goes into a block of its own.
    pub(super) fn end_invocation(&mut self, opcode: u32, operands: &[u32]) {
        self.module.body.push_numbered(opcode, &[], operands);
        self.flow.block = NO_ID;
        let unreachable = self.module.new_id();
        self.begin_block(unreachable);
    }

    pub(super) fn branch(&mut self, target: Id) {
        self.terminate(Opcode::Branch, &[target]);
    }

    /// Starts the block `label`. The current block falls through to it.
    pub(super) fn begin_block(&mut self, label: Id) {
        self.branch(label);
        self.module.body.push(Opcode::Label, &[label]);
        self.flow.block = label;
    }

    /// Ends the current block as the header of a selection.
    pub(super) fn branch_if(&mut self, condition: Id, then: Id, otherwise: Id, merge: Id) {
        self.selection_merge(merge, &[]);
        self.terminate(Opcode::BranchConditional, &[condition, then, otherwise]);
    }

    fn selection_merge(&mut self, merge: Id, hints: &[Hint]) {
        self.module.body.push(Opcode::SelectionMerge, &[merge, selection_control(hints).bits()]);
    }

    fn loop_merge(&mut self, blocks: LoopBlocks, hints: &[Hint]) {
        let (mask, numbers) = loop_control(hints, self.module.version());
        let head = [blocks.merge, blocks.continue_target, mask.bits()];
        self.module.body.push_joined(Opcode::LoopMerge, &head, &numbers);
    }

    fn begin_if(&mut self, condition: Id) -> OpenIf {
        let then = self.module.new_id();
        let merge = self.module.new_id();
        self.branch_if(condition, then, merge, merge);
        self.begin_block(then);
        OpenIf { merge, before_body: self.tables.forward.checkpoint() }
    }

    fn end_if(&mut self, open: OpenIf) {
        self.tables.forward.forget_since(open.before_body);
        self.begin_block(open.merge);
    }

    fn if_statement(&mut self, node: NodeId) {
        let (arms, rest) = self.shader.children(node).as_chunks();
        let else_block = rest.first().copied();
        if arms.len() > 1 && self.flow.nested_arms + arms.len() > MAX_NESTED_ARMS {
            self.flat_arms(arms, else_block);
        } else {
            self.flow.nested_arms += arms.len();
            self.nested_arms(arms, else_block, self.shader.hints(node));
            self.flow.nested_arms -= arms.len();
        }
    }

    /// Writes each arm inside the `else` of the one before it.
    fn nested_arms(&mut self, arms: &[[NodeId; 2]], else_block: Option<NodeId>, hints: &[Hint]) {
        let merges = self.stack_top();
        // Only the first condition is always evaluated.
        let mut after_first_condition = self.tables.forward.checkpoint();
        for (position, &[condition, block]) in arms.iter().enumerate() {
            let condition = if position == 0 {
                let value = self.value(condition);
                after_first_condition = self.tables.forward.checkpoint();
                value
            } else {
                self.condition(condition)
            };
            let has_else = position + 1 < arms.len() || else_block.is_some();
            let then = self.module.new_id();
            let merge = self.module.new_id();
            let otherwise = if has_else { self.module.new_id() } else { merge };
            self.push(merge);
            self.selection_merge(merge, if position == 0 { hints } else { &[] });
            self.terminate(Opcode::BranchConditional, &[condition, then, otherwise]);
            self.begin_block(then);
            self.conditionally(|this| this.statement(block));
            self.branch(merge);
            if has_else {
                self.begin_block(otherwise);
            }
        }
        if let Some(block) = else_block {
            self.statement(block);
        }
        self.tables.forward.forget_since(after_first_condition);
        for position in (merges..self.stack_top()).rev() {
            self.begin_block(self.tables.stack[position]);
        }
        self.pop_from(merges);
    }

    /// Writes one selection after another, with a value that says whether no arm has run yet.
    fn flat_arms(&mut self, arms: &[[NodeId; 2]], else_block: Option<NodeId>) {
        let mut is_pending = self.boolean(true);
        for &[condition, block] in arms {
            self.locate(condition);
            let is_taken = self.short_circuit(BinaryOp::And, is_pending, condition);
            is_pending = self.emit(Opcode::LogicalNotEqual, Type::BOOL, &[is_pending, is_taken]);
            self.statement_if(is_taken, block);
        }
        if let Some(block) = else_block {
            self.statement_if(is_pending, block);
        }
    }

    fn statement_if(&mut self, condition: Id, statement: NodeId) {
        let open = self.begin_if(condition);
        self.statement(statement);
        self.end_if(open);
    }

    fn guarded_switch(&mut self, node: NodeId) {
        let always = self.boolean(true);
        let guard = self.begin_if(always);
        self.switch(node);
        self.end_if(guard);
    }

    fn switch(&mut self, node: NodeId) {
        let shader = self.shader;
        let [selector, body] = shader.operands(node);
        let selector = self.value(selector);
        let merge = self.module.new_id();
        let mut sections = Vec::new();
        for section in shader.sections(shader.children(body)) {
            sections.push((self.module.new_id(), section));
        }
        self.switch_header(node, selector, merge, &sections);

        let outer_break_target = std::mem::replace(&mut self.flow.break_target, merge);
        for &(block, section) in &sections {
            if !section.labels.is_empty() {
                self.begin_block(block);
            }
            self.conditionally(|this| this.statements(section.statements));
        }
        self.flow.break_target = outer_break_target;
        self.begin_block(merge);
    }

    /// Ends the current block with the `OpSwitch` that leads to the block of each section.
    fn switch_header(&mut self, node: NodeId, selector: Id, merge: Id, sections: &[(Id, Section)]) {
        let shader = self.shader;
        let [selector_node] = shader.operands(node);
        let scalar = shader.ty(selector_node).scalar().unwrap_or(Scalar::Int);
        let mut default = merge;
        let mut cases = Vec::new();
        let mut label_count = 0;
        for &(block, section) in sections {
            label_count += section.labels.len();
            for &label in section.labels {
                match shader.children(label).first().and_then(|&value| shader.constant(value)) {
                    Some(value) => {
                        cases.extend_from_slice(Literal::new(value[0], scalar).words());
                        cases.push(block);
                    }
                    None => default = block,
                }
            }
        }
        if label_count > MAX_CASE_LABELS {
            let message = format!("in SPIR-V, a `switch` has at most {MAX_CASE_LABELS} labels");
            self.reject(shader.span(node), &message);
        }
        self.selection_merge(merge, shader.hints(node));
        self.module.body.push_joined(Opcode::Switch, &[selector, default], &cases);
        self.flow.block = NO_ID;
    }

    /// Writes all of a loop but its start.
    fn loop_statement(&mut self, node: NodeId, kind: LoopKind) {
        let [_, condition, step, body] = self.shader.operands(node);
        let (test_before, test_after) = match kind {
            LoopKind::For | LoopKind::While => (condition.present(), None),
            LoopKind::DoWhile => (None, condition.present()),
        };
        let blocks = self.new_loop_blocks();

        self.begin_block(blocks.header);
        let hints = self.shader.hints(node);
        match test_before {
            Some(condition) => self.loop_header_with_test(condition, blocks, hints),
            None => self.loop_merge(blocks, hints),
        }

        self.begin_block(blocks.body);
        let outer = self.flow;
        self.flow.break_target = blocks.merge;
        self.flow.continue_target = blocks.continue_target;
        self.conditionally(|this| this.statement(body));
        self.flow.break_target = outer.break_target;
        self.flow.continue_target = outer.continue_target;

        self.begin_block(blocks.continue_target);
        self.statement(step);
        match test_after {
            Some(condition) => {
                let goes_on = self.condition(condition);
                self.terminate(Opcode::BranchConditional, &[goes_on, blocks.header, blocks.merge]);
            }
            None => self.branch(blocks.header),
        }
        self.begin_block(blocks.merge);
    }

    fn loop_header_with_test(&mut self, condition: NodeId, blocks: LoopBlocks, hints: &[Hint]) {
        let goes_on;
        // What can be speculated has no branches, so it fits in the header itself.
        if self.can_speculate(condition) {
            goes_on = self.condition(condition);
            self.loop_merge(blocks, hints);
        } else {
            self.loop_merge(blocks, hints);
            let test = self.module.new_id();
            self.begin_block(test);
            goes_on = self.condition(condition);
        }
        self.terminate(Opcode::BranchConditional, &[goes_on, blocks.body, blocks.merge]);
    }

    /// Evaluates a condition that has a source position of its own.
    fn condition(&mut self, condition: NodeId) -> Id {
        self.locate(condition);
        self.value(condition)
    }

    /// Writes a loop that runs `body` with each index below `count`, which must be at least 1.
    pub(super) fn counted_loop(&mut self, count: Id, body: &mut dyn FnMut(&mut Self, Id)) {
        let uint = self.ty(Type::UINT);
        let zero = self.uint(0);
        let one = self.uint(1);
        let before = self.flow.block;
        let blocks = self.new_loop_blocks();
        let next_index = self.module.new_id();

        self.begin_block(blocks.header);
        let incoming = [zero, before, next_index, blocks.continue_target];
        let index = self.module.value(Opcode::Phi, uint, &incoming);
        self.loop_merge(blocks, &[]);

        self.begin_block(blocks.body);
        body(self, index);

        self.begin_block(blocks.continue_target);
        self.module.body.push(Opcode::IAdd, &[uint, next_index, index, one]);
        let goes_on = self.emit(Opcode::ULessThan, Type::BOOL, &[next_index, count]);
        self.terminate(Opcode::BranchConditional, &[goes_on, blocks.header, blocks.merge]);
        self.begin_block(blocks.merge);
    }

    fn new_loop_blocks(&mut self) -> LoopBlocks {
        LoopBlocks {
            header: self.module.new_id(),
            body: self.module.new_id(),
            continue_target: self.module.new_id(),
            merge: self.module.new_id(),
        }
    }
}

/// The labels of a loop.
#[derive(Clone, Copy)]
struct LoopBlocks {
    header: Id,
    body: Id,
    continue_target: Id,
    merge: Id,
}

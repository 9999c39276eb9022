//! Forwards a value that has been loaded or stored to later reads, and drops the memory of locals
//! that are then never loaded.
//!
//! Values are kept for locals, inputs and the members of uniform blocks. One is forgotten where the
//! block that produced it stops dominating. That of a local does not hold in a nested loop either,
//! because an earlier iteration may have stored another.

use std::ops::Range;

use spirv::{Op as Opcode, StorageClass};

use super::module::Id;
use super::types::Representation;
use super::{Emitter, refill};
use crate::tree::{NodeId, Op, Shader, VariableId};

/// Names a variable or a member of a uniform block.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotId(u32);

impl From<VariableId> for SlotId {
    fn from(variable: VariableId) -> Self {
        Self(variable.index() as u32)
    }
}

/// A point in the writing of a function: how many values had been remembered by then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Checkpoint(u32);

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    value: Option<Id>,
    /// When `value` was remembered.
    since: Checkpoint,
    /// For a uniform block, the slot of its first member. Those of the others follow it.
    first_member: Option<SlotId>,
    /// Whether it is a local whose pointer is used only to store the whole variable.
    is_only_stored: bool,
}

#[derive(Debug, Default)]
pub(super) struct Table {
    /// One for each variable, and then those of the members.
    slots: Vec<Slot>,
    /// The slots whose values have been remembered, in that order.
    history: Vec<SlotId>,
    /// Where the innermost loop began.
    loop_start: Checkpoint,
    /// The locals of the current function, with their pointers. They are declared as it ends.
    locals: Vec<(VariableId, Id)>,
    /// The words in the body of each store to a whole local.
    stores: Vec<(VariableId, Range<usize>)>,
}

impl Table {
    pub fn reset(&mut self, shader: &Shader) {
        refill(&mut self.slots, shader.variable_ids().len(), Slot::default());
        self.history.clear();
    }

    pub fn add_members(&mut self, block: VariableId, count: usize) {
        let first = self.slots.len();
        self.slots[block.index()].first_member = Some(SlotId(first as u32));
        self.slots.resize(first + count, Slot::default());
    }

    pub fn add_local(&mut self, local: VariableId, pointer: Id) {
        self.slots[local.index()].is_only_stored = true;
        self.locals.push((local, pointer));
    }

    /// The slot of `node`, if it is a member of a uniform block.
    #[inline]
    pub fn member_slot(&self, shader: &Shader, node: NodeId) -> Option<SlotId> {
        let Op::Field(index) = shader.op(node) else { return None };
        let [base] = shader.operands(node);
        let SlotId(first) = self.slots[shader.symbol(base)?.index()].first_member?;
        Some(SlotId(first + index))
    }

    /// The known value of an input or a uniform, which nothing can write.
    #[inline]
    pub fn read_only_value(&self, slot: SlotId) -> Option<Id> {
        self.slots[slot.0 as usize].value
    }

    /// The known value of `local`.
    #[inline]
    pub fn local_value(&self, local: VariableId) -> Option<Id> {
        let slot = &self.slots[local.index()];
        if slot.since >= self.loop_start { slot.value } else { None }
    }

    pub fn remember(&mut self, id: SlotId, value: Id) {
        let now = self.checkpoint();
        let slot = &mut self.slots[id.0 as usize];
        slot.value = Some(value);
        slot.since = now;
        self.history.push(id);
    }

    pub fn forget(&mut self, local: VariableId) {
        self.slots[local.index()].value = None;
    }

    /// Notes that something other than a store of the whole variable uses the memory of `local`.
    #[inline]
    pub fn keep_memory(&mut self, local: VariableId) {
        self.slots[local.index()].is_only_stored = false;
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.history.len() as u32)
    }

    /// Forgets the value of each slot that has been loaded or stored to since `checkpoint`.
    pub fn forget_since(&mut self, checkpoint: Checkpoint) {
        let start = checkpoint.0 as usize;
        for id in &self.history[start..] {
            self.slots[id.0 as usize].value = None;
        }
        self.history.truncate(start);
    }
}

impl Emitter<'_> {
    /// Writes code that need not run.
    #[inline]
    pub(super) fn conditionally<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.tables.forward.checkpoint();
        let result = write(self);
        self.tables.forward.forget_since(before);
        result
    }

    /// Writes code that may run again.
    pub(super) fn repeatedly(&mut self, write: impl FnOnce(&mut Self)) {
        let outer_start = self.tables.forward.loop_start;
        self.tables.forward.loop_start = self.tables.forward.checkpoint();
        self.conditionally(write);
        self.tables.forward.loop_start = outer_start;
    }

    pub(super) fn load_local(&mut self, local: VariableId, pointer: Id) -> Id {
        if let Some(value) = self.tables.forward.local_value(local) {
            return value;
        }
        let value = self.emit(Opcode::Load, self.shader[local].ty, &[pointer]);
        self.tables.forward.keep_memory(local);
        self.tables.forward.remember(local.into(), value);
        value
    }

    pub(super) fn store_local(&mut self, local: VariableId, pointer: Id, value: Id) {
        let start = self.module.body.len();
        self.module.body.push(Opcode::Store, &[pointer, value]);
        self.tables.forward.stores.push((local, start..self.module.body.len()));
        self.tables.forward.remember(local.into(), value);
    }

    /// Declares the locals of the current function, and moves its body after them. A local that
    /// is never loaded is left out, along with its stores.
    pub(super) fn finish_function(&mut self) {
        self.tables.forward.forget_since(Checkpoint::default());
        for position in 0..self.tables.forward.locals.len() {
            let (local, pointer) = self.tables.forward.locals[position];
            if !self.tables.forward.slots[local.index()].is_only_stored {
                let ty = self.shader[local].ty;
                let ty = self.pointer_type(StorageClass::Function, ty, Representation::Plain);
                self.module.local_variable(ty, pointer);
                self.describe_pointer(pointer, local);
            }
        }

        let Table { slots, locals, stores, .. } = &mut self.tables.forward;
        let dead_stores = stores.iter().filter(|(local, _)| slots[local.index()].is_only_stored);
        let gaps = dead_stores.map(|(_, words)| words.clone());
        self.module.functions.append_without(&mut self.module.body, gaps);
        stores.clear();
        locals.clear();
    }
}

//! Values that are at hand, so that they are not loaded again, and the locals that then need no
//! memory.
//!
//! A slot is a local, an input or a member of a uniform block. What it is known to hold is
//! forgotten where the block that learnt it stops dominating, and for a local also inside a loop,
//! which may come round after a store.

use std::ops::Range;

use spirv::{Op as Opcode, StorageClass};

use super::module::Id;
use super::types::Form;
use super::{DebugInfo, Emitter, refill};
use crate::tree::{NodeId, Op, Shader, VariableId};

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// What it holds, or 0.
    value: Id,
    /// Where `learnt` has it.
    time: u32,
    /// For a uniform block, the slot of its first member. Otherwise 0.
    members: u32,
    /// For a local, whether its memory is known to be only ever stored to as a whole.
    is_idle: bool,
}

#[derive(Debug, Default)]
pub(super) struct Table {
    /// By variable, and then the members.
    slots: Vec<Slot>,
    learnt: Vec<u32>,
    /// The length of `learnt` as the innermost loop began.
    loop_start: u32,
    /// The locals of the open function, whose variables are written as it ends.
    locals: Vec<(VariableId, Id)>,
    /// Where the body has a store to a local that may turn out to be idle.
    stores: Vec<(VariableId, Range<usize>)>,
}

impl Table {
    pub fn reset(&mut self, shader: &Shader) {
        refill(&mut self.slots, shader.variable_ids().len(), Slot::default());
        self.learnt.clear();
    }

    pub fn add_members(&mut self, block: VariableId, count: usize) {
        self.slots[block.index()].members = self.slots.len() as u32;
        self.slots.resize(self.slots.len() + count, Slot::default());
    }

    pub fn add_local(&mut self, local: VariableId, pointer: Id, debug_info: DebugInfo) {
        self.slots[local.index()].is_idle = debug_info == DebugInfo::Names;
        self.locals.push((local, pointer));
    }

    /// The slot of `node`, if it is a member of a uniform block.
    #[inline]
    pub fn member(&self, shader: &Shader, node: NodeId) -> Option<usize> {
        let Op::Field(index) = shader.op(node) else { return None };
        let first = self.slots[shader.symbol(shader.children(node)[0])?.index()].members;
        (first != 0).then_some((first + index) as usize)
    }

    /// What a slot holds that nothing can write.
    #[inline]
    pub fn constant(&self, slot: usize) -> Option<Id> {
        Some(self.slots[slot].value).filter(|&value| value != 0)
    }

    #[inline]
    pub fn local(&self, local: VariableId) -> Option<Id> {
        self.constant(local.index()).filter(|_| self.slots[local.index()].time >= self.loop_start)
    }

    #[inline]
    pub fn learn(&mut self, slot: usize, value: Id) -> Id {
        self.slots[slot] = Slot { value, time: self.learnt.len() as u32, ..self.slots[slot] };
        self.learnt.push(slot as u32);
        value
    }

    pub fn forget(&mut self, local: VariableId) {
        self.slots[local.index()].value = 0;
    }

    /// Notes that something other than a whole store reaches the memory of `local`.
    #[inline]
    pub fn keep_memory(&mut self, local: VariableId) {
        self.slots[local.index()].is_idle = false;
    }

    #[inline]
    pub fn time(&self) -> usize {
        self.learnt.len()
    }

    /// Forgets each slot that has been loaded or stored to since `time`.
    pub fn rewind(&mut self, time: usize) {
        self.learnt.drain(time..).for_each(|slot| self.slots[slot as usize].value = 0);
    }
}

impl Emitter<'_> {
    /// Writes code that need not run.
    #[inline]
    pub(super) fn conditionally<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let time = self.tables.forward.time();
        let result = write(self);
        self.tables.forward.rewind(time);
        result
    }

    /// Writes code that may run again.
    pub(super) fn repeatedly(&mut self, write: impl FnOnce(&mut Self)) {
        let time = self.tables.forward.time() as u32;
        let outer = std::mem::replace(&mut self.tables.forward.loop_start, time);
        self.conditionally(write);
        self.tables.forward.loop_start = outer;
    }

    pub(super) fn load_local(&mut self, local: VariableId, pointer: Id) -> Id {
        self.tables.forward.local(local).unwrap_or_else(|| {
            let value = self.emit(Opcode::Load, self.shader[local].ty, &[pointer]);
            self.tables.forward.keep_memory(local);
            self.tables.forward.learn(local.index(), value)
        })
    }

    pub(super) fn store_local(&mut self, local: VariableId, pointer: Id, value: Id) {
        let start = self.module.body.len();
        self.module.body.push(Opcode::Store, [pointer, value]);
        self.tables.forward.stores.push((local, start..self.module.body.len()));
        self.tables.forward.learn(local.index(), value);
    }

    /// Declares the locals of the open function, and moves its body after them. Idle ones are left
    /// out of both.
    pub(super) fn finish_function(&mut self) {
        for position in 0..self.tables.forward.locals.len() {
            let (local, id) = self.tables.forward.locals[position];
            if !self.tables.forward.slots[local.index()].is_idle {
                let pointer =
                    self.pointer_type(StorageClass::Function, self.shader[local].ty, Form::Plain);
                self.module.local(pointer, id);
                self.describe_pointer(id, local);
            }
        }
        let Table { slots, locals, stores, .. } = &mut self.tables.forward;
        let idle = stores
            .drain(..)
            .filter(|(local, _)| slots[local.index()].is_idle)
            .map(|(_, words)| words);
        self.module.functions.append_without(&mut self.module.body, idle);
        locals.clear();
    }
}

//! Barriers, and atomic functions on memory.

use super::Printer;
use crate::dialect::Stage;
use crate::target::builtins::{AtomicOperation, atomic_operation};
use crate::target::operands::is_in_buffer;
use crate::tree::{Builtin, NodeId, Op, Type};

/// The values of `gl_ScopeWorkgroup` and the narrower scopes.
const WORK_GROUP_SCOPE: i64 = 2;
const SUBGROUP_SCOPE: i64 = 3;
const INVOCATION_SCOPE: i64 = 4;
/// The bits of `gl_SemanticsAcquire`, `gl_SemanticsRelease` and `gl_SemanticsAcquireRelease`.
const ORDERING_SEMANTICS: i64 = 2 | 4 | 8;

const ALL_MEMORY: &str =
    "mem_flags::mem_device | mem_flags::mem_threadgroup | mem_flags::mem_texture";

/// The memory that a barrier orders, and whether it is one of the subgroup.
fn barrier(function: Builtin) -> Option<(&'static str, bool)> {
    use Builtin::*;
    Some(match function {
        Barrier | MemoryBarrierShared => ("mem_flags::mem_threadgroup", false),
        MemoryBarrierBuffer => ("mem_flags::mem_device", false),
        MemoryBarrierImage => ("mem_flags::mem_texture", false),
        MemoryBarrier | GroupMemoryBarrier => (ALL_MEMORY, false),
        SubgroupBarrier | SubgroupMemoryBarrier => (ALL_MEMORY, true),
        SubgroupMemoryBarrierShared => ("mem_flags::mem_threadgroup", true),
        SubgroupMemoryBarrierBuffer => ("mem_flags::mem_device", true),
        SubgroupMemoryBarrierImage => ("mem_flags::mem_texture", true),
        _ => return None,
    })
}

impl Printer<'_> {
    /// Writes `call` if `function` is a barrier or an atomic function, and returns whether it is.
    pub(super) fn synchronization(&mut self, function: Builtin, call: NodeId) -> bool {
        match (function, atomic_operation(function), barrier(function)) {
            (_, Some(operation), _) => self.atomic(atomic_name(operation), call),
            (Builtin::AtomicLoad, ..) => self.atomic(Some("load"), call),
            (Builtin::AtomicStore, ..) => self.atomic(Some("store"), call),
            (_, _, Some((memory, is_of_subgroup))) => self.barrier(memory, is_of_subgroup, call),
            // To wait for the others where they wait is more than to wait for their arrival.
            (Builtin::ControlBarrierArrive, ..) => self.put("void(/* It waits for all. */)"),
            (Builtin::ControlBarrier | Builtin::ControlBarrierWait, ..) => {
                self.control_barrier(call)
            }
            _ => return false,
        }
        true
    }

    /// Metal's barriers order memory only for the invocations that wait at them.
    fn control_barrier(&mut self, call: NodeId) {
        let shader = self.shader;
        let [waiting, seeing] = [0, 1].map(|position| match shader.children(call).get(position) {
            Some(&scope) => shader.integer(scope),
            None => Some(WORK_GROUP_SCOPE),
        });
        if seeing.is_none_or(|it| !(WORK_GROUP_SCOPE..=INVOCATION_SCOPE).contains(&it)) {
            self.require_version(32, shader.span(call), "barriers for the memory of a device");
            self.fence(ALL_MEMORY);
            self.put(", ");
        }
        match waiting {
            Some(WORK_GROUP_SCOPE) if shader.stage().has_work_groups() => {
                self.wait_for_group(ALL_MEMORY)
            }
            Some(SUBGROUP_SCOPE) => self.barrier(ALL_MEMORY, true, call),
            _ => self.refuse(shader.span(call), "barrier with this scope"),
        }
    }

    fn wait_for_group(&mut self, memory: &str) {
        let is_task = self.shader.stage() == Stage::Task;
        let payload = if is_task { " | mem_flags::mem_object_data" } else { "" };
        self.put_all(&["threadgroup_barrier(", memory, payload, ")"]);
    }

    fn fence(&mut self, memory: &str) {
        let is_in_group = self.shader.stage().has_work_groups();
        let memory =
            if is_in_group { memory } else { "mem_flags::mem_device | mem_flags::mem_texture" };
        self.put_all(&[
            "atomic_thread_fence(",
            memory,
            ", memory_order_seq_cst, thread_scope_device)",
        ]);
    }

    /// Runs `write` for the atomic function `call`. Metal's are relaxed, so one that acquires or
    /// releases stands between fences.
    ///
    /// After the first `count` arguments may come a scope, and pairs of storage and semantics.
    pub(super) fn in_order(&mut self, call: NodeId, count: usize, write: impl FnOnce(&mut Self)) {
        let shader = self.shader;
        let mut semantics = shader.children(call).iter().skip(count + 2).step_by(2);
        if semantics.all(|&it| shader.integer(it).is_some_and(|it| it & ORDERING_SEMANTICS == 0)) {
            return write(self);
        }
        self.require_version(32, shader.span(call), "atomic functions that acquire or release");
        let fence = self.captured(|this| this.fence(ALL_MEMORY));
        if shader.ty(call) == Type::VOID {
            self.put_all(&[&fence, ", "]);
            return write(self);
        }
        let ty = self.type_text(shader.ty(call));
        self.helper("acquire", &ty, &format!("({ty} x) {{\n    {fence};\n    return x;\n}}"));
        self.put_all(&["((", &fence, ", "]);
        write(self);
        self.put("))");
    }

    /// Before Metal 3.2, every barrier for memory also waits for the other invocations.
    fn barrier(&mut self, memory: &str, is_of_subgroup: bool, call: NodeId) {
        let shader = self.shader;
        let span = shader.span(call);
        if is_of_subgroup {
            self.require_subgroups(call);
            return self.put_all(&["simdgroup_barrier(", memory, ")"]);
        }
        let is_in_group = shader.stage().has_work_groups();
        let block = shader.parent(call).filter(|&parent| shader.op(parent) == Op::Block);
        let near = block
            .map_or(&[][..], |it| &shader.children(it)[shader.position(call).saturating_sub(2)..]);
        let mut near = near.iter().take(5).chain([&call]);
        let must_wait = near.any(|&it| shader.called_builtin(it) == Some(Builtin::Barrier));
        let can_only_wait = self.language.is_version_fixed && self.language.version < 32;
        if must_wait || can_only_wait && is_in_group {
            if !must_wait {
                self.warn(
                    span,
                    "before Metal 3.2 a memory barrier waits, so all invocations must reach it",
                );
            }
            return self.wait_for_group(memory);
        }
        self.require_version(32, span, "memory barriers that do not wait");
        self.fence(memory);
    }

    /// `function` is what follows `atomic_` in the name. A compare-and-swap has none.
    fn atomic(&mut self, function: Option<&str>, call: NodeId) {
        let count = match function {
            Some("load") => 1,
            Some(_) => 2,
            None => 3,
        };
        self.in_order(call, count, |this| this.relaxed_atomic(function, call, count));
    }

    fn relaxed_atomic(&mut self, function: Option<&str>, call: NodeId, count: usize) {
        let shader = self.shader;
        let arguments = &shader.children(call)[..count];
        let ty = shader.ty(arguments[0]);
        let is_shared = !is_in_buffer(shader, arguments[0]);
        let takes_floats =
            matches!(function, Some("fetch_add" | "exchange" | "load" | "store")) && !is_shared;
        match ty {
            Type::INT | Type::UINT => {}
            Type::FLOAT if takes_floats => {
                self.require_version(30, shader.span(call), "atomic floats")
            }
            _ => self.refuse_overload(call),
        }
        let name = self.type_text(ty);
        let pointer =
            format!("{} atomic_{name}*", if is_shared { "threadgroup" } else { "device" });
        match function {
            Some(function) => self.put_all(&["atomic_", function, "_explicit"]),
            // The exchange may fail for no reason.
            None => self.helper(
                "compare_and_swap",
                &name,
                &format!(
                    "({pointer} target, {name} expected, {name} value) {{\n    \
                     {name} found = expected;\n    \
                     while (!atomic_compare_exchange_weak_explicit(target, &found, value, \
                     memory_order_relaxed, memory_order_relaxed) && found == expected) {{}}\n    \
                     return found;\n}}"
                ),
            ),
        }
        self.put_all(&["((", &pointer, ")&"]);
        // A component of a vector has no address of its own.
        match (shader.op(arguments[0]), shader.children(arguments[0])) {
            (Op::Swizzle(swizzle), &[vector]) if shader.ty(vector).is_vector() => {
                self.place(vector);
                self.put(&format!(" + {}", swizzle.get(0)));
            }
            (Op::Index, &[vector, index]) if shader.ty(vector).is_vector() => {
                self.place(vector);
                self.clause(" + (", index, ")");
            }
            _ => self.place(arguments[0]),
        }
        for &value in &arguments[1..] {
            self.clause(", ", value, "");
        }
        self.put(if function.is_none() { ")" } else { ", memory_order_relaxed)" });
    }
}

/// What follows `atomic_` in the name of the function, unless it needs a loop.
pub(super) fn atomic_name(operation: AtomicOperation) -> Option<&'static str> {
    Some(match operation {
        AtomicOperation::Add => "fetch_add",
        AtomicOperation::Min => "fetch_min",
        AtomicOperation::Max => "fetch_max",
        AtomicOperation::And => "fetch_and",
        AtomicOperation::Or => "fetch_or",
        AtomicOperation::Xor => "fetch_xor",
        AtomicOperation::Exchange => "exchange",
        AtomicOperation::CompareAndSwap => return None,
    })
}

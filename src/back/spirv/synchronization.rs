//! Built-in functions that reach beyond one invocation: atomics, barriers, interlocks, the clock,
//! and emitting vertices.

use spirv::{Capability, MemorySemantics as Semantics, Op as Opcode, Scope, StorageClass};

use super::builtin::Call;
use super::module::{Id, NO_ID};
use super::operator::by_scalar;
use super::types::Representation;
use super::{Emitter, Typed};
use crate::dialect::Stage;
use crate::tree::{Builtin, Image, Scalar, Type};

const ALL_MEMORY: Semantics =
    Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);

/// Orders the accesses to `memory` among the invocations of `scope`.
struct Barrier {
    scope: Scope,
    memory: Semantics,
    /// Whether it also waits for those invocations.
    waits: bool,
}

fn barrier(function: Builtin) -> Option<Barrier> {
    let control = |scope, memory| Barrier { scope, memory, waits: true };
    let memory = |scope, memory| Barrier { scope, memory, waits: false };
    Some(match function {
        Builtin::Barrier => control(Scope::Workgroup, Semantics::WORKGROUP_MEMORY),
        Builtin::MemoryBarrier => memory(Scope::Device, ALL_MEMORY),
        Builtin::MemoryBarrierBuffer => memory(Scope::Device, Semantics::UNIFORM_MEMORY),
        Builtin::MemoryBarrierImage => memory(Scope::Device, Semantics::IMAGE_MEMORY),
        Builtin::MemoryBarrierShared => memory(Scope::Device, Semantics::WORKGROUP_MEMORY),
        Builtin::GroupMemoryBarrier => memory(Scope::Workgroup, ALL_MEMORY),
        Builtin::SubgroupBarrier => control(Scope::Subgroup, ALL_MEMORY),
        Builtin::SubgroupMemoryBarrier => memory(Scope::Subgroup, ALL_MEMORY),
        Builtin::SubgroupMemoryBarrierBuffer => memory(Scope::Subgroup, Semantics::UNIFORM_MEMORY),
        Builtin::SubgroupMemoryBarrierImage => memory(Scope::Subgroup, Semantics::IMAGE_MEMORY),
        Builtin::SubgroupMemoryBarrierShared => {
            memory(Scope::Subgroup, Semantics::WORKGROUP_MEMORY)
        }
        _ => return None,
    })
}

pub(super) fn is_subgroup_barrier(function: Builtin) -> bool {
    barrier(function).is_some_and(|barrier| barrier.scope == Scope::Subgroup)
}

fn atomic_opcode(function: Builtin, ty: Type) -> Option<Opcode> {
    use {Builtin::*, Opcode as O};
    Some(match function {
        AtomicAdd | ImageAtomicAdd => by_scalar(ty, O::AtomicFAddEXT, O::AtomicIAdd, O::AtomicIAdd),
        AtomicMin | ImageAtomicMin => by_scalar(ty, O::AtomicFMinEXT, O::AtomicSMin, O::AtomicUMin),
        AtomicMax | ImageAtomicMax => by_scalar(ty, O::AtomicFMaxEXT, O::AtomicSMax, O::AtomicUMax),
        AtomicAnd | ImageAtomicAnd => O::AtomicAnd,
        AtomicOr | ImageAtomicOr => O::AtomicOr,
        AtomicXor | ImageAtomicXor => O::AtomicXor,
        AtomicExchange | ImageAtomicExchange => O::AtomicExchange,
        AtomicCompSwap | ImageAtomicCompSwap => O::AtomicCompareExchange,
        _ => return None,
    })
}

fn atomic_capability(opcode: Opcode, ty: Type) -> Option<Capability> {
    Some(match (opcode, ty.scalar()?) {
        (Opcode::AtomicFAddEXT, Scalar::Float) => Capability::AtomicFloat32AddEXT,
        (Opcode::AtomicFAddEXT, _) => Capability::AtomicFloat64AddEXT,
        (Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT, _) => Capability::AtomicFloat32MinMaxEXT,
        (_, Scalar::Int64 | Scalar::Uint64) => Capability::Int64Atomics,
        _ => return None,
    })
}

/// The instruction for a function that has no result, and the capability that it needs.
fn command(function: Builtin) -> Option<(Opcode, Capability)> {
    use Builtin::*;
    Some(match function {
        // The execution mode declares the capability of an interlock.
        BeginInvocationInterlockARB => (Opcode::BeginInvocationInterlockEXT, Capability::Shader),
        EndInvocationInterlockARB => (Opcode::EndInvocationInterlockEXT, Capability::Shader),
        EmitVertex => (Opcode::EmitVertex, Capability::Geometry),
        EndPrimitive => (Opcode::EndPrimitive, Capability::Geometry),
        EmitStreamVertex => (Opcode::EmitStreamVertex, Capability::GeometryStreams),
        EndStreamPrimitive => (Opcode::EndStreamPrimitive, Capability::GeometryStreams),
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Writes `call` if it is one of the functions of this module.
    pub(super) fn synchronization_function(&mut self, call: &Call) -> Option<Id> {
        if let Some(opcode) = atomic_opcode(call.function, call.result) {
            Some(self.atomic(opcode, call))
        } else if let Some(barrier) = barrier(call.function) {
            self.barrier(&barrier, call);
            Some(NO_ID)
        } else if let Some((opcode, capability)) = command(call.function) {
            self.module.require(capability);
            self.module.body.push(opcode, call.ids_by_position());
            Some(NO_ID)
        } else if matches!(call.function, Builtin::ClockARB | Builtin::Clock2x32ARB) {
            self.module.require(Capability::ShaderClockKHR);
            let scope = self.uint(Scope::Subgroup as u32);
            Some(self.emit(Opcode::ReadClockKHR, call.result, &[scope]))
        } else {
            None
        }
    }

    fn barrier(&mut self, barrier: &Barrier, call: &Call) {
        if barrier.scope == Scope::Subgroup {
            self.require_subgroups(Capability::GroupNonUniform, self.shader.span(call.node));
        }
        let scope = self.uint(barrier.scope as u32);
        if call.function == Builtin::Barrier && self.shader.stage() == Stage::TessControl {
            // Here, waiting is what makes the outputs of the other invocations visible.
            let memory_scope = self.uint(Scope::Invocation as u32);
            let semantics = self.uint(Semantics::RELAXED.bits());
            self.module.body.push(Opcode::ControlBarrier, &[scope, memory_scope, semantics]);
            return;
        }
        let semantics = self.uint((barrier.memory | Semantics::ACQUIRE_RELEASE).bits());
        if barrier.waits {
            self.module.body.push(Opcode::ControlBarrier, &[scope, scope, semantics]);
        } else {
            self.module.body.push(Opcode::MemoryBarrier, &[scope, semantics]);
        }
    }

    fn atomic(&mut self, opcode: Opcode, call: &Call) -> Id {
        let ty = call.result;
        let target = call.lvalue();
        let (pointer, data) = match target.ty.image() {
            Some(image) => self.texel_pointer(image, call),
            None => (target.pointer, call.values()),
        };
        if opcode == Opcode::AtomicCompareExchange && ty.scalar() == Some(Scalar::Float) {
            let message = "Vulkan has no `atomicCompSwap` of a `float`";
            return self.reject(self.shader.span(call.node), message);
        }
        if let Some(capability) = atomic_capability(opcode, ty) {
            self.module.require(capability);
        }
        let scope = self.uint(Scope::Device as u32);
        let relaxed = self.uint(Semantics::RELAXED.bits());
        match data {
            [expected, value] => {
                self.emit(opcode, ty, &[pointer, scope, relaxed, relaxed, value.id, expected.id])
            }
            _ => self.emit(opcode, ty, &[pointer, scope, relaxed, data[0].id]),
        }
    }

    /// The pointer to the texel that an atomic `call` works on, and the remaining arguments.
    fn texel_pointer<'c>(&mut self, image: Image, call: &'c Call) -> (Id, &'c [Typed]) {
        let target = call.lvalue();
        let [image_argument] = self.shader.operands(call.node);
        if self.is_in_heap(image_argument) || target.representation == Representation::Plain {
            self.reject(
                self.shader.span(call.node),
                "an atomic operation needs an image that has a format and is not in a descriptor \
                 heap",
            );
        }
        let values = call.values();
        let coordinates = values[0].id;
        let (sample, data) = if image.multisampled {
            (values[1].id, &values[2..])
        } else {
            (self.int(0), &values[1..])
        };
        let ty = self.pointer_type(StorageClass::Image, call.result, Representation::Plain);
        let operands = [target.pointer, coordinates, sample];
        let pointer = self.module.value(Opcode::ImageTexelPointer, ty, &operands);
        if target.is_nonuniform {
            self.decorate_nonuniform(pointer);
        }
        (pointer, data)
    }
}

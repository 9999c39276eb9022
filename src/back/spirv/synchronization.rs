//! Atomic functions and barriers.

use spirv::{Capability, MemorySemantics as Semantics, Op as Opcode, Scope, StorageClass};

use super::builtin::Call;
use super::module::{Id, NO_ID};
use super::operator::by_scalar;
use super::types::Representation;
use super::{Emitter, Typed};
use crate::dialect::Stage;
use crate::tree::{Builtin, Image, Qualifiers, Requirement, Scalar, Type};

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
        AtomicLoad | ImageAtomicLoad => O::AtomicLoad,
        AtomicStore | ImageAtomicStore => O::AtomicStore,
        _ => return None,
    })
}

fn atomic_capability(opcode: Opcode, ty: Type) -> Option<Capability> {
    Some(match (opcode, ty.scalar()?) {
        (Opcode::AtomicFAddEXT, Scalar::Float) => Capability::AtomicFloat32AddEXT,
        (Opcode::AtomicFAddEXT, Scalar::Float16) => Capability::AtomicFloat16AddEXT,
        (Opcode::AtomicFAddEXT, _) => Capability::AtomicFloat64AddEXT,
        (Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT, scalar) => match scalar {
            Scalar::Float16 => Capability::AtomicFloat16MinMaxEXT,
            Scalar::Float => Capability::AtomicFloat32MinMaxEXT,
            _ => Capability::AtomicFloat64MinMaxEXT,
        },
        (_, Scalar::Int64 | Scalar::Uint64) => Capability::Int64Atomics,
        _ => return None,
    })
}

/// The position of the scope among the arguments of `call`, if that states one and semantics.
fn scope_position(call: &Call) -> Option<usize> {
    let mut parameters = call.overload.parameters().iter();
    Some(parameters.position(|it| it.requirement == Requirement::StorageSemantics)? - 1)
}

impl Emitter<'_> {
    /// Writes `call` if it is one of the functions of this module.
    pub(super) fn synchronization_function(&mut self, call: &Call) -> Option<Id> {
        use Builtin::{ControlBarrier, ControlBarrierArrive, ControlBarrierWait, MemoryBarrier};
        if atomic_opcode(call.function, call.result).is_some() {
            return Some(self.atomic(call));
        }
        match call.function {
            ControlBarrierArrive => self.split_barrier(Opcode::ControlBarrierArriveINTEL, call),
            ControlBarrierWait => self.split_barrier(Opcode::ControlBarrierWaitINTEL, call),
            ControlBarrier => self.scoped_barrier(Opcode::ControlBarrier, call),
            MemoryBarrier if !call.values().is_empty() => {
                self.scoped_barrier(Opcode::MemoryBarrier, call);
            }
            function => self.barrier(&barrier(function)?, call),
        }
        Some(NO_ID)
    }

    fn barrier(&mut self, barrier: &Barrier, call: &Call) {
        if barrier.scope == Scope::Subgroup {
            self.require_subgroups(Capability::GroupNonUniform, self.shader.span(call.node));
        }
        let scope =
            if barrier.scope == Scope::Device { self.default_scope() } else { barrier.scope };
        let scope = self.uint(scope as u32);
        let mut memory = barrier.memory;
        if call.function == Builtin::Barrier && self.shader.stage() == Stage::TessControl {
            if !self.has_vulkan_model() {
                // Here, waiting is what makes the outputs of the other invocations visible.
                let memory_scope = self.uint(Scope::Invocation as u32);
                let semantics = self.uint(Semantics::RELAXED.bits());
                self.module.body.push(Opcode::ControlBarrier, &[scope, memory_scope, semantics]);
                return;
            }
            memory = Semantics::OUTPUT_MEMORY;
        }
        let semantics = self.uint((memory | Semantics::ACQUIRE_RELEASE).bits());
        if barrier.waits {
            self.module.body.push(Opcode::ControlBarrier, &[scope, scope, semantics]);
        } else {
            self.module.body.push(Opcode::MemoryBarrier, &[scope, semantics]);
        }
    }

    /// Without arguments, the two halves together do what `barrier()` does.
    fn split_barrier(&mut self, opcode: Opcode, call: &Call) {
        self.module.require(Capability::SplitBarrierINTEL);
        if !call.values().is_empty() {
            return self.scoped_barrier(opcode, call);
        }
        let arrives = call.function == Builtin::ControlBarrierArrive;
        let order = if arrives { Semantics::RELEASE } else { Semantics::ACQUIRE };
        let scope = self.uint(Scope::Workgroup as u32);
        let semantics = self.uint((Semantics::WORKGROUP_MEMORY | order).bits());
        self.module.body.push(opcode, &[scope, scope, semantics]);
    }

    fn scoped_barrier(&mut self, opcode: Opcode, call: &Call) {
        let position = scope_position(call).expect("the overload has a scope");
        let mut operands = call.ids_by_position()[..position].to_vec();
        self.push_ordering(&mut operands, call, position, Semantics::RELAXED);
        self.module.body.push(opcode, &operands);
    }

    /// Pushes the scope that is the argument at `position`, and the semantics that follow it.
    fn push_ordering(
        &mut self,
        operands: &mut Vec<Id>,
        call: &Call,
        position: usize,
        added: Semantics,
    ) {
        let shader = self.shader;
        let arguments = &shader.children(call.node)[position..];
        let stated = shader.integer(arguments[0]).and_then(|it| Scope::from_u32(it as u32));
        operands.push(match stated {
            Some(scope) => self.memory_scope(scope),
            None => self.require_constant(arguments[0], "a scope"),
        });
        for masks in arguments[1..].chunks(2) {
            let masks = masks.iter().filter_map(|&mask| shader.integer(mask));
            operands.push(self.uint(masks.fold(added.bits(), |all, mask| all | mask as u32)));
        }
    }

    fn atomic(&mut self, call: &Call) -> Id {
        let target = call.lvalue();
        let ty = target.ty.image().map_or(target.ty, |image| Type::of(image.texel));
        let opcode = atomic_opcode(call.function, ty).expect("the function is atomic");
        let scope = scope_position(call);
        // The first argument is no value, so the values are one behind the positions.
        let mut data = &call.values()[..scope.map_or(call.values().len(), |scope| scope - 1)];
        let mut operands = vec![target.pointer];
        if let Some(image) = target.ty.image() {
            (operands[0], data) = self.texel_pointer(image, call, data);
        }
        if opcode == Opcode::AtomicCompareExchange && ty.is_float() {
            let message = "Vulkan has no `atomicCompSwap` of a `float`";
            return self.reject(self.shader.span(call.node), message);
        }
        if let Some(capability) = atomic_capability(opcode, ty) {
            self.module.require(capability);
        }

        let is_volatile =
            self.has_vulkan_model() && target.qualifiers.contains(Qualifiers::VOLATILE);
        let volatility = if is_volatile { Semantics::VOLATILE } else { Semantics::RELAXED };
        match scope {
            Some(position) => self.push_ordering(&mut operands, call, position, volatility),
            None => {
                operands.push(self.uint(self.default_scope() as u32));
                // A comparison has semantics for each outcome.
                operands.extend(std::iter::repeat_n(self.uint(volatility.bits()), data.len()));
            }
        }
        // SPIR-V has the new value before the expected one.
        operands.extend(data.iter().rev().map(|value| value.id));
        if opcode == Opcode::AtomicStore {
            self.module.body.push(opcode, &operands);
            return NO_ID;
        }
        self.emit(opcode, ty, &operands)
    }

    /// The pointer to the texel that `values` start by selecting, and the remaining values.
    fn texel_pointer<'v>(
        &mut self,
        image: Image,
        call: &Call,
        values: &'v [Typed],
    ) -> (Id, &'v [Typed]) {
        let target = call.lvalue();
        if target.representation == Representation::Plain {
            let message = "an atomic operation needs an image that has a format";
            self.reject(self.shader.span(call.node), message);
        }
        let (sample, data) = if image.multisampled {
            (values[1].id, &values[2..])
        } else {
            (self.int(0), &values[1..])
        };
        let ty =
            self.pointer_type(StorageClass::Image, Type::of(image.texel), Representation::Plain);
        let operands = [target.pointer, values[0].id, sample];
        let pointer = if self.is_in_heap(self.shader.children(call.node)[0]) {
            let image_type = self.type_in(target.ty, target.representation);
            let operands = [&[image_type], &operands[..]].concat();
            self.module.value(Opcode::UntypedImageTexelPointerEXT, ty, &operands)
        } else {
            self.module.value(Opcode::ImageTexelPointer, ty, &operands)
        };
        if target.is_nonuniform {
            self.decorate_nonuniform(pointer);
        }
        (pointer, data)
    }
}

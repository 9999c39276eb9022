//! The built-in functions that reach beyond one invocation: atomics, barriers, emitting vertices,
//! and subgroups.

use spirv::{
    Capability, GroupOperation, MemorySemantics as Semantics, Op as Opcode, Scope, StorageClass,
};

use super::builtin::Call;
use super::module::{Id, Version};
use super::operator::pick;
use super::types::Form;
use super::{Emitter, Typed};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::tree::{Builtin, Scalar, Type};

const ALL_MEMORY: Semantics =
    Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);

/// Lists are for [`pick`].
enum Way {
    Atomic(&'static [Opcode]),
    /// Orders this memory within this scope.
    Fence(Scope, Semantics),
    /// The same, and waits for the other invocations.
    Barrier(Scope, Semantics),
    /// An instruction without a result.
    Command(Opcode, Capability),
    Subgroup(Opcode, Capability, Option<GroupOperation>),
    Reduction(&'static [Opcode], GroupOperation),
    Clock,
}

fn way(function: Builtin) -> Option<Way> {
    use GroupOperation::{ClusteredReduce, ExclusiveScan, InclusiveScan, Reduce};
    use {Builtin::*, Opcode as O, Way::*};
    const ADD: &[Opcode] = &[O::GroupNonUniformFAdd, O::GroupNonUniformIAdd];
    const MUL: &[Opcode] = &[O::GroupNonUniformFMul, O::GroupNonUniformIMul];
    const MIN: &[Opcode] =
        &[O::GroupNonUniformFMin, O::GroupNonUniformSMin, O::GroupNonUniformUMin];
    const MAX: &[Opcode] =
        &[O::GroupNonUniformFMax, O::GroupNonUniformSMax, O::GroupNonUniformUMax];
    const AND: &[Opcode] = &bitwise(O::GroupNonUniformBitwiseAnd, O::GroupNonUniformLogicalAnd);
    const OR: &[Opcode] = &bitwise(O::GroupNonUniformBitwiseOr, O::GroupNonUniformLogicalOr);
    const XOR: &[Opcode] = &bitwise(O::GroupNonUniformBitwiseXor, O::GroupNonUniformLogicalXor);
    let needing = |capability| move |opcode| Subgroup(opcode, capability, None);
    let vote = needing(Capability::GroupNonUniformVote);
    let ballot = needing(Capability::GroupNonUniformBallot);
    let shuffle = needing(Capability::GroupNonUniformShuffle);
    let quad = needing(Capability::GroupNonUniformQuad);
    let relative = needing(Capability::GroupNonUniformShuffleRelative);
    let count = |operation| {
        Subgroup(
            O::GroupNonUniformBallotBitCount,
            Capability::GroupNonUniformBallot,
            Some(operation),
        )
    };
    Some(match function {
        AtomicAdd | ImageAtomicAdd => Atomic(&[O::AtomicFAddEXT, O::AtomicIAdd]),
        AtomicMin | ImageAtomicMin => Atomic(&[O::AtomicFMinEXT, O::AtomicSMin, O::AtomicUMin]),
        AtomicMax | ImageAtomicMax => Atomic(&[O::AtomicFMaxEXT, O::AtomicSMax, O::AtomicUMax]),
        AtomicAnd | ImageAtomicAnd => Atomic(&[O::AtomicAnd]),
        AtomicOr | ImageAtomicOr => Atomic(&[O::AtomicOr]),
        AtomicXor | ImageAtomicXor => Atomic(&[O::AtomicXor]),
        AtomicExchange | ImageAtomicExchange => Atomic(&[O::AtomicExchange]),
        AtomicCompSwap | ImageAtomicCompSwap => Atomic(&[O::AtomicCompareExchange]),

        Builtin::Barrier => Way::Barrier(Scope::Workgroup, Semantics::WORKGROUP_MEMORY),
        MemoryBarrier => Fence(Scope::Device, ALL_MEMORY),
        MemoryBarrierBuffer => Fence(Scope::Device, Semantics::UNIFORM_MEMORY),
        MemoryBarrierImage => Fence(Scope::Device, Semantics::IMAGE_MEMORY),
        MemoryBarrierShared => Fence(Scope::Device, Semantics::WORKGROUP_MEMORY),
        GroupMemoryBarrier => Fence(Scope::Workgroup, ALL_MEMORY),
        SubgroupBarrier => Way::Barrier(Scope::Subgroup, ALL_MEMORY),
        SubgroupMemoryBarrier => Fence(Scope::Subgroup, ALL_MEMORY),
        SubgroupMemoryBarrierBuffer => Fence(Scope::Subgroup, Semantics::UNIFORM_MEMORY),
        SubgroupMemoryBarrierImage => Fence(Scope::Subgroup, Semantics::IMAGE_MEMORY),
        SubgroupMemoryBarrierShared => Fence(Scope::Subgroup, Semantics::WORKGROUP_MEMORY),

        ClockARB | Clock2x32ARB => Clock,

        // The execution mode declares the capability of an interlock.
        BeginInvocationInterlockARB => Command(O::BeginInvocationInterlockEXT, Capability::Shader),
        EndInvocationInterlockARB => Command(O::EndInvocationInterlockEXT, Capability::Shader),
        EmitVertex => Command(O::EmitVertex, Capability::Geometry),
        EndPrimitive => Command(O::EndPrimitive, Capability::Geometry),
        EmitStreamVertex => Command(O::EmitStreamVertex, Capability::GeometryStreams),
        EndStreamPrimitive => Command(O::EndStreamPrimitive, Capability::GeometryStreams),

        SubgroupElect => Subgroup(O::GroupNonUniformElect, Capability::GroupNonUniform, None),
        SubgroupAll | AllInvocations => vote(O::GroupNonUniformAll),
        SubgroupAny | AnyInvocation => vote(O::GroupNonUniformAny),
        SubgroupAllEqual | AllInvocationsEqual => vote(O::GroupNonUniformAllEqual),
        SubgroupBroadcast | ReadInvocationARB => ballot(O::GroupNonUniformBroadcast),
        SubgroupBroadcastFirst | ReadFirstInvocationARB => ballot(O::GroupNonUniformBroadcastFirst),
        SubgroupBallot | BallotARB => ballot(O::GroupNonUniformBallot),
        SubgroupInverseBallot => ballot(O::GroupNonUniformInverseBallot),
        SubgroupBallotBitExtract => ballot(O::GroupNonUniformBallotBitExtract),
        SubgroupBallotFindLSB => ballot(O::GroupNonUniformBallotFindLSB),
        SubgroupBallotFindMSB => ballot(O::GroupNonUniformBallotFindMSB),
        SubgroupBallotBitCount => count(Reduce),
        SubgroupBallotInclusiveBitCount => count(InclusiveScan),
        SubgroupBallotExclusiveBitCount => count(ExclusiveScan),
        SubgroupShuffle => shuffle(O::GroupNonUniformShuffle),
        SubgroupShuffleXor => shuffle(O::GroupNonUniformShuffleXor),
        SubgroupShuffleUp => relative(O::GroupNonUniformShuffleUp),
        SubgroupShuffleDown => relative(O::GroupNonUniformShuffleDown),
        SubgroupQuadBroadcast => quad(O::GroupNonUniformQuadBroadcast),
        SubgroupQuadSwapHorizontal | SubgroupQuadSwapVertical | SubgroupQuadSwapDiagonal => {
            quad(O::GroupNonUniformQuadSwap)
        }
        SubgroupAdd => Reduction(ADD, Reduce),
        SubgroupMul => Reduction(MUL, Reduce),
        SubgroupMin => Reduction(MIN, Reduce),
        SubgroupMax => Reduction(MAX, Reduce),
        SubgroupAnd => Reduction(AND, Reduce),
        SubgroupOr => Reduction(OR, Reduce),
        SubgroupXor => Reduction(XOR, Reduce),
        SubgroupInclusiveAdd => Reduction(ADD, InclusiveScan),
        SubgroupInclusiveMul => Reduction(MUL, InclusiveScan),
        SubgroupInclusiveMin => Reduction(MIN, InclusiveScan),
        SubgroupInclusiveMax => Reduction(MAX, InclusiveScan),
        SubgroupInclusiveAnd => Reduction(AND, InclusiveScan),
        SubgroupInclusiveOr => Reduction(OR, InclusiveScan),
        SubgroupInclusiveXor => Reduction(XOR, InclusiveScan),
        SubgroupExclusiveAdd => Reduction(ADD, ExclusiveScan),
        SubgroupExclusiveMul => Reduction(MUL, ExclusiveScan),
        SubgroupExclusiveMin => Reduction(MIN, ExclusiveScan),
        SubgroupExclusiveMax => Reduction(MAX, ExclusiveScan),
        SubgroupExclusiveAnd => Reduction(AND, ExclusiveScan),
        SubgroupExclusiveOr => Reduction(OR, ExclusiveScan),
        SubgroupExclusiveXor => Reduction(XOR, ExclusiveScan),
        SubgroupClusteredAdd => Reduction(ADD, ClusteredReduce),
        SubgroupClusteredMul => Reduction(MUL, ClusteredReduce),
        SubgroupClusteredMin => Reduction(MIN, ClusteredReduce),
        SubgroupClusteredMax => Reduction(MAX, ClusteredReduce),
        SubgroupClusteredAnd => Reduction(AND, ClusteredReduce),
        SubgroupClusteredOr => Reduction(OR, ClusteredReduce),
        SubgroupClusteredXor => Reduction(XOR, ClusteredReduce),
        _ => return None,
    })
}

const fn bitwise(integer: Opcode, logical: Opcode) -> [Opcode; 4] {
    [integer, integer, integer, logical]
}

impl Emitter<'_> {
    pub(super) fn synchronize(&mut self, call: &Call) -> Option<Id> {
        let span = self.shader.span(call.node);
        match way(call.function)? {
            Way::Atomic(choices) => return Some(self.atomic(pick(choices, call.result), call)),
            Way::Subgroup(opcode, capability, operation) => {
                return Some(self.subgroup(opcode, capability, operation, call));
            }
            Way::Reduction(choices, operation) => {
                let capability = match operation {
                    GroupOperation::ClusteredReduce => Capability::GroupNonUniformClustered,
                    _ => Capability::GroupNonUniformArithmetic,
                };
                return Some(self.subgroup(
                    pick(choices, call.result),
                    capability,
                    Some(operation),
                    call,
                ));
            }
            Way::Clock => {
                self.module.require(Capability::ShaderClockKHR);
                let scope = self.uint(Scope::Subgroup as u32);
                return Some(self.emit(Opcode::ReadClockKHR, call.result, &[scope]));
            }
            // Waiting is what makes the outputs of the other invocations visible.
            Way::Barrier(Scope::Workgroup, _) if self.shader.stage() == Stage::TessControl => {
                let operands =
                    [Scope::Workgroup as u32, Scope::Invocation as u32, 0].map(|it| self.uint(it));
                self.module.body.push(Opcode::ControlBarrier, operands);
            }
            Way::Barrier(scope, memory) => {
                let [scope, semantics] = self.ordering(scope, memory, span);
                self.module.body.push(Opcode::ControlBarrier, [scope, scope, semantics]);
            }
            Way::Fence(scope, memory) => {
                let operands = self.ordering(scope, memory, span);
                self.module.body.push(Opcode::MemoryBarrier, operands);
            }
            Way::Command(opcode, capability) => {
                self.module.require(capability);
                self.module.body.push_list(
                    opcode,
                    [],
                    call.values().first().map(|stream| stream.id).as_slice(),
                );
            }
        }
        Some(0)
    }

    fn ordering(&mut self, scope: Scope, memory: Semantics, span: Span) -> [Id; 2] {
        if scope == Scope::Subgroup {
            self.use_subgroups(Capability::GroupNonUniform, span);
        }
        [scope as u32, (memory | Semantics::ACQUIRE_RELEASE).bits()].map(|it| self.uint(it))
    }

    fn atomic(&mut self, opcode: Opcode, call: &Call) -> Id {
        let place = call.place(0);
        let ty = call.result;
        let (pointer, data) = match (place.ty.image(), call.values()) {
            (Some(image), [point, rest @ ..]) => {
                if self.is_in_heap(self.shader.children(call.node)[0]) || place.form == Form::Plain
                {
                    let message = "an atomic operation needs an image that has a format and is not in a descriptor heap";
                    return self.refuse(self.shader.span(call.node), message);
                }
                let sample = if image.multisampled { rest[0].id } else { self.int(0) };
                let pointer = self.pointer_type(StorageClass::Image, ty, Form::Plain);
                let texel = self.module.value(
                    Opcode::ImageTexelPointer,
                    pointer,
                    &[place.pointer, point.id, sample],
                );
                if place.is_nonuniform {
                    self.decorate_nonuniform(texel);
                }
                (texel, &rest[image.multisampled.into()..])
            }
            (_, data) => (place.pointer, data),
        };
        match (opcode, ty.scalar()) {
            (Opcode::AtomicFAddEXT, Some(Scalar::Float)) => {
                self.module.require(Capability::AtomicFloat32AddEXT)
            }
            (Opcode::AtomicFAddEXT, _) => self.module.require(Capability::AtomicFloat64AddEXT),
            (Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT, _) => {
                self.module.require(Capability::AtomicFloat32MinMaxEXT)
            }
            (Opcode::AtomicCompareExchange, Some(Scalar::Float)) => {
                return self.refuse(
                    self.shader.span(call.node),
                    "Vulkan has no `atomicCompSwap` of a `float`",
                );
            }
            (_, Some(Scalar::Int64 | Scalar::Uint64)) => {
                self.module.require(Capability::Int64Atomics)
            }
            _ => {}
        }
        let scope = self.uint(Scope::Device as u32);
        let relaxed = self.uint(Semantics::RELAXED.bits());
        match *data {
            [expected, value] => {
                self.emit(opcode, ty, &[pointer, scope, relaxed, relaxed, value.id, expected.id])
            }
            _ => self.emit(opcode, ty, &[pointer, scope, relaxed, data[0].id]),
        }
    }

    pub(super) fn use_subgroups(&mut self, capability: Capability, user: Span) {
        self.require_vulkan_1_1(user, "subgroups");
        self.module.require(Capability::GroupNonUniform);
        self.module.require(capability);
    }

    fn subgroup(
        &mut self,
        opcode: Opcode,
        capability: Capability,
        operation: Option<GroupOperation>,
        call: &Call,
    ) -> Id {
        let span = self.shader.span(call.node);
        let start = self.tables.stack.len();
        self.use_subgroups(capability, span);
        let scope = self.uint(Scope::Subgroup as u32);
        self.push(scope);
        self.tables.stack.extend(operation.map(|operation| operation as u32));
        self.tables.stack.extend(call.values().iter().map(|value| value.id));
        let opcode = match opcode {
            Opcode::GroupNonUniformBroadcast | Opcode::GroupNonUniformQuadBroadcast => {
                self.broadcast(opcode, call)
            }
            _ => opcode,
        };
        let swaps = [
            Builtin::SubgroupQuadSwapHorizontal,
            Builtin::SubgroupQuadSwapVertical,
            Builtin::SubgroupQuadSwapDiagonal,
        ];
        if let Some(direction) = swaps.iter().position(|&swap| swap == call.function) {
            let direction = self.uint(direction as u32);
            self.push(direction);
        }
        let is_wide_mask = call.function == Builtin::BallotARB;
        let ty = self.ty(if is_wide_mask { Type::UVEC4 } else { call.result });
        let id = self.emit_stack(opcode, ty, start);
        if is_wide_mask { self.mask_to_64_bits(id) } else { id }
    }

    /// Before SPIR-V 1.5 a broadcast takes only a constant invocation. A shuffle takes any.
    fn broadcast(&mut self, opcode: Opcode, call: &Call) -> Opcode {
        if self.module.version >= Version::V1_5 || self.module.is_constant(call.values()[1].id) {
            return opcode;
        }
        if opcode == Opcode::GroupNonUniformQuadBroadcast {
            let error = Diagnostic::error(
                self.shader.span(call.node),
                "before SPIR-V 1.5, this `id` must be a constant",
            );
            self.fail(error.with_note("give `--target-env vulkan1.2` or later"));
        }
        self.module.require(Capability::GroupNonUniformShuffle);
        Opcode::GroupNonUniformShuffle
    }

    pub(super) fn mask_to_64_bits(&mut self, mask: Id) -> Id {
        let low = self.leading(Typed { id: mask, ty: Type::UVEC4 }, 2);
        self.emit(Opcode::Bitcast, Type::of(Scalar::Uint64), &[low.id])
    }
}

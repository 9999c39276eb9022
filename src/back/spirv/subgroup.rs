//! Subgroup operations.
//!
//! The ballots and votes of the ARB's extensions have instructions of their own, which glslang uses
//! and Vulkan 1.0 has. A shader for OpenGL gets those of Vulkan 1.1, which every device has.

use spirv::{BuiltIn, Capability, GroupOperation, Op as Opcode, Scope};

use super::builtin::Call;
use super::module::Id;
use super::operator::by_scalar;
use super::synchronization::is_subgroup_barrier;
use super::version::Version;
use super::{Emitter, Typed};
use crate::diagnostic::Span;
use crate::dialect::{Api, Extension};
use crate::tree::{Builtin, BuiltinVariable, Scalar, Shader, SpirvForm, Type};

/// Whether `capability` needs the subgroups of SPIR-V 1.3.
pub(super) fn is_subgroup_capability(capability: Capability) -> bool {
    use Capability::*;
    (GroupNonUniform as u32..=GroupNonUniformQuad as u32).contains(&(capability as u32))
        || matches!(capability, GroupNonUniformRotateKHR | GroupNonUniformPartitionedEXT)
}

fn has_subgroup_capability(form: Option<SpirvForm>) -> bool {
    let capabilities = form.map_or(&[][..], |form| form.capabilities);
    capabilities.iter().filter_map(|&it| Capability::from_u32(it)).any(is_subgroup_capability)
}

fn prefers_arb_instructions(shader: &Shader) -> bool {
    let is_enabled = |extension| shader.dialect.extensions.contains(extension);
    shader.dialect.api == Api::Vulkan
        && is_enabled(Extension::ARB_shader_ballot)
        && !is_enabled(Extension::KHR_shader_subgroup_basic)
}

/// Whether a call of `function` in `shader` needs SPIR-V 1.3.
pub(super) fn needs_core_subgroups(shader: &Shader, function: Builtin) -> bool {
    if arb_instruction(function).is_some() {
        return shader.dialect.api != Api::Vulkan;
    }
    instruction(function, Type::FLOAT).is_some()
        || is_subgroup_barrier(function)
        || function.overloads().next().is_some_and(|it| has_subgroup_capability(it.spirv_form()))
}

/// Whether a use of `builtin` in `shader` needs SPIR-V 1.3.
pub(super) fn variable_needs_core_subgroups(shader: &Shader, builtin: BuiltinVariable) -> bool {
    has_subgroup_capability(builtin.spirv_form(&shader.dialect))
        && !prefers_arb_instructions(shader)
}

/// The instruction that `function` has of its own, and the capability that it needs.
fn arb_instruction(function: Builtin) -> Option<(Opcode, Capability)> {
    use Capability::{SubgroupBallotKHR, SubgroupVoteKHR};
    Some(match function {
        Builtin::AllInvocations => (Opcode::SubgroupAllKHR, SubgroupVoteKHR),
        Builtin::AnyInvocation => (Opcode::SubgroupAnyKHR, SubgroupVoteKHR),
        Builtin::AllInvocationsEqual => (Opcode::SubgroupAllEqualKHR, SubgroupVoteKHR),
        Builtin::BallotARB => (Opcode::SubgroupBallotKHR, SubgroupBallotKHR),
        Builtin::ReadInvocationARB => (Opcode::SubgroupReadInvocationKHR, SubgroupBallotKHR),
        Builtin::ReadFirstInvocationARB => (Opcode::SubgroupFirstInvocationKHR, SubgroupBallotKHR),
        _ => return None,
    })
}

/// The instruction for `function`, whose result is of type `ty`, and the capability that it needs.
fn instruction(function: Builtin, ty: Type) -> Option<(Opcode, Capability)> {
    use Builtin::*;
    let vote = |opcode| (opcode, Capability::GroupNonUniformVote);
    let ballot = |opcode| (opcode, Capability::GroupNonUniformBallot);
    let shuffle = |opcode| (opcode, Capability::GroupNonUniformShuffle);
    let relative = |opcode| (opcode, Capability::GroupNonUniformShuffleRelative);
    let quad = |opcode| (opcode, Capability::GroupNonUniformQuad);
    Some(match function {
        SubgroupElect => (Opcode::GroupNonUniformElect, Capability::GroupNonUniform),
        SubgroupAll | AllInvocations => vote(Opcode::GroupNonUniformAll),
        SubgroupAny | AnyInvocation => vote(Opcode::GroupNonUniformAny),
        SubgroupAllEqual | AllInvocationsEqual => vote(Opcode::GroupNonUniformAllEqual),
        SubgroupBroadcast | ReadInvocationARB => ballot(Opcode::GroupNonUniformBroadcast),
        SubgroupBroadcastFirst | ReadFirstInvocationARB => {
            ballot(Opcode::GroupNonUniformBroadcastFirst)
        }
        SubgroupBallot | BallotARB => ballot(Opcode::GroupNonUniformBallot),
        SubgroupInverseBallot => ballot(Opcode::GroupNonUniformInverseBallot),
        SubgroupBallotBitExtract => ballot(Opcode::GroupNonUniformBallotBitExtract),
        SubgroupBallotFindLSB => ballot(Opcode::GroupNonUniformBallotFindLSB),
        SubgroupBallotFindMSB => ballot(Opcode::GroupNonUniformBallotFindMSB),
        SubgroupBallotBitCount
        | SubgroupBallotInclusiveBitCount
        | SubgroupBallotExclusiveBitCount => ballot(Opcode::GroupNonUniformBallotBitCount),
        SubgroupShuffle => shuffle(Opcode::GroupNonUniformShuffle),
        SubgroupShuffleXor => shuffle(Opcode::GroupNonUniformShuffleXor),
        SubgroupShuffleUp => relative(Opcode::GroupNonUniformShuffleUp),
        SubgroupShuffleDown => relative(Opcode::GroupNonUniformShuffleDown),
        SubgroupQuadBroadcast => quad(Opcode::GroupNonUniformQuadBroadcast),
        SubgroupQuadSwapHorizontal | SubgroupQuadSwapVertical | SubgroupQuadSwapDiagonal => {
            quad(Opcode::GroupNonUniformQuadSwap)
        }
        _ => {
            let capability = match group_operation(function)? {
                GroupOperation::ClusteredReduce => Capability::GroupNonUniformClustered,
                _ => Capability::GroupNonUniformArithmetic,
            };
            (arithmetic_opcode(function, ty)?, capability)
        }
    })
}

fn arithmetic_opcode(function: Builtin, ty: Type) -> Option<Opcode> {
    use {Builtin::*, Opcode::*};
    let by_bool = |bitwise, logical| if ty.is_bool() { logical } else { bitwise };
    Some(match function {
        SubgroupAdd | SubgroupInclusiveAdd | SubgroupExclusiveAdd | SubgroupClusteredAdd => {
            by_scalar(ty, GroupNonUniformFAdd, GroupNonUniformIAdd, GroupNonUniformIAdd)
        }
        SubgroupMul | SubgroupInclusiveMul | SubgroupExclusiveMul | SubgroupClusteredMul => {
            by_scalar(ty, GroupNonUniformFMul, GroupNonUniformIMul, GroupNonUniformIMul)
        }
        SubgroupMin | SubgroupInclusiveMin | SubgroupExclusiveMin | SubgroupClusteredMin => {
            by_scalar(ty, GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin)
        }
        SubgroupMax | SubgroupInclusiveMax | SubgroupExclusiveMax | SubgroupClusteredMax => {
            by_scalar(ty, GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax)
        }
        SubgroupAnd | SubgroupInclusiveAnd | SubgroupExclusiveAnd | SubgroupClusteredAnd => {
            by_bool(GroupNonUniformBitwiseAnd, GroupNonUniformLogicalAnd)
        }
        SubgroupOr | SubgroupInclusiveOr | SubgroupExclusiveOr | SubgroupClusteredOr => {
            by_bool(GroupNonUniformBitwiseOr, GroupNonUniformLogicalOr)
        }
        SubgroupXor | SubgroupInclusiveXor | SubgroupExclusiveXor | SubgroupClusteredXor => {
            by_bool(GroupNonUniformBitwiseXor, GroupNonUniformLogicalXor)
        }
        _ => return None,
    })
}

/// Which invocations `function` combines, if it is a reduction or a scan.
fn group_operation(function: Builtin) -> Option<GroupOperation> {
    use Builtin::*;
    Some(match function {
        SubgroupBallotBitCount => GroupOperation::Reduce,
        SubgroupBallotInclusiveBitCount => GroupOperation::InclusiveScan,
        SubgroupBallotExclusiveBitCount => GroupOperation::ExclusiveScan,
        SubgroupAdd | SubgroupMul | SubgroupMin | SubgroupMax | SubgroupAnd | SubgroupOr
        | SubgroupXor => GroupOperation::Reduce,
        SubgroupInclusiveAdd | SubgroupInclusiveMul | SubgroupInclusiveMin
        | SubgroupInclusiveMax | SubgroupInclusiveAnd | SubgroupInclusiveOr
        | SubgroupInclusiveXor => GroupOperation::InclusiveScan,
        SubgroupExclusiveAdd | SubgroupExclusiveMul | SubgroupExclusiveMin
        | SubgroupExclusiveMax | SubgroupExclusiveAnd | SubgroupExclusiveOr
        | SubgroupExclusiveXor => GroupOperation::ExclusiveScan,
        SubgroupClusteredAdd | SubgroupClusteredMul | SubgroupClusteredMin
        | SubgroupClusteredMax | SubgroupClusteredAnd | SubgroupClusteredOr
        | SubgroupClusteredXor => GroupOperation::ClusteredReduce,
        _ => return None,
    })
}

/// The operand `Direction` of `OpGroupNonUniformQuadSwap`.
fn swap_direction(function: Builtin) -> Option<u32> {
    match function {
        Builtin::SubgroupQuadSwapHorizontal => Some(0),
        Builtin::SubgroupQuadSwapVertical => Some(1),
        Builtin::SubgroupQuadSwapDiagonal => Some(2),
        _ => None,
    }
}

impl Emitter<'_> {
    /// Declares `capability`, along with the basic one that all subgroup operations need.
    pub(super) fn require_subgroups(&mut self, capability: Capability, user: Span) {
        self.require_vulkan_1_1(user, "subgroups");
        self.module.require(Capability::GroupNonUniform);
        self.module.require(capability);
    }

    fn writes_arb_instructions(&self) -> bool {
        self.shader.dialect.api == Api::Vulkan || self.module.version() < Version::V1_3
    }

    /// Declares the capabilities of the built-in variable that has `form`.
    pub(super) fn require_for_variable(&mut self, form: SpirvForm, user: Span) {
        let is_in_arb = self.shader.dialect.extensions.contains(Extension::ARB_shader_ballot)
            && has_subgroup_capability(Some(form))
            && form.code != Some(BuiltIn::NumSubgroups as u32)
            && form.code != Some(BuiltIn::SubgroupId as u32);
        if is_in_arb
            && (prefers_arb_instructions(self.shader) || self.module.version() < Version::V1_3)
        {
            self.module.require(Capability::SubgroupBallotKHR);
        } else {
            self.require_declared(form, user);
        }
    }

    /// Writes `call` if it is a subgroup operation other than a barrier.
    pub(super) fn subgroup_function(&mut self, call: &Call) -> Option<Id> {
        let start = self.stack_top();
        let opcode = match arb_instruction(call.function) {
            Some((opcode, capability)) if self.writes_arb_instructions() => {
                self.module.require(capability);
                self.tables.stack.extend_from_slice(call.ids_by_position());
                opcode
            }
            _ => self.push_subgroup_operands(call)?,
        };
        let returns_64_bits = call.function == Builtin::BallotARB;
        let ty = self.ty(if returns_64_bits { Type::UVEC4 } else { call.result });
        let id = self.emit_stack(opcode, ty, start);
        Some(if returns_64_bits { self.mask_to_64_bits(id) } else { id })
    }

    /// Returns the instruction for `call`.
    fn push_subgroup_operands(&mut self, call: &Call) -> Option<Opcode> {
        let (mut opcode, capability) = instruction(call.function, call.result.stand_in())?;
        self.require_subgroups(capability, self.shader.span(call.node));
        if matches!(opcode, Opcode::GroupNonUniformBroadcast | Opcode::GroupNonUniformQuadBroadcast)
        {
            opcode = self.broadcast_opcode(opcode, call);
        }

        let scope = self.uint(Scope::Subgroup as u32);
        self.push(scope);
        if let Some(operation) = group_operation(call.function) {
            self.push(operation as u32);
        }
        self.tables.stack.extend_from_slice(call.ids_by_position());
        if let Some(direction) = swap_direction(call.function) {
            let direction = self.uint(direction);
            self.push(direction);
        }
        Some(opcode)
    }

    /// Before SPIR-V 1.5, a broadcast accepts only a constant invocation. A shuffle accepts any.
    fn broadcast_opcode(&mut self, broadcast: Opcode, call: &Call) -> Opcode {
        let invocation = call.values()[1].id;
        if self.module.version() >= Version::V1_5 || self.module.is_constant(invocation) {
            return broadcast;
        }
        if broadcast == Opcode::GroupNonUniformQuadBroadcast {
            self.reject_with_note(
                self.shader.span(call.node),
                "before SPIR-V 1.5, this `id` must be a constant",
                "give `--target-env vulkan1.2` or later",
            );
        }
        self.module.require(Capability::GroupNonUniformShuffle);
        Opcode::GroupNonUniformShuffle
    }

    /// The low 64 bits of a `uvec4`, which is how `GL_ARB_shader_ballot` has a mask.
    pub(super) fn mask_to_64_bits(&mut self, mask: Id) -> Id {
        let low = self.leading_components(Typed { id: mask, ty: Type::UVEC4 }, 2);
        self.emit(Opcode::Bitcast, Type::of(Scalar::Uint64), &[low.id])
    }
}

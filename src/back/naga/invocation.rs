//! Built-in functions of several invocations: atomics, barriers and subgroup operations.

use naga::valid::Capabilities;
use naga::{
    AtomicFunction, BallotFindBitOrder, Barrier, BinaryOperator, Block, CollectiveOperation,
    Direction, Expression, GatherMode, Handle, PredeclaredType, Statement, SubgroupOperation,
};

use super::builder::{Builder, Typed};
use crate::dialect::Stage;
use crate::tree::{Builtin, ImageKind, NodeId, Scalar, Storage, Type};

pub(super) fn atomic_function(function: Builtin) -> Option<AtomicFunction> {
    Some(match function {
        Builtin::AtomicAdd | Builtin::ImageAtomicAdd => AtomicFunction::Add,
        Builtin::AtomicMin | Builtin::ImageAtomicMin => AtomicFunction::Min,
        Builtin::AtomicMax | Builtin::ImageAtomicMax => AtomicFunction::Max,
        Builtin::AtomicAnd | Builtin::ImageAtomicAnd => AtomicFunction::And,
        Builtin::AtomicOr | Builtin::ImageAtomicOr => AtomicFunction::InclusiveOr,
        Builtin::AtomicXor | Builtin::ImageAtomicXor => AtomicFunction::ExclusiveOr,
        Builtin::AtomicExchange => AtomicFunction::Exchange { compare: None },
        _ => return None,
    })
}

fn memory_barrier(function: Builtin) -> Option<Barrier> {
    Some(match function {
        Builtin::MemoryBarrier | Builtin::GroupMemoryBarrier => {
            Barrier::STORAGE | Barrier::WORK_GROUP | Barrier::TEXTURE
        }
        Builtin::MemoryBarrierBuffer => Barrier::STORAGE,
        Builtin::MemoryBarrierImage => Barrier::TEXTURE,
        Builtin::MemoryBarrierShared => Barrier::WORK_GROUP,
        _ => return None,
    })
}

fn collective(function: Builtin) -> Option<(SubgroupOperation, CollectiveOperation)> {
    use {CollectiveOperation::*, SubgroupOperation::*};
    Some(match function {
        Builtin::SubgroupAll | Builtin::AllInvocations => (All, Reduce),
        Builtin::SubgroupAny | Builtin::AnyInvocation => (Any, Reduce),
        Builtin::SubgroupAdd => (Add, Reduce),
        Builtin::SubgroupMul => (Mul, Reduce),
        Builtin::SubgroupMin => (Min, Reduce),
        Builtin::SubgroupMax => (Max, Reduce),
        Builtin::SubgroupAnd => (And, Reduce),
        Builtin::SubgroupOr => (Or, Reduce),
        Builtin::SubgroupXor => (Xor, Reduce),
        Builtin::SubgroupInclusiveAdd => (Add, InclusiveScan),
        Builtin::SubgroupInclusiveMul => (Mul, InclusiveScan),
        Builtin::SubgroupExclusiveAdd => (Add, ExclusiveScan),
        Builtin::SubgroupExclusiveMul => (Mul, ExclusiveScan),
        _ => return None,
    })
}

/// A broadcast is a shuffle, which also takes a lane that is no constant.
fn gather_mode(function: Builtin, lane: Handle<Expression>) -> Option<GatherMode> {
    Some(match function {
        Builtin::SubgroupBroadcastFirst | Builtin::ReadFirstInvocationARB => {
            GatherMode::BroadcastFirst
        }
        Builtin::SubgroupShuffle | Builtin::SubgroupBroadcast | Builtin::ReadInvocationARB => {
            GatherMode::Shuffle(lane)
        }
        Builtin::SubgroupShuffleXor => GatherMode::ShuffleXor(lane),
        Builtin::SubgroupShuffleUp => GatherMode::ShuffleUp(lane),
        Builtin::SubgroupShuffleDown => GatherMode::ShuffleDown(lane),
        Builtin::SubgroupQuadBroadcast => GatherMode::QuadBroadcast(lane),
        Builtin::SubgroupQuadSwapHorizontal => GatherMode::QuadSwap(Direction::X),
        Builtin::SubgroupQuadSwapVertical => GatherMode::QuadSwap(Direction::Y),
        Builtin::SubgroupQuadSwapDiagonal => GatherMode::QuadSwap(Direction::Diagonal),
        _ => return None,
    })
}

impl Builder<'_> {
    pub(super) fn invocation_function(&mut self, function: Builtin, call: NodeId) -> Option<Typed> {
        let nodes = self.shader.children(call);
        let ty = self.shader.ty(call);
        let has_subgroup_barrier = self.shader.stage() == Stage::Compute
            && self.options.language.capabilities().contains(Capabilities::SUBGROUP_BARRIER);
        match (function, atomic_function(function), memory_barrier(function)) {
            (Builtin::AtomicMin | Builtin::AtomicMax | Builtin::AtomicCompSwap, ..)
                if ty == Type::FLOAT =>
            {
                return Some(self.refuse_value(&format!("`{}` of a `float`", function.name()), ty));
            }
            (Builtin::AtomicCompSwap, ..) => {
                return Some(self.compare_and_swap(self.shader.operands(call)));
            }
            (_, Some(fun), _) => return Some(self.atomic(fun, self.shader.operands(call))),
            (Builtin::Barrier, ..) => self.push(Statement::ControlBarrier(Barrier::WORK_GROUP)),
            (Builtin::SubgroupBarrier, ..) if has_subgroup_barrier => {
                self.push(Statement::ControlBarrier(Barrier::SUB_GROUP))
            }
            (.., Some(barrier)) => self.order_memory(barrier),
            (Builtin::DebugPrintfEXT, ..) => {
                self.warn("`debugPrintfEXT` prints nothing on this target");
                nodes.iter().for_each(|&argument| self.statement(argument));
            }
            // GLSL 4.60, 8.15.
            (Builtin::Noise1 | Builtin::Noise2 | Builtin::Noise3 | Builtin::Noise4, ..) => {
                self.statement(nodes[0]);
                return Some(self.zero(ty));
            }
            _ if nodes.is_empty() || ty == Type::VOID => {
                return Some(self.refuse_function(function, ty));
            }
            _ => return Some(self.subgroup_function(function, nodes, ty)),
        }
        None
    }

    fn order_memory(&mut self, mut barrier: Barrier) {
        let shader = self.shader;
        if shader.stage() != Stage::Compute {
            return self.refuse("memory barriers outside compute shaders");
        }
        // In WGSL, a barrier for textures is an extension of the language.
        let is_image = |ty: Type| {
            shader.types.innermost(ty).image().is_some_and(|it| it.kind == ImageKind::Storage)
        };
        if barrier.contains(Barrier::TEXTURE)
            && !shader.globals().any(|(variable, _)| is_image(shader[variable].ty))
        {
            barrier.remove(Barrier::TEXTURE);
        }
        self.push(Statement::MemoryBarrier(barrier));
    }

    fn require_atomics(&mut self, ty: Type) {
        let needed = match ty.scalar() {
            Some(Scalar::Float) => Some(Capabilities::SHADER_FLOAT32_ATOMIC),
            Some(Scalar::Int64 | Scalar::Uint64) => Some(Capabilities::SHADER_INT64_ATOMIC_ALL_OPS),
            Some(Scalar::Double) => None,
            _ => return,
        };
        if !needed.is_some_and(|needed| self.options.language.capabilities().contains(needed)) {
            self.refuse(&format!("atomic functions of `{}`", self.shader.type_name(ty)));
        }
    }

    fn atomic(&mut self, fun: AtomicFunction, [target, value]: [NodeId; 2]) -> Typed {
        let place = self.place(target);
        self.require_atomics(place.ty);
        let is_shared = self
            .shader
            .root_variable(target)
            .is_some_and(|it| self.shader[it].storage == Storage::Shared);
        if is_shared && place.ty == Type::FLOAT {
            self.refuse("atomic functions of a `shared float`");
        }
        let pointer = self.scalar_pointer(place);
        let value = self.value(value);
        let ty = self.ty(value.ty);
        let result = self.add_result(Expression::AtomicResult { ty, comparison: false }, value.ty);
        self.push(Statement::Atomic {
            pointer,
            fun,
            value: value.handle,
            result: Some(result.handle),
        });
        result
    }

    /// naga's exchange may fail for no reason, so it is tried until it succeeds or finds another
    /// value.
    fn compare_and_swap(&mut self, [target, compare, value]: [NodeId; 3]) -> Typed {
        let place = self.place(target);
        self.require_atomics(place.ty);
        let pointer = self.scalar_pointer(place);
        let compare = self.value(compare);
        let value = self.value(value);
        let scalar = self.scalar(value.ty.scalar().unwrap_or(Scalar::Uint));
        let ty = self
            .module
            .generate_predeclared_type(PredeclaredType::AtomicCompareExchangeWeakResult(scalar));
        let found = self.temporary(value.ty);
        let body = self.nested(|this| {
            let outcome = this
                .add_result(Expression::AtomicResult { ty, comparison: true }, Type::VOID)
                .handle;
            let fun = AtomicFunction::Exchange { compare: Some(compare.handle) };
            this.push(Statement::Atomic {
                pointer,
                fun,
                value: value.handle,
                result: Some(outcome),
            });
            let [old, is_exchanged] = [(0, value.ty), (1, Type::BOOL)].map(|(index, ty)| {
                this.add_pinned(Expression::AccessIndex { base: outcome, index }, ty)
            });
            this.store(found, old);
            let differs = this.not_equal(old, compare);
            let is_done = this.binary(BinaryOperator::LogicalOr, is_exchanged, differs, Type::BOOL);
            this.when(is_done, |this| this.push(Statement::Break));
        });
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        self.load(found)
    }

    fn subgroup_function(&mut self, function: Builtin, nodes: &[NodeId], ty: Type) -> Typed {
        let first = self.value(nodes[0]);
        let lane = nodes.get(1).map_or(first, |&lane| self.value(lane)).handle;
        let collective = collective(function);
        let mode = gather_mode(function, lane);
        let is_bitwise =
            matches!(function, Builtin::SubgroupAnd | Builtin::SubgroupOr | Builtin::SubgroupXor);
        if is_bitwise && ty.scalar().is_some_and(|scalar| scalar.bits() == 16) {
            self.refuse("bitwise subgroup operations on 16 bits");
        } else if function == Builtin::SubgroupQuadBroadcast
            && self.shader.constant(nodes[1]).is_none()
        {
            self.refuse("`subgroupQuadBroadcast` from a lane that is not constant");
        }
        // Only votes take `bool`s.
        let is_vote =
            matches!(collective, Some((SubgroupOperation::All | SubgroupOperation::Any, _)));
        let is_number = first.ty.is_bool() && !is_vote && (collective.is_some() || mode.is_some());
        let argument = if is_number { self.convert(first, Scalar::Uint) } else { first }.handle;
        let carried = if is_number { ty.with_scalar(Scalar::Uint) } else { ty };
        let expression = match function {
            Builtin::SubgroupBallot => Expression::SubgroupBallotResult,
            _ => Expression::SubgroupOperationResult { ty: self.ty(carried) },
        };
        let value = self.add_result(expression, carried);
        let result = value.handle;
        self.push(match (function, collective, mode) {
            (_, Some((op, collective_op)), _) => {
                Statement::SubgroupCollectiveOperation { op, collective_op, argument, result }
            }
            (.., Some(mode)) => Statement::SubgroupGather { mode, argument, result },
            (Builtin::SubgroupBallot, ..) => {
                Statement::SubgroupBallot { result, predicate: Some(argument) }
            }
            (Builtin::SubgroupBallotFindLSB, ..) => Statement::SubgroupBallotFindBit {
                order: BallotFindBitOrder::Lsb,
                argument,
                result,
            },
            (Builtin::SubgroupBallotFindMSB, ..) => Statement::SubgroupBallotFindBit {
                order: BallotFindBitOrder::Msb,
                argument,
                result,
            },
            _ => return self.refuse_function(function, ty),
        });
        if is_number { self.convert(value, Scalar::Bool) } else { value }
    }
}

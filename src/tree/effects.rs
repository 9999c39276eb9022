//! Whether evaluating a node changes anything, and who may change what it reads.

use super::{
    BuiltinVariable, Direction, Effect, Key, Kind, NodeId, Op, Qualifiers, Shader, Storage,
    StructKind, UnaryOp, VariableId,
};
use crate::dialect::Stage;

/// Whether evaluating `node` may write a variable or memory, or leave by a jump.
///
/// Every call of a function that is not built in counts. A declaration does not.
pub fn has_side_effects(shader: &Shader, node: NodeId) -> bool {
    shader.descendants(node).any(|part| match shader.op(part) {
        Op::Assign(_)
        | Op::Call(_)
        | Op::CallSubroutine(_)
        | Op::Callback(_)
        | Op::Return
        | Op::Jump(_)
        | Op::Loop(_) => true,
        Op::Unary(op) => op.step().is_some(),
        Op::Builtin(overload) => {
            overload.function().effect() == Effect::SideEffect
                || overload
                    .parameters()
                    .iter()
                    .any(|parameter| parameter.direction != Direction::In)
        }
        _ => false,
    })
}

impl Shader {
    /// The operands that `node` itself writes.
    #[inline]
    pub(crate) fn targets(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let operands = self.children(node).iter().enumerate();
        let written = operands.filter(move |&(at, _)| self.direction(node, at) != Direction::In);
        written.map(|(_, &operand)| operand)
    }

    /// Calls `visit` with the [`targets`](Self::targets) of all nodes of the tree, in no order.
    pub(crate) fn for_each_target(&self, visit: &mut dyn FnMut(NodeId)) {
        for node in self.find_including_detached(Kind::Assign) {
            if self.is_attached(node) {
                visit(self.children(node)[0]);
            }
        }
        let mut visit_key = |key: Key| {
            if self.may_contain(key) {
                self.for_each_target_of(key, visit);
            }
        };
        visit_key(Kind::Call.into());
        visit_key(Kind::CallSubroutine.into());
        for op in UnaryOp::ALL.into_iter().filter(|op| op.step().is_some()) {
            visit_key(op.into());
        }
        for builtin in self.builtins_ever_called().filter(|it| !it.is_constant()) {
            visit_key(builtin.into());
        }
    }

    #[inline(never)]
    fn for_each_target_of(&self, key: Key, visit: &mut dyn FnMut(NodeId)) {
        let may_write = |node| match self.op(node) {
            Op::Builtin(overload) => {
                overload.parameters().iter().any(|it| it.direction != Direction::In)
            }
            _ => true,
        };
        for node in self.find_including_detached(key) {
            if may_write(node) && self.is_attached(node) {
                self.targets(node).for_each(&mut *visit);
            }
        }
    }
}

/// Who may change a value while the shader runs. Each kind includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writers {
    /// Nobody: a constant, a uniform or an input, or an operation that reads only its operands.
    Nobody,
    /// The statements of one function that name it: a local or a parameter.
    Function,
    /// Any function that names it: a global or an output.
    Invocation,
    /// Any store to a buffer, since two blocks or references may be the same memory.
    Aliases,
    /// Other invocations, at any time: shared memory, and what is `volatile` or `coherent`.
    OtherInvocations,
}

/// Who may change what `node` itself reads. Its operands have their own answers.
///
/// Every pass that moves, repeats or drops a read asks this.
#[inline]
pub fn writers(shader: &Shader, node: NodeId) -> Writers {
    match shader.op(node) {
        Op::Symbol(variable) => variable_writers(shader, variable),
        Op::Field(position) => member_writers(shader, shader.children(node)[0], position),
        Op::Builtin(overload) => match overload.function().effect() {
            Effect::Pure | Effect::Derivative => Writers::Nobody,
            Effect::ReadsMemory | Effect::SideEffect => Writers::OtherInvocations,
        },
        _ => Writers::Nobody,
    }
}

/// Who may change the value of `expression`, apart from what the functions that it calls read.
pub fn all_writers(shader: &Shader, expression: NodeId) -> Writers {
    let each = shader.descendants(expression).map(|node| writers(shader, node));
    each.max().unwrap_or(Writers::Nobody)
}

#[inline]
fn variable_writers(shader: &Shader, id: VariableId) -> Writers {
    let variable = &shader[id];
    match variable.storage {
        Storage::Buffer => memory_writers(variable.qualifiers),
        Storage::Shared | Storage::Extended(_) => Writers::OtherInvocations,
        // The invocations of a patch or of a mesh share their outputs.
        Storage::Out if matches!(shader.stage(), Stage::TessControl | Stage::Mesh) => {
            Writers::OtherInvocations
        }
        Storage::In if variable.builtin.is_some_and(|it| it.is_volatile_in(shader.stage())) => {
            Writers::OtherInvocations
        }
        // `demote` sets it.
        Storage::In if variable.builtin == Some(BuiltinVariable::HelperInvocation) => {
            Writers::Invocation
        }
        _ if variable.is_read_only() => Writers::Nobody,
        Storage::Local | Storage::Parameter(_) => Writers::Function,
        _ => Writers::Invocation,
    }
}

fn member_writers(shader: &Shader, base: NodeId, position: u32) -> Writers {
    let Some(id) = shader.ty(base).struct_id() else { return Writers::Nobody };
    let own = shader[id].fields[position as usize].qualifiers;
    match shader[id].kind {
        StructKind::Referent(of_block, _) => memory_writers(of_block | own),
        _ if own.intersects(VISIBLE_TO_OTHERS) => Writers::OtherInvocations,
        _ => Writers::Nobody,
    }
}

const VISIBLE_TO_OTHERS: Qualifiers =
    Qualifiers::VOLATILE.union(Qualifiers::COHERENCE).union(Qualifiers::NONPRIVATE);

/// `readonly` promises nothing, since another name for the same memory may lack it.
fn memory_writers(qualifiers: Qualifiers) -> Writers {
    if qualifiers.intersects(VISIBLE_TO_OTHERS) {
        Writers::OtherInvocations
    } else {
        Writers::Aliases
    }
}

//! The decorations, execution modes, storage classes and types that a shader spells out by number.

use spirv::{Decoration, Op as Opcode, StorageClass};

use super::Emitter;
use super::module::{Decorated, Id, NO_ID, push_string};
use crate::diagnostic::Span;
use crate::tree::{Intrinsic, IntrinsicKind, IntrinsicOperand, Layout, Shader, Variable};

/// Whether an intrinsic on `layout` says which built-in or location it is.
pub(super) fn is_placed_by_intrinsic(shader: &Shader, layout: &Layout) -> bool {
    let placements = [Decoration::BuiltIn as u32, Decoration::Location as u32];
    let mut intrinsics = shader.intrinsics(layout).iter();
    intrinsics.any(|it| it.kind == IntrinsicKind::Decorate && placements.contains(&it.code))
}

impl Emitter<'_> {
    pub(super) fn require_intrinsic(&mut self, intrinsic: &Intrinsic) {
        for &extension in &intrinsic.extensions {
            self.module.require_extension(&self.shader[extension]);
        }
        for &capability in &intrinsic.capabilities {
            self.module.require_number(capability);
        }
    }

    /// Declares what `intrinsic` needs, and returns the words of its operands.
    fn intrinsic_operands(&mut self, intrinsic: &Intrinsic) -> Vec<u32> {
        self.require_intrinsic(intrinsic);
        let mut words = Vec::new();
        for &operand in &intrinsic.operands {
            match operand {
                IntrinsicOperand::Word(word) => words.push(word),
                IntrinsicOperand::Text(text) => push_string(&mut words, &self.shader[text]),
                IntrinsicOperand::Type(ty) => words.push(self.ty(ty)),
                IntrinsicOperand::Id(node) => {
                    let variable = self.shader.symbol(node);
                    let pointer = variable.and_then(|it| self.definition(it, node).pointer());
                    words.push(
                        pointer.unwrap_or_else(|| self.require_constant(node, "this operand")),
                    );
                }
            }
        }
        words
    }

    /// Writes the decorations among the intrinsics on `layout`.
    #[inline]
    pub(super) fn decorate_intrinsics(&mut self, target: Decorated, layout: &Layout) {
        for intrinsic in self.shader.intrinsics(layout) {
            self.decorate_intrinsic(target, intrinsic);
        }
    }

    #[cold]
    fn decorate_intrinsic(&mut self, target: Decorated, intrinsic: &Intrinsic) {
        use IntrinsicKind::{Decorate, DecorateId, DecorateString};
        let (opcode, mut head) = match (intrinsic.kind, target) {
            (Decorate, Decorated::Whole(id)) => (Opcode::Decorate, vec![id]),
            (DecorateId, Decorated::Whole(id)) => (Opcode::DecorateId, vec![id]),
            (DecorateString, Decorated::Whole(id)) => (Opcode::DecorateString, vec![id]),
            (Decorate, Decorated::Member(id, index)) => (Opcode::MemberDecorate, vec![id, index]),
            (DecorateString, Decorated::Member(id, index)) => {
                (Opcode::MemberDecorateString, vec![id, index])
            }
            (_, Decorated::Whole(_)) => return,
            (_, Decorated::Member(..)) => {
                self.reject(Span::NONE, "a member cannot have this kind of intrinsic");
                return;
            }
        };
        head.push(intrinsic.code);
        let operands = self.intrinsic_operands(intrinsic);
        self.module.decorations.push_joined(opcode, &head, &operands);
    }

    pub(super) fn intrinsic_modes(&mut self, main: Id) {
        for mode in self.shader.execution_modes() {
            let has_ids = mode.kind == IntrinsicKind::ExecutionModeId;
            let opcode = if has_ids { Opcode::ExecutionModeId } else { Opcode::ExecutionMode };
            let operands = self.intrinsic_operands(mode);
            self.module.entry_point.push_joined(opcode, &[main, mode.code], &operands);
        }
    }

    /// What the `spirv_storage_class` of `variable` says.
    pub(super) fn intrinsic_class(&mut self, variable: &Variable) -> StorageClass {
        let mut intrinsics = self.shader.intrinsics(&variable.layout).iter();
        let stated = intrinsics.find(|intrinsic| intrinsic.kind == IntrinsicKind::StorageClass);
        let class = stated.and_then(|stated| {
            self.require_intrinsic(stated);
            StorageClass::from_u32(stated.code)
        });
        class.unwrap_or_else(|| {
            self.reject(variable.span, "this storage class is not known");
            StorageClass::Private
        })
    }

    pub(super) fn intrinsic_type(&mut self, definition: &Intrinsic) -> Id {
        let operands = self.intrinsic_operands(definition);
        match Opcode::from_u32(definition.code) {
            Some(opcode) if opcode.is_type() => self.module.shared_type(opcode, &operands),
            _ => {
                self.reject(
                    Span::NONE,
                    &format!("{} is not the opcode of a type", definition.code),
                );
                NO_ID
            }
        }
    }
}

//! The pieces of SPIR-V that a shader spells out by number (`GL_EXT_spirv_intrinsics`).

use hashbrown::HashMap;

use super::ty::tag;
use super::{FunctionId, Layout, LayoutKey, Name, NodeId, Shader, Type};
use crate::diagnostic::Span;

/// What an [`Intrinsic`] is: `spirv_instruction`, `spirv_execution_mode` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntrinsicKind {
    Instruction,
    ExecutionMode,
    ExecutionModeId,
    Decorate,
    DecorateId,
    DecorateString,
    StorageClass,
    Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntrinsicOperand {
    /// One word of a literal number.
    Word(u32),
    Text(Name),
    /// A constant expression or a variable. The node hangs from no parent.
    Id(NodeId),
    Type(Type),
}

/// One `spirv_...(...)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Intrinsic {
    pub kind: IntrinsicKind,
    pub extensions: Vec<Name>,
    pub capabilities: Vec<u32>,
    /// The set of an extended instruction.
    pub set: Option<Name>,
    /// The opcode, decoration, execution mode or storage class.
    pub code: u32,
    pub operands: Vec<IntrinsicOperand>,
}

/// The intrinsics of one shader.
#[derive(Clone, Debug, Default)]
pub(super) struct Intrinsics {
    /// Those of one declaration stand together. Its [`LayoutKey::Intrinsics`] is the index.
    groups: Vec<Vec<Intrinsic>>,
    modes: Vec<Intrinsic>,
    instructions: HashMap<FunctionId, Intrinsic>,
    types: Vec<Intrinsic>,
    type_indices: HashMap<Intrinsic, u32>,
    first: Option<Span>,
}

impl Intrinsics {
    pub fn clear(&mut self) {
        if self.first.is_some() {
            *self = Self::default();
        }
    }
}

impl Shader {
    /// Notes that the source has an intrinsic at `span`.
    pub(crate) fn note_intrinsic(&mut self, span: Span) {
        self.intrinsics.first.get_or_insert(span);
    }

    /// Where the source first has an intrinsic.
    pub(crate) fn first_intrinsic(&self) -> Option<Span> {
        self.intrinsics.first
    }

    /// Adds a qualifier to the declaration that has `layout`.
    pub(crate) fn add_intrinsic(&mut self, layout: &mut Layout, intrinsic: Intrinsic) {
        let groups = &mut self.intrinsics.groups;
        match layout.get(LayoutKey::Intrinsics) {
            Some(group) => groups[group as usize].push(intrinsic),
            None => {
                layout.set(LayoutKey::Intrinsics, groups.len() as u32);
                groups.push(vec![intrinsic]);
            }
        }
    }

    /// The intrinsics on the declaration that has `layout`.
    #[inline]
    pub(crate) fn intrinsics(&self, layout: &Layout) -> &[Intrinsic] {
        let group = layout.get(LayoutKey::Intrinsics);
        group
            .and_then(|group| self.intrinsics.groups.get(group as usize))
            .map_or(&[], Vec::as_slice)
    }

    pub(crate) fn add_execution_mode(&mut self, mode: Intrinsic) {
        self.intrinsics.modes.push(mode);
    }

    pub(crate) fn execution_modes(&self) -> &[Intrinsic] {
        &self.intrinsics.modes
    }

    /// Makes each call of `function`, which has no body, one `instruction`.
    pub(crate) fn set_instruction(&mut self, function: FunctionId, instruction: Intrinsic) {
        self.intrinsics.instructions.insert(function, instruction);
    }

    #[inline]
    pub(crate) fn instruction(&self, function: FunctionId) -> Option<&Intrinsic> {
        self.intrinsics.first.and_then(|_| self.intrinsics.instructions.get(&function))
    }

    #[inline]
    pub(crate) fn is_instruction(&self, function: FunctionId) -> bool {
        self.instruction(function).is_some()
    }

    /// The type that `definition` declares. Equal definitions declare the same.
    pub(crate) fn add_intrinsic_type(&mut self, definition: Intrinsic) -> Type {
        let Intrinsics { types, type_indices, .. } = &mut self.intrinsics;
        let index = *type_indices.entry(definition).or_insert_with_key(|definition| {
            types.push(definition.clone());
            types.len() as u32 - 1
        });
        Type::tagged(tag::INTRINSIC, index)
    }

    /// The inverse of [`add_intrinsic_type`](Self::add_intrinsic_type).
    pub(crate) fn intrinsic_type(&self, ty: Type) -> Option<&Intrinsic> {
        (ty.tag() == tag::INTRINSIC).then(|| &self.intrinsics.types[ty.payload() as usize])
    }
}

//! The cells that a variable occupies, and the part of them that swizzles, indices and fields
//! select. Nothing here depends on the type of the facts.

use super::{Plan, RUNTIME_LENGTH, Reference, size_of};
use crate::tree::{ConstantId, Known, NodeId, Op, Shader, Storage, Swizzle, Type, VariableId};

/// Where the facts of a region are stored.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Memory,
    /// A temporary value, which belongs to no variable.
    Stack,
    Constant(ConstantId, Type),
    Input(VariableId),
    /// Behind a buffer reference, if its address is known.
    Referenced(Option<Reference>),
    Unknown,
}

/// How well the selected cells are known.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Certainty {
    Exact,
    /// An index is not known, so they may be anywhere in the region.
    Somewhere,
    /// An index is undefined or divergent, so whatever is read or written is top.
    Lost,
}

/// A range of cells that an expression reads or writes.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub source: Source,
    pub start: usize,
    pub size: usize,
    pub certainty: Certainty,
    swizzle: Option<Swizzle>,
}

impl Region {
    #[inline]
    pub const fn new(source: Source, start: usize, size: usize) -> Self {
        Self { source, start, size, certainty: Certainty::Exact, swizzle: None }
    }

    /// The whole of a variable. A run gives a specialisation constant its default value.
    #[inline]
    pub fn of_variable(shader: &Shader, plan: &Plan, id: VariableId) -> Self {
        if let Some(cells) = plan.cells(shader, id) {
            return Self::new(Source::Memory, cells.start, cells.end - cells.start);
        }
        let variable = &shader[id];
        let source = match (variable.known, variable.storage) {
            (Known::Constant(values), _) => Source::Constant(values, variable.ty),
            (Known::Specialized(values), _) if plan.is_run => Source::Constant(values, variable.ty),
            (Known::Specialized(_), _) | (_, Storage::In | Storage::Uniform) => Source::Input(id),
            _ => Source::Unknown,
        };
        Self::new(source, 0, size_of(&shader.types, variable.ty))
    }

    /// What `node` names, if it is a variable or a constant.
    #[inline]
    pub fn of_name(shader: &Shader, plan: &Plan, node: NodeId) -> Option<Self> {
        let ty = shader.ty(node);
        match shader.op(node) {
            Op::Symbol(variable) => Some(Self::of_variable(shader, plan, variable)),
            Op::Constant(values) => {
                Some(Self::new(Source::Constant(values, ty), 0, size_of(&shader.types, ty)))
            }
            _ => None,
        }
    }

    /// The block that the expression `reference` points to.
    pub fn of_referent(
        shader: &Shader,
        plan: &Plan,
        reference: NodeId,
        address: Option<u64>,
    ) -> Self {
        let block = shader.ty(reference).struct_id().expect("a reference has a block");
        let source = if plan.is_run {
            Source::Referenced(address.map(|address| Reference { address, block }))
        } else {
            Source::Unknown
        };
        Self::new(source, 0, size_of(&shader.types, Type::of_struct(block)))
    }

    /// The cell that holds `component` of the selected value.
    #[inline]
    pub fn cell(&self, component: usize) -> usize {
        self.start.saturating_add(self.offset(component))
    }

    /// The same, counted from the start of the region.
    #[inline]
    pub fn offset(&self, component: usize) -> usize {
        match self.swizzle {
            Some(swizzle) => swizzle.get(component as u32).into(),
            None => component,
        }
    }

    /// The part that `node`, a field or a swizzle, selects.
    pub fn member(self, shader: &Shader, node: NodeId) -> Self {
        match shader.op(node) {
            Op::Field(field) => {
                let [base] = shader.operands(node);
                let offset = shader.types.components_before(shader.ty(base), field as usize);
                let size = size_of(&shader.types, shader.ty(node));
                self.part(offset.try_into().unwrap_or(usize::MAX), size)
            }
            Op::Swizzle(outer) => Self { swizzle: Some(outer.after(self.swizzle)), ..self },
            _ => self,
        }
    }

    /// The part that the indexing `node` selects, given the `value` of its index if that is known.
    /// If `is_strict`, an index that is unknown or out of range loses the region.
    pub fn element(
        self,
        shader: &Shader,
        node: NodeId,
        value: Option<i64>,
        is_strict: bool,
    ) -> Self {
        let [base, index] = shader.operands(node);
        let length = shader.types.length(shader.ty(base)).unwrap_or(RUNTIME_LENGTH);
        if let Some(position) = shader.integer(index).or(value)
            && (0..length.into()).contains(&position)
        {
            let size = size_of(&shader.types, shader.ty(node));
            self.part(size.saturating_mul(position as usize), size)
        } else if is_strict {
            Self { certainty: Certainty::Lost, ..self }
        } else if self.certainty == Certainty::Exact {
            Self { certainty: Certainty::Somewhere, ..self }
        } else {
            self
        }
    }

    /// The `size` components from `offset` on.
    #[inline]
    pub fn part(self, offset: usize, size: usize) -> Self {
        if self.certainty == Certainty::Exact {
            Self::new(self.source, self.cell(offset), size)
        } else {
            self
        }
    }
}

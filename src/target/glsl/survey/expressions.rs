//! What expressions and statements need of the target.

use super::{Survey, constructs};
use crate::dialect::Feature;
use crate::target::glsl::{Construct, sized};
use crate::tree::{
    BinaryOp, BuiltinVariable, ImageKind, Jump, Kind, Length, NodeId, Op, Shader, Storage, Type,
    UnaryOp, Variable,
};

impl Survey<'_> {
    pub(super) fn expressions(&mut self) {
        for builtin in self.shader.builtins_ever_called() {
            self.each(builtin, Self::builtin_call);
        }
        self.each(Kind::Constant, Self::value);
        self.each(Kind::Construct, Self::constructor);
        self.each(Kind::Index, Self::index);
        self.each(Kind::Length, Self::length);
        self.each(UnaryOp::Nonuniform, |this, _| this.need_keyword(UnaryOp::Nonuniform.symbol()));
        self.each(Kind::Switch, |this, _| this.need_keyword("switch"));
        for jump in Jump::ALL {
            if !is_in_every_version(jump) {
                self.each(jump, Self::jump);
            }
        }
        self.each(Kind::Sequence, |this, _| this.report(constructs::SEQUENCE));
        self.operators();
    }

    /// The operations that only the oldest versions lack.
    fn operators(&mut self) {
        if !self.target.has_in_core(Feature::IntegerOperators.availability()) {
            for node in integer_operations(self.shader) {
                self.move_to(node);
                self.need_feature(Feature::IntegerOperators);
            }
        }
        if !self.target.has_in_core(Feature::ArrayValues.availability()) {
            self.each(BinaryOp::Equal, Self::array_operand);
            self.each(BinaryOp::NotEqual, Self::array_operand);
            self.each(Kind::Assign, Self::array_operand);
            self.each(Kind::Ternary, Self::array_operand);
        }
    }

    fn array_operand(&mut self, node: NodeId) {
        if let Some(&operand) = self.shader.children(node).last()
            && self.shader.ty(operand).is_array()
        {
            self.need_feature(Feature::ArrayValues);
        }
    }

    fn jump(&mut self, node: NodeId) {
        if let Op::Jump(jump) = self.shader.op(node) {
            self.need_keyword(jump.keyword());
        }
    }

    fn builtin_call(&mut self, node: NodeId) {
        let Op::Builtin(overload) = self.shader.op(node) else { return };
        if self.target.has_as_spelled(overload) {
            return;
        }
        self.report(Construct::Function(overload));
        if let Some(construct) = sized::subgroup_operand(overload) {
            self.report(construct);
        }
    }

    /// A constant or a constructor.
    fn value(&mut self, node: NodeId) {
        let ty = self.shader.ty(node);
        self.ty(ty);
        if ty.is_array() {
            self.need_feature(Feature::ArrayValues);
        }
    }

    fn constructor(&mut self, node: NodeId) {
        let ty = self.shader.ty(node);
        self.value(node);
        if ty.is_matrix() && first_operand_type(self.shader, node).is_matrix() {
            self.need_feature(Feature::MatrixFromMatrix);
        }
        if ty.is_opaque() {
            self.need_feature(Feature::Vulkan);
        }
    }

    fn length(&mut self, node: NodeId) {
        if first_operand_type(self.shader, node).is_array() {
            self.need_feature(Feature::ArrayValues);
        } else {
            self.need_feature(Feature::VectorLength);
        }
    }

    fn index(&mut self, node: NodeId) {
        let shader = self.shader;
        let &[base, index] = shader.children(node) else { return };
        if shader.ty(index).scalar().is_some_and(|it| it.bits() == 64) {
            self.report(constructs::LONG_INDEX);
        }
        if !shader.ty(base).is_array() {
            return;
        }
        let Some(root) = shader.root_variable(base) else { return };
        let variable = &shader[root];
        let value = shader.integer(index);
        if variable.builtin == Some(BuiltinVariable::FragData) && value != Some(0) {
            self.need(constructs::DRAW_BUFFERS);
        } else if value.is_none() {
            self.computed_index(shader.ty(base), variable);
        }
    }

    /// `array` is the type of `variable`, or of a part of it.
    fn computed_index(&mut self, array: Type, variable: &Variable) {
        let types = &self.shader.types;
        let element = types.innermost(array);
        let is_resource = matches!(variable.storage, Storage::Uniform | Storage::Buffer);
        let is_block = types.block(element).is_some();
        let is_unsized = types.dimensions(array).next() == Some(Length::Unsized);
        if is_resource && is_unsized && (is_block || element.is_opaque()) {
            self.need(constructs::UNBOUNDED_RESOURCES);
        } else if element.image().is_some_and(|image| image.kind == ImageKind::Combined) {
            // The oldest versions allow the index of a loop.
            if !self.target.has_in_core(Feature::LoopSamplerIndex.availability()) {
                self.need_feature(Feature::DynamicSamplerIndex);
            }
        } else if is_resource && is_block {
            self.need(constructs::DYNAMIC_BLOCK_INDEX);
        }
    }

    /// A selection of a member, which may be one of `gl_in` or `gl_out`.
    pub(super) fn member(&mut self, node: NodeId) {
        let shader = self.shader;
        let Op::Field(index) = shader.op(node) else { return };
        let fields = shader.types.fields(first_operand_type(shader, node));
        if let Some(builtin) = fields.get(index as usize).and_then(|field| field.builtin) {
            self.need(Construct::Member(builtin));
        }
    }
}

const fn is_in_every_version(jump: Jump) -> bool {
    match jump {
        Jump::Break | Jump::Continue | Jump::Discard => true,
        Jump::Demote | Jump::TerminateInvocation => false,
        Jump::IgnoreIntersection | Jump::TerminateRay => false,
    }
}

fn first_operand_type(shader: &Shader, node: NodeId) -> Type {
    shader.children(node).first().map_or(Type::VOID, |&operand| shader.ty(operand))
}

/// The nodes for `%`, `~`, a shift or a bitwise operator, or for an assignment with one. Some may
/// be detached.
pub fn integer_operations(shader: &Shader) -> Vec<NodeId> {
    use BinaryOp::*;
    let mut nodes = Vec::new();
    for op in [Remainder, ShiftLeft, ShiftRight, BitAnd, BitXor, BitOr] {
        for node in shader.find_including_detached(op) {
            nodes.push(node);
        }
    }
    for node in shader.find_including_detached(UnaryOp::BitNot) {
        nodes.push(node);
    }
    for node in shader.find_including_detached(Kind::Assign) {
        if matches!(shader.op(node), Op::Assign(Some(op)) if op.is_integer_only()) {
            nodes.push(node);
        }
    }
    nodes
}

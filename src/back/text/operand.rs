//! Operands that are converted, spread or taken apart, where GLSL does that by itself.

use std::ops::Range;

use super::{Language, Precedence, Printer};
use crate::target::operands::{arguments_for, axes};
use crate::tree::evaluate::convert;
use crate::tree::{
    BinaryOp, DepthReference, NodeId, Op, Scalar, Swizzle, TextureLookup, Type, Value,
};

impl<'a, L: Language<'a>> Printer<'a, L> {
    /// Writes the constructor of `ty` around what `write` does.
    #[inline]
    pub fn constructor_with(&mut self, ty: Type, write: impl FnOnce(&mut Self)) {
        L::type_name(self, ty);
        self.call_with("", write);
    }

    /// Writes `node` as a `ty`, which is a scalar or a vector. If `node` is a scalar, it stands for
    /// each component.
    #[inline]
    pub fn operand_as(&mut self, node: NodeId, ty: Type, context: Precedence) {
        if self.shader.ty(node) == ty {
            self.expression(node, context);
        } else {
            self.converted(node, ty, context);
        }
    }

    fn converted(&mut self, node: NodeId, ty: Type, context: Precedence) {
        let given = self.shader.ty(node);
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        // naga cannot narrow a named constant of 64 bits where it evaluates overrides.
        let is_wide = given.scalar().is_some_and(|it| it.bits() == 64);
        if (is_wide || matches!(self.shader.op(node), Op::Constant(_)))
            && let Some(values) = self.shader.constant(node)
        {
            let converted: [Value; 4] =
                std::array::from_fn(|index| convert(values[index % values.len()], scalar));
            return L::constant(self, ty, &converted[..ty.rows() as usize], context);
        }
        self.constructor_with(ty, |this| {
            if given.rows() == ty.rows() {
                this.argument(node);
            } else {
                this.argument_of(node, scalar);
            }
        });
    }

    /// Writes `node` as an argument, with components of the type `scalar`.
    #[inline]
    pub fn argument_of(&mut self, node: NodeId, scalar: Scalar) {
        self.operand_as(node, self.shader.ty(node).with_scalar(scalar), Precedence::ASSIGNMENT);
    }

    /// Writes the components of `vector` that are in `range`, as a scalar or a vector.
    pub fn components(&mut self, vector: NodeId, range: Range<u32>, context: Precedence) {
        let shader = self.shader;
        let whole = shader.ty(vector);
        let ty = whole.resized(range.end - range.start);
        let indices = range.start as usize..range.end as usize;
        let swizzle = Swizzle::new(&[0, 1, 2, 3][indices.clone()]);
        match (shader.op(vector), arguments_for(shader, vector, range)) {
            _ if ty == whole => self.expression(vector, context),
            (Op::Constant(id), _) => {
                L::constant(self, ty, &shader.values(id, whole)[indices], context);
            }
            (_, Some(&[argument])) => self.operand_as(argument, ty, context),
            (_, Some(arguments)) => self.constructor_with(ty, |this| {
                let scalar = ty.scalar().unwrap_or(Scalar::Float);
                this.list(arguments, |this, &argument| this.argument_of(argument, scalar));
            }),
            (Op::Swizzle(inner), _) if shader.ty(shader.children(vector)[0]).is_vector() => {
                self.expression(shader.children(vector)[0], Precedence::POSTFIX);
                self.swizzle(swizzle.after(Some(inner)), b"xyzw");
            }
            _ => {
                self.expression(vector, Precedence::POSTFIX);
                self.swizzle(swizzle, b"xyzw");
            }
        }
    }

    /// Writes where `lookup` reads, without the layer.
    pub fn lookup_position(&mut self, lookup: &TextureLookup<NodeId>) {
        self.projected(lookup, 0..axes(lookup.image));
    }

    /// Writes the layer that `lookup` reads, as the source has it.
    pub fn lookup_layer(&mut self, lookup: &TextureLookup<NodeId>) {
        let axes = axes(lookup.image);
        self.components(lookup.coordinates, axes..axes + 1, Precedence::ASSIGNMENT);
    }

    /// Writes what `lookup` compares the depth with.
    pub fn lookup_reference(&mut self, lookup: &TextureLookup<NodeId>) {
        match lookup.reference {
            Some(DepthReference::Component(index)) => self.projected(lookup, index..index + 1),
            Some(DepthReference::Argument(reference)) => self.argument(reference),
            None => {}
        }
    }

    fn projected(&mut self, lookup: &TextureLookup<NodeId>, range: Range<u32>) {
        let point = lookup.coordinates;
        if !lookup.is_projective {
            return self.components(point, range, Precedence::ASSIGNMENT);
        }
        let size = self.shader.ty(point).rows();
        self.components(point, range, Precedence::PREFIX);
        self.operator(BinaryOp::Divide);
        self.components(point, size - 1..size, Precedence::PREFIX);
    }
}

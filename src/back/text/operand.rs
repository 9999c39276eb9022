//! Operands that are converted, spread or taken apart, where GLSL does that by itself.

use std::ops::Range;

use super::{Language, Precedence, Printer};
use crate::target::operands::{arguments_for, axes};
use crate::tree::evaluate::convert;
use crate::tree::{
    BinaryOp, BuiltinVariable, DepthReference, NodeId, Op, Scalar, Swizzle, TextureLookup, Type,
    Value,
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
        if given.rows() == ty.rows() {
            self.constructor_with(ty, |this| this.argument(node));
        } else {
            L::splat(self, ty, context, |this| this.argument_of(node, scalar));
        }
    }

    /// Writes `node` as an argument, with components of the type `scalar`.
    #[inline]
    pub fn argument_of(&mut self, node: NodeId, scalar: Scalar) {
        self.operand_as(node, self.shader.ty(node).with_scalar(scalar), Precedence::ASSIGNMENT);
    }

    /// Writes a constructor of a scalar, vector or matrix for a language in which one converts
    /// nothing but a whole vector, and drops nothing.
    pub fn numeric_constructor(&mut self, ty: Type, arguments: &[NodeId], context: Precedence) {
        let shader = self.shader;
        let scalar = ty.scalar().unwrap_or(Scalar::Float);
        if let &[argument] = arguments {
            let given = shader.ty(argument);
            return match given.rows() > ty.rows() {
                _ if given.is_matrix() && given != ty => self.cropped(ty, argument),
                true if given.scalar() == ty.scalar() => {
                    self.first_components(argument, ty.rows());
                }
                true => {
                    self.constructor_with(ty, |this| this.first_components(argument, ty.rows()));
                }
                false => self.operand_as(argument, ty, context),
            };
        }
        let mut missing = ty.components();
        self.constructor_with(ty, |this| {
            this.list(arguments, |this, &argument| {
                let given = shader.ty(argument);
                let taken = given.resized(given.rows().min(missing));
                missing -= taken.rows();
                if taken == given {
                    this.operand_as(
                        argument,
                        given.with_scalar(scalar),
                        L::argument_precedence(shader, argument),
                    );
                } else if taken.scalar() == Some(scalar) {
                    this.first_components(argument, taken.rows());
                } else {
                    this.constructor_with(taken.with_scalar(scalar), |this| {
                        this.first_components(argument, taken.rows());
                    });
                }
            });
        });
    }

    /// Writes the upper left corner of `matrix`, which is named once for each column.
    fn cropped(&mut self, ty: Type, matrix: NodeId) {
        let keeps_rows = self.shader.ty(matrix).rows() == ty.rows();
        self.constructor_with(ty, |this| {
            this.list(0..ty.columns() as u8, |this, column| {
                this.expression(matrix, Precedence::POSTFIX);
                this.out.push_ascii([b'[', b'0' + column, b']']);
                if !keeps_rows {
                    this.put(&".xyz"[..=ty.rows() as usize]);
                }
            });
        });
    }

    /// Writes the first `count` components of `vector`, all of which is still evaluated.
    pub fn first_components(&mut self, vector: NodeId, count: u32) {
        if count == self.shader.ty(vector).rows() {
            return self.argument(vector);
        }
        self.expression(vector, Precedence::POSTFIX);
        self.swizzle(Swizzle::new(&[0, 1, 2, 3][..count as usize]), b"xyzw");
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

    /// Runs `write`, which gives a `given`, and converts that to a `wanted`.
    pub fn converted_result(&mut self, given: Type, wanted: Type, write: impl FnOnce(&mut Self)) {
        if given == wanted { write(self) } else { self.constructor_with(wanted, write) }
    }

    pub fn is_work_group_size(&self, node: NodeId) -> bool {
        let builtin = self.shader.symbol(node).and_then(|id| self.shader[id].builtin);
        builtin == Some(BuiltinVariable::WorkGroupSize)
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

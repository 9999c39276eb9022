//! The parameters of cooperative matrices, long vectors, and tensor layouts and views.

use super::semantics::is_group_scope;
use super::{Checker, error};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{Length, NodeId, Op, Scalar, Template, Type, deep_copy};

/// Vulkan promises 1,024, and SPIR-V can construct no vector that is much longer than this.
const MAX_VECTOR_LENGTH: u32 = 1 << 15;
const MAX_TENSOR_DIMENSIONS: u32 = 5;

impl Checker<'_> {
    /// The type that `template` makes of its `arguments`. `component` counts only if it has one.
    pub fn template_type(
        &mut self,
        template: Template,
        component: Type,
        arguments: &[NodeId],
        span: Span,
    ) -> Result<Type> {
        let is_numeric = component != Type::BOOL || template != Template::CooperativeMatrix;
        let Some(scalar) = component.scalar().filter(|_| component.is_scalar() && is_numeric)
        else {
            let predicate = format!("cannot be the component of a `{}`", template.keyword());
            return Err(self.type_error(component, span, &predicate));
        };
        let mut parameters = Vec::new();
        for &argument in arguments {
            parameters.push(self.type_parameter(argument)?);
        }
        complete_parameters(template, &mut parameters).map_err(|wanted| {
            Diagnostic::error(span, format!("`{}` takes {wanted}", template.keyword()))
        })?;
        let ty = self.shader.types.instantiate(template, scalar, &parameters);
        ty.ok_or_else(|| error(span, "the shader has too many types"))
    }

    fn type_parameter(&mut self, mut node: NodeId) -> Result<Length> {
        // The arguments of `createTensorLayoutNV` have been converted to `uint`.
        if let (Op::Construct, &[operand]) = (self.shader.op(node), self.shader.children(node))
            && self.shader.ty(operand) == Type::INT
        {
            node = operand;
        }
        let ty = self.shader.ty(node);
        let is_whole =
            ty.is_scalar() && !ty.is_float() && ty.scalar().map(Scalar::bits) == Some(32);
        let constant = self.known_value(node).filter(|_| is_whole);
        let value = constant.map(|constant| self.shader.values(constant, ty)[0].bits());
        let Some(value) = value.and_then(|value| u32::try_from(value).ok()) else {
            let message = "a type's parameter must be a constant integer that is not negative";
            return Err(error(self.shader.span(node), message));
        };
        if self.shader.constant(node).is_some() {
            return Ok(Length::Fixed(value));
        }
        // The node may stay in the tree as an argument, where passes can change it.
        let own = deep_copy(self.shader, node).0;
        Ok(self.specialized_length(own, value))
    }
}

/// Adds the parameters that may be left out. An error says what the template takes.
fn complete_parameters(
    template: Template,
    parameters: &mut Vec<Length>,
) -> Result<(), &'static str> {
    let dimensions = parameters[0].get().filter(|it| (1..=MAX_TENSOR_DIMENSIONS).contains(it));
    let (fits, wanted) = match template {
        Template::CooperativeMatrix => (
            matches!(parameters[..], [scope, rows, columns, usage]
                if !matches!(scope, Length::Fixed(scope) if !is_group_scope(scope))
                    && ![rows, columns].contains(&Length::Fixed(0))
                    && usage.get() <= Some(2)),
            "a component type, a subgroup's or work group's scope, rows, columns and a \
             `gl_MatrixUse...`",
        ),
        Template::Vector => (
            matches!(
                parameters[..],
                [Length::Specialized(..) | Length::Fixed(1..=MAX_VECTOR_LENGTH)]
            ),
            "a component type and a length from 1 to 32,768",
        ),
        Template::TensorLayout => {
            parameters.resize(parameters.len().max(2), Length::Fixed(0));
            (dimensions.is_some() && parameters.len() == 2, "1 to 5 dimensions and a clamp mode")
        }
        Template::TensorView => {
            parameters.resize(parameters.len().max(2), Length::Fixed(0));
            let given = parameters.len() as u32 - 2;
            parameters.extend((given..dimensions.unwrap_or(0)).map(Length::Fixed));
            let permutation = &parameters[2..];
            let has = |dimension| permutation.iter().any(|it| it.get() == Some(dimension));
            let is_permutation = (0..permutation.len() as u32).all(has);
            (
                dimensions == Some(permutation.len() as u32) && is_permutation,
                "1 to 5 dimensions, a `bool`, and a permutation of the dimensions",
            )
        }
    };
    if fits { Ok(()) } else { Err(wanted) }
}

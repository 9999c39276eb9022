//! What the functions of cooperative matrices demand of their arguments together.

use super::resolution::Callee;
use super::{Checker, Identifier, error, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    Builtin, Direction, FunctionId, Length, NodeId, Op, Overload, Requirement, Template, Type,
};

/// Whether two parameters of types can be equal once the host has set its constants.
fn may_be_equal(one: Length, other: Length) -> bool {
    !matches!((one, other), (Length::Fixed(one), Length::Fixed(other)) if one != other)
}

impl Checker<'_> {
    /// The function called `name`, as the argument of a built-in one.
    pub(super) fn callback(&mut self, Identifier { name, span }: Identifier) -> Result<NodeId> {
        let [Callee::User(function)] = self.functions_called(name)[..] else {
            return Err(self.name_error(
                name,
                span,
                "has several overloads, so it cannot be passed",
            ));
        };
        self.calls_ahead |= self.shader[function].definition.is_none();
        Ok(self.shader.add_node(Op::Callback(function), Type::FUNCTION, span, &[]))
    }

    /// Checks a call of a generic function, whose arguments are above `mark`.
    #[cold]
    pub(super) fn check_generic_call(
        &self,
        overload: Overload,
        span: Span,
        mark: usize,
    ) -> Result<()> {
        use Builtin::*;
        let arguments = &self.stack[mark..];
        let types: Vec<Type> = self.argument_types(mark).collect();
        for (parameter, &argument) in overload.parameters().iter().zip(arguments) {
            if parameter.requirement == Requirement::Memory
                && let Some((element, _)) = self.shader.types.as_array(self.shader.ty(argument))
            {
                let is_plain = element.is_scalar() || element.is_vector();
                let is_tensor =
                    types.iter().any(|ty| ty.template() == Some(Template::TensorLayout));
                let message = "this must be an array of scalars or vectors";
                forbid(!is_plain && !is_tensor, self.shader.span(argument), message)?;
            }
        }
        match (overload.function(), &types[..]) {
            (CoopMatMulAdd, &[a, b, c, ..]) => self.check_product(a, b, c, span),
            (CoopMatReduceEXT, &[result, matrix, ..]) => {
                let element = matrix.stand_in();
                let message = "both matrices must have the same type of component";
                forbid(result.stand_in() != element, span, message)?;
                self.check_callback(arguments[3], element, &[element, element])
            }
            (CoopMatPerElementEXT, &[result, matrix, _, ref extras @ ..]) => {
                forbid(result != matrix, span, "both matrices must have the same type")?;
                let mut wanted = vec![Type::UINT, Type::UINT, matrix.stand_in()];
                wanted
                    .extend(extras.iter().map(|&it| if it == matrix { it.stand_in() } else { it }));
                self.check_callback(arguments[2], matrix.stand_in(), &wanted)
            }
            (CoopMatTransposeEXT, &[result, matrix]) => {
                let [_, rows, columns, _] = self.matrix_parameters(result);
                let [_, other_rows, other_columns, usage] = self.matrix_parameters(matrix);
                let fits = may_be_equal(rows, other_columns)
                    && may_be_equal(columns, other_rows)
                    && may_be_equal(usage, Template::ACCUMULATOR);
                forbid(!fits, span, "this takes an accumulator, and a matrix of the opposite shape")
            }
            (CoopMatLoadTensorNV, &[matrix, _, _, layout, ..]) => {
                let mut decoders = arguments.iter().filter(|&&it| self.callee_of(it).is_some());
                decoders.try_for_each(|&decoder| self.check_decoder(decoder, matrix, layout))
            }
            (SliceTensorLayoutNV, _) => self.check_dimensions(&types, 2, span),
            (
                SetTensorLayoutBlockSizeNV
                | SetTensorLayoutDimensionNV
                | SetTensorLayoutStrideNV
                | SetTensorViewDimensionsNV
                | SetTensorViewStrideNV,
                _,
            ) => self.check_dimensions(&types, 1, span),
            _ => Ok(()),
        }
    }

    /// The scope, rows, columns and use of a cooperative matrix.
    fn matrix_parameters(&self, matrix: Type) -> [Length; 4] {
        *self.shader.types.parameters(matrix).first_chunk().expect("the overload takes a matrix")
    }

    fn check_product(&self, a: Type, b: Type, c: Type, span: Span) -> Result<()> {
        let [a_scope, a_rows, a_columns, a_use] = self.matrix_parameters(a);
        let [b_scope, b_rows, b_columns, b_use] = self.matrix_parameters(b);
        let [c_scope, c_rows, c_columns, c_use] = self.matrix_parameters(c);
        let has_uses = (0..).map(Length::Fixed).zip([a_use, b_use, c_use]);
        let message = "the uses must be `gl_MatrixUseA`, `gl_MatrixUseB` and the accumulator";
        forbid(has_uses.into_iter().any(|(one, other)| !may_be_equal(one, other)), span, message)?;
        let pairs = [
            (a_scope, b_scope),
            (a_scope, c_scope),
            (a_rows, c_rows),
            (a_columns, b_rows),
            (b_columns, c_columns),
        ];
        let message = "the matrices must have one scope, and the shapes M×K, K×N and M×N";
        forbid(pairs.into_iter().any(|(one, other)| !may_be_equal(one, other)), span, message)
    }

    /// Checks that `each` numbers for each dimension follow the first of `types`.
    fn check_dimensions(&self, types: &[Type], each: u32, span: Span) -> Result<()> {
        let wanted = self.shader.types.parameters(types[0])[0].get().unwrap_or(0) * each;
        if types.len() as u32 - 1 == wanted {
            return Ok(());
        }
        Err(self.type_error(types[0], span, &format!("takes {wanted} numbers here")))
    }

    fn callee_of(&self, callback: NodeId) -> Option<FunctionId> {
        if let Op::Callback(function) = self.shader.op(callback) { Some(function) } else { None }
    }

    fn check_callback(&self, callback: NodeId, result: Type, parameters: &[Type]) -> Result<()> {
        let span = self.shader.span(callback);
        let Some(function) = self.callee_of(callback) else {
            return Err(error(span, "this must be the name of a function"));
        };
        let function = &self.shader[function];
        let given = function.parameters.iter().map(|&parameter| {
            (self.shader[parameter].ty, self.shader[parameter].storage.direction())
        });
        if function.result == result && given.eq(parameters.iter().map(|&ty| (ty, Direction::In))) {
            return Ok(());
        }
        let parameters = self.shader.type_list(parameters.iter().copied());
        let message = format!(
            "this function must take ({parameters}) and return {}",
            self.quoted_type(result)
        );
        Err(Diagnostic::error(span, message))
    }

    /// A decoder takes a reference to a block and two positions, and returns one or more elements.
    fn check_decoder(&self, decoder: NodeId, matrix: Type, layout: Type) -> Result<()> {
        let Some(function) = self.callee_of(decoder).map(|id| &self.shader[id]) else {
            return Ok(());
        };
        let block = function.parameters.first().map_or(Type::VOID, |&first| self.shader[first].ty);
        let message = "this function must take a buffer reference first";
        forbid(!block.is_reference(), self.shader.span(decoder), message)?;
        let dimensions = self.shader.types.parameters(layout)[0].get().unwrap_or(1);
        let position = Type::short_array(Type::UINT, dimensions);
        let is_elements = function.result.component() == matrix.component();
        let result = if is_elements { function.result } else { matrix.stand_in() };
        self.check_callback(decoder, result, &[block, position, position])
    }
}

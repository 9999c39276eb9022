//! The types that the parts of a pattern can have. If a part has none, the pattern never matches.

use hashbrown::HashSet;

use super::limit::{Limit, is_within, type_called};
use super::term::{Form, Term, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    Builtin, Length, Name, Namespace, NodeId, Op, Overload, Precision, Shader, Struct, StructKind,
    Swizzle, Type, typing,
};

/// Some types, or `None` where nothing is known.
type Possible = Option<Vec<Type>>;

pub(super) struct Inference {
    /// Holds the samples.
    scratch: Shader,
    /// An expression of each type that has a keyword. One array and one struct stand for all.
    samples: Vec<NodeId>,
}

impl Inference {
    pub fn new() -> Self {
        let mut scratch = Shader::default();
        let mut types: Vec<Type> = Name::words().filter_map(type_called).collect();
        types.push(scratch.types.array(Type::FLOAT, Length::Fixed(1)));
        types.push(Type::of_struct(scratch.types.add_struct(Struct {
            name: Name::EMPTY,
            namespace: Namespace::Internal,
            kind: StructKind::Global,
            fields: Vec::new(),
            span: Span::NONE,
        })));
        let sample = |ty| scratch.add_node_with(Op::Empty, ty, Precision::None, Span::NONE, &[]);
        let samples = types.into_iter().map(sample).collect();
        Self { scratch, samples }
    }

    /// The types of `term`. `limits` has those of each hole, from all its uses.
    ///
    /// # Errors
    /// The reason, at the first part that can have no type.
    pub fn infer(&mut self, term: &Term, limits: &[Vec<Limit>]) -> Result<Possible> {
        let operands: Vec<Possible> =
            term.operands.iter().map(|it| self.infer(it, limits)).collect::<Result<_>>()?;
        let possible = match (&term.form, &operands[..]) {
            (Form::Slot(slot, _), _) => self.within(&limits[*slot]),
            (Form::Constant(ty, _), _) => Some(vec![*ty]),
            (Form::Variable(builtin), _) => {
                let variable = self.scratch.builtin(*builtin);
                let ty = self.scratch[variable].ty;
                ty.is_numeric().then(|| vec![ty])
            }
            (Form::Builtin(function, _), _) => results(*function, &operands),
            (Form::Construct(TypeTerm::Known(ty)), _) => Some(constructed(*ty, &operands)),
            (Form::Selection(_, swizzle), [Some(bases)]) => selected(*swizzle, bases),
            (Form::Op(op), _) => self.operation(*op, &operands),
            _ => None,
        };
        let Some(mut types) = possible else { return Ok(None) };
        if types.is_empty() {
            return Err(no_type(term));
        }
        let mut seen = HashSet::new();
        types.retain(|&ty| seen.insert(ty));
        Ok(Some(types))
    }

    fn within(&self, limits: &[Limit]) -> Possible {
        let is_of_type = |limit: &&Limit| limit.choices.iter().all(|test| test.is_of_type());
        let limits: Vec<Limit> = limits.iter().filter(is_of_type).cloned().collect();
        // A negation also leaves the types that no sample stands for, such as buffer references.
        if limits.iter().all(|limit| limit.is_negated) {
            return None;
        }
        let passing = self
            .samples
            .iter()
            .filter(|&&sample| is_within(&limits, &self.scratch, sample, &mut []));
        Some(passing.map(|&sample| self.scratch.ty(sample)).collect())
    }

    fn operation(&self, op: Op, operands: &[Possible]) -> Possible {
        let types = &self.scratch.types;
        let never = Some(Vec::new());
        let lacks_bool =
            |condition: &Possible| condition.as_ref().is_some_and(|it| !it.contains(&Type::BOOL));
        match (op, operands) {
            (Op::Unary(op), [Some(operand)]) => {
                Some(operand.iter().filter_map(|&ty| typing::unary(op, ty)).collect())
            }
            (Op::Binary(op), [left, right]) => {
                self.pairs(left, right, |a, b| typing::binary(types, op, a, b))
            }
            (Op::Assign(op), [left, right]) => {
                self.pairs(left, right, |a, b| typing::assignment(types, op, a, b))
            }
            (Op::Ternary, [condition, ..]) | (Op::Loop(_), [_, condition, ..])
                if lacks_bool(condition) =>
            {
                never
            }
            (Op::Ternary, [_, Some(then), Some(otherwise)]) => {
                Some(then.iter().copied().filter(|ty| otherwise.contains(ty)).collect())
            }
            (Op::If, arms) if arms.chunks_exact(2).any(|arm| lacks_bool(&arm[0])) => never,
            (Op::Index, [_, Some(indices)])
                if !indices.iter().any(|&ty| typing::is_integer_scalar(ty)) =>
            {
                never
            }
            (Op::Index | Op::Length, [Some(bases), ..])
                if bases.iter().all(|&ty| types.element(ty).is_none()) =>
            {
                never
            }
            _ => None,
        }
    }

    /// What `result` makes of each type on the left with each on the right.
    fn pairs(
        &self,
        left: &Possible,
        right: &Possible,
        result: impl Fn(Type, Type) -> Option<Type>,
    ) -> Possible {
        if left.is_none() && right.is_none() {
            return None;
        }
        let all: Vec<Type> = self.samples.iter().map(|&sample| self.scratch.ty(sample)).collect();
        let lefts = left.as_ref().unwrap_or(&all);
        let rights = right.as_ref().unwrap_or(&all);
        let mut results = Vec::new();
        for &left in lefts {
            results.extend(rights.iter().filter_map(|&right| result(left, right)));
        }
        Some(results)
    }
}

fn results(function: Builtin, arguments: &[Possible]) -> Possible {
    if function.overloads().any(Overload::is_variadic) {
        return None;
    }
    let may_be = |argument: &Possible, wanted: Type| {
        let stands_for = |&ty: &Type| ty == wanted || ty.is_array() && wanted.is_array();
        argument.as_ref().is_none_or(|types| types.iter().any(stands_for))
    };
    let fits = |overload: &Overload| {
        let parameters = overload.parameters();
        parameters.len() == arguments.len()
            && parameters
                .iter()
                .zip(arguments)
                .all(|(parameter, argument)| may_be(argument, parameter.ty))
    };
    Some(function.overloads().filter(fits).map(Overload::result).collect())
}

/// `ty`, unless the arguments always have too many components for it or too few (GLSL 4.60, 5.4.2).
fn constructed(ty: Type, arguments: &[Possible]) -> Vec<Type> {
    let sizes = |argument: &Possible| -> Vec<u32> {
        match argument {
            Some(types) => types.iter().map(|ty| ty.components()).collect(),
            None => vec![1, Type::MAT4.components()],
        }
    };
    let fewest = |argument: &Possible| sizes(argument).into_iter().min().unwrap_or(1);
    let most = |argument: &Possible| sizes(argument).into_iter().max().unwrap_or(1);
    let is_possible = match arguments {
        [leading @ .., _] if ty.is_numeric() && !leading.is_empty() => {
            let needs_last = leading.iter().map(fewest).sum::<u32>() < ty.components();
            needs_last && arguments.iter().map(most).sum::<u32>() >= ty.components()
        }
        _ => true,
    };
    if is_possible { vec![ty] } else { Vec::new() }
}

/// The tree has no swizzle of a scalar: that is the scalar itself, or a constructor.
fn selected(swizzle: Option<Swizzle>, bases: &[Type]) -> Possible {
    if bases.iter().any(|base| base.is_struct()) {
        return None;
    }
    let of_vector = |base: &Type| {
        let swizzle = swizzle
            .filter(|it| base.is_vector() && it.iter().all(|at| u32::from(at) < base.rows()))?;
        Some(base.resized(swizzle.size()))
    };
    Some(bases.iter().filter_map(of_vector).collect())
}

fn no_type(term: &Term) -> Diagnostic {
    let reason = match &term.form {
        Form::Slot(..) => "no type is within all the limits of this hole".into(),
        Form::Builtin(function, _) => {
            format!("`{}` has no overload for such arguments", function.name())
        }
        Form::Construct(_) => "these arguments never have the right number of components".into(),
        Form::Selection(name, _) => format!("no such operand has a member or swizzle `.{name}`"),
        _ => "this never has operands of such types".to_owned(),
    };
    let error = Diagnostic::error(term.span, reason);
    let is_int_literal = |operand: &Term| matches!(operand.form, Form::Constant(Type::INT, _));
    if term.operands.iter().any(is_int_literal) {
        return error.with_note(
            "a pattern has no implicit conversions: a `float` is written `2.0`, not `2`",
        );
    }
    error
}

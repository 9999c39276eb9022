//! The types that the parts of a pattern can have. If a part has none, the pattern never matches.

use super::constraint::{Constraint, meets};
use super::term::{Term, TermKind, TypeTerm};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::type_called;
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

    /// The types of `term`. `constraints` has those of each hole, from all its uses.
    ///
    /// # Errors
    /// The reason, at the first part that can have no type.
    pub fn infer(&mut self, term: &Term, constraints: &[Vec<Constraint>]) -> Result<Possible> {
        let mut operands = Vec::new();
        for operand in &term.operands {
            operands.push(self.infer(operand, constraints)?);
        }
        let possible = match (&term.kind, &operands[..]) {
            (TermKind::Slot(slot, _), _) => self.types_that_meet(&constraints[*slot]),
            (TermKind::Constant(ty, _), _) => Some(vec![*ty]),
            (TermKind::Variable(builtin), _) => {
                let variable = self.scratch.builtin(*builtin);
                let ty = self.scratch[variable].ty;
                ty.is_numeric().then(|| vec![ty])
            }
            (TermKind::Builtin(function, _), _) => results(*function, &operands),
            (TermKind::Construct(TypeTerm::Known(ty)), _) => Some(constructed(*ty, &operands)),
            (TermKind::Selection(_, swizzle), [Some(bases)]) => selected(*swizzle, bases),
            (TermKind::Op(op), _) => self.operation(*op, &operands),
            _ => None,
        };
        let Some(types) = possible else { return Ok(None) };
        if types.is_empty() {
            return Err(no_type(term));
        }
        let mut distinct = Vec::new();
        for ty in types {
            if !distinct.contains(&ty) {
                distinct.push(ty);
            }
        }
        Ok(Some(distinct))
    }

    fn types_that_meet(&self, constraints: &[Constraint]) -> Possible {
        let mut on_types = constraints.to_vec();
        on_types.retain(|constraint| constraint.choices.iter().all(|test| test.is_of_type()));
        // A negation also leaves the types that no sample stands for, such as buffer references.
        if on_types.iter().all(|constraint| constraint.is_negated) {
            return None;
        }
        let mut types = Vec::new();
        for &sample in &self.samples {
            if meets(&on_types, &self.scratch, sample, &mut []) {
                types.push(self.scratch.ty(sample));
            }
        }
        Some(types)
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
                self.pairs(left, right, &|a, b| typing::binary(types, op, a, b))
            }
            (Op::Assign(op), [left, right]) => {
                self.pairs(left, right, &|a, b| typing::assignment(types, op, a, b))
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
        result: &dyn Fn(Type, Type) -> Option<Type>,
    ) -> Possible {
        if left.is_none() && right.is_none() {
            return None;
        }
        let all: Vec<Type> = self.samples.iter().map(|&sample| self.scratch.ty(sample)).collect();
        let lefts = left.as_ref().unwrap_or(&all);
        let rights = right.as_ref().unwrap_or(&all);
        let mut results = Vec::new();
        for &left in lefts {
            for &right in rights {
                if let Some(ty) = result(left, right) {
                    results.push(ty);
                }
            }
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
    let mut results = Vec::new();
    for overload in function.overloads() {
        let parameters = overload.parameters();
        let mut pairs = parameters.iter().zip(arguments);
        if parameters.len() == arguments.len()
            && pairs.all(|(parameter, argument)| may_be(argument, parameter.ty))
        {
            results.push(overload.result());
        }
    }
    Some(results)
}

/// The fewest and the most components that `argument` can have.
fn component_range(argument: &Possible) -> (u32, u32) {
    let Some(types) = argument else { return (1, Type::MAT4.components()) };
    let counts = || types.iter().map(|ty| ty.components());
    (counts().min().unwrap_or(1), counts().max().unwrap_or(1))
}

/// `ty`, unless the arguments always have too many components for it or too few (GLSL 4.60, 5.4.2).
fn constructed(ty: Type, arguments: &[Possible]) -> Vec<Type> {
    if !ty.is_numeric() || arguments.len() < 2 {
        return vec![ty];
    }
    let mut fewest_in_all = 0;
    let mut most_in_all = 0;
    for argument in arguments {
        let is_superfluous = fewest_in_all >= ty.components();
        if is_superfluous {
            return Vec::new();
        }
        let (fewest, most) = component_range(argument);
        fewest_in_all += fewest;
        most_in_all += most;
    }
    if most_in_all >= ty.components() { vec![ty] } else { Vec::new() }
}

/// The tree has no swizzle of a scalar: that is the scalar itself, or a constructor.
fn selected(swizzle: Option<Swizzle>, bases: &[Type]) -> Possible {
    let mut results = Vec::new();
    for base in bases {
        if base.is_struct() {
            return None;
        }
        if let Some(swizzle) = swizzle
            && base.is_vector()
            && swizzle.iter().all(|component| u32::from(component) < base.rows())
        {
            results.push(base.resized(swizzle.size()));
        }
    }
    Some(results)
}

fn no_type(term: &Term) -> Diagnostic {
    let reason = match &term.kind {
        TermKind::Slot(..) => "no type meets all the constraints of this hole".into(),
        TermKind::Builtin(function, _) => {
            format!("`{}` has no overload for such arguments", function.name())
        }
        TermKind::Construct(_) => {
            "these arguments never have the right number of components".into()
        }
        TermKind::Selection(name, _) => {
            format!("no such operand has a member or swizzle `.{name}`")
        }
        _ => "this never has operands of such types".to_owned(),
    };
    let error = Diagnostic::error(term.span, reason);
    let is_int_literal = |operand: &Term| matches!(operand.kind, TermKind::Constant(Type::INT, _));
    if term.operands.iter().any(is_int_literal) {
        let note = "a pattern has no implicit conversions: a `float` is written `2.0`, not `2`";
        return error.with_note(note);
    }
    error
}

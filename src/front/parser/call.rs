//! Calls: choosing the overload, and constructors.

use super::conversion::{Rank, rank};
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Feature;
use crate::front::token::TokenKind;
use crate::tree::{
    Direction, FunctionId, Length, Name, NodeId, Op, Overload, Qualifiers, Storage, Type, TypeKind, Variable, typing,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callee {
    User(FunctionId),
    Builtin(Overload),
}

impl Parser<'_> {
    /// Reads `(arguments)` onto the stack, and returns where they start.
    fn arguments(&mut self) -> Result<usize> {
        let mark = self.buffers.stack.len();
        self.expect(TokenKind::OpenParenthesis)?;
        if self.at_void_list() {
            self.advance();
        }
        if !self.at(TokenKind::CloseParenthesis) {
            loop {
                let argument = self.nested(Self::assignment)?;
                self.buffers.stack.push(argument);
                if !self.accept(TokenKind::Comma) {
                    break;
                }
            }
        }
        self.expect(TokenKind::CloseParenthesis)?;
        Ok(mark)
    }

    /// Whether the tokens ahead are `void)`.
    #[inline]
    pub(super) fn at_void_list(&mut self) -> bool {
        self.at(TokenKind::Type) && self.type_keyword() == Type::VOID && self.peek().kind == TokenKind::CloseParenthesis
    }

    fn argument_types(&self, mark: usize) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.buffers.stack[mark..].iter().map(|&argument| self.shader.ty(argument))
    }

    /// A call of `name`, whose latest overload by the user is `latest`.
    pub(super) fn call(&mut self, name: Name, at: Span, latest: Option<FunctionId>) -> Result<NodeId> {
        let mark = self.arguments()?;
        let callee = match self.exact_callee(name, latest, mark) {
            Some(callee) => callee,
            None => self.inexact_callee(name, at, latest, mark)?,
        };
        self.finish_call(callee, self.since(at), mark)
    }

    /// The built-ins that a call of `name` can mean. Before GLSL 1.30, a user's function hides them all.
    fn visible_builtins(
        &self,
        name: Name,
        latest: Option<FunctionId>,
    ) -> impl Iterator<Item = Overload> + Clone + use<> {
        let is_hidden = latest.is_some() && !self.at_least(100, 130);
        name.word().filter(|_| !is_hidden).into_iter().flat_map(|word| word.overloads())
    }

    #[inline]
    fn exact_callee(&self, name: Name, latest: Option<FunctionId>, mark: usize) -> Option<Callee> {
        if latest.is_some()
            && let Some(function) = self.buffers.overloads.find(self.shader, name, self.argument_types(mark))
        {
            return Some(Callee::User(function));
        }
        let fits =
            |overload: &Overload| overload.takes(self.argument_types(mark)) && self.allows(overload.availability());
        self.visible_builtins(name, latest).find(fits).map(Callee::Builtin)
    }

    fn parameters_of(&self, callee: Callee) -> Vec<(Type, Direction)> {
        match callee {
            Callee::Builtin(overload) => overload.parameters().iter().map(|it| (it.ty, it.direction)).collect(),
            Callee::User(function) => {
                let parameters = self.shader[function].parameters.iter().map(|&parameter| &self.shader[parameter]);
                parameters
                    .map(|it| {
                        (it.ty, if let Storage::Parameter(direction) = it.storage { direction } else { Direction::In })
                    })
                    .collect()
            }
        }
    }

    /// How well each argument fits, if all do.
    fn ranks(&self, callee: Callee, mark: usize) -> Option<Vec<Rank>> {
        let count = match callee {
            Callee::Builtin(overload) => overload.parameters().len(),
            Callee::User(function) => self.shader[function].parameters.len(),
        };
        if count != self.buffers.stack.len() - mark {
            return None;
        }
        let fit = |((wanted, direction), given): ((Type, Direction), Type)| {
            let (from, to) = if direction == Direction::Out { (wanted, given) } else { (given, wanted) };
            rank(from, to).filter(|_| self.converts(from, to) && (direction != Direction::InOut || from == to))
        };
        self.parameters_of(callee).into_iter().zip(self.argument_types(mark)).map(fit).collect()
    }

    /// The candidates that no other beats.
    fn best(&self, candidates: impl Iterator<Item = Callee>, mark: usize) -> Vec<Callee> {
        let mut fitting: Vec<(Callee, Vec<Rank>)> = Vec::new();
        let beats = |a: &[Rank], b: &[Rank]| {
            a.iter().zip(b).any(|(a, b)| a.beats(*b)) && !a.iter().zip(b).any(|(a, b)| b.beats(*a))
        };
        // Before ranking came, a call that two user functions fit was ambiguous.
        let is_ranked = self.has(Feature::RankedOverloads) || !self.preprocessor.is_strict();
        for (callee, ranks) in candidates.filter_map(|callee| Some((callee, self.ranks(callee, mark)?))) {
            let compares = is_ranked || matches!(callee, Callee::Builtin(_));
            let is_twin = |other: Callee| self.parameters_of(other) == self.parameters_of(callee);
            if !fitting.iter().any(|(other, theirs)| compares && beats(theirs, &ranks) || is_twin(*other)) {
                fitting.retain(|(_, theirs)| !(compares && beats(&ranks, theirs)));
                fitting.push((callee, ranks));
            }
        }
        fitting.into_iter().map(|(callee, _)| callee).collect()
    }

    fn inexact_callee(&mut self, name: Name, at: Span, latest: Option<FunctionId>, mark: usize) -> Result<Callee> {
        let builtins = self.visible_builtins(name, latest);
        let available = builtins.clone().filter(|it| self.allows(it.availability())).map(Callee::Builtin);
        let candidates: Vec<Callee> = self.buffers.overloads.chain(latest).map(Callee::User).chain(available).collect();
        // A built-in of another version that fits as it is comes before one that needs a forgiven conversion.
        let foreign = self.nearest_foreign_builtin(builtins, mark);
        let is_exact = foreign.is_some_and(|it| it.takes(self.argument_types(mark)));
        let foreign = foreign.filter(|_| is_exact || candidates.is_empty());
        let is_legal = |callee: Callee| {
            self.parameters_of(callee)
                .into_iter()
                .zip(self.argument_types(mark))
                .all(|((to, _), from)| self.has_conversion(from, to))
        };
        match (&self.best(candidates.iter().copied(), mark)[..], foreign) {
            (&[callee], _) if !is_exact || is_legal(callee) => Ok(callee),
            (&[] | &[_], Some(overload)) => self.admit_builtin(overload, at).map(|()| Callee::Builtin(overload)),
            (&[], None)
                if candidates.is_empty() && name.word().is_none_or(|word| word.overloads().next().is_none()) =>
            {
                Err(self.undeclared(name, at, "is not a declared function"))
            }
            (&[] | &[_], None) => Err(self.no_overload(name, at, mark, "has no overload for", &candidates)),
            (best, _) => Err(self.no_overload(name, at, mark, "has several overloads that equally fit", best)),
        }
    }

    /// The built-in that the call would mean in another dialect.
    fn nearest_foreign_builtin(&self, builtins: impl Iterator<Item = Overload>, mark: usize) -> Option<Overload> {
        let (stage, version) = (self.dialect().stage, self.dialect().version);
        let mut foreign: Vec<Overload> = builtins.filter(|it| !self.allows(it.availability())).collect();
        foreign.sort_by_key(|it| {
            (!it.availability().suits_stage(stage), it.availability().extensions_for(version).next().is_none())
        });
        match self.best(foreign.into_iter().map(Callee::Builtin), mark)[..] {
            [Callee::Builtin(overload), ..] => Some(overload),
            _ => None,
        }
    }

    #[cold]
    fn no_overload(&self, name: Name, at: Span, mark: usize, predicate: &str, candidates: &[Callee]) -> Diagnostic {
        const SHOWN: usize = 8;
        let given = self.shader.type_list(self.argument_types(mark));
        let mut signatures: Vec<Vec<Type>> =
            candidates.iter().map(|&it| self.parameters_of(it).into_iter().map(|(ty, _)| ty).collect()).collect();
        signatures.sort_by_key(|types| {
            let misfits =
                types.iter().zip(self.argument_types(mark)).filter(|&(&wanted, given)| wanted != given).count();
            (types.len() != self.argument_types(mark).len(), misfits)
        });
        signatures.dedup();
        let mut error = self.name_error(name, at, &format!("{predicate} ({given})"));
        for types in signatures.iter().take(SHOWN) {
            error = error.with_note(format!(
                "candidate: {}({})",
                &self.shader[name],
                self.shader.type_list(types.iter().copied())
            ));
        }
        if signatures.len() > SHOWN {
            error = error.with_note(format!("and {} more", signatures.len() - SHOWN));
        }
        let nearest = signatures.first().into_iter().flatten().zip(&self.buffers.stack[mark..]);
        nearest
            .take(SHOWN)
            .fold(error, |error, (&wanted, &argument)| self.with_conversion_advice(error, argument, wanted))
    }

    /// Converts and checks the arguments above `mark`, and makes the call.
    #[inline]
    fn finish_call(&mut self, callee: Callee, span: Span, mark: usize) -> Result<NodeId> {
        let mut stores: Vec<[NodeId; 2]> = Vec::new();
        for position in 0..self.buffers.stack.len() - mark {
            let argument = self.buffers.stack[mark + position];
            let (wanted, direction) = match callee {
                Callee::User(function) => self.check_user_argument(function, position, argument)?,
                Callee::Builtin(overload) => self.check_builtin_argument(overload, position, argument)?,
            };
            if direction != Direction::In {
                self.write_to(argument)?;
            }
            self.buffers.stack[mark + position] = match direction {
                Direction::Out if self.shader.ty(argument) != wanted => {
                    self.converted_output(argument, wanted, &mut stores)
                }
                _ => self.convert(argument, wanted)?,
            };
        }
        let call = match callee {
            Callee::User(function) => self.user_call(function, span, mark)?,
            Callee::Builtin(overload) => self.builtin_call(overload, span, mark)?,
        };
        Ok(if stores.is_empty() { call } else { self.call_with_stores(call, &stores) })
    }

    fn check_user_argument(
        &mut self,
        function: FunctionId,
        position: usize,
        argument: NodeId,
    ) -> Result<(Type, Direction)> {
        let parameter = &self.shader[self.shader[function].parameters[position]];
        if parameter.ty.is_opaque() {
            let dropped = self.memory_qualifiers(argument) - parameter.qualifiers - Qualifiers::RESTRICT;
            if let Some(keyword) = dropped.keywords().next() {
                return Err(Diagnostic::error(
                    self.shader.span(argument),
                    format!("the parameter for this image must be `{keyword}` too"),
                ));
            }
        }
        Ok((
            parameter.ty,
            if let Storage::Parameter(direction) = parameter.storage { direction } else { Direction::In },
        ))
    }

    fn user_call(&mut self, function: FunctionId, span: Span, mark: usize) -> Result<NodeId> {
        forbid(self.shader[function].is_main() && self.is_es(), span, "`main` cannot be called")?;
        Ok(self.collect(Op::Call(function), self.shader[function].result, span, mark))
    }

    /// A temporary to pass for an `out` argument of another type. Its declaration and its store go to `stores`.
    #[cold]
    fn converted_output(&mut self, target: NodeId, passed: Type, stores: &mut Vec<[NodeId; 2]>) -> NodeId {
        let (ty, span) = (self.shader.ty(target), self.shader.span(target));
        let temporary = Variable::internal(Name::TEMPORARY, passed, self.shader.precision_for(target), Storage::Local);
        let temporary = self.shader.add_variable(temporary);
        let [argument, read] = [(); 2].map(|()| self.shader.add_node(Op::Symbol(temporary), passed, span, &[]));
        let converted = self.shader.add_node(Op::Construct, ty, span, &[read]);
        let declaration = self.shader.add_node(Op::Declaration(temporary), Type::VOID, span, &[]);
        stores.push([declaration, self.shader.add_node(Op::Assign(None), ty, span, &[target, converted])]);
        argument
    }

    #[cold]
    fn call_with_stores(&mut self, call: NodeId, stores: &[[NodeId; 2]]) -> NodeId {
        let (mark, ty, span) = (self.buffers.stack.len(), self.shader.ty(call), self.shader.span(call));
        let result = Variable::internal(Name::TEMPORARY, ty, self.shader.precision_for(call), Storage::Local);
        let result = (ty != Type::VOID).then(|| self.shader.add_variable(result));
        let call =
            result.map_or(call, |result| self.shader.add_node(Op::Declaration(result), Type::VOID, span, &[call]));
        let value = result.map(|result| self.shader.add_node(Op::Symbol(result), ty, span, &[]));
        let declarations = stores.iter().map(|[declaration, _]| *declaration);
        self.buffers
            .stack
            .extend(declarations.chain([call]).chain(stores.iter().map(|[_, store]| *store)).chain(value));
        let last = self.buffers.stack[self.buffers.stack.len() - 1];
        self.collect(Op::Sequence, self.shader.ty(last), span, mark)
    }

    /// A call of `function` itself, whatever other overloads its name has.
    pub(super) fn direct_call(&mut self, function: FunctionId, at: Span) -> Result<NodeId> {
        let (mark, callee) = (self.arguments()?, Callee::User(function));
        if self.ranks(callee, mark).is_none() {
            return Err(self.no_overload(self.shader[function].name, at, mark, "cannot be called with", &[callee]));
        }
        self.finish_call(callee, self.since(at), mark)
    }

    pub(super) fn subroutine_call(&mut self, prototype: FunctionId, uniform: NodeId) -> Result<NodeId> {
        let call = self.direct_call(prototype, self.shader.span(uniform))?;
        let (mark, span) = (self.buffers.stack.len(), self.shader.span(call));
        forbid(
            self.shader.op(call) == Op::Sequence,
            span,
            "a subroutine's `out` argument must have the parameter's type",
        )?;
        self.buffers.stack.push(uniform);
        self.buffers.stack.extend_from_slice(self.shader.children(call));
        Ok(self.collect(Op::CallSubroutine(prototype), self.shader.ty(call), span, mark))
    }

    /// A constructor, from its type on.
    pub(super) fn type_call(&mut self) -> Result<NodeId> {
        let start = self.token.span;
        // In Vulkan's GLSL, `texture2D` is a type. In a snippet it may be either, and only the function is ever called.
        if self.at(TokenKind::Type)
            && self.type_keyword().image().is_some_and(|it| it.kind == crate::tree::ImageKind::Texture)
        {
            let name = self.token.name();
            self.advance();
            return self.call(name, start, None);
        }
        let ty = self.type_specifier()?;
        self.constructor(ty, start)
    }

    /// A constructor, from its `(` on.
    pub(super) fn constructor(&mut self, ty: Type, start: Span) -> Result<NodeId> {
        let mark = self.arguments()?;
        self.construct(ty, self.since(start), mark)
    }

    /// The constructor of `ty` on the arguments above `mark`. They supply the sizes that `ty` lacks.
    pub(super) fn construct(&mut self, mut ty: Type, span: Span, mark: usize) -> Result<NodeId> {
        if !ty.is_numeric() {
            ty = self.convert_members(ty, span, mark)?;
        } else if ty.is_matrix() && self.argument_types(mark).any(Type::is_matrix) {
            self.require(Feature::MatrixFromMatrix, span)?;
        }
        let arguments = &self.buffers.stack[mark..];
        if let Some(fault) = typing::constructor_fault(self.shader, ty, arguments) {
            let given = self.shader.type_list(self.argument_types(mark));
            return Err(Diagnostic::error(
                span,
                format!("cannot construct {} from ({given}): {fault}", self.quoted_type(ty)),
            ));
        }
        if ty.is_reference() || ty.is_opaque() {
            return Ok(self.collect(Op::Construct, ty, span, mark));
        }
        self.operation_on_stack(Op::Construct, ty, span, mark)
    }

    /// Converts the arguments of an array's or struct's constructor. Returns `ty` with all its sizes.
    fn convert_members(&mut self, mut ty: Type, span: Span, mark: usize) -> Result<Type> {
        let (count, first) = (self.buffers.stack.len() - mark, self.argument_types(mark).next());
        if let (TypeKind::Array(element, length), Some(first)) = (self.shader.types.kind(ty), first) {
            self.require(Feature::ArrayValues, span)?;
            let element = self.sized_like(element, first);
            ty = self
                .shader
                .types
                .array(element, if length == Length::Unsized { Length::Fixed(count as u32) } else { length });
        }
        for position in 0..count {
            let wanted = match self.shader.types.kind(ty) {
                TypeKind::Array(element, _) => Some(element),
                TypeKind::Struct(id) => self.shader[id].fields.get(position).map(|field| field.ty),
                _ => None,
            };
            if let Some(wanted) = wanted {
                self.buffers.stack[mark + position] = self.convert(self.buffers.stack[mark + position], wanted)?;
            }
        }
        Ok(ty)
    }

    /// `ty` with each size that it lacks taken from `model`.
    pub(super) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let (Some((element, length)), Some((inner, size))) =
            (self.shader.types.as_array(ty), self.shader.types.as_array(model))
        else {
            return ty;
        };
        let element = self.sized_like(element, inner);
        self.shader.types.array(element, if length == Length::Unsized { size } else { length })
    }
}

//! Overload resolution: which function a call means (GLSL 4.60, 6.1).

use std::cmp::Reverse;

use super::conversion::{Rank, has_explicit_width, rank};
use super::{Checker, Identifier, already_reported};
use crate::diagnostic::{Diagnostic, Result, codes};
use crate::dialect::{Dialect, Feature, Stage};
use crate::tree::{Direction, Effect, FunctionId, Name, NodeId, Overload, Shader, Type, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callee {
    User(FunctionId),
    Builtin(Overload),
}

/// A function that the arguments can be converted for.
struct Candidate {
    callee: Callee,
    /// How far each argument is converted.
    ranks: Vec<Rank>,
}

impl Candidate {
    /// Whether it fits some argument better than `other` does, and none worse.
    fn beats(&self, other: &Self) -> bool {
        let pairs = || self.ranks.iter().zip(&other.ranks);
        pairs().any(|(own, theirs)| own.beats(*theirs))
            && !pairs().any(|(own, theirs)| theirs.beats(*own))
    }
}

/// The first of `overloads` that `is_wanted`, and whose parameters have exactly the types of
/// `arguments`.
#[inline]
pub(crate) fn exact_builtin(
    mut overloads: impl Iterator<Item = Overload>,
    shader: &Shader,
    arguments: &[NodeId],
    is_wanted: impl Fn(Overload) -> bool,
) -> Option<Overload> {
    let types = arguments.iter().map(|&argument| shader.ty(argument));
    overloads.find(|&overload| overload.accepts(types.clone()) && is_wanted(overload))
}

fn is_builtin_function(name: Name) -> bool {
    name.word().is_some_and(|word| word.overloads().next().is_some())
}

impl Checker<'_> {
    /// The word whose built-ins a call of `name` can mean. Before GLSL 1.30, a user's function
    /// hides them all.
    #[inline]
    fn word_with_builtins(&self, name: Name, is_declared: bool) -> Option<&'static Word> {
        if is_declared && !self.at_least(100, 130) { None } else { name.word() }
    }

    /// The function whose parameters have exactly the types of the arguments.
    #[inline]
    pub(super) fn exact_callee(
        &self,
        name: Name,
        is_declared: bool,
        mark: usize,
    ) -> Option<Callee> {
        if is_declared
            && let Some(function) =
                self.overloads.find(self.shader, name, self.argument_types(mark))
        {
            return Some(Callee::User(function));
        }
        let overloads = self.word_with_builtins(name, is_declared)?.overloads();
        let is_available = |overload: Overload| self.allows(overload.availability());
        exact_builtin(overloads, self.shader, &self.stack[mark..], is_available)
            .map(Callee::Builtin)
    }

    /// The function that a call means if it needs conversions, or a built-in of another dialect.
    pub(super) fn inexact_callee(
        &mut self,
        function: Identifier,
        is_declared: bool,
        mark: usize,
    ) -> Result<Callee> {
        let name = function.name;
        if !is_declared && !is_builtin_function(name) {
            // This is an error of its own, even if an argument is invalid.
            let error = self.undeclared(name, function.span, "is not a declared function");
            self.report(error);
            self.note_failed_call(name, function.span, false, mark);
            return Err(already_reported());
        }
        if self.any_invalid(&self.stack[mark..]) {
            return Err(already_reported());
        }
        let (available, foreign) = self.builtins_by_availability(name, is_declared);
        let mut candidates = Vec::new();
        if is_declared {
            for similar in self.overloads.find_similar(self.shader, name, self.argument_types(mark))
            {
                candidates.push(Callee::User(similar));
            }
        }
        candidates.extend_from_slice(&available);

        // A built-in of another dialect that fits exactly comes before one of this dialect that
        // needs a conversion which is only forgiven.
        let mut foreign = self.nearest_foreign_builtin(foreign, mark);
        let is_exact = foreign.is_some_and(|overload| overload.accepts(self.argument_types(mark)));
        if !is_exact && (is_declared || !candidates.is_empty()) {
            foreign = None;
        }
        match (&self.best(&candidates, mark)[..], foreign) {
            (&[callee @ Callee::User(_)], _) => Ok(callee),
            (&[callee], _) if !is_exact || self.has_conversions_for(callee, mark) => Ok(callee),
            ([] | [_], Some(overload)) => {
                self.admit_builtin(overload, function.span)?;
                Ok(Callee::Builtin(overload))
            }
            ([] | [_], None) => {
                let mut all = self.functions_called(name);
                all.extend_from_slice(&available);
                self.note_failed_call(name, function.span, true, mark);
                Err(self.no_overload(function, mark, "has no overload for", &all))
            }
            (best, _) => {
                let predicate = "has several overloads that equally fit";
                Err(self.no_overload(function, mark, predicate, best))
            }
        }
    }

    /// The built-ins called `name` that this dialect has, and those that it lacks.
    fn builtins_by_availability(
        &self,
        name: Name,
        is_declared: bool,
    ) -> (Vec<Callee>, Vec<Overload>) {
        let mut available = Vec::new();
        let mut foreign = Vec::new();
        if let Some(word) = self.word_with_builtins(name, is_declared) {
            for overload in word.overloads() {
                if self.has_overload(overload) {
                    available.push(Callee::Builtin(overload));
                } else {
                    foreign.push(overload);
                }
            }
        }
        (available, foreign)
    }

    /// Work groups that have derivatives have the functions of fragment shaders that need those.
    fn has_overload(&self, overload: Overload) -> bool {
        let as_fragment = Dialect { stage: Stage::Fragment, ..*self.dialect() };
        self.allows(overload.availability())
            || overload.function().effect() == Effect::Derivative
                && self.has(Feature::ComputeDerivatives)
                && as_fragment.allows(overload.availability())
    }

    pub(super) fn functions_called(&self, name: Name) -> Vec<Callee> {
        let mut functions = Vec::new();
        for function in self.shader.function_ids() {
            if self.shader[function].name == name {
                functions.push(Callee::User(function));
            }
        }
        functions
    }

    /// The built-in that the call would mean in another dialect.
    fn nearest_foreign_builtin(&self, foreign: Vec<Overload>, mark: usize) -> Option<Overload> {
        let mut fitting = Vec::new();
        for overload in foreign {
            if self.ranks(Callee::Builtin(overload), mark).is_some() {
                fitting.push(overload);
            }
        }
        tiny_sort::stable::sort_by_key(&mut fitting, |overload| {
            Reverse(self.nearness(overload.availability()))
        });
        let candidates: Vec<Callee> = fitting.into_iter().map(Callee::Builtin).collect();
        match self.best(&candidates, mark)[..] {
            [Callee::Builtin(overload), ..] => Some(overload),
            _ => None,
        }
    }

    fn parameter_count(&self, callee: Callee) -> usize {
        match callee {
            Callee::Builtin(overload) => overload.parameters().len(),
            Callee::User(function) => self.shader[function].parameters.len(),
        }
    }

    /// The parameter at `position`, in a call with the arguments above `mark`.
    pub(super) fn parameter(
        &self,
        callee: Callee,
        position: usize,
        mark: usize,
    ) -> (Type, Direction) {
        match callee {
            Callee::Builtin(overload) => {
                let ty = overload.parameter_for(position, self.argument_types(mark));
                let direction = overload.parameters().get(position).map(|it| it.direction);
                (ty.unwrap_or(Type::INVALID), direction.unwrap_or(Direction::In))
            }
            Callee::User(function) => {
                let parameter = &self.shader[self.shader[function].parameters[position]];
                (parameter.ty, parameter.storage.direction())
            }
        }
    }

    /// How far each argument must be converted for `callee`, if all can be.
    pub(super) fn ranks(&self, callee: Callee, mark: usize) -> Option<Vec<Rank>> {
        let extras = (self.stack.len() - mark).checked_sub(self.parameter_count(callee))?;
        if extras > 0 && !matches!(callee, Callee::Builtin(overload) if overload.is_variadic()) {
            return None;
        }
        let mut ranks = Vec::new();
        for (position, given) in self.argument_types(mark).enumerate() {
            let (wanted, direction) = self.parameter(callee, position, mark);
            let (from, to) = match direction {
                Direction::In => (given, wanted),
                Direction::Out => (wanted, given),
                Direction::InOut if given == wanted => (given, wanted),
                Direction::InOut => return None,
            };
            if !self.converts(from, to) {
                return None;
            }
            ranks.push(rank(from, to)?);
        }
        Some(ranks)
    }

    /// Whether the dialect itself has every conversion that a call of `callee` needs.
    fn has_conversions_for(&self, callee: Callee, mark: usize) -> bool {
        let mut arguments = self.argument_types(mark).enumerate();
        arguments.all(|(position, given)| {
            self.has_conversion(given, self.parameter(callee, position, mark).0)
        })
    }

    /// Those of `callees` that fit, and that no other beats.
    fn best(&self, callees: &[Callee], mark: usize) -> Vec<Callee> {
        // Before versions ranked conversions, a call that two user functions fit was ambiguous.
        let ranks_user_functions = self.has(Feature::RankedOverloads) || !self.context.is_strict();
        let count = self.stack.len() - mark;
        let mut best: Vec<Candidate> = Vec::new();
        for &callee in callees {
            let Some(ranks) = self.ranks(callee, mark) else { continue };
            let new = Candidate { callee, ranks };
            let is_ranked = ranks_user_functions || matches!(callee, Callee::Builtin(_));
            let has_same_parameters = |old: &Candidate| {
                (0..count).all(|at| {
                    self.parameter(old.callee, at, mark) == self.parameter(callee, at, mark)
                })
            };
            if best.iter().any(|old| is_ranked && old.beats(&new) || has_same_parameters(old)) {
                continue;
            }
            if is_ranked {
                best.retain(|old| !new.beats(old));
            }
            best.push(new);
        }
        if best.iter().all(|candidate| matches!(candidate.callee, Callee::Builtin(_))) {
            let plainest = best.iter().map(|candidate| self.plainness(candidate, mark)).max();
            best.retain(|candidate| Some(self.plainness(candidate, mark)) == plainest);
        }
        best.iter().map(|candidate| candidate.callee).collect()
    }

    /// Decides between built-ins that fit equally: by the arguments that need no conversion, and
    /// then by the parameters of 32 bits. So 64-bit overloads do not make `max(u, 0)` ambiguous.
    fn plainness(&self, candidate: &Candidate, mark: usize) -> (usize, usize) {
        let exact = candidate.ranks.iter().filter(|&&rank| rank == Rank::Exact);
        let parameters = (0..candidate.ranks.len())
            .map(|position| self.parameter(candidate.callee, position, mark).0);
        (exact.count(), parameters.filter(|&ty| !has_explicit_width(ty)).count())
    }

    /// The error for a call that none of `candidates` fits, or several do. It lists the nearest.
    #[cold]
    pub(super) fn no_overload(
        &self,
        function: Identifier,
        mark: usize,
        predicate: &str,
        candidates: &[Callee],
    ) -> Diagnostic {
        const SHOWN: usize = 8;
        let name = &self.shader[function.name];
        let given = self.shader.type_list(self.argument_types(mark));
        let mut error =
            self.name_error(function.name, function.span, &format!("{predicate} ({given})"));
        error = error.with_code(codes::NO_OVERLOAD);
        let signatures = self.signatures_by_fit(candidates, mark);
        for types in signatures.iter().take(SHOWN) {
            let types = self.shader.type_list(types.iter().copied());
            error = error.with_note(format!("candidate: {name}({types})"));
        }
        if signatures.len() > SHOWN {
            error = error.with_note(format!("and {} more", signatures.len() - SHOWN));
        }
        if let Some(nearest) = signatures.first() {
            for (&wanted, &argument) in nearest.iter().zip(&self.stack[mark..]).take(SHOWN) {
                error = self.with_conversion_advice(error, argument, wanted);
                error = self.with_swizzle_advice(error, argument, wanted);
            }
        }
        error
    }

    /// The parameter types of each of `candidates`, those nearest to the arguments first.
    fn signatures_by_fit(&self, candidates: &[Callee], mark: usize) -> Vec<Vec<Type>> {
        let mut signatures = Vec::new();
        for &callee in candidates {
            let mut types = Vec::new();
            for position in 0..self.parameter_count(callee) {
                types.push(self.parameter(callee, position, mark).0);
            }
            signatures.push(types);
        }
        tiny_sort::stable::sort_by_key(&mut signatures, |types| {
            let has_other_count = types.len() != self.stack.len() - mark;
            let pairs = types.iter().zip(self.argument_types(mark));
            (has_other_count, pairs.filter(|&(&wanted, given)| wanted != given).count())
        });
        signatures.dedup();
        signatures
    }
}

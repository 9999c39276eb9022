//! Which function a call means (GLSL 4.60, 6.1).

use super::Parser;
use super::conversion::{Rank, rank};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Feature;
use crate::tree::{Direction, FunctionId, Name, Overload, Type, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Callee {
    User(FunctionId),
    Builtin(Overload),
}

impl Parser<'_> {
    /// The word whose built-ins a call of `name` can mean. Before GLSL 1.30, a user's function
    /// hides them all.
    #[inline]
    fn word_with_builtins(&self, name: Name, is_declared: bool) -> Option<&'static Word> {
        name.word().filter(|_| !is_declared || self.at_least(100, 130))
    }

    #[inline]
    pub(super) fn exact_callee(
        &self,
        name: Name,
        is_declared: bool,
        mark: usize,
    ) -> Option<Callee> {
        if is_declared
            && let Some(function) =
                self.buffers.overloads.find(self.shader, name, self.argument_types(mark))
        {
            return Some(Callee::User(function));
        }
        for overload in self.word_with_builtins(name, is_declared)?.overloads() {
            if overload.takes(self.argument_types(mark)) && self.allows(overload.availability()) {
                return Some(Callee::Builtin(overload));
            }
        }
        None
    }

    fn parameters_of(&self, callee: Callee) -> Vec<(Type, Direction)> {
        match callee {
            Callee::Builtin(overload) => {
                overload.parameters().iter().map(|it| (it.ty, it.direction)).collect()
            }
            Callee::User(function) => {
                let parameters = self.shader[function]
                    .parameters
                    .iter()
                    .map(|&parameter| &self.shader[parameter]);
                parameters.map(|it| (it.ty, it.storage.direction())).collect()
            }
        }
    }

    /// How well each argument fits, if all do.
    pub(super) fn ranks(&self, callee: Callee, mark: usize) -> Option<Vec<Rank>> {
        let count = match callee {
            Callee::Builtin(overload) => overload.parameters().len(),
            Callee::User(function) => self.shader[function].parameters.len(),
        };
        if count != self.buffers.stack.len() - mark {
            return None;
        }
        let fit = |((wanted, direction), given): ((Type, Direction), Type)| {
            let (from, to) =
                if direction == Direction::Out { (wanted, given) } else { (given, wanted) };
            rank(from, to).filter(|_| {
                self.converts(from, to) && (direction != Direction::InOut || from == to)
            })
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
        for (callee, ranks) in
            candidates.filter_map(|callee| Some((callee, self.ranks(callee, mark)?)))
        {
            let compares = is_ranked || matches!(callee, Callee::Builtin(_));
            let is_twin = |other: Callee| self.parameters_of(other) == self.parameters_of(callee);
            if !fitting
                .iter()
                .any(|(other, theirs)| compares && beats(theirs, &ranks) || is_twin(*other))
            {
                fitting.retain(|(_, theirs)| !(compares && beats(&ranks, theirs)));
                fitting.push((callee, ranks));
            }
        }
        fitting.into_iter().map(|(callee, _)| callee).collect()
    }

    pub(super) fn inexact_callee(
        &mut self,
        name: Name,
        at: Span,
        is_declared: bool,
        mark: usize,
    ) -> Result<Callee> {
        let builtins =
            self.word_with_builtins(name, is_declared).into_iter().flat_map(Word::overloads);
        let available =
            builtins.clone().filter(|it| self.allows(it.availability())).map(Callee::Builtin);
        let similar =
            self.buffers.overloads.find_similar(self.shader, name, self.argument_types(mark));
        let candidates: Vec<Callee> = similar
            .into_iter()
            .filter(|_| is_declared)
            .map(Callee::User)
            .chain(available.clone())
            .collect();
        // A built-in of another version that fits as it is comes before one that needs a forgiven
        // conversion.
        let foreign = self.nearest_foreign_builtin(builtins, mark);
        let is_exact = foreign.is_some_and(|it| it.takes(self.argument_types(mark)));
        let foreign = foreign.filter(|_| is_exact || candidates.is_empty() && !is_declared);
        let is_legal = |callee: Callee| {
            self.parameters_of(callee)
                .into_iter()
                .zip(self.argument_types(mark))
                .all(|((to, _), from)| self.has_conversion(from, to))
        };
        match (&self.best(candidates.iter().copied(), mark)[..], foreign) {
            (&[callee], _)
                if !is_exact || matches!(callee, Callee::User(_)) || is_legal(callee) =>
            {
                Ok(callee)
            }
            (&[] | &[_], Some(overload)) => {
                self.admit_builtin(overload, at).map(|()| Callee::Builtin(overload))
            }
            (&[], None)
                if !is_declared
                    && name.word().is_none_or(|word| word.overloads().next().is_none()) =>
            {
                Err(self.undeclared(name, at, "is not a declared function"))
            }
            (&[] | &[_], None) => {
                let declared = self
                    .shader
                    .function_ids()
                    .filter(|&function| self.shader[function].name == name);
                let all: Vec<Callee> = declared.map(Callee::User).chain(available).collect();
                Err(self.no_overload(name, at, mark, "has no overload for", &all))
            }
            (best, _) => Err(self.no_overload(
                name,
                at,
                mark,
                "has several overloads that equally fit",
                best,
            )),
        }
    }

    /// The built-in that the call would mean in another dialect.
    fn nearest_foreign_builtin(
        &self,
        builtins: impl Iterator<Item = Overload>,
        mark: usize,
    ) -> Option<Overload> {
        let stage = self.dialect().stage;
        let version = self.dialect().version;
        let mut foreign: Vec<Overload> =
            builtins.filter(|it| !self.allows(it.availability())).collect();
        foreign.sort_by_key(|it| {
            (
                !it.availability().suits_stage(stage),
                it.availability().extensions_for(version).next().is_none(),
            )
        });
        match self.best(foreign.into_iter().map(Callee::Builtin), mark)[..] {
            [Callee::Builtin(overload), ..] => Some(overload),
            _ => None,
        }
    }

    #[cold]
    pub(super) fn no_overload(
        &self,
        name: Name,
        at: Span,
        mark: usize,
        predicate: &str,
        candidates: &[Callee],
    ) -> Diagnostic {
        const SHOWN: usize = 8;
        let given = self.shader.type_list(self.argument_types(mark));
        let mut signatures: Vec<Vec<Type>> = candidates
            .iter()
            .map(|&it| self.parameters_of(it).into_iter().map(|(ty, _)| ty).collect())
            .collect();
        signatures.sort_by_key(|types| {
            let misfits = types
                .iter()
                .zip(self.argument_types(mark))
                .filter(|&(&wanted, given)| wanted != given)
                .count();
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
        nearest.take(SHOWN).fold(error, |error, (&wanted, &argument)| {
            self.with_conversion_advice(error, argument, wanted)
        })
    }
}

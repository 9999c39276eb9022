//! What has been declared, under which names, and what an expression may touch.

use super::types::Type;
use super::{Generator, Trust};

/// Few, so that they hide each other.
const PLAIN: &[&str] = &["a", "b", "c", "i", "t", "x"];
/// The words of other languages, and names like those that the writers make.
const AWKWARD: &[&str] = &[
    "let", "var", "fn", "loop", "array", "select", "f32", "kernel", "device", "float4", "lerp",
    "register", "metal", "a_1", "a1", "t_", "_ua", "_e1", "_", "cf_t", "cf_x", "cf_1", "main_",
    "main_1", "local", "param", "Self",
];
/// Built-in functions, which the passes may want to call all the same.
const BUILTINS: &[&str] =
    &["clamp", "min", "max", "abs", "sign", "floor", "mod", "all", "dot", "mix"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Constant,
    ReadOnly,
    Free,
    /// It may be written, but nothing says that it has been.
    Unwritten,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub access: Access,
    /// Its bit in [`Effects`].
    pub bit: u128,
    /// For a loop's counter, what it stays below.
    pub bound: Option<usize>,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub result: Option<Type>,
    /// Each parameter's type, and whether it is copied in and copied out.
    pub parameters: Vec<(Type, bool, bool)>,
    /// Those on globals.
    pub effects: Effects,
    /// The fuel of its body, which a driver compiles again for each call.
    pub size: i32,
}

#[derive(Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub structs: Vec<Type>,
}

/// Sets of variables.
#[derive(Clone, Copy, Default)]
pub struct Effects {
    pub reads: u128,
    pub writes: u128,
}

impl Effects {
    pub fn reading(reads: u128) -> Self {
        Self { reads, writes: 0 }
    }

    pub fn writing(writes: u128) -> Self {
        Self { reads: 0, writes }
    }

    pub fn and(self, other: Self) -> Self {
        Self { reads: self.reads | other.reads, writes: self.writes | other.writes }
    }

    /// Whether it matters which comes first.
    pub fn races(self, other: Self) -> bool {
        self.writes & (other.reads | other.writes) != 0 || self.reads & other.writes != 0
    }
}

impl Generator {
    fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.scopes.iter().rev().flat_map(|scope| &scope.variables)
    }

    /// Whether a variable hides the function called `name`.
    pub(super) fn is_hidden(&self, name: &str) -> bool {
        self.variables().any(|it| it.name == name)
    }

    /// One of the variables that nothing hides and that are `wanted`.
    pub(super) fn variable(
        &mut self,
        wanted: impl Fn(&Self, &Variable) -> bool,
    ) -> Option<Variable> {
        let is_first = |&(at, it): &(usize, &Variable)| {
            !self.variables().take(at).any(|inner| inner.name == it.name)
        };
        let found =
            self.variables().enumerate().filter(|(_, it)| wanted(self, it)).filter(is_first);
        self.rng.choice(Vec::from_iter(found.map(|(_, it)| it.clone())))
    }

    pub(super) fn may_read(&self, variable: &Variable) -> bool {
        match variable.access {
            Access::Constant => true,
            Access::Unwritten => false,
            _ => !self.is_constant && !self.unordered.races(Effects::reading(variable.bit)),
        }
    }

    pub(super) fn may_write(&self, variable: &Variable) -> bool {
        variable.access == Access::Free
            && !self.is_constant
            && !self.unordered.races(Effects::writing(variable.bit))
    }

    /// A name that is not `taken`.
    pub(super) fn name_besides(
        &mut self,
        may_be_builtin: bool,
        taken: impl Fn(&Self, &str) -> bool,
    ) -> String {
        let names = self.pick(&[
            PLAIN,
            PLAIN,
            PLAIN,
            AWKWARD,
            AWKWARD,
            if may_be_builtin { BUILTINS } else { PLAIN },
        ]);
        let mut name = String::from(self.pick(names));
        while taken(self, &name) {
            name.push('q');
        }
        name
    }

    /// A name that the innermost scope lacks.
    pub(super) fn new_name(&mut self) -> String {
        let is_local = self.scopes.len() > 1;
        self.name_besides(is_local, |this, name| {
            this.scopes.last().unwrap().variables.iter().any(|it| it.name == name)
        })
    }

    pub(super) fn declare(&mut self, name: &str, ty: &Type, access: Access) {
        let bit = 1 << (self.variables().count() % 128);
        let variable = Variable { name: name.into(), ty: ty.clone(), access, bit, bound: None };
        self.scopes.last_mut().unwrap().variables.push(variable);
    }

    pub(super) fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = work(self);
        self.scopes.pop();
        result
    }

    /// Does `work`, which may run before or after `other`. Returns its effects too.
    pub(super) fn beside<T>(
        &mut self,
        other: Effects,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, Effects) {
        let unordered = self.unordered;
        let earlier = std::mem::take(&mut self.effects);
        if self.trust == Trust::Little {
            self.unordered = unordered.and(other);
        }
        let result = work(self);
        let own = self.effects;
        (self.unordered, self.effects) = (unordered, earlier.and(own));
        (result, own)
    }
}

//! Overloads that stand for more than their declared types.
//!
//! A parameter may be declared as any cooperative matrix, tensor layout, tensor view or array. And
//! a function that is declared for vectors of every size takes long vectors too.

use super::Overload;
use crate::tree::Type;

impl Overload {
    /// The type that `declared`, which is that of a parameter or of the result, has in a call with
    /// `arguments`. Where `declared` stands for many types, that is the last argument of them.
    fn instantiate(self, declared: Type, arguments: impl Iterator<Item = Type>) -> Type {
        let mut instance = declared;
        for argument in arguments.take(self.parameters().len()) {
            if declared.stands_for(argument) {
                instance = argument;
            } else if argument.is_long_vector() && self.row().takes_long_vectors {
                return declared.lengthened_like(argument);
            }
        }
        instance
    }

    /// The type that the argument at `position` among `arguments` must be converted to.
    pub(crate) fn parameter_for(
        self,
        position: usize,
        arguments: impl Iterator<Item = Type> + Clone,
    ) -> Option<Type> {
        let given = arguments.clone().nth(position);
        let Some(declared) = self.parameters().get(position).map(|parameter| parameter.ty) else {
            return given.filter(|&extra| self.is_variadic() && self.takes_extra(extra));
        };
        match given {
            Some(given) if declared.stands_for(given) => Some(given),
            _ if self.row().takes_long_vectors => Some(self.instantiate(declared, arguments)),
            _ => Some(declared),
        }
    }

    /// A function that has a callback passes its extra arguments on. The others print them.
    fn takes_extra(self, extra: Type) -> bool {
        let has_callback = self.parameters().iter().any(|it| it.ty == Type::FUNCTION);
        extra.is_scalar() || extra.is_vector() || has_callback && extra != Type::VOID
    }

    /// What a call with `arguments` returns.
    #[inline]
    pub(crate) fn result_for(self, arguments: impl Iterator<Item = Type>) -> Type {
        let declared = self.result();
        let is_generic = self.row().takes_long_vectors || !declared.is_numeric();
        if is_generic { self.instantiate(declared, arguments) } else { declared }
    }

    /// Whether it accepts `arguments` without a conversion.
    #[inline]
    pub(crate) fn accepts_generically(self, arguments: impl Iterator<Item = Type> + Clone) -> bool {
        let mut given = arguments.clone().enumerate();
        self.accepts(arguments.clone())
            || arguments.clone().count() >= self.parameters().len()
                && given.all(|(at, ty)| self.parameter_for(at, arguments.clone()) == Some(ty))
    }
}

//! Initialisers, and the lists in braces among them.

use super::{Checker, error, forbid};
use crate::diagnostic::{Result, Severity, Span};
use crate::dialect::Feature;
use crate::tree::{Holds, Known, Length, NodeId, Op, Qualifiers, Storage, Type, Variable, typing};

impl Checker<'_> {
    /// Checks and converts the initialiser of `variable`, which gets from it the sizes that it
    /// lacks and, if it is a constant, its value.
    pub fn initialize(&mut self, variable: &mut Variable, value: NodeId) -> Result<NodeId> {
        let span = self.shader.span(value);
        if !variable.ty.is_numeric() {
            variable.ty = self.sized_like(variable.ty, self.shader.ty(value));
            let is_plain = typing::is_plain_data(&self.shader.types, variable.ty);
            forbid(!is_plain, span, "a variable of this type cannot be initialised")?;
            self.check_value_type(variable.ty, span)?;
        }
        let value = self.convert_or_fail(value, variable.ty, "the initialiser")?;
        let is_const = variable.qualifiers.contains(Qualifiers::CONST);
        match variable.storage {
            Storage::Local | Storage::Global if is_const => {
                self.initialize_constant(variable, value, span)?
            }
            Storage::Local => {}
            Storage::Global => self.check_global_initializer(value)?,
            Storage::Uniform => {
                self.require(Feature::UniformInitializers, span)?;
                let message = "a uniform's initialiser must be a constant expression";
                forbid(self.known_value(value).is_none(), span, message)?;
            }
            Storage::Shared if self.null_initializer == Some(value) => {}
            Storage::Extended(_)
            | Storage::Parameter(_)
            | Storage::In
            | Storage::Out
            | Storage::InOut
            | Storage::Buffer
            | Storage::Shared => {
                let predicate = "gets its value elsewhere, and cannot be initialised";
                return Err(self.name_error(variable.name, span, predicate));
            }
        }
        Ok(value)
    }

    fn initialize_constant(
        &mut self,
        variable: &mut Variable,
        value: NodeId,
        span: Span,
    ) -> Result<()> {
        variable.known = self.known(value);
        let may_be_computed =
            variable.storage == Storage::Local && self.has(Feature::ComputedConst);
        if variable.known != Known::Nothing || may_be_computed || self.is_unfoldable_constant(value)
        {
            return Ok(());
        }
        self.context.forgive(error(span, "a constant's initialiser must be a constant expression"))
    }

    /// Whether `value` is a constant expression of a type whose values the tree cannot hold.
    fn is_unfoldable_constant(&self, value: NodeId) -> bool {
        let rare = Holds::SPECIALIZED | Holds::LONG_VECTOR | Holds::REFERENCE;
        let is_rare = |ty| self.shader.types.holds(ty).intersects(rare);
        let is_given = |variable: &Variable| {
            variable.storage == Storage::Global && variable.qualifiers.contains(Qualifiers::CONST)
        };
        self.shader.descendants(value).any(|node| is_rare(self.shader.ty(node)))
            && self.shader.is_computed_from(value, is_given)
    }

    fn check_global_initializer(&mut self, value: NodeId) -> Result<()> {
        if self.known_value(value).is_some() || self.has(Feature::ComputedGlobals) {
            return Ok(());
        }
        let message = "a global's initialiser must be a constant expression";
        let fault = error(self.shader.span(value), message);
        // Browsers accept this in WebGL 1, where many pages rely on it.
        if self.follows_appendix_a() && self.only_reads_globals(value) {
            self.report(fault.with_severity(Severity::Warning));
            return Ok(());
        }
        self.context.forgive(fault)
    }

    fn only_reads_globals(&self, value: NodeId) -> bool {
        self.shader.descendants(value).all(|node| match self.shader.op(node) {
            Op::Symbol(variable) => {
                matches!(self.shader[variable].storage, Storage::Uniform | Storage::Global)
            }
            Op::Builtin(overload) => overload.function().is_constant(),
            Op::Unary(op) => op.step().is_none(),
            Op::Call(_) | Op::Assign(_) => false,
            _ => true,
        })
    }

    /// `{}`, which is a zero of `ty`.
    pub fn null_initializer(&mut self, ty: Type, span: Span) -> Result<NodeId> {
        self.require(Feature::NullInitializers, span)?;
        let holds = self.shader.types.holds(ty);
        if !typing::is_plain_data(&self.shader.types, ty) || holds.contains(Holds::REFERENCE) {
            return Err(self.type_error(ty, span, "has no null value"));
        }
        let zero = if holds.intersects(Holds::SPECIALIZED | Holds::LONG_VECTOR) {
            self.shader.add_node(Op::Construct, ty, span, &[])
        } else {
            self.count_folding_work(ty, span)?;
            let mut values = Vec::new();
            self.shader.types.push_zeros(ty, &mut values).expect("the type has constants");
            let id = self.shader.add_values(&values);
            self.shader.add_node(Op::Constant(id), ty, span, &[])
        };
        self.null_initializer = Some(zero);
        Ok(zero)
    }

    /// The type of the next item in a list for `ty`, whose earlier items are above `mark`.
    pub fn next_item_type(&self, ty: Type, span: Span, mark: usize) -> Result<Type> {
        let wanted = self.part_type(ty, self.mark() - mark);
        wanted.ok_or_else(|| self.type_error(ty, span, "has no place for this item"))
    }

    pub fn list_item(&mut self, item: NodeId, wanted: Type) -> Result<NodeId> {
        let wanted = self.sized_like(wanted, self.shader.ty(item));
        self.convert_or_fail(item, wanted, "this item")
    }

    /// Checks the number of items above `mark`, where a constructor would be more lenient.
    pub fn check_list_length(&self, ty: Type, span: Span, mark: usize) -> Result<()> {
        let given = Length::Fixed((self.mark() - mark) as u32);
        let fits = self.shader.types.element(ty).is_some_and(|(_, length)| length == given);
        let message = "this list needs one item for each component or column";
        forbid((ty.is_numeric() || ty.template().is_some()) && !fits, span, message)
    }
}

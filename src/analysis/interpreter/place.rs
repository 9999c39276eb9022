//! Reading and writing the part of a variable that swizzles, indices and fields select.

use super::{Host, Interpreter, Plan, RUNTIME_LENGTH, Reference, Step, size_of};
use crate::analysis::Analysis;
use crate::analysis::lattice::{BoundedLattice, Lattice};
use crate::tree::{
    ConstantId, Known, NodeId, Op, Precision, Storage, Swizzle, Type, TypeKind, VariableId,
};

#[derive(Clone, Copy)]
enum Source {
    Memory,
    /// A value that is no variable's.
    Stack,
    Constant(ConstantId, Type),
    Input(VariableId),
    /// Behind a buffer reference, if its address is known.
    Referenced(Option<Reference>),
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
enum Certainty {
    Exact,
    /// Somewhere in the range, since an index is not known.
    Somewhere,
    /// The same, and what is read or written there is top.
    Lost,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    source: Source,
    start: usize,
    size: usize,
    swizzle: Option<Swizzle>,
    certainty: Certainty,
}

impl Place {
    #[inline]
    const fn new(source: Source, start: usize, size: usize) -> Self {
        Self { source, start, size, swizzle: None, certainty: Certainty::Exact }
    }

    #[inline]
    fn cell(&self, component: usize) -> usize {
        self.start.saturating_add(
            self.swizzle.map_or(component, |swizzle| swizzle.get(component as u32).into()),
        )
    }

    #[inline]
    fn part(self, offset: usize, size: usize) -> Self {
        if self.certainty == Certainty::Exact {
            Self::new(self.source, self.cell(offset), size)
        } else {
            self
        }
    }
}

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    #[inline]
    pub(super) fn variable(&self, id: VariableId) -> Place {
        if let Some((start, size)) = self.plan.slot(self.shader, id) {
            return Place::new(Source::Memory, start, size);
        }
        let variable = &self.shader[id];
        let source = match (variable.known, variable.storage) {
            (Known::Constant(values), _) => Source::Constant(values, variable.ty),
            (Known::Specialized(values), _) if H::IS_RUN => Source::Constant(values, variable.ty),
            (Known::Specialized(_), _) | (_, Storage::In | Storage::Uniform) => Source::Input(id),
            _ => Source::Unknown,
        };
        Place::new(source, 0, size_of(&self.shader.types, variable.ty))
    }

    /// Evaluates the indices in `node`. If it selects from a value, that is left on the stack.
    pub(super) fn place(&mut self, node: NodeId) -> Step<Place> {
        let op = self.shader.op(node);
        let mark = self.stack.len();
        let base = match op {
            Op::Symbol(variable) => return Ok(self.variable(variable)),
            Op::Constant(values) => {
                return Ok(Place::new(
                    Source::Constant(values, self.shader.ty(node)),
                    0,
                    self.size(node),
                ));
            }
            _ if op.is_selection() => self.shader.children(node)[0],
            _ => {
                return self
                    .evaluate(node)
                    .map(|()| Place::new(Source::Stack, mark, self.size(node)));
            }
        };
        self.descend()?;
        let whole = if self.shader.ty(base).is_reference() {
            self.referent(base)
        } else {
            self.place(base)
        }?;
        let place =
            if op == Op::Index { self.element(node, whole) } else { self.member(node, whole) };
        self.depth -= 1;
        place
    }

    /// The block that the value of `reference` points to.
    fn referent(&mut self, reference: NodeId) -> Step<Place> {
        let fact = self.scalar(reference)?;
        let block = self.shader.ty(reference).struct_id().expect("a reference has a block");
        let known =
            self.rules.value(fact).map(|address| Reference { address: address.bits(), block });
        let source = if H::IS_RUN { Source::Referenced(known) } else { Source::Unknown };
        Ok(Place::new(source, 0, size_of(&self.shader.types, Type::of_struct(block))))
    }

    fn member(&mut self, node: NodeId, whole: Place) -> Step<Place> {
        match self.shader.op(node) {
            Op::Field(field) => {
                let offset = self.shader.types.components_before(
                    self.shader.ty(self.shader.children(node)[0]),
                    field as usize,
                );
                Ok(whole.part(offset.try_into().unwrap_or(usize::MAX), self.size(node)))
            }
            Op::Swizzle(outer) => Ok(Place { swizzle: Some(outer.after(whole.swizzle)), ..whole }),
            _ => Ok(whole),
        }
    }

    fn element(&mut self, node: NodeId, whole: Place) -> Step<Place> {
        let [base, index] = self.shader.operands(node);
        let fact = self.scalar(index)?;
        let length = self.shader.types.length(self.shader.ty(base)).unwrap_or(RUNTIME_LENGTH);
        let known = self.shader.integer(index).or_else(|| self.rules.value(fact)?.integer());
        let size = self.size(node);
        Ok(match known {
            Some(at) if (0..length.into()).contains(&at) => {
                whole.part(size.saturating_mul(at as usize), size)
            }
            _ if H::IS_RUN || self.rules.diverges(fact) => {
                Place { certainty: Certainty::Lost, ..whole }
            }
            _ if whole.certainty == Certainty::Exact => {
                Place { certainty: Certainty::Somewhere, ..whole }
            }
            _ => whole,
        })
    }

    #[inline]
    fn fact_at(&mut self, source: Source, cell: usize) -> A::Fact {
        match source {
            Source::Memory => self.state.get(cell),
            Source::Stack => self.stack[cell],
            Source::Constant(values, ty) => {
                self.rules.constant(self.shader.values(values, ty)[cell])
            }
            Source::Input(variable) => self.input(variable, cell),
            Source::Referenced(Some(reference)) => {
                self.host.load_referenced(reference, cell, &self.state).unwrap_or_else(A::Fact::top)
            }
            Source::Referenced(None) | Source::Unknown => A::Fact::top(),
        }
    }

    /// Pushes the `count` components at `place`.
    #[inline]
    pub(super) fn load(&mut self, place: &Place, count: usize) -> Step {
        let fact = match (place.certainty, place.source) {
            (Certainty::Lost, _) | (_, Source::Unknown) => A::Fact::top(),
            (_, Source::Input(variable)) if !H::IS_RUN => self.input(variable, 0),
            // Going through a large table at each lookup would take quadratic time.
            (Certainty::Somewhere, _) if place.size > Plan::LARGEST_ANALYZED => A::Fact::top(),
            (Certainty::Somewhere, source) => {
                self.spend(place.size)?;
                let cells = place.start..place.start + place.size;
                cells.fold(A::Fact::bottom(), |all, cell| all.join(&self.fact_at(source, cell)))
            }
            (Certainty::Exact, source) => {
                self.spend(count)?;
                for component in 0..count {
                    let fact = self.fact_at(source, place.cell(component));
                    self.stack.push(fact);
                }
                return Ok(());
            }
        };
        self.push(fact, count)
    }

    /// Writes the `count` components that lie on the stack from `value` on.
    #[inline]
    pub(super) fn store(&mut self, place: &Place, value: usize, count: usize) -> Step {
        let is_lost = self.state.is_divergent || place.certainty == Certainty::Lost;
        if let Source::Referenced(reference) = place.source {
            let reference = reference.filter(|_| place.certainty == Certainty::Exact);
            for (component, &fact) in self.stack[value..value + count].iter().enumerate() {
                let fact = if is_lost { A::Fact::top() } else { self.rules.stored(fact) };
                self.host.store_referenced(reference, place.cell(component), fact, &mut self.state);
            }
            return self.spend(count);
        }
        let Source::Memory = place.source else { return Ok(()) };
        let facts = self.stack[value..value + count].iter();
        let facts =
            facts.map(|&fact| if is_lost { A::Fact::top() } else { self.rules.stored(fact) });
        if place.certainty == Certainty::Exact {
            facts
                .enumerate()
                .for_each(|(component, fact)| self.state.set(place.cell(component), fact));
            return Ok(());
        }
        let any = facts.fold(A::Fact::bottom(), |all, fact| all.join(&fact));
        (place.start..place.start + place.size)
            .for_each(|cell| self.state.set(cell, self.state.get(cell).join(&any)));
        self.spend(place.size)
    }

    /// Makes `variable` hold `fact` throughout.
    pub(super) fn fill(&mut self, variable: VariableId, fact: A::Fact) -> Step {
        let Some((start, size)) = self.plan.slot(self.shader, variable) else { return Ok(()) };
        (start..start + size).for_each(|cell| self.state.set(cell, fact));
        self.spend(size)
    }

    /// Narrows the value of `ty` that lies on the stack from `at` on, and returns where it ends.
    #[inline]
    pub(super) fn narrow(&mut self, at: usize, ty: Type, precision: Precision) -> usize {
        let Some(scalar) = ty.scalar() else { return self.narrow_aggregate(at, ty, precision) };
        let end = at + ty.components() as usize;
        self.stack[at..end]
            .iter_mut()
            .for_each(|fact| *fact = self.rules.narrow(*fact, scalar, precision));
        end
    }

    fn narrow_aggregate(&mut self, at: usize, ty: Type, precision: Precision) -> usize {
        let types = &self.shader.types;
        match types.kind(ty) {
            TypeKind::Array(element, length) => (0..length.get().unwrap_or(RUNTIME_LENGTH))
                .fold(at, |at, _| self.narrow(at, element, precision)),
            TypeKind::Struct(id) => {
                types[id].fields.iter().fold(at, |at, it| self.narrow(at, it.ty, it.precision))
            }
            _ => at + size_of(types, ty),
        }
    }
}

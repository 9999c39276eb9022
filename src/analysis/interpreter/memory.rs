//! Reading and writing the facts of variables and of their parts.

use super::region::{Certainty, Region, Source};
use super::{Host, Interpreter, Plan, RUNTIME_LENGTH, Step, size_of};
use crate::analysis::Analysis;
use crate::analysis::lattice::{BoundedLattice, Lattice};
use crate::tree::{NodeId, Precision, Type, TypeKind, Value, VariableId};

impl<A: Analysis, H: Host<A::Fact>> Interpreter<'_, A, H> {
    #[inline]
    pub(super) fn variable(&self, id: VariableId) -> Region {
        Region::of_variable(self.shader, self.plan, id)
    }

    /// Evaluates the indices in `node`. If it selects from a temporary, that is left on the stack.
    pub(super) fn region(&mut self, node: NodeId) -> Step<Region> {
        if let Some(region) = Region::of_name(self.shader, self.plan, node) {
            return Ok(region);
        }
        if self.shader.op(node).is_selection() {
            return self.select(node);
        }
        let start = self.stack.len();
        self.evaluate(node)?;
        Ok(Region::new(Source::Stack, start, self.size(node)))
    }

    fn select(&mut self, node: NodeId) -> Step<Region> {
        let shader = self.shader;
        let operands = shader.children(node);
        let base = operands[0];
        self.budget.descend()?;
        let whole = if shader.ty(base).is_reference() {
            let fact = self.scalar(base)?;
            Region::of_referent(shader, self.plan, base, self.rules.value(fact).map(Value::bits))
        } else {
            self.region(base)?
        };
        let part = if let &[_, index] = operands {
            let fact = self.scalar(index)?;
            let value = self.integer(fact);
            let part = whole.element(shader, node, value, H::IS_RUN || self.rules.diverges(fact));
            if const { H::IS_RUN } && part.certainty != whole.certainty {
                self.lose_to(value.and_then(|_| self.host.out_of_range(node)).unwrap_or(fact));
            }
            part
        } else {
            whole.member(shader, node)
        };
        self.budget.ascend();
        Ok(part)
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
                self.host.load_referenced(reference, cell, &self.state).unwrap_or(A::Fact::top())
            }
            Source::Referenced(None) | Source::Unknown => A::Fact::top(),
        }
    }

    /// Pushes the `count` components of `region`.
    pub(super) fn load(&mut self, region: &Region, count: usize) -> Step {
        let fact = match (region.certainty, region.source) {
            (Certainty::Lost, _) => self.lost,
            (_, Source::Unknown) => A::Fact::top(),
            (_, Source::Input(variable)) if !H::IS_RUN => self.input(variable, 0),
            // Going through a large table at each lookup would take quadratic time.
            (Certainty::Somewhere, _) if region.size > Plan::LARGEST_ANALYZED => A::Fact::top(),
            (Certainty::Somewhere, source) => {
                self.budget.spend(region.size)?;
                let mut any = A::Fact::bottom();
                for cell in region.start..region.start + region.size {
                    any = any.join(&self.fact_at(source, cell));
                }
                any
            }
            (Certainty::Exact, source) => {
                self.budget.make_room(self.stack.len(), count)?;
                for component in 0..count {
                    let fact = self.fact_at(source, region.cell(component));
                    self.stack.push(fact);
                }
                return Ok(());
            }
        };
        self.push(fact, count)
    }

    /// Writes to `region`, on behalf of `node`, the `count` components that start at `value` on the
    /// stack.
    #[inline]
    pub(super) fn store(
        &mut self,
        node: NodeId,
        region: &Region,
        value: usize,
        count: usize,
    ) -> Step {
        let is_in_memory = H::IS_RUN && matches!(region.source, Source::Memory);
        if is_in_memory
            && region.certainty == Certainty::Exact
            && !self.state.is_divergent
            && let Some(cells) = self.state.cells_mut(region.start, region.size)
        {
            for (component, &fact) in self.stack[value..][..count].iter().enumerate() {
                cells[region.offset(component)] = self.rules.stored(fact);
            }
        } else {
            self.store_by_cell(region, value, count)?;
        }
        if is_in_memory {
            self.host.observe_store(node, region.start, &self.state);
        }
        Ok(())
    }

    #[inline(never)]
    fn store_by_cell(&mut self, region: &Region, value: usize, count: usize) -> Step {
        let is_exact = region.certainty == Certainty::Exact;
        let is_lost = self.state.is_divergent || region.certainty == Certainty::Lost;
        let stored = |fact| if is_lost { self.lost } else { self.rules.stored(fact) };
        match region.source {
            Source::Memory if is_exact => {
                for component in 0..count {
                    self.state.set(region.cell(component), stored(self.stack[value + component]));
                }
                Ok(())
            }
            // Each cell either keeps its old fact or gets any of the new ones.
            Source::Memory => {
                let mut any = A::Fact::bottom();
                for component in 0..count {
                    any = any.join(&stored(self.stack[value + component]));
                }
                for cell in region.start..region.start + region.size {
                    self.state.set(cell, self.state.get(cell).join(&any));
                }
                self.budget.spend(region.size)
            }
            Source::Referenced(reference) if const { H::IS_RUN } => {
                let reference = if is_exact { reference } else { None };
                for component in 0..count {
                    let cell = region.cell(component);
                    let fact = stored(self.stack[value + component]);
                    self.host.store_referenced(reference, cell, fact, &mut self.state);
                }
                self.budget.spend(count)
            }
            _ => Ok(()),
        }
    }

    /// Sets every component of `variable` to `fact`.
    pub(super) fn fill(&mut self, variable: VariableId, fact: A::Fact) -> Step {
        let Some(cells) = self.plan.cells(self.shader, variable) else { return Ok(()) };
        let size = cells.end - cells.start;
        for cell in cells {
            self.state.set(cell, fact);
        }
        self.budget.spend(size)
    }

    /// Narrows the value of `ty` that starts at `start` on the stack, and returns where it ends.
    #[inline]
    pub(super) fn narrow(&mut self, start: usize, ty: Type, precision: Precision) -> usize {
        let Some(scalar) = ty.scalar() else { return self.narrow_aggregate(start, ty, precision) };
        let end = start + ty.components() as usize;
        for fact in &mut self.stack[start..end] {
            *fact = self.rules.narrow(*fact, scalar, precision);
        }
        end
    }

    fn narrow_aggregate(&mut self, start: usize, ty: Type, precision: Precision) -> usize {
        let types = &self.shader.types;
        let mut end = start;
        match types.kind(ty) {
            TypeKind::Array(element, length) => {
                for _ in 0..length.get().unwrap_or(RUNTIME_LENGTH) {
                    end = self.narrow(end, element, precision);
                }
            }
            TypeKind::Struct(id) => {
                for field in &types[id].fields {
                    end = self.narrow(end, field.ty, field.precision);
                }
            }
            _ => end += size_of(types, ty),
        }
        end
    }
}

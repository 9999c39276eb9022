//! What can be assigned to: selecting from it, loading it and storing it, whatever its [`Form`].

use naga::{BinaryOperator, Expression, Handle, MathFunction, Statement};

use super::builder::{Builder, Typed};
use super::memory::{Form, Lanes};
use crate::tree::{NodeId, Op, Scalar, Storage, Swizzle, Type, Value, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Index {
    Fixed(u32),
    Computed(Handle<Expression>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub pointer: Handle<Expression>,
    /// The type of its value, before `swizzle`.
    pub ty: Type,
    pub form: Form,
    /// Two components or more. No pointer reaches just those.
    swizzle: Option<Swizzle>,
}

impl Place {
    pub fn new(pointer: Handle<Expression>, ty: Type, form: Form) -> Self {
        Self { pointer, ty, form, swizzle: None }
    }
}

/// What an expression stands for before it is read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reference {
    Place(Place),
    Value(Typed),
}

const SCALAR: Form = Form::Vector(Lanes { count: 1, is_array: false });

impl Builder<'_> {
    pub(super) fn temporary(&mut self, ty: Type) -> Place {
        Place::new(self.local(None, ty, None), ty, Form::Plain)
    }

    /// Evaluates the indices in `node`, and nothing that it selects from.
    pub(super) fn reference(&mut self, node: NodeId) -> Reference {
        let shader = self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Symbol(variable), _) => self.variable(variable),
            (Op::Index, &[base, _]) if self.is_array_of_buffers(base) => {
                Reference::Place(self.buffer(node))
            }
            (Op::Index, &[base, index]) => {
                let base = self.reference(base);
                let index = self.index(index);
                self.select_part(base, index)
            }
            (Op::Field(position), &[base]) => {
                let block =
                    shader.symbol(base).filter(|&it| shader[it].storage == Storage::Uniform);
                if let Some(block) = block.filter(|_| shader.ty(node).is_numeric()) {
                    return Reference::Value(self.uniform(block, position));
                }
                if shader.ty(base).is_reference() {
                    self.ty(shader.ty(base));
                }
                let base = self.reference(base);
                self.select_part(base, Index::Fixed(position))
            }
            (Op::Swizzle(swizzle), &[base]) => {
                let base = self.reference(base);
                self.select_swizzle(base, swizzle)
            }
            _ => Reference::Value(self.value(node)),
        }
    }

    /// A member of a uniform block, which is loaded once for all the code that follows in its
    /// block.
    fn uniform(&mut self, block: VariableId, position: u32) -> Typed {
        const MOST_SEARCHED: usize = 32;
        let mut recent = self.body.uniforms.iter().rev().take(MOST_SEARCHED);
        if let Some(&(_, value)) = recent.find(|(member, _)| *member == (block, position)) {
            return value;
        }
        let whole = self.variable(block);
        let member = self.select_part(whole, Index::Fixed(position));
        let value = self.read(member);
        self.body.uniforms.push(((block, position), value));
        value
    }

    /// The place that the l-value `node` names.
    pub(super) fn place(&mut self, node: NodeId) -> Place {
        match self.reference(node) {
            Reference::Place(place) => place,
            Reference::Value(value) => {
                self.refuse("way to write to this");
                self.temporary(value.ty)
            }
        }
    }

    pub(super) fn read(&mut self, reference: Reference) -> Typed {
        match reference {
            Reference::Place(place) => self.load(place),
            Reference::Value(value) => value,
        }
    }

    pub(super) fn index(&mut self, node: NodeId) -> Index {
        if let Some(index) = self.shader.integer(node).and_then(|index| u32::try_from(index).ok()) {
            return Index::Fixed(index);
        }
        let mut index = self.value(node);
        if !matches!(index.ty, Type::INT | Type::UINT) {
            index = self.convert(index, Scalar::Int);
        }
        Index::Computed(self.prevent_const_eval(index).handle)
    }

    fn select_part(&mut self, base: Reference, index: Index) -> Reference {
        match (base, index) {
            (
                Reference::Place(Place { form: Form::Array { is_unrolled: true, .. }, .. }),
                Index::Computed(_),
            )
            | (Reference::Value(_), _) => {
                let value = self.read(base);
                Reference::Value(self.part_at(value, index))
            }
            (Reference::Place(place), _) => Reference::Place(self.part_of_place(place, index)),
        }
    }

    pub(super) fn part_at(&mut self, value: Typed, index: Index) -> Typed {
        match index {
            Index::Fixed(index) => self.part(value, index),
            Index::Computed(index) => {
                let operands = [value, Typed { handle: index, ty: Type::INT }];
                self.add(
                    Expression::Access { base: value.handle, index },
                    self.shader.types.part_type(value.ty, 0),
                    &operands,
                )
            }
        }
    }

    fn select_swizzle(&mut self, base: Reference, swizzle: Swizzle) -> Reference {
        match base {
            Reference::Place(place) if swizzle.size() == 1 => {
                Reference::Place(self.part_of_place(place, Index::Fixed(swizzle.get(0).into())))
            }
            Reference::Place(place) if !place.ty.is_scalar() => {
                Reference::Place(Place { swizzle: Some(swizzle.after(place.swizzle)), ..place })
            }
            _ => {
                let value = self.read(base);
                Reference::Value(self.swizzle(value, swizzle))
            }
        }
    }

    pub(super) fn offset(&mut self, base: Handle<Expression>, index: Index) -> Handle<Expression> {
        let access = match index {
            Index::Fixed(index) => Expression::AccessIndex { base, index },
            Index::Computed(index) => Expression::Access { base, index },
        };
        self.add_pinned(access, Type::VOID).handle
    }

    fn part_of_place(&mut self, place: Place, index: Index) -> Place {
        if place.ty.is_scalar() {
            return place;
        }
        let index = place.swizzle.map_or(index, |swizzle| self.through_swizzle(swizzle, index));
        let position = if let Index::Fixed(position) = index { position } else { 0 };
        let ty = self.shader.types.part_type(place.ty, position);
        let (index, form) = match place.form {
            Form::Plain => (index, Form::Plain),
            Form::Vector(_) => (index, SCALAR),
            Form::Matrix { line, by_rows: false } => (index, Form::Vector(line)),
            Form::Matrix { by_rows: true, .. } => {
                return Place::new(place.pointer, ty, Form::Column(index));
            }
            Form::Column(column) => {
                let row = self.offset(place.pointer, index);
                return Place::new(self.offset(row, column), ty, Form::Plain);
            }
            Form::Array { element, .. } => (index, self.parts[element as usize].1),
            Form::Struct { first } => {
                let (stored_position, form) = self.parts[(first + position) as usize];
                (Index::Fixed(stored_position), form)
            }
        };
        Place::new(self.offset(place.pointer, index), ty, form)
    }

    /// The component of the whole vector that is at `index` in `swizzle`.
    fn through_swizzle(&mut self, swizzle: Swizzle, index: Index) -> Index {
        if let Index::Fixed(position) = index {
            return Index::Fixed(swizzle.get(position & 3).into());
        }
        let components: Vec<Value> =
            swizzle.iter().map(|component| Value::Uint(component.into())).collect();
        let table = self.constant(Type::vector(Scalar::Uint, swizzle.size()), &components);
        Index::Computed(self.part_at(table, index).handle)
    }

    /// A pointer to the one stored scalar of `place`, past any lanes that pad it.
    pub(super) fn scalar_pointer(&mut self, place: Place) -> Handle<Expression> {
        match place.form {
            Form::Vector(lanes) if lanes.count > 1 => self.offset(place.pointer, Index::Fixed(0)),
            _ => place.pointer,
        }
    }

    pub(super) fn load(&mut self, place: Place) -> Typed {
        let whole = match place.form {
            Form::Plain => self.add_pinned(Expression::Load { pointer: place.pointer }, place.ty),
            _ => self.load_reshaped(Place { swizzle: None, ..place }),
        };
        place.swizzle.map_or(whole, |swizzle| self.swizzle(whole, swizzle))
    }

    fn load_reshaped(&mut self, place: Place) -> Typed {
        let ty = place.ty;
        match place.form {
            _ if self.has_failed() => self.placeholder(ty),
            Form::Vector(lanes) if ty.is_scalar() || !lanes.is_array => {
                let (pointer, count) = if ty.is_scalar() {
                    (self.scalar_pointer(place), 1)
                } else {
                    (place.pointer, lanes.count)
                };
                let stored = self
                    .add_pinned(Expression::Load { pointer }, as_stored(ty).resized(count.min(4)));
                let stored = self.truncate(stored, ty.rows());
                if ty.is_bool() { self.convert(stored, Scalar::Bool) } else { stored }
            }
            Form::Matrix { line, by_rows: true } => {
                let rows = self.load(transposed(place, line));
                self.math(MathFunction::Transpose, &[rows], ty)
            }
            Form::Array { is_unrolled: false, .. } => {
                let copy = self.temporary(ty);
                self.for_each_index(self.shader.types.part_count(ty), |this, index| {
                    let from = this.part_of_place(place, index);
                    let to = this.part_of_place(copy, index);
                    let element = this.load(from);
                    this.store(to, element);
                });
                self.load(copy)
            }
            _ => self.compose_each(ty, self.shader.types.part_count(ty), |this, index| {
                let part = this.part_of_place(place, Index::Fixed(index));
                this.load(part)
            }),
        }
    }

    pub(super) fn store(&mut self, place: Place, value: Typed) {
        if place.form == Form::Plain && place.swizzle.is_none() {
            return self.push(Statement::Store { pointer: place.pointer, value: value.handle });
        }
        let store_part = |this: &mut Self, index: Index| {
            let part = this.part_of_place(place, index);
            let value = this.part_at(value, index);
            this.store(part, value);
        };
        match place.form {
            _ if self.has_failed() => {}
            Form::Vector(_) if place.ty.is_scalar() => {
                let value =
                    if place.ty.is_bool() { self.convert(value, Scalar::Uint) } else { value };
                let pointer = self.scalar_pointer(place);
                self.push(Statement::Store { pointer, value: value.handle });
            }
            Form::Matrix { line, by_rows: true } => {
                let rows = transposed(place, line);
                let value = self.math(MathFunction::Transpose, &[value], rows.ty);
                self.store(rows, value);
            }
            Form::Array { .. } => {
                self.for_each_index(self.shader.types.part_count(value.ty), store_part)
            }
            _ => (0..self.shader.types.part_count(value.ty))
                .for_each(|index| store_part(self, Index::Fixed(index))),
        }
    }

    /// A loop that runs `build` for each index below `count`.
    pub(super) fn for_each_index(&mut self, count: u32, build: impl FnOnce(&mut Self, Index)) {
        let counter = self.temporary(Type::UINT);
        let zero = self.uint(0);
        self.store(counter, zero);
        let body = self.nested(|this| {
            let index = this.load(counter);
            let count = this.uint(count);
            let one = this.uint(1);
            let is_inside = this.binary(BinaryOperator::Less, index, count, Type::BOOL);
            this.unless(is_inside, |this| this.push(Statement::Break));
            build(this, Index::Computed(index.handle));
            let next = this.binary(BinaryOperator::Add, index, one, Type::UINT);
            this.store(counter, next);
        });
        self.push(Statement::Loop { body, continuing: naga::Block::new(), break_if: None });
    }
}

fn as_stored(ty: Type) -> Type {
    if ty.is_bool() { ty.with_scalar(Scalar::Uint) } else { ty }
}

/// A matrix that is stored by rows, seen as its transpose.
fn transposed(place: Place, line: Lanes) -> Place {
    let ty = Type::matrix(
        place.ty.scalar().unwrap_or(Scalar::Float),
        place.ty.rows(),
        place.ty.columns(),
    );
    let is_plain = !line.is_array && line.count == ty.rows();
    Place::new(
        place.pointer,
        ty,
        if is_plain { Form::Plain } else { Form::Matrix { line, by_rows: false } },
    )
}

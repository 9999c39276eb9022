//! A part of a variable in memory, and the way to it.

use std::rc::Rc;

use super::words::Address;
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op, Scalar, Shader, Subtree, Type, VariableId};
use crate::tree_util::{deep_copy, field, index, swizzle};

/// How a scalar or a vector is stored.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    /// The components that are there, of which the first count.
    pub count: u32,
    /// Whether they form an array.
    pub is_array: bool,
}

/// How a stored type differs from that of its values.
#[derive(Clone)]
pub(super) enum Form {
    /// In nothing, at any depth.
    Plain,
    Vector(Lanes),
    /// An array or a matrix, by the form of its elements or columns.
    Array(Rc<Form>),
    /// An array that is a struct of its elements, and so takes only constant indices.
    Members(Rc<Form>),
    /// A matrix that is stored as its transpose, by the form of its rows.
    Rows(Rc<Form>),
    /// This column of such a matrix.
    Column(Index),
    /// A struct, by the position and the form of each member.
    Struct(Rc<[(u32, Form)]>),
    /// Anything in an array of words.
    Words(Address),
}

impl Form {
    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Plain)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Index {
    Fixed(u32),
    /// Each use copies this expression.
    Computed(NodeId),
}

#[derive(Clone, Copy)]
enum Step {
    Member(u32),
    Element(Index),
}

/// Where the way to a place starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Root {
    Variable(VariableId),
    /// At the reference from which the node `member` selects, cast to the type `stored`.
    Referent {
        member: NodeId,
        stored: Type,
    },
}

#[derive(Clone)]
pub(super) struct Place {
    pub root: Root,
    steps: Vec<Step>,
    /// The type of its value.
    pub ty: Type,
    pub form: Form,
}

impl Place {
    pub fn new(variable: VariableId, ty: Type, form: Form) -> Self {
        Self { root: Root::Variable(variable), steps: Vec::new(), ty, form }
    }

    /// The block of the type `ty` from which the node `member` selects through a reference.
    pub fn behind_reference(member: NodeId, ty: Type, stored: Type, form: Form) -> Self {
        Self { root: Root::Referent { member, stored }, steps: Vec::new(), ty, form }
    }

    /// Its member, element, column or component at `index`.
    pub fn part(mut self, shader: &Shader, index: Index) -> Self {
        let position = if let Index::Fixed(position) = index { position } else { 0 };
        let is_struct = self.ty.is_struct();
        self.ty = shader.types.part_type(self.ty, position);
        let (step, form) = match self.form {
            Form::Plain if is_struct => (Step::Member(position), Form::Plain),
            Form::Plain => (Step::Element(index), Form::Plain),
            Form::Vector(_) => {
                (Step::Element(index), Form::Vector(Lanes { count: 1, is_array: false }))
            }
            Form::Array(element) => (Step::Element(index), Form::clone(&element)),
            Form::Members(element) => (Step::Member(position), Form::clone(&element)),
            Form::Struct(members) => {
                let (position, form) = members[position as usize].clone();
                (Step::Member(position), form)
            }
            Form::Rows(_) => return Self { form: Form::Column(index), ..self },
            Form::Column(column) => {
                self.steps.push(Step::Element(index));
                (Step::Element(column), Form::Plain)
            }
            Form::Words(address) => return Self { form: Form::Words(address.part(index)), ..self },
        };
        self.steps.push(step);
        Self { form, ..self }
    }

    /// A matrix that is stored by rows, seen as its transpose.
    pub fn transposed(&self, row: &Rc<Form>) -> Self {
        let scalar = self.ty.scalar().unwrap_or(Scalar::Float);
        let ty = Type::matrix(scalar, self.ty.rows(), self.ty.columns());
        let form = if row.is_plain() { Form::Plain } else { Form::Array(row.clone()) };
        Self { ty, form, ..self.clone() }
    }

    /// The expression that selects it, which has the stored type.
    pub fn path(&self, shader: &mut Shader) -> Result<Subtree> {
        let mut path = match self.root {
            Root::Variable(variable) => shader.name(variable),
            Root::Referent { member, stored } => {
                let reference = deep_copy(shader, shader.children(member)[0]);
                shader.construct(stored, [reference])?
            }
        };
        for &step in &self.steps {
            let is_vector = shader.ty(path.id()).is_vector();
            path = match step {
                Step::Member(position) => field(shader, path, position as usize)?,
                Step::Element(Index::Fixed(position)) if is_vector => {
                    swizzle(shader, path, &[position.min(3) as u8])?
                }
                Step::Element(Index::Fixed(position)) => index(shader, path, position)?,
                Step::Element(Index::Computed(node)) => {
                    let index = deep_copy(shader, node);
                    shader.build(Op::Index, [path, index])?
                }
            };
        }
        Ok(path)
    }

    /// Whether one selection names all of it, and nothing else.
    pub fn is_one_selection(&self) -> bool {
        match self.form {
            Form::Plain => true,
            Form::Words(ref address) => address.view_of(self.ty).is_some(),
            Form::Vector(lanes) => !lanes.is_array || self.ty.is_scalar(),
            _ => false,
        }
    }

    /// That selection. For a `bool`, it is a `uint`.
    pub fn selection(&self, shader: &mut Shader) -> Result<Subtree> {
        if let Form::Words(address) = &self.form
            && let Some(view) = address.view_of(self.ty)
        {
            return address.in_view(shader, self, view);
        }
        let path = self.path(shader)?;
        match self.form {
            Form::Vector(lanes) if lanes.is_array => index(shader, path, 0),
            Form::Vector(_) if self.ty.is_reference() => swizzle(shader, path, &[0, 1]),
            Form::Vector(lanes) if lanes.count != self.ty.rows() => {
                swizzle(shader, path, &[0, 1, 2, 3][..self.ty.rows() as usize])
            }
            _ => Ok(path),
        }
    }
}

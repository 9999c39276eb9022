//! The memory behind buffer references. Each byte is a cell, so references of any type and offset
//! may overlap.

use hashbrown::HashMap;

use super::fact::{Fact, contents};
use super::leaves::field_holding;
use super::{Content, Input, Inputs, Named};
use crate::analysis::interpreter::{Plan, Reference, State, size_of};
use crate::interface::{Layouts, Rules};
use crate::tree::evaluate::{convert, decode, encode};
use crate::tree::{Name, Precision, Scalar, Shader, Storage, Type, TypeKind, Value, Variable};

pub(super) struct Heap<'a> {
    shader: &'a Shader,
    plan: &'a Plan,
    inputs: &'a dyn Inputs,
    layouts: Layouts<'a>,
    /// The type of what has been stored at each address.
    stores: HashMap<usize, Scalar>,
    /// Whether something has been stored at an undefined address.
    is_lost: bool,
}

impl<'a> Heap<'a> {
    pub fn new(shader: &'a Shader, plan: &'a Plan, inputs: &'a dyn Inputs) -> Self {
        Self {
            shader,
            plan,
            inputs,
            layouts: Layouts::new(&shader.types),
            stores: HashMap::new(),
            is_lost: false,
        }
    }

    /// The address and the type of a component of the block behind `reference`.
    fn locate(&mut self, reference: Reference, mut component: usize) -> Option<(usize, Scalar)> {
        let types = &self.shader.types;
        let mut rules = Rules::of_referent(self.shader, reference.block)?;
        let mut ty = Type::of_struct(reference.block);
        let mut offset = 0;
        loop {
            match types.kind(ty) {
                TypeKind::Array(element, _) => {
                    let size = size_of(types, element).max(1);
                    offset += (component / size) as u64
                        * u64::from(self.layouts.array_stride(element, rules));
                    component %= size;
                    ty = element;
                }
                TypeKind::Struct(id) => {
                    let position;
                    (position, component) = field_holding(types, id, component)?;
                    let member = self.layouts.members(id, rules)[position];
                    offset += u64::from(member.offset);
                    rules = member.rules;
                    ty = types[id].fields[position].ty;
                }
                _ => break,
            }
        }
        let scalar = ty.scalar().unwrap_or(Scalar::Uint64);
        let column = component as u32 / ty.rows();
        let row = component as u32 % ty.rows();
        let (major, minor) =
            if ty.is_matrix() && rules.row_major { (row, column) } else { (column, row) };
        let major_stride = if ty.is_matrix() { rules.matrix_stride(ty) } else { 0 };
        offset += u64::from(major * major_stride + minor * scalar.bits() / 8);
        let address = reference.address.wrapping_add(offset) % self.plan.heap_size as u64;
        Some((address as usize, scalar))
    }

    fn cells(&self, address: usize, scalar: Scalar) -> impl Iterator<Item = usize> + Clone + use<> {
        let heap_size = self.plan.heap_size;
        (0..scalar.bits() as usize / 8).map(move |byte| (address + byte) % heap_size)
    }

    pub fn load(
        &mut self,
        reference: Reference,
        component: usize,
        state: &State<Fact>,
    ) -> Option<Fact> {
        let (address, scalar) = self.locate(reference, component)?;
        self.read(address, scalar, state).map(Fact::known)
    }

    fn read(&self, address: usize, scalar: Scalar, state: &State<Fact>) -> Option<Value> {
        let first = encode(self.first_value(address, scalar), scalar).to_le_bytes();
        let mut bytes = [0; 8];
        for (position, cell) in self.cells(address, scalar).enumerate() {
            bytes[position] = match state.get(cell) {
                Fact::UNWRITTEN => first[position],
                written => written.value()?.bits() as u8,
            };
        }
        Some(decode(u64::from_le_bytes(bytes), scalar))
    }

    /// What the host has put at `address`.
    fn first_value(&self, address: usize, scalar: Scalar) -> Value {
        let variable =
            Variable::internal(Name::EMPTY, Type::of(scalar), Precision::None, Storage::Buffer);
        let input = Input {
            variable: &variable,
            name: &name_of(address),
            component: 0,
            scalar,
            invocation: 0,
        };
        convert(self.inputs.value(&input).unwrap_or(Value::Int(0)), scalar)
    }

    pub fn store(
        &mut self,
        reference: Option<Reference>,
        component: usize,
        fact: Fact,
        state: &mut State<Fact>,
    ) {
        let location = reference.and_then(|reference| self.locate(reference, component));
        let Some((address, scalar)) = location else {
            self.is_lost = true;
            state.adopt(&State::filled(self.plan.size, Fact::UNDEFINED), self.plan.heap_size);
            return;
        };
        self.stores.insert(address, scalar);
        let bytes = fact.value().map(|value| encode(value, scalar).to_le_bytes());
        for (position, cell) in self.cells(address, scalar).enumerate() {
            let byte = match bytes {
                Some(bytes) => Fact::known(Value::Uint(bytes[position].into())),
                None => Fact::UNDEFINED,
            };
            state.set(cell, byte);
        }
    }

    /// Lists what has been stored among `outputs`.
    pub fn report(&self, state: &State<Fact>, outputs: &mut Named) {
        if self.is_lost {
            outputs.insert("#memory".into(), vec![Content::Undefined]);
        }
        for (&address, &scalar) in &self.stores {
            let fact = self.read(address, scalar, state).map_or(Fact::UNDEFINED, Fact::known);
            outputs.insert(name_of(address), contents(&[fact]));
        }
    }
}

fn name_of(address: usize) -> String {
    format!("#memory[{address}]")
}

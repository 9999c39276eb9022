//! Blocks in each layout, shared memory, atomic functions and specialisation constants.
//!
//! Of memory that is written, each invocation has an element of its own. What depends on the size
//! of a buffer, or on another block at its binding, goes only into the colour.

use chamfer::Stage;

use super::Generator;
use super::scope::{Access, Effects};
use super::types::{INT, Scalar, Type};
use crate::uniform_value;

/// The invocations of a compute shader's one work group.
pub const INVOCATIONS: usize = 4;
pub const OWN: &str = "gl_LocalInvocationIndex";

/// What the declarations so far give later code to do.
#[derive(Default)]
pub struct Memory {
    bindings: usize,
    /// The elements of `tail`, an array whose length the buffer decides. There are at least four.
    tail: Option<Type>,
    /// The words of buffers that have another block too.
    pub views: Vec<String>,
    /// Shared arrays, with the type of their elements.
    pub shared: Vec<(String, Type)>,
    /// Integers that only one invocation uses, but with atomic functions.
    pub own_atomics: Vec<(String, Type)>,
    /// Integers that all invocations update, each with one function in which order does not matter.
    pub totals: Vec<(String, Type, &'static str)>,
}

impl Generator {
    /// The qualifier for the next binding.
    pub(super) fn binding(&mut self) -> String {
        self.memory.bindings += 1;
        format!("binding = {}", self.memory.bindings - 1)
    }

    /// Declares a block in some layout. A buffer may get a second block at its binding.
    fn block_of(&mut self, storage: &str, members: &[String], is_named: bool) -> String {
        let number = self.memory.bindings;
        let binding = self.binding();
        let packing = self.pick(&["std140", "std430", "scalar"]);
        let order = self.pick(&["", "", ", row_major"]);
        let mut text = format!("layout({binding}, {packing}{order}) {storage} Block{number} {{");
        for member in members {
            let gap = if packing == "scalar" { "" } else { "layout(align = 32) " };
            let layout =
                self.pick(&["", "", "", "", gap, "layout(row_major) ", "layout(column_major) "]);
            text += &format!(" {layout}{member};");
        }
        let instance = if is_named { format!("block{number}") } else { String::new() };
        text += &format!(" }} {instance};");
        if storage.ends_with("buffer") && self.one_in(4) {
            let words = format!("words{number}");
            text +=
                &format!("\nlayout({binding}) readonly buffer View{number} {{ uint {words}[]; }};");
            self.memory.views.push(words);
        }
        text
    }

    /// The block that holds `uniforms`, a buffer that is only read, and specialisation constants.
    pub(super) fn read_only_memory(&mut self, uniforms: &[String]) -> Vec<String> {
        let mut parts = vec![self.block_of("uniform", uniforms, false)];
        let types = Vec::from_iter((0..self.rng.usize(..=2)).map(|_| self.value_type()));
        let mut members = vec!["int count".to_owned()];
        members.extend(
            types.iter().enumerate().map(|(at, ty)| self.declarator(ty, &format!("r{at}"))),
        );
        let tail = self.rng.bool().then(|| {
            let size = self.rng.usize(1..=4);
            let matrix = Type::Matrix(self.side(2), size.max(2));
            self.pick(&[Type::Vector(Scalar::Float, size), matrix])
        });
        members.extend(tail.iter().map(|ty| format!("{} tail[]", ty.name())));
        let storage = self.pick(&["buffer", "readonly buffer"]);
        parts.push(self.block_of(storage, &members, false));
        self.memory.tail = tail;
        for (at, ty) in types.iter().enumerate() {
            self.declare(&format!("r{at}"), ty, Access::ReadOnly);
        }
        parts.extend(self.specialization_constants());
        parts
    }

    /// The host sets those that have an even number. `SET` has the default, and the host's value.
    fn specialization_constants(&mut self) -> Vec<String> {
        let mut parts = Vec::new();
        for id in 0..self.rng.usize(1..=4) {
            let (ty, name) = (if id == 0 { INT } else { self.scalar_type() }, format!("s{id}"));
            let scalar = ty.scalar().expect("it is a scalar");
            let default = self.pick(&[0, 1, 2]);
            let given = uniform_value(&name, 0, scalar.in_tree());
            let value =
                if id % 2 == 0 { format!("SET({default}, {given})") } else { default.to_string() };
            let spelled = ty.name();
            parts.push(format!(
                "layout(constant_id = {id}) const {spelled} {name} = {spelled}({value});"
            ));
            self.declare(&name, &ty, Access::ReadOnly);
        }
        let (ty, value) = self.pick(&[
            (INT, "s0 * 2 - 1"),
            (INT, "s0 > 0 ? 3 : -s0"),
            (Type::Vector(Scalar::Bool, 1), "s0 != 1"),
            (Type::Vector(Scalar::Uint, 1), "uint(s0) & 7u"),
            (Type::Vector(Scalar::Int, 2), "ivec2(s0, 2)"),
        ]);
        parts.push(format!("const {} derived = {value};", ty.name()));
        self.declare("derived", &ty, Access::ReadOnly);
        parts
    }

    fn scalar_type(&mut self) -> Type {
        Type::Vector(self.vector().scalar().expect("it is a vector"), 1)
    }

    /// The buffers and the shared memory that a compute shader writes.
    pub(super) fn written_memory(&mut self) -> Vec<String> {
        if self.stage != Stage::Compute {
            return Vec::new();
        }
        let mut parts =
            vec![format!("layout({}) buffer Results {{ vec4 results[4]; }};", self.binding())];
        for _ in 0..self.rng.usize(1..=2) {
            parts.push(self.written_buffer());
        }
        for at in 0..self.rng.usize(1..=2) {
            let (ty, name) = (self.value_type(), format!("staged{at}"));
            parts.push(format!("shared {};", self.for_each_invocation(&ty, &name)));
            self.declare(&format!("{name}[{OWN}]"), &ty, Access::Free);
            self.memory.shared.push((name, ty));
        }
        let atomics = self.atomics("Shared", "", true);
        parts.extend(atomics.iter().map(|declarator| format!("shared {declarator};")));
        parts
    }

    fn written_buffer(&mut self) -> String {
        let number = self.memory.bindings;
        let is_named = self.rng.bool();
        let prefix = if is_named { format!("block{number}.") } else { String::new() };
        let mut members = Vec::new();
        for at in 0..self.rng.usize(1..=3) {
            let (ty, name) = (self.value_type(), format!("m{number}_{at}"));
            members.push(self.for_each_invocation(&ty, &name));
            self.declare(&format!("{prefix}{name}[{OWN}]"), &ty, Access::Free);
        }
        if self.rng.bool() {
            members.extend(self.atomics(&number.to_string(), &prefix, false));
        }
        self.rng.shuffle(&mut members);
        let storage = self.pick(&["buffer", "coherent buffer"]);
        self.block_of(storage, &members, is_named)
    }

    fn for_each_invocation(&mut self, ty: &Type, name: &str) -> String {
        self.declarator(&Type::Array(Box::new(ty.clone()), INVOCATIONS), name)
    }

    /// The declarators of some targets of atomic functions.
    fn atomics(&mut self, suffix: &str, prefix: &str, is_shared: bool) -> Vec<String> {
        // A block may come to be stored as unsigned words, which have no signed order.
        let scalar = self.pick(&[Scalar::Int, Scalar::Uint]);
        let count = if is_shared || scalar == Scalar::Uint { 6 } else { 4 };
        let functions =
            ["atomicAdd", "atomicAnd", "atomicOr", "atomicXor", "atomicMin", "atomicMax"];
        let function = self.pick(&functions[..count]);
        let ty = Type::Vector(scalar, 1);
        let size = self.rng.usize(1..=3);
        let component = if size > 1 { ".y" } else { "" };
        let own = format!("{prefix}own{suffix}[{OWN}]{component}");
        self.memory.own_atomics.push((own, ty.clone()));
        self.memory.totals.push((format!("{prefix}total{suffix}"), ty.clone(), function));
        let own = self.for_each_invocation(&Type::Vector(scalar, size), &format!("own{suffix}"));
        vec![own, format!("{} total{suffix}", ty.name())]
    }

    /// A statement with an atomic function, or that reads the end of a buffer.
    pub(super) fn memory_statement(&mut self) -> Option<String> {
        let unordered = Some(Effects::default());
        let (value, ty) = match self.rng.u8(..5) {
            0 | 1 => {
                let (target, ty) = self.rng.choice(self.memory.own_atomics.clone())?;
                let form = self.pick(&[
                    "atomicAdd(@, {T})",
                    "atomicXor(@, {T})",
                    "atomicExchange(@, {T})",
                    "atomicCompSwap(@, {T}, {T})",
                    "atomicCompSwap(@, $T(1), {T})",
                    "@++",
                    "(@ = {T})",
                ]);
                (self.fill(form, &ty, unordered).replace('@', &target), ty)
            }
            2 => {
                let (target, ty, function) = self.rng.choice(self.memory.totals.clone())?;
                return Some(format!("{function}({target}, {});", self.value(&ty)));
            }
            _ => match self.memory.tail.clone()? {
                _ if self.one_in(3) => ("tail.length()".into(), INT),
                Type::Matrix(_, rows) => (
                    format!("tail[{} & 3][1]", self.value(&INT)),
                    Type::Vector(Scalar::Float, rows),
                ),
                ty => (format!("tail[{} & 3]", self.value(&INT)), ty),
            },
        };
        Some(self.observe(&value, &ty))
    }
}

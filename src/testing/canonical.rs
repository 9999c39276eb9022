//! One text for all shaders that differ only in names and in the order of their parts.

use crate::tree::{
    FunctionId, Name, Namespace, NodeId, Op, Shader, StructId, StructKind, Type, VariableId,
};
use crate::tree_util::{find_main, to_glsl};

/// `shader` with its own names numbered in the order in which `main` meets them.
pub(super) fn canonical_text(shader: &Shader) -> String {
    let mut order = Order::default();
    order.functions.extend(find_main(shader).map(|(main, _)| main));
    order.follow_calls(shader, 0);
    shader.globals().for_each(|(_, declaration)| order.meet_all(shader, declaration));
    for (function, _) in shader.definitions() {
        let first = order.functions.len();
        add(&mut order.functions, function);
        order.follow_calls(shader, first);
    }
    let shader = order.rename(shader.clone());
    let mut globals: Vec<String> =
        shader.globals().map(|(_, declaration)| to_glsl(&shader, declaration)).collect();
    globals.sort();
    let structs = order
        .structs
        .iter()
        .filter(|&&id| is_plain(&shader, id))
        .map(|&id| struct_text(&shader, id));
    let functions = order
        .functions
        .iter()
        .rev()
        .filter_map(|&id| Some(to_glsl(&shader, shader[id].definition?)));
    structs.chain(globals).chain(functions).map(|part| part + "\n").collect()
}

#[derive(Default)]
struct Order {
    functions: Vec<FunctionId>,
    variables: Vec<VariableId>,
    structs: Vec<StructId>,
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = !list.contains(&item);
    list.extend(is_new.then_some(item));
    is_new
}

impl Order {
    /// Goes through the functions from position `next` on, which grow by those that they call.
    fn follow_calls(&mut self, shader: &Shader, mut next: usize) {
        while let Some(&function) = self.functions.get(next) {
            self.meet_type(shader, shader[function].result);
            shader[function]
                .parameters
                .iter()
                .for_each(|&parameter| self.meet_variable(shader, parameter));
            shader.body(function).into_iter().for_each(|body| self.meet_all(shader, body));
            next += 1;
        }
    }

    fn meet_all(&mut self, shader: &Shader, top: NodeId) {
        for node in shader.descendants(top) {
            self.meet_type(shader, shader.ty(node));
            match shader.op(node) {
                Op::Symbol(variable) | Op::Declaration(variable) => {
                    self.meet_variable(shader, variable)
                }
                Op::Call(function) => _ = add(&mut self.functions, function),
                _ => {}
            }
        }
    }

    fn meet_variable(&mut self, shader: &Shader, variable: VariableId) {
        self.meet_type(shader, shader[variable].ty);
        if shader[variable].builtin.is_none() && !shader[variable].storage.is_interface() {
            add(&mut self.variables, variable);
        }
    }

    fn meet_type(&mut self, shader: &Shader, ty: Type) {
        if let Some(id) = shader.types.innermost(ty).struct_id()
            && add(&mut self.structs, id)
        {
            shader[id].fields.iter().for_each(|field| self.meet_type(shader, field.ty));
        }
    }

    fn rename(&self, mut shader: Shader) -> Shader {
        let numbered = |shader: &mut Shader, stem: &str, number: usize| -> Name {
            shader.names.intern(&format!("{stem}{number}"))
        };
        for (number, &id) in self.variables.iter().enumerate() {
            shader[id].name = numbered(&mut shader, "v", number);
        }
        for (number, &id) in self.functions.iter().enumerate() {
            if !shader[id].is_main() {
                shader[id].name = numbered(&mut shader, "f", number);
            }
        }
        for (number, &id) in self.structs.iter().enumerate() {
            if is_plain(&shader, id) {
                let name = numbered(&mut shader, "S", number);
                shader.types.edit_struct(id, |definition| definition.name = name);
            }
        }
        shader
    }
}

fn is_plain(shader: &Shader, id: StructId) -> bool {
    matches!(shader[id].kind, StructKind::Global | StructKind::Local)
        && shader[id].namespace != Namespace::Builtin
}

fn struct_text(shader: &Shader, id: StructId) -> String {
    let fields = shader[id].fields.iter();
    let fields = fields
        .map(|it| format!(" {:?} {} {};", it.precision, shader.type_name(it.ty), &shader[it.name]));
    format!("struct {} {{{} }};", &shader[shader[id].name], String::from_iter(fields))
}

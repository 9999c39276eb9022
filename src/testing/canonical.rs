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
    for (_, declaration) in shader.globals() {
        order.meet_all(shader, declaration);
    }
    for (function, _) in shader.definitions() {
        let first = order.functions.len();
        add(&mut order.functions, function);
        order.follow_calls(shader, first);
    }
    let shader = order.rename(shader.clone());
    let mut parts = Vec::new();
    for &id in &order.structs {
        if is_plain(&shader, id) {
            parts.push(struct_text(&shader, id));
        }
    }
    let first_global = parts.len();
    for (_, declaration) in shader.globals() {
        parts.push(to_glsl(&shader, declaration));
    }
    tiny_sort::unstable::sort(&mut parts[first_global..]);
    for &id in order.functions.iter().rev() {
        if let Some(definition) = shader[id].definition {
            parts.push(to_glsl(&shader, definition));
        }
    }
    parts.join("\n") + "\n"
}

/// The things that a shader names, in the order in which they are first met.
#[derive(Default)]
struct Order {
    functions: Vec<FunctionId>,
    variables: Vec<VariableId>,
    structs: Vec<StructId>,
}

/// Appends `item` unless it is there already, and returns whether it was new.
fn add<T: PartialEq>(list: &mut Vec<T>, item: T) -> bool {
    let is_new = !list.contains(&item);
    if is_new {
        list.push(item);
    }
    is_new
}

impl Order {
    /// Visits the functions from position `next` on. Their callees join the list.
    fn follow_calls(&mut self, shader: &Shader, mut next: usize) {
        while let Some(&function) = self.functions.get(next) {
            self.meet_type(shader, shader[function].result);
            for &parameter in shader[function].parameters.iter() {
                self.meet_variable(shader, parameter);
            }
            if let Some(body) = shader.body(function) {
                self.meet_all(shader, body);
            }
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
            for field in &shader[id].fields {
                self.meet_type(shader, field.ty);
            }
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
    let mut text = format!("struct {} {{", &shader[shader[id].name]);
    for field in &shader[id].fields {
        let ty = shader.type_name(field.ty);
        text += &format!(" {:?} {ty} {};", field.precision, &shader[field.name]);
    }
    text + " };"
}

//! Writes the MSL that gets an entry point's arguments from the runtime, and hands it the results.

use super::Resources;
use crate::check::role_of;
use crate::syntax::{Function, Numeric, Source, Stage, Struct, Variable, is_texture};

/// An input or output that has its own value in each invocation.
pub struct Port {
    /// What it is matched by: `position`, `color(0)` or `user(locn1)`, or else the member's name.
    pub slot: String,
    pub ty: Option<Numeric>,
    /// Whether it is the shader's own, and not a built-in.
    pub is_varying: bool,
    /// The attribute that says how it is interpolated, if any.
    pub interpolation: String,
}

impl Port {
    fn of(variable: &Variable) -> Self {
        let is_second = variable.attribute("index").is_some_and(|index| index.index() == Some(1));
        let slot = match role_of(variable) {
            None => variable.name.to_owned(),
            Some(role) if role.argument.is_empty() || role.name == "depth" => role.name.to_owned(),
            Some(role) if is_second => format!("color({}), index(1)", role.argument),
            Some(role) => format!("{}({})", role.name, role.argument),
        };
        let mut names = variable.attributes.iter().map(|attribute| attribute.name);
        let interpolation = names.find(|name| *name == "flat" || name.ends_with("perspective"));
        let interpolation = interpolation.or(variable.type_arguments.get(1).copied());
        let is_varying = role_of(variable).is_none_or(|role| role.name == "user");
        Port {
            slot,
            ty: variable.numeric(),
            is_varying,
            interpolation: interpolation.unwrap_or("").into(),
        }
    }
}

#[derive(Default)]
pub struct Caller {
    pub code: String,
    pub inputs: Vec<Port>,
    /// For a mesh function, those of a vertex.
    pub outputs: Vec<Port>,
    pub primitive_outputs: Vec<Port>,
}

impl Caller {
    pub fn write(source: &Source, entry: &Function) -> Self {
        let mut caller = Caller::default();
        caller.line("__THREADGROUP_SCRAMBLER;".into());
        for mesh in entry.parameters.iter().filter(|it| it.type_name == "mesh") {
            caller.outputs = caller.mesh_members(source, mesh.type_arguments[0]);
            caller.primitive_outputs = caller.mesh_members(source, mesh.type_arguments[1]);
        }
        caller.line("extern \"C\" void __invoke() {".into());
        for parameter in &entry.parameters {
            caller.argument(source, parameter);
        }
        let names = Vec::from_iter(entry.parameters.iter().map(|parameter| parameter.name));
        let call = format!("::{}({})", entry.head.name, names.join(", "));
        caller.call(source, entry, call);
        caller.line("}".into());
        caller
    }

    fn line(&mut self, line: String) {
        self.code += &line;
        self.code.push('\n');
    }

    fn argument(&mut self, source: &Source, parameter: &Variable) {
        let name = parameter.name;
        let declaration = source.slice(parameter.head.clone());
        let index = role_of(parameter).map_or("", |role| role.argument);
        if let Some(indirection) = parameter.indirection {
            let address = if parameter.space == Some("threadgroup") {
                self.line(format!("threadgroup uint4 __memory_of_{name}[2048];"));
                format!("__memory_of_{name}")
            } else if parameter.space == Some("object_data") {
                format!("__buffer_address({})", Resources::PAYLOAD)
            } else {
                format!("__buffer_address({index})")
            };
            return self.line(match indirection {
                "*" => format!("{declaration} = (decltype({name})){address};"),
                _ => format!("{declaration} = *(decltype(&{name})){address};"),
            });
        }
        self.line(format!("{};", declaration.replace("const ", "")));
        let (element, _) = parameter.elements();
        if element.starts_with("mesh") {
            return;
        }
        if element.ends_with("acceleration_structure") {
            self.line(format!("{name}.__handle = __buffer_address({index});"));
        } else if is_texture(element) || element == "sampler" {
            self.line(format!("__bind({name}, {index});"));
        } else if let Some(holder) = source.find_struct(parameter.type_name) {
            for member in &holder.members {
                self.input(member, format!("{name}.{}", member.name));
            }
        } else {
            self.input(parameter, name.to_owned());
        }
    }

    fn input(&mut self, variable: &Variable, place: String) {
        self.inputs.push(Port::of(variable));
        self.line(format!("__input({place});"));
    }

    fn call(&mut self, source: &Source, entry: &Function, call: String) {
        if entry.head.type_name == "void" {
            return self.line(format!("{call};"));
        }
        self.line(format!("auto __result = {call};"));
        let Some(holder) = source.find_struct(entry.head.type_name) else {
            let slot = if entry.stage == Some(Stage::Vertex) { "position" } else { "color(0)" };
            self.outputs.push(Port { slot: slot.into(), ..Port::of(&entry.head) });
            return self.line("__output(__result);".into());
        };
        self.outputs = self.output_members(holder);
    }

    /// Defines the function through which a `mesh` hands over the struct `name`.
    fn mesh_members(&mut self, source: &Source, name: &str) -> Vec<Port> {
        let Some(holder) = source.find_struct(name) else { return Vec::new() };
        self.line(format!("void __output_members({name} __result) {{"));
        let ports = self.output_members(holder);
        self.line("}".into());
        ports
    }

    fn output_members(&mut self, holder: &Struct) -> Vec<Port> {
        let mut ports = Vec::new();
        for member in &holder.members {
            let subscripts = match member.lengths.first().and_then(|length| length.parse().ok()) {
                Some(length) => Vec::from_iter((0..length).map(|index: u32| format!("[{index}]"))),
                None => vec![String::new()],
            };
            for subscript in subscripts {
                let port = Port::of(member);
                ports.push(Port { slot: port.slot + &subscript, ..port });
                self.line(format!("__output(__result.{}{subscript});", member.name));
            }
        }
        ports
    }
}

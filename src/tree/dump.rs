//! The tree and its types as text for people.

use std::fmt::{self, Write};

use super::{
    LayoutGroup, Length, Name, Namespace, NodeId, Op, Shader, StructId, Template, Type, TypeKind,
    Value, VariableId,
};

impl Shader {
    /// `ty` as the source would spell it, such as `vec3[4]`.
    pub fn type_name(&self, ty: Type) -> String {
        let innermost = self.types.innermost(ty);
        let mut text = String::from(match self.types.kind(innermost) {
            TypeKind::Struct(id) if self[id].name == Name::EMPTY => "struct",
            TypeKind::Struct(id) | TypeKind::Reference(id) => &self[self[id].name],
            TypeKind::Subroutine(prototype) => &self[self[prototype].name],
            TypeKind::Template(template) => template.keyword(),
            TypeKind::Intrinsic => "spirv_type",
            _ if innermost == Type::TEXT => "string",
            _ if innermost == Type::FUNCTION => "function",
            _ if innermost == Type::ANY_ARRAY => "array",
            _ if innermost == Type::ANY_STRUCT => &self[Name::YUV_STANDARD],
            _ => match (innermost.keyword(), innermost.any_template()) {
                (Some(keyword), _) => &self[keyword],
                (None, template) => template.map_or("?", Template::keyword),
            },
        });
        if innermost.template().is_some() {
            let component = innermost.component().and_then(|scalar| Type::of(scalar).spelling());
            let mut parameters = Vec::from_iter(component.map(str::to_owned));
            let numbers = self.types.parameters(innermost).iter().filter_map(|it| it.get());
            parameters.extend(numbers.map(|number| number.to_string()));
            let _ = write!(text, "<{}>", parameters.join(", "));
        }
        for length in self.types.dimensions(ty) {
            let _ = match length {
                Length::Fixed(length) | Length::Specialized(_, length) => {
                    write!(text, "[{length}]")
                }
                Length::Unsized => write!(text, "[]"),
            };
        }
        text
    }

    /// The names of `types`, with commas between. A long list is cut short.
    pub fn type_list(&self, types: impl IntoIterator<Item = Type>) -> String {
        const SHOWN: usize = 16;
        let mut names = Vec::new();
        for ty in types {
            if names.len() == SHOWN {
                names.push("...".to_owned());
                break;
            }
            names.push(self.type_name(ty));
        }
        names.join(", ")
    }

    /// The tree, a node a line, each child indented below its parent.
    pub fn dump(&self) -> String {
        self.dump_with(|_| None)
    }

    /// [`dump`](Self::dump), with what `annotate` says of a node at the end of its line.
    pub fn dump_with(&self, annotate: impl Fn(NodeId) -> Option<String>) -> String {
        let mut text = format!("{} shader, {}\n", self.stage(), self.dialect.version);
        for id in self.types.struct_ids() {
            text += &struct_line(self, id);
        }
        let mut pending: Vec<(NodeId, usize)> =
            self.children(Self::ROOT).iter().rev().map(|&it| (it, 0)).collect();
        while let Some((node, depth)) = pending.pop() {
            let note = annotate(node).map_or(String::new(), |note| format!("  // {note}"));
            let _ = writeln!(text, "{:indent$}{}{note}", "", line(self, node), indent = 2 * depth);
            pending.extend(self.children(node).iter().rev().map(|&child| (child, depth + 1)));
        }
        text
    }
}

fn struct_line(shader: &Shader, id: StructId) -> String {
    let mut line = format!("struct {} {{", &shader[shader[id].name]);
    for field in &shader[id].fields {
        let ty = typed(shader, field.precision.keyword(), field.ty);
        line += &format!(" {}: {ty};", &shader[field.name]);
    }
    line + " }\n"
}

fn typed(shader: &Shader, precision: &str, ty: Type) -> String {
    format!("{precision} {}", shader.type_name(ty)).trim_start().to_owned()
}

fn line(shader: &Shader, node: NodeId) -> String {
    let op = shader.op(node);
    let ty = typed(shader, shader.precision(node).keyword(), shader.ty(node));
    match op {
        Op::Constant(id) => {
            let values: Vec<String> =
                shader.values(id, shader.ty(node)).iter().map(Value::to_string).collect();
            format!("constant {}: {ty}", values.join(", "))
        }
        Op::Field(index) => {
            let field = &shader.types.fields(shader.ty(shader.children(node)[0]))[index as usize];
            format!("field {}: {ty}", &shader[field.name])
        }
        Op::Declaration(variable) => format!("declare {}", declaration(shader, variable)),
        Op::Function(id) => {
            let function = &shader[id];
            let parameters: Vec<String> =
                function.parameters.iter().map(|&it| declaration(shader, it)).collect();
            let result = typed(shader, function.precision.keyword(), function.result);
            format!("{}({}): {result}", describe(shader, op), parameters.join(", "))
        }
        _ if op.is_expression() => format!("{}: {ty}", describe(shader, op)),
        _ => describe(shader, op),
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Bool(value) => write!(formatter, "{value}"),
            Self::Int(value) => write!(formatter, "{value}"),
            Self::Uint(value) => write!(formatter, "{value}u"),
            Self::Float(value) if f64::from(value as f32) == value => {
                write!(formatter, "{:?}", value as f32)
            }
            Self::Float(value) => write!(formatter, "{value:?}"),
        }
    }
}

fn symbol(shader: &Shader, name: Name, namespace: Namespace, id: usize) -> String {
    match namespace {
        Namespace::Builtin => shader[name].to_owned(),
        Namespace::User => format!("{}#{id}", &shader[name]),
        Namespace::Internal => format!("%{}#{id}", &shader[name]),
    }
}

fn declaration(shader: &Shader, id: VariableId) -> String {
    let variable = &shader[id];
    let mut words = Vec::new();
    for (key, number) in variable.layout.iter() {
        words.push(match key.group() {
            LayoutGroup::Number => format!("{}={number}", key.name()),
            _ => key.name().to_owned(),
        });
    }
    words.extend(variable.qualifiers.keywords().map(str::to_owned));
    words.push(variable.storage.keyword().to_owned());
    words.push(variable.precision.keyword().to_owned());
    words.retain(|word| !word.is_empty());
    let ty = typed(shader, &words.join(" "), variable.ty);
    format!("{}: {ty}", describe(shader, Op::Symbol(id)))
}

/// A few words for what `op` does.
pub(super) fn describe(shader: &Shader, op: Op) -> String {
    let function =
        |id: super::FunctionId| symbol(shader, shader[id].name, shader[id].namespace, id.index());
    match op {
        Op::Constant(_) => "constant".into(),
        Op::Symbol(id) => symbol(shader, shader[id].name, shader[id].namespace, id.index()),
        Op::Declaration(id) => format!("declare {}", describe(shader, Op::Symbol(id))),
        Op::Text(text) => format!("\"{}\"", &shader[text]),
        Op::Unary(op) if op.is_postfix() => format!("postfix {}", op.symbol()),
        Op::Unary(op) => op.symbol().into(),
        Op::Binary(op) => op.symbol().into(),
        Op::Assign(op) => format!("{}=", op.map_or("", |op| op.symbol())),
        Op::Swizzle(swizzle) => {
            let letters: String =
                swizzle.iter().map(|it| ['x', 'y', 'z', 'w'][it as usize]).collect();
            format!(".{letters}")
        }
        Op::Call(id) | Op::CallSubroutine(id) => format!("call {}", function(id)),
        Op::Function(id) | Op::Callback(id) => format!("function {}", function(id)),
        Op::Builtin(overload) => format!("call {}", overload.function().name()),
        Op::Jump(jump) => jump.keyword().into(),
        Op::Loop(kind) => format!("{kind:?}").to_ascii_lowercase(),
        _ => format!("{op:?}").to_ascii_lowercase(),
    }
}

//! Spells the declarations in Rust.

use super::HEADER;
use super::module::{Constant, Declarations, Module, Value};
use super::names::{Scope, is_listed, snake_case};
use super::structs::{Element, HostType, Number, Struct};

/// The module that defines each struct. No other starts with `_`.
const STRUCTS: &str = "_structs";
const LINTS: &str = "#[allow(dead_code, non_camel_case_types, non_snake_case, clippy::all)]";

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while \
    yield";
/// These cannot even be raw identifiers.
const PATH_KEYWORDS: &str = "_ crate self Self super";
/// What the declarations and their derived code name, and so no type may hide.
const USED_TYPES: &str = "bool f32 f64 i8 i16 i32 i64 str u8 u16 u32 u64 usize Default T \
    TypeWithoutPadding";

struct Printer {
    text: String,
    struct_names: Vec<String>,
}

pub fn text(declarations: &Declarations, derives_bytemuck: bool) -> String {
    let structs = &declarations.structs.list;
    let mut scope = Scope::default();
    let struct_names =
        structs.iter().map(|it| raw(scope.claim_numbered(&type_name(&it.name)))).collect();
    let mut printer = Printer { text: HEADER.into(), struct_names };
    printer.module(&declarations.root, 0);
    if !structs.is_empty() {
        printer.line(0, "/// Each struct once, however many programs have a name for it.");
        printer.line(0, LINTS);
        printer.line(0, &format!("pub mod {STRUCTS} {{"));
        for (position, definition) in structs.iter().enumerate() {
            printer.definition(position, definition, derives_bytemuck);
        }
        printer.line(0, "}");
    }
    printer.text
}

impl Printer {
    fn line(&mut self, depth: usize, line: &str) {
        self.text.extend([&"    ".repeat(depth), line, "\n"]);
    }

    fn module(&mut self, module: &Module, depth: usize) {
        let mut values = Scope::default();
        for Constant { name, documentation, value } in &module.constants {
            let name = values.claim(snake_case(name)).to_uppercase();
            let (ty, value) = type_and_literal(value);
            self.line(depth, &format!("/// {documentation}"));
            self.line(depth, &format!("pub const {name}: {ty} = {value};"));
        }
        let mut types = Scope::default();
        for (name, child) in &module.children {
            let identifier = raw(types.claim(field_name(&snake_case(name))));
            self.line(depth, &format!("/// `{}`.", name.escape_debug()));
            self.line(depth, LINTS);
            self.line(depth, &format!("pub mod {identifier} {{"));
            self.module(child, depth + 1);
            self.line(depth, "}");
        }
        let path = format!("{}{STRUCTS}::", "super::".repeat(depth));
        for alias in &module.aliases {
            let name = raw(types.claim(type_name(&alias.name)));
            self.line(depth, &format!("/// {}", alias.documentation));
            self.line(depth, &format!("pub type {name} = {};", self.spell(&alias.ty, &path)));
        }
    }

    fn definition(&mut self, position: usize, definition: &Struct, derives_bytemuck: bool) {
        let Struct { fields, size, align, .. } = definition;
        let name = self.struct_names[position].clone();
        let names: Vec<String> = definition.field_names(field_name).into_iter().map(raw).collect();
        let packing =
            if definition.is_packed { format!(", packed({align})") } else { String::new() };
        self.line(1, &format!("/// `{}`, in {size} bytes.", definition.name));
        self.line(1, &format!("#[repr(C{packing})]"));
        self.line(1, "#[derive(Clone, Copy, Debug, PartialEq)]");
        if derives_bytemuck {
            self.line(1, "#[derive(::bytemuck::Pod, ::bytemuck::Zeroable)]");
        }
        self.line(1, &format!("pub struct {name} {{"));
        for (field, name) in fields.iter().zip(&names) {
            self.line(2, &format!("/// {}", field.documentation));
            self.line(2, &format!("pub {name}: {},", self.spell(&field.ty, "")));
        }
        self.line(1, "}");

        // It cannot be derived for long arrays.
        self.line(1, &format!("impl Default for {name} {{"));
        self.line(2, "fn default() -> Self {");
        self.line(3, "Self {");
        for (field, name) in fields.iter().zip(&names) {
            self.line(4, &format!("{name}: {},", zero(&field.ty)));
        }
        self.line(3, "}");
        self.line(2, "}");
        self.line(1, "}");

        self.line(1, "const _: () = {");
        self.line(2, &format!("assert!(::core::mem::size_of::<{name}>() == {size});"));
        for (field, member) in fields.iter().zip(&names).filter(|(it, _)| it.name.is_some()) {
            let offset = field.offset;
            self.line(
                2,
                &format!("assert!(::core::mem::offset_of!({name}, {member}) == {offset});"),
            );
        }
        self.line(1, "};");
    }

    /// `path` leads to the module of the structs.
    fn spell(&self, ty: &HostType, path: &str) -> String {
        let element = match ty.element {
            Element::Number(Number::Signed(width)) => format!("i{}", width * 8),
            Element::Number(Number::Unsigned(width)) => format!("u{}", width * 8),
            Element::Number(Number::Float(width)) => format!("f{}", width * 8),
            Element::Struct(position) => format!("{path}{}", self.struct_names[position]),
        };
        array_of(element, &ty.lengths)
    }
}

fn zero(ty: &HostType) -> String {
    let element = match ty.element {
        Element::Number(Number::Float(_)) => "0.0",
        Element::Number(_) => "0",
        Element::Struct(_) => "Default::default()",
    };
    array_of(element.into(), &ty.lengths)
}

/// The type of an array and the expression that fills one are spelled alike.
fn array_of(element: String, lengths: &[u32]) -> String {
    lengths.iter().rfold(element, |inner, length| format!("[{inner}; {length}]"))
}

fn type_and_literal(value: &Value) -> (&'static str, String) {
    match value {
        Value::Number(number) | Value::Offset(number) => ("u32", number.to_string()),
        Value::Size(size) => ("[u32; 3]", format!("{size:?}")),
        Value::Name(text) | Value::Source(text) => ("&str", format!("{text:?}")),
        Value::Bytes(bytes) => ("&[u8]", format!("&{bytes:?}")),
        Value::Spirv(words) => ("&[u32]", format!("&{words:?}")),
    }
}

fn field_name(name: &str) -> String {
    if is_listed(PATH_KEYWORDS, name) { format!("{name}_") } else { name.into() }
}

fn type_name(name: &str) -> String {
    if is_listed(USED_TYPES, name) { format!("{name}_") } else { field_name(name) }
}

fn raw(identifier: String) -> String {
    if is_listed(KEYWORDS, &identifier) { format!("r#{identifier}") } else { identifier }
}

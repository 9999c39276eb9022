//! Spells the declarations as a header for C11 and C++11.
//!
//! C has no modules, so each name starts with that of the header, and then the module's path.

use super::HEADER;
use super::module::{Constant, Declarations, Module, Value};
use super::names::{Scope, is_listed, snake_case};
use super::structs::{Element, HostType, Number, Struct};

/// The keywords of both languages, and the macros that compilers and system headers define. Those
/// that GLSL always reserves are left out.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor catch char char8_t \
    char16_t char32_t class co_await co_return co_yield compl concept const_cast consteval \
    constexpr constinit decltype default delete double dynamic_cast enum explicit export extern \
    friend goto inline long mutable namespace new noexcept not not_eq nullptr operator or or_eq \
    private protected public register reinterpret_cast requires restrict short signed sizeof \
    static static_assert static_cast switch template this thread_local throw try typedef typeid \
    typename typeof typeof_unqual union unsigned using virtual volatile wchar_t xor xor_eq \
    int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t \
    EOF I NULL complex errno far i386 linux near noreturn small stderr stdin stdout unix";

/// How the limits of `<stdint.h>` start and end.
const LIMIT_STARTS: [&str; 7] = ["INT", "UINT", "PTRDIFF", "SIG_ATOMIC", "SIZE", "WCHAR", "WINT"];
const LIMIT_ENDS: [&str; 3] = ["_MIN", "_MAX", "_WIDTH"];

#[derive(Default)]
struct Printer {
    text: String,
    globals: Scope,
    struct_names: Vec<String>,
}

/// The header whose file is called `stem`, with some extension.
pub fn text(declarations: &Declarations, stem: &str) -> String {
    let structs = &declarations.structs.list;
    let prefix = snake_case(stem);
    let mut printer = Printer::default();
    let guard = printer.globals.claim(format!("CHAMFER_{}_H", prefix.to_uppercase()));
    for definition in structs {
        let name = printer.globals.claim_numbered(&format!("{prefix}_struct_{}", definition.name));
        printer.struct_names.push(name);
    }
    // A field must not have the name of a macro, so those are chosen first.
    printer.module(&declarations.root, &prefix);
    let modules = std::mem::take(&mut printer.text);
    for (position, definition) in structs.iter().enumerate() {
        printer.definition(position, definition);
    }
    let definitions = printer.text;
    format!(
        "{HEADER}#ifndef {guard}\n#define {guard}\n\n\
         #include <assert.h>\n#include <stddef.h>\n#include <stdint.h>\n\
         {definitions}{modules}\n#endif\n"
    )
}

impl Printer {
    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn module(&mut self, module: &Module, prefix: &str) {
        if !module.constants.is_empty() {
            self.line("");
        }
        for alias in &module.aliases {
            let name = self.globals.claim(format!("{prefix}_{}", alias.name));
            self.line(&format!("// {}", alias.documentation));
            self.line(&format!("typedef {};", self.declarator(&alias.ty, &name)));
        }
        for constant in &module.constants {
            self.constant(constant, prefix);
        }
        let mut names = Scope::default();
        for (name, child) in &module.children {
            self.module(child, &format!("{prefix}_{}", names.claim(snake_case(name))));
        }
    }

    fn constant(&mut self, Constant { name, documentation, value }: &Constant, prefix: &str) {
        let name = format!("{prefix}_{}", snake_case(name)).to_uppercase();
        if !matches!(value, Value::Offset(_)) {
            self.line(&format!("// {documentation}"));
        }
        match value {
            Value::Offset(_) => {}
            Value::Number(number) => self.define(name, &format!("{number}u")),
            Value::Size(size) => {
                for (axis, number) in ["X", "Y", "Z"].into_iter().zip(size) {
                    self.define(format!("{name}_{axis}"), &format!("{number}u"));
                }
            }
            Value::Name(text) => self.define(name, &string_literal(text)),
            Value::Bytes(bytes) => self.array("uint8_t", name, bytes.iter().map(u8::to_string)),
            Value::Spirv(words) => {
                let items = words.iter().map(|word| format!("{word:#x}"));
                self.array("uint32_t", name.clone(), items);
                self.define(format!("{name}_CODE_SIZE"), &format!("{}u", words.len() * 4));
            }
            // Compilers limit the length of a string literal, even of one that is joined.
            Value::Source(text) => {
                self.array("char", name.clone(), text.bytes().chain([0]).map(char_literal));
                self.define(format!("{name}_CODE_SIZE"), &format!("{}u", text.len()));
            }
        }
    }

    fn define(&mut self, name: String, value: &str) {
        let name = self.globals.claim(name);
        self.line(&format!("#define {name} {value}"));
    }

    fn array(&mut self, ty: &str, name: String, items: impl Iterator<Item = String>) {
        let name = self.globals.claim(name);
        self.line(&format!("static const {ty} {name}[] = {{"));
        let mut row = String::new();
        for item in items {
            if row.len() + item.len() > 94 {
                self.line(&format!("   {}", std::mem::take(&mut row)));
            }
            row.extend([" ", &item, ","]);
        }
        self.line(&format!("   {row}\n}};"));
    }

    fn definition(&mut self, position: usize, definition: &Struct) {
        let Struct { fields, size, align, is_packed, .. } = definition;
        let name = self.struct_names[position].clone();
        let names = definition.field_names(|name| self.field_name(name));
        self.line("");
        if *is_packed {
            self.line(&format!("#pragma pack(push, {align})"));
        }
        self.line(&format!("typedef struct {name} {{"));
        for (field, name) in fields.iter().zip(&names) {
            let declarator = self.declarator(&field.ty, name);
            self.line(&format!("    {declarator}; // {}", field.documentation));
        }
        self.line(&format!("}} {name};"));
        if *is_packed {
            self.line("#pragma pack(pop)");
        }
        self.line(&format!("static_assert(sizeof({name}) == {size}, \"size\");"));
        for (field, member) in fields.iter().zip(&names).filter(|(it, _)| it.name.is_some()) {
            let offset = field.offset;
            self.line(&format!(
                "static_assert(offsetof({name}, {member}) == {offset}, \"offset\");"
            ));
        }
    }

    fn declarator(&self, ty: &HostType, name: &str) -> String {
        let element = match ty.element {
            Element::Number(Number::Signed(width)) => format!("int{}_t", width * 8),
            Element::Number(Number::Unsigned(width)) => format!("uint{}_t", width * 8),
            Element::Number(Number::Float(4)) => "float".into(),
            Element::Number(Number::Float(_)) => "double".into(),
            Element::Struct(position) => self.struct_names[position].clone(),
        };
        let dimensions: String = ty.lengths.iter().map(|length| format!("[{length}]")).collect();
        format!("{element} {name}{dimensions}")
    }

    fn field_name(&self, name: &str) -> String {
        // C11, 7.1.3: these belong to the compiler.
        if let [b'_', b'_' | b'A'..=b'Z', ..] = name.as_bytes() {
            return format!("m{name}");
        }
        let is_limit = LIMIT_STARTS.iter().any(|start| name.starts_with(start))
            && LIMIT_ENDS.iter().any(|end| name.ends_with(end));
        let mut name = name.to_owned();
        if is_limit || is_listed(RESERVED, &name) {
            name.push('_');
        }
        while self.globals.has(&name) {
            name.push('_');
        }
        name
    }
}

/// `char` may be signed, and C++ does not narrow a number in a list.
fn char_literal(byte: u8) -> String {
    if byte.is_ascii() { byte.to_string() } else { format!("'\\{byte:o}'") }
}

fn string_literal(text: &str) -> String {
    let spell = |byte: u8| match byte {
        b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}

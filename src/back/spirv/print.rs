//! `debugPrintfEXT`.

use super::Emitter;
use super::module::{Id, Import};
use crate::diagnostic::Span;
use crate::tree::{Name, NodeId, Type};

impl Emitter<'_> {
    pub(super) fn print(&mut self, node: NodeId) -> Id {
        let start = self.tables.stack.len();
        for &argument in self.shader.children(node) {
            let value = self.value(argument);
            self.push(value);
        }
        let void = self.ty(Type::VOID);
        let instruction = spirv::NonsemanticDebugprintfOp::DebugPrintf as u32;
        self.with_stack(start, |module, arguments| {
            module.extended(Import::DebugPrintf, instruction, void, arguments)
        })
    }

    /// A string literal, with C's escapes obeyed.
    pub(super) fn format_string(&mut self, literal: Name) -> Id {
        match unescape(&self.shader[literal]) {
            Some(text) => self.module.string(&text),
            None => self.refuse(
                Span::NONE,
                "a string in SPIR-V can have only the escapes of ASCII characters, and no zero",
            ),
        }
    }
}

fn unescape(literal: &str) -> Option<String> {
    let mut text = String::new();
    let mut rest = literal;
    while let Some((before, escape)) = rest.split_once('\\') {
        let (digits, radix, most) =
            escape.strip_prefix('x').map_or((escape, 8, 3), |digits| (digits, 16, 2));
        let count = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let character;
        (character, rest) = match u8::from_str_radix(&digits[..count], radix) {
            Ok(code) => (char::from(code), &digits[count..]),
            Err(_) => {
                let position = "abtnvfr\"'?\\".find(escape.chars().next()?)?;
                (char::from(b"\x07\x08\t\n\x0B\x0C\r\"'?\\"[position]), &escape[1..])
            }
        };
        text.extend([before, character.is_ascii().then_some(character)?.encode_utf8(&mut [0; 4])]);
    }
    text.push_str(rest);
    (!text.contains('\0')).then_some(text)
}

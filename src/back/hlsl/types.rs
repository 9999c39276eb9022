//! Types, declarators and the definitions of structs.

use std::ops::Range;

use super::Printer;
use crate::back::text::{Precedence, Spelling};
use crate::diagnostic::Span;
use crate::tree::{
    Field, Known, LayoutKey, Length, NodeId, Op, Qualifiers, Scalar, StructId, Type, TypeKind,
};

/// The levels of structs and arrays that are written.
const DEEPEST_TYPE: usize = 128;

/// What the length of an array is written as, where a specialisation constant decides it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lengths {
    Specialized,
    Default,
}

impl Printer<'_> {
    /// Writes `ty` without its dimensions.
    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
        let ty = self.shader.types.innermost(ty);
        let Some(scalar) = ty.scalar() else { return self.other_type(ty) };
        let name = self.scalar_name(scalar);
        self.put(name);
        if ty.is_matrix() {
            self.number(ty.columns());
            self.put("x");
        }
        if !ty.is_scalar() {
            self.number(ty.rows());
        }
    }

    fn other_type(&mut self, ty: Type) {
        match self.shader.types.kind(ty) {
            TypeKind::Struct(id) => {
                let name = self.symbols.use_struct(id);
                self.symbol(name);
            }
            _ if ty == Type::VOID => self.put("void"),
            _ if ty == Type::RAY_QUERY => {
                self.require_model(65, Span::NONE, "ray queries");
                self.put("RayQuery<RAY_FLAG_NONE>");
            }
            _ => {
                let name = self.shader.type_name(ty);
                self.refuse(Span::NONE, &format!("values of type `{name}`"));
            }
        }
    }

    #[inline]
    pub(super) fn scalar_name(&mut self, scalar: Scalar) -> &'static str {
        let (name, model, what) = match scalar {
            Scalar::Float => return "float",
            Scalar::Int => return "int",
            Scalar::Uint => return "uint",
            Scalar::Bool => return "bool",
            Scalar::Double => return "double",
            Scalar::Float16 => ("float16_t", 62, "16-bit types"),
            Scalar::Int16 => ("int16_t", 62, "16-bit types"),
            Scalar::Uint16 => ("uint16_t", 62, "16-bit types"),
            Scalar::Int64 => ("int64_t", 60, "64-bit integers"),
            Scalar::Uint64 => ("uint64_t", 60, "64-bit integers"),
            _ => {
                let name = self.shader.type_name(Type::of(scalar));
                self.refuse(Span::NONE, &format!("type `{name}`"));
                return "";
            }
        };
        self.require_model(model, Span::NONE, what);
        name
    }

    /// Writes the likes of `float name[3]`.
    pub(super) fn declarator(&mut self, ty: Type, name: Spelling, lengths: Lengths) {
        self.type_name(ty);
        self.put(" ");
        self.symbol(name);
        self.dimensions(ty, lengths);
    }

    #[inline]
    pub(super) fn dimensions(&mut self, ty: Type, lengths: Lengths) {
        for length in self.shader.types.dimensions(ty) {
            let is_open = lengths == Lengths::Specialized
                && matches!(length, Length::Specialized(length, _) if self.can_be_set(length));
            self.put("[");
            match length {
                Length::Specialized(length, default) if is_open => {
                    self.open_length(length, default)
                }
                Length::Fixed(length) | Length::Specialized(_, length) => {
                    self.number(length.max(1))
                }
                Length::Unsized => {}
            }
            self.put("]");
        }
    }

    /// Writes a `length` that the host can set. An array must have an element by `default` too.
    fn open_length(&mut self, length: NodeId, default: u32) {
        let shader = self.shader;
        if shader.descendants(length).any(|node| shader.op(node) == Op::Ternary) {
            self.require_model(60, shader.span(length), "`?:` in the length of an array");
        }
        self.expression(
            length,
            if default == 0 { Precedence::PREFIX } else { Precedence::ASSIGNMENT },
        );
        if default == 0 {
            self.put(" + (");
            self.expression(length, Precedence::PREFIX);
            self.put(" == 0)");
        }
    }

    /// Whether `length` names a specialisation constant that has not been fixed at its default.
    fn can_be_set(&self, length: NodeId) -> bool {
        let shader = self.shader;
        let mut named = shader.descendants(length).filter_map(|node| shader.symbol(node));
        named.any(|id| matches!(shader[id].known, Known::Specialized(_)))
    }

    /// Writes a cast to `ty`, and then its operand.
    pub(super) fn cast(&mut self, ty: Type, context: Precedence, write: impl FnOnce(&mut Self)) {
        self.grouped(Precedence::PREFIX, context, |this| {
            this.call_with("", |this| {
                this.type_name(ty);
                this.dimensions(ty, Lengths::Specialized);
            });
            write(this);
        });
    }

    /// Defines the structs that the text has named, and those inside them.
    pub(super) fn structs(&mut self) -> Range<usize> {
        let types = &self.shader.types;
        let start = self.out.len();
        if let Some(id) = types.find_deep_struct(DEEPEST_TYPE) {
            self.refuse_for_now(types[id].span, "types that nest so deeply");
        }
        self.symbols.use_inner_structs(types);
        for id in types.struct_ids() {
            if self.symbols.is_used(id) {
                self.section(|this| this.struct_definition(id));
            }
        }
        start..self.out.len()
    }

    fn struct_definition(&mut self, id: StructId) {
        self.mark(self.shader[id].span);
        self.put("struct ");
        self.symbol(self.symbols.structure(id));
        self.put(" {\n");
        for (index, field) in self.shader[id].fields.iter().enumerate() {
            self.member(field, self.symbols.field(id, index));
            self.put(";\n");
            for word in 0..padding_words(field) {
                self.put(&format!("    uint cf_2padding_{index}_{word};\n"));
            }
        }
        self.put("};\n");
    }

    /// Writes a member of a struct or of a constant buffer, up to its semicolon.
    pub(super) fn member(&mut self, field: &Field, name: Spelling) {
        self.mark(field.span);
        self.put("    ");
        if field.qualifiers.contains(Qualifiers::PRECISE) {
            self.put("precise ");
        }
        // The type is the transpose of GLSL's, and so is its order in memory.
        if self.shader.types.innermost(field.ty).is_matrix() && field.layout.has(LayoutKey::Offset)
        {
            self.put("row_major ");
        }
        self.at(field.span, |this| this.declarator(field.ty, name, Lengths::Default));
    }
}

/// The `uint`s that follow `field` in its struct.
pub(super) fn padding_words(field: &Field) -> u32 {
    field.layout.get(LayoutKey::Padding).unwrap_or(0) / 4
}

//! Types, and the definitions of structs.

use std::ops::Range;

use super::Printer;
use crate::diagnostic::Span;
use crate::tree::{LayoutKey, Scalar, StructId, StructKind, Type, TypeKind};

/// The levels of structs and arrays that are written.
const DEEPEST_TYPE: usize = 128;

impl Printer<'_> {
    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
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

    /// Writes `ty` in an address space, or as `const`. For a pointer, that follows the `*`.
    pub(super) fn qualified_type(&mut self, qualifier: &str, ty: Type) {
        if ty.is_reference() {
            self.type_name(ty);
            self.put_all(&[" ", qualifier]);
        } else {
            self.put_all(&[qualifier, " "]);
            self.type_name(ty);
        }
    }

    fn other_type(&mut self, ty: Type) {
        match self.shader.types.kind(ty) {
            TypeKind::Array(element, length) => {
                self.put("array<");
                self.type_name(element);
                self.put(", ");
                self.number(length.get().unwrap_or(1).max(1));
                self.put(">");
            }
            TypeKind::Struct(id) => {
                let name = self.symbols.use_struct(id);
                self.symbol(name);
            }
            TypeKind::Reference(id) => {
                self.require_version(23, Span::NONE, "buffer references");
                self.put("device ");
                self.type_name(Type::of_struct(id));
                self.put("*");
            }
            _ if ty == Type::VOID => self.put("void"),
            _ if ty == Type::RAY_QUERY || ty == Type::ACCELERATION_STRUCTURE => self.ray_type(ty),
            _ => {
                let name = self.shader.type_name(ty);
                self.refuse(Span::NONE, &format!("values of type `{name}`"));
            }
        }
    }

    #[inline]
    pub(super) fn scalar_name(&mut self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Float => "float",
            Scalar::Int => "int",
            Scalar::Uint => "uint",
            Scalar::Bool => "bool",
            Scalar::Float16 => "half",
            Scalar::Int16 => "short",
            Scalar::Uint16 => "ushort",
            Scalar::Int8 => "char",
            Scalar::Uint8 => "uchar",
            Scalar::Int64 | Scalar::Uint64 => {
                self.require_version(23, Span::NONE, "64-bit integers");
                if scalar == Scalar::Int64 { "long" } else { "ulong" }
            }
            _ => {
                let name = self.shader.type_name(Type::of(scalar));
                self.refuse(Span::NONE, &format!("type `{name}`"));
                ""
            }
        }
    }

    /// Defines the structs that the text has named, and those inside them.
    pub(super) fn structs(&mut self) -> Range<usize> {
        let types = &self.shader.types;
        let start = self.out.len();
        if let Some(id) = types.find_deep_struct(DEEPEST_TYPE) {
            self.refuse(types[id].span, "types that nest so deeply");
        }
        self.symbols.use_inner_structs(types);
        let (referents, others): (Vec<StructId>, Vec<StructId>) = types
            .struct_ids()
            .filter(|&id| self.symbols.is_used(id))
            .partition(|&id| matches!(types[id].kind, StructKind::Referent(..)));
        // Any struct may point to these, and they may hold any other.
        self.section(|this| {
            for &id in &referents {
                this.put("struct ");
                this.symbol(this.symbols.structure(id));
                this.put(";\n");
            }
        });
        for id in others.into_iter().chain(referents) {
            self.section(|this| this.struct_definition(id));
        }
        if self.language.has_argument_buffers {
            self.put("\ntemplate <typename T>\nstruct cf_2Element {\n    T resource;\n};\n");
        }
        start..self.out.len()
    }

    fn struct_definition(&mut self, id: StructId) {
        self.mark(self.shader[id].span);
        self.put("struct ");
        self.symbol(self.symbols.structure(id));
        self.put(" {\n");
        for (index, field) in self.shader[id].fields.iter().enumerate() {
            let element = self.shader.types.as_array(field.ty).filter(|(_, it)| it.get().is_none());
            self.mark(field.span);
            self.warn_if_nontemporal(field.qualifiers, field.span);
            self.put(if field.layout.has(LayoutKey::Packed) { "    packed_" } else { "    " });
            self.at(field.span, |this| this.type_name(element.map_or(field.ty, |(ty, _)| ty)));
            self.put(" ");
            self.symbol(self.symbols.field(id, index));
            self.put(if element.is_some() { "[1];\n" } else { ";\n" });
            if let Some(bytes) = field.layout.get(LayoutKey::Padding).filter(|&bytes| bytes > 0) {
                self.put(&format!("    char cf_2padding_{index}[{bytes}];\n"));
            }
        }
        self.put("};\n");
    }

    /// Writes the value of any padding after the member of `ty` at `position`, in an initialiser.
    pub(super) fn padding_value(&mut self, ty: Type, position: usize) {
        let member = self.shader.types.fields(ty).get(position);
        if member.and_then(|it| it.layout.get(LayoutKey::Padding)).is_some_and(|bytes| bytes > 0) {
            self.put(", {}");
        }
    }
}

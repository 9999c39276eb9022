//! Types, variables, structs and blocks.

use super::Printer;
use crate::dialect::{Extension, Feature, Stage};
use crate::interface::is_subroutine;
use crate::tree::{
    Known, Layout, LayoutGroup, Length, Precision, Qualifiers, Scalar, Storage, StructId, Type,
    TypeKind, Variable, VariableId,
};

impl Printer<'_> {
    /// Writes a variable up to its initialiser, and brings a local one into scope.
    pub(super) fn declaration(&mut self, id: VariableId) {
        let shader = self.shader;
        let variable = &self.shader[id];
        if variable.storage.is_in_function() && self.is_within_limit() {
            self.symbols.name_local(shader, id);
        }
        if variable.storage != Storage::Local || !variable.qualifiers.is_empty() {
            self.qualifiers(variable);
        }
        self.block_or_specifier(variable);
        let name = self.symbols.variable(id);
        if !name.is_empty() {
            self.put(" ");
            self.symbol(name);
        }
        self.declared_dimensions(variable);
    }

    /// Writes all that comes before a variable's precision.
    pub(super) fn qualifiers(&mut self, variable: &Variable) {
        self.layout(&variable.layout);
        self.keywords(self.written_qualifiers(variable));
        if !variable.ty.is_numeric() && is_subroutine(&self.shader.types, variable) {
            self.put("subroutine ");
        }
        self.keyword(self.storage_keyword(variable.storage));
    }

    fn storage_keyword(&self, storage: Storage) -> &'static str {
        if self.language.has_in_out {
            return storage.keyword();
        }
        match (storage, self.shader.stage()) {
            (Storage::In, Stage::Vertex) => "attribute",
            (Storage::Out, Stage::Fragment) => "varying out",
            (Storage::In | Storage::Out, _) => "varying",
            _ => storage.keyword(),
        }
    }

    /// The qualifiers of `variable`, less those that change nothing and that the target may reject.
    pub(super) fn written_qualifiers(&self, variable: &Variable) -> Qualifiers {
        let mut qualifiers = variable.qualifiers;
        // `smooth` is the default, except for the fixed-function colours. Some linkers report a
        // mismatch if only one stage states it.
        if !self.language.has_in_out || variable.builtin.is_none() {
            qualifiers -= Qualifiers::SMOOTH;
        }
        // An input repeats `invariant` only for the linker, and newer linkers do not compare it.
        if variable.storage == Storage::In && self.language.version.at_least(300, 420) {
            qualifiers -= Qualifiers::INVARIANT;
        }
        let needs_constant_initializer = variable.storage == Storage::Global
            || variable.storage == Storage::Local && !self.has_in_core(Feature::ComputedConst);
        if needs_constant_initializer && variable.known == Known::Nothing {
            qualifiers -= Qualifiers::CONST;
        }
        qualifiers
    }

    pub(super) fn layout(&mut self, layout: &Layout) {
        if layout.is_empty() {
            return;
        }
        self.put("layout(");
        self.list(layout.iter(), |this, (key, number)| {
            this.put(key.name());
            if key.group() == LayoutGroup::Number {
                this.put(" = ");
                this.number(number);
            }
        });
        self.put(") ");
    }

    #[inline]
    pub(super) fn block_or_specifier(&mut self, variable: &Variable) {
        match self.shader.types.block(variable.ty) {
            Some(block) => self.members(block),
            None => self.specifier(variable.precision, variable.ty),
        }
    }

    /// Writes the name of a struct or block, and its members in braces.
    pub(super) fn members(&mut self, id: StructId) {
        self.symbol(self.symbols.structure(id));
        self.put(" {\n");
        for (index, field) in self.shader[id].fields.iter().enumerate() {
            self.mark(field.span);
            self.put("    ");
            self.layout(&field.layout);
            self.keywords(field.qualifiers);
            self.specifier(field.precision, field.ty);
            self.put(" ");
            self.symbol(self.symbols.field(id, index));
            self.dimensions(field.ty);
            self.put(";\n");
        }
        self.put("}");
    }

    /// Writes a precision and a type, without array dimensions.
    #[inline]
    pub(super) fn specifier(&mut self, precision: Precision, ty: Type) {
        let ty = self.shader.types.innermost(ty);
        self.precision(precision, ty);
        self.element_name(ty);
    }

    /// Writes `precision`, unless it is the default for `ty`.
    pub(super) fn precision(&mut self, precision: Precision, ty: Type) {
        let Some(defaults) = self.language.precisions else { return };
        let ty = self.shader.types.innermost(ty);
        if !ty.takes_precision() {
            return;
        }
        let default = match ty.scalar() {
            Some(Scalar::Float) => defaults.float,
            Some(_) => defaults.int,
            None => Precision::None,
        };
        let precision = precision.or(defaults.highest);
        if precision != default {
            self.keyword(precision.keyword());
        }
    }

    /// Writes a type as a constructor names it, such as `vec2[3]`.
    #[inline]
    pub(super) fn type_name(&mut self, ty: Type) {
        self.element_name(self.shader.types.innermost(ty));
        self.dimensions(ty);
    }

    fn element_name(&mut self, ty: Type) {
        if ty == Type::UINT
            && self.language.spellings.extensions.contains(Extension::EXT_gpu_shader4)
            && !self.has_in_core(Feature::Unsigned)
        {
            return self.put("unsigned int");
        }
        if let Some(keyword) = ty.keyword() {
            return self.word(keyword);
        }
        match self.shader.types.kind(ty) {
            TypeKind::Struct(id) | TypeKind::Reference(id) => {
                let name = self.symbols.use_struct(id);
                self.symbol(name);
            }
            TypeKind::Subroutine(prototype) => self.symbol(self.symbols.function(prototype)),
            _ => {}
        }
    }

    /// Writes the dimensions after a variable's name.
    pub(super) fn declared_dimensions(&mut self, variable: &Variable) {
        let Some((element, _)) = self.shader.types.as_array(variable.ty) else { return };
        let is_tessellation =
            matches!(self.shader.stage(), Stage::TessControl | Stage::TessEvaluation);
        if is_tessellation
            && variable.storage == Storage::In
            && !variable.qualifiers.contains(Qualifiers::PATCH)
        {
            // The only legal size is the driver's `gl_MaxPatchVertices`, which we do not know.
            self.put("[]");
            self.dimensions(element);
        } else {
            self.dimensions(variable.ty);
        }
    }

    #[inline]
    fn dimensions(&mut self, ty: Type) {
        for length in self.shader.types.dimensions(ty) {
            self.put("[");
            if let Length::Fixed(length) | Length::Specialized(_, length) = length {
                self.number(length);
            }
            self.put("]");
        }
    }
}

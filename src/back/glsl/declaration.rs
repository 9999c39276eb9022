//! Types, variables, structs and blocks.

use super::Printer;
use crate::dialect::{Extension, Feature, Stage};
use crate::tree::{
    Known, Layout, LayoutGroup, Length, Precision, Qualifiers, Scalar, Storage, StructId, Type,
    TypeKind, Variable, VariableId,
};

impl Printer<'_> {
    /// Writes a variable up to its initialiser, and brings a local one into scope.
    pub(super) fn declaration(&mut self, id: VariableId) {
        let shader = self.shader;
        let variable = &self.shader[id];
        if matches!(variable.storage, Storage::Local | Storage::Parameter(_)) && self.has_room() {
            self.symbols.name_local(shader, id);
        }
        if variable.storage != Storage::Local || !variable.qualifiers.is_empty() {
            self.qualifiers(variable);
        }
        match shader.types.block(variable.ty) {
            Some(block) => self.members(block),
            None => self.specifier(variable.precision, variable.ty),
        }
        if !self.symbols.variable(id).is_empty() {
            self.put(" ");
            self.symbol(self.symbols.variable(id));
        }
        self.declared_dimensions(variable);
    }

    /// Writes all that comes before a variable's precision.
    pub(super) fn qualifiers(&mut self, variable: &Variable) {
        self.layout(&variable.layout);
        self.written_qualifiers(variable).keywords().for_each(|keyword| self.keyword(keyword));
        let types = &self.shader.types;
        if !variable.ty.is_numeric()
            && matches!(types.kind(types.innermost(variable.ty)), TypeKind::Subroutine(_))
        {
            self.put("subroutine ");
        }
        self.keyword(match variable.storage {
            Storage::In if !self.has_in_out && self.shader.stage() == Stage::Vertex => "attribute",
            Storage::Out if !self.has_in_out && self.shader.stage() == Stage::Fragment => {
                "varying out"
            }
            Storage::In | Storage::Out if !self.has_in_out => "varying",
            storage => storage.keyword(),
        });
    }

    /// The qualifiers of `variable`, less those that change nothing and that the target may refuse.
    pub(super) fn written_qualifiers(&self, variable: &Variable) -> Qualifiers {
        let mut qualifiers = variable.qualifiers;
        // It is the default but for the fixed-function colours, and some linkers take it for a
        // difference.
        if !self.has_in_out || variable.builtin.is_none() {
            qualifiers -= Qualifiers::SMOOTH;
        }
        // An input only repeats it for the linker, in the versions whose linker compares.
        if variable.storage == Storage::In && self.version.at_least(300, 420) {
            qualifiers -= Qualifiers::INVARIANT;
        }
        let is_computed = variable.known == Known::Nothing
            && matches!(variable.storage, Storage::Local | Storage::Global);
        if is_computed && (variable.storage == Storage::Global || !self.has(Feature::ComputedConst))
        {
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

    /// Writes the name of a struct or block, and its members in braces.
    pub(super) fn members(&mut self, id: StructId) {
        self.symbol(self.symbols.structure(id));
        self.put(" {\n");
        for (index, field) in self.shader[id].fields.iter().enumerate() {
            self.put("    ");
            self.layout(&field.layout);
            field.qualifiers.keywords().for_each(|keyword| self.keyword(keyword));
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

    /// Writes `precision`, unless it goes without saying for `ty`.
    #[inline]
    pub(super) fn precision(&mut self, precision: Precision, ty: Type) {
        let ty = self.shader.types.innermost(ty);
        let Some(defaults) = self.precisions.filter(|_| ty.takes_precision()) else { return };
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
            && self.spellings.extensions.contains(Extension::EXT_gpu_shader4)
            && !self.has(Feature::Unsigned)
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
    #[inline]
    pub(super) fn declared_dimensions(&mut self, variable: &Variable) {
        let Some((element, _)) = self.shader.types.as_array(variable.ty) else { return };
        let is_tessellation =
            matches!(self.shader.stage(), Stage::TessControl | Stage::TessEvaluation);
        if is_tessellation
            && variable.storage == Storage::In
            && !variable.qualifiers.contains(Qualifiers::PATCH)
        {
            // The only other legal size is the driver's `gl_MaxPatchVertices`, which need not be
            // ours.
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

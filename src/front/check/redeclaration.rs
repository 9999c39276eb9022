//! Declaring again what exists: `invariant x;`, an array's size, and built-in variables.

use super::{Checker, Identifier, Symbol, WrittenQualifiers, forbid};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Extension, Stage};
use crate::tree::{
    BuiltinVariable, Known, LayoutGroup, LayoutKey, Length, Name, NodeId, Precision, Qualifiers,
    StaticUse, Storage, Type, Variable, VariableId,
};

impl Checker<'_> {
    /// Obeys `invariant name;` or `precise name;`.
    pub fn requalify(
        &mut self,
        written: &WrittenQualifiers,
        Identifier { name, span }: Identifier,
    ) -> Result<()> {
        let flags = written.flags;
        if let Some(id) = written.layout.get(LayoutKey::ConstantId)
            && self.scopes.find(name).is_none()
        {
            return self.specialize_builtin(id, name, span);
        }
        let is_allowed = written.has_only(Qualifiers::INVARIANT | Qualifiers::PRECISE)
            && written.precision == Precision::None;
        forbid(!is_allowed, span, "this declaration needs a type")?;
        let variable = match self.scopes.find(name) {
            Some(Symbol::Variable(variable)) => variable,
            Some(Symbol::Member(block, index)) => {
                return self.requalify_member(block, index, flags, span);
            }
            Some(_) => return Err(self.name_error(name, span, "is not a variable")),
            None => self.builtin_variable(name, span)?,
        };
        if flags.contains(Qualifiers::INVARIANT) {
            self.check_made_invariant(variable, span)?;
        }
        self.check_qualifiers(flags, self.shader[variable].storage, Type::VOID, span)?;
        self.shader[variable].qualifiers |= flags;
        Ok(())
    }

    /// Obeys `layout(constant_id = id) gl_Max...;`.
    #[cold]
    fn specialize_builtin(&mut self, id: u32, name: Name, span: Span) -> Result<()> {
        let builtin = self.builtin_variable(name, span)?;
        let mut variable = self.shader[builtin].clone();
        let is_unused = !variable.static_use.contains(StaticUse::NAMED);
        let message = "only a scalar constant can be specialised, and only before its use";
        forbid(!is_unused || !variable.ty.is_scalar(), span, message)?;
        variable.layout.set(LayoutKey::ConstantId, id);
        variable.span = span;
        self.check_specialization(&mut variable)?;
        self.specialize(&mut variable)?;
        self.shader[builtin] = variable;
        Ok(())
    }

    #[cold]
    fn requalify_member(
        &mut self,
        block: VariableId,
        index: u32,
        flags: Qualifiers,
        span: Span,
    ) -> Result<()> {
        self.check_qualifiers(flags, self.shader[block].storage, Type::VOID, span)?;
        if let Some(id) = self.shader[block].ty.struct_id() {
            self.shader
                .types
                .edit_struct(id, |block| block.fields[index as usize].qualifiers |= flags);
        }
        Ok(())
    }

    fn check_made_invariant(&mut self, variable: VariableId, span: Span) -> Result<()> {
        let Variable { builtin, static_use, name, .. } = self.shader[variable];
        forbid(!self.scopes.is_global(), span, "`invariant` is allowed only outside functions")?;
        let is_front_facing = builtin == Some(BuiltinVariable::FrontFacing);
        forbid(is_front_facing, span, "`gl_FrontFacing` cannot be declared invariant")?;
        if static_use.contains(StaticUse::NAMED) && !self.dialect().is_webgl() {
            self.context.forgive(self.name_error(name, span, "is made invariant after its use"))?;
        }
        Ok(())
    }

    /// If `new` declares an existing array or a built-in again, obeys that and returns the
    /// existing variable.
    #[inline]
    pub fn redeclare(
        &mut self,
        written: &WrittenQualifiers,
        new: &Variable,
    ) -> Result<Option<VariableId>> {
        if !new.ty.is_array() && new.name.word().is_none() {
            return Ok(None);
        }
        // The standards of YUV lack the prefix, so they are free names without their extension.
        let is_builtin = new.name.word().is_some_and(|word| word.variables().next().is_some())
            && (self.shader[new.name].starts_with("gl_")
                || self.is_enabled(Extension::EXT_YUV_target));
        match self.scopes.find_here(new.name) {
            Some((Symbol::Variable(old), _))
                if !self.is_es() && self.shader[old].storage == new.storage =>
            {
                let is_resized = self.adopt_size(old, new.ty, new.span)?;
                Ok(is_resized.then_some(old))
            }
            None if is_builtin
                && self.scopes.is_global()
                && !written.layout.has(LayoutKey::Intrinsics) =>
            {
                self.redeclare_builtin(written, new).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Obeys the initialiser of `new`, which declares `old` again. A built-in constant gets its
    /// value, and for a local array this pushes an assignment.
    pub fn initialize_redeclared(
        &mut self,
        old: VariableId,
        new: &Variable,
        value: NodeId,
    ) -> Result<()> {
        if self.shader[old].builtin.is_some() {
            let is_plain = matches!(new.known, Known::Constant(_));
            forbid(!is_plain, new.span, "this needs a plain constant as its value")?;
            self.shader[old].known = new.known;
            return Ok(());
        }
        self.adopt_size(old, new.ty, new.span)?;
        let target = self.use_variable(old, new.span);
        let store = self.assign(None, new.span, target, value)?;
        self.stack.push(store);
        Ok(())
    }

    /// Whether `old` is an array without a size that is otherwise of type `new`. If so, it gets the
    /// size of that.
    pub(super) fn adopt_size(&mut self, old: VariableId, new: Type, span: Span) -> Result<bool> {
        let types = &self.shader.types;
        let Some((element, length)) = types.as_array(new) else { return Ok(false) };
        if types.as_array(self.shader[old].ty) != Some((element, Length::Unsized)) {
            return Ok(false);
        }
        if let Some(size) = length.get() {
            self.resize(old, size, span)?;
            // A specialisation constant may be the size.
            self.shader[old].ty = new;
        }
        Ok(true)
    }

    fn redeclare_builtin(
        &mut self,
        written: &WrittenQualifiers,
        new: &Variable,
    ) -> Result<VariableId> {
        let Variable { name, span, .. } = *new;
        let id = self.builtin_variable(name, span)?;
        let Variable { builtin, storage, static_use, ty, .. } = self.shader[id];
        let Some(allowed) = self.redeclarable_qualifiers(builtin) else {
            return Err(self.name_error(name, span, "is built in, and cannot be declared"));
        };
        let is_last_data = builtin == Some(BuiltinVariable::LastFragData);
        let keeps_storage =
            new.storage == storage || is_last_data && new.storage == Storage::Global;
        let types = &self.shader.types;
        // The layout of a mesh shader may have sized it by now.
        let omits_size = self.stage() == Stage::Mesh
            && types.as_array(new.ty) == Some((types.innermost(ty), Length::Unsized));
        let keeps_type = new.ty == ty || omits_size || self.adopt_size(id, new.ty, span)?;
        let accepts_qualifiers = allowed.contains(written.flags)
            && written.layout.iter().all(|(key, _)| accepts_key(builtin, key));
        if !keeps_storage || !keeps_type || !accepts_qualifiers {
            let predicate = "cannot be declared with this type or these qualifiers";
            return Err(self.name_error(name, span, predicate));
        }

        let variable = &mut self.shader[id];
        if static_use.contains(StaticUse::REDECLARED) {
            let is_same = variable.layout.iter().count() == written.layout.iter().count()
                && variable.layout.iter().all(|(key, _)| written.layout.has(key));
            forbid(!is_same, span, "this contradicts an earlier declaration")?;
        } else if static_use.contains(StaticUse::NAMED) && !ty.is_array() {
            return Err(self.name_error(name, span, "is declared again after its use"));
        }
        variable.layout.clone_from(&written.layout);
        variable.qualifiers |= written.flags;
        variable.static_use |= StaticUse::REDECLARED;
        if is_last_data {
            variable.precision = new.precision;
        }
        Ok(id)
    }

    /// The qualifiers that a declaration of `builtin` may add. `None` if it cannot be declared.
    #[cold]
    fn redeclarable_qualifiers(&self, builtin: Option<BuiltinVariable>) -> Option<Qualifiers> {
        use BuiltinVariable::*;
        let has_separate_shaders =
            !self.is_es() && self.is_enabled(Extension::ARB_separate_shader_objects);
        Some(match builtin? {
            FragCoord if self.allows(LayoutKey::OriginUpperLeft.availability()) => {
                Qualifiers::empty()
            }
            FragDepth if self.allows(LayoutKey::DepthAny.availability()) => Qualifiers::empty(),
            FragStencilRefARB
            | PrimitivePointIndicesEXT
            | PrimitiveLineIndicesEXT
            | PrimitiveTriangleIndicesEXT => Qualifiers::empty(),
            EnableOpacityMicromapEXT => Qualifiers::CONST,
            ClipDistance | CullDistance | TexCoord | LastFragData | SampleMask | SampleMaskIn => {
                Qualifiers::INVARIANT
            }
            FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor | Color
            | SecondaryColor
                if self.is_desktop_from(130) =>
            {
                Qualifiers::INTERPOLATION | Qualifiers::CENTROID | Qualifiers::INVARIANT
            }
            Position | PointSize if has_separate_shaders => Qualifiers::INVARIANT,
            _ => return None,
        })
    }
}

fn accepts_key(builtin: Option<BuiltinVariable>, key: LayoutKey) -> bool {
    match builtin {
        Some(BuiltinVariable::FragCoord) => {
            matches!(key, LayoutKey::OriginUpperLeft | LayoutKey::PixelCenterInteger)
        }
        Some(BuiltinVariable::FragDepth) => key.group() == LayoutGroup::Depth,
        Some(BuiltinVariable::LastFragData) => key == LayoutKey::Noncoherent,
        _ => false,
    }
}

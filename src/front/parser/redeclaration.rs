//! Declaring again what exists: `invariant x;`, an array's size, and built-ins.

use super::array_size::Holder;
use super::qualifier::Written;
use super::scope::Symbol;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Stage};
use crate::front::token::TokenKind;
use crate::tree::{
    BuiltinVariable, LayoutGroup, LayoutKey, Length, Name, Namespace, Precision, Qualifiers,
    StaticUse, Storage, StructId, Type, Variable, VariableId,
};

impl Parser<'_> {
    /// `invariant a, b;` or `precise a;`, from the first name on.
    pub(super) fn requalify(&mut self, written: &Written) -> Result<()> {
        let is_allowed = written.has_only(Qualifiers::INVARIANT | Qualifiers::PRECISE)
            && written.precision == Precision::None;
        loop {
            let (name, span) = self.identifier()?;
            forbid(!is_allowed, span, "this declaration needs a type")?;
            match self.buffers.scopes.find(name) {
                Some(Symbol::Variable(variable)) => {
                    self.requalify_variable(variable, written.flags, span)?
                }
                Some(Symbol::Member(block, index)) => {
                    self.check_qualifiers(
                        written.flags,
                        self.shader[block].storage,
                        Type::VOID,
                        span,
                    )?;
                    if let Some(id) = self.shader[block].ty.struct_id() {
                        self.shader.types.edit_struct(id, |block| {
                            block.fields[index as usize].qualifiers |= written.flags
                        });
                    }
                }
                Some(_) => return Err(self.name_error(name, span, "is not a variable")),
                None => {
                    let variable = self.builtin_variable(name, span)?;
                    self.requalify_variable(variable, written.flags, span)?;
                }
            }
            if !self.accept(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon);
            }
        }
    }

    fn requalify_variable(&mut self, id: VariableId, flags: Qualifiers, span: Span) -> Result<()> {
        let Variable { storage, builtin, static_use, name, .. } = self.shader[id];
        if flags.contains(Qualifiers::INVARIANT) {
            forbid(
                !self.buffers.scopes.is_global(),
                span,
                "`invariant` is allowed only outside functions",
            )?;
            forbid(
                builtin == Some(BuiltinVariable::FrontFacing),
                span,
                "`gl_FrontFacing` cannot be declared invariant",
            )?;
            if static_use.contains(StaticUse::NAMED) && !self.dialect().is_webgl() {
                self.preprocessor.forgive(self.name_error(
                    name,
                    span,
                    "is made invariant after its use",
                ))?;
            }
        }
        self.check_qualifiers(flags, storage, Type::VOID, span)?;
        self.shader[id].qualifiers |= flags;
        Ok(())
    }

    /// Obeys the declaration of `new`, and says so, if it is one of an existing array or of a
    /// built-in.
    pub(super) fn redeclare(&mut self, written: &Written, new: &Variable) -> Result<bool> {
        match self.buffers.scopes.find_here(new.name) {
            Some((Symbol::Variable(old), _))
                if !self.is_es() && self.shader[old].storage == new.storage =>
            {
                self.take_size(old, new)
            }
            None if new.name.word().is_some_and(|word| word.variables().next().is_some())
                && self.buffers.scopes.is_global() =>
            {
                self.redeclare_builtin(written, new).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// Gives `old` the size of `new`, if it has none and they are alike otherwise.
    pub(super) fn take_size(&mut self, old: VariableId, new: &Variable) -> Result<bool> {
        let types = &self.shader.types;
        match (types.as_array(self.shader[old].ty), types.as_array(new.ty)) {
            (Some((element, Length::Unsized)), Some((other, length))) if element == other => {
                length.get().map_or(Ok(()), |size| self.resize(old, size, new.span)).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    fn redeclare_builtin(&mut self, written: &Written, new: &Variable) -> Result<()> {
        use BuiltinVariable::*;
        let name = new.name;
        let span = new.span;
        let id = self.builtin_variable(name, span)?;
        let Variable { builtin, storage, static_use, ty, .. } = self.shader[id];
        let is_allowed_key = |key: LayoutKey| match builtin {
            Some(FragCoord) => {
                matches!(key, LayoutKey::OriginUpperLeft | LayoutKey::PixelCenterInteger)
            }
            Some(FragDepth) => key.group() == LayoutGroup::Depth,
            _ => builtin == Some(LastFragData) && key == LayoutKey::Noncoherent,
        };
        let (is_redeclarable, flags) = match builtin {
            Some(FragCoord) => {
                (self.allows(LayoutKey::OriginUpperLeft.availability()), Qualifiers::empty())
            }
            Some(FragDepth) => {
                (self.allows(LayoutKey::DepthAny.availability()), Qualifiers::empty())
            }
            Some(
                ClipDistance | CullDistance | TexCoord | LastFragData | SampleMask | SampleMaskIn,
            ) => (true, Qualifiers::INVARIANT),
            Some(
                FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor | Color
                | SecondaryColor,
            ) => (
                self.at_least(u16::MAX, 130),
                Qualifiers::INTERPOLATION | Qualifiers::CENTROID | Qualifiers::INVARIANT,
            ),
            Some(Position | PointSize) => (
                !self.is_es()
                    && self.dialect().extensions.contains(Extension::ARB_separate_shader_objects),
                Qualifiers::INVARIANT,
            ),
            _ => (false, Qualifiers::empty()),
        };
        if !is_redeclarable {
            return Err(self.name_error(name, span, "is built in, and cannot be declared"));
        }
        let keeps_storage = new.storage == storage
            || builtin == Some(LastFragData) && new.storage == Storage::Global;
        let keeps_type = new.ty == ty || self.take_size(id, new)?;
        if !keeps_storage
            || !keeps_type
            || !flags.contains(written.flags)
            || !written.layout.iter().all(|(key, _)| is_allowed_key(key))
        {
            return Err(self.name_error(
                name,
                span,
                "cannot be declared with this type or these qualifiers",
            ));
        }
        if !ty.is_array()
            && !static_use.contains(StaticUse::REDECLARED)
            && static_use.contains(StaticUse::NAMED)
        {
            return Err(self.name_error(name, span, "is declared again after its use"));
        }
        let variable = &mut self.shader[id];
        let is_same = variable.layout.iter().count() == written.layout.iter().count()
            && variable.layout.iter().all(|(key, _)| written.layout.has(key));
        forbid(
            static_use.contains(StaticUse::REDECLARED) && !is_same,
            span,
            "this contradicts an earlier declaration",
        )?;
        variable.layout.clone_from(&written.layout);
        variable.qualifiers |= written.flags;
        variable.static_use |= StaticUse::REDECLARED;
        if builtin == Some(LastFragData) {
            variable.precision = new.precision;
        }
        Ok(())
    }

    /// Obeys a `gl_PerVertex` block, which has been read as if it were the user's.
    pub(super) fn redeclare_per_vertex(&mut self, instance: Variable, id: StructId) -> Result<()> {
        let span = self.shader[id].span;
        let wanted = match instance.storage {
            Storage::In if self.dialect().stage != Stage::Fragment => Some(BuiltinVariable::In),
            Storage::Out if self.dialect().stage == Stage::TessControl => {
                Some(BuiltinVariable::Out)
            }
            Storage::Out => None,
            _ => return Err(Diagnostic::error(span, "this stage has no such `gl_PerVertex`")),
        };
        let wanted_name = wanted.map_or("", BuiltinVariable::name);
        if &self.shader[instance.name] != wanted_name || instance.ty.is_array() != wanted.is_some()
        {
            let form = wanted
                .map_or("no instance name".into(), |_| format!("the instance `{wanted_name}[]`"));
            return Err(Diagnostic::error(
                instance.span,
                format!("this `gl_PerVertex` must have {form}"),
            ));
        }
        match wanted {
            Some(builtin) => self.redeclare_vertex_array(builtin, instance, id),
            None => self.redeclare_vertex_outputs(&instance, id),
        }
    }

    fn check_vertex_member(&self, old: Type, new: Type, name: Name, span: Span) -> Result<()> {
        let element = |ty: Type| self.shader.types.as_array(ty).map(|(element, _)| element);
        if old == new || old.is_array() && element(old) == element(new) {
            Ok(())
        } else {
            Err(self.name_error(name, span, "has another type"))
        }
    }

    fn redeclare_vertex_array(
        &mut self,
        builtin: BuiltinVariable,
        instance: Variable,
        id: StructId,
    ) -> Result<()> {
        let variable = self.shader.builtin(builtin);
        let is_late =
            self.shader[variable].static_use.intersects(StaticUse::NAMED | StaticUse::REDECLARED);
        forbid(is_late, instance.span, "`gl_PerVertex` must be declared once, before its use")?;
        let original = self.shader.types.innermost(self.shader[variable].ty);
        for index in 0..self.shader[id].fields.len() {
            let new = &self.shader[id].fields[index];
            let old = self.shader.types.fields(original).iter().find(|old| old.name == new.name);
            let old = old.ok_or_else(|| {
                self.name_error(new.name, new.span, "is not a member of `gl_PerVertex`")
            })?;
            self.check_vertex_member(old.ty, new.ty, new.name, new.span)?;
            let member = old.builtin;
            let size = self.shader.types.dimensions(new.ty).next().and_then(Length::get);
            let span = new.span;
            self.shader.types.edit_struct(id, |block| {
                (block.namespace, block.fields[index].builtin) = (Namespace::Builtin, member)
            });
            self.check_builtin_size(Holder::Member(id, index as u32), size.unwrap_or(0), span)?;
        }
        let entry = &mut self.shader[variable];
        (entry.ty, entry.span, entry.layout) = (instance.ty, instance.span, instance.layout);
        entry.static_use |= StaticUse::REDECLARED;
        self.size_per_vertex_array(variable)
    }

    fn redeclare_vertex_outputs(&mut self, instance: &Variable, id: StructId) -> Result<()> {
        let is_late = |(builtin, variable): (BuiltinVariable, VariableId)| {
            is_per_vertex_member(builtin)
                && self.shader[variable]
                    .static_use
                    .intersects(StaticUse::NAMED | StaticUse::REDECLARED)
        };
        forbid(
            self.shader.builtins().any(is_late),
            instance.span,
            "`gl_PerVertex` must be declared once, before its members are used",
        )?;
        let mut next_offset = instance.layout.get(LayoutKey::XfbOffset);
        for field in self.shader[id].fields.clone() {
            let variable = self.builtin_variable(field.name, field.span)?;
            if !self.shader[variable].builtin.is_some_and(is_per_vertex_member) {
                return Err(self.name_error(
                    field.name,
                    field.span,
                    "is not a member of `gl_PerVertex`",
                ));
            }
            self.check_vertex_member(self.shader[variable].ty, field.ty, field.name, field.span)?;
            self.take_size(
                variable,
                &Variable {
                    span: field.span,
                    ..Variable::internal(field.name, field.ty, field.precision, Storage::Out)
                },
            )?;
            let size = u32::try_from(self.shader.types.components(field.ty).saturating_mul(4))
                .unwrap_or(u32::MAX);
            let entry = &mut self.shader[variable];
            entry.layout.merge(&instance.layout);
            // A block's `xfb_offset` is that of its first member, and the others follow (GLSL 4.60,
            // 4.4.2.1).
            if let Some(next) = next_offset {
                let offset = field.layout.get(LayoutKey::XfbOffset).unwrap_or(next);
                entry.layout.set(LayoutKey::XfbOffset, offset);
                next_offset = Some(offset.saturating_add(size));
            }
            entry.layout.merge(&field.layout);
            entry.qualifiers |= field.qualifiers;
            entry.static_use |= StaticUse::REDECLARED | StaticUse::IN_PER_VERTEX;
        }
        Ok(())
    }

    /// Checks that no member of `gl_PerVertex` is used which its redeclaration leaves out.
    pub(super) fn check_omitted_outputs(&self) -> Result<()> {
        let is_listed = |variable: VariableId| {
            self.shader[variable].static_use.contains(StaticUse::IN_PER_VERTEX)
        };
        if !self.shader.builtins().any(|(_, variable)| is_listed(variable)) {
            return Ok(());
        }
        match self
            .shader
            .builtins()
            .find(|&(builtin, variable)| is_per_vertex_member(builtin) && !is_listed(variable))
        {
            Some((_, id)) => Err(self.name_error(
                self.shader[id].name,
                self.shader[id].span,
                "is left out of the declared `gl_PerVertex`",
            )),
            None => Ok(()),
        }
    }
}

fn is_per_vertex_member(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::*;
    let is_fixed_function = matches!(
        builtin,
        ClipVertex
            | FrontColor
            | BackColor
            | FrontSecondaryColor
            | BackSecondaryColor
            | TexCoord
            | FogFragCoord
    );
    is_fixed_function || matches!(builtin, Position | PointSize | ClipDistance | CullDistance)
}

//! Redeclaring the block `gl_PerVertex` (GLSL 4.60, 7.1.7), and those of a mesh shader.

use super::array_size::ArrayOwner;
use super::{Checker, forbid};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Field, LayoutKey, Length, Name, Namespace, StaticUse, Storage, StructId, Type,
    Variable, VariableId,
};

impl Checker<'_> {
    /// Obeys the block `id`, which has been checked as if it were the user's.
    pub(super) fn redeclare_per_vertex(&mut self, instance: Variable, id: StructId) -> Result<()> {
        let is_mesh = self.stage() == Stage::Mesh && instance.storage == Storage::Out;
        let block = self.shader[id].name;
        let missing = || self.name_error(block, self.shader[id].span, "is no block of this stage");
        let array = match instance.storage {
            _ if is_mesh == (block == Name::PER_VERTEX) => return Err(missing()),
            _ if block == Name::MESH_PER_VERTEX => Some(BuiltinVariable::MeshVerticesEXT),
            _ if block == Name::MESH_PER_PRIMITIVE => Some(BuiltinVariable::MeshPrimitivesEXT),
            Storage::In if self.stage() != Stage::Fragment => Some(BuiltinVariable::In),
            Storage::Out if self.stage() == Stage::TessControl => Some(BuiltinVariable::Out),
            Storage::Out => None,
            _ => return Err(missing()),
        };
        let name = &self.shader[instance.name];
        let wanted = match array {
            Some(array) if name == array.name() && instance.ty.is_array() => {
                return self.redeclare_vertex_array(array, instance, id);
            }
            None if name.is_empty() => return self.redeclare_vertex_outputs(&instance, id),
            Some(array) => format!("the instance `{}[]`", array.name()),
            None => "no instance name".into(),
        };
        Err(self.name_error(block, instance.span, &format!("must have {wanted} here")))
    }

    fn is_used_or_redeclared(&self, variable: VariableId) -> bool {
        self.shader[variable].static_use.intersects(StaticUse::NAMED | StaticUse::REDECLARED)
    }

    fn not_a_member(&self, field: &Field) -> Diagnostic {
        self.name_error(field.name, field.span, "is not a member of this built-in block")
    }

    /// Checks that `field` has the type `old`, apart from an array's size.
    fn check_vertex_member(&self, old: Type, field: &Field) -> Result<()> {
        let element = |ty: Type| self.shader.types.as_array(ty).map(|(element, _)| element);
        if old == field.ty || old.is_array() && element(old) == element(field.ty) {
            return Ok(());
        }
        Err(self.name_error(field.name, field.span, "has another type"))
    }

    /// Makes the block `id` the element type of `gl_in` or `gl_out`.
    fn redeclare_vertex_array(
        &mut self,
        array: BuiltinVariable,
        instance: Variable,
        id: StructId,
    ) -> Result<()> {
        if self.stage() == Stage::Mesh {
            self.admit_mesh_members(id);
        }
        let variable = self.shader.builtin(array);
        let message = "a built-in block must be declared once, before its use";
        forbid(self.is_used_or_redeclared(variable), instance.span, message)?;
        let original = self.shader.types.innermost(self.shader[variable].ty);
        for index in 0..self.shader[id].fields.len() {
            self.redeclare_array_member(original, id, index)?;
        }
        let entry = &mut self.shader[variable];
        entry.ty = instance.ty;
        entry.span = instance.span;
        entry.layout = instance.layout;
        entry.static_use |= StaticUse::REDECLARED;
        self.size_per_vertex_array(variable)
    }

    /// Enables the extensions that the members of the block `id` need, if the shader forgets them.
    fn admit_mesh_members(&mut self, id: StructId) {
        for Field { name, span, .. } in self.shader[id].fields.clone() {
            let builtin = name.word().and_then(|word| word.variables().next());
            if let Some(availability) = builtin.and_then(|(it, _)| it.availability_in_mesh()) {
                self.admit(availability, span, &self.quoted_name(name));
            }
        }
    }

    fn redeclare_array_member(&mut self, original: Type, id: StructId, index: usize) -> Result<()> {
        let new = &self.shader[id].fields[index];
        let old = self.shader.types.fields(original).iter().find(|old| old.name == new.name);
        let Some(old) = old else { return Err(self.not_a_member(new)) };
        self.check_vertex_member(old.ty, new)?;
        let builtin = old.builtin;
        let size = self.shader.types.dimensions(new.ty).next().and_then(Length::get);
        let span = new.span;
        self.shader.types.edit_struct(id, |block| {
            block.namespace = Namespace::Builtin;
            block.fields[index].builtin = builtin;
        });
        self.check_builtin_size(ArrayOwner::Member(id, index as u32), size.unwrap_or(0), span)
    }

    /// Gives `gl_Position` and its like the qualifiers of the members of the block `id`.
    fn redeclare_vertex_outputs(&mut self, instance: &Variable, id: StructId) -> Result<()> {
        for (builtin, variable) in self.shader.builtins() {
            let is_late = is_per_vertex_member(builtin) && self.is_used_or_redeclared(variable);
            let message = "`gl_PerVertex` must be declared once, before its members are used";
            forbid(is_late, instance.span, message)?;
        }
        // A block's `xfb_offset` is that of its first member, and the others follow it (GLSL 4.60,
        // 4.4.2.1).
        let mut next_offset = instance.layout.get(LayoutKey::XfbOffset);
        for field in self.shader[id].fields.clone() {
            let variable = self.builtin_variable(field.name, field.span)?;
            if !self.shader[variable].builtin.is_some_and(is_per_vertex_member) {
                return Err(self.not_a_member(&field));
            }
            self.check_vertex_member(self.shader[variable].ty, &field)?;
            self.adopt_size(variable, field.ty, field.span)?;
            let size = self.packed_size(field.ty);
            let entry = &mut self.shader[variable];
            entry.layout.merge(&instance.layout);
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
        let is_listed =
            |id: VariableId| self.shader[id].static_use.contains(StaticUse::IN_PER_VERTEX);
        if !self.shader.builtins().any(|(_, id)| is_listed(id)) {
            return Ok(());
        }
        for (builtin, id) in self.shader.builtins() {
            if is_per_vertex_member(builtin) && !is_listed(id) {
                let Variable { name, span, .. } = self.shader[id];
                let predicate = "is left out of the declared `gl_PerVertex`";
                return Err(self.name_error(name, span, predicate));
            }
        }
        Ok(())
    }
}

fn is_per_vertex_member(builtin: BuiltinVariable) -> bool {
    use BuiltinVariable::*;
    let is_color =
        matches!(builtin, FrontColor | BackColor | FrontSecondaryColor | BackSecondaryColor);
    let is_fixed_function = is_color || matches!(builtin, ClipVertex | TexCoord | FogFragCoord);
    is_fixed_function || matches!(builtin, Position | PointSize | ClipDistance | CullDistance)
}

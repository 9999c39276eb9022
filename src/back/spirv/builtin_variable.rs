//! Built-in variables.

use spirv::{BuiltIn, Capability, Decoration, Op as Opcode, StorageClass};

use super::Emitter;
use super::capability::EXPLICIT_VERTEX_PARAMETER;
use super::module::{Decorated, Id, NO_ID};
use super::types::Representation;
use super::variable::Definition;
use super::version::Version;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Jump, LayoutKey, Scalar, Shader, StaticUse, Storage, Type, Value, Variable,
    VariableId,
};

/// The output block `gl_PerVertex`.
#[derive(Clone, Copy, Debug)]
pub(super) struct PerVertexBlock {
    pub pointer: Id,
    pub ty: Id,
}

/// The members that `gl_PerVertex` can have, in order.
const PER_VERTEX: [BuiltinVariable; 4] = [
    BuiltinVariable::Position,
    BuiltinVariable::PointSize,
    BuiltinVariable::ClipDistance,
    BuiltinVariable::CullDistance,
];

/// The type of `member` in the output `gl_PerVertex`, if that has it. The block has what the shader
/// names and, unless the shader redeclares it, all else that the language puts there.
fn per_vertex_member_type(shader: &Shader, member: BuiltinVariable) -> Option<Type> {
    if let Some(variable) = shader.find_builtin(member) {
        return Some(shader[variable].ty);
    }
    let is_redeclared = shader
        .builtins()
        .any(|(_, variable)| shader[variable].static_use.contains(StaticUse::IN_PER_VERTEX));
    let is_desktop_from = |number| shader.dialect.version.at_least(u16::MAX, number);
    let distances = Type::short_array(Type::FLOAT, 1);
    match member {
        _ if is_redeclared => None,
        BuiltinVariable::Position => Some(Type::VEC4),
        BuiltinVariable::PointSize => Some(Type::FLOAT),
        BuiltinVariable::ClipDistance if is_desktop_from(130) => Some(distances),
        BuiltinVariable::CullDistance if is_desktop_from(450) => Some(distances),
        _ => None,
    }
}

/// What SPIR-V calls `builtin`, if Vulkan has it.
fn spirv_builtin(shader: &Shader, builtin: BuiltinVariable) -> Option<BuiltIn> {
    BuiltIn::from_u32(builtin.spirv_form(&shader.dialect)?.code?)
}

/// The capability that using `builtin` needs in `stage`, where its declaration cannot say.
fn capability(builtin: BuiltIn, stage: Stage, version: Version) -> Option<Capability> {
    use {BuiltIn::*, Stage::*};
    Some(match (builtin, stage) {
        (PointSize, TessControl | TessEvaluation) => Capability::TessellationPointSize,
        (PointSize, Geometry) => Capability::GeometryPointSize,
        (Layer | ViewportIndex, Vertex | TessEvaluation) if version < Version::V1_5 => {
            Capability::ShaderViewportIndexLayerEXT
        }
        (Layer, Vertex | TessEvaluation) => Capability::ShaderLayer,
        (ViewportIndex, Vertex | TessEvaluation) => Capability::ShaderViewportIndex,
        (PrimitiveId | Layer, Fragment) => Capability::Geometry,
        (ViewportIndex, Geometry | Fragment) => Capability::MultiViewport,
        _ => return None,
    })
}

fn is_subgroup_mask(builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        builtin,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask
    )
}

impl Emitter<'_> {
    /// Writes `variable`, which is `builtin`, at its first use.
    pub(super) fn builtin_variable(
        &mut self,
        builtin: BuiltinVariable,
        variable: VariableId,
        user: Span,
    ) -> Definition {
        let storage = self.shader[variable].storage;
        if builtin == BuiltinVariable::WorkGroupSize {
            return Definition::Constant(self.work_group_size());
        }
        // The members of `gl_in` and its like are the built-ins, and not the arrays themselves.
        if self.shader.types.block(self.shader[variable].ty).is_some() {
            let (pointer, class) = self.io_variable(variable);
            return Definition::plain_memory(pointer, class);
        }
        let Some(name) = self.require_builtin(builtin, user) else {
            return Definition::Value(NO_ID);
        };
        if storage == Storage::Out && PER_VERTEX.contains(&builtin) {
            return self.per_vertex_member(builtin);
        }
        if is_subgroup_mask(name) {
            return self.subgroup_mask(name, variable);
        }
        let (pointer, class) = self.io_variable(variable);
        self.decorate_builtin_variable(pointer, name, variable);
        Definition::plain_memory(pointer, class)
    }

    /// Declares the capabilities for using `builtin`, and returns what SPIR-V calls it.
    pub(super) fn require_builtin(
        &mut self,
        builtin: BuiltinVariable,
        user: Span,
    ) -> Option<BuiltIn> {
        let form = builtin.spirv_form(&self.shader.dialect);
        let Some((form, name)) = form.and_then(|it| Some((it, BuiltIn::from_u32(it.code?)?)))
        else {
            self.reject_missing(user, builtin.name());
            return None;
        };
        self.require_for_variable(form, user);
        if (BuiltIn::BaryCoordNoPerspAMD..=BuiltIn::BaryCoordPullModelAMD).contains(&name) {
            self.module.require_extension(EXPLICIT_VERTEX_PARAMETER);
        }
        if let Some(capability) = capability(name, self.shader.stage(), self.module.version()) {
            self.module.require(capability);
        }
        Some(name)
    }

    pub(super) fn decorate_builtin_member(&mut self, member: Decorated, builtin: BuiltinVariable) {
        if let Some(name) = spirv_builtin(self.shader, builtin) {
            // The block declares it, used or not.
            if name == BuiltIn::PrimitiveShadingRateKHR {
                self.module.require(Capability::FragmentShadingRateKHR);
            }
            self.module.decorate_target(member, Decoration::BuiltIn, &[name as u32]);
        } else {
            let message = format!("Vulkan's `gl_PerVertex` has no `{}`", builtin.name());
            self.reject(Span::NONE, &message);
        }
    }

    fn decorate_builtin_variable(&mut self, pointer: Id, builtin: BuiltIn, variable: VariableId) {
        let shader = self.shader;
        let entry = &shader[variable];
        self.register_builtin(pointer, builtin);
        let is_fragment_input = entry.storage == Storage::In && shader.stage() == Stage::Fragment;
        if is_fragment_input && shader.types.innermost(entry.ty).is_integer() {
            self.module.decorate(pointer, Decoration::Flat, &[]);
        }
        if self.is_volatile_input(entry) && !self.has_vulkan_model() {
            self.module.decorate(pointer, Decoration::Volatile, &[]);
        }
        if entry.layout.has(LayoutKey::PixelCenterInteger) && !self.is_for_opengl() {
            self.reject_missing(Span::NONE, "pixel_center_integer");
        }
    }

    /// Whether `variable` is a built-in input that may change while the shader runs.
    pub(super) fn is_volatile_input(&self, variable: &Variable) -> bool {
        match variable.builtin {
            // From SPIR-V 1.6 on, `demote` changes this input.
            Some(BuiltinVariable::HelperInvocation) => {
                self.shader.may_contain(Jump::Demote) && self.module.version() >= Version::V1_6
            }
            builtin => builtin.is_some_and(|it| it.is_volatile_in(self.shader.stage())),
        }
    }

    /// Decorates `id` as `builtin`, and lets [`find_builtin`](Self::find_builtin) find it.
    pub(super) fn register_builtin(&mut self, id: Id, builtin: BuiltIn) {
        self.module.decorate(id, Decoration::BuiltIn, &[builtin as u32]);
        self.tables.builtins.push((builtin, id));
    }

    /// What has been written for `builtin`.
    pub(super) fn find_builtin(&self, builtin: BuiltIn) -> Option<Id> {
        let &(_, id) = self.tables.builtins.iter().find(|&&(other, _)| other == builtin)?;
        Some(id)
    }

    /// One extension has each mask as a `uvec4`, and another as a `uint64_t`. Both share one
    /// variable, because a module may have each built-in only once.
    fn subgroup_mask(&mut self, builtin: BuiltIn, variable: VariableId) -> Definition {
        let class = StorageClass::Input;
        let pointer = self.find_builtin(builtin).unwrap_or_else(|| {
            let pointer_type = self.pointer_type(class, Type::UVEC4, Representation::Plain);
            let pointer = self.module.global_variable(pointer_type, class, None);
            self.name_variable(pointer, variable);
            self.decorate_builtin_variable(pointer, builtin, variable);
            pointer
        });
        if self.shader[variable].ty.is_scalar() {
            Definition::WideMask(pointer)
        } else {
            Definition::plain_memory(pointer, class)
        }
    }

    fn per_vertex_member(&mut self, builtin: BuiltinVariable) -> Definition {
        let block = self.tables.per_vertex.unwrap_or_else(|| self.per_vertex_block());
        self.tables.per_vertex = Some(block);
        let mut index = 0;
        for &earlier in PER_VERTEX.iter().take_while(|&&member| member != builtin) {
            if per_vertex_member_type(self.shader, earlier).is_some() {
                index += 1;
            }
        }
        Definition::PerVertexMember { block, index }
    }

    fn per_vertex_block(&mut self) -> PerVertexBlock {
        let shader = self.shader;
        let start = self.stack_top();
        for member in PER_VERTEX {
            if let Some(ty) = per_vertex_member_type(shader, member) {
                let ty = self.ty(ty);
                self.push(ty);
            }
        }
        let ty = self.struct_from_stack(start);
        self.module.name(ty, "gl_PerVertex");
        self.module.decorate(ty, Decoration::Block, &[]);
        let pointer_type = self.module.pointer_type(StorageClass::Output, ty);
        let pointer = self.module.global_variable(pointer_type, StorageClass::Output, None);
        self.module.name(pointer, "");

        let mut index = 0;
        for member in PER_VERTEX {
            if per_vertex_member_type(shader, member).is_none() {
                continue;
            }
            let target = Decorated::Member(ty, index);
            self.module.name_member(ty, index, member.name());
            self.decorate_builtin_member(target, member);
            if let Some(variable) = shader.find_builtin(member) {
                self.decorate_qualifiers(target, self.io_qualifiers(&shader[variable]));
            }
            index += 1;
        }
        PerVertexBlock { pointer, ty }
    }

    /// `gl_WorkGroupSize`, for when the host can specialise some part of it.
    pub(super) fn work_group_size(&mut self) -> Id {
        if let Some(id) = self.find_builtin(BuiltIn::WorkgroupSize) {
            return id;
        }
        let sizes = self.shader.properties.work_group_size();
        let spec_ids = self.shader.properties.work_group_ids();
        let mut parts = [NO_ID; 3];
        for (axis, &size) in sizes.iter().enumerate() {
            parts[axis] = match spec_ids[axis] {
                Some(spec_id) => {
                    self.specialization_constant(Value::Uint(size.into()), Scalar::Uint, spec_id)
                }
                None => self.uint(size),
            };
        }
        let ty = self.ty(Type::UVEC3);
        let id = self.module.global(Opcode::SpecConstantComposite, ty, &parts);
        // SPIR-V 1.6 has an execution mode for this, in place of the built-in.
        if self.module.version() >= Version::V1_6 {
            self.tables.builtins.push((BuiltIn::WorkgroupSize, id));
            self.tables.work_group_size = Some(parts);
        } else {
            self.register_builtin(id, BuiltIn::WorkgroupSize);
        }
        id
    }
}

//! Built-in variables.

use spirv::{BuiltIn, Capability, Decoration, Op as Opcode, StorageClass};

use super::Emitter;
use super::module::{Id, Part, Version};
use super::types::Form;
use super::variable::Binding;
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Jump, LayoutKey, Scalar, StaticUse, Storage, Type, Value, VariableId,
};

/// The members of `gl_PerVertex`, with the version of desktop GLSL from which each is there even if
/// it is not used.
const PER_VERTEX: [(BuiltinVariable, Type, Option<u16>); 4] = [
    (BuiltinVariable::Position, Type::VEC4, None),
    (BuiltinVariable::PointSize, Type::FLOAT, None),
    (BuiltinVariable::ClipDistance, Type::short_array(Type::FLOAT, 1), Some(130)),
    (BuiltinVariable::CullDistance, Type::short_array(Type::FLOAT, 1), Some(450)),
];

/// What SPIR-V calls `builtin`, and the capability that using it in `stage` takes.
fn row(builtin: BuiltinVariable, stage: Stage) -> Option<(BuiltIn, Option<Capability>)> {
    use {BuiltinVariable as Glsl, Capability::*};
    let picks_early = matches!(stage, Stage::Vertex | Stage::TessEvaluation);
    Some(match builtin {
        Glsl::Position => (BuiltIn::Position, None),
        Glsl::PointSize if stage == Stage::Vertex => (BuiltIn::PointSize, None),
        Glsl::PointSize if stage == Stage::Geometry => {
            (BuiltIn::PointSize, Some(GeometryPointSize))
        }
        Glsl::PointSize => (BuiltIn::PointSize, Some(TessellationPointSize)),
        Glsl::ClipDistance => (BuiltIn::ClipDistance, Some(ClipDistance)),
        Glsl::CullDistance => (BuiltIn::CullDistance, Some(CullDistance)),
        Glsl::VertexIndex => (BuiltIn::VertexIndex, None),
        Glsl::InstanceIndex => (BuiltIn::InstanceIndex, None),
        Glsl::DrawID => (BuiltIn::DrawIndex, Some(DrawParameters)),
        Glsl::BaseVertex => (BuiltIn::BaseVertex, Some(DrawParameters)),
        Glsl::BaseInstance => (BuiltIn::BaseInstance, Some(DrawParameters)),
        Glsl::FragCoord => (BuiltIn::FragCoord, None),
        Glsl::FragDepth => (BuiltIn::FragDepth, None),
        Glsl::FrontFacing => (BuiltIn::FrontFacing, None),
        Glsl::PointCoord => (BuiltIn::PointCoord, None),
        Glsl::HelperInvocation => (BuiltIn::HelperInvocation, None),
        Glsl::SampleID => (BuiltIn::SampleId, Some(SampleRateShading)),
        Glsl::SamplePosition => (BuiltIn::SamplePosition, Some(SampleRateShading)),
        Glsl::SampleMask | Glsl::SampleMaskIn => (BuiltIn::SampleMask, None),
        Glsl::PrimitiveID | Glsl::PrimitiveIDIn => {
            (BuiltIn::PrimitiveId, (stage == Stage::Fragment).then_some(Geometry))
        }
        Glsl::Layer if picks_early => (BuiltIn::Layer, Some(ShaderViewportIndexLayerEXT)),
        Glsl::Layer => (BuiltIn::Layer, Some(Geometry)),
        Glsl::ViewportIndex if picks_early => {
            (BuiltIn::ViewportIndex, Some(ShaderViewportIndexLayerEXT))
        }
        Glsl::ViewportIndex => (BuiltIn::ViewportIndex, Some(MultiViewport)),
        Glsl::FragStencilRefARB => (BuiltIn::FragStencilRefEXT, Some(StencilExportEXT)),
        Glsl::BaryCoordEXT => (BuiltIn::BaryCoordKHR, Some(FragmentBarycentricKHR)),
        Glsl::BaryCoordNoPerspEXT => (BuiltIn::BaryCoordNoPerspKHR, Some(FragmentBarycentricKHR)),
        Glsl::ShadingRateEXT => (BuiltIn::ShadingRateKHR, Some(FragmentShadingRateKHR)),
        Glsl::PrimitiveShadingRateEXT => {
            (BuiltIn::PrimitiveShadingRateKHR, Some(FragmentShadingRateKHR))
        }
        Glsl::PatchVerticesIn => (BuiltIn::PatchVertices, None),
        Glsl::InvocationID => (BuiltIn::InvocationId, None),
        Glsl::TessLevelOuter => (BuiltIn::TessLevelOuter, None),
        Glsl::TessLevelInner => (BuiltIn::TessLevelInner, None),
        Glsl::TessCoord => (BuiltIn::TessCoord, None),
        Glsl::NumWorkGroups => (BuiltIn::NumWorkgroups, None),
        Glsl::WorkGroupID => (BuiltIn::WorkgroupId, None),
        Glsl::LocalInvocationID => (BuiltIn::LocalInvocationId, None),
        Glsl::GlobalInvocationID => (BuiltIn::GlobalInvocationId, None),
        Glsl::LocalInvocationIndex => (BuiltIn::LocalInvocationIndex, None),
        Glsl::ViewIndex => (BuiltIn::ViewIndex, Some(MultiView)),
        Glsl::DeviceIndex => (BuiltIn::DeviceIndex, Some(DeviceGroup)),
        Glsl::SubgroupSize => (BuiltIn::SubgroupSize, Some(GroupNonUniform)),
        Glsl::SubgroupInvocationID => (BuiltIn::SubgroupLocalInvocationId, Some(GroupNonUniform)),
        Glsl::NumSubgroups => (BuiltIn::NumSubgroups, Some(GroupNonUniform)),
        Glsl::SubgroupID => (BuiltIn::SubgroupId, Some(GroupNonUniform)),
        Glsl::SubgroupEqMask | Glsl::SubGroupEqMaskARB => {
            (BuiltIn::SubgroupEqMask, Some(GroupNonUniformBallot))
        }
        Glsl::SubgroupGeMask | Glsl::SubGroupGeMaskARB => {
            (BuiltIn::SubgroupGeMask, Some(GroupNonUniformBallot))
        }
        Glsl::SubgroupGtMask | Glsl::SubGroupGtMaskARB => {
            (BuiltIn::SubgroupGtMask, Some(GroupNonUniformBallot))
        }
        Glsl::SubgroupLeMask | Glsl::SubGroupLeMaskARB => {
            (BuiltIn::SubgroupLeMask, Some(GroupNonUniformBallot))
        }
        Glsl::SubgroupLtMask | Glsl::SubGroupLtMaskARB => {
            (BuiltIn::SubgroupLtMask, Some(GroupNonUniformBallot))
        }
        _ => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn builtin_variable(
        &mut self,
        builtin: BuiltinVariable,
        variable: VariableId,
        user: Span,
    ) -> Binding {
        let entry = &self.shader[variable];
        match builtin {
            BuiltinVariable::WorkGroupSize => return Binding::Constant(self.work_group_size()),
            BuiltinVariable::In | BuiltinVariable::Out => {
                let (id, class) = self.port_variable(variable);
                return Binding::Memory(id, class, Form::Plain);
            }
            _ => {}
        }
        let Some(decoration) = self.use_builtin(builtin, user) else { return Binding::Value(0) };
        if entry.storage == Storage::Out && PER_VERTEX.iter().any(|member| member.0 == builtin) {
            return self.vertex_member(variable);
        }
        if entry.ty == Type::UVEC4 || entry.ty == Type::of(Scalar::Uint64) {
            let id = self.subgroup_mask(decoration, variable);
            return if entry.ty.is_scalar() {
                Binding::Mask(id)
            } else {
                Binding::Memory(id, StorageClass::Input, Form::Plain)
            };
        }
        let (id, class) = self.port_variable(variable);
        self.decorate_lone_builtin(id, decoration, variable);
        Binding::Memory(id, class, Form::Plain)
    }

    /// Declares what it takes to use `builtin`.
    pub(super) fn use_builtin(&mut self, builtin: BuiltinVariable, user: Span) -> Option<BuiltIn> {
        let Some((decoration, capability)) = row(builtin, self.shader.stage()) else {
            self.refuse(user, format!("Vulkan has no `{}`", builtin.name()));
            return None;
        };
        match capability {
            Some(it @ (Capability::GroupNonUniform | Capability::GroupNonUniformBallot)) => {
                self.use_subgroups(it, user)
            }
            Some(capability) => self.module.require(capability),
            None => {}
        }
        Some(decoration)
    }

    pub(super) fn decorate_builtin(&mut self, part: Part, builtin: BuiltinVariable) {
        match row(builtin, self.shader.stage()) {
            Some((decoration, _)) => {
                self.module.decorate_part(part, Decoration::BuiltIn, &[decoration as u32])
            }
            None => {
                _ = self.refuse(
                    Span::NONE,
                    format!("Vulkan's `gl_PerVertex` has no `{}`", builtin.name()),
                )
            }
        }
    }

    fn decorate_lone_builtin(&mut self, id: Id, decoration: BuiltIn, variable: VariableId) {
        let shader = self.shader;
        let entry = &self.shader[variable];
        self.tables.builtins.push((decoration, id));
        self.module.decorate(id, Decoration::BuiltIn, &[decoration as u32]);
        let is_integer = shader.types.innermost(entry.ty).is_integer();
        if is_integer && entry.storage == Storage::In && shader.stage() == Stage::Fragment {
            self.module.decorate(id, Decoration::Flat, &[]);
        }
        let may_change = shader.may_contain(Jump::Demote) && self.module.version >= Version::V1_6;
        if decoration == BuiltIn::HelperInvocation && may_change {
            self.module.decorate(id, Decoration::Volatile, &[]);
        }
        if entry.layout.has(LayoutKey::PixelCenterInteger) {
            self.refuse(Span::NONE, "Vulkan has no `pixel_center_integer`");
        }
    }

    /// The variable that has been written for `builtin`.
    pub(super) fn find_builtin(&self, builtin: BuiltIn) -> Option<Id> {
        self.tables.builtins.iter().find(|(other, _)| *other == builtin).map(|&(_, id)| id)
    }

    /// Two extensions have each mask, as a `uvec4` and as a `uint64_t`, and a module may have it
    /// only once.
    fn subgroup_mask(&mut self, decoration: BuiltIn, variable: VariableId) -> Id {
        self.find_builtin(decoration).unwrap_or_else(|| {
            let pointer = self.pointer_type(StorageClass::Input, Type::UVEC4, Form::Plain);
            let id = self.module.variable(pointer, StorageClass::Input, None);
            self.name_variable(id, variable);
            self.decorate_lone_builtin(id, decoration, variable);
            id
        })
    }

    /// The members of the output `gl_PerVertex`: as the shader declares it, or else as the language
    /// does.
    fn vertex_members(
        &self,
    ) -> impl Iterator<Item = (BuiltinVariable, Type, Option<VariableId>)> + use<> {
        let shader = self.shader;
        let version = self.shader.dialect.version;
        let is_listed =
            |variable: VariableId| shader[variable].static_use.contains(StaticUse::IN_PER_VERTEX);
        let is_redeclared = shader.builtins().any(|(_, variable)| is_listed(variable));
        let members = PER_VERTEX.map(|(builtin, ty, since)| match shader.find_builtin(builtin) {
            Some(variable) => Some((builtin, shader[variable].ty, Some(variable))),
            None if !is_redeclared && since.is_none_or(|it| version.at_least(u16::MAX, it)) => {
                Some((builtin, ty, None))
            }
            None => None,
        });
        members.into_iter().flatten()
    }

    fn vertex_member(&mut self, variable: VariableId) -> Binding {
        let (block, ty) = self.tables.vertex_block.unwrap_or_else(|| self.vertex_block());
        let position = self.vertex_members().position(|member| member.2 == Some(variable));
        Binding::VertexMember { block, ty, index: position.unwrap_or(0) as u32 }
    }

    fn vertex_block(&mut self) -> (Id, Id) {
        let shader = self.shader;
        let start = self.tables.stack.len();
        for (_, ty, _) in self.vertex_members() {
            let ty = self.ty(ty);
            self.push(ty);
        }
        let block =
            self.with_stack(start, |module, members| module.new_type(Opcode::TypeStruct, members));
        self.module.name(block, "gl_PerVertex");
        self.module.decorate(block, Decoration::Block, &[]);
        let pointer = self.module.pointer(StorageClass::Output, block);
        let id = self.module.variable(pointer, StorageClass::Output, None);
        self.module.name(id, "");

        for ((builtin, _, variable), index) in self.vertex_members().zip(0..) {
            self.module.names.push_text(Opcode::MemberName, &[block, index], builtin.name(), &[]);
            self.decorate_builtin((block, Some(index)), builtin);
            if let Some(variable) = variable {
                self.decorate_qualifiers(
                    (block, Some(index)),
                    self.port_qualifiers(&shader[variable]),
                );
            }
        }
        *self.tables.vertex_block.insert((id, block))
    }

    /// The size of a work group, of which the host can set some part.
    pub(super) fn work_group_size(&mut self) -> Id {
        if let Some(id) = self.find_builtin(BuiltIn::WorkgroupSize) {
            return id;
        }
        let sizes = self.shader.properties.work_group_size();
        let keys = self.shader.properties.work_group_ids();
        let parts = [0, 1, 2].map(|axis| match (sizes[axis], keys[axis]) {
            (size, Some(key)) => {
                self.specialization_constant(Value::Uint(size.into()), Scalar::Uint, key)
            }
            (size, None) => self.uint(size),
        });
        let ty = self.ty(Type::UVEC3);
        let id = self.module.global(Opcode::SpecConstantComposite, ty, &parts);
        self.module.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        self.tables.builtins.push((BuiltIn::WorkgroupSize, id));
        id
    }
}

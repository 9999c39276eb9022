//! Choosing the version of SPIR-V, before anything is written.

use super::subgroup::{needs_core_subgroups, variable_needs_core_subgroups};
use super::{Environment, Workarounds};
use crate::dialect::{Extension, Pipeline, Stage};
use crate::tree::{LayoutKey, NodeId, Op, Shader, Storage, Template, find_main};

/// A version of SPIR-V. The discriminant is its word in the header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Version {
    #[default]
    V1_0 = 0x1_0000,
    V1_3 = 0x1_0300,
    V1_4 = 0x1_0400,
    V1_5 = 0x1_0500,
    V1_6 = 0x1_0600,
}

/// The versions that the modules of one program are written for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Versions {
    /// That of the user's environment, or the lowest if there is none.
    requested: Version,
    program: Version,
}

impl Versions {
    /// The version of `environment`. Without one, the lowest that can express every stage.
    pub fn choose(
        program: &[Shader],
        environment: Option<Environment>,
        workarounds: Workarounds,
    ) -> Self {
        let highest = if workarounds.stay_on_1_3 { Version::V1_3 } else { Version::V1_6 };
        if let Some(environment) = environment {
            let requested = environment.version().min(highest);
            return Self { requested, program: requested };
        }
        let mut needed = Version::V1_0;
        for shader in program {
            needed = needed.max(lowest_version(shader));
        }
        Self { requested: Version::V1_0, program: needed.min(highest) }
    }

    /// The version in the header of every module.
    pub fn program(self) -> Version {
        self.program
    }

    /// The version that `shader` would have on its own. It decides which extensions the module
    /// declares, so that a sibling stage changes nothing but the header.
    pub fn needed_by(self, shader: &Shader) -> Version {
        if self.program == self.requested {
            return self.program;
        }
        lowest_version(shader).min(self.program)
    }

    /// Whether storage buffers have a storage class of their own, rather than `BufferBlock`.
    ///
    /// SPIR-V 1.3 has both forms. Unless the user asks for it the older form stays, so that using a
    /// subgroup does not change how the buffers are reflected.
    pub fn has_storage_buffer_class(self, shader: &Shader) -> bool {
        self.requested >= Version::V1_3
            || self.program >= Version::V1_4
            || shader.types.has_any(Template::CooperativeMatrix)
            || shader.properties.has_pragma("use_storage_buffer")
            || shader.properties.has_pragma("use_variable_pointers")
    }
}

fn lowest_version(shader: &Shader) -> Version {
    let is_enabled = |extension| shader.dialect.extensions.contains(extension);
    let has_shared_block = || {
        let mut variables = shader.globals().map(|(id, _)| &shader[id]);
        variables.any(|it| it.storage == Storage::Shared && shader.types.block(it.ty).is_some())
    };
    if has_late_stage(shader)
        || is_enabled(Extension::EXT_ray_query)
        || is_enabled(Extension::EXT_opacity_micromap_ray_query_mode)
        || is_enabled(Extension::NV_shader_invocation_reorder)
        || is_enabled(Extension::NV_cluster_acceleration_structure)
        || is_enabled(Extension::NV_linear_swept_spheres)
        || is_enabled(Extension::QCOM_image_processing)
        || is_enabled(Extension::QCOM_image_processing2)
        || is_enabled(Extension::EXT_shared_memory_block) && has_shared_block()
    {
        Version::V1_4
    } else if has_descriptor_heap(shader)
        || uses_subgroups(shader)
        || is_enabled(Extension::KHR_cooperative_matrix)
        || is_enabled(Extension::EXT_long_vector)
        || is_enabled(Extension::EXT_subgroup_uniform_control_flow)
        || super::memory_model::needs_vulkan_model(shader)
    {
        Version::V1_3
    } else {
        Version::V1_0
    }
}

/// Whether only SPIR-V 1.4 and later have the stage of `shader`.
pub(super) fn has_late_stage(shader: &Shader) -> bool {
    let stage = shader.stage();
    stage.pipeline() == Pipeline::RayTracing && !has_nv_rays(shader)
        || matches!(stage, Stage::Task | Stage::Mesh)
}

/// Whether `shader` is for `VK_NV_ray_tracing`, which every version of SPIR-V can serve.
pub(super) fn has_nv_rays(shader: &Shader) -> bool {
    let extensions = shader.dialect.extensions;
    extensions.contains(Extension::NV_ray_tracing)
        && !extensions.contains(Extension::EXT_ray_tracing)
}

fn has_descriptor_heap(shader: &Shader) -> bool {
    shader.globals().any(|(variable, _)| shader[variable].layout.has(LayoutKey::DescriptorHeap))
}

fn uses_subgroups(shader: &Shader) -> bool {
    // These two lists are short, and spare nearly every shader the walk.
    let is_subgroup_function = |function| needs_core_subgroups(shader, function);
    let is_subgroup_variable = |builtin| variable_needs_core_subgroups(shader, builtin);
    let names_any = shader.builtins_ever_called().any(is_subgroup_function)
        || shader.builtins().any(|(builtin, _)| is_subgroup_variable(builtin));
    names_any
        && writes_any(shader, |op| match op {
            Op::Builtin(overload) => is_subgroup_function(overload.function()),
            Op::Symbol(variable) => shader[variable].builtin.is_some_and(is_subgroup_variable),
            _ => false,
        })
}

/// Whether the module will hold an operation that `is_wanted` accepts. It holds neither unused
/// functions nor the statements after a jump.
fn writes_any(shader: &Shader, is_wanted: impl Fn(Op) -> bool) -> bool {
    let Some((_, main_body)) = find_main(shader) else { return false };
    let mut pending = vec![main_body];
    for (_, declaration) in shader.globals() {
        pending.push(declaration);
    }
    let mut is_called = vec![false; shader.function_ids().len()];
    while let Some(node) = pending.pop() {
        let op = shader.op(node);
        if is_wanted(op) {
            return true;
        }
        if let Op::Call(callee) | Op::Callback(callee) = op
            && !is_called[callee.index()]
            && let Some(body) = shader.body(callee)
        {
            is_called[callee.index()] = true;
            pending.push(body);
        }
        let mut is_reached = true;
        for &child in shader.children(node) {
            if is_reached || shader.op(child).is_label() {
                pending.push(child);
                is_reached = op != Op::Block || !jumps_away(shader, child);
            }
        }
    }
    false
}

/// Whether `statement` is a jump, or a plain block with one.
fn jumps_away(shader: &Shader, statement: NodeId) -> bool {
    match shader.op(statement) {
        Op::Block => shader.children(statement).iter().any(|&inner| jumps_away(shader, inner)),
        op => op.leaves(),
    }
}

//! Whether a program fits the device. Only what a shader statically uses counts.

use super::Linker;
use super::packing::{check_uniform_packing, check_varying_packing};
use super::stages::start;
use crate::diagnostic::Diagnostic;
use crate::dialect::Limit::{self, *};
use crate::dialect::{Api, Stage, ray_stages};
use crate::interface::declaration::{interface_name, is_used};
use crate::interface::findings::Findings;
use crate::interface::layout::{
    Layouts, Rules, Unit, check_attribute_aliasing, element_count, location_limit, per_vertex_type,
};
use crate::tree::{Shader, Storage, StructId, Type, VariableId};

/// How much of each resource some uniforms outside blocks use.
#[derive(Clone, Copy, Default)]
struct Usage {
    components: u32,
    samplers: u32,
    images: u32,
    counters: u32,
}

impl Usage {
    fn add(&mut self, layouts: &mut Layouts<'_>, ty: Type) {
        self.components = self.components.saturating_add(layouts.count(ty, Unit::Component));
        self.samplers = self.samplers.saturating_add(layouts.count(ty, Unit::Sampler));
        self.images = self.images.saturating_add(layouts.count(ty, Unit::Image));
        self.counters = self.counters.saturating_add(layouts.count(ty, Unit::Counter));
    }
}

/// The limits on the [`Usage`] of one stage.
struct StageLimits {
    components: Limit,
    samplers: Limit,
    images: Limit,
    counters: Limit,
}

const fn stage_limits(stage: Stage) -> StageLimits {
    match stage {
        Stage::Vertex => StageLimits {
            components: MaxVertexUniformComponents,
            samplers: MaxVertexTextureImageUnits,
            images: MaxVertexImageUniforms,
            counters: MaxVertexAtomicCounters,
        },
        Stage::TessControl => StageLimits {
            components: MaxTessControlUniformComponents,
            samplers: MaxTessControlTextureImageUnits,
            images: MaxTessControlImageUniforms,
            counters: MaxTessControlAtomicCounters,
        },
        Stage::TessEvaluation => StageLimits {
            components: MaxTessEvaluationUniformComponents,
            samplers: MaxTessEvaluationTextureImageUnits,
            images: MaxTessEvaluationImageUniforms,
            counters: MaxTessEvaluationAtomicCounters,
        },
        Stage::Geometry => StageLimits {
            components: MaxGeometryUniformComponents,
            samplers: MaxGeometryTextureImageUnits,
            images: MaxGeometryImageUniforms,
            counters: MaxGeometryAtomicCounters,
        },
        Stage::Fragment => StageLimits {
            components: MaxFragmentUniformComponents,
            samplers: MaxTextureImageUnits,
            images: MaxFragmentImageUniforms,
            counters: MaxFragmentAtomicCounters,
        },
        Stage::Compute | Stage::Task | Stage::Mesh | ray_stages!() => StageLimits {
            components: MaxComputeUniformComponents,
            samplers: MaxComputeTextureImageUnits,
            images: MaxComputeImageUniforms,
            counters: MaxComputeAtomicCounters,
        },
    }
}

/// A resource that has a limit in the whole program too.
struct SharedResource {
    name: &'static str,
    combined_limit: Limit,
    /// How many the stages so far use.
    total: u32,
}

impl SharedResource {
    const fn new(name: &'static str, combined_limit: Limit) -> Self {
        Self { name, combined_limit, total: 0 }
    }

    /// Adds the `count` of one stage. The combined limit is reported in the stage that passes it.
    fn add_stage(&mut self, findings: &mut Findings<'_>, count: u32, stage_limit: Limit) {
        let shader = findings.shader;
        let available = shader.limits.count(self.combined_limit);
        let did_fit = self.total as usize <= available;
        self.total = self.total.saturating_add(count);
        if count as usize > shader.limits.count(stage_limit) {
            findings.forgivable(&|| too_many(shader, count, self.name, stage_limit));
        } else if did_fit && self.total as usize > available {
            let message = format!("the program's stages use too many {} together", self.name);
            findings.forgivable(&|| {
                shader.limits.exceeded(self.combined_limit, start(shader), &message)
            });
        }
    }
}

pub(super) fn check(linker: &mut Linker<'_>) {
    let mut samplers = SharedResource::new("samplers", MaxCombinedTextureImageUnits);
    let mut images = SharedResource::new("images", MaxCombinedImageUniforms);
    let mut counters = SharedResource::new("atomic counters", MaxCombinedAtomicCounters);
    for findings in &mut linker.findings {
        let shader = findings.shader;
        // Vulkan's limits are those of a pipeline layout, which the host makes.
        if shader.dialect.api == Api::Vulkan {
            continue;
        }
        let mut layouts = Layouts::new(&shader.types);
        let usage = check_uniforms(findings, &mut layouts);
        let limits = stage_limits(shader.stage());
        check_uniform_components(findings, usage.components, limits.components);
        samplers.add_stage(findings, usage.samplers, limits.samplers);
        images.add_stage(findings, usage.images, limits.images);
        counters.add_stage(findings, usage.counters, limits.counters);
        check_inputs(findings, &mut layouts);
    }
}

fn too_many(shader: &Shader, count: u32, what: &str, limit: Limit) -> Diagnostic {
    let message = format!("the {} shader uses {count} {what}, which is too many", shader.stage());
    shader.limits.exceeded(limit, start(shader), &message)
}

/// Checks the uniform blocks, and returns what the other uniforms use.
fn check_uniforms(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) -> Usage {
    let shader = findings.shader;
    let mut usage = Usage::default();
    let mut blocks = 0_u32;
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if variable.storage != Storage::Uniform || !is_used(variable) {
            continue;
        }
        if let Some(block) = shader.types.block(variable.ty) {
            blocks = blocks.saturating_add(element_count(&shader.types, variable.ty));
            check_block_size(findings, layouts, id, block);
        } else {
            usage.add(layouts, variable.ty);
        }
    }
    if blocks as usize > shader.limits.count(MaxUniformBlocks) {
        findings.forgivable(&|| too_many(shader, blocks, "uniform blocks", MaxUniformBlocks));
    }
    usage
}

fn check_block_size(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    id: VariableId,
    block: StructId,
) {
    let shader = findings.shader;
    let size = layouts.block_size(block, Rules::of_block(shader, id));
    if size as usize > shader.limits.count(MaxUniformBlockSize) {
        findings.forgivable(&|| {
            let name = &shader[interface_name(shader, &shader[id])];
            let message = format!("the block `{name}` takes {size} bytes, which is too many");
            shader.limits.exceeded(MaxUniformBlockSize, shader[id].span, &message)
        });
    }
}

fn check_uniform_components(findings: &mut Findings<'_>, count: u32, limit: Limit) {
    let shader = findings.shader;
    if shader.dialect.is_webgl() {
        if let Err(error) = check_uniform_packing(shader) {
            findings.error(&|| error.clone());
        }
    } else if count as usize > shader.limits.count(limit) {
        findings.forgivable(&|| too_many(shader, count, "uniform components", limit));
    }
}

/// Attributes occupy whole locations. A driver may pack varyings as tightly as it can, except in
/// WebGL.
fn check_inputs(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let shader = findings.shader;
    let is_webgl = shader.dialect.is_webgl();
    let is_vertex = shader.stage() == Stage::Vertex;
    let is_input = |id: VariableId| shader[id].storage == Storage::In;
    let Some((first, _)) = shader.globals().find(|&(id, _)| is_input(id)) else { return };
    if is_webgl && shader.stage() == Stage::Fragment {
        return check_varying_packing(findings);
    }
    let (limit, locations) = location_limit(shader, &shader[first]);
    let (unit, what, available) = if is_vertex {
        (Unit::Location, "attribute locations", locations)
    } else {
        (Unit::Component, "input components", locations.saturating_mul(4))
    };
    // ESSL 3.00, 12.46: every declared attribute counts.
    let counts_unused = is_vertex && is_webgl && shader.dialect.version.number >= 300;
    let mut count = 0_u32;
    for (id, _) in shader.globals() {
        if is_input(id) && (counts_unused || is_used(&shader[id])) {
            let ty = per_vertex_type(shader, &shader[id]);
            count = count.saturating_add(layouts.count(ty, unit));
        }
    }
    if count > available {
        findings.forgivable(&|| too_many(shader, count, what, limit));
    }
    if counts_unused {
        check_attribute_aliasing(findings, layouts);
    }
}

//! Whether a program fits the device. Only what a shader statically uses counts.

use super::Linker;
use super::packing::{check_uniform_packing, check_varying_packing};
use super::stages::start;
use crate::diagnostic::Diagnostic;
use crate::dialect::Limit::{self, *};
use crate::dialect::{Api, Stage};
use crate::interface::declaration::{interface_name, is_used};
use crate::interface::findings::Findings;
use crate::interface::layout::{
    Layouts, Rules, Unit, check_aliasing, element_count, location_limit, per_vertex_type,
};
use crate::tree::{Shader, Storage};

/// What is counted in loose uniforms, its name, and its limit in the whole program.
const RESOURCES: [(Unit, &str, Option<Limit>); 4] = [
    (Unit::Component, "uniform components", None),
    (Unit::Sampler, "samplers", Some(MaxCombinedTextureImageUnits)),
    (Unit::Image, "images", Some(MaxCombinedImageUniforms)),
    (Unit::Counter, "atomic counters", Some(MaxCombinedAtomicCounters)),
];

/// By stage, the limit of each of [`RESOURCES`].
const STAGE_LIMITS: [[Limit; 4]; 6] = [
    [
        MaxVertexUniformComponents,
        MaxVertexTextureImageUnits,
        MaxVertexImageUniforms,
        MaxVertexAtomicCounters,
    ],
    [
        MaxTessControlUniformComponents,
        MaxTessControlTextureImageUnits,
        MaxTessControlImageUniforms,
        MaxTessControlAtomicCounters,
    ],
    [
        MaxTessEvaluationUniformComponents,
        MaxTessEvaluationTextureImageUnits,
        MaxTessEvaluationImageUniforms,
        MaxTessEvaluationAtomicCounters,
    ],
    [
        MaxGeometryUniformComponents,
        MaxGeometryTextureImageUnits,
        MaxGeometryImageUniforms,
        MaxGeometryAtomicCounters,
    ],
    [
        MaxFragmentUniformComponents,
        MaxTextureImageUnits,
        MaxFragmentImageUniforms,
        MaxFragmentAtomicCounters,
    ],
    [
        MaxComputeUniformComponents,
        MaxComputeTextureImageUnits,
        MaxComputeImageUniforms,
        MaxComputeAtomicCounters,
    ],
];

/// Vulkan's limits are those of a pipeline layout, which the host makes.
pub(super) fn check(linker: &mut Linker<'_>) {
    let mut totals = [0u32; RESOURCES.len()];
    for findings in linker.findings.iter_mut().filter(|it| it.shader.dialect.api == Api::OpenGl) {
        let shader = findings.shader;
        let mut layouts = Layouts::new(&shader.types);
        let counts = check_uniforms(findings, &mut layouts);
        for (index, (_, what, combined)) in RESOURCES.into_iter().enumerate() {
            let before = totals[index];
            let limit = STAGE_LIMITS[shader.stage() as usize][index];
            totals[index] = before.saturating_add(counts[index]);
            if index == 0 && shader.dialect.is_webgl() {
                check_uniform_packing(shader)
                    .err()
                    .into_iter()
                    .for_each(|error| findings.error(|| error));
            } else if counts[index] as usize > shader.limits.count(limit) {
                findings.forgivable(|| too_many(shader, counts[index], what, limit));
            } else if let Some(limit) = combined
                && (before as usize..totals[index] as usize).contains(&shader.limits.count(limit))
            {
                let message = format!("the program's stages use too many {what} together");
                findings.forgivable(|| shader.limits.exceeded(limit, start(shader), &message));
            }
        }
        check_ports(findings, &mut layouts);
    }
}

fn too_many(shader: &Shader, count: u32, what: &str, limit: Limit) -> Diagnostic {
    let message = format!("the {} shader uses {count} {what}, which is too many", shader.stage());
    shader.limits.exceeded(limit, start(shader), &message)
}

/// Checks the uniform blocks, and counts each of [`RESOURCES`] in the other uniforms.
fn check_uniforms(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
) -> [u32; RESOURCES.len()] {
    let shader = findings.shader;
    let mut counts = [0u32; RESOURCES.len()];
    let mut blocks = 0u32;
    for (id, _) in shader
        .globals()
        .filter(|&(id, _)| shader[id].storage == Storage::Uniform && is_used(&shader[id]))
    {
        let variable = &shader[id];
        let Some(block) = shader.types.block(variable.ty) else {
            for (count, (unit, ..)) in counts.iter_mut().zip(RESOURCES) {
                *count = count.saturating_add(layouts.count(variable.ty, unit));
            }
            continue;
        };
        blocks = blocks.saturating_add(element_count(&shader.types, variable.ty));
        let size = layouts.block_size(block, Rules::of_block(shader, id));
        if size as usize > shader.limits.count(MaxUniformBlockSize) {
            findings.forgivable(|| {
                let name = &shader[interface_name(shader, variable)];
                let message = format!("the block `{name}` takes {size} bytes, which is too many");
                shader.limits.exceeded(MaxUniformBlockSize, variable.span, &message)
            });
        }
    }
    if blocks as usize > shader.limits.count(MaxUniformBlocks) {
        findings.forgivable(|| too_many(shader, blocks, "uniform blocks", MaxUniformBlocks));
    }
    counts
}

/// Attributes and colours take whole locations. A driver may pack varyings as tightly as it can,
/// except in WebGL.
fn check_ports(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let shader = findings.shader;
    let stage = shader.stage();
    let is_webgl = shader.dialect.is_webgl();
    let inputs =
        || shader.globals().map(|(id, _)| &shader[id]).filter(|it| it.storage == Storage::In);
    let Some(first) = inputs().next() else { return };
    let (limit, locations) = location_limit(shader, first);
    let (unit, what, available) = match stage {
        Stage::Fragment if is_webgl => return check_varying_packing(findings),
        Stage::Vertex => (Unit::Location, "attribute locations", locations),
        _ => (Unit::Component, "input components", locations.saturating_mul(4)),
    };
    // ESSL 3.00, 12.46: every declared attribute counts.
    let counts_all = stage == Stage::Vertex && is_webgl && shader.dialect.version.number >= 300;
    let counted = inputs().filter(|it| counts_all || is_used(it));
    let count = counted
        .fold(0u32, |sum, it| sum.saturating_add(layouts.count(per_vertex_type(shader, it), unit)));
    if count > available {
        findings.forgivable(|| too_many(shader, count, what, limit));
    }
    if counts_all {
        check_aliasing(findings, layouts, &[Storage::In]);
    }
}

//! Which shaders make a program, and what each must declare to be in one.

use super::Linker;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::{Api, Dialect, Pipeline, Stage, StageSet, ray_stages};
use crate::interface::findings::Findings;
use crate::tree::{LayoutGroup, LayoutKey, Shader, find_main, missing_main};

/// Returns whether the shaders are alike enough to compare their interfaces.
pub(super) fn check(linker: &mut Linker<'_>) -> bool {
    let Some(first) = linker.shaders.first() else { return false };
    let mut stages = StageSet::NONE;
    for shader in linker.shaders {
        stages.insert(shader.stage());
    }
    let mut are_comparable = true;
    for findings in &mut linker.findings {
        check_declarations(findings);
        are_comparable &= check_pipeline(findings, stages);
        are_comparable &= check_version(findings, &first.dialect);
        are_comparable &= check_partner(findings, stages);
    }
    are_comparable
}

/// Returns whether this shader may be in one program with `stages`.
fn check_pipeline(findings: &mut Findings<'_>, stages: StageSet) -> bool {
    let shader = findings.shader;
    let stage = shader.stage();
    let must_be_alone = match stage.pipeline() {
        Pipeline::Raster => false,
        Pipeline::Compute | Pipeline::RayTracing => true,
    };
    if must_be_alone && stages != StageSet::from(stage) {
        let message = format!("{} cannot be linked with other stages", stage.a_shader());
        findings.error(&|| Diagnostic::error(start(shader), &message));
        return false;
    }
    let is_for_vertices = |other: Stage| other.is_pre_rasterization() && other != Stage::Mesh;
    if matches!(stage, Stage::Task | Stage::Mesh)
        && let Some(other) = stages.iter().find(|&other| is_for_vertices(other))
    {
        let message = format!("a {stage} shader cannot be linked with a {other} shader");
        findings.error(&|| Diagnostic::error(start(shader), &message));
        return false;
    }
    true
}

/// Returns whether this shader's version may be linked with that of the `first` stage.
fn check_version(findings: &mut Findings<'_>, first: &Dialect) -> bool {
    let shader = findings.shader;
    let Dialect { stage, version, api, spec, .. } = shader.dialect;
    let must_be_equal = api == Api::OpenGl && (version.is_es() || first.version.is_es());
    if version == first.version || !must_be_equal {
        return true;
    }
    findings.forgivable(&|| {
        let message = format!(
            "the {stage} shader is in {version}, but the {} shader in {}",
            first.stage, first.version
        );
        Diagnostic::error(start(shader), message).with_note("ESSL links only with the same version")
    });
    spec.is_none()
}

/// Returns whether `stages` has the one that this shader cannot do without.
fn check_partner(findings: &mut Findings<'_>, stages: StageSet) -> bool {
    let shader = findings.shader;
    let Some(partner) = required_partner(&shader.dialect, stages) else { return true };
    if stages.contains(partner) {
        return true;
    }
    let message = format!("the {} shader needs a {partner} shader", shader.stage());
    findings.error(&|| Diagnostic::error(start(shader), &message));
    false
}

/// The stage that a program of `stages` needs beside that of `dialect`. A separable program may
/// start or end at any stage, so only a gap in the middle counts.
fn required_partner(dialect: &Dialect, stages: StageSet) -> Option<Stage> {
    match dialect.stage {
        Stage::TessControl => {
            let has_later = stages.contains(Stage::Geometry) || stages.contains(Stage::Fragment);
            has_later.then_some(Stage::TessEvaluation)
        }
        Stage::TessEvaluation => {
            // Only desktop OpenGL has default tessellation levels.
            let needs_control = dialect.version.is_es() || dialect.api == Api::Vulkan;
            (needs_control && stages.contains(Stage::Vertex)).then_some(Stage::TessControl)
        }
        Stage::Task => stages.contains(Stage::Fragment).then_some(Stage::Mesh),
        Stage::Vertex | Stage::Geometry | Stage::Fragment | Stage::Mesh => None,
        Stage::Compute | ray_stages!() => None,
    }
}

/// Where an error about a shader as a whole points.
pub(super) fn start(shader: &Shader) -> Span {
    let start = shader.sources.files().first().map_or(0, |file| file.start);
    Span { start, end: start }
}

fn check_declarations(findings: &mut Findings<'_>) {
    let shader = findings.shader;
    let stage = shader.stage();
    let input = &shader.properties.input;
    let output = &shader.properties.output;
    if find_main(shader).is_none() {
        findings.error(&|| missing_main(shader).or_at(start(shader)));
    }
    let mut require = |is_declared: bool, what: &str, example: &str| {
        if !is_declared {
            findings.error(&|| {
                let message = format!("the {stage} shader does not declare {what}");
                let advice = format!("add a line such as `{example}`");
                Diagnostic::error(start(shader), message).with_note(advice)
            });
        }
    };
    let has_input_primitive = input.choice(LayoutGroup::Primitive).is_some();
    match stage {
        Stage::TessControl => {
            require(output.has(LayoutKey::Vertices), "its patch size", "layout(vertices = 3) out;");
        }
        Stage::TessEvaluation => {
            require(has_input_primitive, "its primitive", "layout(triangles) in;");
        }
        Stage::Geometry => {
            let has_output_primitive = output.choice(LayoutGroup::Primitive).is_some();
            let has_maximum = output.has(LayoutKey::MaxVertices);
            require(has_input_primitive, "its input primitive", "layout(triangles) in;");
            require(has_output_primitive, "its output primitive", "layout(triangle_strip) out;");
            require(has_maximum, "how many vertices it emits", "layout(max_vertices = 3) out;");
        }
        Stage::Mesh => {
            let has_primitive = output.choice(LayoutGroup::Primitive).is_some();
            let has_vertices = output.has(LayoutKey::MaxVertices);
            let has_primitives = output.has(LayoutKey::MaxPrimitives);
            require(has_primitive, "its primitive", "layout(triangles) out;");
            require(has_vertices, "how many vertices it has", "layout(max_vertices = 3) out;");
            require(
                has_primitives,
                "how many primitives it has",
                "layout(max_primitives = 1) out;",
            );
        }
        Stage::Vertex | Stage::Fragment | Stage::Compute | Stage::Task | ray_stages!() => {}
    }
}

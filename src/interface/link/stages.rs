//! Which shaders make a program, and what each must declare to be in one.

use super::Linker;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::{Api, Stage};
use crate::interface::findings::Findings;
use crate::tree::{LayoutGroup, LayoutKey, Shader, find_main, missing_main};

/// Returns whether the shaders are alike enough to compare their interfaces.
pub(super) fn check(linker: &mut Linker<'_>) -> bool {
    let shaders = linker.shaders;
    let has = |stage| shaders.iter().any(|shader| shader.stage() == stage);
    let mut are_comparable = true;
    for findings in &mut linker.findings {
        let shader = findings.shader;
        let first = &shaders[0].dialect;
        let dialect = &shader.dialect;
        check_declarations(findings);
        if dialect.stage == Stage::Compute && shaders.len() > 1 {
            findings.error(|| {
                Diagnostic::error(
                    start(shader),
                    "a compute shader cannot be linked with other stages",
                )
            });
            are_comparable = false;
        }
        if dialect.version != first.version
            && dialect.api == Api::OpenGl
            && (dialect.version.is_es() || first.version.is_es())
        {
            let stage = dialect.stage;
            let version = dialect.version;
            let message = format!(
                "the {stage} shader is in {version}, but the {} shader in {}",
                first.stage, first.version
            );
            findings.forgivable(|| {
                Diagnostic::error(start(shader), message)
                    .with_note("ESSL links only with the same version")
            });
            are_comparable &= dialect.spec.is_none();
        }
        let partner = match dialect.stage {
            Stage::TessControl if has(Stage::Geometry) || has(Stage::Fragment) => {
                Stage::TessEvaluation
            }
            Stage::TessEvaluation
                if has(Stage::Vertex)
                    && (dialect.version.is_es() || dialect.api == Api::Vulkan) =>
            {
                Stage::TessControl
            }
            _ => continue,
        };
        if !has(partner) {
            findings.error(|| {
                Diagnostic::error(
                    start(shader),
                    format!("the {} shader needs a {partner} shader", dialect.stage),
                )
            });
            are_comparable = false;
        }
    }
    are_comparable && !shaders.is_empty()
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
        findings.error(|| missing_main(shader).or_at(start(shader)));
    }
    let mut require = |is_declared: bool, what: &str, example: &str| {
        if !is_declared {
            let message = format!("the {stage} shader does not declare {what}");
            findings.error(|| {
                Diagnostic::error(start(shader), message)
                    .with_note(format!("add a line such as `{example}`"))
            });
        }
    };
    let has_input_primitive = input.choice(LayoutGroup::Primitive).is_some();
    match stage {
        Stage::TessControl => {
            require(output.has(LayoutKey::Vertices), "its patch size", "layout(vertices = 3) out;")
        }
        Stage::TessEvaluation => {
            require(has_input_primitive, "its primitive", "layout(triangles) in;")
        }
        Stage::Geometry => {
            require(has_input_primitive, "its input primitive", "layout(triangles) in;");
            require(
                output.choice(LayoutGroup::Primitive).is_some(),
                "its output primitive",
                "layout(triangle_strip) out;",
            );
            require(
                output.has(LayoutKey::MaxVertices),
                "how many vertices it emits",
                "layout(max_vertices = 3) out;",
            );
        }
        Stage::Vertex | Stage::Fragment | Stage::Compute => {}
    }
}

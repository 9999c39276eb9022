//! What a program draws, by chamfer's interpreter.

use chamfer::analysis::run::{Content, Environment, Input, Invocation, Lookup, Textures, run};
use chamfer::tree::{Builtin, Precision, Scalar, Shader, Value};
use chamfer::tree_util::to_glsl;

/// The colours of two rows of two pixels, from the bottom. One that is discarded has none.
pub type Quad = [Option<[f32; 4]>; 4];

/// A component of the scalar, vector or matrix uniform that the host calls `name`, such as
/// `v[1].a`.
pub fn uniform_value(name: &str, component: usize, scalar: Scalar) -> f64 {
    // The output may have put a prefix before each name.
    let hash = name
        .replace("_u", "")
        .bytes()
        .fold(component, |hash, byte| (hash * 5 + usize::from(byte)) % 1009);
    let value = [2.0, -1.0, 0.0, 3.0, 1.0, -2.0, 1.0][hash % 7];
    match scalar {
        Scalar::Bool => f64::from(value > 0.0),
        Scalar::Uint => f64::abs(value),
        _ => value,
    }
}

/// Textures whose texels are all zero.
struct Black;

impl Textures for Black {
    fn read(&self, _: &Lookup<'_>) -> [f64; 4] {
        [0.0; 4]
    }

    fn size(&self, _: &str) -> [u32; 3] {
        [4; 3]
    }
}

fn invocations(shader: &Shader, traces: bool) -> Result<Vec<Invocation>, String> {
    let inputs = |input: &Input<'_>| {
        Some(Value::Float(match input.name {
            "gl_FragCoord" => (input.invocation >> input.component & 1) as f64 + 0.5,
            "gl_VertexIndex" | "gl_WorkGroupID" => 0.0,
            name => uniform_value(name, input.component, input.scalar),
        }))
    };
    let mut environment = Environment::new(&inputs, &Black);
    (environment.traces, environment.step_limit) = (traces, 1 << 20);
    run(shader, &environment).map_err(|halt| halt.to_string())
}

fn color(invocation: &Invocation) -> Result<Option<[f32; 4]>, String> {
    use Content::Known;
    use Value::Float;
    match (invocation.is_discarded, invocation.outputs.values().next().map(Vec::as_slice)) {
        (Some(true), _) => Ok(None),
        (
            Some(false),
            Some(&[Known(Float(r)), Known(Float(g)), Known(Float(b)), Known(Float(a))]),
        ) => Ok(Some([r, g, b, a].map(|it| it as f32))),
        _ => Err(format!("the colour is undefined: {:?}", invocation.outputs)),
    }
}

fn quad(invocations: &[Invocation]) -> Result<Quad, String> {
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| color(&invocations[at]));
    Ok([a?, b?, c?, d?])
}

/// What a program, or a translation of one, draws.
pub(crate) fn interpret(shader: &Shader) -> Result<Quad, String> {
    quad(&invocations(shader, false)?)
}

/// The same, if each value on the way is exact. Programs that draw nothing, or a blank, are of no
/// use either.
pub(crate) fn exactly(shader: &Shader) -> Result<Option<Quad>, String> {
    let invocations = invocations(shader, true)?;
    if !are_exact(shader, &invocations)? {
        return Ok(None);
    }
    quad(&invocations)
        .map(|quad| quad.iter().flatten().any(|color| *color != [0.0; 4]).then_some(quad))
}

/// Whether each value of a run of `shader` is exact.
pub(crate) fn is_exact_run(shader: &Shader) -> Result<bool, String> {
    are_exact(shader, &invocations(shader, true)?)
}

fn are_exact(shader: &Shader, invocations: &[Invocation]) -> Result<bool, String> {
    let traced = invocations
        .iter()
        .flat_map(|it| it.trace.iter().map(|entry| (entry, it.is_discarded == Some(true))));
    for ((node, contents), is_discarded) in traced {
        let is_short = matches!(shader.precision(*node), Precision::Low | Precision::Medium);
        for content in contents {
            match *content {
                Content::Known(value) if !is_exact(value, is_short) => return Ok(false),
                // The lowest integer has no magnitude.
                Content::Known(Value::Int(..0))
                    if shader.called_builtin(*node) == Some(Builtin::Abs) =>
                {
                    return Ok(false);
                }
                // A call that discards leaves the rest of its expression without a value.
                Content::Undefined if !is_discarded => {
                    return Err(format!("`{}` is undefined", to_glsl(shader, *node)));
                }
                _ => {}
            }
        }
    }
    Ok(true)
}

/// A product of two floats that pass is exact if it passes too: it has at most 8 bits after the
/// point, and 15 before.
fn is_exact(value: Value, is_short: bool) -> bool {
    match value {
        Value::Float(it) => {
            (it * 16.0).fract() == 0.0 && it.abs() < if is_short { 128.0 } else { 32768.0 }
        }
        Value::Int(it) => !is_short || it.abs() < 32768,
        Value::Uint(it) => !is_short || it < 32768,
        Value::Bool(_) => true,
    }
}

//! Adds a pass to the pipeline: `cargo run --example custom_pass`.
//!
//! Say that a driver miscompiles `smoothstep` when its edges are the wrong way round, as many
//! shaders have them. `smoothstep(0.8, 0.2, x)` becomes `1.0 - smoothstep(0.2, 0.8, x)`.

use chamfer::diagnostic::Result;
use chamfer::pipeline::{Insertion, Pass, Phase};
use chamfer::tree::{Shader, Value};
use chamfer::tree_util::{expression, pattern};
use chamfer::{Options, Report, Source, Stage, Target, Translator};

fn order_smoothstep_edges(shader: &mut Shader) -> Result<()> {
    for found in pattern!("smoothstep($low: const float, $high: const float, $x)").find(shader) {
        let edges = [found["low"], found["high"]].map(|edge| shader.constant(edge));
        if matches!(edges, [Some([Value::Float(low)]), Some([Value::Float(high)])] if low > high) {
            let [low, high, x] = shader.take_operands(found.node);
            let mirrored = expression!(shader, "1.0 - smoothstep($high, $low, $x)", low, high, x)?;
            shader.replace(found.node, mirrored);
        }
    }
    Ok(())
}

fn main() -> Result<(), Report> {
    let pass = Pass::new(
        Phase::Shader,
        "order-smoothstep-edges",
        "puts the lower edge first",
        |shader, _| order_smoothstep_edges(shader),
    );
    let insertions = vec![Insertion::After("drop-unused", pass)];
    let mut translator =
        Translator::new(Options { target: Target::Glsl, insertions, ..Options::default() })?;
    let text =
        "varying lowp float d; void main() { gl_FragColor = vec4(smoothstep(0.8, 0.2, d)); }";
    let translation = translator.translate(&[Source::new(Stage::Fragment, text)])?;
    print!("{}", translation.text(Stage::Fragment).unwrap_or_default());
    Ok(())
}

#[test]
fn falling_edges_are_mirrored() {
    chamfer::testing::TransformTest::new(Stage::Vertex, order_smoothstep_edges)
        .prelude("float x;")
        .turns("x = smoothstep(0.8, 0.2, x++);", "x = 1.0 - smoothstep(0.2, 0.8, x++);")
        .keeps("x = smoothstep(0.2, 0.8, x) + smoothstep(x, 0.2, x);");
}

#[test]
fn the_pipeline_takes_the_pass() -> Result<(), Report> {
    main()
}

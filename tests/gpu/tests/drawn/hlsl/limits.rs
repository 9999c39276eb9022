//! At each of Direct3D's limits a shader compiles, and past it there is an error of our own.

use chamfer::Stage;

use super::{BOTH, compute, fragment, shader};
use crate::outcome::Outcome;

#[track_caller]
fn is_limit(most: u32, words: &str, translate: impl Fn(Option<u16>, u32) -> Outcome) {
    for model in BOTH {
        translate(model, most).translation();
        translate(model, most + 1).is_refused("Direct3D allows").is_refused(words);
    }
}

#[test]
fn a_constant_buffer() {
    is_limit(4096, "65536 bytes in a constant buffer", |model, rows| {
        let block = format!("layout(binding = 0) uniform U {{ vec4 a[{rows}]; }};");
        fragment(model, &format!("{block} void main() {{ color = a[int(v.x)]; }}"))
    });
}

#[test]
fn shared_memory() {
    is_limit(8192, "32768 bytes of shared memory", |model, words| {
        let main = "void main() { a[n[1]] = 1; barrier(); n[0] = a[n[2]]; }";
        compute(model, &format!("shared int a[{words}]; {main}"))
    });
}

#[test]
fn inputs_count_as_the_compilers_pack_them() {
    for (most, ty) in [(31, "vec4"), (62, "vec2")] {
        is_limit(most, "32 registers of inputs", |model, count| {
            let declare = |at| format!("layout(location = {at}) in {ty} a{at};");
            let inputs = String::from_iter((0..count).map(declare));
            let sum = String::from_iter((0..count).map(|at| format!("color += a{at}.xyxy;")));
            let text =
                format!("{inputs} layout(location = 0) out vec4 color; void main() {{ {sum} }}");
            shader(model, Stage::Fragment, &text)
        });
    }
}

#[test]
fn the_output_of_a_geometry_shader() {
    is_limit(128, "1024 components", |model, vertices| {
        let text = format!(
            "layout(points) in; layout(points, max_vertices = {vertices}) out;
            layout(location = 0) out vec4 a; void main() {{ a = vec4(1); EmitVertex(); }}"
        );
        shader(model, Stage::Geometry, &text)
    });
}

#[test]
fn a_work_group() {
    is_limit(32, "1024 invocations", |model, y| {
        let size = format!("layout(local_size_x = 32, local_size_y = {y}) in;");
        compute(model, &format!("{size} void main() {{}}"))
    });
}

#[test]
fn deep_code_compiles_or_is_refused() {
    let nested = |depth, calls| {
        let heavy = format!("color = {}v{};", "sin(".repeat(calls), ")".repeat(calls));
        let [open, close] = ["if (v.x > 0.0) {", "}"].map(|text| text.repeat(depth));
        fragment(None, &format!("void main() {{ {open} {heavy} {close} }}"))
    };
    nested(199, 20).has(&["sin("]);
    nested(1, 200).has(&["sin("]);
    nested(200, 1).is_refused("nested so deeply");
}

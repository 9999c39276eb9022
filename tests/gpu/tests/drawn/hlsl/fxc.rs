//! Each of FXC's workarounds: FXC takes the shader with it, and not without.

use chamfer::{Options, Source, Stage, Translator};
use chamfer_gpu::hlsl;

use super::{FRAGMENT, for_model, fragment};

#[track_caller]
fn needs(pass: &str, text: &str, complaint: &str) {
    fragment(Some(50), text).translation();
    let options = Options { disable: vec![pass.into()], ..for_model(Some(50)) };
    let text = format!("#version 460\n{FRAGMENT} {text}");
    let translation =
        Translator::new(options).unwrap().translate(&[Source::new(Stage::Fragment, &text)]);
    let found = hlsl::compile_program(&translation.unwrap()).unwrap_err();
    assert!(found.contains(complaint), "{found}");
}

#[test]
fn a_long_loop_takes_derivatives() {
    let text = "layout(binding = 0) uniform sampler2D map;
        vec4 look(vec2 at) { return texture(map, at); }
        void main() { color = v; while (color.a < 9.0) color += look(color.xy); }";
    needs("keep-gradient-loops", text, "unable to unroll");
}

#[test]
fn a_negation_is_exchanged() {
    let text = "void main() {
        bool b = v.z > 0; color = vec4(b ? -v.x : v.y, b ? v.y : -v.x, 0, 0);
    }";
    needs("negate-by-sign-bit", text, "Negate modifier");
}

#[test]
fn a_computed_part_is_stored_to() {
    for text in [
        "void main() { color = v; color[int(v.x)] = 1.0; }",
        "struct S { float a[2]; vec2 b[2]; };
        void main() { S s = S(float[](v.x, v.y), vec2[](v.xy, v.zw)); s.a[int(v.z)]++;
            color = vec4(s.a[0], s.a[1], s.b[1]); }",
    ] {
        needs("choose-stored-components", text, "not natively addressable");
    }
}

#[test]
fn a_switch_continues_its_loop() {
    let text = "void main() {
        color = v;
        for (int i = 0; i < int(v.x); i++) {
            switch (i) { case 1: continue; case 2: color++; }
            color *= 2;
        }
    }";
    needs("continue-after-switches", text, "continue cannot be used in a switch");
}

#[test]
fn an_array_of_inputs_is_indexed() {
    let text = "layout(location = 1) in vec4 many[6]; layout(location = 7) flat in int i;
        void main() { color = many[i]; }";
    needs("detach-input-arrays", text, "cannot be indexed dynamically");
}

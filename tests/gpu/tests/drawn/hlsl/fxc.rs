//! Each of FXC's workarounds: FXC gets the shader right with it, and not without.

use chamfer::{Options, Source, Stage, Translation, Translator};
use chamfer_gpu::hlsl;

use super::{FRAGMENT, for_model, fragment};

fn without(pass: &str, text: &str) -> Translation {
    let options = Options { disable: vec![pass.into()], ..for_model(Some(50)) };
    let text = format!("#version 460\n{FRAGMENT} {text}");
    Translator::new(options).unwrap().translate(&[Source::new(Stage::Fragment, &text)]).unwrap()
}

#[track_caller]
fn needs(pass: &str, text: &str, complaint: &str) {
    fragment(Some(50), text).translation();
    let found = hlsl::compile_program(&without(pass, text)).unwrap_err();
    assert!(found.contains(complaint), "{found}");
}

/// The colour of `text` can hold `number`, which is missing from FXC's code without `pass`.
#[track_caller]
fn loses_without(pass: &str, text: &str, number: f32) {
    let holds_number = |translation: &Translation| {
        let text = translation.outputs[0].code.as_str().unwrap();
        let code = hlsl::bytecode(text, Stage::Fragment, 50).unwrap();
        code.chunks(4).any(|word| word == number.to_le_bytes())
    };
    assert!(holds_number(fragment(Some(50), text).translation()));
    assert!(!holds_number(&without(pass, text)));
}

#[test]
fn a_later_case_stores_to_an_array() {
    let text = "void main() {
        float a[2] = float[](1.0, 2.0);
        switch (int(v.x)) { case 0: break; case 1: a[0] = 12.5; break; }
        color = vec4(a[0]);
    }";
    loses_without("branch-switches", text, 12.5);
}

#[test]
fn a_do_loop_always_returns() {
    let text = "void main() {
        color = v;
        do { if (v.x > 0.0) { color.x = 12.5; return; } else { return; } } while (v.y > 0.0);
    }";
    loses_without("returning-do-to-while", text, 12.5);
}

#[test]
fn an_inner_loop_returns() {
    let text = "void paint() {
        color = vec4(12.5);
        for (int i = 0; i < 3; i++) { for (int j = 0; j < 2; j++) { if (j == 1) return; } }
        color = v;
    }
    void main() { paint(); }";
    loses_without("keep-returning-loops", text, 12.5);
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
        "struct S { float f; ivec3 a[1][3]; };
        void main() { S s = S(v.x, ivec3[1][3](ivec3[](ivec3(v), ivec3(1), ivec3(2))));
            s.a[0][int(v.z)].y -= 3; color = vec4(s.a[0][int(v.w)], s.f); }",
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

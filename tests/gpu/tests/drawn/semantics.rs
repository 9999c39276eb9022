//! Kinds of code that translators get wrong. Each case defines `bool test()`, which must be true.

use chamfer::dialect::Spec;
use chamfer::{Options, Source, Stage, Target};
use chamfer_gpu::{Scene, vulkan};

use crate::{WHITE, covering, fragment_program, metal, opengl_targets};

/// The uniforms keep the driver and chamfer from folding a case away.
const UNIFORMS: &str = "precision highp float; precision highp int; uniform float one; \
    uniform int n; uniform bool yes;";

#[track_caller]
fn holds(spec: Option<Spec>, version: u16, test: &str) {
    let fragment = match version {
        100 => format!("{UNIFORMS}\n{test}\nvoid main() {{ gl_FragColor = vec4(test()); }}"),
        _ => format!(
            "#version {version} es\n{UNIFORMS} out vec4 color;\n{test}\n\
             void main() {{ color = vec4(test()); }}"
        ),
    };
    let [essl, glsl] = opengl_targets(spec);
    let later = [(&essl, 310), (&glsl, 330)].map(|(options, number)| Options {
        target_version: Some(number),
        harden: true,
        ..options.clone()
    });
    for options in [essl, glsl].iter().chain(&later) {
        let color = fragment_program(options, &fragment)
            .uniform("one", &[1.0])
            .uniform("n", &[1.0])
            .uniform("yes", &[1.0])
            .color();
        assert_eq!(color, WHITE, "as {:?} {:?}", options.target, options.target_version);
    }
    let options = Options { spec, ..Options::default() };
    let uniforms = ["one", "n", "yes"].map(|name| (name, &[1.0][..]));
    assert_eq!(metal::color(&options, &fragment, &uniforms), WHITE, "as MSL");
    holds_in_hlsl(spec, &fragment);
}

#[track_caller]
fn holds_in_hlsl(spec: Option<Spec>, fragment: &str) {
    let vertex = covering(fragment);
    let sources = [Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, fragment)];
    let uniforms = ["one", "n", "yes"].map(|name| (name.to_owned(), vec![1.0])).into();
    let scene = Scene { uniforms, ..Scene::default() };
    for target_version in [None, Some(50)] {
        let options = Options { spec, target: Target::Hlsl, target_version, ..Options::default() };
        let color = vulkan::Program::translate(&options, &sources).scene(&scene).draw().color();
        assert_eq!(color, WHITE, "as HLSL {target_version:?}");
    }
}

macro_rules! cases {
    ($spec:expr; $($name:ident $version:literal: $test:literal)*) => {$(
        #[test]
        fn $name() {
            holds($spec, $version, $test);
        }
    )*};
}

cases! {
    Some(Spec::Gles);

    and_skips_right 300: "
        int calls = 0;
        bool touch() { calls++; return true; }
        bool test() {
            bool a = !yes && touch(); bool b = yes || touch(); return !a && b && calls == 0;
        }"

    ternary_one_arm 300: "
        bool test() {
            int a = 0, b = 0; int r = yes ? ++a : ++b; return r == 1 && a == 1 && b == 0;
        }"

    break_inside_case_block 300: "
        bool test() {
            int r = 0; switch (n) { case 1: { r = 5; break; } case 2: { r = 9; break; } }
            return r == 5;
        }"

    const_case_label 300: "
        const int FIRST = 3 - 2;
        bool test() {
            switch (n) { case FIRST: return true; case FIRST + 1: return false; } return false;
        }"

    mat2_from_vec4 100: "
        bool test() {
            mat2 m = mat2(vec4(1.0, 2.0, 3.0, 4.0) * one); return m[1] == vec2(3.0, 4.0);
        }"

    unsized_array_constructor 300: "
        bool test() { float[] w = float[](0.5, one, 4.0); return w.length() == 3 && w[n] == 1.0; }"

    swizzle_as_inout 300: "
        void turn(inout vec2 p) { p = vec2(p.y, -p.x); }
        bool test() { vec3 v = vec3(1, 2, 3) * one; turn(v.zx); return v == vec3(-3, 2, 1); }"

    modf_into_swizzle 300: "
        bool test() {
            vec4 w = vec4(0); vec2 f = modf(vec2(1.5, 2.25) * one, w.wy);
            return w == vec4(0, 2, 0, 1) && f == vec2(0.5, 0.25);
        }"

    inout_aliases_global 100: "
        float g;
        bool bump(inout float x) { x += 1.0; return g == 1.0; }
        bool test() { g = one; bool untouched = bump(g); return untouched && g == 2.0; }"

    arguments_left_to_right 300: "
        int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
        bool test() { int i = n; return digits(i++, i++, i++) == 123; }"

    default_in_the_middle 300: "
        bool test() {
            int r = 0; switch (n + 6) { case 0: r += 1; default: r += 2; case 3: r += 4; break;
                case 4: r += 8;
            } return r == 6;
        }"

    continue_in_do_while 300: "
        bool test() {
            int i = 0, s = 0; do { if (i == n) continue; s += i; } while (++i < 4); return s == 5;
        }"

    mod_of_negative 100: "
        bool test() {
            return abs(mod(-one, 4.0) - 3.0) < 0.001
                && abs(mod(vec2(5.0 * one), -4.0).y + 3.0) < 0.001;
        }"

    names_other_targets_reserve 100: "
        struct float4 { float fn; };
        float let(float var) { return var * 2.0; }
        bool test() {
            float4 kernel = float4(one);
            float sample = let(kernel.fn), texture = 3.0, loop = texture;
            return sample + loop == 5.0;
        }"

    local_in_loop_starts_again 300: "
        bool test() {
            int s = 0; for (int i = 0; i < 2 + n; i++) { int t = 0; t += 2; s += t; } return s == 6;
        }"

    struct_equality 300: "
        struct In { mat2 m; bool b[2]; };
        struct Out { In i; ivec2 v; };
        bool test() {
            Out a = Out(In(mat2(one), bool[](yes, false)), ivec2(n)); Out b = a; b.i.b[1] = yes;
            return a == a && a != b;
        }"
}

cases! {
    None;

    loose_line_continuation 100: r"
        #define SUM(a, b) \
            ((a) + (b))
        bool test() { return SUM(one, 2.0) == 3.0; }"

    loose_global_from_uniform 100: "
        float twice = one * 2.0;
        bool test() { return twice == 2.0; }"

    loose_int_for_float 100: "
        bool test() { vec2 v = vec2(one) * 2; float f = n; return clamp(v.x / 4, 0, f) == 0.5; }"
}

//! The optimising passes, alone and together.

use chamfer::testing::TransformTest;
use chamfer::transforms::optimize::*;
use chamfer::tree::Shader;
use chamfer::{Options, Source, Stage, Target, Translation, Translator};

const PRELUDE: &str = "#version 310 es\nprecision highp float; precision highp int;
    uniform float u; uniform int n; uniform sampler2D image; in vec4 v; out vec4 o;";

fn test(transform: fn(&mut Shader) -> chamfer::diagnostic::Result<()>) -> TransformTest<'static> {
    TransformTest::new(Stage::Fragment, transform).prelude(PRELUDE)
}

#[test]
fn constants_are_propagated() {
    test(propagate_constants)
        .turns(
            "float k = 2.0; if (k > 1.0) o = v * (k * k);",
            "float k = 2.0; if (true) o = v * 4.0;",
        )
        .turns(
            "float f(float x, int k) { return x * float(k); } \
             void main() { o.x = f(u, 3) + f(2.0, 3); }",
            "float f(float x, int k) { return x * 3.0; } void main() { o.x = f(u, 3) + 6.0; }",
        )
        .keeps("int f() { o = v; return 1; } void main() { o.x = float(f()); }")
        .keeps(
            "int i = 7, zero = 0; float low = -1.0; \
             o = vec4(v[i], n / zero, sqrt(low), clamp(u, 2.0, low));",
        )
        .keeps("for (int i = 0; i < 1; i++) { o = v; break; }");
    let invariant = "invariant gl_Position; void main() { float k = 0.1; gl_Position.x = sin(k); }";
    assert!(
        translate(optimized(), &[(Stage::Vertex, invariant)])
            .unwrap()
            .text(Stage::Vertex)
            .unwrap()
            .contains("sin(")
    );
}

#[test]
fn dead_branches_are_dropped() {
    test(drop_dead_branches)
        .turns(
            "if (false) o = v; else if (n > 0) o = -v; else if (true) o.x = u; else discard;",
            "if (n > 0) o = -v; else o.x = u;",
        )
        .turns(
            "o = true ? v : -v; while (false) discard; if (true && n > 0 || false) return;",
            "o = v; if (n > 0) return;",
        )
        .turns(
            "switch (1) { case 0: discard; case 1: o = v; default: o.x = u; break; \
             case 2: return; }",
            "o = v; o.x = u;",
        )
        .keeps("switch (1) { case 1: if (n > 0) break; o = v; }")
        .keeps("mediump float m = u; o.x = (true ? m : u) * m;");
}

#[test]
fn dead_stores_are_dropped() {
    test(drop_dead_stores)
        .turns(
            "float a = u, b = 0.0; \
             for (int i = 0; i < n; i++) { if (b > a) break; b += a; } o.x = a;",
            "float a = u; o.x = a;",
        )
        .turns("float g; float f() { return sin(u); } void main() { g = f(); o = v; }", "o = v;")
        .keeps("float a = 0.0; for (int i = 0; i < n; i++) { if (a > u) break; a++; } o.x = a;")
        .keeps("float f() { if (n > 0) discard; return u; } void main() { float a = f(); }")
        .keeps("void f(out float x) { x = u; } void main() { float a; f(a); o.x = a; }");
}

#[test]
fn functions_are_merged_and_inlined() {
    test(merge_functions)
        .turns(
            "float f(float a) { return a * u; } float g(float b) { return b * u; } \
             void main() { o.x = f(v.x) + g(v.y); }",
            "float f(float a) { return a * u; } void main() { o.x = f(v.x) + f(v.y); }",
        )
        .keeps(
            "float f(float a) { return a * u; } float g(mediump float b) { return b * u; } \
             void main() { o.x = f(v.x) + g(v.y); }",
        );
    test(inline_functions)
        .turns(
            "float f(float x) { if (x > u) return x; x *= x; return x; } \
             void main() { o.x = f(v.x); }",
            "float x = v.x; float t; { if (x > u) t = x; else { x *= x; t = x; } } o.x = t;",
        )
        .turns(
            "void f(sampler2D s, inout vec4 c, out float w) { c = texture(s, c.xy); w = u; } \
             void main() { vec4 c = v; f(image, c, o.x); }",
            "vec4 c = v; { float w; { c = texture(image, c.xy); w = u; } o.x = w; }",
        )
        .keeps(
            "float f() { for (int i = 0; i < n; i++) if (v[i] > u) return v[i]; return u; } \
             void main() { o.x = f(); }",
        );
}

#[test]
fn locals_are_split_and_forwarded() {
    test(split_structs).turns(
        "struct S { float a; vec2 b; }; \
         void main() { S s = S(u, v.xy); s.a++; o.xyz = vec3(s.a, s.b); }",
        "float a = u; vec2 b = v.xy; a++; o.xyz = vec3(a, b);",
    );
    test(split_variables).turns(
        "float x; x = u; x += v.x; if (n > 0) x = 1.0; o.x = x;",
        "float x; float y = u; float z = y + v.x; if (n > 0) z = 1.0; o.x = z;",
    );
    test(|shader| forward_values(shader).and_then(|()| drop_dead_stores(shader)))
        .turns(
            "float a = u * v.x; float b = a; float c = b + b; o.x = c + 1.0;",
            "float a = u * v.x; o.x = a + a + 1.0;",
        )
        .keeps("float a = u; a++; float b = a * 2.0; a++; o.x = b + a;")
        .keeps("vec4 a = texture(image, v.xy); if (v.x > 0.0) o = a;")
        .keeps("float a = sin(u); for (int i = 0; i < n; i++) o.x = a;")
        .keeps("mediump float m = u; float h = m * m; o.x = h * m;");
}

#[test]
fn redundant_operations_are_removed() {
    test(simplify_expressions)
        .turns("o.xy = vec3(v.x, v.yz).zyx.zy * 1.0;", "o.xy = v.xy;")
        .turns(
            "o = vec4(vec4(v.xyzw)) - 0.0; o.x = float(int(uint(n)) + 0) * vec4(v.xyz, -(-u)).w;",
            "o = v; o.x = float(n) * u;",
        )
        .keeps("o = v + 0.0; o.x = u * 0.0 + float(int(u)) + (u - u); o.xy = mat2(v) * vec2(1);");
}

fn translate(options: Options, texts: &[(Stage, &str)]) -> Result<Translation, String> {
    let sources = Vec::from_iter(texts.iter().map(|&(stage, text)| Source::new(stage, text)));
    Translator::new(Options { verify: true, check_meaning: true, ..options })
        .unwrap()
        .translate(&sources)
        .map_err(|it| it.to_string())
}

fn optimized() -> Options {
    Options { optimize: true, ..Options::default() }
}

#[test]
fn unread_varyings_go_with_their_code() {
    let vertex = "attribute vec4 p; uniform float k; varying float read, unread, captured;
        void main() { read = p.x; unread = sin(k); captured = cos(k); gl_Position = p; }";
    let fragment = "precision mediump float; varying float read, unread, captured; \
        void main() { float x = unread; gl_FragColor = vec4(read); }";
    let program = [(Stage::Vertex, vertex), (Stage::Fragment, fragment)];
    let translation =
        translate(Options { feedback_varyings: vec!["captured".into()], ..optimized() }, &program)
            .unwrap();
    let [vertex, fragment] =
        [Stage::Vertex, Stage::Fragment].map(|stage| translation.text(stage).unwrap());
    assert!(
        !vertex.contains("sin") && !vertex.contains("unread") && !fragment.contains("unread"),
        "{vertex}{fragment}"
    );
    assert!(vertex.contains("captured = cos(k)"), "{vertex}");
    assert_eq!(
        translation.reflection.uniforms,
        translate(Options::default(), &program).unwrap().reflection.uniforms
    );
}

#[test]
fn uniforms_are_fixed() {
    let text = "struct L { vec2 c; bool on; }; uniform L lights[2]; uniform float w[2]; \
        attribute vec4 p;
        void main() { gl_Position = p * w[int(p.x)]; \
            if (lights[1].on) gl_Position.xy = lights[1].c + lights[0].c; }";
    let fix = |values: &[(&str, &[f64])]| {
        let fixed_uniforms =
            values.iter().map(|&(name, values)| (name.into(), values.into())).collect();
        translate(Options { fixed_uniforms, ..optimized() }, &[(Stage::Vertex, text)])
            .map(|it| it.text(Stage::Vertex).unwrap().to_owned())
    };
    let fixed =
        fix(&[("lights[1].on", &[1.0]), ("lights[1].c", &[3.0, 4.0]), ("w", &[5.0, 6.0])]).unwrap();
    assert!(
        fixed.contains("vec2(3.0, 4.0) + lights[0].c")
            && !fixed.contains("if (")
            && fixed.contains("uniform L lights[2]"),
        "{fixed}"
    );
    assert!(fix(&[("lights[2].on", &[1.0])]).unwrap_err().contains("there is no uniform"));
    assert!(fix(&[("lights[0].c", &[1.0])]).unwrap_err().contains("is no `vec2`"));
    assert!(fix(&[("w[0]", &[1.0])]).unwrap_err().contains("cannot be fixed"));
}

#[test]
fn specialization_constants_are_fixed() {
    let text =
        "#version 450\nlayout(local_size_x_id = 1) in; layout(constant_id = 2) const int N = 1; \
         const int M = N * 2;
        layout(binding = 0) buffer B { uint all[M]; }; \
            void main() { all[N] = gl_WorkGroupSize.x; }";
    let fix = |fixed_constants| {
        translate(
            Options { fixed_constants, target: Target::Glsl, ..optimized() },
            &[(Stage::Compute, text)],
        )
    };
    let fixed = fix(vec![(1, 8.0), (2, 3.0)]).unwrap();
    assert!(
        ["local_size_x = 8", "all[6]", "= 8u"]
            .iter()
            .all(|it| fixed.text(Stage::Compute).unwrap().contains(it)),
        "{:?}",
        fixed.text(Stage::Compute)
    );
    assert!(fix(vec![(2, 0.5)]).unwrap_err().contains("not of its type"));
}

#[test]
fn minified_text_keeps_its_tokens_and_its_interface() {
    let text = "attribute vec4 a; float twice(float value) { return value - -value * 0.5; }
        void main() { float first = twice(a.x); gl_Position = a * 2.0 + first++ + ++first; }";
    let translation =
        translate(Options { minify: true, ..Options::default() }, &[(Stage::Vertex, text)])
            .unwrap();
    let expected = "#version 100\nattribute vec4 a;float b(float c){return c- -c*.5;}void \
        main(){float c=b(a.x);gl_Position=a*2.+c++ + ++c;}\n";
    assert_eq!(translation.text(Stage::Vertex).unwrap(), expected);
}

#[test]
fn a_value_does_not_move_from_the_start_of_a_loop_into_it() {
    test(forward_values).keeps("float x = u; for (float a = x * 2.0; x < 3.0; x++) o.x += a;");
}

#[test]
fn a_matrix_that_changes_its_shape_on_the_way_is_no_round_trip() {
    TransformTest::new(Stage::Vertex, simplify_expressions)
        .prelude("#version 460\nin mat2x3 m; out mat2x3 o;")
        .keeps("o = mat2x3(dmat3x2(m));")
        .turns("o = mat2x3(dmat2x3(m));", "o = m;");
}

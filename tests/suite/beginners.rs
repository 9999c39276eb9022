//! Advice and lints for the mistakes that newcomers make.

use chamfer::{Options, Report, Source, Stage, Translator};

fn check_with(options: Options, text: &str) -> Report {
    let text = if text.contains("main") {
        text.into()
    } else {
        format!("void main() {{ o = v; {text} }}")
    };
    let text = format!("#version 330\nuniform vec4 v; uniform int n; out vec4 o;\n{text}");
    let checked = Translator::new(options).unwrap().check(&[Source::new(Stage::Fragment, &text)]);
    checked.unwrap_or_else(|errors| errors)
}

fn check(text: &str) -> Report {
    check_with(Options { lint: true, ..Options::default() }, text)
}

/// Asserts that the first error has `advice` as its only note that is no candidate.
#[track_caller]
fn assert_advice(text: &str, advice: &str) {
    let report = check_with(Options::default(), text);
    let (error, _) = report.iter().next().unwrap_or_else(|| panic!("`{text}` was accepted"));
    let is_advice = |note: &&String| !note.starts_with("candidate") && !note.ends_with("more");
    let notes: Vec<_> = error.notes().iter().filter(is_advice).collect();
    assert!(matches!(notes[..], [only] if only.ends_with(advice)), "{report}");
}

#[test]
fn a_name_of_hlsl_is_translated() {
    for (text, glsl) in [
        ("float3 c;", "vec3"),
        ("o.xy = float2(1, 2);", "vec2"),
        ("uint4 c;", "uvec4"),
        ("half c;", "float"),
        ("half3 c;", "vec3"),
        ("float4x4 m;", "mat4"),
        ("float3x4 m;", "mat4x3"),
        ("o = lerp(v, v, 0.5);", "mix"),
        ("o = frac(v);", "fract"),
        ("o = saturate(v);", "clamp(x, 0.0, 1.0)"),
        ("o = ddx(v);", "dFdx"),
        ("uniform Texture2D t; void main() {}", "sampler2D"),
    ] {
        assert_advice(text, &format!("is HLSL: in GLSL, write `{glsl}`"));
    }
    assert!(!check("float5 a; int2x2 b; floaty c;").to_string().contains("HLSL"));
    assert!(check("vec4 lerp(vec4 a) { return a; } void main() { o = lerp(v); }").is_empty());
}

#[test]
fn a_function_that_comes_too_late_is_pointed_at() {
    let text = "void main() { float x; o = glow(v, x); }
        vec4 glow(vec4 c, out float x) { x = 1.0; return c; }";
    assert_advice(text, "declare it there: `vec4 glow(vec4, out float);`");
    assert!(check(text).to_string().contains("it comes only here"));
    let overload =
        "vec4 f(int x) { return v; } void main() { o = f(v); } vec4 f(vec4 x) { return x; }";
    assert_advice(overload, "`vec4 f(vec4);`");
    let unrelated = overload.replace("f(vec4 x) { return x; }", "f(vec2 x) { return v; }");
    assert!(!check(&unrelated).to_string().contains("only here"));
}

#[test]
fn a_vector_of_the_wrong_size_gets_its_swizzle_or_constructor() {
    for (text, advice) in [
        ("vec3 c = v;", "write `v.xyz`"),
        ("vec3 c = v * o;", "write `(v * o).xyz`"),
        ("float c = abs(v);", "write `abs(v).x`"),
        ("vec3 c = v.xyz * v;", "write `v.xyz`"),
        ("vec3 c = cross(v.xyz, v);", "write `v.xyz`"),
        ("vec2 f() { return v; } void main() {}", "write `v.xy`"),
        ("o = v.xyz;", "write `vec4(v.xyz, 1.0)`"),
        ("o = v.xy;", "write `vec4(v.xy, 0.0, 1.0)`"),
        ("o = v.x;", "write `vec4(v.x)`"),
        ("vec3 c = (1.0, 0.5, 0.0);", "write `vec3(1.0, 0.5, 0.0)`"),
    ] {
        assert_advice(text, advice);
    }
}

#[test]
fn a_slip_gets_one_warning() {
    for (text, warning) in [
        ("out vec4 normal; void main() { o = v; }", "the output `normal` is never written"),
        ("if (n > 0); { o.x = 1.0; }", "this `;` ends the `if`"),
        ("if (n > 0) o.x = 1.0; else if ((n < 0))\n; o.y = 1.0;", "this `;` ends the `if`"),
        ("o.x = float(1 / 2);", "`1 / 2` divides integers, and so is 0"),
        ("o = v * (3 / 2);", "`3 / 2` divides integers, and so is 1"),
        ("o = vec4(v.xy, 1/3, 1);", "`1 / 3` divides integers"),
        ("o.x = pow(v.x, 1/3);", "`1 / 3` divides integers"),
        ("o.xyz = v.xyz * (1.0, 0.5, 0.0);", "commas alone make no vector"),
        ("o = vec4((v.x, v.y), 0, 0, 1);", "commas alone make no vector"),
        ("for (int i; i < n; i++) o += v;", "`i` starts without a value"),
        ("for (int j = 0, i; i++ < n;) o += v * j;", "`i` starts without a value"),
        ("for (float t; o.x < 9.0; t += 1.0) o.x += t;", "`t` starts without a value"),
    ] {
        let log = check(text).info_log();
        assert!(log.lines().count() == 1 && log.contains(warning), "{text}: {log}");
        let disabled = Options { lint: true, disable: vec!["lint".into()], ..Options::default() };
        assert!(
            check_with(disabled, text).is_empty()
                && check_with(Options::default(), text).is_empty()
        );
    }
}

#[test]
fn what_is_meant_gets_none() {
    for text in [
        "void set(out vec4 c) { c = v; } void main() { set(o); }",
        "if (n > 0) {} o.x = 1.0;",
        "if (n > 0); else o.x = 1.0;",
        "\n#define TRACE(x)\nif (n > 0) TRACE(n);",
        "const int size = 5; o.x = float(size / 2) + float(n / 2) + float(4 / 2) + 1.0 / 2;",
        "\n#define SIZE 5\no.x = float(SIZE / 2); o[1 / 2] = 0.0;",
        "int a = 0; o.x = (a++, 2.0) * a;",
        "for (int i = 0, j = 0; i < n; i++, j++) o.x += j;",
        "for (float d; o.x < 9.0; o.x += d) d = v.x;",
        "for (int i; (i = int(o.x)) < n;) o.x += i;",
    ] {
        assert_eq!(check(text).info_log(), "", "{text}");
    }
}

//! Statements, expressions, constants and names.

use chamfer::{Options, Source, Stage, Target, Translator};
use chamfer_gpu::tint;

use super::{FRAGMENT, Outcome, compute, for_browsers, for_wgpu, fragment, shader, translate};

#[test]
fn the_text_follows_the_source() {
    let text = "const uint MASK = 0xffu; void main() { vec4 tint = v * 2.0;
        for (int i = 0; i < 3; i++) tint += (v.rgba + 1.0) * float(uint(i) & MASK);
        color = tint; }";
    assert_eq!(
        fragment(text).code(),
        "struct Outputs { @location(0) color: vec4f, } const MASK: u32 = 0xffu; \
         @fragment fn main(@location(0) v: vec4f) -> Outputs { var out: Outputs; \
         var tint = v * 2.0; \
         for (var i = 0; i < 3; i++) { tint += (v.rgba + 1.0) * f32(u32(i) & MASK); } \
         out.color = tint; return out; }"
    );
}

#[test]
fn a_reserved_name_gets_an_underscore() {
    fragment("float select(float var) { return var; } void main() { color.x = select(v.x); }")
        .has(&["fn select_(var_: f32)"]);
}

#[test]
fn arguments_are_copied_only_where_a_pointer_will_not_do() {
    let function = "void f(inout float a, out float b) { b = a; a = 1.0; }";
    fragment(&format!("{function} void main() {{ color = v; f(color.x, color.x); }}")).has(&[
        "fn f(a: ptr<function, f32>, b: ptr<function, f32>)",
        "f(&cf_t, &cf_t_1); out.color.x = cf_t; out.color.x = cf_t_1;",
    ]);
    fragment(&format!("{function} void main() {{ float x = v.x, y; f(x, y); color.x = y; }}"))
        .has(&["f(&x, &y);"]);
}

#[test]
fn an_operand_with_effects_runs_only_if_it_is_reached() {
    fragment("void main() { if (v.x > 0.0 && color.x++ > 0.0) color.y = 1.0; }").has(&[
        "= v.x > 0.0;",
        "if ",
        "out.color.x += 1.0;",
        "}",
        "if ",
    ]);
}

#[test]
fn a_case_that_falls_through_gets_a_copy_of_the_next() {
    fragment(
        "void main() { switch (int(v.x)) { case 0: color.x = 1.0; default: color.y = 2.0; } }",
    )
    .has(&["case 0 { out.color.x = 1.0; out.color.y = 2.0; } default { out.color.y = 2.0; }"]);
}

#[test]
fn a_discarded_invocation_leaves_the_loops_that_may_not_end() {
    let leaves = "{ if cf_discarded { break; }";
    fragment("void main() { if (v.x <= 0.0) discard; while (color.x < 1.0) color.x += v.x; }")
        .has(&["if v.x <= 0.0 { cf_discarded = true; discard; }", leaves]);
    fragment("void f() { if (color.x > 1.0) discard; } void main() { for (;;) { color++; f(); } }")
        .has(&["cf_discarded = true;", "while true", leaves]);
}

#[test]
fn every_float_reads_back_to_its_bits() {
    for literal in ["3.402823466e+38", "-3.402823466e+38", "1.175494351e-38", "1e-45", "0.1"] {
        let code = fragment(&format!("void main() {{ color.x = {literal}; }}")).code();
        let (_, rest) = code.split_once("out.color.x = ").unwrap();
        let written: f64 = rest.split_once(';').unwrap().0.parse().unwrap();
        assert_eq!(written as f32, literal.parse::<f32>().unwrap());
    }
    fragment("const float big = 1.0 / 0.0; void main() { color = v * big; }").has(&["0x7f800000u"]);
    fragment("void main() { color.x = int(v.x) + 0x80000000; }").has(&["-2147483648"]);
}

#[test]
fn what_is_undefined_is_not_evaluated_early() {
    let globals = "layout(constant_id = 0) const int N = 0;
        layout(constant_id = 1) const float GAMMA = 0.0; layout(constant_id = 2) const int S = -1;
        layout(binding = 0) buffer B { int i; float x; int a[4]; };";
    for statement in [
        "i /= 0;",
        "i = i << 40;",
        "x = clamp(x, 1.0, 0.0);",
        "if (GAMMA > 0.0) x = 1.0 / GAMMA;",
        "if (GAMMA > 0.0) x = log(GAMMA);",
        "if (GAMMA > 0.0) x = smoothstep(0.0, GAMMA, x);",
        "if (N != 0) i = 8 / N;",
        "if (N != 0) i %= N;",
        "if (N > 0) i = a[N - 1];",
        "if (S >= 0) a[S] = 1;",
        "if (S >= 0) i <<= S;",
        "if (S >= 0) i = bitfieldExtract(i, S, 4);",
    ] {
        compute(&format!("{globals} void main() {{ {statement} }}")).has(&["cf_runtime("]);
    }
    compute(&format!("{globals} const int Q = 8 / N; void main() {{ i = N == 0 ? 0 : Q; }}"))
        .has(&["override Q"]);
    compute(&format!("{globals} void main() {{ i = i / 2 + N; }}")).lacks("cf_runtime");
}

#[test]
fn a_specialisation_constant_is_an_override_unless_it_sizes_an_array() {
    fragment(
        "layout(constant_id = 3) const float gain = 2.0; layout(constant_id = 4) const int n = 2;
        const int twice = 2 * n;
        void main() { float a[twice]; a[int(v.x)] = gain; color.x = a[n]; }",
    )
    .has(&["@id(3) override gain: f32 = 2.0;", "const n: i32 = 2;"])
    .warns("it is the length of an array");
    compute("layout(constant_id = 0) const int n = 2; shared int a[n]; void main() { a[0] = 1; }")
        .has(&["override n", "array<i32, max(n, 1)>"]);
}

#[test]
fn derivatives_may_stand_in_divergent_code() {
    fragment("void main() { if (v.x > 0.0) color = dFdx(v); }")
        .has(&["diagnostic(off, derivative_uniformity);", "dpdx(v)"]);
}

#[test]
fn precise_gets_a_warning_wherever_it_stands() {
    for text in [
        "void main() { precise float x = v.x + v.y; color.x = x; }",
        "void main() { float x; precise x; x = v.x + v.y; color.x = x; }",
        "precise float x; void main() { x = v.x + v.y; color.x = x; }",
        "precise color; void main() { color = v + v; }",
        "precise gl_FragDepth; void main() { gl_FragDepth = v.x + v.y; }",
        "layout(binding = 0) buffer B { precise float x; }; void main() { x = v.x + v.y; }",
        "void f(precise out float x) { x = v.x + v.y; } void main() { f(color.x); }",
        "float f(precise float x) { x += v.y; return x; } void main() { color.x = f(v.x); }",
        "precise float f() { return v.x + v.y; } void main() { color.x = f(); }",
    ] {
        for optimize in [false, true] {
            let options = Options { optimize, ..for_browsers() };
            shader(options, Stage::Fragment, &format!("{FRAGMENT} {text}")).warns("no `precise`");
        }
    }
    let position = "precise gl_Position; void main() { gl_Position = vec4(gl_VertexIndex); }";
    shader(for_browsers(), Stage::Vertex, position).has(&["@builtin(position) @invariant"]);
}

#[test]
fn a_shuffle_may_name_an_invocation_that_no_subgroup_has() {
    compute(
        "#extension GL_KHR_shader_subgroup_shuffle : require
        layout(binding = 0) buffer B { int n; };
        void main() { n = subgroupShuffle(n, 460u) + subgroupShuffleXor(n, 1u); }",
    )
    .has(&["cf_runtime(460u)", "n, 1u)"]);
}

#[test]
fn each_extension_is_enabled() {
    let subgroups = "#extension GL_KHR_shader_subgroup_arithmetic : require
        layout(binding = 0) buffer B { int n; }; void main() { n = subgroupAdd(1); }";
    compute(subgroups).has(&["enable subgroups;"]);
    shader(for_wgpu(), Stage::Compute, subgroups).has(&["subgroupAdd(1)"]).lacks("enable");
    compute(
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer B { float16_t x; }; void main() { x *= 2.0hf; }",
    )
    .has(&["enable f16;"]);
    fragment("void main() { color.x = gl_PrimitiveID; }").has(&["enable primitive_index;"]);
    fragment("layout(location = 0, index = 1) out vec4 second; void main() { second = v; }")
        .has(&["enable dual_source_blending;"]);
}

#[test]
fn every_builtin_function_is_compiled_or_refused_in_our_words() {
    let written = chamfer_programs::translate_each_builtin(Target::Wgsl);
    let mut written = written.unwrap_or_else(|faults| panic!("{faults}"));
    written.retain(|translation| !translation.warnings.to_string().contains("only wgpu has"));
    let faults = Vec::from_iter(written.iter().filter_map(|it| tint::make_pipeline(it).err()));
    assert!(faults.is_empty() && written.len() > 1500, "{}\n{}", written.len(), faults.join("\n"));
}

#[test]
fn a_refusal_points_at_the_construct() {
    let text =
        format!("#version 460\n{FRAGMENT} void main() {{ color = interpolateAtCentroid(v); }}");
    let mut translator = Translator::new(for_browsers()).unwrap();
    let report = translator.translate(&[Source::new(Stage::Fragment, &text)]).unwrap_err();
    let (error, _) = report.iter().next().unwrap();
    let [start, end] = [error.span().start, error.span().end].map(|it| it as usize - 1);
    assert_eq!(&text[start..end], "interpolateAtCentroid(v)");
    assert_eq!(error.message(), "WGSL has no `interpolateAtCentroid`");
}

#[test]
fn the_spans_of_a_naga_module_are_offsets_into_the_wgsl() {
    let text = format!("#version 460\n{FRAGMENT} void main() {{ color = inversesqrt(v); }}");
    let sources = [Source::new(Stage::Fragment, &text)];
    let mut translator = Translator::new(for_wgpu()).unwrap();
    let wgsl = translator.translate(&sources).unwrap().text(Stage::Fragment).unwrap().to_owned();
    let program = translator.translate_to_naga(&sources).unwrap();
    let expressions = &program.modules[0].1.entry_points[0].function.expressions;
    let call = expressions.fetch_if(|it| matches!(it, wgpu::naga::Expression::Math { .. }));
    let span = expressions.get_span(call.unwrap()).to_range().unwrap();
    assert!(wgsl[span].starts_with("inverseSqrt"));
}

#[test]
fn minified_text_keeps_its_tokens_apart() {
    let text = "layout(binding = 0) buffer B { ivec2 a[2][2]; float x; };
        void f(inout float y, inout int n) { y = y / y * y - -y; n = n & ~n; }
        void main() {
            bool flags[2] = bool[](a[0][0].x < 1, a[0][1].y > 2); float y = 0.5; int n = 1; f(y, n);
            bvec2 both = bvec2(flags[n & 1]); x = both.x ? y : -1.0e-7;
        }";
    let options = Options { minify: true, ..for_browsers() };
    shader(options, Stage::Compute, text).has(&["/ *"]).lacks("flags");
}

#[test]
fn no_pass_for_wgsl_changes_the_meaning() {
    for seed in 0..6 {
        let program = chamfer_programs::Program::new(seed);
        let options = Options { target: Target::Wgsl, check_meaning: true, ..program.options() };
        let sources = [Source::new(Stage::Fragment, &program.text)];
        let translation = Translator::new(options).unwrap().translate(&sources);
        let translation = translation.unwrap_or_else(|report| panic!("{}{report}", program.text));
        tint::make_pipeline(&translation).unwrap();
    }
}

#[test]
fn an_override_is_declared_even_if_it_is_not_used() {
    compute("layout(constant_id = 7) const bool fog = true; void main() { if (false && fog) {} }")
        .has(&["@id(7) override fog: bool = true;"]);
}

#[test]
fn a_guarded_override_makes_a_render_pipeline() {
    let fragment = "layout(constant_id = 0) const int SLOT = -1;
        layout(binding = 0) uniform U { vec4 tint[4]; }; layout(location = 0) out vec4 color;
        void main() { if (SLOT >= 0) color = tint[SLOT]; }";
    let stages = [(Stage::Vertex, "void main() {}"), (Stage::Fragment, fragment)];
    Outcome(translate(for_browsers(), &stages)).has(&["tint[cf_runtime(SLOT)]"]);
}

#[test]
fn comments_and_a_source_map_are_no_code() {
    let options = super::Options { comments: true, source_lines: true, ..super::for_browsers() };
    let text = "layout(location = 0) out vec4 color; /* one /* inside */
        void main() { color = vec4(1); // \u{b}a \u{c}b \u{85}c \u{2028}d \u{2029}e \0f \u{feff}g
        }";
    let code = super::shader(options, super::Stage::Fragment, text).code();
    assert!(code.contains("one /* inside") && code.contains("sourceMappingURL"), "{code}");
}

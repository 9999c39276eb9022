//! The driver workarounds, before and after. Those that reshape data are also drawn, in
//! `tests/gpu`.

use chamfer::diagnostic::Result;
use chamfer::dialect::Version;
use chamfer::testing::TransformTest;
use chamfer::transforms::normalize::demote_unread_inout;
use chamfer::transforms::workarounds::*;
use chamfer::tree::Shader;
use chamfer::{Limit, Limits, Options, Source, Stage, Target, Translation, Translator};

const PRELUDE: &str = "#version 310 es
    precision highp float; precision highp int;
    float x, y; int i, j; bool a, b, c; vec3 v, w; vec4 q; ivec2 n, o; mat2 m; float list[4];";

/// A test on `PRELUDE`.
fn on(stage: Stage, transform: fn(&mut Shader) -> Result<()>) -> TransformTest<'static> {
    TransformTest::new(stage, transform).prelude(PRELUDE)
}

fn test(transform: fn(&mut Shader) -> Result<()>) -> TransformTest<'static> {
    on(Stage::Fragment, transform)
}

fn infallible(stage: Stage, transform: fn(&mut Shader)) -> TransformTest<'static> {
    TransformTest::new(stage, move |shader| {
        transform(shader);
        Ok(())
    })
}

fn translate(target: Target, passes: &[&str], sources: &[(Stage, &str)]) -> Translation {
    let enable = passes.iter().map(|&name| name.into()).collect();
    let options =
        Options { target, enable, verify: true, check_meaning: true, ..Options::default() };
    let sources = Vec::from_iter(sources.iter().map(|&(stage, text)| Source::new(stage, text)));
    Translator::new(options).unwrap().translate(&sources).unwrap()
}

/// The ESSL that the whole pipeline makes of one shader.
fn essl(passes: &[&str], stage: Stage, source: &str) -> String {
    translate(Target::Essl, passes, &[(stage, source)]).text(stage).unwrap().into()
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[test]
fn abs_of_a_scalar_int_in_a_vertex_shader_goes_by_sign() {
    on(Stage::Vertex, int_abs_by_sign)
        .turns("i = abs(j);", "i = j * sign(j);")
        .turns("i = abs(j++);", "int t = j++; i = t * sign(t);")
        .keeps("n = abs(o); x = abs(y);");
    test(int_abs_by_sign).keeps("i = abs(j);");
}

#[test]
fn loop_conditions_gain_and_true() {
    test(loop_and_true)
        .turns(
            "while (a || b) i++; for (; i < 3;) i++;",
            "while ((a || b) && true) i++; for (; i < 3 && true;) i++;",
        )
        .keeps("for (;;) break; do i++; while (a);");
}

#[test]
fn loop_and_true_is_never_folded_and_spares_the_loops_of_essl_100() {
    let body = "uniform float u; void main() { for (int i = 0; i < 3; i++) gl_Position.x += u; }";
    assert_holds(
        &essl(
            &["loop-and-true", "logic-to-ternary"],
            Stage::Vertex,
            &format!("#version 300 es\n{body}"),
        ),
        "&& true",
    );
    assert!(!essl(&["loop-and-true"], Stage::Vertex, body).contains("true"));
}

#[test]
fn a_fetch_offset_is_added_to_all_but_the_layer() {
    let prelude = "#version 150\nuniform sampler2D s; uniform sampler2DArray l; \
        uniform sampler1DArray k; uniform sampler2DRect r;
        ivec3 p; vec4 c;";
    TransformTest::new(Stage::Fragment, pre_add_fetch_offset)
        .prelude(prelude)
        .turns(
            "c = texelFetchOffset(s, p.xy, p.z, ivec2(1, 2));",
            "c = texelFetch(s, p.xy + ivec2(1, 2), p.z);",
        )
        .turns(
            "c = texelFetchOffset(l, p, 0, ivec2(1, 2));",
            "c = texelFetch(l, p + ivec3(1, 2, 0), 0);",
        )
        .turns("c = texelFetchOffset(k, p.xy, 0, 3);", "c = texelFetch(k, p.xy + ivec2(3, 0), 0);")
        .turns("c = texelFetchOffset(r, p.xy, ivec2(1));", "c = texelFetch(r, p.xy + ivec2(1));");
}

#[test]
fn logic_becomes_ternaries_that_stay_shallow() {
    test(logic_to_ternary)
        .turns("a = b && i++ > 0 || c;", "a = (b ? i++ > 0 : false) ? true : c;")
        .turns("a = a && b && c && i > 0;", "a = (a ? b : false) ? (c ? i > 0 : false) : false;")
        .keeps("a = b ^^ c;");
    let chain =
        format!("uniform bool b; void main() {{ if (b{}) discard; }}", " || b".repeat(2000));
    let once = essl(&["logic-to-ternary"], Stage::Fragment, &chain);
    assert!(!essl(&[], Stage::Fragment, &once).contains("||"));
}

#[test]
fn atan2_goes_by_quadrant_and_by_component() {
    let angle = |y: &str, x: &str| {
        format!(
            "{x} > 0.0 ? atan({y} / {x}) : {x} \
             < 0.0 ? atan({y} / {x}) + ({y} >= 0.0 ? 3.14159265 : -3.14159265)
            : sign({y}) * 1.57079633"
        )
    };
    test(atan2_by_quadrant)
        .turns(
            "x = atan(atan(y, x), y++);",
            &format!(
                "float f(float s, float t) {{ return {}; }} void main() {{ x = f(f(y, x), y++); }}",
                angle("s", "t")
            ),
        )
        .turns(
            "v.xy = atan(v.xy, w.xy);",
            &format!(
                "vec2 f(vec2 s, vec2 t) {{ return vec2({}, {}); }} \
                 void main() {{ v.xy = f(v.xy, w.xy); }}",
                angle("s.x", "t.x"),
                angle("s.y", "t.y")
            ),
        )
        .keeps("x = atan(y);");
}

#[test]
fn a_chained_store_to_a_swizzle_is_split() {
    test(split_swizzle_chain)
        .turns("v.x = w.y = x = y;", "x = y; w.y = x; v.x = w.y;")
        .turns("v.x = list[i++] += y;", "int t = i++; list[t] += y; v.x = list[t];")
        .keeps("y = (v.x = x = y) + 1.0;");
    TransformTest::new(Stage::Vertex, split_swizzle_chain)
        .prelude("#version 430\nwriteonly buffer B { float kept; }; vec2 v;")
        .turns("v.x = kept = 1.0;", "float t = kept = 1.0; v.x = t;");
}

#[test]
fn depth_and_point_size_are_clamped_at_exit_if_they_are_used() {
    test(clamp_frag_depth).keeps("x = y;").turns(
        "void main() { gl_FragDepth = x; if (a) return; x = y; }",
        "void f() { gl_FragDepth = x; if (a) return; x = y; } \
         void main() { f(); gl_FragDepth = clamp(gl_FragDepth, 0.0, 1.0); }",
    );
    on(Stage::Vertex, clamp_point_size).keeps("x = y;").turns(
        "gl_PointSize = x;",
        "gl_PointSize = x; gl_PointSize = clamp(gl_PointSize, 1.0, 1023.0);",
    );
}

#[test]
fn constructors_with_matrices_list_their_components() {
    let turns = |before: &str, signature: &str, value: &str, after: &str| {
        test(scalarize_constructors)
            .turns(before, &format!("{signature} {{ return {value}; }} void main() {{ {after} }}"));
    };
    turns("v = vec3(m);", "vec3 f(mat2 s)", "vec3(s[0].x, s[0].y, s[1].x)", "v = f(m);");
    turns("m = mat2(i++);", "mat2 f(int s)", "mat2(s, 0.0, 0.0, s)", "m = f(i++);");
    turns("m = mat2(n, v);", "mat2 f(ivec2 s, vec3 t)", "mat2(s.x, s.y, t.x, t.y)", "m = f(n, v);");
    let padded = "mat3(s[0].x, s[0].y, 0.0, s[1].x, s[1].y, 0.0, 0.0, 0.0, 1.0)";
    turns("v *= mat3(m);", "mat3 f(mat2 s)", padded, "v *= f(m);");
    test(scalarize_constructors)
        .keeps("const mat2 k = mat2(2.0); m = k * mat2(x, y, x, y); q = vec4(v, x);");
}

#[test]
fn computed_structs_are_made_by_a_function() {
    test(wrap_struct_constructors).turns(
        "void main() { struct S { float f; }; const S k = S(1.0); x = (a ? k : S(y++)).f; }",
        "struct S { float f; }; S make(float s) { return S(s); } \
         void main() { const S k = S(1.0); x = (a ? k : make(y++)).f; }",
    );
}

#[test]
fn unused_blocks_are_named_member_by_member_after_pruning() {
    let source = "#version 300 es
        layout(std140) uniform A { vec4 one; float two[2]; } many[2]; \
            layout(shared) uniform B { int three; };
        layout(packed) uniform C { int four; }; uniform D { vec4 five; };
        void main() { gl_Position = five; }";
    let mentions = "{\n    many[0].one;\n    many[0].two;\n    many[1].one;\n    many[1].two;\n    \
        three;\n    gl_Position";
    assert_holds(&essl(&["touch-unused-blocks"], Stage::Vertex, source), mentions);
}

#[test]
fn invariant_and_centroid_leave_the_varyings_of_essl_3_in_all_stages() {
    infallible(Stage::Vertex, strip_invariant_centroid)
        .keeps("invariant varying vec4 v; void main() {}");
    let vertex = "#version 300 es\ninvariant centroid out vec4 v; void main() { v = vec4(1); }";
    let fragment =
        "#version 300 es\ncentroid in highp vec4 v; out highp vec4 c; void main() { c = v; }";
    let program = translate(
        Target::Glsl,
        &["strip-invariant-centroid"],
        &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)],
    );
    assert_holds(program.text(Stage::Vertex).unwrap(), "\nout vec4 v;");
    assert_holds(program.text(Stage::Fragment).unwrap(), "\nin vec4 v;");
}

#[test]
fn unrolled_init_zeroes_without_loops() {
    let source = "uniform int i; void main() { float a[8]; gl_Position = vec4(a[i]); }";
    assert_holds(&essl(&["zero-locals"], Stage::Vertex, source), "for (");
    assert_holds(
        &essl(&["zero-locals", "unrolled-init"], Stage::Vertex, source),
        "a[6] = 0.0;\n    a[7] = 0.0;",
    );
}

#[test]
fn local_structs_have_unique_names_and_global_ones_keep_theirs() {
    let source = "struct S { float a; }; uniform S u;
        void main() { struct S { vec4 b; }; S s = S(vec4(u.a)); gl_Position = s.b; }";
    let text = essl(&[], Stage::Vertex, source);
    ["uniform S u;", "struct S_1 {", "S_1 s"]
        .into_iter()
        .for_each(|part| assert_holds(&text, part));
}

#[test]
fn an_indexed_swizzle_stays_an_l_value_with_one_index() {
    test(unswizzle_dynamic_index)
        .turns("v.zyx[i++] += x;", "v[ivec3(2, 1, 0)[i++]] += x;")
        .turns("x = modf(y, q.wzy.yx[i]);", "x = modf(y, q[ivec3(3, 2, 1)[ivec2(1, 0)[i]]]);")
        .keeps("x = v.zyx[1] + v[i];");
}

#[test]
fn the_vertex_id_gains_the_base_vertex_that_emulation_fills() {
    let source =
        "#version 300 es\n#extension GL_ANGLE_base_vertex_base_instance_shader_builtin : require
        void main() { gl_Position = vec4(gl_VertexID * gl_BaseVertex); }";
    let text = essl(&["vertex-id-plus-base"], Stage::Vertex, source);
    assert_holds(&text, "(gl_VertexID + cf_BaseVertex) * cf_BaseVertex");
    assert_eq!(text.matches("uniform").count(), 1);
}

#[test]
fn cube_gradients_are_projected_and_the_direction_is_kept() {
    let prelude = "#version 400\nuniform samplerCubeShadow cube; uniform sampler3D volume; vec4 p; \
        vec3 d, e; float c;";
    TransformTest::new(Stage::Fragment, project_cube_gradients)
        .prelude(prelude)
        .keeps("p = textureGrad(volume, d, d, e);")
        .turns(
            "c = textureGrad(cube, p++, d, e);",
            "vec3 f(vec3 P, vec3 D) {
                vec3 size = abs(P); bool isX = size.x >= max(size.y, size.z); \
                    bool isY = size.y >= size.z;
                P = isX ? P.yzx : isY ? P.xzy : P; D = isX ? D.yzx : isY ? D.xzy : D;
                vec2 g = D.xy - P.xy / P.z * D.z;
                return isX ? g.xxy : g.xyx;
            }
            void main() { vec4 t = p++; c = textureGrad(cube, t, f(t.xyz, d), f(t.xyz, e)); }",
        );
}

#[test]
fn pack_takes_a_highp_copy() {
    test(highp_pack_argument).keeps("i = int(packUnorm4x8(q));").turns(
        "void main() { mediump vec4 low = q; i = int(packUnorm4x8(low)); }",
        "uint f(highp vec4 s) { return packUnorm4x8(s); } \
         void main() { mediump vec4 low = q; i = int(f(low)); }",
    );
}

#[test]
fn only_a_lone_output_gains_a_location() {
    let test = infallible(Stage::Fragment, explicit_output_location).prelude("#version 330\n");
    test.turns("out vec4 c; void main() {}", "layout(location = 0) out vec4 c; void main() {}")
        .keeps("out vec4 c, d; void main() {}")
        .keeps("layout(location = 1) out vec4 c; void main() {}");
}

#[test]
fn narrow_outputs_are_padded_at_exit_and_reflected_as_they_were() {
    let source =
        "#version 330\nlayout(location = 0) out vec3 c; layout(location = 1) out uint u[2];
        void main() { c = vec3(1); u[1] = 2u; }";
    TransformTest::new(Stage::Fragment, widen_outputs).allow_unchecked_meaning().turns(
        source,
        "#version 330\nlayout(location = 0) out vec4 c; layout(location = 1) out uvec4 u[2]; \
         vec3 s; uint t[2];
        void main() { s = vec3(1); t[1] = 2u; c = vec4(s, 0.0); u[0] = uvec4(t[0], uvec3(0)); \
            u[1] = uvec4(t[1], uvec3(0)); }",
    );
    let outputs =
        |passes| translate(Target::Glsl, passes, &[(Stage::Fragment, source)]).reflection.outputs;
    assert_eq!(outputs(&["widen-outputs"]), outputs(&[]));
}

#[test]
fn declarations_are_capped_whether_they_are_used_or_not() {
    TransformTest::new(Stage::Vertex, cap_declarations)
        .prelude("#version 300 es\n")
        .keeps("out vec4 v[256]; uniform B { int i; } b[16]; void main() {}")
        .rejects("out vec4 v[256]; out float w; void main() {}", "at most 1024 components")
        .rejects(
            "uniform A { int i; } a[9]; uniform B { int i; } b[8]; void main() {}",
            "MaxUniformBlocks",
        );
}

#[test]
fn row_major_matrices_are_transposed_at_each_access() {
    let text = |layout: &str, ty: &str, body: &str| {
        format!(
            "#version 430\nlayout(std430) buffer B {{ {layout} {ty} m; }}; vec3 v; int i; \
             mat2x3 own; void main() {{ {body} }}"
        )
    };
    let turns = |before: &str, after: &str| {
        TransformTest::new(Stage::Vertex, row_to_column_major)
            .changes_meaning()
            .turns(&text("layout(row_major)", "mat2x3", before), &text("", "mat3x2", after));
    };
    turns("v = m[i];", "v = transpose(m)[i];");
    turns("m[i++].z += 1.0;", "int t = i++; m[2][t] += 1.0;");
    turns("m[1].zx = v.xy;", "vec3 t; vec2 r = t.zx = v.xy; m[2][1] = t.z; m[0][1] = t.x;");
    turns(
        "own = m *= 2.0;",
        "mat2x3 t = transpose(m); mat2x3 r = t *= 2.0; m = transpose(t); own = r;",
    );
    TransformTest::new(Stage::Vertex, row_to_column_major).keeps(
        "#version 430\nlayout(shared, row_major) uniform B { mat2 m; }; \
         void main() { gl_Position = vec4(m); }",
    );
}

#[test]
fn small_whole_powers_are_multiplied_out() {
    test(expand_integer_pow)
        .turns("x = pow(y++, 3.0);", "float t = y++; x = t * t * t;")
        .turns("v = pow(w, vec3(-2.0));", "vec3 t = w; v = 1.0 / (t * t);")
        .keeps("x = pow(y, 2.5) + pow(y, 9.0) + pow(2.0, y); v = pow(w, vec3(2.0, 2.0, 3.0));");
}

#[test]
fn negations_are_spelled_otherwise() {
    test(int_negate_by_not)
        .turns("i = -(-j); n = -o;", "i = ~(~j + 1) + 1; n = ~o + 1;")
        .keeps("x = -y; i = -1;");
    test(float_negate_by_subtract)
        .turns("x = -y * 2.0; v = -w;", "x = (0.0 - y) * 2.0; v = 0.0 - w;")
        .keeps("i = -j; x = -0.0;");
    test(atan_negate_by_multiply).turns("x = atan(-y, -x);", "x = atan(-y, -1.0 * x);");
    test(ldexp_negate_by_multiply).turns("x = ldexp(-y, -i);", "x = ldexp(-y, i * -1);");
    test(not_by_compare).turns("a = !(b && !c);", "a = (b && c == false) == false;");
}

#[test]
fn a_version_without_bit_operators_keeps_its_negations() {
    let source = "uniform int i; void main() { gl_Position = vec4(-i); }";
    assert_holds(&essl(&["int-negate-by-not"], Stage::Vertex, source), "vec4(-i)");
}

#[test]
fn isnan_compares_with_zero() {
    test(isnan_by_compare).turns(
        "a = isnan(x++);",
        "bool f(float s) { return s != s || !(s > 0.0) && !(s < 0.0) && s != 0.0; } \
         void main() { a = f(x++); }",
    );
}

#[test]
fn continue_reaches_the_test_of_a_former_do_loop() {
    test(do_while_to_while).turns(
        "do { if (a) continue; i++; } while (i < j);",
        "{ bool t = false; \
         while (true) { if (t) { if (!(i < j)) break; } t = true; { if (a) continue; i++; } } }",
    );
}

#[test]
fn a_do_loop_that_returns_becomes_a_while_loop() {
    test(returning_do_to_while).keeps("do { i++; } while (i < j); return;").turns(
        "do { i++; return; } while (a);",
        "{ bool t = false; while (true) { if (t) { if (!a) break; } t = true; { i++; return; } } }",
    );
}

#[test]
fn the_point_size_starts_at_zero_in_vertex_shaders() {
    on(Stage::Vertex, zero_point_size).turns("x = y;", "gl_PointSize = 0.0; x = y;");
    test(zero_point_size).keeps("x = y;");
}

#[test]
fn casts_to_bool_compare_with_zero() {
    test(explicit_bool_casts).turns("a = bool(x);", "a = bool(x != 0.0);").turns(
        "a = any(bvec4(n, b, m));",
        "a = any(bvec4(notEqual(n, ivec2(0)), b, notEqual(vec4(m), vec4(0))));",
    );
}

#[test]
fn nested_constant_powers_go_through_exp2() {
    test(pow_by_exp2)
        .turns("x = pow(pow(y, 2.5), 0.5);", "x = exp2(0.5 * log2(exp2(2.5 * log2(y))));")
        .keeps("x = pow(2.0, y);");
}

#[test]
fn scalars_are_splatted_for_vectors_and_never_for_matrices() {
    test(splat_scalar_operands)
        .turns("v = x / w * y++; v -= x;", "v = vec3(x) / w * vec3(y++); v -= vec3(x);")
        .keeps("m = m * x; m += x; v.xy *= m; n *= i;");
}

#[test]
fn loops_over_samplers_are_unrolled_within_bounds() {
    let prelude =
        "precision highp float; uniform sampler2D s[4]; uniform float w[2]; vec2 p; vec4 c;";
    let mut limits = Limits::default();
    limits[Limit::MaxGeneratedNodes] = 1000;
    TransformTest::new(Stage::Fragment, unroll_sampler_loops)
        .options(Options { limits: Some(limits), ..Options::default() })
        .prelude(prelude)
        .turns(
            "for (int i = 0; i < 2; i++) for (int j = 1; j >= 0; j--) c += texture2D(s[i * 2 + j], \
             p);",
            "{ { c += texture2D(s[1], p); c += texture2D(s[0], p); }
            { c += texture2D(s[3], p); c += texture2D(s[2], p); } }",
        )
        .turns(
            "for (int i = 3; i < 5; i++) { if (i > 3) break; c += texture2D(s[i], p); }",
            "{ bool t = false;
            if (!t) for (int i = 3; i == 3; \
                i++) { if (i > 3) { t = true; break; } c += texture2D(s[3], p); }
            if (!t) for (int i = 4; i == 4; \
                i++) { if (i > 3) { t = true; break; } c += texture2D(s[3], p); } }",
        )
        .keeps("for (int i = 0; i < 2; i++) c += texture2D(s[0], p) * w[i];")
        .rejects("for (int i = 0; i < 1; i += 0) c += texture2D(s[i], p);", "too much code");
}

#[test]
fn matrices_are_compared_in_temporaries_and_only_if_reached() {
    test(compare_matrices_via_temps).keeps("a = v == w;").turns(
        "a = b && m != m * x;",
        "bool t = b; if (t) { highp mat2 l = m; highp mat2 r = m * x; t = l != r; } a = t;",
    );
}

const FETCH: &str = "#version 300 es\n#extension GL_EXT_shader_framebuffer_fetch : \
    require\nprecision highp float; bool b;";

#[test]
fn a_fetched_colour_is_worked_on_in_a_copy() {
    TransformTest::new(Stage::Fragment, fetch_through_local)
        .prelude(FETCH)
        .allow_unchecked_meaning()
        .turns(
            "inout vec4 c; void main() { c.x = 1.0; if (b) return; c *= c; }",
            "inout vec4 c; vec4 t; void f() { t = c; t.x = 1.0; if (b) return; t *= t; } \
             void main() { f(); c = t; }",
        );
}

#[test]
fn only_a_colour_that_is_wholly_overwritten_and_never_read_is_demoted() {
    infallible(Stage::Fragment, demote_unread_inout)
        .prelude(FETCH)
        .turns(
            "inout vec4 c; void main() { c.rgb = vec3(1); c[3] = 0.5; }",
            "out vec4 c; void main() { c.rgb = vec3(1); c[3] = 0.5; }",
        )
        .keeps("inout vec4 c; void main() { c.rgb = vec3(1); }")
        .keeps("inout vec4 c[2]; void main() { c[1] = vec4(1); }")
        .keeps("inout vec4 c; void main() { if (b) return; c = vec4(1); }")
        .keeps("inout vec4 c; void main() { c = c.abgr; }");
}

#[test]
fn integers_are_highp_in_every_stage() {
    let shared = "struct S { lowp ivec2 n; mediump float f; }; uniform S s; uniform mediump int i;";
    let vertex = format!("{shared} void main() {{ gl_Position = vec4(s.n, i, 1); }}");
    let fragment = format!(
        "{shared} int f(int k) {{ return k * i; }} void main() {{ gl_FragColor = vec4(f(s.n.x)); }}"
    );
    let program = translate(
        Target::Essl,
        &["widen-mediump-int"],
        &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)],
    );
    assert_holds(program.text(Stage::Fragment).unwrap(), "precision highp int;");
    for output in &program.outputs {
        let text = output.code.as_str().unwrap();
        assert!(
            !text.contains("mediump int")
                && !text.contains("lowp")
                && text.contains("mediump float f;"),
            "{text}"
        );
    }
}

#[test]
fn and_of_vectors_goes_by_component() {
    test(scalarize_vector_and).keeps("i &= j & 3;").turns(
        "void main() { ivec2 all[2]; all[i++] &= j; }",
        "ivec2 f(ivec2 s, int t) { return ivec2(s.x & t, s.y & t); }
        void main() { ivec2 all[2]; int t = i++; all[t] = f(all[t], j); }",
    );
}

const STRUCTS: &str = "#version 300 es\nprecision highp float;
    struct S { float a; mediump vec2 b; }; struct Outer { S s; bool c; }; uniform S u[2]; \
        float x; int i;";

#[test]
fn struct_variables_parameters_and_results_become_their_leaves() {
    TransformTest::new(Stage::Fragment, explode_structs)
        .prelude(STRUCTS)
        .turns(
            "S f(inout S s) { s.a++; return s; } \
             void main() { Outer o = Outer(u[i++], true); x = f(o.s).a; }",
            "void f(inout float a, inout mediump vec2 b, out float ra, out mediump vec2 rb) { a++; \
             { ra = a; rb = b; return; } }
            void main() {
                int t = i++; float a = u[t].a; mediump vec2 b = u[t].b; bool c = true;
                float ra; mediump vec2 rb; f(a, b, ra, rb); x = ra;
            }",
        )
        .turns(
            "S s; s = S(s.b.x, vec2(s.a)); if (s != u[0]) discard;",
            "float a; mediump vec2 b; { float ta = b.x; mediump vec2 tb = vec2(a); a = ta; b = tb; }
            if (a != u[0].a || b != u[0].b) discard;",
        )
        .keeps("struct Low { mediump float a; }; Low low = Low(x); x = low.a + u[i].a;");
    TransformTest::new(Stage::Vertex, explode_structs)
        .prelude(STRUCTS)
        .keeps("S s = u[0]; x = s.a;");
}

/// The interpreter is the judge, since drivers do not evaluate such code from left to right
/// themselves.
#[test]
fn exploded_structs_keep_the_order_of_their_effects() {
    let globals = "struct Pair { float a, b; }; \
        struct Box { Pair pair; int list[2]; Pair more[2]; };
        const Pair FIRST = Pair(1.0, 2.0); Pair global = FIRST;
        Pair bump(inout Pair pair) { pair.a += 1.0; \
            if (pair.a > 2.0) return global = Pair(pair.b, global.a); return pair; }
        float mixed(Pair x, float y, Pair z) { return x.a + 10.0 * y + 100.0 * z.a; }
        float mixed(float x, float y, float z, float w, float v) { return -x; }
        void fill(out Box box, float x) { \
            box = Box(Pair(x, 3.0), int[](1, 0), Pair[](global, FIRST)); }";
    let main = "Pair s = Pair(p.x, p.y), all[2]; Box box; fill(box, p.y); int k = 0;
        s = Pair(s.b, s.a); all[k++] = s; all[k] = i > 7 ? bump(s) : (k--, box.more[k]);
        c.x = mixed(s, bump(s).b, bump(all[k++ % 2])) + mixed(p.x, 0.0, 0.0, 0.0, 0.0);
        for (Pair t = box.pair; t != FIRST && t.a < 3.0; \
            t = Pair(t.a + 1.0, t.b)) c.y = t.a + float(k);
        box.pair = box.more[box.list[i % 2]]; Box other = box; other.list[0] = i % 2;
        c.z = float(other == box) + 2.0 * float(s == bump(s)) + 4.0 * box.pair.b;
        c.w = (global = all[1] = bump(global)).b + all[0].a + all[1].a;";
    let source = format!(
        "#version 300 es\nprecision highp float; in vec2 p; flat in int n; out vec4 c; {globals}
        void main() {{ int i = n & 15; {main} }}"
    );
    for pass in ["explode-structs", "wrap-struct-constructors"] {
        let text = essl(&[pass], Stage::Fragment, &source);
        assert_eq!(text.contains("Pair s ="), pass != "explode-structs", "{text}");
    }
}

#[test]
fn a_switch_with_one_body_becomes_a_loop_that_passes_continue_on() {
    test(one_body_switch_to_loop)
        .turns(
            "switch (i++) { case 1: default: if (a) break; x = y; }",
            "{ i++; do { if (a) break; x = y; } while (false); }",
        )
        .turns(
            "while (a) { switch (i) { default: if (b) continue; } x = y; }",
            "while (a) { { bool t = false; do { if (b) { t = true; break; } } while (false); \
             if (t) continue; } x = y; }",
        )
        .turns(
            "for (; i < 2; i++) switch (i) { default: switch (i) { case 0: continue; } x++; }",
            "for (; i < 2; i++) { { bool t = false; do { \
             { bool u = false; switch (i) { case 0: u = true; break; } \
             if (u) { t = true; break; } } x++; } while (false); if (t) continue; } }",
        )
        .keeps("switch (i) { case 1: x = y; } switch (i) { default: x = y; case 1: y = x; }");
}

#[test]
fn pack_functions_are_our_own_under_other_names() {
    TransformTest::new(Stage::Fragment, |shader| own_pack_helpers(shader, Version::es(310)))
        .prelude(PRELUDE)
        .turns(
            "v.xy = unpackUnorm2x16(uint(i));",
            "vec2 f(uint p) { return vec2(p & 0xffffu, p >> 16) / 65535.0; } \
             void main() { v.xy = f(uint(i)); }",
        );
    let source = "#version 300 es\nin vec2 v; \
        void main() { gl_Position.xy = unpackHalf2x16(packHalf2x16(v)); }";
    assert_holds(
        &essl(&["own-pack-helpers"], Stage::Vertex, source),
        "cf_unpackHalf2x16(cf_packHalf2x16(v))",
    );
}

/// The rows of the manual start with passes that exist, and those that it says keep the meaning are
/// not marked otherwise.
#[test]
fn the_manual_names_each_pass_rightly() {
    let manual = include_str!("../../docs/rewriting/passes.md");
    let translator = Translator::new(Options::default()).unwrap();
    let passes_in = |text: &'static str| {
        let names = text.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
        names
            .filter(|name| name.contains('-'))
            .map(|name| translator.passes().find(|it| it.0.name == name).expect(name).0)
    };
    assert!(passes_in(manual).count() > 50);
    let keeping = manual
        .split("that preserve behaviour")
        .nth(1)
        .and_then(|rest| rest.split("that change behaviour").next());
    passes_in(keeping.unwrap())
        .for_each(|pass| assert_eq!(pass.change_of_meaning, None, "{}", pass.name));
}

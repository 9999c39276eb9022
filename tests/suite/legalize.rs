//! The passes that rewrite what WGSL, HLSL or MSL lacks.

use chamfer::dialect::StageSet;
use chamfer::testing::TransformTest;
use chamfer::transforms::legalize::*;
use chamfer::tree::{Builtin, LayoutKey, Shader};
use chamfer::{Api, Options, Stage};

const VALUES: &str =
    "#version 450\nlayout(location = 0) in vec4 v; layout(location = 1) flat in int n;
    layout(location = 0) out vec4 c;";

fn test<'a>(
    pass: impl Fn(&mut Shader) -> chamfer::diagnostic::Result<()> + 'a,
) -> TransformTest<'a> {
    let options = Options { api: Some(Api::Vulkan), ..Options::default() };
    TransformTest::new(Stage::Fragment, pass).options(options).prelude(VALUES)
}

fn in_compute<'a>(
    pass: impl Fn(&mut Shader) -> chamfer::diagnostic::Result<()> + 'a,
) -> TransformTest<'a> {
    let options = Options { api: Some(Api::Vulkan), ..Options::default() };
    TransformTest::new(Stage::Compute, pass)
        .options(options)
        .prelude("#version 450\nlayout(local_size_x = 4) in;")
}

#[test]
fn missing_stages_and_references_are_rejected() {
    let only = |stage| {
        move |it: &mut Shader| reject_missing_features(it, "X", StageSet::of(&[stage]), false)
    };
    test(only(Stage::Vertex)).rejects("c = v;", "X has no fragment shaders");
    test(only(Stage::Fragment)).keeps("c = v;");
    test(only(Stage::Fragment))
        .prelude("#version 450\n#extension GL_EXT_buffer_reference : require")
        .rejects(
            "layout(buffer_reference) buffer R { int x; }; layout(binding = 0) uniform U { R r; };
        void main() { r.x = 1; }",
            "X has no buffer references",
        );
}

#[test]
fn subpass_inputs_are_fetched() {
    // No source can leave the index on a texture.
    let fetch = |shader: &mut Shader| {
        for id in shader.variable_ids() {
            shader[id].layout.remove(LayoutKey::InputAttachmentIndex);
        }
        fetch_subpass_inputs(shader, false)
    };
    test(fetch).changes_meaning().turns(
        "layout(input_attachment_index = 0, binding = 0) uniform subpassInput a;
        void main() { c = subpassLoad(a); }",
        "#extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D a;
        void main() { c = texelFetch(a, ivec2(gl_FragCoord.xy), 0); }",
    );
}

#[test]
fn shadow_maps_are_read_at_level_zero() {
    let with = |body| {
        format!(
            "layout(binding = 0) uniform sampler2DShadow s; layout(binding = 1) uniform sampler2D t;
            void main() {{ {body} }}"
        )
    };
    test(shadow_level_zero)
        .changes_meaning()
        .turns(
            &with("c.x = textureGrad(s, v.xyz, v.xy, v.zw) + textureLod(s, v.xyz, v.w);"),
            &with("c.x = textureGrad(s, v.xyz, vec2(0), vec2(0)) + textureLod(s, v.xyz, 0.0);"),
        )
        .keeps(&with("c = textureLod(t, v.xy, v.w);"));
}

#[test]
fn lookups_get_operands_that_can_be_taken_apart() {
    let with =
        |body| format!("layout(binding = 0) uniform sampler2DArray s; void main() {{ {body} }}");
    test(|shader| spell_out_lookups(shader, false))
        .turns(
            &with("c = texture(s, v.xyz + 1.0);"),
            &with("vec3 t = v.xyz + 1.0; c = texture(s, t);"),
        )
        .keeps(&with("c = texture(s, vec3(v.xy + 1.0, 2));"));
}

#[test]
fn an_array_of_one_resource_becomes_that_resource() {
    test(split_resources).changes_meaning().turns(
        "layout(binding = 0, r32f) uniform image2D a[1];
        void main() { c = imageLoad(a[0], ivec2(v)); }",
        "layout(binding = 0, r32f) uniform image2D a; void main() { c = imageLoad(a, ivec2(v)); }",
    );
}

#[test]
fn a_point_is_one_pixel() {
    test(points_as_pixels).changes_meaning().turns("c.xy = gl_PointCoord;", "c.xy = vec2(0.5);");
}

#[test]
fn each_location_gets_a_variable() {
    test(flatten_varyings).changes_meaning().turns(
        "layout(location = 2) in mat2 m; void main() { c.xy = m[n]; }",
        "layout(location = 2) in vec2 m_0; layout(location = 3) in vec2 m_1; mat2 m;
        void main() { m[0] = m_0; m[1] = m_1; c.xy = m[n]; }",
    );
}

#[test]
fn a_constant_that_sizes_an_array_is_frozen() {
    let freeze = |shader: &mut Shader| {
        freeze_constants(shader, Specializable::SharedArrays);
        Ok(())
    };
    in_compute(freeze)
        .keeps(
            "layout(constant_id = 0) const int N = 2; shared int a[N]; void main() { a[0] = N; }",
        )
        .turns(
            "layout(constant_id = 0) const int N = 2; void main() { int a[N]; a[0] = 1; }",
            "const int N = 2; void main() { int a[N]; a[0] = 1; }",
        );
}

#[test]
fn missing_builtins_are_defined() {
    test(|shader| define_missing_builtins(shader, &[Builtin::Mod]))
        .turns(
            "c = mod(v, v.wzyx);",
            "vec4 f(vec4 x, vec4 y) { return x - y * floor(x / y); }
            void main() { c = f(v, v.wzyx); }",
        )
        .keeps("c.x = dot(v, v);");
}

#[test]
fn matrices_are_worked_on_by_columns() {
    test(spell_out_matrices)
        .turns(
            "mat2 m = mat2(v.xy, v.zw); m += v.x; c.xy = m[1];",
            "mat2 add(mat2 m, float x) { return mat2(m[0] + x, m[1] + x); }
            void main() { mat2 m = mat2(v.xy, v.zw); m = add(m, v.x); c.xy = m[1]; }",
        )
        .keeps("mat2 m = mat2(v.xy, v.zw); c.xy = (m * m + m)[1];")
        .keeps("mat3 m = mat3(v.xyz, v.yzw, v.zwx); c.xy = mat2(m)[n];");
}

#[test]
fn uniform_matrices_have_one_order() {
    let stored = "layout(row_major, binding = 1) buffer S { mat2x3 s; };";
    test(transpose_uniforms).changes_meaning().turns(
        &format!(
            "layout(row_major) uniform B {{ mat2x3 m; }}; {stored}
            void main() {{ c.xyz = (m + s) * v.xy; }}"
        ),
        &format!(
            "uniform B {{ mat3x2 m; }}; {stored}
            void main() {{ c.xyz = (transpose(m) + s) * v.xy; }}"
        ),
    );
}

#[test]
fn aggregates_are_compared_part_by_part() {
    test(spell_out_equality)
        .turns(
            "struct S { int i; vec4 f; }; void main() { if (S(n, v) != S(1, c = v)) c.x++; }",
            "struct S { int i; vec4 f; };
            bool same(S a, S b) {
                if (!(a.i == b.i)) return false; if (!(a.f == b.f)) return false; return true;
            }
            void main() { if (!same(S(n, v), S(1, c = v))) c.x++; }",
        )
        .keeps("c = vec4(v == v.wzyx);");
}

#[test]
fn a_conditional_with_effects_becomes_a_branch() {
    test(|shader| conditionals_to_branches(shader, Conditionals::Eager))
        .turns(
            "c = v; c.x = n > 0 ? c.y++ : n < 0 ? c.z++ : 1.0;",
            "c = v; float t; if (n > 0) t = c.y++; else if (n < 0) t = c.z++;
            else t = 1.0; c.x = t;",
        )
        .keeps("c = n > 0 ? v * 2.0 : v;");
}

#[test]
fn only_whole_locals_are_passed_by_pointer() {
    let with = |body| {
        format!("void f(inout float a, out float b) {{ b = a++; }} void main() {{ {body} }}")
    };
    test(copy_arguments)
        .turns(
            &with("c = v; float y; f(c.x, y);"),
            &with("c = v; float y; float t = c.x; f(t, y); c.x = t;"),
        )
        .keeps(&with("float x = v.x, y; f(x, y); c.x = y;"));
}

#[test]
fn a_parameter_that_is_written_gets_a_copy() {
    test(copy_written_parameters).turns(
        "float g(float a) { return ++a; } void main() { c.x = g(v.x); }",
        "float g(float t) { float a = t; return ++a; } void main() { c.x = g(v.x); }",
    );
}

#[test]
fn effects_become_statements() {
    test(effects_to_statements)
        .turns("float x; c.x = x = v.x;", "float x; x = v.x; c.x = x;")
        .turns("int i = n; c.x = i++;", "int i = n; int t = i; i++; c.x = t;")
        .keeps("for (int i = 0; i < 2; i++, c = v) {}");
}

#[test]
fn a_block_is_stored_in_types_that_have_its_layout() {
    test(|shader| keep_memory_layout(shader, NativeLayout::Wgsl, 0))
        .changes_meaning()
        .turns(
            "layout(std140, binding = 0) uniform U { float a[2]; bvec4 on; } u;
            void main() { if (any(u.on)) c.x = u.a[n]; }",
            "layout(std140, binding = 0) uniform U { vec4 a[2]; uvec4 on; } u;
            void main() { if (any(bvec4(u.on))) c.x = u.a[n].x; }",
        )
        .keeps(
            "layout(binding = 0) buffer B { layout(offset = 0) float a[]; } b;
            void main() { c.x = b.a[n]; }",
        );
}

#[test]
fn stores_to_swizzles_are_split() {
    test(|shader| split_swizzle_stores(shader, SwizzleStores::All))
        .turns("c = v; c.xyz *= 2.0;", "c = v; c = vec4(c.xyz * 2.0, c.w);")
        .turns("c.zx = v.xy;", "vec2 t = v.xy; c.z = t.x; c.x = t.y;")
        .turns("c = v; c.zywx.zyxw.xz.st = v.xy;", "c = v; vec2 t = v.xy; c.w = t.x; c.z = t.y;")
        .keeps("c.x = v.y;");
}

#[test]
fn a_discarded_invocation_leaves_loops() {
    test(leave_loops_after_discard)
        .turns(
            "c = v; if (n < 0) discard; while (c.x < 1.0) c.x++;",
            "bool gone = false; void main() {
                c = v; if (n < 0) { gone = true; discard; }
                while (c.x < 1.0) { if (gone) break; c.x++; }
            }",
        )
        .keeps("if (n < 0) discard; for (int i = 0; i < 4; i++) c[i] = v.x;");
}

#[test]
fn cases_become_independent() {
    test(remove_fall_through)
        .turns(
            "c = v; switch (n) { case 0: c.x++; case 1: c.y++; case 2: c.z++; break;
            default: c.w++; }",
            "c = v; switch (n) {
                case 0: c.x++; c.y++; c.z++; break; case 1: c.y++; c.z++; break;
                case 2: c.z++; break; default: c.w++; break;
            }",
        )
        .keeps("switch (n) { case 0: case 1: c = v; break; default: c = -v; }");
}

#[test]
fn a_deep_expression_is_cut() {
    let sines = |count, inside| format!("{}{inside}{}", "sin(".repeat(count), ")".repeat(count));
    test(split_deep_expressions)
        .turns(
            &format!("c = {};", sines(30, "v")),
            &format!("vec4 t = {}; c = {};", sines(24, "v"), sines(6, "t")),
        )
        .keeps(&format!("c = {} {};", sines(10, "v"), " + v".repeat(90)));
}

#[test]
fn a_long_chain_of_branches_is_cut() {
    let chain = |count| {
        let arms = Vec::from_iter((0..count).map(|at| format!("if (n == {at}) c.x = {at};")));
        arms.join(" else ")
    };
    let flagged = String::from_iter((0..16).map(|at| format!("if (n == {at}) c.x = {at}; else ")));
    test(split_long_chains).keeps(&chain(16)).turns(
        &chain(17),
        &format!(
            "bool more = false; {flagged} more = true; if (more) {{ more = false;
        if (n == 16) c.x = 16; }}"
        ),
    );
}

#[test]
fn what_a_barrier_depends_on_is_handed_down() {
    in_compute(make_barriers_uniform)
        .turns(
            "int n; void f() { if (n > 0) barrier(); } void main() { n = 1; f(); }",
            "void f(int n) { if (n > 0) barrier(); } void main() { int n; n = 1; f(n); }",
        )
        .keeps("if (gl_WorkGroupID.x > 0u) barrier();")
        .rejects("if (gl_LocalInvocationIndex > 0u) barrier();", "needs a proof");
}

#[test]
fn risky_constants_are_hidden() {
    let constant = "layout(constant_id = 0) const int N = 1;";
    test(hide_constants)
        .turns(
            &format!("{constant} void main() {{ c.x = n / N; }}"),
            &format!("{constant} int id(int x) {{ return x; }} void main() {{ c.x = n / id(N); }}"),
        )
        .keeps("c.x = n / 2;");
}

#[test]
fn a_computed_index_chooses_a_resource() {
    // `assign-bindings` marks the arrays whose elements are bound one by one.
    let choose = |shader: &mut Shader| {
        let (array, _) = shader.globals().find(|&(id, _)| shader[id].ty.is_array()).unwrap();
        shader[array].layout.set(LayoutKey::ElementBinding, 1);
        let chosen = choose_split_resources(shader);
        shader[array].layout.remove(LayoutKey::ElementBinding);
        chosen
    };
    let with =
        |body| format!("layout(binding = 0) uniform sampler2D s[2]; void main() {{ {body} }}");
    test(choose)
        .turns(
            &with("c = texture(s[n & 1], v.xy);"),
            &with(
                "int index = n & 1; int i = index; vec4 t;
                switch (i) {
                    case 0: t = texture(s[0], v.xy); break; default: t = texture(s[1], v.xy); break;
                }
                c = t;",
            ),
        )
        .keeps(&with("c = texture(s[1], v.xy);"));
}

const COUNT: &str = "int count = 0; bool next() { return ++count > 1; }";

#[test]
fn a_short_circuit_with_effects_becomes_a_branch() {
    test(unfold_short_circuits).keeps("c.x = float(n > 0 && v.x > 0.0);").turns(
        &format!("{COUNT} void main() {{ c.x = float(n > 0 && next()); }}"),
        &format!("{COUNT} void main() {{ bool t = n > 0; if (t) t = next(); c.x = float(t); }}"),
    );
}

#[test]
fn a_store_to_a_computed_component_becomes_a_switch() {
    test(choose_stored_components).keeps("vec2 a = v.xy; c.x = a[n & 1];").turns(
        "vec2 a = v.xy; a[n & 1] = 1.0; c.xy = a;",
        "vec2 a = v.xy; int t = n & 1; int i = t; float r;
        switch (i) { case 0: r = a[0] = 1.0; break; default: r = a[1] = 1.0; } c.xy = a;",
    );
}

#[test]
fn a_continue_follows_its_switch() {
    test(continue_after_switches).turns(
        "c = v; for (int i = 0; i < 3; i++) { switch (i) { case 1: continue; } c.x++; }",
        "c = v; for (int i = 0; i < 3; i++) {
            { bool t = false; switch (i) { case 1: t = true; break; } if (t) continue; } c.x++;
        }",
    );
}

#[test]
fn a_lone_case_gets_a_default() {
    test(add_default_labels)
        .turns(
            "c = v; switch (n & 3) { case 1: c.x++; }",
            "c = v; switch (n & 3) { case 1: c.x++; break; default: break; }",
        )
        .keeps("c = v; switch (n & 3) { case 1: c.x++; case 2: c.y++; }");
}

#[test]
fn an_exchanged_negation_flips_the_sign_bit() {
    const MINUS: &str = "uintBitsToFloat(floatBitsToUint(v.x) ^ 0x80000000u)";
    test(negate_by_sign_bit)
        .keeps("c = vec4(n > 0 ? -v.x : v.y, n > 0 ? v.z : -v.x, 0, 0);")
        .turns(
            "c = vec4(n > 0 ? -v.x : v.y, n > 0 ? v.y : -v.x, 0, 0);",
            &format!("c = vec4(n > 0 ? {MINUS} : v.y, n > 0 ? v.y : {MINUS}, 0, 0);"),
        );
}

#[test]
fn an_indexed_copy_of_inputs_is_detached() {
    test(detach_input_arrays).keeps("vec4 a[2]; a[0] = v; a[1] = v; c = a[1];").turns(
        "vec4 a[2]; a[0] = v; a[1] = v; c = a[n & 1];",
        "vec4 a[2]; a[0] = max(v, v); a[1] = v; c = a[n & 1];",
    );
}

#[test]
fn only_a_plainly_endless_loop_is_bounded() {
    test(bound_endless_loops).keeps("c = v; while (true) { if (++c.x > 9.0) break; }").turns(
        "c = v; if (n != n) { for (;;) c.x++; }",
        "c = v; if (n != n) {
            { uint t = 0u; for (;;) { t++; if (t == 0xFFFFFFFFu) break; c.x++; } }
        }",
    );
}

#[test]
fn an_array_is_returned_by_a_parameter() {
    test(return_arrays_by_parameter).turns(
        "float[2] f() { return float[](v.x, v.y); } void main() { c.x = f()[1]; }",
        "void f(out float result[2]) { { result = float[](v.x, v.y); return; } }
        void main() { float t[2]; f(t); c.x = t[1]; }",
    );
}

#[test]
fn a_constructed_struct_gets_a_name() {
    const S: &str = "struct S { float a; }; float f(S s) { return s.a; }";
    test(name_aggregates).keeps("float a[2] = float[](v.x, v.y); c.x = a[1];").turns(
        &format!("{S} void main() {{ c.x = f(S(v.x)); }}"),
        &format!("{S} void main() {{ S t = S(v.x); c.x = f(t); }}"),
    );
}

#[test]
fn a_call_with_effects_goes_before_later_operands() {
    test(order_operands).turns(
        &format!("{COUNT} void main() {{ c.x = float(int(next()) + count); }}"),
        &format!("{COUNT} void main() {{ bool t = next(); c.x = float(int(t) + count); }}"),
    );
}

#[test]
fn the_result_of_an_atomic_function_gets_a_name() {
    const BUFFER: &str = "layout(binding = 0) buffer B { int a, b; };";
    in_compute(|it| name_atomic_results(it, true))
        .allow_unchecked_meaning()
        .keeps(&format!("{BUFFER} void main() {{ atomicAdd(a, 1); }}"))
        .turns(
            &format!("{BUFFER} void main() {{ b = atomicAdd(a, 1); }}"),
            &format!("{BUFFER} void main() {{ int t = atomicAdd(a, 1); b = t; }}"),
        );
}

#[test]
fn a_patch_that_stores_to_a_buffer_is_not_serialized() {
    TransformTest::new(Stage::TessControl, serialize_patch)
        .prelude("#version 450\nlayout(vertices = 3) out;")
        .rejects(
            "layout(binding = 0) buffer B { int a; }; void main() { a++; }",
            "stores to a buffer",
        );
}

#[test]
fn a_stored_element_of_a_swizzle_is_one_of_the_vector() {
    test(merge_stored_swizzles)
        .keeps("c = vec4(v.zy[n & 1]);")
        .turns("c = v; c.zy[0] = 1.0;", "c = v; c[2] = 1.0;")
        .turns("c = v; c.zy--;", "c = v; c.zy -= 1.0;");
}

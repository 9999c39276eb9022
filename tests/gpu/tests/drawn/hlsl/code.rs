//! Expressions, statements and built-ins.

use chamfer::{Options, Stage, Target};
use chamfer_gpu::hlsl;

use super::{BOTH, compute, for_model, fragment, program};

/// DXC gets a sample, or with `EVERY_BUILTIN` set, all of them.
#[test]
fn the_builtin_functions_compile_or_are_refused_in_our_words() {
    let written = chamfer_programs::translate_each_builtin(Target::Hlsl).unwrap();
    assert!(written.len() > 2000, "{}", written.len());
    let step = if std::env::var_os("EVERY_BUILTIN").is_some() { 1 } else { 11 };
    let complaints = written.iter().step_by(step).filter_map(|it| hlsl::compile_program(it).err());
    let complaints = Vec::from_iter(complaints);
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn each_compiler_has_its_own_way_to_select() {
    let text = "void main() { color = mix(v, -v, lessThan(v, vec4(0))); }";
    fragment(None, text).has(&["select("]);
    fragment(Some(50), text).has(&[" ? "]).lacks("select(");
}

#[test]
fn the_model_rises_with_what_the_shader_needs() {
    let text = "#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
        void main() { color = vec4(int16_t(v.x)); }";
    let outcome = fragment(None, text);
    assert_eq!(outcome.has(&["int16_t("]).translation().reflection.target_version, Some(62));
    fragment(Some(60), text)
        .is_refused("from shader model 6.2 on")
        .is_refused("--target-version 62");
}

#[test]
fn a_guarded_read_stays_guarded() {
    let text = "void main() { n[0] = n.length() > 1000 ? n[1000] : 0; }";
    compute(None, text).has(&["> 1000 ? asint(numbers.Load(4000u))"]);
}

#[test]
fn hints_and_precise_are_kept() {
    let text = "#extension GL_EXT_control_flow_attributes : require
        void main() {
            precise float x = v.x * v.y + v.z;
            [[unroll]] for (int i = 0; i < 4; i++) [[branch]] if (x < v[i]) x *= 2.0;
            [[loop]] while (x < v.w) [[flatten]] if (x > 0.0) x *= 2.0; else x++;
            color = vec4(x);
        }";
    for model in BOTH {
        fragment(model, text).has(&[
            "precise float x",
            "[unroll]",
            "[branch]",
            "[loop]",
            "[flatten]",
        ]);
    }
}

#[test]
fn an_endless_loop_compiles() {
    for model in BOTH {
        compute(model, "void main() { for (;;) n[0]++; }").has(&["break;"]);
        let text = "layout(constant_id = 0) const int STEP = 0;
            void main() { for (int i = 0; i < 9; i += STEP) n[i]++; }";
        compute(model, text).has(&["break;"]);
        compute(model, "void main() { int i = 0; while (i < 9) n[0]++; }").has(&["break;"]);
    }
}

#[test]
fn a_work_group_takes_derivatives_if_its_quads_are_those_of_direct3d() {
    let with = |layout: &str| {
        let text = format!(
            "#extension GL_KHR_compute_shader_derivatives : require
            layout({layout}) in; layout(binding = 0) buffer B {{ float f[]; }};
            void main() {{ f[0] = dFdx(f[gl_LocalInvocationIndex]); }}"
        );
        program(for_model(None), &[(Stage::Compute, &text)])
    };
    with("derivative_group_quadsKHR, local_size_x = 4, local_size_y = 2").has(&["6.6", "ddx("]);
    with("derivative_group_linearKHR, local_size_x = 8").has(&["ddx("]);
    with("derivative_group_linearKHR, local_size_x = 4, local_size_y = 2")
        .is_refused("several rows");
}

#[test]
fn an_offset_may_be_computed_and_an_invocation_terminated() {
    let text = "#extension GL_EXT_texture_offset_non_const : require
        #extension GL_EXT_terminate_invocation : require
        layout(binding = 7) uniform sampler2D picture;
        void main() {
            if (v.z < 0) terminateInvocation;
            color = textureOffset(picture, v.xy, ivec2(v.zw));
        }";
    fragment(None, text).has(&["6.7", "discard;"]);
    fragment(Some(66), text).is_refused("from shader model 6.7 on");
}

#[test]
fn hardening_bounds_loops_and_indices() {
    let text = "void main() { int a[4]; while (n[0] > 0) n[0] -= a[n[1]]++; }";
    for model in BOTH {
        compute(model, text).lacks("clamp").lacks("break");
        let text = format!("layout(binding = 0) buffer B {{ int n[]; }}; {text}");
        program(Options { harden: true, ..for_model(model) }, &[(Stage::Compute, &text)])
            .has(&["break;", "clamp("]);
    }
}

#[test]
fn a_sample_has_a_position() {
    for model in BOTH {
        fragment(model, "void main() { color = vec4(gl_SamplePosition, gl_SampleID, 0); }")
            .has(&["GetRenderTargetSamplePosition(cf_2SampleID) + 0.5f"]);
    }
}

#[test]
fn an_input_is_interpolated_again_in_any_function() {
    let text = "vec4 f() { return interpolateAtSample(v, 1) + interpolateAtOffset(v, vec2(0.5)); }
        void main() { color = f() + interpolateAtCentroid(v); }";
    for model in BOTH {
        fragment(model, text).has(&["AtSample(", "Snapped(", "Centroid("]);
    }
    let text = "#extension GL_EXT_fragment_shader_barycentric : require
        layout(location = 1) pervertexEXT in vec4 corners[];
        vec4 f() { return corners[2] * gl_BaryCoordEXT.z; } void main() { color = f(); }";
    fragment(None, text).has(&["GetAttributeAtVertex("]);
}

#[test]
fn a_sparse_lookup_has_a_status() {
    let text = "#extension GL_ARB_sparse_texture2 : require
        layout(binding = 0) uniform sampler2D map; layout(binding = 1) uniform samplerCube sky;
        void main() {
            vec4 a, b, c;
            bool has_a = sparseTexelsResidentARB(sparseTextureARB(map, v.xy, a));
            bool has_b = sparseTexelsResidentARB(sparseTextureLodARB(sky, v.xyz, 1.0, b));
            bool has_c = sparseTexelsResidentARB(sparseTexelFetchARB(map, ivec2(v), 0, c));
            color = has_a && has_b && has_c ? a + b + c : v;
        }";
    for model in BOTH {
        fragment(model, text).has(&["CheckAccessFullyMapped(", "cf_2status)"]);
    }
}

#[test]
fn a_ray_query_needs_model_6_5() {
    let text = "#extension GL_EXT_ray_query : require
        layout(binding = 1) uniform accelerationStructureEXT world;
        void main() {
            rayQueryEXT query;
            rayQueryInitializeEXT(query, world, 0u, 0xffu, vec3(0), 0.0, vec3(1), 9.0);
            while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query);
            n[0] = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
        }";
    compute(None, text).has(&["6.5", "TraceRayInline(", "CommittedPrimitiveIndex()"]);
    compute(Some(64), text).is_refused("ray queries from shader model 6.5 on");
}

#[test]
fn a_length_in_a_specialised_function_may_name_a_local_constant() {
    let text = "layout(constant_id = 0) const int N = 2;
        layout(binding = 4) uniform sampler2D maps[2];
        int f(sampler2D all[2]) { const int M = N + 1; int a[M]; a[n[1]] = 1; return a[0]; }
        void main() { n[0] = f(maps); }";
    for model in BOTH {
        compute(model, text).has(&["a[3]"]);
    }
}

#[test]
fn a_conversion_whose_value_is_unused_is_no_declaration() {
    let text = "uvec2 f() { n[0]++; return uvec2(1); } void main() { int(f()[1]); vec2(f())[0]; }";
    for model in BOTH {
        compute(model, text).has(&["(int(f()[1]));"]);
    }
}

#[test]
fn a_struct_may_be_initialised_in_a_case_that_falls_through() {
    let text = "struct S { int a, b; };
        void main() { switch (n[0]) { case 0: S s = S(n[1], 2); case 1: s.b++; n[2] = s.b; } }";
    for model in BOTH {
        compute(model, text).has(&["S s = (S)0;"]);
    }
}

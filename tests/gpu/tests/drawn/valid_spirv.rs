//! What lavapipe cannot run, or what is too much to run, goes at least through `spirv-val`.

use std::collections::BTreeSet;
use std::fmt::Write;

use chamfer::back::spirv::{self, DebugInfo, Environment};
use chamfer::dialect::{Dialect, Extensions, Version};
use chamfer::tree::{
    Builtin, BuiltinParameter, Dimension, Direction, ImageKind, Overload, Requirement, Scalar,
    Shader,
};
use chamfer::{Api, Extension, Options, Source, Spec, Stage, Translator};
use chamfer_gpu::vulkan::valid_modules;

fn options(environment: Option<Environment>, debug_info: DebugInfo) -> Options {
    Options { spirv: spirv::Options { environment, debug_info }, ..Options::default() }
}

#[track_caller]
fn is_valid(stage: Stage, source: &str) {
    let variants = [
        options(None, DebugInfo::Names),
        options(None, DebugInfo::Lines),
        options(Some(Environment::Vulkan1_2), DebugInfo::Names),
        options(Some(Environment::Vulkan1_4), DebugInfo::Full),
    ];
    for options in variants {
        valid_modules(&options, &[Source::new(stage, source)]);
    }
}

fn is_vulkan(stage: Stage, source: &str) -> bool {
    let options = Options { spec: Some(Spec::Vulkan), ..Options::default() };
    Translator::new(options).unwrap().check(&[Source::new(stage, source)]).is_ok()
}

/// Vulkan's GLSL 4.60 with every extension that it has, and the start of a shader in it.
fn everything(stage: Stage) -> (Shader, String) {
    let plain = Dialect { api: Api::Vulkan, ..Dialect::new(stage, Version::gl(460)) };
    let enabling = |it: Extension| {
        format!("#version 460\n#extension {} : require\nvoid main() {{}}", it.name())
    };
    // The lookups of `GL_EXT_texture_array` have the names of Vulkan's types, and tile images rule
    // out subpass inputs.
    let clashing = [Extension::EXT_texture_array, Extension::EXT_shader_tile_image];
    let offered = Vec::from_iter(
        Extension::ALL
            .iter()
            .copied()
            .filter(|&it| !clashing.contains(&it) && is_vulkan(stage, &enabling(it))),
    );
    let mut start = String::from("#version 460\n");
    offered.iter().for_each(|it| writeln!(start, "#extension {} : require", it.name()).unwrap());
    start += match stage {
        Stage::TessControl => "layout(vertices = 3) out;\n",
        Stage::TessEvaluation => "layout(quads) in;\n",
        Stage::Geometry => "layout(lines) in; layout(points, max_vertices = 1) out;\n",
        Stage::Compute | Stage::Task => "layout(local_size_x = 2) in;\n",
        Stage::Mesh => "layout(triangles, max_vertices = 3, max_primitives = 1) out;\n",
        _ => "",
    };
    (Shader::new(Dialect { extensions: Extensions::from_iter(offered), ..plain }), start)
}

/// The arguments of a call of `overload`.
fn arguments(shader: &Shader, overload: Overload, globals: &mut Vec<String>) -> Vec<String> {
    let parameters = overload.parameters();
    let mut arguments = Vec::from_iter(parameters.iter().map(|it| argument(shader, it, globals)));
    let is_storage = |&at: &usize| parameters[at].requirement == Requirement::StorageSemantics;
    let masks = Vec::from_iter((0..parameters.len()).filter(is_storage));
    // Scopes come before the first mask of storage, and an order comes after each.
    let name = overload.function().name();
    let (storage, order) = match name {
        "controlBarrierWait" => ("gl_StorageSemanticsBuffer", "gl_SemanticsAcquire"),
        _ if name.contains("Barrier") => ("gl_StorageSemanticsBuffer", "gl_SemanticsRelease"),
        _ => ("gl_StorageSemanticsNone", "gl_SemanticsRelaxed"),
    };
    for &at in &masks {
        arguments[at] = storage.into();
        arguments[at + 1] = order.into();
    }
    if let Some(&first) = masks.first() {
        let scopes = if name.contains("Barrier") { 0..first } else { first - 1..first };
        arguments[scopes].fill("gl_ScopeSubgroup".into());
    }
    arguments
}

/// An argument for `parameter`. The declaration of what it names is added to `globals`, once.
fn argument(shader: &Shader, parameter: &BuiltinParameter, globals: &mut Vec<String>) -> String {
    let ty = shader.type_name(parameter.ty).to_string();
    let at = globals.len();
    let (name, qualifiers) = match (parameter.requirement, parameter.ty.image()) {
        (
            Requirement::TexelOffset
            | Requirement::Component
            | Requirement::Constant
            | Requirement::Literal
            | Requirement::Committed
            | Requirement::Invocation
            | Requirement::ClusterSize,
            _,
        ) => return format!("{ty}(1)"),
        (Requirement::GatherOffsets, _) => {
            return "ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3))".into();
        }
        (Requirement::Payload, _) => return located("rayPayloadEXT", globals),
        (Requirement::CallableData, _) => return located("callableDataEXT", globals),
        (Requirement::HitAttributes, _) => return located("hitObjectAttributeEXT", globals),
        (Requirement::Memory, _) => {
            (format!("b_{ty}"), format!("layout(binding = {at}) buffer B{at} {{"))
        }
        (Requirement::Interpolant, _) => {
            let first = if parameter.ty.scalar() == Some(Scalar::Float16) { 4 } else { 0 };
            (format!("i_{ty}"), format!("layout(location = {}) in", first + parameter.ty.rows()))
        }
        (_, Some(image)) => {
            let more = match (image.kind, image.texel) {
                (ImageKind::Storage, Scalar::Float) => ", r32f",
                (ImageKind::Storage, Scalar::Int) => ", r32i",
                (ImageKind::Storage, Scalar::Int64) => ", r64i",
                (ImageKind::Storage, Scalar::Uint64) => ", r64ui",
                (ImageKind::Storage, _) => ", r32ui",
                (ImageKind::Subpass, _) => &format!(", input_attachment_index = {}", at % 8),
                _ => "",
            };
            (format!("u_{ty}"), format!("layout(binding = {at}{more}) uniform"))
        }
        _ if parameter.ty.is_opaque() && !parameter.ty.is_object() => {
            (format!("u_{ty}"), format!("layout(binding = {at}) uniform"))
        }
        _ => (
            format!("{}_{ty}", if parameter.direction == Direction::In { "g" } else { "o" }),
            String::new(),
        ),
    };
    let name = name.replace(|it: char| !it.is_alphanumeric(), "_").replace("__", "_");
    declare(&qualifiers, &ty, &name, globals);
    name
}

/// The location of a variable that has `storage`.
fn located(storage: &str, globals: &mut Vec<String>) -> String {
    declare(&format!("layout(location = 0) {storage}"), "vec2", &format!("l_{storage}"), globals);
    "0".into()
}

fn declare(qualifiers: &str, ty: &str, name: &str, globals: &mut Vec<String>) {
    if !globals.iter().any(|it| it.contains(&format!(" {name};"))) {
        let end = if qualifiers.ends_with('{') { "};" } else { "" };
        globals.push(format!("{qualifiers} {ty} {name};{end}"));
    }
}

/// Whether a call of `overload` cannot stand beside all the others in a valid module.
fn is_left_out(shader: &Shader, overload: Overload) -> bool {
    let name = overload.function().name();
    let types = || overload.parameters().iter().map(|it| it.ty).chain([overload.result()]);
    let has_type = |parts: [&str; 2]| {
        types().any(|ty| parts.iter().any(|it| shader.type_name(ty).to_string().contains(it)))
    };
    let has_missing_image = types()
        .filter_map(|ty| ty.image())
        .any(|image| matches!(image.dimension, Dimension::Rect | Dimension::External));
    // These types stand for many, so no variable has them.
    let is_generic = has_type(["coopmat", "tensor"]);
    // SPIR-V has no such instruction, so the writer rejects it.
    let swaps_floats = overload.function() == Builtin::AtomicCompSwap
        && overload.result().scalar() == Some(Scalar::Float);
    let needs_maintenance9 = name.starts_with("bit") && has_type(["int8_t", "int16_t"]);
    // The texture or the input may serve no other function.
    let needs_own_variable = name.ends_with("QCOM") || name == "interpolateAtVertexAMD";
    has_missing_image
        || is_generic
        || swaps_floats
        || needs_maintenance9
        || needs_own_variable
        || name.starts_with("shadow")
        || overload.is_variadic()
}

#[test]
fn every_overload_of_every_built_in_function() {
    use Stage::{Compute, Fragment, Geometry, Intersection, Mesh, RayGen, Task, TessControl};
    for stage in [Fragment, Compute, Geometry, TessControl, Task, Mesh, RayGen, Intersection] {
        let (shader, start) = everything(stage);
        let mut globals = Vec::new();
        let mut calls = String::new();
        let is_there = |&it: &Overload| {
            let is_new = stage == Fragment || !it.availability().suits(Fragment, Api::Vulkan);
            shader.dialect.allows(it.availability()) && is_new && !is_left_out(&shader, it)
        };
        for overload in Builtin::ALL.iter().flat_map(|it| it.overloads()).filter(is_there) {
            let arguments = arguments(&shader, overload, &mut globals);
            writeln!(calls, "{}({});", &shader[overload.name()], arguments.join(", ")).unwrap();
        }
        assert!(!calls.is_empty());
        let source = format!("{start}{}\nvoid main() {{\n{calls}}}", globals.join("\n"));
        for environment in [Environment::Vulkan1_2, Environment::Vulkan1_3] {
            let options = Options {
                disable: vec!["prune-no-ops".into()],
                ..options(Some(environment), DebugInfo::Names)
            };
            valid_modules(&options, &[Source::new(stage, &source)]);
        }
    }
}

#[test]
fn every_built_in_variable() {
    let declarations = concat!(
        include_str!("../../../../shaders/builtins/variables.glsl"),
        include_str!("../../../../shaders/builtins/extensions.glsl"),
        include_str!("../../../../shaders/builtins/ray.glsl"),
        include_str!("../../../../shaders/builtins/vendors.glsl"),
    );
    let words = declarations.split(|it: char| !it.is_alphanumeric() && it != '_');
    let names = BTreeSet::from_iter(
        words.filter(|word| word.starts_with("gl_") && *word != "gl_PerVertex"),
    );
    for stage in Stage::ALL {
        let (_, start) = everything(stage);
        let shader = |uses: &str| format!("{start}float sum; void main() {{\n{uses}}}");
        let uses = names.iter().flat_map(|name| {
            ["", "[0]", "[0].gl_PointSize"].map(|part| format!("sum += float({name}{part});\n"))
        });
        let uses = String::from_iter(uses.filter(|it| is_vulkan(stage, &shader(it))));
        assert!(uses.lines().count() > 10);
        is_valid(stage, &shader(&uses));
    }
}

#[test]
fn the_examples_in_every_environment() {
    let examples = [
        (Stage::Compute, include_str!("../../../../shaders/examples/vulkan/particles.comp")),
        (Stage::Fragment, include_str!("../../../../shaders/examples/vulkan/tonemap.frag")),
        (Stage::Fragment, include_str!("../../../../shaders/examples/webgl2/mesh.frag")),
    ];
    let vulkans = || Environment::ALL.iter().filter(|&&it| it != Environment::OpenGl4_5);
    for ((stage, text), &environment) in
        examples.into_iter().flat_map(|it| std::iter::repeat(it).zip(vulkans()))
    {
        valid_modules(&options(Some(environment), DebugInfo::Full), &[Source::new(stage, text)]);
    }
}

macro_rules! cases {
    ($($name:ident $stage:ident: $source:literal)*) => {$(
        #[test]
        fn $name() {
            is_valid(Stage::$stage, $source);
        }
    )*};
}

cases! {
    non_uniform_resources Fragment: "#version 450
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D combined[];
        layout(binding = 1) uniform texture2D textures[];
        layout(binding = 2) uniform sampler samplers[2];
        layout(binding = 3, r32i) uniform iimage2D images[];
        layout(binding = 4) buffer B { vec4 v[]; } buffers[];
        layout(location = 0) flat in int i; layout(location = 0) out vec4 color;
        void main() {
            nonuniformEXT int j = i;
            color = texelFetch(combined[j], ivec2(0), 0)
                + buffers[nonuniformEXT(i)].v[buffers[j].v.length() - 1];
            color += texture(nonuniformEXT(sampler2D(textures[i], samplers[i])), vec2(0));
            imageAtomicAdd(images[j], ivec2(0), 1);
        }"

    tile_images Fragment: "#version 460
        #extension GL_EXT_shader_tile_image : require
        layout(location = 0) tileImageEXT attachmentEXT floats;
        layout(location = 1) tileImageEXT uattachmentEXT integers;
        layout(location = 0) out vec4 color;
        void main() {
            color = colorAttachmentReadEXT(floats) + colorAttachmentReadEXT(integers, 1);
            color.x += depthAttachmentReadEXT() + depthAttachmentReadEXT(1);
            color.y += stencilAttachmentReadEXT() + stencilAttachmentReadEXT(1);
        }"

    inputs_at_a_vertex Fragment: "#version 450
        #extension GL_AMD_shader_explicit_vertex_parameter : require
        layout(location = 0) __explicitInterpAMD in vec4 floats;
        layout(location = 1) __explicitInterpAMD in float single;
        layout(location = 0) out vec4 color;
        void main() {
            color = interpolateAtVertexAMD(floats, 0u) + interpolateAtVertexAMD(single, 2u);
        }"

    descriptor_heaps Compute: "#version 450
        #extension GL_EXT_descriptor_heap : require
        layout(descriptor_heap) uniform texture2D textures[];
        layout(descriptor_heap) uniform sampler samplers[];
        layout(descriptor_heap) uniform U { int i; } uniforms[];
        layout(descriptor_heap) buffer B { vec4 v; } buffers[];
        layout(binding = 0) buffer Plain { int n; };
        void main() {
            buffers[n].v = texture(sampler2D(textures[uniforms[1].i], samplers[2]), vec2(0));
        }"

    narrow_types_that_are_only_stored Vertex: "#version 450
        #extension GL_EXT_shader_16bit_storage : require
        #extension GL_EXT_shader_8bit_storage : require
        struct S { u8vec2 b; float16_t h[2]; };
        layout(binding = 0) buffer B { S s; int16_t i; };
        layout(binding = 1) uniform U { f16vec4 u; };
        layout(push_constant) uniform P { int8_t p; };
        layout(location = 0) in f16vec2 a; layout(location = 0) out f16vec4 o;
        void main() { o = u; s.h[1] = float16_t(vec2(a).x + uvec2(s.b).y); i = int16_t(int(p)); }"

    narrow_types_in_every_way Compute: "#version 450
        #extension GL_EXT_shader_16bit_storage : require
        #extension GL_EXT_shader_8bit_storage : require
        struct S { u8vec2 b; float16_t h; };
        layout(binding = 0) buffer B { S s, t; int16_t i; };
        void main() { s = t; i = int16_t(3); }"

    transform_feedback_and_streams Geometry: "#version 450
        layout(points, invocations = 2) in; layout(points, max_vertices = 2) out;
        out gl_PerVertex { layout(xfb_offset = 16) vec4 gl_Position; };
        layout(location = 0, xfb_offset = 0) out vec3 a;
        layout(location = 1, stream = 1, xfb_buffer = 1, xfb_offset = 4) out B {
            float b; dvec2 c;
        };
        void main() {
            gl_Position = vec4(a = vec3(1), 1); EmitStreamVertex(0); b = 1; EmitStreamVertex(1);
        }"

    locations_of_members_and_components Vertex: "#version 450
        layout(location = 0) in vec2 a; layout(location = 0, component = 2) in float b;
        layout(location = 1) out Block {
            mat2 m; layout(location = 7) flat int i; centroid vec2 v;
        };
        invariant gl_Position;
        void main() { v = a * b; gl_Position = vec4(v, v); gl_ClipDistance[2] = b; }"

    fragment_modes Fragment: r#"#version 450
        #extension GL_ARB_post_depth_coverage : require
        #extension GL_ARB_fragment_shader_interlock : require
        #extension GL_EXT_demote_to_helper_invocation : require
        #extension GL_EXT_debug_printf : require
        layout(post_depth_coverage, sample_interlock_unordered) in;
        layout(depth_less) out float gl_FragDepth;
        layout(location = 0, index = 1) out vec4 second; layout(location = 0) sample in vec3 v;
        void main() {
            beginInvocationInterlockARB(); endInvocationInterlockARB();
            if (v.x > 0) demote;
            gl_FragDepth = float(gl_HelperInvocation); second.xy = interpolateAtSample(v.zx, 1);
            debugPrintfEXT("%v3f\n", v);
        }"#

    control_that_never_goes_on Fragment: "#version 450
        layout(location = 0) flat in int i; layout(location = 0) out int o;
        int f() { for (;;) { if (i > 0) return 1; else discard; } }
        int g() {
            do { switch (i) { default: continue; case 1: case 2: return 2; case 3: break; }
                break; } while (f() > 0); return 0;
        }
        void h() { o++; }
        void main() {
            i > 1 ? h() : h(); while (bool b = g() > i && f() > 0) { o = 1; return; }
            switch (i) { case 0: return; default: discard; }
        }"

    constants_in_every_place Compute: "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const uint8_t B = uint8_t(1);
        layout(constant_id = 1) const double D = 2.0;
        layout(constant_id = 2) const int N = 2;
        struct S { float f; ivec2 v[2]; };
        const S s = S(float(D), ivec2[](ivec2(N), ivec2(B, -N)));
        const mat2 m = mat2(s.f);
        const int TABLE[3] = int[](1, 2, 3), ZEROS[4] = int[](0, 0, 0, 0);
        layout(binding = 0) buffer Out { int o[N + 1]; };
        layout(binding = 1) uniform sampler2D t;
        void main() {
            const int LOCAL = N << 1; float list[LOCAL];
            o[0] = s.v[o[1]].y + TABLE[o[1]] + ZEROS[o[1]] + int(m[o[1]].x + list[1]) + o.length();
            switch (int64_t(o[1])) { case -1l: o[0]++; }
        }"
}

#[test]
fn a_source_longer_than_an_instruction() {
    is_valid(
        Stage::Compute,
        &format!("#version 450\n// {}\nvoid main() {{}}", "\u{20AC}".repeat(100_000)),
    );
}

#[test]
fn an_index_may_be_known_to_be_negative() {
    let source = "#version 450\nlayout(binding = 0) uniform B { float a[3]; int n; };
        void main() { int i = -1; if (n > 0) gl_Position.x = a[i]; }";
    is_valid(Stage::Vertex, source);
}

#[test]
fn an_array_of_a_specialised_length_is_copied_from_a_buffer() {
    let source = "#version 450\nlayout(constant_id = 0) const int N = 2;
        layout(binding = 0) buffer B { int a[N + 1]; };
        void main() { a[0] = (a, a)[a[1]]; }";
    is_valid(Stage::Vertex, source);
}

#[test]
fn a_later_argument_of_a_lookup_may_branch() {
    is_valid(
        Stage::Fragment,
        "#version 450
        layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s;
        layout(location = 0) in vec2 p; layout(location = 0) out vec4 c;
        void main() { c = textureLod(sampler2D(t, s), p, p.x > 0.0 ? c.x++ : 0.0); }",
    );
}

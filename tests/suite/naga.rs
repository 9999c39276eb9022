//! WGSL, HLSL, MSL and naga modules. The drawn tests are in `tests/gpu`.

use chamfer::interface::MetalTable;
use chamfer::{Options, Report, Source, Stage, Target, Translation, Translator};

const TARGETS: [Target; 3] = [Target::Wgsl, Target::Hlsl, Target::Msl];
const VERSION: &str = "#version 460\n";
const FRAGMENT: &str = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;";

fn translate(options: Options, stage: Stage, text: &str) -> Result<Translation, Report> {
    let text = format!("{VERSION}{text}");
    Translator::new(Options { verify: true, ..options })
        .unwrap()
        .translate(&[Source::new(stage, &text)])
}

fn for_target(target: Target) -> Options {
    Options { target, ..Options::default() }
}

fn code(options: Options, stage: Stage, text: &str) -> String {
    let translation = translate(options, stage, text).unwrap_or_else(|report| panic!("{report}"));
    translation.text(stage).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// All three languages take `text`, and the WGSL has `pieces` in this order.
#[track_caller]
fn writes(stage: Stage, text: &str, pieces: &[&str]) {
    let [wgsl, ..] = TARGETS.map(|target| code(for_target(target), stage, text));
    pieces.iter().fold(&*wgsl, |rest, piece| {
        rest.split_once(piece).unwrap_or_else(|| panic!("no `{piece}` in {wgsl}")).1
    });
}

#[track_caller]
fn fragment(text: &str, pieces: &[&str]) {
    writes(Stage::Fragment, &format!("{FRAGMENT} {text}"), pieces);
}

#[track_caller]
fn compute(text: &str, pieces: &[&str]) {
    writes(Stage::Compute, &format!("layout(local_size_x = 8) in; {text}"), pieces);
}

#[test]
fn what_is_assigned_only_in_its_own_block_is_a_named_value() {
    let text =
        format!("{FRAGMENT} void main() {{ vec4 tint = v * 2.0; tint += v; color = tint; }}");
    assert_eq!(
        code(for_target(Target::Wgsl), Stage::Fragment, &text),
        "@fragment fn main(@location(0) v: vec4<f32>) -> @location(0) vec4<f32> { \
         let tint = (v * 2f); let tint_1 = (tint + v); return tint_1; }"
    );
}

#[test]
fn arguments_are_copied_in_and_out() {
    fragment(
        "void f(inout float a, out float b) { b = a; a = 1.0; } void main() { color = v; \
            f(color.x, color.x); }",
        &[
            "fn f(a: ptr<function, f32>, b: ptr<function, f32>)",
            "f((&local), (&local_1));",
            "color.x =",
            "color.x =",
        ],
    );
}

#[test]
fn an_operand_with_effects_runs_only_if_it_is_reached() {
    fragment(
        "bool f() { color.x += 1.0; return true; } void main() { \
            if (v.x > 0.0 && f() || v.y > 0.0) color.y = 1.0; }",
        &["if _e", "= f();", "}", "|| (v.y > 0f)"],
    );
}

#[test]
fn fall_through_copies_no_code() {
    fragment(
        "void main() { switch (int(v.x)) { case 0: color.x = 1.0; default: color.y = 2.0; break; \
            case 5: color.z = 3.0; } }",
        &[
            "case 0: { local = 0u; } default: { local = 1u; } case 5: { local = 2u; }",
            "<= 0u) { color.x = 1f; }",
            "break;",
        ],
    );
}

#[test]
fn a_discard_leaves_the_loops_around_it_and_around_its_callers() {
    fragment(
        "void f() { if (color.x > 1.0) discard; } void main() { for (;;) { color += v; f(); } }",
        &["discard; discarded = true;", "loop {", "f();", "= discarded;", "return"],
    );
}

#[test]
fn constants_that_wgsl_would_refuse_are_read_from_variables() {
    fragment(
        "void main() { int i = int(v.x); color = vec4(i / 0, i << 40, i / 2, 0); }",
        &["var local: i32 = 0i; var local_1: u32 = 40u;", "(i / 2i)"],
    );
    fragment(
        "void main() { color = clamp(v, 1.0, 0.0) + 1.0 / 0.0; }",
        &["var local: f32 = 1f;", "= 2139095040u;", "bitcast<f32>"],
    );
}

#[test]
fn derivatives_may_stand_in_divergent_code() {
    fragment(
        "void main() { if (v.x > 0.0) color = dFdx(v); }",
        &["diagnostic(off, derivative_uniformity);", "dpdx(v)"],
    );
}

/// The offsets of the members that are not padding, and the size, of the struct `Block`.
fn block_layout(text: &str) -> (Vec<u32>, u32) {
    let text =
        format!("#version 460\n#extension GL_EXT_scalar_block_layout : enable\n{FRAGMENT} {text}");
    let mut translator = Translator::new(for_target(Target::Wgsl)).unwrap();
    let program = translator.translate_to_naga(&[Source::new(Stage::Fragment, &text)]).unwrap();
    let block = program.modules[0]
        .1
        .types
        .iter()
        .find(|(_, ty)| ty.name.as_deref() == Some("Block"))
        .unwrap()
        .1;
    let naga::TypeInner::Struct { members, span } = &block.inner else { panic!("{block:?}") };
    (
        members
            .iter()
            .filter(|it| it.name.as_deref() != Some("padding"))
            .map(|it| it.offset)
            .collect(),
        *span,
    )
}

#[test]
fn blocks_keep_their_bytes() {
    let block = |layout: &str, storage: &str| {
        block_layout(&format!(
            "struct S {{ float f; }}; layout({layout}, binding = 0) {storage} Block {{
                bool on; float weights[3]; mat2 turn; layout(row_major) mat2x3 rows; S s[2]; \
                vec3 last; }} b;
            void main() {{ color = vec4(b.last, b.weights[int(v.x)]); }}"
        ))
    };
    assert_eq!(block("std140", "uniform"), (vec![0, 16, 64, 96, 144, 176], 192));
    assert_eq!(block("std430", "buffer"), (vec![0, 4, 16, 32, 56, 64], 80));
    assert_eq!(block("scalar", "buffer"), (vec![0, 4, 16, 32, 56, 64], 76));
}

#[test]
fn push_constants_have_no_arrays() {
    fragment(
        "layout(push_constant) uniform P { layout(offset = 32) vec4 a[2]; } p; void main() { \
            color = p.a[int(v.x)]; }",
        &[
            "element: vec4<f32>, element_1: vec4<f32>,",
            "padding: vec4<u32>, padding_1: vec4<u32>, a: Elements,",
        ],
    );
}

#[test]
fn only_the_targets_of_atomic_functions_are_atomic() {
    compute(
        "struct S { uint hits; uint other; }; layout(binding = 0) buffer B { S s[]; }; \
            shared ivec2 pair;
        void main() { S copy = s[1]; s[0].other = atomicCompSwap(s[0].hits, 1u, copy.hits); \
        atomicAdd(pair.y, 1); }",
        &[
            "hits: atomic<u32>, other: u32,",
            "pair: array<atomic<i32>, 2>",
            "atomicLoad(",
            "loop {",
            "atomicCompareExchangeWeak",
        ],
    );
}

#[test]
fn aggregates_cross_between_stages_location_by_location() {
    writes(
        Stage::Vertex,
        "layout(location = 1) in mat2 m; layout(location = 3) out Block { flat int i; vec2 a[2]; \
            } o;
        layout(location = 0) out vec2 low; layout(location = 0, component = 3) out float high;
        void main() { o.i = gl_VertexIndex; o.a = vec2[](m[0], m[1]); low = m[0]; high = 1.0; }",
        &[
            "@location(3) @interpolate(flat) i: i32, @location(4) a: vec2<f32>, \
                @location(5) a_1: vec2<f32>,",
            "@location(0) low: vec4<f32>, @builtin(position)",
            "@builtin(vertex_index) gl_VertexIndex: u32, @location(1) m: vec2<f32>, \
                @location(2) m_1: vec2<f32>",
        ],
    );
}

#[test]
fn a_computed_index_chooses_among_split_resources() {
    fragment(
        "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s[2];
        void main() { color = texture(sampler2D(t, s[int(v.x)]), v.xy); }",
        &["case 0:", "textureSample(t, s_0_, ", "default:", "textureSample(t, s_1_, "],
    );
}

#[test]
fn lookups_are_taken_apart() {
    let lookup = |ty: &str, call: &str, piece: &str| {
        fragment(
            &format!("layout(binding = 0) uniform {ty} s; void main() {{ color = vec4({call}); }}"),
            &[piece],
        );
    };
    lookup(
        "sampler2DArrayShadow",
        "texture(s, v)",
        "textureSampleCompare(s, s_sampler, v.xy, i32(round(v.z)), v.w)",
    );
    lookup(
        "sampler2DShadow",
        "textureLod(s, v.xyz, 0.0)",
        "textureSampleCompareLevel(s, s_sampler, ",
    );
    lookup("sampler2D", "textureProj(s, v.xyz)", "vec3(_e");
    lookup(
        "sampler1D",
        "textureLodOffset(s, v.x, v.y, 2)",
        "vec2<f32>(v.x, 0.5f), v.y, vec2<i32>(2i, 0i))",
    );
    lookup("usampler2D", "texture(s, v.xy)", "textureGather(3, s, s_sampler, ");
    lookup("sampler2DMS", "texelFetch(s, ivec2(v), 3)", ", 3i)");
    lookup("sampler2DArray", "textureSize(s, 1), 0", "textureNumLayers(s)");
}

/// No overload that is refused or written may upset naga's validator or a writer.
#[test]
fn every_builtin_function_is_written_or_refused_in_our_words() {
    use chamfer::tree::{Builtin, Direction, Requirement, Scalar, Shader, Type};
    let names = Shader::default();
    let mut translators =
        TARGETS.map(|it| Translator::new(Options { verify: true, ..for_target(it) }).unwrap());
    let mut written = 0;
    let mut faults = Vec::new();
    for overload in Builtin::ALL.iter().flat_map(|function| function.overloads()) {
        // Vectors of the rarer scalars differ only in their size.
        if overload
            .parameters()
            .iter()
            .any(|it| it.ty.rows() > 2 && it.ty.scalar().is_some_and(|it| it.bits() != 32))
        {
            continue;
        }
        let mut globals = String::new();
        let mut locals = String::new();
        let mut arguments = Vec::new();
        for (parameter, at) in overload.parameters().iter().zip(0..) {
            let ty = names.type_name(parameter.ty);
            let texel =
                parameter.ty.image().filter(|_| ty.contains("image")).map(|image| image.texel);
            let format = match texel {
                Some(Scalar::Int) => ", r32i",
                Some(Scalar::Uint) => ", r32ui",
                Some(Scalar::Float) => ", r32f",
                _ => "",
            };
            match parameter.requirement {
                _ if parameter.ty.is_opaque() => {
                    globals += &format!("layout(binding = {at}{format}) uniform {ty} a{at};")
                }
                Requirement::None if parameter.direction != Direction::In => {
                    locals += &format!("{ty} a{at};")
                }
                Requirement::None | Requirement::Memory => {
                    globals += &format!("layout(binding = {at}) buffer B{at} {{ {ty} a{at}; }};")
                }
                _ if parameter.ty.is_array() => {
                    locals +=
                        &format!("const {ty} a{at} = {ty}(ivec2(1), ivec2(2), ivec2(3), ivec2(4));")
                }
                _ => locals += &format!("const {ty} a{at} = {ty}(1);"),
            }
            arguments.push(format!("a{at}"));
        }
        let mut call = format!("{}({});", &names[overload.name()], arguments.join(", "));
        if overload.result() != Type::VOID {
            globals += &format!(
                "layout(binding = 9) buffer R {{ {} result; }};",
                names.type_name(overload.result())
            );
            call.insert_str(0, "result = ");
        }
        let subgroups = ["vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "quad"]
            .map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : enable\n"));
        let text =
            format!("{VERSION}{}{globals} void main() {{ {locals} {call} }}", subgroups.concat());
        let source = [Source::new(Stage::Fragment, &text)];
        if translators[0].check(&source).is_err() {
            continue;
        }
        for translator in &mut translators {
            match translator.translate(&source) {
                Ok(_) => written += 1,
                Err(report) if report.to_string().contains(" has no ") => {}
                Err(report) if report.to_string().contains("only SPIR-V has") => {}
                Err(report) => faults.push(format!(
                    "{call} {globals} {:?}",
                    report.iter().last().map(|(it, _)| (it.message(), it.notes()))
                )),
            }
        }
    }
    assert!(faults.is_empty() && written > 3000, "{written}\n{}", faults.join("\n"));
}

#[test]
fn a_specialisation_constant_is_an_override_unless_it_sizes_an_array() {
    let text = format!(
        "{FRAGMENT} layout(constant_id = 3) const float gain = 2.0; \
            layout(constant_id = 4) const int n = 2;
        const int twice = 2 * n; void main() {{ float a[twice]; a[int(v.x)] = gain; \
        color = vec4(a[n]); }}"
    );
    let translation = translate(for_target(Target::Wgsl), Stage::Fragment, &text).unwrap();
    let wgsl = translation.text(Stage::Fragment).unwrap();
    assert!(
        wgsl.contains("@id(3) override gain: f32 = 2f;") && wgsl.contains("const n: i32 = 2i;"),
        "{wgsl}"
    );
    assert!(translation.warnings.to_string().contains("it is the length of an array"));
}

#[test]
fn what_cannot_be_expressed_is_refused_at_the_construct() {
    for (target, text, place, message) in [
        (
            Target::Wgsl,
            "void main() { color = interpolateAtCentroid(v); \
            }",
            "interpolateAtCentroid(v)",
            "WGSL has no `interpolateAtCentroid`",
        ),
        (
            Target::Hlsl,
            "void main() { color = vec4(gl_Layer); \
            }",
            "gl_Layer",
            "HLSL has no `gl_Layer` in fragment shaders",
        ),
        (
            Target::Msl,
            "void main() { color = vec4(double(v.x) / 3.0); \
            }",
            "double(v.x)",
            "MSL has no type `double`",
        ),
        (
            Target::Wgsl,
            "layout(binding = 0) uniform sampler2DShadow s; void main() { \
                color.x = textureLod(s, v.xyz, 1.0); }",
            "textureLod(s, v.xyz, 1.0)",
            "WGSL has no depth comparison with a bias, gradients or a level other than 0",
        ),
        (
            Target::Wgsl,
            "layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform sampler s; \
                layout(binding = 2) uniform samplerShadow c;
            void main() { color = texture(sampler2D(t, s), v.xy); \
            color.x = texture(sampler2DShadow(t, c), v.xyz); }",
            "texture(sampler2D(t, s), v.xy)",
            "WGSL has no way to read a texture both with and without depth comparison",
        ),
    ] {
        let text = format!("{FRAGMENT} {text}");
        let report = translate(for_target(target), Stage::Fragment, &text).unwrap_err();
        let (error, _) = report.iter().next().unwrap();
        let [start, end] =
            [error.span().start, error.span().end].map(|it| it as usize - 1 - VERSION.len());
        assert_eq!((&text[start..end], error.message()), (place, message));
    }
}

#[test]
fn spans_are_offsets_into_the_source() {
    let text = format!("{VERSION}{FRAGMENT} void main() {{ color = sqrt(v); }}");
    let mut translator = Translator::new(for_target(Target::Wgsl)).unwrap();
    let program = translator.translate_to_naga(&[Source::new(Stage::Fragment, &text)]).unwrap();
    let expressions = &program.modules[0].1.entry_points[0].function.expressions;
    let call = expressions.fetch_if(|it| matches!(it, naga::Expression::Math { .. })).unwrap();
    assert_eq!(&text[expressions.get_span(call).to_range().unwrap()], "sqrt(v)");
}

#[test]
fn hardening_bounds_loops_and_indices() {
    let text = "layout(local_size_x = 1) in; layout(binding = 0) buffer B { int a[]; };
        void main() { while (a[0] > 0) a[a[1]]--; }";
    for (target, guard) in
        [(Target::Msl, "loop_bound"), (Target::Msl, "metal::min("), (Target::Hlsl, "loop_bound")]
    {
        let has_guard = |harden| {
            code(Options { harden, ..for_target(target) }, Stage::Compute, text).contains(guard)
        };
        assert_eq!([has_guard(false), has_guard(true)], [false, true], "{guard}");
    }
}

#[test]
fn metal_numbers_each_table_from_zero() {
    let text = format!(
        "{FRAGMENT} layout(set = 2, binding = 7) uniform sampler2D map; \
            layout(set = 1, binding = 5) uniform B {{ vec4 tint; }};
        void main() {{ color = tint * texture(map, v.xy); }}"
    );
    let translation = translate(for_target(Target::Msl), Stage::Fragment, &text).unwrap();
    let slots = translation
        .reflection
        .metal_slots
        .iter()
        .map(|it| (it.group, it.binding, it.table, it.index));
    assert!(slots.eq([
        (1, 5, MetalTable::Buffer, 0),
        (2, 7, MetalTable::Texture, 0),
        (2, 107, MetalTable::Sampler, 0)
    ]));
    let metal = translation.text(Stage::Fragment).unwrap();
    let entry = &translation.reflection.entry_points[&Stage::Fragment];
    assert!(
        metal.contains(&format!(" {entry}(")) && metal.contains("map [[texture(0)]]"),
        "{metal}"
    );
}

/// What each target makes of this body of `main` on a small stack.
fn on_small_stack(body: String) -> [Result<String, String>; 3] {
    let run = move || {
        let text = format!("{FRAGMENT} void main() {{ {body} }}");
        TARGETS.map(|target| match translate(for_target(target), Stage::Fragment, &text) {
            Ok(translation) => Ok(translation.text(Stage::Fragment).unwrap().to_owned()),
            Err(report) => Err(report.to_string()),
        })
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

fn nesting(text: &str) -> i32 {
    let steps = text
        .bytes()
        .map(|byte| i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte)));
    steps.fold((0, 0), |(depth, deepest), step| (depth + step, deepest.max(depth))).1
}

#[test]
fn long_chains_stay_flat() {
    let each = |piece: fn(u32) -> String, count| (0..count).map(piece).collect::<String>();
    for body in [
        each(|at| format!("if (v.x < {at}.0) color.x = {at}.0; else "), 2000) + "color = v;",
        format!("color = {} v;", each(|at| format!("v.x < {at}.0 ? v * {at}.0 : "), 200)),
        format!("color = v {};", " + v * v".repeat(5000)),
        format!("color = {}v{};", "sin(".repeat(200), ")".repeat(200)),
        format!("color = {}v{};", "vec4(mod(".repeat(60), ", v).x)".repeat(60)),
        format!("{} color = v; {}", "{".repeat(200), "}".repeat(200)),
    ] {
        on_small_stack(body).into_iter().for_each(|code| assert!(nesting(&code.unwrap()) < 80));
    }
}

#[test]
fn the_deepest_control_flow_is_written_and_deeper_is_refused() {
    let heavy = format!("color = {}v{};", "-sin(".repeat(30), ")".repeat(30));
    for (open, close, deepest) in [
        ("if (v.x > 0.0) {", "}", 125),
        ("while (color.x < v.x) {", "}", 124),
        ("switch (int(v.x)) { case 1:", "}", 62),
    ] {
        let nested = |depth| on_small_stack(open.repeat(depth) + &heavy + &close.repeat(depth));
        nested(deepest).into_iter().for_each(|code| assert!(code.unwrap().contains("sin(")));
        nested(deepest + 1)
            .into_iter()
            .for_each(|code| assert!(code.unwrap_err().contains("nested so deeply")));
    }
}

#[test]
fn the_deepest_types_are_written_and_deeper_are_refused() {
    let nested = |depth: usize| {
        let structs: String =
            (1..depth).map(|at| format!("struct S{at} {{ S{} s[1][1][1]; }};", at - 1)).collect();
        let top = depth - 1;
        let path = ".s[0][0][0]".repeat(depth - 1);
        on_small_stack(format!(
            "struct S0 {{ float f; }}; {structs} S{top} a, b; a{path}.f = v.x; b = a; \
                color.x = b{path}.f;"
        ))
    };
    nested(32).into_iter().for_each(|code| assert!(code.unwrap().contains("S31")));
    nested(34).into_iter().for_each(|code| assert!(code.unwrap_err().contains("MaxTypeNesting")));
}

#[test]
fn a_global_may_start_as_a_constant_that_a_workaround_has_taken_apart() {
    let text = format!(
        "{FRAGMENT} struct Inner {{ float x; }}; struct Outer {{ Inner inner; }};
        Outer g[2] = Outer[2](Outer(Inner(1.5)), Outer(Inner(2.5)));
        void main() {{ g[0].inner.x += v.x; color = vec4(g[0].inner.x, g[1].inner.x, 0, 1); }}"
    );
    for target in TARGETS {
        let enable = vec!["wrap-struct-constructors".into()];
        let code = code(Options { enable, ..for_target(target) }, Stage::Fragment, &text);
        assert!(code.contains("1.5") && code.contains("2.5"), "{code}");
    }
}

#[test]
fn a_float_becomes_a_16_bit_integer_by_way_of_an_int() {
    let text = format!(
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
        {FRAGMENT} void main() {{ color = vec4(i16vec2(v.xy), uint16_t(float16_t(v.z)), 1); }}"
    );
    for target in [Target::Hlsl, Target::Msl] {
        assert!(code(for_target(target), Stage::Fragment, &text).contains("naga_f2i32"));
    }
}

//! The text of MSL. The tests that compile and run it are in `tests/gpu`.

use chamfer::interface::MetalTable;
use chamfer::{Api, Options, Report, Source, Stage, Target, Translation, Translator};

const VERSION: &str = "#version 460\n";
const FRAGMENT: &str = "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color;";

fn translate(options: Options, stage: Stage, text: &str) -> Result<Translation, Report> {
    let text = format!("{VERSION}{text}");
    Translator::new(Options { target: Target::Msl, verify: true, ..options })
        .unwrap()
        .translate(&[Source::new(stage, &text)])
}

fn code(options: Options, stage: Stage, text: &str) -> String {
    let translation = translate(options, stage, text).unwrap_or_else(|report| panic!("{report}"));
    translation.text(stage).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn every_builtin_function_is_written_or_refused_in_our_words() {
    let written = chamfer_programs::translate_each_builtin(Target::Msl).unwrap();
    assert!(written.len() > 2000, "{}", written.len());
}

#[test]
fn what_cannot_be_expressed_is_refused_at_the_construct() {
    let text = format!("{FRAGMENT} void main() {{ color = vec4(double(v.x) / 3.0); }}");
    let report = translate(Options::default(), Stage::Fragment, &text).unwrap_err();
    let (error, _) = report.iter().next().unwrap();
    let [start, end] =
        [error.span().start, error.span().end].map(|it| it as usize - 1 - VERSION.len());
    assert_eq!((&text[start..end], error.message()), ("double(v.x)", "MSL has no type `double`"));
}

#[test]
fn hardening_bounds_loops_and_indices() {
    let text = "layout(local_size_x = 1) in; layout(binding = 0) buffer B { int a[]; };
        void main() { while (a[0] > 0) a[a[1]]--; }";
    let [plain, hardened] = [false, true]
        .map(|harden| code(Options { harden, ..Options::default() }, Stage::Compute, text));
    assert!(!plain.contains("cf_2sizes") && hardened.contains("cf_2sizes"), "{hardened}");
    assert!(!plain.contains("break;") && hardened.contains("break;"), "{hardened}");
}

#[test]
fn hardening_leaves_no_signed_arithmetic_but_the_step_of_a_counted_loop() {
    let text = "layout(binding = 0) buffer B { int a, b; float x; };
        void main() { for (int i = 0; i < 4; i++) a += b * i - int(x); }";
    let code = code(Options { harden: true, ..Options::default() }, Stage::Compute, text);
    let sum = "b_1.a = int(uint(b_1.a) + (uint(b_1.b) * uint(i) - uint(int(clamp(b_1.x, ";
    assert!(code.contains("i < 4; i++") && code.contains(sum), "{code}");
}

#[test]
fn hardening_warns_of_what_it_cannot_guard() {
    let text = format!(
        "#extension GL_EXT_nonuniform_qualifier : require
        {FRAGMENT} layout(binding = 0) uniform sampler2D maps[];
        void main() {{ color = texture(maps[int(v.z)], v.xy); }}"
    );
    let options = Options { harden: true, ..Options::default() };
    let warnings = translate(options, Stage::Fragment, &text).unwrap().warnings.to_string();
    assert!(warnings.contains("cannot guard"), "{warnings}");
}

#[test]
fn textures_of_two_types_at_one_binding_get_a_slot_each() {
    let text = format!(
        "{FRAGMENT} layout(binding = 3, r32f) readonly uniform image2D from;
        layout(binding = 3, r32f) writeonly uniform image2D to;
        void main() {{ imageStore(to, ivec2(1), imageLoad(from, ivec2(0))); }}"
    );
    let options = Options { api: Some(Api::Vulkan), ..Options::default() };
    let slots = translate(options, Stage::Fragment, &text).unwrap().reflection.metal_slots;
    assert_eq!(Vec::from_iter(slots.iter().map(|it| (it.binding, it.index))), [(3, 0), (3, 1)]);
}

#[test]
fn a_view_is_an_amplification() {
    let text = "#extension GL_EXT_multiview : require
        void main() { gl_Position = vec4(gl_ViewIndex); }";
    let code = code(Options::default(), Stage::Vertex, text);
    assert!(code.starts_with("// Metal 2.3") && code.contains("[[amplification_id]]"), "{code}");
}

#[test]
fn metal_numbers_each_table_from_zero() {
    let text = format!(
        "{FRAGMENT} layout(set = 2, binding = 7) uniform sampler2D map; \
            layout(set = 1, binding = 5) uniform B {{ vec4 tint; }};
        void main() {{ color = tint * texture(map, v.xy); }}"
    );
    let translation = translate(Options::default(), Stage::Fragment, &text).unwrap();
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

#[test]
fn only_what_a_stage_uses_takes_a_slot() {
    let text = format!(
        "{FRAGMENT} layout(binding = 0) uniform sampler2D unused;
        layout(binding = 1) uniform sampler2D fetched;
        layout(binding = 2) uniform sampler2D sampled;
        vec4 never() {{ return texture(unused, v.xy); }}
        void main() {{ color = texelFetch(fetched, ivec2(v), 0) + texture(sampled, v.xy); }}"
    );
    let options = Options { disable: vec!["drop-unused".into()], ..Options::default() };
    let translation = translate(options, Stage::Fragment, &text).unwrap();
    let slots = translation.reflection.metal_slots.iter().map(|it| (it.binding, it.index));
    assert_eq!(Vec::from_iter(slots), [(1, 0), (2, 1), (102, 0)]);
}

#[test]
fn a_seventeenth_sampler_is_refused() {
    let each = |piece: fn(u32) -> String| (0..17).map(piece).collect::<String>();
    let text = format!(
        "{FRAGMENT} {} void main() {{ {} }}",
        each(|at| format!("layout(binding = {at}) uniform sampler2D s{at};")),
        each(|at| format!("color += texture(s{at}, v.xy);"))
    );
    let report = translate(Options::default(), Stage::Fragment, &text).unwrap_err().to_string();
    assert!(report.contains("no slot left for this sampler"), "{report}");
}

/// The MSL for this body of `main`, made on a small stack.
fn on_small_stack(body: String) -> Result<String, String> {
    let run = move || {
        let text = format!("{FRAGMENT} void main() {{ {body} }}");
        let translation =
            translate(Options::default(), Stage::Fragment, &text).map_err(|it| it.to_string())?;
        Ok(translation.text(Stage::Fragment).unwrap().to_owned())
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap()
}

fn nesting(text: &str) -> i32 {
    let steps = text
        .bytes()
        .map(|byte| i32::from(b"({".contains(&byte)) - i32::from(b")}".contains(&byte)));
    steps.fold((0, 0), |(depth, deepest), step| (depth + step, deepest.max(depth))).1
}

/// clang takes 256 levels of brackets.
#[test]
fn long_chains_and_deep_code_stay_within_clangs_limit() {
    let each = |piece: fn(u32) -> String, count| (0..count).map(piece).collect::<String>();
    for body in [
        each(|at| format!("if (v.x < {at}.0) color.x = {at}.0; else "), 2000) + "color = v;",
        format!("color = {} v;", each(|at| format!("v.x < {at}.0 ? v * {at}.0 : "), 200)),
        format!("color = v {};", " + v * v".repeat(5000)),
        format!("color = {}v{};", "sin(".repeat(200), ")".repeat(200)),
        format!("color = {}v{};", "vec4(mod(".repeat(60), ", v).x)".repeat(60)),
        format!("{} color = v; {}", "{".repeat(200), "}".repeat(200)),
        format!("{} color = v; {}", "while (color.x < v.x) {".repeat(124), "}".repeat(124)),
        format!("{} color = v; {}", "switch (int(v.x)) { case 1:".repeat(62), "}".repeat(62)),
    ] {
        assert!(nesting(&on_small_stack(body).unwrap()) < 256);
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
    assert!(nested(32).unwrap().contains("S31"));
    assert!(nested(34).unwrap_err().contains("MaxTypeNesting"));
}

#[test]
fn a_global_may_start_as_a_constant_that_a_workaround_has_taken_apart() {
    let text = format!(
        "{FRAGMENT} struct Inner {{ float x; }}; struct Outer {{ Inner inner; }};
        Outer g[2] = Outer[2](Outer(Inner(1.5)), Outer(Inner(2.5)));
        void main() {{ g[0].inner.x += v.x; color = vec4(g[0].inner.x, g[1].inner.x, 0, 1); }}"
    );
    let enable = vec!["wrap-struct-constructors".into()];
    let code = code(Options { enable, ..Options::default() }, Stage::Fragment, &text);
    assert!(code.contains("1.5") && code.contains("2.5"), "{code}");
}

#[test]
fn a_float_becomes_a_16_bit_integer() {
    let text = format!(
        "#extension GL_EXT_shader_explicit_arithmetic_types : require
        {FRAGMENT} void main() {{ color = vec4(i16vec2(v.xy), uint16_t(float16_t(v.z)), 1); }}"
    );
    let code = code(Options::default(), Stage::Fragment, &text);
    assert!(code.contains("short2(in.v.xy)") && code.contains("ushort(half(in.v.z))"), "{code}");
}

#[test]
fn an_attribute_past_the_last_is_refused() {
    let text = "layout(location = 31) in vec4 at; void main() { gl_Position = at; }";
    let report = translate(Options::default(), Stage::Vertex, text).unwrap_err().to_string();
    assert!(report.contains("31 vertex attributes"), "{report}");
}

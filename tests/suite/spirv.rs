//! The SPIR-V writer's choices and refusals. What modules compute, and that they are valid, is
//! tested in `tests/gpu`.

use chamfer::back::spirv::{DebugInfo, Environment};
use chamfer::{Limit, Limits, Options, Source, Stage, Target, Translator};
use spirv::{Capability, Decoration, Op};

pub struct Module(pub Vec<u32>);

impl Module {
    /// The operands of each instruction that does `op`.
    pub fn all(&self, op: Op) -> Vec<&[u32]> {
        let mut rest = &self.0[5..];
        let instructions = std::iter::from_fn(|| rest.split_off(..(*rest.first()? >> 16) as usize));
        instructions
            .filter(|words| words[0] & 0xFFFF == op as u32)
            .map(|words| &words[1..])
            .collect()
    }

    pub fn count(&self, op: Op) -> usize {
        self.all(op).len()
    }

    /// The string of each instruction that does `op`, which starts at the operand `position`.
    pub fn texts(&self, op: Op, position: usize) -> Vec<String> {
        self.all(op).into_iter().map(|operands| text(&operands[position..])).collect()
    }

    pub fn capabilities(&self) -> Vec<Capability> {
        self.all(Op::Capability)
            .into_iter()
            .map(|it| Capability::from_u32(it[0]).unwrap())
            .collect()
    }

    /// The decorations of what is called `name`, and of its members, such as `Binding 2` and
    /// `1: Offset 16`.
    pub fn decorations(&self, name: &str) -> String {
        let id = self
            .all(Op::Name)
            .into_iter()
            .find(|it| text(&it[1..]) == name)
            .expect("it has a name")[0];
        let show = |words: &[u32]| {
            let operands =
                String::from_iter(words[1..].iter().map(|operand| format!(" {operand}")));
            format!("{:?}{operands}", Decoration::from_u32(words[0]).unwrap())
        };
        let of = |op| self.all(op).into_iter().filter(move |it| it[0] == id);
        let members = of(Op::MemberDecorate).map(|it| format!("{}: {}", it[1], show(&it[2..])));
        let mut all = Vec::from_iter(of(Op::Decorate).map(|it| show(&it[1..])).chain(members));
        all.sort();
        all.join(", ")
    }

    fn decorated(&self, decoration: Decoration) -> usize {
        self.all(Op::Decorate).into_iter().filter(|it| it[1] == decoration as u32).count()
    }
}

fn text(words: &[u32]) -> String {
    String::from_utf8(
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect(),
    )
    .unwrap()
}

fn translate(options: Options, sources: &[Source<'_>]) -> Result<Vec<Module>, String> {
    let mut translator =
        Translator::new(Options { target: Target::Spirv, verify: true, ..options }).unwrap();
    let outputs = translator.translate(sources).map_err(|report| report.to_string())?.outputs;
    Ok(outputs.iter().map(|output| Module(output.code.as_words().unwrap().to_vec())).collect())
}

/// A source without a `#version` is in 4.50.
fn try_fragment(options: Options, source: &str) -> Result<Module, String> {
    let source = if source.starts_with("#version") {
        source.to_owned()
    } else {
        format!("#version 450\n{source}")
    };
    Ok(translate(options, &[Source::new(Stage::Fragment, &source)])?.remove(0))
}

#[track_caller]
fn fragment_with(options: Options, source: &str) -> Module {
    try_fragment(options, source).unwrap_or_else(|report| panic!("{report}"))
}

#[track_caller]
fn fragment(source: &str) -> Module {
    fragment_with(Options::default(), source)
}

/// `main` with `body`, an input `v` and an output `color`.
fn main_with(body: &str) -> String {
    format!(
        "layout(location = 0) in vec4 v; layout(location = 0) out vec4 color; void main() {{ \
            {body} }}"
    )
}

#[track_caller]
fn refuses(options: Options, source: &str, words: &str) {
    let report = try_fragment(options, source).err().expect("it is refused");
    assert!(report.contains(words), "{report}");
}

fn environment(environment: Environment) -> Options {
    let mut options = Options::default();
    options.spirv.environment = Some(environment);
    options
}

fn enabling(pass: &str) -> Options {
    Options { enable: vec![pass.into()], ..environment(Environment::Vulkan1_3) }
}

const SUBGROUPS: &str = "#version 450\n#extension GL_KHR_shader_subgroup_basic : require\n";

#[test]
fn the_interface_is_there_even_if_it_is_not_used() {
    let module = fragment(
        "layout(set = 1, binding = 2, row_major) uniform Camera { vec3 eye; float near; mat2x3 m; \
            } camera;
        layout(binding = 3) readonly buffer Lights { float power[]; };
        layout(constant_id = 7) const int QUALITY = 2;
        layout(location = 4, component = 1) flat in int layer;
        void main() {}",
    );
    assert_eq!(module.decorations("camera"), "Binding 2, DescriptorSet 1");
    assert_eq!(
        module.decorations("Camera"),
        "0: Offset 0, 1: Offset 12, 2: MatrixStride 16, 2: Offset 16, 2: RowMajor, Block"
    );
    assert_eq!(module.decorations("Lights"), "0: NonWritable, 0: Offset 0, BufferBlock");
    assert_eq!(module.decorations("QUALITY"), "SpecId 7");
    assert_eq!(module.decorations("layer"), "Component 1, Flat, Location 4");
}

#[test]
fn captured_outputs_get_their_implied_offsets_and_strides() {
    let source = "#version 450
        layout(location = 0, xfb_buffer = 1, xfb_offset = 4) out B { vec2 a; double b; } block;
        layout(location = 3, xfb_offset = 8, xfb_stride = 32) out float c;
        void main() {}";
    let module =
        translate(Options::default(), &[Source::new(Stage::Vertex, source)]).unwrap().remove(0);
    assert_eq!(module.decorations("B"), "0: Offset 4, 1: Offset 16, Block");
    assert_eq!(module.decorations("block"), "Location 0, XfbBuffer 1, XfbStride 24");
    assert_eq!(module.decorations("c"), "Location 3, Offset 8, XfbBuffer 0, XfbStride 32");
}

#[test]
fn only_opengl_buffers_may_alias() {
    let source = "layout(binding = 0) buffer A { int i; } a; \
        layout(binding = 1) restrict buffer B { int i; } b;
        void main() { a.i = b.i; }";
    let opengl =
        fragment_with(Options { api: Some(chamfer::Api::OpenGl), ..Options::default() }, source);
    assert_eq!(
        [opengl.decorated(Decoration::Aliased), fragment(source).decorated(Decoration::Aliased)],
        [1, 0]
    );
}

#[test]
fn only_what_is_used_is_asked_for() {
    let start =
        "#extension GL_EXT_shader_16bit_storage : require\n#extension GL_EXT_multiview : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer B { float16_t h; };";
    let stored = fragment(&format!("{start} void main() {{ h = float16_t(float(h) * 2); }}"));
    assert_eq!(stored.capabilities(), [Capability::Shader, Capability::StorageBuffer16BitAccess]);
    assert_eq!(stored.texts(Op::Extension, 0), ["SPV_KHR_16bit_storage"]);
    let computed = fragment_with(
        environment(Environment::Vulkan1_1),
        &format!("{start} void main() {{ h *= h; }}"),
    );
    assert!(computed.capabilities().contains(&Capability::Float16));
    assert_eq!(computed.count(Op::Extension), 0);
}

#[test]
fn the_version_is_the_lowest_that_serves_the_whole_program() {
    let versions = |options, body: &str| {
        let vertex = format!("{SUBGROUPS}void main() {{}}");
        let fragment = format!("{SUBGROUPS}void main() {{ {body} }}");
        let modules = translate(
            options,
            &[Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, &fragment)],
        );
        modules.map(|modules| Vec::from_iter(modules.iter().map(|module| module.0[1] >> 8)))
    };
    assert_eq!(versions(Options::default(), "").unwrap(), [0x100; 2]);
    assert_eq!(versions(Options::default(), "subgroupBarrier();").unwrap(), [0x103; 2]);
    assert_eq!(
        versions(Options::default(), "uint n = gl_SubgroupSize; if (n > 9u) discard;").unwrap(),
        [0x103; 2]
    );
    assert_eq!(versions(Options::default(), "{ return; } subgroupBarrier();").unwrap(), [0x100; 2]);
    assert_eq!(versions(environment(Environment::Vulkan1_2), "").unwrap(), [0x105; 2]);
    assert_eq!(versions(enabling("stay-on-spirv-1.3"), "").unwrap(), [0x103; 2]);
    assert!(
        versions(environment(Environment::Vulkan1_0), "subgroupBarrier();")
            .unwrap_err()
            .contains("vulkan1.1")
    );
}

#[test]
fn precise_covers_what_flows_into_it_and_no_more() {
    let module = fragment(&main_with(
        "float a = v.x * v.y, b = v.z * v.w; precise float c = a + v.z; color = vec4(c - b);",
    ));
    assert_eq!(module.decorated(Decoration::NoContraction), 2);
}

#[test]
fn an_operation_is_relaxed_only_if_its_operands_are() {
    let relaxed = |body: &str| {
        let start = "#version 310 es\nlayout(location = 0) flat in highp int h; \
            layout(location = 1) flat in mediump int m;";
        let source =
            format!("{start} layout(location = 0) out highp int o; void main() {{ o = {body}; }}");
        fragment(&source).decorated(Decoration::RelaxedPrecision) - 1
    };
    assert_eq!(["m * 2", "m * h", "bitCount(h)"].map(relaxed), [1, 0, 0]);
}

#[test]
fn locals_have_memory_only_where_paths_meet_or_a_debugger_looks() {
    let locals = |debug_info, body: &str| {
        let mut options = Options::default();
        options.spirv.debug_info = debug_info;
        fragment_with(options, &main_with(body)).count(Op::Variable) - 2
    };
    let straight = "vec4 a = v; a *= a; a.y = 1; color = a + v;";
    assert_eq!([locals(DebugInfo::Names, straight), locals(DebugInfo::Lines, straight)], [0, 1]);
    assert_eq!(fragment(&main_with(straight)).count(Op::Load), 1);
    assert_eq!(locals(DebugInfo::Names, "vec4 a = v; while (a.x < 9) a *= a; color = a;"), 1);
}

#[test]
fn debuggers_get_the_source_and_its_lines() {
    let source = "#version 450\nlayout(location = 0) out float o;\nvoid main() {\n    float inner \
        = 1;\n\n    o = inner;\n}";
    let mut options = Options::default();
    options.spirv.debug_info = DebugInfo::Lines;
    let module = fragment_with(options.clone(), source);
    assert_eq!(module.texts(Op::Source, 3), [source]);
    assert_eq!(Vec::from_iter(module.all(Op::Line).iter().map(|line| line[1])), [4, 6]);

    options.spirv.debug_info = DebugInfo::Full;
    let module = fragment_with(options, source);
    assert_eq!(module.texts(Op::ExtInstImport, 1), ["NonSemantic.Shader.DebugInfo.100"]);
    assert!(
        [source, "inner", "main", "float"]
            .iter()
            .all(|it| module.texts(Op::String, 1).iter().any(|text| text == it))
    );
}

#[test]
fn a_format_has_its_escapes_obeyed() {
    let printing = |text: &str| {
        format!(
            "#extension GL_EXT_debug_printf : require\nvoid main() {{ debugPrintfEXT(\"{text}\"); \
                }}"
        )
    };
    assert_eq!(fragment(&printing(r"a\tb\x41\101\\")).texts(Op::String, 1), ["a\tbAA\\"]);
    refuses(Options::default(), &printing(r"a\0b"), "no zero");
}

#[test]
fn selections_and_switches_have_workarounds() {
    let select = main_with("color = v.x > 0 ? v : -v;");
    assert_eq!(
        [
            fragment(&select).count(Op::Select),
            fragment_with(enabling("branch-for-select"), &select).count(Op::Select)
        ],
        [1, 0]
    );
    let switch = main_with("switch (int(v.x)) { case 1: color = v; }");
    let branches = |module: Module| module.count(Op::BranchConditional);
    assert_eq!(
        [branches(fragment(&switch)), branches(fragment_with(enabling("guard-switch"), &switch))],
        [0, 1]
    );
}

#[test]
fn varyings_can_be_given_one_precision() {
    let vertex = "#version 300 es
        struct S { mediump float a; mediump float b; }; out S s; out highp float high; \
        out mediump float low;
        void main() { high = low = s.a = s.b = 1.0; }";
    let fragment = "#version 300 es
        precision mediump float; struct S { highp float a; float b; }; in S s; \
        in float high, low; out float o;
        void main() { o = high + low + s.a + s.b; }";
    let sources = [Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, fragment)];
    for module in translate(enabling("match-varying-precision"), &sources).unwrap() {
        let relaxed = ["high", "low"].map(|name| module.decorations(name).contains("Relaxed"));
        assert_eq!((relaxed, &*module.decorations("S")), ([false, true], "1: RelaxedPrecision"));
    }
}

#[test]
fn what_vulkan_lacks_is_refused_where_it_stands() {
    let size = "layout(constant_id = 0) const float F = 2; layout(binding = 0) buffer B { \
        int a[int(F)]; }; void main() {}";
    refuses(Options::default(), size, "cannot compute an array's size");
    refuses(Options::default(), "float f(); float g; void main() { g = f(); }", "never defined");
    refuses(Options::default(), "void other() {}", "`main`");
    let without = |pass: &str| Options { disable: vec![pass.into()], ..Options::default() };
    refuses(
        without("replace-opengl-builtins"),
        "#version 100\nvoid main() { gl_FragColor = vec4(1); }",
        "gl_FragColor",
    );
    let control = translate(
        Options::default(),
        &[Source::new(Stage::TessControl, "#version 450\nvoid main() {}")],
    );
    assert!(control.err().unwrap().contains("vertices"));
}

#[test]
fn the_limits_of_spirv_are_errors() {
    let list = format!("const int LIST[] = int[]({}1);", "0, ".repeat(66_000));
    refuses(
        Options::default(),
        &format!("{list} {}", main_with("color.x = LIST[int(v.x)];")),
        "65,535 words",
    );

    let each = |count: usize, text: &str| {
        String::from_iter((0..count).map(|at| text.replace('@', &at.to_string())))
    };
    let call = main_with(&format!("f({}0);", each(255, "@, ")));
    refuses(
        Options::default(),
        &format!("void f({}int last) {{}} {call}", each(255, "int p@, ")),
        "255 parameters",
    );
    let opengl = Options { api: Some(chamfer::dialect::Api::OpenGl), ..Options::default() };
    let sum = main_with(&each(16_384, "color.x += u@;"));
    refuses(opengl, &format!("{} {sum}", each(16_384, "uniform float u@;")), "16,383 members");

    let structs =
        String::from_iter((1..40).map(|at| format!("struct S{at} {{ S{} a, b; }};", at - 1)));
    let source = format!(
        "struct S0 {{ int i; }}; {structs} S39 a, b; {}",
        main_with("if (a == b) discard;")
    );
    let mut limits = Limits::default();
    (limits[Limit::MaxOutputBytes], limits[Limit::MaxTypeNesting]) = (i32::MAX, 2000);
    let options = Options { limits: Some(limits), ..Options::default() };
    refuses(options.clone(), &source, "4,194,303 ids");

    let structs = String::from_iter(
        (1..60).map(|at| format!("struct S{at} {{ S{} a{}; }};", at - 1, "[1]".repeat(30))),
    );
    let source = format!(
        "struct S0 {{ int i; }}; {structs} S59 a, b; {}",
        main_with("if (a == b) discard;")
    );
    refuses(options, &source, "at most 255 deep");
}

#[test]
fn the_deepest_and_the_longest_shaders_fit_a_small_stack() {
    let nested = |open: &str, middle: &str, close: &str| {
        format!("{}{middle}{}", open.repeat(120), close.repeat(120))
    };
    let bodies = [
        format!("color = {};", nested("abs(-", "v", ")")),
        format!("color.x = {};", nested("v[int(", "1", ")]")),
        format!("color = v{};", " * v".repeat(5000)),
        nested("if (v.x > 0) for (;;) ", "color = v;", ""),
        format!("{} discard;", "if (abs(v.x) > 0) color = v; else ".repeat(2000)),
    ];
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    let stores =
        thread.spawn(move || bodies.map(|body| fragment(&main_with(&body)).count(Op::Store)));
    assert_eq!(stores.unwrap().join().unwrap(), [1, 1, 1, 1, 2000]);
}

#[test]
fn discard_demotes_only_in_vulkans_glsl() {
    let text = "#version 450
        layout(location = 0) out vec4 color;
        void main() { while (true) { color.x++; if (color.x > 1.0) { discard; break; } } }";
    let counts = |options: Options| {
        let module = try_fragment(options, text).unwrap();
        [Op::DemoteToHelperInvocation, Op::TerminateInvocation].map(|op| module.count(op))
    };
    let latest = || environment(Environment::Vulkan1_3);
    assert_eq!(counts(latest()), [1, 0]);
    assert_eq!(counts(Options { api: Some(chamfer::Api::OpenGl), ..latest() }), [0, 1]);
    assert_eq!(counts(Options { harden: true, ..latest() }), [0, 1]);

    // The helper goes on, so the `break` must not be pruned.
    let demoted = text.replace("discard", "demote");
    let demoted =
        demoted.replacen('\n', "\n#extension GL_EXT_demote_to_helper_invocation : enable\n", 1);
    assert!(try_fragment(latest(), text).unwrap().0 == try_fragment(latest(), &demoted).unwrap().0);
}

#[test]
fn a_string_from_a_macro_or_with_long_escapes() {
    let text = r#"#version 450
        #extension GL_EXT_debug_printf : require
        #define SAY(x) debugPrintfEXT(#x)
        #define EXPAND(x) SAY(x)
        #define N 3
        void main() { SAY( N  +"a\n" ); EXPAND(N); debugPrintfEXT("\x000041Z"); }"#;
    let module = try_fragment(Options::default(), text).unwrap();
    assert_eq!(module.texts(Op::String, 1), [r#"N +"a\n""#, "3", "AZ"]);
}

//! Running shaders on the CPU, and checking that passes keep their meaning.

use chamfer::analysis::run::{Environment, Halt, Input, Invocation, Lookup, Seeded, Textures, run};
use chamfer::analysis::{Verdict, check_meaning};
use chamfer::diagnostic::Result;
use chamfer::transforms::{normalize, optimize, safety, workarounds};
use chamfer::tree::{BinaryOp, Jump, Kind, Op, Shader, UnaryOp, Value};
use chamfer::tree_util::{Rules, expression};
use chamfer::{Options, Source, Stage, Target, Translator};

pub fn parse(stage: Stage, text: &str) -> Shader {
    let parsed = Translator::new(Options::default()).unwrap().parse(Source::new(stage, text));
    parsed.unwrap_or_else(|report| panic!("{report}"))
}

/// A fragment shader with some inputs, the output `o`, and `text`, which is the body of `main`
/// unless it has one.
pub fn fragment(text: &str) -> Shader {
    const HEAD: &str = "#version 310 es\nprecision highp float; precision highp int;
        uniform float u; uniform int n; uniform sampler2D image; in vec4 v; out vec4 o;\n";
    let text =
        if text.contains("main(") { text.into() } else { format!("void main() {{ {text} }}") };
    parse(Stage::Fragment, &format!("{HEAD}{text}"))
}

struct Coordinates;

impl Textures for Coordinates {
    fn read(&self, lookup: &Lookup<'_>) -> [f64; 4] {
        [
            lookup.point[0],
            lookup.point[1],
            lookup.rest.first().copied().unwrap_or(0.0),
            lookup.name.len() as f64,
        ]
    }

    fn size(&self, _: &str) -> [u32; 3] {
        [4, 2, 1]
    }
}

/// Uniforms are 2, and `v` is the place in the quad times 3.
fn invocations(shader: &Shader) -> std::result::Result<Vec<Invocation>, Halt> {
    let inputs = |input: &Input<'_>| {
        Some(Value::Uint(if input.name == "v" {
            (input.invocation as u64 >> input.component & 1) * 3
        } else {
            2
        }))
    };
    let mut environment = Environment::new(&inputs, &Coordinates);
    environment.step_limit = 100_000;
    run(shader, &environment)
}

fn shown(invocation: &Invocation, name: &str) -> String {
    Vec::from_iter(invocation.outputs[name].iter().map(ToString::to_string)).join(" ")
}

#[track_caller]
fn gives(text: &str, color: &str) {
    assert_eq!(shown(&invocations(&fragment(text)).unwrap()[3], "o"), color);
}

#[test]
fn statements_and_calls_run_in_order() {
    gives(
        "int s = 0;
        for (int i = 0; i < 9; i++) { if (i == n) continue; if (i > 4) break; s += i; }
        o = vec4(s);",
        "8.0 8.0 8.0 8.0",
    );
    gives(
        "o = vec4(0);
        switch (n) { case 1: o.x = 1.; default: o.y = 1.; case 2: o.z = 1.; case 3: o.w = 1.; }",
        "0.0 0.0 1.0 1.0",
    );
    gives(
        "int i = n; bool b = i > 5 && i++ > 0; o = vec4(i++, ++i, b, b ? 7 : i);",
        "2.0 4.0 0.0 4.0",
    );
    gives(
        "float g; bool turn(inout vec2 p) { p = vec2(p.y, -p.x); return g == u; }
        void main() { g = u; o = vec4(1, 2, 3, 4); o.w = float(turn(o.zx)); }",
        "-3.0 2.0 1.0 1.0",
    );
    gives(
        "mat3 m = mat3(mat2(u)); m[n - 1].zyx[n] = 5.0; o = vec4(m * vec3(1), modf(u + 0.5, o.x));",
        "7.0 2.0 1.0 0.5",
    );
}

#[test]
fn what_is_undefined_stays_apart_from_what_is_not() {
    gives(
        "float a[2], x; a[0] = u; o.xyz = vec3(sqrt(vec2(-u, u * u)), a[n]);",
        "undefined 2.0 undefined unwritten",
    );
    gives("bool b; o = vec4(1); if (b) o.x = 2.0; while (b) o.y++;", "undefined undefined 1.0 1.0");
}

#[test]
fn a_quad_has_derivatives_and_textures() {
    gives(
        "o = vec4(dFdx(v.x * v.x), dFdy(v.x), fwidth(v.x - v.y), dFdy(dFdx(v.x * v.y)));",
        "9.0 0.0 6.0 9.0",
    );
    gives("o = textureProjLodOffset(image, vec3(4, 8, u), 7.0, ivec2(1, 1));", "2.25 4.5 7.0 5.0");
    let quad = invocations(&fragment("if (v.x > 0.0) discard; o = v;")).unwrap();
    assert_eq!(
        Vec::from_iter(quad.iter().map(|it| it.is_discarded)),
        [false, true, false, true].map(Some)
    );
}

#[test]
fn a_work_group_shares_memory_across_barriers() {
    let text = "#version 310 es\nlayout(local_size_x = 4) in;
        shared uint s[4];
        buffer B { uint count; uint all[]; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            s[i] = i;
            for (int round = 0; round < 2; round++) {
                barrier();
                uint next = s[(i + 1u) % 4u];
                barrier();
                s[i] += next;
            }
            all[i] = s[i];
            atomicAdd(count, 10u);
        }";
    let group = invocations(&parse(Stage::Compute, text)).unwrap();
    assert_eq!(
        ["all[0]", "all[1]", "all[2]", "all[3]", "count"].map(|it| shown(&group[3], it)),
        ["4u", "8u", "8u", "4u", "42u"]
    );
}

#[test]
fn atomic_loads_and_stores_move_values() {
    let text = "#version 450\n#extension GL_KHR_memory_scope_semantics : require
        buffer B { uint from; uint to; };
        void main() { atomicStore(to, atomicLoad(from, 1, 0, 0) + 5u, 1, 0, 0); }";
    let group = invocations(&parse(Stage::Compute, text)).unwrap();
    assert_eq!(["from", "to"].map(|it| shown(&group[0], it)), ["2u", "7u"]);
}

#[test]
fn a_run_has_limits() {
    assert_eq!(invocations(&fragment("while (u > 0.0) o = v;")), Err(Halt::OutOfSteps));
    let chain: String =
        (1..3000).map(|it| format!("float f{it}() {{ return f{}(); }}", it - 1)).collect();
    let deep =
        fragment(&format!("float f0() {{ return u; }} {chain} void main() {{ o.x = f2999(); }}"));
    assert_eq!(invocations(&deep), Err(Halt::TooDeep));
    assert_eq!(
        run(&parse(Stage::Vertex, "void f() {}"), &Environment::new(&Seeded(0), &Seeded(0))),
        Err(Halt::Incomplete)
    );
}

fn meaning(before: &str, after: &str) -> std::result::Result<(), String> {
    check_meaning(&fragment(before), &fragment(after))
        .map(drop)
        .map_err(|error| format!("{error}\n{}", error.notes().join("\n")))
}

#[test]
fn a_difference_is_shown_with_its_inputs() {
    let message = meaning("o = vec4(u - v.x);", "o = vec4(v.x - u);").unwrap_err();
    assert!(
        message.contains("`o` was (")
            && message.contains("\nu = 0.")
            && message.contains("\nv = (0."),
        "{message}"
    );
    assert!(
        meaning("o = v;", "if (u > 0.5) discard; o = v;")
            .unwrap_err()
            .contains("was kept, and is now discarded")
    );
    assert!(meaning("o = v * v;", "o = pow(v, vec4(2));").unwrap_err().contains("undefined"));
    assert!(meaning("o = v;", "while (u == u) o = v;").unwrap_err().contains("too many steps"));
}

#[test]
fn rounding_and_undefined_results_are_no_difference() {
    meaning("o = pow(v, vec4(2));", "o = v * v;").unwrap();
    meaning("float x; o = vec4(x, u / 0.0, v[n], 1);", "o = vec4(0, 0, v[clamp(n, 0, 3)], 1);")
        .unwrap();
    meaning("o = fract(sin(v / 3.0 * 90.0) * 43758.5);", "o = fract(sin(v * 30.0) * 43758.5);")
        .unwrap();
}

#[test]
fn a_faulty_rule_is_named() {
    let translate = |rules: &str| {
        let options = Options {
            rules: vec![Rules::parse("my.rules", rules).unwrap()],
            check_meaning: true,
            ..Options::default()
        };
        let text =
            "attribute vec4 p, q; void main() { gl_Position = pow(p, vec4(2.0)) - q * 2.0; }";
        Translator::new(options)
            .unwrap()
            .translate(&[Source::new(Stage::Vertex, text)])
            .map(drop)
            .map_err(|it| it.to_string())
    };
    translate("$a * 2.0 => $a + $a;").unwrap();
    let report = translate("$a * 2.0 => $a + $a;\n$a - $b => $b - $a;").unwrap_err();
    assert!(report.contains("my.rules:2") && report.contains("gl_Position"), "{report}");
}

#[test]
fn what_cannot_be_checked_is_said() {
    let warnings = |target: Target, stage: Stage, text: &str| {
        let mut translator =
            Translator::new(Options { target, check_meaning: true, ..Options::default() }).unwrap();
        translator.translate(&[Source::new(stage, text)]).unwrap().warnings.to_string()
    };
    let position = "attribute vec4 p; void main() { 1.0; gl_Position = p; }";
    assert_eq!(warnings(Target::Essl, Stage::Vertex, position), "");
    assert!(
        warnings(Target::Spirv, Stage::Vertex, position)
            .contains("`depth-to-zero-one` is not checked")
    );
    let library = "float f(float x) { 1.0; }";
    assert_eq!(
        warnings(Target::Essl, Stage::Vertex, library)
            .matches("lacks code that it needs to run")
            .count(),
        1
    );
    let index = "#version 450\nvoid main() { gl_Position = vec4(gl_InstanceIndex); }";
    let pushed = "#version 450\nlayout(push_constant) uniform Draw { vec4 at; } draw;
        void main() { gl_Position = draw.at; }";
    for text in [index, pushed] {
        assert!(
            warnings(Target::Glsl, Stage::Vertex, text)
                .contains("`vulkan-to-opengl` is not checked, since it exchanges")
        );
    }
}

type Transform = fn(&mut Shader) -> Result<()>;

/// Each is a real pass, and then a slip that its author might have made.
const FAULTS: [(Transform, Transform, &str); 5] = [
    (
        safety::clamp_indices,
        |shader| {
            let [_, _, last] = shader.operands(shader.find(chamfer::tree::Builtin::Clamp)[0]);
            shader.wrap(last, |shader, last| expression!(shader, "$last - 1.0", last))
        },
        "o = vec4(v[n]);",
    ),
    (
        workarounds::logic_to_ternary,
        |shader| {
            let [_, _, otherwise] = shader.operands(shader.find(Kind::Ternary)[0]);
            shader.wrap(otherwise, |shader, x| shader.build(Op::Unary(UnaryOp::Not), [x]))
        },
        "o = vec4(u > 0.5 && v.x > 0.5);",
    ),
    (
        workarounds::do_while_to_while,
        |shader| {
            shader.set_ops(
                shader.find(Jump::Continue).into_iter().map(|it| (it, Op::Jump(Jump::Break))),
            )
        },
        "int i = 0; o = v; do { if (i == n) continue; o += u; } while (++i < 4);",
    ),
    (
        optimize::inline_functions,
        |shader| {
            let copy_out = shader.find(Kind::Assign).into_iter().max().unwrap();
            let block = shader.parent(copy_out).unwrap();
            let position = shader.position(copy_out);
            shader.splice(block, position..position + 1, []);
            Ok(())
        },
        "void grow(inout vec4 x) { x *= u; } void main() { o = v; grow(o); }",
    ),
    (
        normalize::defer_global_init,
        |shader| {
            shader.set_ops(
                shader
                    .find(BinaryOp::Divide)
                    .into_iter()
                    .map(|it| (it, Op::Binary(BinaryOp::Multiply))),
            )
        },
        "float g = 1.0 / u; void main() { o = v * g; }",
    ),
];

#[test]
fn a_fault_in_a_pass_is_caught() {
    for (pass, fault, text) in FAULTS {
        let before = fragment(text);
        let mut after = before.clone();
        pass(&mut after).unwrap();
        assert_ne!(before.dump(), after.dump(), "{text}");
        assert_eq!(check_meaning(&before, &after), Ok(Verdict::Kept));
        fault(&mut after).unwrap();
        assert!(check_meaning(&before, &after).is_err(), "{text}");
    }
}

#[test]
fn a_converted_out_argument_is_placed_before_the_call() {
    let text = "#version 120
        void reset(inout int k, out int n, out float last) { n = 9; k = 0; last = 5.0; }
        void main() {
            vec4 v = vec4(0.0);
            int k = 1;
            reset(k, v[k], v.z);
            reset(k, v.w, v.w);
            gl_Position = v;
        }";
    assert_eq!(
        shown(&invocations(&parse(Stage::Vertex, text)).unwrap()[0], "gl_Position"),
        "0.0 9.0 5.0 5.0"
    );
}

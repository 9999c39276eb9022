//! Control-flow graphs, lattices, the analyses, the proofs that rest on them, and the lints.

use std::fmt::Debug;

use chamfer::analysis::lattice::*;
use chamfer::analysis::{ControlFlowGraph, StockAnalysis, lint};
use chamfer::transforms::safety::{clamp_indices, zero_locals, zero_outputs, zero_position};
use chamfer::tree::{Builtin, Shader};
use chamfer::tree_util::{Zeroing, find_main, to_glsl};
use chamfer::{Options, Source, Stage, Translator};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::interpreter::{fragment, parse};

fn graph(shader: &Shader) -> ControlFlowGraph {
    ControlFlowGraph::new(shader, find_main(shader).unwrap().1)
}

#[test]
fn a_graph_lists_its_edges() {
    let shader = fragment("if (u > 0.0) o = v; else o = -v; o.w = 1.0;");
    let successors = "Successors:\n^0 -> [^1, ^2]\n^1 -> [^3]\n^2 -> [^3]\n^3 -> []\n";
    assert_eq!(
        graph(&shader).to_string(),
        format!("{successors}Predecessors:\n^0 <- []\n^1 <- [^0]\n^2 <- [^0]\n^3 <- [^1, ^2]\n")
    );
    let dot = graph(&shader).to_dot(&shader, "main");
    assert!(dot.contains("2 [label=\"^2\\lo = -v\\l\"];\n    2 -> 3;"), "{dot}");
}

#[test]
fn every_way_to_branch_is_an_edge() {
    for (text, successors) in [
        ("bool b = n > 0 && n < 4;", "[[1, 2], [2], []]"),
        ("if (n < 0 || n > 4) o = v;", "[[1, 2], [2, 3], [3], []]"),
        ("o = n > 0 ? v : -v;", "[[1, 2], [3], [3], []]"),
        ("if (n > 0) discard; o = v;", "[[1, 2], [3], [3], []]"),
        (
            "switch (n) { case 0: o = v; case 1: o++; break; default: return; } o--;",
            "[[1, 2, 3], [2], [4], [5], [5], []]",
        ),
        (
            "for (int i = 0; i < n; i++) { if (i == 1) continue; if (i == 2) break; }",
            "[[1], [2, 7], [3, 4], [6], [5, 6], [7], [1], []]",
        ),
        ("do o++; while (o.x < u);", "[[1], [1, 2], []]"),
    ] {
        let graph = graph(&fragment(text));
        let found: Vec<_> = graph.blocks().iter().map(|block| &block.successors).collect();
        assert_eq!(format!("{found:?}"), successors, "{text}");
    }
}

fn obeys_laws<L: Lattice + Debug>([a, b, c]: &[L; 3]) {
    // Commutative, associative and idempotent.
    assert_eq!(a.join(b), b.join(a));
    assert_eq!(a.meet(b), b.meet(a));
    assert_eq!(a.join(b).join(c), a.join(&b.join(c)));
    assert_eq!(a.meet(b).meet(c), a.meet(&b.meet(c)));
    assert_eq!(a.join(a), *a);
    assert_eq!(a.meet(a), *a);
    // Each absorbs the other.
    assert_eq!(a.join(&a.meet(b)), *a);
    assert_eq!(a.meet(&a.join(b)), *a);
    assert_eq!(a.is_subseteq(b), a.meet(b) == *a);
    assert!(a.join(b).is_subseteq(&a.widen(b)));
}

fn obeys_bounded_laws<L: BoundedLattice + Debug>(elements: &[L; 3]) {
    obeys_laws(elements);
    assert!(elements.iter().all(|it| L::bottom().is_subseteq(it) && it.is_subseteq(&L::top())));
}

fn flat() -> impl Strategy<Value = Flat<u8>> + Clone {
    prop_oneof![Just(Flat::Bottom), Just(Flat::Top), (0..3_u8).prop_map(Flat::One)]
}

fn interval() -> impl Strategy<Value = Interval> + Clone {
    let bound = prop_oneof![
        (-4..5).prop_map(f64::from),
        any::<f64>(),
        Just(f64::INFINITY),
        Just(f64::NEG_INFINITY)
    ];
    (bound.clone(), bound).prop_map(|(low, high)| Interval::new(low, high))
}

fn set() -> impl Strategy<Value = Set<u8>> + Clone {
    let listed = prop::collection::btree_set(0..5_u8, 0..4).prop_map(Set::Of);
    prop_oneof![1 => Just(Set::All), 4 => listed]
}

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_stock_lattices_obey_the_laws(
        flats in prop::array::uniform3(flat()),
        intervals in prop::array::uniform3(interval()),
        sets in prop::array::uniform3(set()),
        products in prop::array::uniform3((flat(), interval())),
        maps in prop::array::uniform3(prop::collection::btree_map(0..4_u8, interval(), 0..4)),
    ) {
        obeys_bounded_laws(&[Empty; 3]);
        obeys_bounded_laws(&flats);
        obeys_bounded_laws(&intervals);
        obeys_bounded_laws(&sets);
        obeys_bounded_laws(&products);
        obeys_laws(&maps);
    }
}

/// Asserts that the last line of the dump which holds `node` ends in `fact`.
#[track_caller]
fn shows(analysis: StockAnalysis, text: &str, node: &str, fact: &str) {
    let dump = analysis.dump(&fragment(text));
    let line = dump.lines().rfind(|line| line.trim_start().starts_with(node)).unwrap_or_default();
    assert_eq!(line.split_once("// ").map_or("", |(_, fact)| fact), fact, "{text}\n{dump}");
}

#[test]
fn constants_flow_through_branches_loops_and_calls() {
    shows(
        StockAnalysis::Constants,
        "float x = 2.0; if (n > 0) x = 1.0 + 1.0; vec2 p = vec2(x * x, u); o.xy = p;",
        "p#",
        "4.0, ?",
    );
    shows(
        StockAnalysis::Constants,
        "int x = 1; while (o.x < u) { if (x != 1) x = 2; o.x++; } o.x = float(x);",
        "x#",
        "1",
    );
    shows(
        StockAnalysis::Constants,
        "int f(int a) { return a + 1; } void main() { int x = f(1) * f(2); o.x = float(x); }",
        "x#",
        "6",
    );
    shows(StockAnalysis::Constants, "float x = -1.0, y = sqrt(x); o.x = y;", "y#", "");
}

#[test]
fn initialization_is_by_component() {
    shows(
        StockAnalysis::Initialization,
        "vec3 p; p.x = u; if (n > 0) p.y = u; o.xyz = p;",
        "p#",
        "written, perhaps written, unwritten",
    );
    shows(
        StockAnalysis::Initialization,
        "float g; void f() { g = u; } void main() { f(); o.x = g; }",
        "g#",
        "written",
    );
}

#[test]
fn ranges_follow_conditions_and_precisions() {
    shows(StockAnalysis::Ranges, "for (int i = 1; i < 5; i++) o.x += float(i * 2);", "*", "[2, 8]");
    shows(StockAnalysis::Ranges, "o.x = abs(sin(u) * 3.0) + 1.0;", "+", "[1, 4]");
    shows(
        StockAnalysis::Ranges,
        "lowp int i = n & 127; o.x = float(i * 4);",
        "*",
        "[-2147483648, 2147483647]",
    );
}

#[test]
fn uniformity_follows_data_and_control() {
    shows(StockAnalysis::Uniformity, "float x = u; if (n > 0) x++; o.x = x;", "x#", "uniform");
    shows(
        StockAnalysis::Uniformity,
        "float x = u; if (v.x > 0.0) x = 1.0; o.x = x;",
        "x#",
        "varying",
    );
    shows(
        StockAnalysis::Uniformity,
        "if (v.x > 0.0) return; o.x = u;",
        "u#",
        "uniform in non-uniform control flow",
    );
    shows(
        StockAnalysis::Uniformity,
        "for (int i = 0; i < 4; i++) if (v[i] > 0.0) break; o.x = u;",
        "u#",
        "uniform",
    );
}

#[test]
fn precisions_and_effects_are_shown() {
    shows(
        StockAnalysis::Precision,
        "mediump float x = float(n > 0); o.x = x;",
        "construct",
        "has mediump, needs lowp",
    );
    shows(StockAnalysis::Precision, "o.x = fract(u) * 100.0;", "*", "has highp, needs mediump");
    let text =
        "float g; void f() { g = u; } void h() { f(); if (g > v.x) discard; } void main() { h(); }";
    shows(StockAnalysis::Effects, text, "call h", "reads u, v, g; writes g; has other effects");
}

fn is_clamped(text: &str) -> bool {
    let mut shader = fragment(text);
    let clamps = shader.find(Builtin::Clamp).len();
    clamp_indices(&mut shader).unwrap();
    shader.find(Builtin::Clamp).len() > clamps
}

#[test]
fn an_index_that_is_proved_in_range_is_not_clamped() {
    for text in [
        "for (int i = 0; i < 4; i++) o[i] = u;",
        "for (int i = 0; i <= 3; i++) o[i] = u;",
        "for (int i = 3; i >= 0; i--) o[i] = u;",
        "for (int i = 3; i > -1; i--) o[i] = u;",
        "for (mediump int i = 3; i >= 1; --i) o[i - 1] = v[i];",
        "for (int i = 0; i < 2; i++) for (int j = 0; j <= i; j++) o[i * 2 + j] = u;",
        "o.x = v[n & 3] + v[uint(n) % 4u] + v[clamp(n, 0, 3)] + v[n > 0 ? 1 : 2];",
        "if (n < 0 || n > 3) return; o.x = v[n];",
    ] {
        assert!(!is_clamped(text), "{text}");
    }
}

#[test]
fn an_index_that_may_be_out_of_range_is_clamped() {
    for text in [
        "for (int i = 0; i <= 4; i++) o[i] = u;",
        "for (int i = 4; i > 0; i--) o[i] = u;",
        "for (int i = 3; i >= -1; i--) o[i] = u;",
        "for (int i = 3; i < 4; i--) o[i] = u;",
        "for (int i = 0; i >= 0; i++) o[i] = u;",
        "for (int i = 0; i < 4; i++) { if (u > 0.0) i += n; o[i] = u; }",
        "for (int i = 0; i != 4; i += 3) o[i] = u;",
        "void f(out int x) { x = n; } void main() { int i = 0; f(i); o.x = v[i]; }",
        "int g; void f() { g = n; } void main() { g = 0; f(); o.x = v[g]; }",
        "o.x = v[n % 4];",
        "o.x = v[abs(n) % 4];",
        "if (n < 4) o.x = v[n];",
        "o.x = v[int(clamp(u, 0.0, 3.0))];",
        "int i; o.x = v[i];",
        "int i = 0; o[i] = float(i = 9);",
        "switch (n) { case 0: int i = 0; break; default: o.x = v[i]; }",
        // The comparison may see 16 bits of a variable that has 32.
        "mediump int i = n; if (i >= 0 && i < 4) o.x = v[i];",
        "lowp int i = n & 3; o.x = v[i * 200 / 200];",
        "int i = n & 3; i += 2147483647; if (i >= 0 && i < 4) i = 0; o.x = v[i - 2147483647];",
    ] {
        assert!(is_clamped(text), "{text}");
    }
}

fn is_zeroed(stage: Stage, text: &str) -> bool {
    let mut shader = if stage == Stage::Fragment { fragment(text) } else { parse(stage, text) };
    let before = to_glsl(&shader, Shader::ROOT);
    zero_locals(&mut shader, Zeroing::Loops).unwrap();
    zero_outputs(&mut shader, Zeroing::Loops).unwrap();
    zero_position(&mut shader).unwrap();
    to_glsl(&shader, Shader::ROOT) != before
}

#[test]
fn what_is_surely_written_first_is_not_zeroed() {
    for text in [
        "float x; if (n > 0) x = u; else x = 1.0; o = vec4(x);",
        "vec4 p; p.xy = v.xy; o = p.xyxy;",
        "if (n > 0) discard; o.rgb = v.rgb; o.a = 1.0;",
        "float x; do x = u; while (x < 0.0); o = vec4(x);",
        "float g; void f(out vec4 x) { x = vec4(g); } void start() { g = u; }
        void main() { start(); f(o); }",
    ] {
        assert!(!is_zeroed(Stage::Fragment, text), "{text}");
    }
    assert!(!is_zeroed(Stage::Vertex, "attribute vec4 p; void main() { gl_Position = p; }"));
}

#[test]
fn what_may_be_read_first_is_zeroed() {
    for text in [
        "float x; if (n > 0) x = u; o = vec4(x);",
        "o.rgb = v.rgb;",
        "if (n > 0) return; o = v;",
        "o += v;",
        "float x; x = x + u; o = vec4(x);",
        "vec4 p; p[n] = u; o = p.xxxx;",
        "float x; bool b = n > 0 && (x = u) > 0.0; o = vec4(x);",
        "o = v; for (int i = 0; i < 2; i++) { float x; if (i == 1) o.x = x; x = u; }",
        "float x; for (;;) { if (n > 0) break; x = u; break; } o = vec4(x);",
        "o = v; switch (n) { case 0: float x; x = u; default: o.x = x; }",
        "void f(out vec4 x) { if (n > 0) x = v; } void main() { f(o); }",
        "void f(inout float x) { x = u; } void main() { float x; f(x); o = v; }",
        "float g; void f() { o = vec4(g); } void h() { f(); } void main() { h(); g = u; h(); }",
    ] {
        assert!(is_zeroed(Stage::Fragment, text), "{text}");
    }
    let geometry =
        "#version 150\nlayout(points) in; layout(points, max_vertices = 1) out; out float x;";
    assert!(is_zeroed(
        Stage::Geometry,
        &format!("{geometry} void main() {{ EmitVertex(); x = 1.0; }}")
    ));
}

#[test]
fn likely_mistakes_get_warnings() {
    for (text, warnings) in [
        ("float x; o = vec4(x + x);", "`x` is read before anything is written to it"),
        (
            "if (v.x > 0.0) o = texture(image, v.xy);",
            "`texture` needs derivatives, but control flow may not be uniform here",
        ),
        (
            "mediump float x = 300.0 + fract(u); o.x = x * x + 1.0;",
            "this value is beyond the range of `mediump`",
        ),
        ("for (int i = 0; i < 2; i++) o.x = v[i + 4];", "this index is never within 0 to 3"),
        ("o.x = sqrt(sin(u) - 2.0);", "this is always negative, so `sqrt` of it is undefined"),
        (
            "float x; if (n > 0) x = u; if (n > 0) o = texture(image, vec2(x, pow(sin(u), v[n])));",
            "",
        ),
    ] {
        let found: Vec<String> = lint(&fragment(text)).iter().map(ToString::to_string).collect();
        assert_eq!(found.join("\n"), warnings);
    }
}

#[test]
fn hostile_shapes_take_neither_long_nor_much_stack() {
    let repeated =
        |count: usize, text: fn(usize) -> String| String::from_iter((1..=count).map(text));
    let chain =
        repeated(1200, |it| format!("float f{it}(float x) {{ return f{}(x) + 1.0; }}", it - 1));
    let fan = repeated(40, |it| {
        format!("float f{it}(float x) {{ g++; return f{0}(x) + f{0}(g); }}", it - 1)
    });
    let loops = repeated(40, |it| format!("for (int i{it} = 0; i{it} < n; i{it}++)"));
    let arms = repeated(600, |it| format!("if (n == {it}) {{ float x; x = u; g += x; }} else "));
    let sum = repeated(120, |_| "-(g + ".into()) + "u" + &")".repeat(120);
    for (functions, body) in [
        (chain, "g = f1200(u);".into()),
        (fan, "g = f40(u);".into()),
        (String::new(), format!("{loops} g += v[i40];")),
        (String::new(), format!("{arms} g = u;")),
        (
            repeated(8, |it| {
                format!(
                    "float f{it}(float x) {{ return {}f{}(x){}; }}",
                    "abs(x + ".repeat(60),
                    it - 1,
                    ")".repeat(60)
                )
            }),
            format!("g = f8({sum});"),
        ),
    ] {
        let text = format!(
            "#version 450\nlayout(binding = 0) uniform U {{ float u; int n; vec4 v; }};
            layout(location = 0) out float o;
            float g; float f0(float x) {{ return x; }} {functions} void main() {{ {body} o = g; }}"
        );
        let enable = ["clamp-indices", "zero-locals", "zero-outputs"].map(String::from).into();
        let options =
            Options { optimize: true, lint: true, verify: true, enable, ..Options::default() };
        Translator::new(options)
            .unwrap()
            .translate(&[Source::new(Stage::Fragment, &text)])
            .unwrap();
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_shows_facts_and_checks_meaning() {
    let unwritten = "void main() { vec4 p; gl_Position = p - vec4(1.0); }";
    let folder = crate::command::Folder::with(&[
        ("b.vert", unwritten),
        ("swap.rules", "$a.xyxy => $a.yxyx;"),
    ]);

    assert!(folder.succeeds("dump tree b.vert --analysis initialization").contains("// unwritten"));
    assert!(
        folder
            .pipe("check b.vert", "")
            .stderr
            .contains("warning[unwritten-read]: `p` is read before")
    );
    assert!(folder.succeeds("translate a.frag --target essl --rules swap.rules").contains("yxyx"));
    folder.fails(
        "translate a.frag --target essl --rules swap.rules --check-meaning",
        1,
        "swap.rules:1",
    );
    folder.fails("translate a.frag --target essl --uniform k=x", 2, "not a number");
}

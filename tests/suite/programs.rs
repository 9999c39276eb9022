//! Random fragment shaders for property tests. They mix all kinds of control flow, calls and partial writes.

use proptest::prelude::*;

fn fill(template: &str, parts: &[String]) -> String {
    let mut parts = parts.iter();
    template.split('@').map(|text| [text, parts.next().map_or("", String::as_str)].concat()).collect()
}

fn from(templates: &'static [&'static str], parts: Vec<BoxedStrategy<String>>) -> BoxedStrategy<String> {
    let filled = |(template, parts): (&str, Vec<String>)| fill(template, &parts[..template.matches('@').count()]);
    (prop::sample::select(templates), parts).prop_map(filled).boxed()
}

fn integer(calls: bool) -> BoxedStrategy<String> {
    const LEAVES: &[&str] =
        &["0", "1", "3", "-2", "a", "b", "a", "b", "m", "g", "n", "s.x", "s.y.y", "t[1]", "int(v.x * 4.0)"];
    const NODES: &[&str] = &[
        "(@ + @)",
        "(@ - @)",
        "(@ * @)",
        "(@ / 2)",
        "(@ & 3)",
        "(abs(@) % 3)",
        "min(@, @)",
        "max(@, @)",
        "clamp(@, 0, 2)",
        "-(@)",
        "t[@ + a]",
        "(@ < @ ? @ : @)",
        "ivec2(@, @).yx.x",
        "(a = @)",
        "b++",
        "int(float(@) * u)",
        "(@ >> 1)",
    ];
    const CALLS: &[&str] = &["f(@, a)", "f(@, s.x)", "h(@, b)", "h(2, t[@ & 1])"];
    let recurse = move |inner: BoxedStrategy<String>| {
        let plain = from(NODES, vec![inner.clone(); 4]);
        if calls { prop_oneof![4 => plain, 1 => from(CALLS, vec![inner])].boxed() } else { plain }
    };
    from(LEAVES, Vec::new()).prop_recursive(2, 6, 2, recurse).boxed()
}

fn statements(calls: bool) -> BoxedStrategy<String> {
    const CONDITIONS: &[&str] =
        &["a < @", "b >= @", "@ == @", "a != @", "!(m > @)", "a >= 0 && a < @", "@ < b || n > @", "v.y > 0.5"];
    const PLAIN: &[&str] = &[
        "a = @;",
        "b = @;",
        "a += @;",
        "m = @;",
        "g = @;",
        "s.x = @;",
        "s.y = ivec2(@, @);",
        "s.y.y -= @;",
        "t[@ - b] = @;",
        "t[0] = @;",
        "o.x += float(@);",
        "o.yz = vec2(@, @);",
        "{ int c = @; b = c + @; }",
        "{ S r = s; r.x = @; a = r.x + r.y.x; }",
    ];
    const COMPOUND: &[&str] = &[
        "if (@) { @ }",
        "if (@) { @ } else { @ }",
        "if (@) { @ return a; }",
        "for (int i = 0; i < 3; i++) { if (@) continue; a = i; @ t[i] += b; @ }",
        "for (int i = 2; i >= 0; --i) { if (@) break; @ b = t[i]; }",
        "{ int k = 0; do { if (@) { @ } @ } while (++k < n); }",
        "switch (int(@) + a) { case 0: @ case 1: break; default: @ }",
    ];
    let values = vec![integer(calls); 2];
    let condition = from(CONDITIONS, values.clone());
    let list = |one: BoxedStrategy<String>| prop::collection::vec(one, 1..3).prop_map(|all| all.join("\n")).boxed();
    let compound =
        move |inner: BoxedStrategy<String>| from(COMPOUND, vec![condition.clone(), list(inner.clone()), list(inner)]);
    list(from(PLAIN, values).prop_recursive(2, 8, 3, compound).boxed())
}

/// Text for [`fragment`](crate::interpreter::fragment).
pub fn program() -> impl Strategy<Value = String> {
    const TEMPLATE: &str = "struct S { int x; ivec2 y; }; int g = 1, t[3] = int[](2, 0, 1); mediump int m;
        int f(int a, inout int b) { S s = S(a, ivec2(1)); @ return b; }
        int h(int a, out int b) { S s; b = a; @ return s.x = a; }
        int body() { int a = n, b@; S s = S(0, ivec2(n)); @ @ return a + b + s.x; }
        void main() { o = v; m = 2; o.w = float(body() + g + t[0]); }";
    let start = from(&["", " = 1", " = 2"], Vec::new());
    vec![statements(false), statements(false), start, statements(true), statements(true)]
        .prop_map(|parts| fill(TEMPLATE, &parts))
}

/// The same cases on each run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

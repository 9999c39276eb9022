//! Rules: what they match, and that operands are evaluated once, in order and only if reached.

use chamfer::testing::TransformTest;
use chamfer::tree_util::Rules;
use chamfer::{Options, Source, Stage, Translator};
use proptest::collection::vec;
use proptest::prelude::{any, prop_assert};
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

const ES3: &str = "#version 300 es
precision highp float; precision highp int;
uniform sampler2D s; uniform float u; uniform bool p; uniform mediump float m;
float x, y, a[4]; int i, j; bool b, c; vec3 v, w; out vec4 o;
float f() { return x++; } float g() { return y++; } bool h() { return b = !b; }";

const ES1: &str = "precision highp float;
uniform sampler2D s[4]; uniform float a[8]; float x; int n; float f() { return x++; }";

fn rules(text: &str) -> TransformTest<'static> {
    let rules = Rules::parse("test.rules", text).unwrap();
    TransformTest::new(Stage::Fragment, move |shader| rules.apply(shader)).prelude(ES3)
}

#[test]
fn a_hole_that_is_named_twice_is_evaluated_once() {
    rules("pow($x, 2.0) => $x * $x;")
        .turns("y = pow(x, 2.0) + pow(v.y, 1.0 + 1.0);", "y = x * x + v.y * v.y;")
        .turns("y = pow(x + u, 2.0);", "float t = x + u; y = t * t;")
        .turns("y = pow(f(), 2.0);", "float t = f(); y = t * t;")
        .turns("y = pow(pow(x, 2.0), 2.0);", "float t = x * x; y = t * t;")
        .turns("y = pow(m + m, 2.0);", "mediump float t = m + m; y = t * t;")
        .turns(
            "b = c && pow(f(), 2.0) > u;",
            "bool r = c; if (r) { float t = f(); r = t * t > u; } b = r;",
        )
        .keeps("y = pow(x, 3.0); v = pow(w, vec3(2.0));");
}

#[test]
fn swapped_holes_keep_their_order() {
    rules("$a + $b => $b + $a;")
        .turns("y = x * u + sin(y);", "y = sin(y) + x * u;")
        .turns("y = f() + g();", "float t = f(); y = g() + t;")
        .turns("y = x + f();", "float t = x; y = f() + t;")
        .turns("y = f() + x;", "float t = f(); y = x + t;")
        .turns("y = u + f() + 1.0;", "y = 1.0 + (f() + u);")
        .turns("float l = u; y = l + f();", "float l = u; y = f() + l;")
        .turns("float l = u; y = l + l++;", "float l = u; float t = l; y = l++ + t;");
}

#[test]
fn a_dropped_hole_keeps_its_effects() {
    rules("$x * 0.0 => 0.0;")
        .turns("y = sin(x) * 0.0;", "y = 0.0;")
        .turns("y = f() * 0.0;", "f(); y = 0.0;");
    rules("$a && $b => $a;").turns("c = b && h();", "bool t = b; if (t) h(); c = t;");
}

#[test]
fn a_hole_is_evaluated_only_if_it_was_reached() {
    rules("$a && $b => $a ? $b : false; $a || $b => $a ? true : $b;")
        .turns("c = h() && h() || h();", "c = (h() ? h() : false) ? true : h();");
    rules("!($a && $b) => !$a || !$b;").turns("c = !(h() && h());", "c = !h() || !h();");
    rules("$a && $b => $b && $a;")
        .turns("c = b && p;", "c = p && b;")
        .turns("c = p && h();", "bool t = false; if (p) t = h(); c = t && p;")
        .turns(
            "c = i < 4 && a[i] > u;",
            "bool k = i < 4; bool t = false; if (k) t = a[i] > u; c = t && k;",
        );
    rules("$c ? $a : $b => mix($b, $a, $c);").turns(
        "y = b ? f() : g();",
        "bool k = b; float t = 0.0; if (k) t = f(); float e = 0.0; if (!k) e = g(); \
            y = mix(e, t, k);",
    );
    rules("$c ? $a : $b => !$c ? $b : $a;").turns("y = h() ? f() : g();", "y = !h() ? g() : f();");
    rules("$c ? $a : $a => $a;").turns("y = b ? sin(x) : sin(x);", "y = sin(x);");
}

#[test]
fn a_hole_that_was_always_reached_still_is() {
    rules("mix($a, $b, $c: bool) => $c ? $b : $a;")
        .turns("y = mix(sin(x), u, b);", "y = b ? u : sin(x);")
        .turns("y = mix(f(), u, p);", "float t = f(); y = p ? u : t;")
        .turns("y = mix(dFdx(x), u, b);", "float t = dFdx(x); y = b ? u : t;");
}

#[test]
fn a_place_stays_a_place() {
    rules("$a += $b => $a = $a + $b;")
        .turns("v.x += u;", "v.x = v.x + u;")
        .turns("a[i++] += u;", "int t = i++; a[t] = a[t] + u;")
        .turns("a[i] += float(i++);", "int t = i; a[t] = a[t] + float(i++);");
    rules("texture($s, $p) => textureLod($s, $p, float(textureSize($s, 0).x));").turns(
        "o = texture(s, vec2(f()));",
        "o = textureLod(s, vec2(f()), float(textureSize(s, 0).x));",
    );
    rules("$v.x => $v[0];").turns("v.x = w.x; modf(u, v.x);", "v.x = w[0]; modf(u, v.x);");
}

#[test]
fn what_the_replacement_writes_does_not_reach_its_operands() {
    rules("$a = $b + $c => $a = $b, $a += $c;").turns("x = y + x;", "float t = x; x = y, x += t;");
}

#[test]
fn a_repeated_hole_matches_equal_trees() {
    rules("$x * $x => pow($x, 2.0); $a = $a + $b => $a += $b; $a + $b + $a => 2.0 * $a + $b;")
        .turns("y = sin(x) * sin(x);", "y = pow(sin(x), 2.0);")
        .turns("a[i] = a[i] + u;", "a[i] += u;")
        .keeps("y = x * y; y = f() * f(); a[i++] = a[i++] + u; y = x + f() + x;");
}

#[test]
fn holes_have_constraints() {
    rules("abs($i: int) => $i * sign($i);")
        .turns("i = abs(j); x = abs(y);", "i = j * sign(j); x = abs(y);");
    rules("-$x: float|vec !const => 0.0 - $x;")
        .turns("v = -w; x = -y; i = -j;", "v = 0.0 - w; x = 0.0 - y; i = -j;");
    rules("sin($x: pure) => cos($x);").turns("y = sin(x) + sin(f());", "y = cos(x) + sin(f());");
    rules("$v: vec $T * $s: float => $v * $T($s);")
        .turns("v = w * x * 2.0;", "v = w * vec3(x) * vec3(2.0);");
    rules("pow($x, $T(2.0)) => $x * $x;")
        .turns("v = pow(w, vec3(2)); x = pow(y, 2.0);", "v = w * w; x = y * y;");
}

#[test]
fn conditions_ask_of_constants_and_of_the_shader() {
    rules("pow($x, $k: float) if $k > 1.0 && floor($k) == $k => $x * pow($x, $k - 1.0);").turns(
        "y = pow(x, 3.0) + pow(x, 2.5) + pow(x, u);",
        "y = x * pow(x, 2.0) + pow(x, 2.5) + pow(x, u);",
    );
    rules("sin($x) if vertex => $x; cos($x) if es && version >= 300 && !($x: vector) => $x;")
        .turns("y = sin(x) + cos(x); v = cos(w);", "y = sin(x) + x; v = cos(w);");
}

#[test]
fn patterns_match_symbols_in_any_spelling() {
    let rules = || rules("pow($x, 2.0) => $x * $x; texture($s, $p) => texture($s, $p, 1.0);");
    rules()
        .prelude(ES1)
        .turns("x = texture2D(s[0], vec2(x)).x;", "x = texture2D(s[0], vec2(x), 1.0).x;");
    rules()
        .prelude("#version 120\nfloat x; float pow(float a, float b) { return a; }")
        .keeps("x = pow(x, 2.0);");
    self::rules("texture2D($s, $p) => vec4(1);")
        .prelude("#version 330\nuniform sampler2D s; uniform samplerCube k; out vec4 o;")
        .turns("o = texture(s, o.xy) + texture(k, o.xyz);", "o = vec4(1) + texture(k, o.xyz);");
}

#[test]
fn no_rule_meets_what_a_rule_has_made() {
    rules("sin($x) => cos($x); cos($x) => sin($x);").turns("y = sin(cos(x));", "y = cos(sin(x));");
    rules("$a - $b => -($b - $a); -(-$x) => $x;").turns("y = -(x - u);", "y = -(-(u - x));");
}

#[test]
fn the_outer_match_wins_and_then_the_earlier_rule() {
    rules("-$x => 0.0 - $x; atan($y, -$x) => atan($y, -1.0 * $x); atan($y, $x) => $y;")
        .turns("y = atan(-u, -x);", "y = atan(0.0 - u, -1.0 * x);");
}

#[test]
fn a_dropped_constant_leaves_its_precision() {
    rules("pow($x, 2.0) => $x * $x;").turns(
        "const float k = 2.0; y = pow(m, k);",
        "const float k = 2.0; highp float t = m; y = t * t;",
    );
}

#[test]
fn what_must_be_constant_stays_so() {
    let vulkan = "#version 450\nlayout(constant_id = 0) const int n = 2; const int k = n + 1; \
        float a[n + 2]; int i;";
    rules("$a + $b => max($b, $b) + $a;")
        .prelude(vulkan)
        .turns("i = i + k; a[n + 1] = 0.0;", "i = max(k, k) + i; a[n + 1] = 0.0;");
    rules("textureOffset($s, $p, $o) => textureOffset($s, $p, -$o) + textureOffset($s, $p, $o);")
        .turns(
            "o = textureOffset(s, v.xy, ivec2(1));",
            "o = textureOffset(s, v.xy, ivec2(-1)) + textureOffset(s, v.xy, ivec2(1));",
        );
}

#[test]
fn essl_100_keeps_its_loops_and_indices() {
    rules("$a < $b => $b > $a; $a + $b: int => $b + $a + $a - $a;").prelude(ES1).turns(
        "for (int i = 0; i < 2; i++) if (x < a[i * 2 + 1]) x = 0.0;",
        "for (int i = 0; i < 2; i++) if (a[1 + i * 2 + i * 2 - i * 2] > x) x = 0.0;",
    );
    rules("int add(int a, int b) { return a + b; } $a + $b: int => add($a, $b);")
        .prelude(ES1)
        .keeps("for (int i = 0; i < 2; i++) x = a[i + 1];");
    rules("texture($s, $p) => texture($s, $p) * texture($s, $p.yx);").prelude(ES1).turns(
        "for (int i = 0; i < 2; i++) x = texture2D(s[i + 1], vec2(f())).x;",
        "for (int i = 0; i < 2; i++) { vec2 t = vec2(f()); \
            x = (texture2D(s[i + 1], t) * texture2D(s[i + 1], t.yx)).x; }",
    );
}

#[test]
fn statements_are_matched_too() {
    rules("while ($c) $body; => while ($c && true) $body;")
        .turns("while (h()) { x++; y++; }", "while (h() && true) { x++; y++; }");
    rules("for ($start; $c; $step) $body; => { $start; for (; $c && true; $step) $body; }").turns(
        "for (int k = 0; b; ) k++; for (;;) break;",
        "{ int k = 0; for (; b && true; ) k++; } for (;;) break;",
    );
    rules("if ($c) $a; else $b; => if (!$c) $b; else $a;")
        .turns("if (h()) x++; else y++;", "if (!h()) y++; else x++;");
    rules("$v.x = $w = $e; => { $w = $e; $v.x = $w; }").turns(
        "v.x = a[i++] = u; y = v.x = x = u;",
        "{ int t = i++; { a[t] = u; v.x = a[t]; } } y = v.x = x = u;",
    );
    rules(
        "do $body; while ($c); => { bool again = false; \
        while (true) { if (again && !$c) break; again = true; $body; } }",
    )
    .turns(
        "do x++; while (h());",
        "{ bool t = false; while (true) { if (t && !h()) break; \
            t = true; { x++; } } }",
    );
    rules("discard; => { gl_FragDepth = 1.0; return; }")
        .turns("if (b) discard;", "if (b) { { gl_FragDepth = 1.0; return; } }");
}

#[test]
fn helper_functions_are_added_when_first_used() {
    rules(
        "format 1;
        // A user's `f` is another function.
        float f(float x) { return x * 2.0; }
        int f(int x) { return x; }
        float unused(float x) { return x; }
        $T wave($T x) { return x * f(1.0); }
        sin($x) => wave($x); /* any type */",
    )
    .turns(
        "y = sin(f()) + sin(x) + sin(m);",
        "float k(float x) { return x * 2.0; }
        float high(float x) { return x * k(1.0); }
        mediump float medium(mediump float x) { return x * k(1.0); }
        void main() { y = high(f()) + high(x) + medium(m); }",
    )
    .keeps("y = cos(x);");
}

#[test]
fn a_wrong_replacement_points_at_the_rule_and_at_the_shader() {
    for place in [
        "test.rules:2:15",
        "fragment:7:5",
        "the replacement is `vec3`, but what it replaces is `float`",
    ] {
        rules("\nlength($v) => abs($v);").rejects("x = length(v);", place);
    }
    rules("sin($x) => $x * 2;").rejects("x = sin(y);", "`*` does not take (float, int)");
    rules("sin($x) => $x = 1.0;").rejects("x = sin(u);", "cannot be assigned");
    rules("sin($x) => float(gl_VertexID);")
        .rejects("x = sin(u);", "a fragment shader cannot use `gl_VertexID`");
    rules("pow($x, $k) if $k => $x;").rejects("x = pow(u, 2.0);", "a condition must be `bool`");
    rules("discard; => break;").rejects("discard;", "`break` is in a loop");
    rules("$T f($T x) {\n return x.z; }\nsin($x) => f($x);")
        .rejects("x = sin(u);", "test.rules:2:11");
    rules("texture($s, $p) => textureOffset($s, $p, ivec2($p));")
        .rejects("o = texture(s, v.xy);", "must be a constant");
}

#[test]
fn a_broken_file_is_rejected_at_the_place() {
    let long = format!("{}$x => $x;", "$x + ".repeat(100));
    let deep = format!("{}$x", "-(".repeat(10_000));
    let cases = [
        ("pow($x, 2.0) => $x * $y;", "1:22", "the pattern has no hole `$y`"),
        ("pow($x, 2.0) => $x * $x", "1:22", "expected `;` after this"),
        ("// first\npow($x, 2.0) $x;", "2:14", "expected `=>`, found `$x`"),
        ("pow($x, 2.0 => $x;", "1:13", "expected `,` or `)`, found `=>`"),
        ("pow($x, 2.0) => ;", "1:17", "expected an expression"),
        ("pwo($x, 2.0) => $x;", "1:1", "did you mean `pow`?"),
        ("pow($x) => $x;", "1:1", "`pow` never takes 1 argument"),
        ("sin($x) => helper($x);", "1:12", "neither built in nor defined"),
        ("sin(x) => x;", "1:5", "a hole is written `$x`"),
        ("abs($x: flaot) => $x;", "1:9", "did you mean `float`?"),
        ("abs($x) => $x: int;", "1:14", "constrained in the pattern"),
        ("$x => $x + 1.0;", "1:1", "more than a hole or a constant"),
        ("sin($x) => $x * (1.0 + 1);", "1:18", "`+` does not take (float, int)"),
        ("sin($x) => 1.2.3;", "1:15", "expected `;`"),
        ("sin($x) => $x(1.0);", "1:12", "`$x` stands for an expression"),
        ("if ($c) $a; => return $a + 1;", "1:23", "`$a` stands for statements"),
        ("sin($x) if vertx => $x;", "1:12", "did you mean `vertex`?"),
        ("/* open\nsin($x) => $x;", "1:1", "never closed"),
        ("#define A 1", "1:1", "found `#`"),
        ("sin($x) => é;", "1:12", "found `é`"),
        ("format 3;", "1:8", "a later format needs a later chamfer"),
        ("float f(float x) {\n    return y;\n}", "2:12", "`y` is not declared"),
        ("float f(float x) { return f(x); }", "1:1", "calls itself"),
        (
            "float f(float x) { return g(x); } float g(float x) { return x; }",
            "1:27",
            "`g` is not a declared function",
        ),
        ("float f(float x) { return x;", "1:28", "expected `}`"),
        (
            "float f(int x) { return 1.0; } float f(int y) { return 2.0; }",
            "1:38",
            "already defined",
        ),
        ("float sin(float x) { return x; }", "1:7", "give the function another name"),
        ("$T f(float x) { return x; }", "1:1", "no parameter has this type"),
        ("float k = 1.0;", "1:9", "a rule file holds rules and functions"),
        ("const float k = 1.0;", "1:1", "expected a rule or a function"),
        (&long, "1:", "nests too deeply"),
        (&deep, "1:", "nests too deeply"),
    ];
    for (text, place, words) in cases {
        let report = Rules::parse("a.rules", text).unwrap_err().to_string();
        assert!(
            report.contains(&format!("a.rules:{place}")) && report.contains(words),
            "{text}\n{report}"
        );
    }
}

/// Each `// BEFORE gives AFTER` under the rules of its block.
#[test]
fn the_manuals_examples_hold() {
    let pages = [
        include_str!("../../docs/rewriting/rules.md"),
        include_str!("../../docs/rewriting/writing-a-transform.md"),
    ];
    for block in pages.iter().flat_map(|page| page.split("```rules\n").skip(1)) {
        let text = block.split("```").next().unwrap();
        let rules = Rules::parse("manual", text).unwrap();
        let test = TransformTest::new(Stage::Vertex, |shader| rules.apply(shader))
            .prelude("#version 300 es\nfloat c; vec3 v; int i; float next() { return c++; }");
        let examples =
            text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(" gives "));
        assert!(examples.clone().next().is_some(), "{text}");
        for (before, after) in examples {
            test.turns(before, after);
        }
    }
}

fn translated(rules: &str, body: &str) -> Result<String, chamfer::Report> {
    let options = Options {
        rules: vec![Rules::parse("test.rules", rules)?],
        verify: true,
        ..Options::default()
    };
    let text = format!(
        "#version 300 es\nfloat x; bool b; float f() {{ return x++; }} void main() {{ {body} }}"
    );
    Ok(Translator::new(options)?
        .translate(&[Source::new(Stage::Vertex, &text)])?
        .text(Stage::Vertex)
        .unwrap()
        .into())
}

#[test]
fn a_long_chain_gives_code_in_step_with_its_length() {
    let nested =
        |open: &str, close: &str| format!("x = {}x{};", open.repeat(100), close.repeat(100));
    let cases = [
        ("$a + $b => $b + $a;", format!("x = x{};", " + f()".repeat(3000))),
        ("$a + $b => -(-(-(-$a)) - $b);", format!("x = x{};", " + x".repeat(3000))),
        ("$a + $b => $a + $a - $a + $b;", format!("x = x{};", " + x".repeat(3000))),
        ("$a && $b => $b && $a;", format!("b = b{};", " && f() > 0.0".repeat(3000))),
        ("abs($x) => max($x, -$x);", nested("abs(-", ")")),
        ("$c ? $a : $b => !$c ? $b : $a;", nested("b ? f() : ", "")),
    ];
    for (rules, body) in cases {
        let output = translated(rules, &body).unwrap();
        assert!(
            output.len() < 30 * body.len(),
            "{rules} gives {} bytes for {}",
            output.len(),
            body.len()
        );
    }
}

#[test]
fn a_rule_that_explodes_is_stopped() {
    let nested = "if (b) ".repeat(40) + "x++;";
    let report =
        translated("if ($c) $a; => if ($c) $a; else $a;", &nested).unwrap_err().to_string();
    assert!(report.contains("this rule makes too much code"), "{report}");
    let nested = "if (b) ".repeat(200) + "x++;";
    let report =
        translated("if ($c) $a; => if (true) if ($c) $a;", &nested).unwrap_err().to_string();
    assert!(report.contains("nest too deeply"), "{report}");
}

proptest::proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_mangled_file_is_rejected_or_gives_a_sound_tree(
        edits in vec((any::<Index>(), any::<Index>()), 1..3),
    ) {
        const FILE: &str = "$T twice ( $T x ) { return x + x ; } \
            pow ( $x : float , $k ) if $k > 1.0 => twice ( $x ) * $k ; \
            $a [ $i ] = $x => $a [ $i ] += $x ; $c ? $a : $b => ! $c ? $b : $a ; \
                $v . x => $v [ 0 ] ; \
            for ( $s ; $c ; $t ) $b ; => { $s ; while ( $c ) { $b ; $t ; } } if ( $c ) $a ; \
                => { bool t = $c ; if ( t ) $a ; }";
        let mut words = Vec::from_iter(FILE.split_whitespace());
        for (place, other) in edits {
            let word = *other.get(&words);
*place.get_mut(&mut words) = word;
        }
        let body = "vec2 v; for (int i = 0; i < 2; i++) if (b) v[i] = b ? pow(f(), 2.0) : v.x; \
            for (; b; ) {}";
        if let Err(report) = translated(&words.join(" "), body) {
            let is_located = report.to_string().contains("test.rules:1:");
            prop_assert!(is_located, "{}\n{report}", words.join(" "));
        }
    }
}

#[test]
fn a_member_may_be_named_like_a_swizzle() {
    let prelude = "#version 300 es
        precision highp float; struct S { float a, w1, xy; }; uniform S s; \
            uniform B { float a; }; vec4 v; float x;";
    rules("$s.a => 7.0; $s.w1 => 8.0;")
        .prelude(prelude)
        .turns("x = s.a; x += s.w1; x *= v.w;", "x = 7.0; x += 8.0; x *= 7.0;")
        .keeps("x = a + s.xy;");
    rules("sin($s.a) => $s.xy;").prelude(prelude).turns("x = sin(s.a);", "x = s.xy;");
    rules("($v: vec).a => 7.0;").prelude(prelude).keeps("x = s.a;");
}

#[test]
fn a_rule_that_can_never_match_gets_a_warning() {
    for (text, reason) in [
        ("pow($x, 2) => $x * $x;", "written `2.0`"),
        ("$x: float * 2 => $x + $x;", "operands of such types"),
        ("$a: vec2 + $b: vec3 => $a;", "operands of such types"),
        ("sin($x: int) => 0.0;", "no overload"),
        ("length(dot($a, $b) > 0.0) => 0.0;", "no overload"),
        ("if ($c: float) $s; => ;", "operands of such types"),
        ("-$x: int float => $x;", "no type"),
        ("($x: int) + ($x: vec) => $x;", "no type"),
        ("-$x: const !const => $x;", "contradict"),
        ("-$x: lowp highp => $x;", "contradict"),
        ("($v: vec2).z => 0.0;", "`.z`"),
        ("vec2($a, $b, $c) => vec2($a);", "number of components"),
        ("sin($k: const) => $k;", "constant expression"),
        ("gl_MaxDrawBuffers => 4;", "constant expression"),
        ("$x * vec3($k: const) => $x * $k;", "folded"),
        ("($a + $b)++ => $a;", "cannot be assigned"),
        ("-$x if vertex && fragment => $x;", "condition is false"),
        ("-$x if version == 301 && $x > 0 => $x;", "condition is false"),
        ("dFdx($x) if geometry => $x;", "condition is false"),
        ("gl_FragCoord.x + float(gl_VertexID) => 0.0;", "no stage"),
        ("pow($x, $y) => $x; pow($x, 2.0) => $x * $x;", "earlier rule"),
    ] {
        let warnings = Rules::parse("test.rules", text).unwrap().warnings().to_string();
        assert!(
            warnings.contains("can never match") && warnings.contains(reason),
            "{text}\n{warnings}"
        );
    }
}

#[test]
fn a_rule_that_can_match_gets_no_warning() {
    let text = "pow($x, 2.0) => $x * $x; pow($x, $y) if vertex => $x; pow($x, $y) => $y;
        $x * 2 => $x + $x; $x * $T(2.0) => $x + $x; $a - $a => $a; $a - $b => $a;
        -$x: float => $x; -$x: int => $x; ($s: struct).xyz => vec3(0); ($a: array)[$i] => $a[0];
        $x << $n: uint => $x; vec4($v, 1.0) => vec4(0); gl_FragCoord.xy / $size => vec2(0);
        texture($s: sampler2D, $p) if es && version >= 300 => vec4(0); ($a: array) == $b => true;
        textureGatherOffsets($s, $p, $o: array) => vec4(0); $x = $y; => ; $x = $y => $y;";
    let warnings = Rules::parse("test.rules", text).unwrap().warnings();
    assert!(warnings.is_empty(), "{warnings}");
}

#[test]
fn a_translation_shows_the_warnings_of_its_rules_once() {
    let rules = vec![Rules::parse("test.rules", "\npow($x, 2) => $x * $x;").unwrap()];
    let sources =
        [Stage::Vertex, Stage::Fragment].map(|stage| Source::new(stage, "void main() {}"));
    let translation = Translator::new(Options { rules, ..Options::default() })
        .unwrap()
        .translate(&sources)
        .unwrap();
    assert_eq!(
        translation.warnings.to_string().matches("test.rules:2:1").count(),
        1,
        "{}",
        translation.warnings
    );
}

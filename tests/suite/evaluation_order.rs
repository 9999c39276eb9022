//! Seeded programs that are full of side effects compute the same after rules, and after flattening.

use chamfer::analysis::check_meaning;
use chamfer::diagnostic::Result;
use chamfer::transforms::normalize::flatten_sequences;
use chamfer::tree::{Kind, Shader, verify};
use chamfer::tree_util::{Rules, to_glsl};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::tree_util::parse;

/// Each is true of all integers, and names, swaps, drops or guards its holes in another way.
const RULES: &[&str] = &[
    "$a + $b => $b + $a;",
    "abs($x) => max($x, -$x);",
    "$a - $b => -$b + $a + ($b - $b);",
    "$a * $b + $c => $c + $b * $a;",
    "$x * 0 => 0;",
    "$a && $b => $b && $a; $a || $b => !(!$b && !$a);",
    "$a && $b => $a ? $b : false; $a || $b => $a ? true : $b;",
    "$a < $b && $c => all(bvec2($c, $b > $a));",
    "$c ? $a : $b: int => $b * int(!$c) + $a * int($c);",
    "$a * $b => $b == 0 ? 0 : $a * $b;",
    "$a[$i] = $x => ($a[$i] = 0, $a[$i] += $x);",
    "++$x => $x = $x + 1;",
    "$a, $b => $b + 0 * $a;",
    "int same(int x) { return x; } $a - $b => -same($b) + same($a);",
    "if ($c) $a; else $b; => if (!$c || !$c) $b; else $a;",
];

/// Fills the `#`s of one of `forms` from `parts`.
fn one_of(forms: &'static [&str], parts: BoxedStrategy<String>) -> BoxedStrategy<String> {
    let fill = |(form, parts): (&str, Vec<String>)| {
        parts.iter().fold(form.to_owned(), |text, part| text.replacen('#', part, 1))
    };
    (prop::sample::select(forms), prop::collection::vec(parts, 4)).prop_map(fill).boxed()
}

fn expression() -> BoxedStrategy<String> {
    const LEAVES: &[&str] = &["u", "g", "l", "2", "a[1]", "g++", "++l", "f()", "bump(l)", "a[g++ & 3]"];
    const FORMS: &[&str] = &[
        "(# + #)",
        "(# - #)",
        "(# * # + #)",
        "(# * 0)",
        "abs(#)",
        "(l = #)",
        "(#, #)",
        "(a[# & 3] = #)",
        "++a[# & 3]",
        "a[# & 3]",
        "(# < # ? # : #)",
        "int(# < # && # > 2)",
        "int(# > 0 || # > #)",
        "min(#, #)",
    ];
    prop::sample::select(LEAVES).prop_map(String::from).prop_recursive(3, 24, 4, |inner| one_of(FORMS, inner)).boxed()
}

fn program() -> impl Strategy<Value = String> {
    const STATEMENTS: &[&str] = &[
        "r += #;",
        "if (# > #) r += #; else r -= #;",
        "if (# > 0) r++; else if (# > #) r += 2; else if (# > 0) r += 3;",
        "for (int k = # & 1; k < 2 + (# & 1); k += 1 + (# & 1)) { if (# > 2) continue; r++; }",
        "n = 0; do { if (# > 1) continue; r++; } while (n++ < 2 && # != 0);",
        "switch (# & 1) { case 0: r += #; default: r -= #; }",
    ];
    prop::collection::vec(one_of(STATEMENTS, expression()), 1..3).prop_map(|statements| {
        format!(
            "uniform int seed; flat out ivec4 o, p; int g = 1, a[4] = int[](3, -1, 4, 1);
            int f() {{ g = g * 2 + 1 & 15; a[1]--; return g - 5; }} int bump(inout int x) {{ x += 3; return x; }}
            void main() {{ int u = (seed & 7) - 3, l = u, r = 0, n; {} o = ivec4(r, l, g, u); p = ivec4(a[0], a[1], a[2], a[3]); }}",
            statements.join("\n")
        )
    })
}

fn step(shader: &mut Shader, pass: impl FnOnce(&mut Shader) -> Result<()>) -> Result<(), TestCaseError> {
    let before = shader.clone();
    let checked = pass(shader).and_then(|()| verify(shader)).and_then(|()| check_meaning(&before, shader));
    checked.map(drop).map_err(|error| TestCaseError::fail(format!("{error}\n{}", to_glsl(shader, Shader::ROOT))))
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn rules_and_flattening_keep_the_meaning(text in program(), rules in prop::sample::subsequence(RULES, 1..6).prop_shuffle()) {
        let mut shader = parse(&text);
        let rules = Rules::parse("identities", &rules.join("\n")).unwrap();
        // The second round meets the sequences that the first has made.
        step(&mut shader, |shader| rules.apply(shader))?;
        step(&mut shader, |shader| rules.apply(shader))?;
        step(&mut shader, flatten_sequences)?;
        prop_assert!(shader.find(Kind::Sequence).is_empty());
    }
}

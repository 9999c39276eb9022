//! A constant table costs its size once, however it is reached and however often.

use chamfer::{Limit, Limits, Options, Source, Stage, Target, Translator};

const LENGTH: usize = 500;

/// A shader with the given `declarations`, in which `LIST` is a table, and 40 of `lookup`.
fn shader(declarations: &str, lookup: &str) -> String {
    let numbers: Vec<String> = (0..LENGTH).map(|number| format!("{number}.5")).collect();
    let declarations =
        declarations.replace("LIST", &format!("float[{LENGTH}]({})", numbers.join(", ")));
    let lookups = format!("o += {lookup};").repeat(40);
    format!(
        "#version 430\nflat in int i; out float o; {declarations}\n\
         void main() {{ o = 0.0; {lookups} }}"
    )
}

const CASES: [(&str, &str); 6] = [
    ("struct S { int n; float w[500]; }; const S T = S(1, LIST);", "T.w[i]"),
    ("const float T[1][500] = float[1][500](LIST);", "T[0][i]"),
    (
        "struct S { float w[500]; }; struct R { S s[1]; }; const R T = R(S[1](S(LIST)));",
        "T.s[0].w[i]",
    ),
    (
        "struct S { float w[500]; }; const S T = S(LIST); float f(float w[500]) { return w[i]; }",
        "f(T.w)",
    ),
    ("struct S { float w[500]; }; const S T = S(LIST); const float W[500] = T.w;", "W[i]"),
    ("const float A[500] = LIST; const float B[500] = A;", "(true ? A : B)[i]"),
];

#[test]
fn a_table_is_not_copied_at_each_use() {
    for (declarations, lookup) in CASES {
        for (optimize, harden) in [(false, false), (true, false), (false, true)] {
            let options = Options {
                target: Target::Glsl,
                optimize,
                harden,
                verify: true,
                ..Options::default()
            };
            let text = shader(declarations, lookup);
            let translation =
                Translator::new(options).unwrap().translate(&[Source::new(Stage::Fragment, &text)]);
            let code = translation.unwrap().outputs[0].code.to_bytes().into_owned();
            let copies = String::from_utf8(code).unwrap().matches("499.5").count();
            assert_eq!(copies, 1, "{lookup}, optimised: {optimize}, hardened: {harden}");
        }
    }
}

#[test]
fn uses_do_not_count_towards_the_limit() {
    let mut limits = Limits::default();
    limits[Limit::MaxConstantComponents] = 5 * LENGTH as i32;
    let mut translator =
        Translator::new(Options { limits: Some(limits), ..Options::default() }).unwrap();
    for (declarations, lookup) in CASES {
        for lookup in [lookup.to_owned(), lookup.replace("[i]", "[7]")] {
            translator
                .check(&[Source::new(Stage::Fragment, &shader(declarations, &lookup))])
                .unwrap();
        }
    }
}

#[test]
fn a_part_of_a_table_is_still_a_constant() {
    let prelude = "#version 430
        struct S { int n; int w[2][2]; }; int x;
        const S T[2] = S[2](S(1, int[2][2](int[2](2, 3), int[2](4, 5))), \
            S(6, int[2][2](int[2](7, 8), int[2](9, 10))));";
    super::dialect(None, Stage::Vertex, prelude)
        .reads(">x = T[1].w[1][0] + T[0].w[0][1];", "x = 12;")
        .reads(">x = T[1].w[0] == int[2](7, 8) ? 1 : 0;", "x = 1;")
        .reads(">x = T[1].w[1][x];", "x = T[1].w[1][x];")
        .accepts("const int row[2] = T[1].w[0]; float a[row[1]]; void main() { a[7] = 0.0; }")
        .rejects(
            "const int row[2] = T[1].w[0]; float a[row[1]]; void main() { a[8] = 0.0; }",
            "out of range",
        );
}

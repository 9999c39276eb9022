//! Rewriting that keeps the source.

use chamfer::diagnostic::Result;
use chamfer::tree::{Shader, Type};
use chamfer::tree_util::*;
use chamfer::{Options, Prelude, Rewriter, Source, Stage};
use chamfer_programs::Program;

const HEAD: &str =
    "#version 330\nuniform vec4 v; out vec4 o; float n; float next() { return n++; }\n";
const SQUARE: &str = "pow($x, 2.0) => $x * $x;";

fn with_rules(rules: &str) -> Options {
    Options { rules: vec![Rules::parse("rules", rules).unwrap()], ..Options::default() }
}

fn with_pass(pass: &str) -> Options {
    Options { enable: vec![pass.into()], ..Options::default() }
}

/// The text after `HEAD` once it is rewritten, or the report.
fn run(
    rewriter: &mut Rewriter,
    text: &str,
    transform: impl FnMut(&mut Shader) -> Result<()>,
) -> Result<String, String> {
    let text = format!("{HEAD}{text}");
    let rewritten = rewriter.rewrite_with(&[Source::new(Stage::Fragment, &text)], transform);
    match &rewritten.files[..] {
        [file] => Ok(file.text.strip_prefix(HEAD).unwrap_or(&file.text).into()),
        _ => Err(rewritten.report.lines()),
    }
}

#[track_caller]
fn turns(options: Options, before: &str, after: &str) {
    let rewritten = run(&mut Rewriter::new(options).unwrap(), before, |_| Ok(()));
    assert_eq!(rewritten.as_deref(), Ok(after));
}

#[track_caller]
fn turns_in_main(rules: &str, before: &str, after: &str) {
    let [before, after] = [before, after].map(|body| format!("void main() {{ {body} }}"));
    turns(with_rules(rules), &before, &after);
}

#[track_caller]
fn edits(transform: impl FnMut(&mut Shader) -> Result<()>, before: &str, after: &str) {
    let rewritten = run(&mut Rewriter::new(Options::default()).unwrap(), before, transform);
    assert_eq!(rewritten.as_deref(), Ok(after));
}

#[track_caller]
fn refuses(options: Options, text: &str, message: &str) {
    let report = run(&mut Rewriter::new(options).unwrap(), text, |_| Ok(())).unwrap_err();
    assert!(report.contains(message), "{report}");
}

#[test]
fn what_does_not_change_keeps_its_spelling() {
    turns_in_main(
        SQUARE,
        "o.rgb = v.bgr*(2.*3.14)+float(0xFF00>>8) ; /* a */ o.a = pow( v . a,2. ); // b\n",
        "o.rgb = v.bgr*(2.*3.14)+float(0xFF00>>8) ; /* a */ o.a = v . a * v . a; // b\n",
    );
}

#[test]
fn parentheses_come_where_the_new_place_needs_them() {
    turns_in_main("abs($x) => -$x;", "o = v-abs(v + v);", "o = v- -(v + v);");
    turns_in_main(
        "sin($x) => $x + $x;",
        "o = sin(v).wzyx * sin(v);",
        "o = (v + v).wzyx * (v + v);",
    );
    turns_in_main(
        "sin($x) => $x + $x;",
        "o = (sin(v)) * cos(sin(v));",
        "o = (v + v) * cos(v + v);",
    );
}

#[test]
fn an_implicit_conversion_is_written_where_code_moves() {
    turns_in_main(
        "pow($x, $y) => $x / $y;",
        "int i = int(v.x); o.x = pow(i, 2);",
        "int i = int(v.x); o.x = float(i) / 2.0;",
    );
}

#[test]
fn comments_inside_an_edit_survive() {
    turns_in_main(
        "mix($a, $b, $t) => $b;",
        "o = mix(v, /* far */ -v, 1.0 /* all */);",
        "o = /* far */ -v /* all */;",
    );
}

#[test]
fn a_temporary_gets_a_line_in_the_style_of_the_file() {
    turns(
        with_rules(SQUARE),
        "void main() {\n\tfloat a = 1., b = pow(next(), 2.); // Both.\n\
         \tif (a > b)\n\t\to.x = pow(next(), 2.);\n}",
        "void main() {\n\tfloat a = 1.;\n\tfloat t = next();\n\tfloat b = t * t; // Both.\n\
         \tif (a > b) {\n\t\tfloat t_2 = next();\n\t\to.x = t_2 * t_2;\n\t}\n}",
    );
}

#[test]
fn a_temporary_moves_no_initialiser_but_its_own() {
    turns(
        with_rules(SQUARE),
        "float g = v.x;\nvoid main() { o.x = pow(next(), 2.); }",
        "float g = v.x;\nvoid main() { float t = next(); o.x = t * t; }",
    );
    turns(
        with_rules(SQUARE),
        "float g = pow(next(), 2.);\nvoid main() { o.x = g; }",
        "float g;\nvoid main() { float t = next(); g = t * t; o.x = g; }",
    );
}

#[test]
fn an_edit_goes_to_the_argument_of_a_macro() {
    turns(
        with_rules("sin($x) => cos($x);"),
        "#define TWICE(x) ((x) + (x))\nvoid main() { o = TWICE(sin(v)) * TWICE(TWICE(v)); }",
        "#define TWICE(x) ((x) + (x))\nvoid main() { o = TWICE(cos(v)) * TWICE(TWICE(v)); }",
    );
}

#[test]
fn an_edit_goes_to_the_body_if_every_use_agrees() {
    let uses = "#define ALIAS SQUARE\nvoid main() { o.x = SQUARE(v.x) / ALIAS(v.y); }";
    turns(
        with_rules(SQUARE),
        &format!("#define SQUARE(x) \\\n  pow(x, 2.0)\n{uses}"),
        &format!("#define SQUARE(x) \\\n  ((x) * (x))\n{uses}"),
    );
}

#[test]
fn uses_of_a_macro_that_disagree_are_reported() {
    let text = "#define F(x) abs(x)\nvoid main() { o = F(v) + vec4(F(int(v.x))); }";
    refuses(
        with_rules("abs($x: int) => -$x; abs($x) => +$x;"),
        text,
        "the uses of this text need different ones",
    );
}

#[test]
fn a_directive_inside_an_edit_is_reported() {
    let text = "void main() { o.x = pow(v.x,\n#ifdef CUBE\n3.0\n#else\n2.0\n#endif\n); }";
    refuses(with_rules(SQUARE), text, "a directive is in its way");
}

#[test]
fn sets_of_defines_cover_branches_and_share_a_helper() {
    let rules = "float root(float x) { return sqrt(abs(x)); } sqrt($x) => root($x);";
    let text = |first: &str, second: &str| {
        format!(
            "#ifdef A\nfloat f() {{ return {first}(v.x); }}\n#else\n\
             float f() {{ return {second}(v.y); }}\n#endif\nvoid main() {{ o.x = f(); }}"
        )
    };
    let helper = "float root(float x) {\n    return sqrt(abs(x));\n}\n\n";
    turns(with_rules(rules), &text("sqrt", "sqrt"), &(helper.to_owned() + &text("sqrt", "root")));
    let mut both = Rewriter::new(with_rules(rules))
        .unwrap()
        .with_defines(Vec::new())
        .with_defines(vec![("A".into(), "1".into())]);
    let rewritten = run(&mut both, &text("sqrt", "sqrt"), |_| Ok(()));
    assert_eq!(rewritten, Ok(helper.to_owned() + &text("root", "root")));
}

#[test]
fn a_removed_function_goes_with_its_prototype_and_a_folded_constant_stays() {
    turns(
        with_pass("drop-unused"),
        "const float PI = 3.14, E = 2.71;\nvoid idle();\nvoid idle() {\n    // Nothing.\n}\n\
         void main() { o.x = 2.0 * PI + next(); }",
        "const float PI = 3.14;\nvoid main() { o.x = 2.0 * PI + next(); }",
    );
}

#[test]
fn a_rename_reaches_prototypes_types_macros_and_folded_code() {
    let text = |[size, light, glow]: [&str; 3]| {
        format!(
            "const int {size} = 2; struct {light} {{ float N[{size}]; }};\n\
             float {glow}({light} l);\n\
             #define LAST ({size} - 1)\n\
             void main() {{ {light} l; l.N[LAST] = 1.0; o.x = {glow}(l); }}\n\
             float {glow}({light} l) {{ int N = 1; return l.N[N]; }}"
        )
    };
    let rename_all = |shader: &mut Shader| {
        rename(shader, "N", "COUNT")?;
        rename(shader, "L", "Light")?;
        rename(shader, "g", "glow")
    };
    edits(rename_all, &text(["N", "L", "g"]), &text(["COUNT", "Light", "glow"]));
}

#[test]
fn unread_code_that_names_what_is_gone_gets_a_warning() {
    let text = "uniform float t;\nvoid main() {\n#ifdef A\ngl_PointSize = t;\n#endif\n}";
    let mut rewriter = Rewriter::new(Options::default()).unwrap();
    let sources = [Source::new(Stage::Vertex, text)];
    let rewritten = rewriter.rewrite_with(&sources, |shader| rename(shader, "t", "time"));
    assert!(rewritten.report.lines().starts_with("vertex:4:16: warning: `t` is gone"));
}

#[test]
fn injected_code_goes_before_what_needs_it() {
    let add_test = |shader: &mut Shader| {
        inject(shader, "uniform float cutoff;")?;
        let test = statements_at(shader, Shader::ROOT, "if (o.a < cutoff) discard;")?;
        run_at_end_of_main(shader, test)
    };
    edits(
        add_test,
        "// Entry.\nvoid main() {\n  o = v;\n}\n",
        "uniform float cutoff;\n// Entry.\nvoid main() {\n  o = v;\n  \
         if (o.w < cutoff) {\n    discard;\n  }\n}\n",
    );
}

#[test]
fn a_later_function_gets_a_prototype() {
    let swap = |shader: &mut Shader| {
        let (old, new) = (find_function(shader, "next")?, find_function(shader, "half_")?);
        override_function(shader, old, new)
    };
    edits(
        swap,
        "void main() { o.x = next(); }\nfloat half_() { return 0.5; }",
        "float half_();\nvoid main() { o.x = half_(); }\nfloat half_() { return 0.5; }",
    );
}

#[test]
fn a_changed_declaration_keeps_its_neighbours() {
    let widen = |shader: &mut Shader| {
        let id = find_global(shader, "b").unwrap();
        shader[id].ty = Type::VEC2;
        Ok(())
    };
    edits(
        widen,
        "uniform float a, b, c[2];\nvoid main() {}",
        "uniform float a;\nuniform vec2 b;\nuniform float c[2];\nvoid main() {}",
    );
}

#[test]
fn a_needed_extension_is_enabled() {
    let text = "#version 100\nprecision mediump float;\nvarying float x;\n\
                void main() { gl_FragColor = vec4(abs(x)); }";
    let mut rewriter = Rewriter::new(with_rules("abs($x) => fwidth($x);")).unwrap();
    let rewritten = rewriter.rewrite(&[Source::new(Stage::Fragment, text)]);
    let wanted = text
        .replace("abs", "fwidth")
        .replace("100\n", "100\n#extension GL_OES_standard_derivatives : enable\n");
    assert_eq!(rewritten.files[0].text, wanted);
}

#[test]
fn the_prelude_is_read_and_left_alone() {
    let text = "void mainImage(out vec4 c, vec2 p) { c = vec4(pow(iTime, 2.0)); }";
    let options = Options {
        prelude: Some(Prelude::shadertoy()),
        ..with_rules(&format!("{SQUARE} $c.rgb => $c.bgr;"))
    };
    let rewritten = Rewriter::new(options).unwrap().rewrite(&[Source::new(Stage::Fragment, text)]);
    assert_eq!(rewritten.files[0].text, text.replace("pow(iTime, 2.0)", "iTime * iTime"));
}

#[test]
fn generated_programs_compute_the_same_after_any_pass() {
    const PASSES: [&str; 6] = [
        "do-while-to-while",
        "logic-to-ternary",
        "scalarize-constructors",
        "splat-scalar-operands",
        "zero-locals",
        "inline-functions",
    ];
    let mut changed = 0;
    for seed in 0..12 {
        let program = Program::new(seed);
        let sources = [Source::new(program.stage, &program.text)];
        let unchanged = Rewriter::new(program.options()).unwrap().rewrite(&sources);
        assert_eq!(unchanged.files[0].text, program.text, "seed {seed}");
        for pass in PASSES {
            let options = Options { enable: vec![pass.into()], ..program.options() };
            let Some(file) = Rewriter::new(options).unwrap().rewrite(&sources).files.pop() else {
                continue;
            };
            changed += usize::from(!file.edits.is_empty());
            let mut rewritten = Program::new(seed);
            rewritten.text = file.text;
            assert_eq!(rewritten.colors(), program.colors(), "seed {seed}, {pass}");
        }
    }
    assert!(changed >= 30, "{changed}");
}

#[cfg(feature = "cli")]
mod command {
    use super::SQUARE;
    use crate::command::Folder;

    const USER: &str = "#version 330\n#include \"lib.glsl\"\n\
                        void main() { gl_PointSize = f(pow(gl_Position.x, 2.0)); }\n";
    const LIBRARY: &str = "float f(float x) { return pow(x, 2.0); }\n";

    fn project() -> Folder {
        Folder::with(&[
            ("r", SQUARE),
            ("one.vert", USER),
            ("two.vert", USER),
            ("lib.glsl", LIBRARY),
        ])
    }

    #[test]
    fn in_place_keeps_every_untouched_byte() {
        let folder = Folder::with(&[("r", SQUARE)]);
        let text = |code: &str| {
            let head = b"\xef\xbb\xbf// caf\xe9 \xff\xfe\r\nfloat g() { return 1.; }\r\n\
                         void main() {\r\n  /* \x80 */\r\n";
            [head, code.as_bytes(), b" // \xe9\r\n}"].concat()
        };
        folder.write("x.vert", text("  gl_PointSize = pow(g(), 2.0);"));
        folder.succeeds("rewrite x.vert --rules r --in-place");
        let wanted = text("  float t = g();\r\n  gl_PointSize = t * t;");
        assert_eq!(std::fs::read(folder.path("x.vert")).unwrap(), wanted);
    }

    #[test]
    fn an_include_changes_once_and_only_if_it_is_named() {
        let folder = project();
        folder.fails("rewrite one.vert two.vert --rules r --in-place", 1, "not among the files");
        assert_eq!([folder.read("one.vert"), folder.read("lib.glsl")], [USER, LIBRARY]);
        folder.succeeds("rewrite one.vert two.vert ./lib.glsl --rules r --in-place");
        assert_eq!(folder.read("lib.glsl"), "float f(float x) { return x * x; }\n");
        assert!(folder.read("two.vert").contains("f(gl_Position.x * gl_Position.x)"));
    }

    #[test]
    fn a_failure_leaves_its_files_alone_and_the_others_are_rewritten() {
        let folder = project();
        folder.write("two.vert", USER.replace("gl_PointSize", "missing"));
        folder.write("lone.vert", "void main() { gl_PointSize = pow(gl_Position.x, 2.0); }");
        folder.fails(
            "rewrite one.vert two.vert lone.vert lib.glsl --rules r --in-place",
            1,
            "missing",
        );
        assert_eq!([folder.read("one.vert"), folder.read("lib.glsl")], [USER, LIBRARY]);
        assert!(!folder.read("lone.vert").contains("pow"));
    }

    #[test]
    fn one_file_goes_to_standard_output_and_several_need_a_flag() {
        let folder = project();
        assert_eq!(folder.succeeds("rewrite one.vert"), USER);
        folder.fails("rewrite one.vert two.vert", 2, "`--diff` or `--in-place`");
    }
}

#[test]
fn two_texts_with_one_name_are_an_error() {
    let long = format!("{HEAD}void main() {{ o.x = pow(v.x, 2.0); }}");
    let sources = ["void main() {}", &long].map(|text| Source::new(Stage::Fragment, text));
    let rewritten = Rewriter::new(with_rules(SQUARE)).unwrap().rewrite(&sources);
    assert!(rewritten.report.to_string().contains("two different files are called"));
    assert!(rewritten.files.iter().all(|file| file.edits.is_empty()));
}

//! Each diagnostic has a code, and the manual lists them.
//!
//! The helpers of the front end's and the writer's tests hold all their reports to [`codes_of`]
//! too, and a debug build of the command asserts the same of all that it shows.

use chamfer::diagnostic::{Span, codes};
use chamfer::pipeline::{Insertion, Pass, Phase};
use chamfer::tree_util::Rules;
use chamfer::{Diagnostic, Options, Report, Source, Stage, Target, Translator};

/// The code of each diagnostic. Panics if one has none.
#[track_caller]
pub fn codes_of(report: &Report) -> Vec<&'static str> {
    let codes: Option<Vec<_>> = report.iter().map(|(diagnostic, _)| diagnostic.code()).collect();
    codes.unwrap_or_else(|| panic!("a diagnostic has no code:{report:?}"))
}

fn report(options: Options, stages: &[(Stage, &str)]) -> Report {
    let sources = Vec::from_iter(stages.iter().map(|&(stage, text)| Source::new(stage, text)));
    match Translator::new(options).map(|mut translator| translator.translate(&sources)) {
        Ok(Ok(translation)) => translation.warnings,
        Ok(Err(errors)) => errors,
        Err(error) => error.into(),
    }
}

fn to(target: Target) -> Options {
    Options { target, lint: true, ..Options::default() }
}

#[test]
fn a_diagnostic_of_the_source_has_the_code_of_its_kind() {
    for (code, body) in [
        (codes::PREPROCESSOR, "\n#error no\n"),
        (codes::PREPROCESSOR, "\n#extension GL_no_such : enable\n"),
        (codes::PREPROCESSOR, "\n#define F(a) a\nF(1, 2);"),
        (codes::SYNTAX, "o = ;"),
        (codes::UNDECLARED, "o = w;"),
        (codes::REDECLARED, "int a, a;"),
        (codes::TYPE_MISMATCH, "o = true;"),
        (codes::NO_OVERLOAD, "o = sin(true);"),
        (codes::IMPLICIT_CONVERSION, "o *= 2;"),
        (codes::UNAVAILABLE, "gl_Position = v;"),
        (codes::UNDEFINED_RESULT, "o.x = float(1 / 0);"),
        (codes::INVALID, "break;"),
        (codes::UNWRITTEN_READ, "float x; o.x = x;"),
        (codes::UNSET_COUNTER, "for (int i; i < 2; i++) o += v;"),
        (codes::EMPTY_IF, "if (v.x > 0.0);"),
        (codes::INTEGER_DIVISION, "o.x = float(1 / 2);"),
        (codes::COMMA_AS_VECTOR, "o *= (v.x, v.y);"),
        (codes::DIVERGENT_DERIVATIVE, "if (v.x > 0.0) o = dFdx(v);"),
        (codes::INDEX_OUT_OF_RANGE, "for (int i = 0; i < 2; i++) o.x = v[i + 4];"),
        (codes::NEGATIVE_OPERAND, "o.x = sqrt(sin(v.x) - 2.0);"),
        (codes::LIMIT, &format!("o = {}v;", "- ".repeat(5000))),
    ] {
        let text = format!(
            "#version 300 es\nprecision highp float; in vec4 v; out vec4 o;
            void main() {{ o = v; {body} }}"
        );
        let report = report(to(Target::Essl), &[(Stage::Fragment, &text)]);
        assert_eq!(codes_of(&report), [code], "{report}");
    }
}

#[test]
fn each_later_step_has_a_code() {
    let vertex = |options, text: &str| codes_of(&report(options, &[(Stage::Vertex, text)]));
    let plain = "void main() { gl_Position = vec4(0); }";
    let varying = "#version 330\nout vec2 a; void main() { a = vec2(0); }";
    let clash =
        "#version 450\nlayout(location = 0) out vec2 a, b; void main() { a = b = vec2(0); }";
    let legacy = "#version 120\nvoid main() { gl_BackColor = gl_Position = gl_Vertex; }";
    let precise = "#version 400\nvoid main() { precise float x = 1.0; gl_Position = vec4(x); }";

    assert_eq!(vertex(to(Target::Glsl), clash), [codes::LAYOUT]);
    assert_eq!(vertex(to(Target::Essl), legacy), [codes::UNSUPPORTED]);
    assert_eq!(vertex(to(Target::Wgsl), precise), [codes::UNSUPPORTED]);
    assert_eq!(vertex(to(Target::Spirv), legacy), ["declare-fixed-function"]);
    assert_eq!(vertex(Options::default(), "void mian() {}"), [codes::NO_MAIN]);
    assert_eq!(
        vertex(Options { target_version: Some(7), ..to(Target::Glsl) }, plain),
        [codes::OPTION]
    );

    let fragment = "#version 330\nin vec3 a; out vec3 o; void main() { o = a; }";
    let stages = [(Stage::Vertex, varying), (Stage::Fragment, fragment)];
    assert_eq!(codes_of(&report(to(Target::Glsl), &stages)), [codes::LINK]);
    assert_eq!(codes_of(&Rules::parse("a", "=>").err().unwrap()), [codes::SETTINGS_FILE]);
}

#[test]
fn a_pass_of_the_users_gives_its_name() {
    let pass = Pass::new(Phase::Shader, "complain", "complains", |shader, _| {
        shader.warnings.push(Diagnostic::warning(Span::NONE, "first"));
        shader.warnings.push(Diagnostic::warning(Span::NONE, "second").with_code("own"));
        Err(Diagnostic::error(Span::NONE, "third"))
    });
    let insertions = vec![Insertion::After("drop-unused", pass)];
    let options = Options { insertions, ..Options::default() };
    let report = report(options, &[(Stage::Vertex, "void main() {}")]);
    assert_eq!(codes_of(&report), ["complain", "own", "complain"]);
}

#[test]
fn the_manual_lists_exactly_the_codes() {
    let page = include_str!("../../docs/translating/diagnostics.md");
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
    let mut listed = Vec::from_iter(rows.map(|(code, _)| code).filter(|it| !it.starts_with("--")));
    let mut all = codes::ALL.to_vec();
    listed.sort_unstable();
    all.sort_unstable();
    assert_eq!(listed, all);

    let translator = Translator::new(Options::default()).unwrap();
    assert!(translator.passes().all(|(pass, _)| !all.contains(&pass.name)));
}

#[cfg(feature = "cli")]
#[test]
fn only_the_imitated_formats_show_no_code() {
    let folder = crate::command::Folder::with(&[("b.vert", "#version 450\nvoid main() { x; }")]);
    let shown = |line: &str| {
        let run = folder.pipe(line, "");
        run.stdout + &run.stderr
    };
    let message = "`x` is not declared";
    assert!(shown("check b.vert").starts_with(&format!("error[undeclared]: {message}\n")));
    assert!(
        shown("check b.vert --diagnostics lines").contains(&format!("{message} [undeclared]\n"))
    );
    assert!(shown("check b.vert --diagnostics json").contains(r#""code":"undeclared""#));
    assert!(shown("check none.vert").starts_with("error[file]: "));
    for line in ["check b.vert --diagnostics info-log", "glslc b.vert", "glslang -V b.vert"] {
        assert!(shown(line).contains(&format!("{message}\n")), "{}", shown(line));
    }
}

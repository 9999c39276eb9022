use std::sync::Arc;

use chamfer::{Included, Includer, Spec, Stage};

use super::{Dialect, dialect};

fn es() -> Dialect {
    dialect(Spec::Gles, Stage::Vertex, "#version 300 es\n")
}

fn gl() -> Dialect {
    dialect(Spec::Gl, Stage::Vertex, "#version 330\n")
}

#[test]
fn macros_expand_and_are_scanned_again() {
    es().reads("#define A 2\n#define F(x) (x * A)\nvoid main() { int i = F(F(A)); }", "int i = 8;")
        .reads("#define F(x) x\n#define G F\nvoid main() { int i = G\n(3); }", "int i = 3;")
        .reads(
            "#define F(x) x\nvoid main() { int F = 1; int i = F + 1; }",
            "int F = 1; int i = F + 1;",
        )
        .reads("#define F() 4\n#define E(a) a 5\nvoid main() { int i = F() + E(); }", "int i = 9;");
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    es().reads(
        "int a;\n#define a (a + 1)\n#define F(x) x\nvoid main() { int i = F(a); }",
        "int i = a + 1;",
    );
}

#[test]
fn pasting_joins_unexpanded_arguments() {
    gl().reads(
        "#define A 1\n#define CAT(a, b) a##b\n\
         void main() { int CAT(A, 2) = CAT(1, 2); int CAT(, x); }",
        "int A2 = 12; int x;",
    )
    .rejects("#define CAT(a, b) a##b\nint CAT(x, +);", "not one token");
    es().rejects("#define CAT(a, b) a##b\nint CAT(x, y);", "found `##`");
}

#[test]
fn conditions_pick_one_branch() {
    let text = "void main() {\n#if 0\n#if 1 / 0\n#else junk\n#endif\n'$\n\
        #elif defined(GL_ES) && (3 << 1) == 6\nint a;\n#elif 1 / 0\n#else\nint b;\n#endif\n}";
    es().reads(text, "int a;")
        .accepts("#if 0\n/*\n#endif\n*/ // /*\n /* */ #endif")
        .accepts("#if defined(X) && X > 1\n#error no\n#endif")
        .rejects("#if X\n#endif", "`X` is not a macro")
        .rejects("#if 1 / 0\n#endif", "division by zero")
        .rejects("#if 1\n#else\n#else\n#endif", "follows an `#else`")
        .rejects("#endif", "no `#if`")
        .rejects("#ifdef A", "no `#endif`");
    gl().accepts("#if X\n#error no\n#endif");
}

#[test]
fn definitions_are_checked() {
    es().accepts("#define A 1 + 2\n#define A 1  /* */ + 2")
        .rejects("#define A 1 + 2\n#define A 1+2", "defined again")
        .rejects("#define GL_X 1", "reserved")
        .rejects("#undef __LINE__", "reserved")
        .rejects("#define F(a, a) a", "two parameters")
        .rejects("#define F(a) a\nint x = F(1, 2);", "takes 1 arguments, not 2")
        .rejects("#define S(a) #a", "no `#` operator")
        .rejects("#defin A", "did you mean `define`?");
    gl().accepts("#undef __VERSION__\n#ifdef __VERSION__\n#error no\n#endif");
}

#[test]
fn line_numbers_follow_the_version() {
    es().reads("#line 20 3\nvoid main() { int i = __LINE__ * 10 + __FILE__; }", "int i = 203;")
        .reads("#define L __LINE__\n\nvoid main() { int i = \\\nL; }", "int i = 5;");
    dialect(Spec::Gl, Stage::Vertex, "#version 150\n")
        .reads("#line 20\nvoid main() { int i = __LINE__; }", "int i = 21;");
}

#[test]
fn a_line_in_a_body_is_that_of_the_closing_parenthesis() {
    let text =
        "#define L __LINE__\n#define F(a) L * 10 + a\nvoid main() { int i = F(__LINE__\n\n); }";
    es().reads(text, "int i = 64;");
}

#[test]
fn lines_are_joined_even_inside_a_token() {
    es().reads("void main() { in\\\nt a\\\r\nb = 1\\\n2; // \\\nint c;\n}", "int ab = 12;");
    gl().reads("void main() { // \\\nint c;\n}", "int c;");
}

#[test]
fn versions_and_extensions_are_checked() {
    let bare = dialect(Spec::Gles, Stage::Vertex, "");
    bare.rejects("#version 330", "OpenGL ES does not take GLSL 3.30")
        .rejects("#version 300", "`es`")
        .rejects("\n#version 300 es", "first line")
        .rejects("int a;\n#version 100", "before everything")
        .rejects("#extension GL_none : require", "not supported")
        .rejects("#extension all : enable", "`warn` or `disable`")
        .accepts("#extension GL_none : enable");
    dialect(Spec::Vulkan, Stage::Vertex, "#version 460\n")
        .rejects("#extension GL_NV_mesh_shader : require", "not supported: GL_NV_mesh_shader");
}

#[test]
fn options_define_macros() {
    let mut dialect = es();
    dialect.options.defines =
        vec![("N".into(), "0x10".into()), ("TWICE(x)".into(), "(2 * x)".into())];
    dialect.reads(">int i = TWICE(N);", "int i = 32;");
}

struct Files(&'static [(&'static str, &'static str)]);

impl Includer for Files {
    fn include(&self, name: &str, _: bool, _: &str) -> Result<Included, String> {
        let (name, text) = self.0.iter().find(|(it, _)| *it == name).ok_or("no such file")?;
        Ok(Included { name: name.to_string(), text: text.to_string() })
    }
}

#[test]
fn includes_nest_once_and_never_in_a_cycle() {
    let mut dialect = dialect(None, Stage::Vertex, "#version 330\n");
    dialect.options.includer = Some(Arc::new(Files(&[
        ("once", "#pragma once\nconst int one = 1;"),
        ("guarded", "#ifndef G\n#define G 2\n#include \"guarded\"\n#include <once>\n#endif"),
        ("cycle", "#include \"cycle\""),
        ("outer", "\n#include \"wrong\""),
        ("wrong", "int x = y;"),
        ("open", "#if 1"),
    ])));
    dialect
        .reads(
            "#include \"once\"\n#include \"guarded\"\nvoid main() { int i = one + G; }",
            "int i = 3;",
        )
        .rejects("#include \"cycle\"", "in a cycle")
        .rejects("#include \"absent\"", "no such file")
        .rejects("#include \"open\"\n#endif", "no `#endif`")
        .rejects("#include \"outer\"", "included from outer:2\n  = included from a:2");
}

#[test]
fn a_pragma_reaches_the_output_only_as_plain_tokens() {
    let shader = gl().parse("#pragma optimize(off) // x\n#pragma odd \"*/\" \\ \n#pragma / *");
    assert_eq!(shader.properties.pragmas, ["optimize ( off )", "/ *"]);
}

/// Asserts that `text` is rejected for `reason` under a specification, gets a warning without one,
/// and gets none like glslang. Returns the dialect that forgives it.
#[track_caller]
fn forgiven_as_by_glslang(text: &str, reason: &str) -> Dialect {
    let strict = dialect(Spec::Vulkan, Stage::Vertex, "#version 450\n");
    assert!(strict.check(text).unwrap_err().to_string().contains(reason));
    let mut forgiving = dialect(None, Stage::Vertex, "#version 450\n");
    assert!(!forgiving.check(text).unwrap().is_empty());
    forgiving.options.like_glslang = true;
    assert!(forgiving.check(text).unwrap().is_empty());
    forgiving
}

#[test]
fn further_hashes_do_not_hide_a_conditional_in_skipped_text() {
    let text =
        "#if 0\n##if 1\n#endif\n# #else\nconst int a = 2;\n#endif\nvoid main() { int i = a; }";
    forgiven_as_by_glslang(text, "no `#if`").reads(text, "int i = a;");
    gl().accepts("#if 0\n##else\nnothing\n#endif");
}

#[test]
fn what_c_leaves_undefined_in_a_condition_is_as_in_glslang() {
    let text = "#if 1 << 32 || 1 >> 100 || 1 << -1 || -8 >> 33 != -1\n#error\n#endif";
    forgiven_as_by_glslang(text, "out of range");
    gl().accepts("#if -2147483648 / -1 || -2147483648 % -1\n#error\n#endif");
}

#[test]
fn the_quoting_operator_is_forgiven() {
    forgiven_as_by_glslang("#define QUOTE(x) # x", "`#` operator");
}

#[test]
fn a_suffix_may_mix_cases() {
    let text = "void main() { double d = 1.5Lf + 0.25lF; }";
    forgiven_as_by_glslang(text, "lower case").reads(text, "double d = 1.75lf;");
}

#[test]
fn an_empty_shader_is_forgiven() {
    let check = |spec| {
        let options = chamfer::Options { spec, ..Default::default() };
        chamfer::Translator::new(options)
            .unwrap()
            .check(&[chamfer::Source::new(Stage::Fragment, "")])
    };
    assert!(check(Some(Spec::Gles)).unwrap_err().to_string().contains("empty"));
    assert!(check(None).unwrap().to_string().contains("empty"));
}

#[test]
fn vulkan_checks_the_form_of_the_standard_pragmas() {
    let vulkan = dialect(Spec::Vulkan, Stage::Vertex, "#version 450\n");
    for pragma in ["optimize off", "optimize", "debug(on", "debug(on) more", "debug[on]"] {
        vulkan.rejects(&format!("#pragma {pragma}"), "`(on)` or `(off)`");
        gl().accepts(&format!("#pragma {pragma}"));
    }
    vulkan.accepts("#pragma optimize(off)\n#pragma debug(maybe)\n#pragma optimizer");
}

#[test]
fn the_preamble_follows_the_version_and_moves_no_line() {
    let mut dialect = gl();
    dialect.options.defines = vec![("A".into(), "2".into())];
    dialect.options.preamble = "#if A == 2\nconst int b = __VERSION__;\n#endif".into();
    dialect.reads("void main() { int i = b + __LINE__; }", "int i = 332;");
}

#[test]
fn a_shader_that_declares_an_extension_may_define_its_macro() {
    let text = "#define GL_EXT_mine 2
        #undef GL_core_profile
        #ifdef GL_core_profile
        #error
        #endif
        void main() { int i = GL_EXT_mine; }";
    let start = "#version 450\n#extension GL_EXT_spirv_intrinsics : require\n";
    dialect(Spec::Vulkan, Stage::Vertex, start).reads(text, "int i = 2;");
    dialect(None, Stage::Vertex, "#version 450\n").rejects("#define GL_EXT_mine 2", "reserved");
}

//! Working on a shader by its own names.

use chamfer::Stage;
use chamfer::tree::{Kind, Shader, Type};
use chamfer::tree_util::*;

use crate::composing::{parse, written};

fn shader() -> Shader {
    parse(
        Stage::Fragment,
        "#version 330 compatibility
        struct S { float x; }; uniform S s; uniform Block { float member; }; uniform int i;
        float f(float p) { float a = p; { int a = 1; return float(a); } }
        float f(int p) { return 0.0; }
        void main() { gl_FragData[0] = gl_Fog.color * f(s.x) * member;
        gl_FragData[1].x = gl_Fog.end; }",
    )
}

#[test]
fn injected_code_sees_what_is_in_scope() {
    let mut shader = shader();
    inject(&mut shader, "S twice(S s) { return S(f(s.x) + f(i) + member); }").unwrap();
    let place = shader.find(Kind::Return)[0];
    let inner = expression_at(&mut shader, place, "a").unwrap();
    assert_eq!(shader.ty(inner.id()), Type::INT);
    assert!(expression_at(&mut shader, place, "twice(s).x + p").is_ok());
    let error = expression_at(&mut shader, Shader::ROOT, "1.0 +\n  p").unwrap_err();
    assert!(shader.report(error).lines().starts_with("<injected>:2:3: error: `p` is not declared"));
    assert!(
        inject(&mut shader, "float member;").unwrap_err().message().contains("already declared")
    );
}

#[test]
fn a_rename_is_checked() {
    let mut shader = shader();
    for (old, new, message) in [
        ("s", "a", "`a` is already declared"),
        ("s", "member", "`member` is already declared"),
        ("s", "S", "`S` is already declared"),
        ("s", "sin", "a word of GLSL"),
        ("s", "flat", "a word of GLSL"),
        ("s", "gl_s", "reserved"),
        ("s", "two words", "not an identifier"),
        ("a", "b", "there is no global"),
    ] {
        let error = rename(&mut shader, old, new).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
    rename(&mut shader, "f", "g").unwrap();
    assert_eq!(find_functions(&shader, "g").len(), 2);
    assert!(find_function(&shader, "g").is_err() && find_global(&shader, "f").is_none());
    assert!(written(shader).contains("g(s.x)"));
}

#[test]
fn a_part_is_replaced_where_it_is_read_and_written() {
    let mut shader = shader();
    inject(&mut shader, "out vec4 first, second; uniform vec4 fog;").unwrap();
    assert!(
        replace_expression(&mut shader, "gl_FragData[0]", "fog")
            .unwrap_err()
            .message()
            .contains("cannot be assigned")
    );
    assert!(
        replace_expression(&mut shader, "gl_Fog.end", "fog")
            .unwrap_err()
            .message()
            .contains("is `vec4`")
    );
    for (old, new) in
        [("gl_FragData[0]", "first"), ("gl_FragData[1]", "second"), ("gl_Fog.color", "fog")]
    {
        assert_eq!(replace_expression(&mut shader, old, new), Ok(1));
    }
    assert!(written(shader).contains("first = fog * f(s.x) * member; second.x = gl_Fog.end;"));
}

#[test]
fn a_part_that_a_computed_index_may_reach_is_not_replaced() {
    let text = "#version 120\nuniform int i; vec4 c; void main() { gl_FragData[i] = c; }";
    let error = replace_expression(&mut parse(Stage::Fragment, text), "gl_FragData[0]", "c");
    assert!(error.unwrap_err().message().contains("may reach `gl_FragData[0]`"));
}

#[test]
fn a_varying_is_added_to_both_stages_or_to_neither() {
    let (mut vertex, mut fragment) =
        (parse(Stage::Vertex, "#version 330\nvoid main() {}"), shader());
    assert!(add_varying(&mut vertex, &mut fragment, "member", Type::INT).is_err());
    assert!(find_global(&vertex, "member").is_none());
    add_varying(&mut vertex, &mut fragment, "id", Type::INT).unwrap();
    assert!(
        written(vertex).contains("flat out int id;")
            && written(fragment).contains("flat in int id;")
    );
}

fn apply(rules: &str, mut shader: Shader) -> Result<String, String> {
    let rules = Rules::parse("rules", rules).map_err(|report| report.lines())?;
    rules.apply(&mut shader).map_err(|error| shader.report(error).lines())?;
    Ok(written(shader))
}

#[test]
fn rules_of_format_2_name_variables_members_and_functions() {
    let rules = "format 2; f(s.x) => f(i); member => s.x; absent => 1.0; absent($x) => $x;";
    assert!(apply(rules, shader()).unwrap().contains("gl_Fog.color * f(i) * s.x;"));
    assert!(apply("format 2; float(a) => p;", shader()).unwrap().contains("return p;"));
    for (rules, message) in [
        ("member => s.x;", "`member` is not a built-in variable"),
        ("format 2; member => p;", "the shader has no variable `p` here"),
        ("format 2; member => g();", "the shader has no function `g`"),
        ("format 2; float(a) => f(1.0);", "recursive"),
    ] {
        let report = apply(rules, shader()).unwrap_err();
        assert!(report.contains(message), "{report}");
    }
}

#[test]
fn a_rule_gives_a_function_no_copy_for_an_argument_that_it_writes() {
    let text = "#version 330\nout float o; float f(out float x, float y) { x = y; return y; }
        float g(float y, out float x) { x = y; return y; } void main() { f(o, o++); }";
    let code = apply("format 2; f($a, $b) => g($b, $a);", parse(Stage::Fragment, text)).unwrap();
    assert!(code.contains("f(o, o++)") || code.contains(", o);"), "{code}");
}

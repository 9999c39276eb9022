//! Patterns, shapes, and rules that take holes from Rust.

use chamfer::Stage;
use chamfer::testing::TransformTest;
use chamfer::tree::{Shader, Type};
use chamfer::tree_util::{Pattern, Shape, declare_uniform, function, pattern, rewrite, to_glsl};

use crate::tree_util::parse;

fn shader(body: &str) -> Shader {
    parse(&format!(
        "struct S {{ float weight; }} s; float x, a[2]; int i; bool b; vec3 v; mat2 m;
        float[2] pair() {{ return a; }} bool f() {{ return b; }}
        void main() {{ {body} }}"
    ))
}

fn matches(pattern: &str, body: &str) -> Vec<String> {
    let shader = shader(body);
    Pattern::parse(pattern)
        .unwrap()
        .find(&shader)
        .iter()
        .map(|found| to_glsl(&shader, found.node))
        .collect()
}

#[test]
fn a_match_names_its_holes() {
    let shader = shader("x = pow(x + 1.0, 3.0) + pow(x, x);");
    let found = pattern!("pow($base, $k: const)").find(&shader);
    let holes =
        found.iter().map(|found| [found["base"], found["k"]].map(|node| to_glsl(&shader, node)));
    assert_eq!(Vec::from_iter(holes), [["x + 1.0", "3.0"]]);
}

#[test]
fn patterns_group_as_glsl_does() {
    assert_eq!(
        matches("$a + $b * $c", "x = (x + x) * x; x = x * x + x; x = 1.0 + x * x;"),
        ["1.0 + x * x"]
    );
    assert_eq!(matches("$a - $b - 1.0", "x = x - (x - 1.0); x = x - x - 1.0;"), ["x - x - 1.0"]);
    assert_eq!(matches("$c ? $a: $b: const", "x = b ? x : x; x = b ? x : 1.0;"), ["b ? x : 1.0"]);
    assert_eq!(matches("$a: int | $b", "i = i | 1; uint u = uint(i) | 1u;"), ["i | 1"]);
    assert_eq!(matches("$x * -1.0", "x = x * 1.0; x = x * -(2.0 - 1.0);"), ["x * -1.0"]);
}

#[test]
fn patterns_see_members_swizzles_and_built_in_variables() {
    assert_eq!(matches("$s.weight", "x = s.weight + v.x;"), ["s.weight"]);
    assert_eq!(matches("$v.xy", "v.rg = v.yx;"), ["v.xy"]);
    assert_eq!(matches("gl_Position.w", "x = gl_Position.w + vec4(x).w;"), ["gl_Position.w"]);
    assert_eq!(matches("vec3($x: scalar)", "v = vec3(x) + vec3(v);"), ["vec3(x)"]);
}

#[test]
fn a_statement_pattern_matches_only_whole_statements() {
    assert_eq!(matches("$i++;", "i++; x = x++;"), ["i++"]);
    assert_eq!(matches("if ($c) return;", "if (b) { return; } if (f()) { x++; return; }").len(), 1);
}

#[test]
fn each_shape_finds_its_construct_alone() {
    let shader = shader(
        "x = pair()[0] + a[i]; b = b && f(); b = f() || b; v[i] = v[i]; m[i][0] = x; a[i] = x;
        v[0] = x;
        x = v.zyx[i] + v.zyx[0]; i = pair().length();",
    );
    let found = |shape: Shape| {
        Vec::from_iter(shape.find(&shader).into_iter().map(|node| to_glsl(&shader, node)))
    };
    assert_eq!(found(Shape::ARRAY_RESULT), ["pair()", "pair()"]);
    assert_eq!(found(Shape::GUARDED_EFFECT), ["b && f()"]);
    assert_eq!(found(Shape::DYNAMIC_COMPONENT_STORE), ["v[i]", "m[i]"]);
    assert_eq!(
        found(Shape::DYNAMIC_SWIZZLE_INDEX | Shape::LENGTH_WITH_EFFECTS),
        ["v.zyx[i]", "pair().length()"]
    );
}

#[test]
fn a_rewrite_takes_holes_from_rust() {
    let transform = |shader: &mut Shader| {
        let base = declare_uniform(shader, "base", Type::INT)?;
        let f = function!(shader, "int twice(int x) { return x + x; }")?;
        rewrite!(shader, "gl_VertexID => $f(gl_VertexID) + $base * $k;", base, f, k = 3)?;
        rewrite!(shader, "$base => -$base;", base)
    };
    TransformTest::new(Stage::Vertex, transform).prelude("#version 300 es\nint i;").turns(
        "i = gl_VertexID;",
        "uniform int base; int f(int x) { return x + x; } \
         void main() { i = f(gl_VertexID) + -base * 3; }",
    );
}

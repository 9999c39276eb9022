//! The tools that transforms are made of.

use chamfer::diagnostic::Result;
use chamfer::testing::TransformTest;
use chamfer::tree::{
    BinaryOp, Builtin, Direction, Kind, NodeId, Op, Precision, Shader, Storage, Subtree, Type,
    Variable, verify,
};
use chamfer::tree_util::*;
use chamfer::{Options, Source, Stage, Translator};

pub fn parse(text: &str) -> Shader {
    let text = format!("#version 300 es\n{text}");
    Translator::new(Options::default()).unwrap().parse(Source::new(Stage::Vertex, &text)).unwrap()
}

fn test<'a>(transform: impl Fn(&mut Shader) -> Result<()> + 'a) -> TransformTest<'a> {
    TransformTest::new(Stage::Vertex, transform)
        .prelude("#version 300 es\nfloat x, y, a[4]; int i; bool b; vec3 v;")
}

fn variable(shader: &Shader, name: &str) -> chamfer::tree::VariableId {
    shader.symbol(find_symbol_node(shader, name).unwrap()).unwrap()
}

/// A traverser that is one closure, called as each node is left.
struct OnLeave<F>(F);

impl<F: FnMut(&mut Shader, NodeId, &mut Edits) -> Result<()>> Traverser for OnLeave<F> {
    fn leave(&mut self, shader: &mut Shader, node: NodeId, edits: &mut Edits) -> Result<()> {
        self.0(shader, node, edits)
    }
}

fn on_leave(hook: fn(&mut Shader, NodeId, &mut Edits) -> Result<()>) -> TransformTest<'static> {
    test(move |shader| {
        traverse(shader, Shader::ROOT, &mut OnLeave(hook))
            .and_then(|edits| update_tree(shader, edits))
    })
}

#[test]
fn walks_go_in_the_order_of_evaluation() {
    #[derive(Default)]
    struct Log(Vec<String>);
    impl Traverser for Log {
        fn enter(&mut self, shader: &mut Shader, node: NodeId, _: &mut Edits) -> Result<Descend> {
            Ok(if shader.called_builtin(node).is_some() { Descend::No } else { Descend::Yes })
        }
        fn leave(&mut self, shader: &mut Shader, node: NodeId, _: &mut Edits) -> Result<()> {
            self.0.push(to_glsl(shader, node));
            Ok(())
        }
    }
    impl Visitor for Log {
        fn visit(&mut self, shader: &Shader, node: NodeId) {
            self.0.extend(shader.symbol(node).map(|_| to_glsl(shader, node)));
            visit_children(self, shader, node);
        }
    }
    let mut shader = parse("float x, y, z; void main() { x = y + sin(z); }");
    let assignment = shader.find(Kind::Assign)[0];
    let mut left = Log::default();
    let mut visited = Log::default();
    let _ = traverse(&mut shader, assignment, &mut left).unwrap();
    assert_eq!(left.0, ["x", "y", "y + sin(z)", "x = y + sin(z)"]);
    visited.visit(&shader, Shader::ROOT);
    assert_eq!(visited.0, ["x", "y", "z"]);
}

#[test]
fn queued_replacements_nest() {
    let replace = on_leave(|shader, node, edits| {
        if shader.called_builtin(node) == Some(Builtin::Sin) {
            let [x] = shader.take_operands(node);
            edits.replace(node, expression!(shader, "cos($x)", x)?);
        }
        Ok(())
    });
    replace.turns("x = sin(sin(sin(y)) + 1.0);", "x = cos(cos(cos(y)) + 1.0);");
    // The inner node is the very top of the outer one's replacement.
    let unwrap = on_leave(|shader, node, edits| {
        if shader.called_builtin(node) == Some(Builtin::Abs) {
            let [x] = shader.take_operands(node);
            edits.replace(node, x);
        }
        Ok(())
    });
    unwrap.turns("x = abs(abs(abs(y)));", "x = y;");
}

#[test]
fn queued_wrappers_and_insertions_combine() {
    let edit = on_leave(|shader, node, edits| {
        if shader.called_builtin(node) == Some(Builtin::Sin) {
            edits.wrap(node, |shader, x| expression!(shader, "-$x", x));
            edits.wrap(node, |shader, x| expression!(shader, "abs($x)", x));
            let statement = enclosing_statement(shader, node).unwrap();
            edits.insert_before(statement, statement!(shader, "gl_PointSize = 1.0;")?);
            edits.insert_after(statement, statement!(shader, "gl_PointSize = 2.0;")?);
        } else if shader.op(node) == Op::Return {
            edits.replace_statement(
                node,
                statements!(shader, "gl_PointSize = 3.0; gl_PointSize = 4.0;")?,
            );
        }
        Ok(())
    });
    edit.turns(
        "if (b) x = sin(y); return;",
        "if (b) { gl_PointSize = 1.0; x = -abs(sin(y)); gl_PointSize = 2.0; }
        gl_PointSize = 3.0; gl_PointSize = 4.0;",
    );
}

#[test]
fn statements_go_only_around_statements() {
    let edit = on_leave(|shader, node, edits| {
        shader.called_builtin(node).inspect(|_| edits.remove(node));
        Ok(())
    });
    edit.rejects("x = sin(y);", "statements can only go around a statement");
}

/// Drops each `return`, and doubles what is negated.
struct Doubler;

impl Transformer for Doubler {
    fn expression(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
        transform_children(self, shader, node)?;
        if pattern!("-$x").match_at(shader, node).is_none() {
            return Ok(None);
        }
        expression!(shader, "$x * 2.0", x = shader.take(node)).map(Some)
    }

    fn statement(&mut self, shader: &mut Shader, node: NodeId) -> Result<Option<Subtree>> {
        transform_children(self, shader, node)?;
        Ok((shader.op(node) == Op::Return).then_some(Subtree::NONE))
    }
}

#[test]
fn a_transformer_wraps_and_removes() {
    let double = test(|shader| transform_children(&mut Doubler, shader, Shader::ROOT));
    double.turns("x = -sin(-y); return; y++;", "x = -sin(-y * 2.0) * 2.0; y++;");
    double
        .rejects("bvec2 c;\ni = 1 + -(c.x ? i : 0) / 2; b = !b; ivec2 k = -ivec2(i);", "vertex:5:");
}

#[test]
fn a_replacement_has_the_span_of_what_it_replaces() {
    let mut shader = parse("float x; void main() { x = 1.0 + -x; }");
    transform_children(&mut Doubler, &mut shader, Shader::ROOT).unwrap();
    assert_eq!(shader.sources.text(shader.span(shader.find(BinaryOp::Multiply)[0])), "-x");
}

#[test]
fn access_sees_through_selections_and_parameters() {
    use Direction::*;
    let shader = parse(
        "vec2 v[2]; void f(float a, out float b, inout float c) {}
        void main() {
            v[0].x = v[1].x; v[0]++; v[0] += 1.0;
            f(v[0].x, v[0].x, v[0].x);
            modf(1.0, v[int(v[0].x)].y);
        }",
    );
    let uses = uses_of(&shader, variable(&shader, "v"));
    let found = Vec::from_iter(uses.iter().map(|&node| access(&shader, node)));
    assert_eq!(found, [Out, In, InOut, InOut, In, Out, InOut, Out, In]);
    assert_eq!((is_written(&shader, uses[0]), is_read(&shader, uses[0])), (true, false));
    assert_eq!(to_glsl(&shader, whole_selection(&shader, uses[1])), "v[1].x");
}

#[test]
fn replacing_a_variable_retypes_what_uses_it() {
    let widen = test(|shader| {
        let old = variable(shader, "w");
        let new = shader.add_variable(Variable { ty: Type::VEC3, ..shader[old].clone() });
        replace_variable(shader, old, new)
    });
    widen.turns(
        "float w; v = v * -w; { float w; x = w; }",
        "vec3 w; v = v * -w; { float w; x = w; }",
    );
    widen.turns(
        "void f(float w) { v *= w; } void main() {}",
        "void f(vec3 w) { v *= w; } void main() {}",
    );
    widen.rejects("float w; x = w;", "does not take (float, vec3)");
}

#[test]
fn code_at_the_end_runs_however_main_is_left() {
    let end = test(|shader| {
        let statement = statement!(shader, "gl_Position.y = -gl_Position.y;")?;
        run_at_end_of_main(shader, statement)
    });
    end.turns("x++;", "x++; gl_Position.y = -gl_Position.y;");
    end.turns(
        "if (b) return; x++;",
        "void old() { if (b) return; x++; } void main() { old(); gl_Position.y = -gl_Position.y; }",
    );
    let mut library = parse("void f() {}");
    let statement = statement!(&mut library, "gl_PointSize = 1.0;").unwrap();
    assert_eq!(
        run_at_start_of_main(&mut library, statement).unwrap_err().message(),
        "the shader has no `main`"
    );
}

#[test]
fn builders_check_types() -> Result<()> {
    let shader = &mut parse("struct S { int k; vec3 v[2]; } s; void main() { s; }");
    let s = shader.name(variable(shader, "s"));
    let member = field(shader, s, 1)?;
    let element = index(shader, member, 1)?;
    let target = swizzle(shader, element, &[2])?;
    let arguments = [float(shader, 1.0), deep_copy(shader, target.id())];
    let value = call_builtin(shader, Builtin::Max, arguments)?;
    let store = assign(shader, target, value)?;
    assert_eq!(to_glsl(shader, store.id()), "s.v[1].z = max(1.0, s.v[1].z)");
    let arguments = [float(shader, 1.0), int(shader, 1)];
    assert_eq!(
        call_builtin(shader, Builtin::Max, arguments).unwrap_err().message(),
        "`max` does not take (float, int)"
    );
    let scalar = boolean(shader, true);
    assert!(index(shader, scalar, 0).is_err());
    assert_eq!(
        declare_uniform(shader, "flip", Type::VEC2)?,
        declare_uniform(shader, "flip", Type::VEC2)?
    );
    assert!(declare_uniform(shader, "flip", Type::INT).is_err());
    verify(shader)
}

#[test]
fn a_copy_declares_its_own_variables() {
    let twice = test(|shader| {
        let (_, body) = find_main(shader).unwrap();
        let statements = shader.children(body).to_vec();
        let copies = deep_copy_all(shader, &statements);
        run_at_end_of_main(shader, copies)
    });
    twice.turns("float t = x; y += t;", "float t = x; y += t; float u = x; y += u;");
}

#[test]
fn a_snippet_sees_built_ins_and_its_holes_alone() -> Result<()> {
    let shader = &mut parse("float x; void main() { x++; }");
    let error = expression!(shader, "x + 1.0").unwrap_err();
    assert_eq!(error.message(), "`x` is not declared");
    assert_eq!(expression!(shader, "$y").unwrap_err().message(), "`y` is not one of the holes");
    let effect = shader.find(chamfer::tree::UnaryOp::PostIncrement)[0];
    let error = expression!(shader, "$e + $e", e = deep_copy(shader, effect)).unwrap_err();
    assert_eq!(error.message(), "`e` has side effects, and is named twice");
    let built = expression!(
        shader,
        "$T($x) * $k + $x",
        T = Type::VEC2,
        x = variable(shader, "x"),
        k = 2.0
    )?;
    assert_eq!(to_glsl(shader, built.id()), "vec2(x) * 2.0 + x");
    Ok(())
}

#[test]
fn a_function_is_made_once_for_each_type() -> Result<()> {
    let shader = &mut parse("void main() {}");
    let mut twice =
        |ty, precision| function!(shader, "$T twice($T x) { return x + x; }", T = (ty, precision));
    let first = twice(Type::FLOAT, Precision::Low)?;
    assert_eq!(twice(Type::FLOAT, Precision::Low)?, first);
    assert_ne!(twice(Type::FLOAT, Precision::High)?, first);
    assert_eq!(shader[first].precision, Precision::Low);
    verify(shader)
}

#[test]
fn internal_names_never_meet_the_users() -> Result<(), chamfer::Report> {
    let mut translator = Translator::new(Options::default())?;
    let text =
        "attribute float p; void main() { float abs = p, t = p; gl_PointSize = sin(abs * t); }";
    let mut shader = translator.parse(Source::new(Stage::Vertex, text))?;
    rewrite!(&mut shader, "sin($x) => abs($x) * $x;")?;
    let output = translator.translate_parsed(&mut [shader])?;
    let reparsed =
        translator.parse(Source::new(Stage::Vertex, output.text(Stage::Vertex).unwrap()))?;
    assert_eq!(pattern!("abs($t: variable) * $t").find(&reparsed).len(), 1);
    Ok(())
}

#[test]
fn a_value_is_evaluated_once_unless_nothing_can_change_it() {
    let square = TransformTest::new(Stage::Vertex, |shader| {
        for node in shader.find(Builtin::Exp) {
            let [x] = shader.take_operands(node);
            let mut statements = Vec::new();
            let x = evaluate_once(shader, x, &mut statements)?;
            let product = expression!(shader, "$x * $x", x)?;
            let new = sequence(shader, statements, product)?;
            shader.replace(node, new);
        }
        Ok(())
    });
    square
        .prelude("uniform vec2 u; lowp float x;")
        .turns("x = exp(u.x) + exp(x);", "lowp float t = x; x = u.x * u.x + t * t;");
}

#[test]
fn zeroing_is_legal_in_any_version() {
    let zero_all = |how| {
        let transform = move |shader: &mut Shader| {
            let target = shader.name(variable(shader, "s"));
            let mut stores = Vec::new();
            store_zero(shader, target, how, &mut stores)?;
            run_at_end_of_main(shader, stores)
        };
        TransformTest::new(Stage::Vertex, transform)
            .prelude("struct T { bool b; }; struct S { T t; int a[4]; } s;")
    };
    zero_all(Zeroing::Loops)
        .turns("s;", "s; s.t = T(false); for (int i = 0; i < 4; ++i) s.a[i] = 0;");
    zero_all(Zeroing::Unrolled)
        .turns("s;", "s; s.t = T(false); s.a[0] = 0; s.a[1] = 0; s.a[2] = 0; s.a[3] = 0;");
}

#[test]
fn the_verifier_catches_what_a_pass_gets_wrong() {
    let broken = |break_it: fn(&mut Shader, NodeId)| {
        let mut shader = parse("uniform float u; void main() { float x; x = x + u; }");
        let sum = shader.find(BinaryOp::Add)[0];
        break_it(&mut shader, sum);
        verify(&shader).unwrap_err().message().to_owned()
    };
    assert!(broken(|shader, sum| _ = shader.take(sum)).contains("does not take"));
    assert!(
        broken(|shader, _| _ = shader.splice(find_main(shader).unwrap().1, 0..1, []))
            .contains("in its scope")
    );
    let into_uniform = |shader: &mut Shader, _| {
        let x = variable(shader, "x");
        shader[x].storage = Storage::Uniform;
    };
    assert!(broken(into_uniform).contains("storage"));
}

const ENDLESS: &str = "while (true) x = sin(y);";

fn sine_to_cosine() -> TransformTest<'static> {
    test(|shader| rewrite!(shader, "sin($x) => cos($x);").map(|_| ()))
}

#[test]
#[should_panic(expected = "not checked, since the shader takes too many steps")]
fn a_test_fails_if_its_shader_does_not_run() {
    sine_to_cosine().turns(ENDLESS, "while (true) x = cos(y);");
}

#[test]
#[should_panic(expected = "not checked, since the transform replaces inputs or outputs")]
fn a_test_fails_if_its_interface_is_replaced() {
    let rename = |shader: &mut Shader| {
        let input = variable(shader, "p");
        shader[input].name = shader.names.intern("q");
        Ok(())
    };
    TransformTest::new(Stage::Vertex, rename).turns(
        "attribute vec4 p; void main() { gl_Position = p; }",
        "attribute vec4 q; void main() { gl_Position = q; }",
    );
}

#[test]
#[should_panic(expected = "the shader's meaning changed")]
fn allowing_unchecked_meaning_still_checks_what_it_can() {
    sine_to_cosine()
        .allow_unchecked_meaning()
        .turns(ENDLESS, "while (true) x = cos(y);")
        .turns("y = 1.0; gl_PointSize = sin(y);", "y = 1.0; gl_PointSize = cos(y);");
}

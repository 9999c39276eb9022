//! A tree that a user has edited is translated as its text would be, or rejected with the edit
//! blamed.

use chamfer::diagnostic::Result;
use chamfer::pipeline::{Insertion, Pass, Phase};
use chamfer::testing::TransformTest;
use chamfer::transforms::normalize::demote_unused_colors;
use chamfer::tree::{
    BuiltinVariable, Kind, LayoutKey, Namespace, Precision, Shader, Storage, Type, Variable,
    VariableId,
};
use chamfer::tree_util::{
    declare_global, expression, float, replace_builtin, run_at_end_of_main, statement,
};
use chamfer::{Options, Source, Stage, Target, Translation, Translator};

const COLOR: &str = "#version 120\nuniform vec4 tint; void main() { gl_FragColor = tint; }";

fn declare(shader: &mut Shader, storage: Storage, ty: Type, name: &str) -> Result<VariableId> {
    let variable = Variable::internal(shader.names.intern(name), ty, Precision::None, storage);
    declare_global(shader, Variable { namespace: Namespace::User, ..variable }, None)
}

fn declare_color(shader: &mut Shader) -> Result<()> {
    let color = declare(shader, Storage::Out, Type::VEC4, "color")?;
    replace_builtin(shader, BuiltinVariable::FragColor, |shader| Ok(shader.name(color)))
}

fn options(target: Target) -> Options {
    let target_version = match target {
        Target::Essl => Some(300),
        Target::Glsl => Some(330),
        _ => None,
    };
    Options { target, target_version, ..Options::default() }
}

fn edited(
    options: Options,
    source: Source<'_>,
    edit: impl Fn(&mut Shader) -> Result<()>,
) -> Result<Translation, String> {
    let mut translator = Translator::new(options).unwrap();
    let mut shader = translator.parse(source).unwrap();
    edit(&mut shader).unwrap();
    translator.translate_parsed(&mut [shader]).map_err(|report| report.to_string())
}

fn edited_fragment(
    text: &str,
    edit: impl Fn(&mut Shader) -> Result<()>,
) -> Result<Translation, String> {
    edited(options(Target::Glsl), Source::new(Stage::Fragment, text), edit)
}

fn output_names(translation: &Translation) -> Vec<(&str, bool)> {
    translation.reflection.outputs.iter().map(|it| (&*it.name, it.static_use)).collect()
}

#[test]
fn a_declared_output_replaces_frag_color() {
    for &target in Target::ALL {
        for harden in [false, true] {
            let options = Options { harden, ..options(target) };
            let translation =
                edited(options, Source::new(Stage::Fragment, COLOR), declare_color).unwrap();
            assert_eq!(output_names(&translation), [("color", true)], "{target:?}");
        }
    }
}

#[test]
fn a_declared_output_becomes_frag_color_again_in_the_sources_own_version() {
    let options = Options { target: Target::Glsl, ..Options::default() };
    let translation = edited(options, Source::new(Stage::Fragment, COLOR), declare_color).unwrap();
    assert!(translation.text(Stage::Fragment).unwrap().contains("gl_FragColor = tint;"));
}

#[test]
fn an_inserted_pass_may_replace_frag_color() {
    for next in ["demote-idle-colors", "zero-outputs"] {
        let pass = Pass::new(Phase::Shader, "declare-color", "", |shader, _| declare_color(shader));
        let insertions = vec![Insertion::Before(next, pass)];
        let mut translator =
            Translator::new(Options { insertions, harden: true, ..options(Target::Glsl) }).unwrap();
        let translation = translator.translate(&[Source::new(Stage::Fragment, COLOR)]).unwrap();
        assert_eq!(output_names(&translation), [("color", true)], "before {next}");
    }
}

#[test]
fn a_transform_that_is_called_directly_asks_the_tree() {
    let both =
        |shader: &mut Shader| declare_color(shader).and_then(|()| demote_unused_colors(shader));
    TransformTest::new(Stage::Fragment, both)
        .prelude("#version 130")
        .allow_unchecked_meaning()
        .turns("gl_FragColor = vec4(1);", "out vec4 color; void main() { color = vec4(1); }");
}

#[test]
fn a_test_can_run_the_whole_pipeline() {
    TransformTest::new(Stage::Fragment, declare_color)
        .prelude("#version 130\nuniform vec4 tint;")
        .options(Options { harden: true, optimize: true, ..options(Target::Glsl) })
        .whole_pipeline()
        .allow_unchecked_meaning()
        .turns(
            "vec4 copy = tint; gl_FragColor = copy;",
            "out vec4 color; void main() { color = tint; }",
        );
}

#[test]
fn passes_see_a_built_in_that_an_edit_adds() {
    let options = Options { enable: vec!["clamp-frag-depth".into()], ..options(Target::Glsl) };
    let translation = edited(options, Source::new(Stage::Fragment, COLOR), |shader| {
        let store = statement!(shader, "gl_FragDepth = 2.0;")?;
        run_at_end_of_main(shader, store)
    });
    assert!(translation.unwrap().text(Stage::Fragment).unwrap().contains("clamp(gl_FragDepth"));
}

#[test]
fn a_replaced_fixed_function_input_leaves_the_interface() {
    let source =
        Source::new(Stage::Vertex, "#version 120\nvoid main() { gl_Position = gl_Vertex; }");
    let options =
        Options { disable: vec!["drop-inactive-interface".into()], ..options(Target::Spirv) };
    let translation = edited(options, source, |shader| {
        let position = declare(shader, Storage::In, Type::VEC3, "position")?;
        replace_builtin(shader, BuiltinVariable::Vertex, |shader| {
            expression!(shader, "vec4($position, 1)", position)
        })
    });
    let attributes = translation.unwrap().reflection.attributes;
    assert_eq!(
        Vec::from_iter(attributes.iter().map(|it| (&*it.name, it.static_use))),
        [("position", true)]
    );
}

#[test]
fn names_that_glsl_does_not_allow_are_rejected() {
    for (name, fault) in [
        ("tint", "`tint` is declared twice"),
        ("main", "`main` is declared twice"),
        ("not a name", "`not a name` is not an identifier"),
        ("x;\n#error", "`x;\\n#error` is not an identifier"),
        ("", "`` is not an identifier"),
        ("gl_Foo", "`gl_Foo` starts with `gl_`"),
    ] {
        let error = edited_fragment(COLOR, |shader| {
            declare(shader, Storage::Uniform, Type::FLOAT, name).map(drop)
        });
        let error = error.unwrap_err();
        assert!(error.contains(fault) && error.contains("an edit did this"), "{error}");
    }
}

#[test]
fn an_ill_formed_tree_is_blamed_on_the_edit() {
    let error = edited_fragment(COLOR, |shader| {
        let (tint, _) = shader.globals().next().unwrap();
        shader[tint].ty = Type::VEC3;
        Ok(())
    });
    let error = error.unwrap_err();
    assert!(error.contains("an edit did this") && !error.contains("the pass"), "{error}");
}

#[test]
fn an_inserted_pass_is_blamed_for_its_names() {
    let add = |shader: &mut Shader| declare(shader, Storage::Uniform, Type::FLOAT, "1st").map(drop);
    let pass = Pass::new(Phase::Shader, "add-uniform", "", move |shader, _| add(shader));
    let insertions = vec![Insertion::After("drop-unused", pass)];
    let mut translator = Translator::new(Options { insertions, ..options(Target::Glsl) }).unwrap();
    let error =
        translator.translate(&[Source::new(Stage::Fragment, COLOR)]).unwrap_err().to_string();
    assert!(error.contains("the pass `add-uniform` did this"), "{error}");
}

#[test]
fn edits_that_break_the_rules_of_the_interface_are_rejected() {
    let both_colors = edited_fragment(COLOR, |shader| {
        let color = declare(shader, Storage::Out, Type::VEC4, "color")?;
        let store = statement!(shader, "$color = vec4(0);", color)?;
        run_at_end_of_main(shader, store)
    });
    assert!(
        both_colors.unwrap_err().contains("`gl_FragColor` and `color` cannot both be assigned")
    );

    let located =
        "#version 330\nlayout(location = 0) out vec4 first; void main() { first = vec4(1); }";
    let same_location = edited_fragment(located, |shader| {
        let second = declare(shader, Storage::Out, Type::VEC4, "second")?;
        shader[second].layout.set(LayoutKey::Location, 0);
        Ok(())
    });
    assert!(same_location.unwrap_err().contains("an edit did this"));
}

#[test]
fn a_constant_whose_uses_are_folded_cannot_change() {
    let text = "#version 120\nconst float k = 1.0; void main() { gl_FragColor = vec4(k * 2.0); }";
    let error = edited_fragment(text, |shader| {
        let [value] = shader.operands(shader.find(Kind::Declaration)[0]);
        shader.wrap(value, |shader, _| Ok(float(shader, 3.0)))
    });
    assert!(
        error.unwrap_err().contains("a constant keeps the value that its uses were folded with")
    );
}

//! The order of passes, and the helper that tests them.

use std::sync::{Arc, Mutex};

use chamfer::pipeline::{
    Driver, Guarantee, Insertion, Observer, Pass, Phase, Profiles, Step, Work,
};
use chamfer::testing::TransformTest;
use chamfer::transforms::normalize::add_missing_return;
use chamfer::tree::{Builtin, Precision, Shader, Storage, Type, Variable};
use chamfer::tree_util::{declare_global, rewrite};
use chamfer::{Options, Report, Source, Stage, Translator};

fn idle(name: &'static str) -> Pass {
    Pass::new(Phase::Shader, name, "", |_, _| Ok(()))
}

fn translate(options: Options) -> Result<String, String> {
    let source =
        Source::new(Stage::Vertex, "attribute vec4 p; void main() { gl_Position = sin(p * p); }");
    let translator = Translator::new(Options { verify: true, ..options }).map_err(Report::from);
    let translation = translator
        .and_then(|mut it| it.translate(&[source]))
        .map_err(|report| report.to_string())?;
    Ok(translation.text(Stage::Vertex).unwrap().into())
}

/// Translates with `passes`, in their order, ahead of `drop-unused`.
fn translate_with<const N: usize>(passes: [Pass; N]) -> Result<String, String> {
    let insertions = passes.map(|pass| Insertion::Before("drop-unused", pass)).into();
    translate(Options { insertions, ..Options::default() })
}

#[track_caller]
fn assert_refused(result: Result<String, String>, words: &str) {
    assert!(result.as_ref().is_err_and(|report| report.contains(words)), "{result:?}");
}

#[test]
fn a_users_pass_runs_where_it_is_put_and_can_be_turned_off() {
    let first =
        Pass::new(Phase::Shader, "first", "", |shader, _| rewrite!(shader, "sin($x) => cos($x);"));
    let second =
        Pass::new(Phase::Shader, "second", "", |shader, _| rewrite!(shader, "cos($x) => tan($x);"));
    let insertions =
        vec![Insertion::After("drop-unused", second), Insertion::Before("second", first)];
    let options = Options { insertions, ..Options::default() };
    assert!(translate(options.clone()).unwrap().contains("tan(p * p)"));
    assert!(
        translate(Options { disable: vec!["second".into()], ..options })
            .unwrap()
            .contains("cos(p * p)")
    );
}

#[test]
fn a_wrong_order_names_both_passes() {
    const TIDY: Guarantee = Guarantee::new("all is tidy");
    let giver = idle("giver").guarantees(TIDY);
    let user = idle("user").needs(TIDY);
    let breaker = idle("breaker").breaks(TIDY);
    assert!(
        translate_with([breaker.clone(), giver.clone(), user.clone(), idle("last").breaks(TIDY)])
            .is_ok()
    );
    assert_refused(
        translate_with([user.clone(), giver.clone()]),
        "`user` needs that all is tidy, but it runs before `giver`",
    );
    assert_refused(
        translate_with([giver.clone(), breaker.clone(), user.clone()]),
        "`user` needs that all is tidy, but `breaker` breaks",
    );
    assert_refused(
        translate_with([giver.when(|_| false), user]),
        "`giver`, which sees to that, is off",
    );
    let early = idle("early").needs(TIDY.from_the_start());
    assert!(translate_with([early.clone(), breaker.clone()]).is_ok());
    assert_refused(
        translate_with([breaker, early]),
        "`early` needs that all is tidy, but `breaker` breaks",
    );
}

#[test]
fn a_pass_must_fit_its_place() {
    let with = |insertion| translate(Options { insertions: vec![insertion], ..Options::default() });
    assert_refused(
        with(Insertion::After("reflect", idle("mine"))),
        "`reflect` (back end) cannot run before `mine` (each shader)",
    );
    assert_refused(
        with(Insertion::After("drop-unusd", idle("mine"))),
        "did you mean `drop-unused`?",
    );
    assert_refused(
        with(Insertion::After("drop-unused", idle("reflect"))),
        "there is already a pass `reflect`",
    );
}

#[test]
fn the_verifier_names_the_pass_that_breaks_a_guarantee() {
    const NO_COSINE: Guarantee =
        Guarantee::new("there is no cosine").checked_by(|shader| shader.find(Builtin::Cos).pop());
    let giver = idle("giver").guarantees(NO_COSINE);
    let culprit = Pass::new(Phase::Shader, "culprit", "", |shader, _| {
        rewrite!(shader, "sin($x) => cos($x);")
    });
    for words in
        ["`giver` guarantees that there is no cosine", "after the pass `culprit`", "vertex:1:47"]
    {
        assert_refused(translate_with([giver.clone(), culprit.clone()]), words);
    }
    assert!(translate_with([giver, culprit.breaks(NO_COSINE)]).is_ok());
}

#[test]
fn an_observer_stands_around_each_step() {
    #[derive(Default)]
    struct Growth(Mutex<Vec<&'static str>>);
    impl Observer for Growth {
        fn observe(
            &self,
            step: Step<'_>,
            shaders: &mut [Shader],
            work: Work<'_>,
        ) -> Result<(), Report> {
            let before = shaders[0].node_count();
            work(shaders)?;
            self.0
                .lock()
                .unwrap()
                .extend((shaders[0].node_count() > before).then_some(step.name()));
            Ok(())
        }
    }
    let growth = Arc::new(Growth::default());
    let rules = chamfer::tree_util::Rules::parse("", "sin($x) => -$x;").unwrap();
    translate(Options { observer: Some(growth.clone()), rules: vec![rules], ..Options::default() })
        .unwrap();
    assert_eq!(*growth.0.lock().unwrap(), ["parse", "apply-rules"]);
}

#[cfg(feature = "cli")]
mod command {
    use crate::command::Folder;

    #[test]
    fn rules_are_read_from_files_and_shown_as_a_diff() {
        let folder = Folder::with(&[
            ("a.rules", "$v.xyxy => vec4($v, $v);"),
            ("b.rules", "vec4($a, $a) => vec4($a, -$a);"),
        ]);
        let run = folder.pipe(
            "translate a.frag --target essl --rules a.rules --rules b.rules \
                --print-after apply-rules",
            "",
        );
        assert!(run.stdout.contains("gl_FragColor = vec4(at, -at);"), "{}", run.stdout);
        assert!(
            run.stderr
                .contains("\n-    gl_FragColor = at.xyxy;\n+    gl_FragColor = vec4(at, -at);\n"),
            "{}",
            run.stderr
        );
        folder.fails(
            "translate a.frag --target essl --print-after apply-rules",
            2,
            "the pass `apply-rules` is off",
        );
        folder.fails(
            "translate a.frag --target essl --print-after reflct",
            2,
            "did you mean `reflect`?",
        );
    }

    #[test]
    fn a_broken_rule_file_leaves_no_output() {
        let folder = Folder::with(&[
            ("syntax.rules", "\n$v.xyxy => $w;"),
            ("type.rules", "$v.xyxy => $v;"),
            ("out", "old"),
        ]);
        folder.fails(
            "translate a.frag --target essl -o out --rules syntax.rules",
            2,
            "syntax.rules:2:12",
        );
        folder.fails(
            "translate a.frag --target essl -o out --rules type.rules",
            1,
            "type.rules:1:12",
        );
        folder.fails(
            "translate a.frag --target essl -o out --rules absent.rules",
            2,
            "cannot read absent.rules",
        );
        assert_eq!(folder.read("out"), "old");
    }

    #[test]
    fn timings_list_each_phase_and_pass() {
        let run = Folder::with(&[])
            .pipe("translate a.vert a.frag --target essl --out-dir out --timings", "");
        for row in [
            "front end ",
            "  parse ",
            "  link ",
            "each shader ",
            "  drop-unused ",
            "back end ",
            "  write ",
            "total ",
        ] {
            assert_eq!(
                run.stderr.lines().filter(|line| line.starts_with(row)).count(),
                1,
                "{row}\n{}",
                run.stderr
            );
        }
    }
}

fn test() -> TransformTest<'static> {
    TransformTest::new(Stage::Vertex, add_missing_return)
        .prelude("uniform bool c; struct S { float x; };")
}

#[test]
fn the_test_helper_ignores_names_and_spacing() {
    test().turns(
        "S f(bool a) { if (a) return S(1.); } void main() { f(c); }",
        "S g(bool b) { if ((b)) { return S(1.0); } return S(0.0); } void main() { g(c); }",
    );
}

#[test]
#[should_panic = "the shaders differ"]
fn the_test_helper_sees_a_precision() {
    test().turns(
        "float f() {} void main() { f(); }",
        "lowp float f() { return 0.0; } void main() { f(); }",
    );
}

#[test]
fn preprocessing_keeps_what_a_compiler_needs() {
    let text = "#version 300 es\n#define NEGATE(x) -x\n#define NOTHING\n#pragma debug(on)\n#if \
        A\nint a = -NEGATE(A)+NOTHING+1;\n#endif";
    let mut translator = chamfer::Translator::new(Default::default()).unwrap();
    translator.set_defines(vec![("A".into(), "2".into())]);
    let (text, _) =
        translator.preprocess(chamfer::Source::new(chamfer::Stage::Vertex, text)).unwrap();
    assert_eq!(text, "#version 300 es\n\n\n#pragma debug(on)\n\nint a = - - 2 + +1;\n");
}

#[test]
fn the_verifier_finds_a_uniform_that_is_added_after_reflection() {
    let pass = Pass::new(Phase::BackEnd, "late", "", |shader, _| {
        let name = shader.names.intern("scale");
        let uniform = Variable::internal(name, Type::FLOAT, Precision::High, Storage::Uniform);
        declare_global(shader, uniform, None).map(drop)
    });
    let with = |insertion| translate(Options { insertions: vec![insertion], ..Options::default() });
    assert!(with(Insertion::Before("reflect", pass.clone())).is_ok());
    assert_refused(
        with(Insertion::After("reflect", pass)),
        "`reflect` guarantees that the interface is collected",
    );
}

#[test]
fn stored_options_and_profiles_may_name_the_retired_pass() {
    let mut profiles = Profiles::default();
    let text = "format 1\nfix struct names clash\nenable unique-struct-names\n";
    profiles.add("old.profiles", text, |_| unreachable!()).unwrap();
    let mut options = Options::default();
    profiles.apply(Driver::default(), &mut options);
    assert_eq!(options.enable, ["unique-struct-names"]);
    assert_eq!(translate(options), translate(Options::default()));
}

#[test]
fn passes_that_the_source_does_not_need_run_for_what_an_earlier_one_makes() {
    let make_uniform = Pass::new(Phase::Shader, "make-uniform", "", |shader, _| {
        let (input, _) = shader.globals().next().unwrap();
        shader[input].storage = Storage::Uniform;
        Ok(())
    });
    let source = Source::new(Stage::Vertex, "attribute vec4 p; void main() { gl_Position = p; }");
    let has_default_block = |insertions| {
        let options = Options { target: chamfer::Target::Wgsl, insertions, ..Options::default() };
        let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
        translation.reflection.default_block.is_some()
    };
    assert!(!has_default_block(Vec::new()));
    assert!(has_default_block(vec![Insertion::Before("drop-unused", make_uniform)]));
}

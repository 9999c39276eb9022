//! Linking the shaders of a stage, importing functions, and overriding them.

use chamfer::tree::Shader;
use chamfer::tree_util::{find_function, import, inject, override_function};
use chamfer::{Options, Source, Spec, Stage, Target, Translator};

fn translator() -> Translator {
    Translator::new(Options { target: Target::Glsl, verify: true, ..Options::default() }).unwrap()
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn link(stage: Stage, texts: &[&str]) -> Result<String, String> {
    let texts = Vec::from_iter(texts.iter().map(|text| format!("#version 450\n{text}")));
    let sources = Vec::from_iter(
        texts.iter().zip(["a", "b", "c"]).map(|(text, name)| Source::new(stage, text).named(name)),
    );
    let translation = translator().translate(&sources).map_err(|report| report.lines())?;
    Ok(one_line(translation.text(stage).unwrap()))
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert_eq!(text.matches(part).count(), 1, "`{part}` in {text}");
    }
}

pub fn parse(stage: Stage, text: &str) -> Shader {
    translator().parse(Source::new(stage, text)).unwrap_or_else(|report| panic!("{report}"))
}

pub fn written(shader: Shader) -> String {
    let stage = shader.stage();
    let translation =
        translator().translate_parsed(&mut [shader]).unwrap_or_else(|it| panic!("{it}"));
    one_line(translation.text(stage).unwrap())
}

#[test]
fn globals_of_one_name_are_one_variable() {
    let shared = "struct S { float x; }; uniform S s; uniform B { vec4 m; }";
    let linked = link(
        Stage::Vertex,
        &[
            &format!("{shared}; float g; void f(); void main() {{ f(); gl_Position = m * g; }}"),
            &format!("{shared} b; float g = 2.0; void f() {{ g += s.x + b.m.y; }}"),
        ],
    );
    has(
        &linked.unwrap(),
        &["struct S", "uniform S s;", "uniform B", "float g = 2.0;", "g += s.x + m.y;"],
    );
}

#[test]
fn an_array_without_a_size_gets_the_largest() {
    let linked = link(
        Stage::Vertex,
        &[
            "uniform float u[]; float f(); void main() { gl_ClipDistance[0] = u[1] + f(); }",
            "uniform float u[]; float f() { gl_ClipDistance[2] = 1.0; return u[4]; }",
        ],
    );
    has(&linked.unwrap(), &["uniform float u[5];", "float gl_ClipDistance[3];"]);
}

#[test]
fn one_shader_gives_the_layout_for_all() {
    let linked = link(
        Stage::Geometry,
        &[
            "in vec4 p[]; void main() { gl_Position = p[1] + gl_in[0].gl_Position; EmitVertex(); }",
            "layout(triangles) in; layout(points, max_vertices = 1) out;",
        ],
    );
    has(&linked.unwrap(), &["layout(triangles) in;", "in vec4 p[3];"]);
}

#[test]
fn shaders_that_disagree_are_refused_at_the_later() {
    for (first, second, message) in [
        ("uniform float u;", "uniform int u;", "b:2:13: error: `u` has another type"),
        ("uniform float u[2];", "uniform float u[]; float x = u[2];", "`u` has another type"),
        ("uniform float u;", "float u;", "`u` has other qualifiers"),
        (
            "layout(location = 0) out float u;",
            "layout(location = 1) out float u;",
            "another layout",
        ),
        ("uniform B { float x; };", "uniform B { float y; };", "`B` has other members"),
        ("float g = 1.0;", "float g = 2.0;", "initialised in both"),
        ("", "void main() {}", "`main` is defined twice"),
        ("int f();", "float f() { return 1.0; }", "another return type"),
        ("void g(); void f() { g(); }", "void f(); void g() { f(); }", "comes to call itself"),
        ("layout(location = 0) out float a;", "layout(location = 0) out float b;", "location"),
    ] {
        let report =
            link(Stage::Vertex, &[&format!("{first} void main() {{}}"), second]).unwrap_err();
        assert!(report.contains(message), "{report}");
    }
    let sizes = ["layout(local_size_x = 2) in; void main() {}", "layout(local_size_x = 4) in;"];
    assert!(link(Stage::Compute, &sizes).unwrap_err().contains("`layout(local_size_x)`"));
}

#[test]
fn opengl_es_has_one_shader_for_a_stage() {
    let sources = ["void main() {}"; 2].map(|text| Source::new(Stage::Vertex, text));
    let options = Options { spec: Some(Spec::WebGl1), ..Options::default() };
    let report = Translator::new(options).unwrap().check(&sources).unwrap_err();
    assert!(report.lines().contains("only one vertex shader"));
}

const LIBRARY: &str = "#version 330
    struct Ray { vec3 at; }; const float K = 2.0; float state; uniform float gain; float idle;
    float hash(float x) { state += K; return x * state; }
    float first(Ray ray) { return hash(ray.at.x) * gain; }
    float second(float x) { return hash(x); }
    float second(int x) { return dFdx(float(x)); }
    float third(float x) { return first(Ray(vec3(x))); }";

fn importing(text: &str, names: &[&str]) -> Result<String, String> {
    let library = parse(Stage::Fragment, LIBRARY);
    let mut shader = parse(Stage::Fragment, &format!("#version 330\nout float o; {text}"));
    for name in names {
        import(&mut shader, &library, name).map_err(|error| shader.report(error).lines())?;
    }
    Ok(written(shader))
}

#[test]
fn an_import_brings_what_it_needs_once() {
    let text = "float second(float); float third(float); void main() { o = second(third(1.0)); }";
    let code = importing(text, &["third", "second", "third"]).unwrap();
    has(
        &code,
        &["struct Ray", "float state;", "uniform float gain;", "float hash(", "float third("],
    );
    assert!(!code.contains("idle"));
}

#[test]
fn a_helper_that_differs_gets_a_number() {
    let text = "struct Ray { int i; }; float state = 1.0; uniform float gain;
        float hash(float x) { return -x; } float third(float);
        void main() { Ray r = Ray(int(gain)); o = hash(third(state + float(r.i))); }";
    let code = importing(text, &["third"]).unwrap();
    has(
        &code,
        &[
            "hash_2(ray.at.x)",
            "return x * state_2;",
            "first(Ray_2 ray)",
            "uniform float gain;",
            "hash(third(state",
        ],
    );
}

#[test]
fn an_import_that_cannot_be_made_says_why() {
    for (text, name, message) in [
        ("", "secnod", "did you mean `second`"),
        ("float third(float x) { return x; }", "third", "`third` is defined twice"),
        ("uniform int gain;", "third", "`gain` has another type"),
    ] {
        let report = importing(text, &[name]).unwrap_err();
        assert!(report.contains(message), "{report}");
    }
    let mut vertex = parse(Stage::Vertex, "void main() {}");
    let error = import(&mut vertex, &parse(Stage::Fragment, LIBRARY), "second").unwrap_err();
    assert!(
        vertex
            .report(error)
            .lines()
            .starts_with("fragment:6:34: error: a vertex shader cannot use `dFdx`")
    );
}

#[test]
fn an_import_into_essl_gets_precisions() {
    let mut shader = parse(
        Stage::Fragment,
        "#version 300 es\nprecision lowp float; out float o; highp float third(highp float x);
        void main() { o = third(1.0); }",
    );
    import(&mut shader, &parse(Stage::Fragment, LIBRARY), "third").unwrap();
    let options = Options { target: Target::Essl, verify: true, ..Options::default() };
    let translation = Translator::new(options).unwrap().translate_parsed(&mut [shader]).unwrap();
    has(
        translation.text(Stage::Fragment).unwrap(),
        &["uniform highp float gain;", "highp vec3 at;"],
    );
}

#[test]
fn a_wrapper_keeps_its_own_calls() {
    let mut shader = parse(
        Stage::Vertex,
        "#version 330\nfloat f(float x) { return x; } void main() { gl_PointSize = f(1.0); }",
    );
    inject(
        &mut shader,
        "float inner(float x) { return f(x); } float g(float x) { return -inner(x); }
        void outer() { main(); gl_PointSize += 1.0; }",
    )
    .unwrap();
    for pair in [["f", "g"], ["main", "outer"]] {
        let [old, new] = pair.map(|name| find_function(&shader, name).unwrap());
        override_function(&mut shader, old, new).unwrap();
    }
    let [f, outer] = ["f", "outer"].map(|name| find_function(&shader, name).unwrap());
    assert!(override_function(&mut shader, f, outer).is_err());
    has(
        &written(shader),
        &["return f(x);", "void outer() { gl_PointSize = g(1.0); }", "void main() { outer();"],
    );
}

//! From the compatibility profile to the core, and the files of shader packs.

use chamfer::transforms::{BuiltinNames, to_core_profile};
use chamfer::{Api, Options, Source, Spec, Stage, Target, Translation, Translator};

use crate::writer::{assert_has, translate};
use Stage::{Fragment, Geometry, TessControl, TessEvaluation, Vertex};

const VERTEX: &str = "#version 120
    void main() {
        gl_Position = ftransform();
        gl_TexCoord[0] = gl_TextureMatrix[0] * gl_MultiTexCoord0;
        gl_FrontColor = gl_Color * gl_LightSource[1].diffuse;
    }";
const FRAGMENT: &str = "#version 120
    uniform sampler2D map;
    void main() {
        gl_FragData[0] = texture2D(map, gl_TexCoord[0].st) * gl_Color * gl_Fog.color;
        gl_FragData[2] = gl_TexCoord[1] * gl_Fog.scale;
    }";

fn core(names: &[(&str, &str)]) -> Options {
    let builtin_names = BuiltinNames::new(names.iter().copied()).unwrap();
    let target = Target::Glsl;
    Options { target, core_profile: true, builtin_names, verify: true, ..Options::default() }
}

/// The text of each stage, which must link by the rules of the core profile.
#[track_caller]
fn linked(translation: &Translation) -> Vec<String> {
    let texts = translation.outputs.iter().map(|output| output.code.as_str().unwrap().to_owned());
    let texts: Vec<String> = texts.collect();
    let stages = translation.outputs.iter().map(|output| output.stage);
    let sources: Vec<_> =
        stages.zip(&texts).map(|(stage, text)| Source::new(stage, text)).collect();
    let strict = Options { spec: Some(Spec::Gl), ..Options::default() };
    Translator::new(strict).unwrap().check(&sources).unwrap();
    assert!(texts.iter().all(|text| !text.contains("compatibility")), "{texts:?}");
    texts
}

#[track_caller]
fn written(options: &Options, stages: &[(Stage, &str)]) -> Vec<String> {
    linked(&translate(options, stages).unwrap_or_else(|report| panic!("{report}")))
}

#[track_caller]
fn assert_refused(options: &Options, stages: &[(Stage, &str)], reason: &str) {
    let report = translate(options, stages).unwrap_err();
    assert!(report.contains(reason), "{report}");
}

#[test]
fn built_ins_become_declared_variables_that_reflection_lists() {
    let translation = translate(&core(&[]), &[(Vertex, VERTEX), (Fragment, FRAGMENT)]).unwrap();
    let texts = linked(&translation);
    assert_has(&texts[0], &["#version 330\n", "cf_ModelViewProjectionMatrix * cf_Vertex"]);
    assert_has(&texts[1], &["struct FogParameters", "cf_FrontColor * cf_Fog.color"]);
    let uniforms = &translation.reflection.uniforms;
    let color = uniforms.iter().find(|uniform| uniform.name == "gl_Fog.color").unwrap();
    assert_eq!(color.output_name, "cf_Fog.color");
}

#[test]
fn a_name_is_for_a_variable_a_member_or_an_element() {
    let options = core(&[
        ("gl_Vertex", "position"),
        ("gl_Color", "tint"),
        ("gl_FrontColor", "shade"),
        ("gl_TexCoord[0]", "uv"),
        ("gl_TexCoord[1]", "unwritten"),
        ("gl_LightSource[1].diffuse", "sun"),
        ("gl_Fog", "fog"),
        ("gl_Fog.color", "fogColor"),
        ("gl_FragData[0]", "albedo"),
    ]);
    let texts = written(&options, &[(Vertex, VERTEX), (Fragment, FRAGMENT)]);
    assert_has(&texts[0], &["out vec4 unwritten;", "* position;", "uv = ", "shade = tint * sun;"]);
    assert_has(
        &texts[1],
        &["location = 0) out vec4 albedo;", "location = 2) out vec4 cf_FragData2;"],
    );
    assert_has(&texts[1], &["uv.xy) * shade * fogColor;", "unwritten * fog.scale;"]);
    assert!(!texts.concat().contains("cf_TexCoord") && !texts[0].contains("LightSource"));
}

#[test]
fn a_uniform_of_the_shader_serves_for_the_built_in_of_its_name() {
    let options = core(&[("gl_ModelViewMatrix", "view"), ("gl_ProjectionMatrix", "view")]);
    let text = |declaration: &str| {
        format!(
            "#version 120\n{declaration} void main() {{
            gl_Position = gl_ModelViewMatrix[0] + gl_ProjectionMatrix[1] + vec4(view); }}"
        )
    };
    let vertex = &written(&options, &[(Vertex, &text("uniform mat4 view;"))])[0];
    assert_eq!(vertex.matches("uniform").count(), 1, "{vertex}");
    let vertex = &written(&options, &[(Vertex, &text("float view = 1.0;"))])[0];
    assert_has(vertex, &["float view_1", "uniform mat4 view;"]);
    for other in ["uniform vec4 view;", "attribute mat4 view;"] {
        assert_refused(&options, &[(Vertex, &text(other))], "needs `uniform mat4 view`");
    }
    let vertex = "#version 120\nvoid main() { gl_Position = gl_ModelViewMatrix[0]; }";
    let fragment = "#version 120\nuniform vec4 view; void main() { gl_FragColor = view; }";
    assert_refused(&options, &[(Vertex, vertex), (Fragment, fragment)], "`vec4` in the fragment");
}

#[test]
fn a_name_that_cannot_be_given_is_an_error() {
    let error = |builtin, name| BuiltinNames::new([(builtin, name)]).unwrap_err();
    assert_eq!(error("gl_Vertx", "a").notes(), ["did you mean `gl_Vertex`?"]);
    for builtin in ["gl_Position", "gl_MaxLights", "", "gl_TexCoord[i]", "gl_TexCoord[é"] {
        error(builtin, "a");
    }
    for name in ["", "a b", "gl_a", "a; void f() {}"] {
        assert!(error("gl_Vertex", name).message().starts_with("the name"));
    }
    let misspelled = core(&[("gl_Fog.colour", "a")]);
    assert_refused(&misspelled, &[(Fragment, FRAGMENT)], "`gl_Fog` has no part");
    let computed = "#version 120\nuniform int i; void main() { gl_Position = gl_ClipPlane[i]; }";
    assert_refused(&core(&[("gl_ClipPlane[0]", "a")]), &[(Vertex, computed)], "computes an index");

    assert!(Translator::new(Options { core_profile: false, ..misspelled }).is_err());
    assert!(Translator::new(Options { target_version: Some(120), ..core(&[]) }).is_err());
}

const GEOMETRY: &str = "#version 410 compatibility
    layout(points) in; layout(points, max_vertices = 1) out;
    in gl_PerVertex { vec4 gl_FrontColor; vec4 gl_Position; vec4 gl_TexCoord[3]; } gl_in[];
    out gl_PerVertex { vec4 gl_Position; vec4 gl_FrontColor; vec4 gl_TexCoord[2]; };
    void main() {
        gl_Position = gl_in[0].gl_Position;
        gl_FrontColor = gl_in[0].gl_FrontColor;
        gl_TexCoord[0] = gl_in[0].gl_TexCoord[2];
        EmitVertex();
    }";

#[test]
fn varyings_pass_through_every_stage() {
    let control = "#version 410 compatibility\nlayout(vertices = 1) out;
        void main() { gl_out[gl_InvocationID].gl_FrontColor = gl_in[0].gl_FrontColor; }";
    let evaluation = "#version 410 compatibility\nlayout(triangles, point_mode) in;
        void main() { gl_FrontColor = gl_in[0].gl_FrontColor; gl_Position = vec4(0); }";
    let stages = [
        (Vertex, VERTEX),
        (TessControl, control),
        (TessEvaluation, evaluation),
        (Geometry, GEOMETRY),
        (Fragment, FRAGMENT),
    ];
    let texts = written(&core(&[]), &stages);
    assert_has(&texts[1], &["cf_next[gl_InvocationID].cf_FrontColor = cf_previous[0]."]);
    assert_has(&texts[3], &["= gl_in[0].gl_Position;", "= cf_previous[0].cf_TexCoord[2];"]);

    let for_vulkan = Options { target: Target::Spirv, api: Some(Api::OpenGl), ..core(&[]) };
    translate(&for_vulkan, &stages).unwrap();
}

#[test]
fn what_would_need_the_compatibility_profile_is_an_error() {
    assert_refused(&core(&[]), &[(Geometry, GEOMETRY)], "needs the compatibility profile");
    let undeclared = Options { disable: vec!["declare-fixed-function".into()], ..core(&[]) };
    assert_refused(&undeclared, &[(Vertex, VERTEX)], "needs the compatibility profile");
}

#[test]
fn a_redeclaration_or_a_struct_alone_needs_no_compatibility() {
    let vertex = "#version 130
        out vec4 gl_TexCoord[2]; invariant gl_FrontColor;
        void main() { gl_FogParameters own; own.color = vec4(1); gl_Position = own.color; }";
    assert_has(&written(&core(&[]), &[(Vertex, vertex)])[0], &["FogParameters own;"]);
}

#[test]
fn the_function_does_what_the_option_does() {
    let options = core(&[("gl_FragData[0]", "albedo"), ("gl_TexCoord[0]", "uv")]);
    let stages = [(Vertex, VERTEX), (Fragment, FRAGMENT)];
    let mut translator = Translator::new(core(&[])).unwrap();
    let mut shaders =
        stages.map(|(stage, text)| translator.parse(Source::new(stage, text)).unwrap());
    to_core_profile(&mut shaders, &options.builtin_names).unwrap();
    let translation = translator.translate_parsed(&mut shaders).unwrap();
    assert_eq!(linked(&translation), written(&options, &stages));

    shaders.reverse();
    assert!(to_core_profile(&mut shaders, &options.builtin_names).is_err());
}

#[test]
fn other_targets_take_the_names_too() {
    for target in [Target::Essl, Target::Spirv, Target::Wgsl] {
        let options = Options { target, ..core(&[("gl_Vertex", "position")]) };
        let reflection = translate(&options, &[(Vertex, VERTEX)]).unwrap().reflection;
        assert!(reflection.attributes.iter().any(|it| it.name == "position"), "{target:?}");
    }
}

#[cfg(feature = "cli")]
mod packs {
    use crate::command::Folder;

    fn pack(include: &str) -> Folder {
        let fragment = format!(
            "#version 330\n#include \"{include}\"\nout vec4 o; void main() {{ o = vec4(one()); }}"
        );
        Folder::with(&[
            ("pack/lib/a.glsl", "float one() { return 1.0; }"),
            ("pack/world/a.fsh", &fragment),
            ("pack/world/a.vsh", "#version 330\nvoid main() { gl_Position = vec4(0); }"),
            (
                "pack/b.gsh",
                "#version 330\nlayout(points) in;
                layout(points, max_vertices = 1) out; void main() {}",
            ),
            ("pack/c.csh", "#version 430\nlayout(local_size_x = 1) in; void main() {}"),
            ("outside.glsl", "float one() { return 2.0; }"),
        ])
    }

    #[test]
    fn every_command_knows_the_suffixes_and_the_root() {
        let folder = pack("/lib/../lib/a.glsl");
        folder.succeeds("check -I pack pack/world/a.vsh pack/b.gsh pack/world/a.fsh --harden");
        folder.succeeds("glslc -Ipack -fauto-map-locations pack/world/a.fsh -o a.spv");
        folder.succeeds("glslang -V -Ipack pack/c.csh -o c.spv");
        folder.succeeds("build pack -I pack --target glsl --core --out-dir out");
        let index = folder.read("out/index.jsonl");
        for stage in ["vertex", "geometry", "fragment", "compute"] {
            assert!(index.contains(&format!("\"{stage}\"")), "{index}");
        }
        folder.fails("check pack/world/a.fsh", 1, "with an `-I` folder as the root");
    }

    #[test]
    fn a_manifest_gives_the_names_as_a_table() {
        let manifest = "format = 1\n[targets.desktop]\ntarget = 'glsl'\ncore = true
            builtin-name = { gl_Vertex = 'position', 'gl_Fog.color' = 'fog' }";
        let folder =
            Folder::with(&[("pack/chamfer.toml", manifest), ("pack/a.fsh", super::FRAGMENT)]);
        folder.succeeds("build pack --out-dir out");
        let index = folder.read("out/index.jsonl");
        let entry: serde_json::Value = serde_json::from_str(index.lines().last().unwrap()).unwrap();
        let text = folder.read(&format!("out/{}", entry["stages"]["fragment"].as_str().unwrap()));
        assert!(text.contains("uniform vec4 fog;"), "{text}");
    }

    #[test]
    fn a_rewritten_source_defines_the_structs_of_the_state() {
        let folder = Folder::with(&[("b.vsh", super::VERTEX)]);
        let text = folder.succeeds("rewrite b.vsh --enable declare-fixed-function");
        super::assert_has(&text, &["struct LightSourceParameters", "cf_LightSource[1].diffuse"]);
    }

    #[test]
    fn a_rooted_name_stays_below_the_root() {
        for name in ["/../outside.glsl", "/lib/../../outside.glsl"] {
            pack(name).fails("check -I pack pack/world/a.fsh", 1, "cannot include");
        }
    }

    #[cfg(unix)]
    #[test]
    fn only_a_trusted_shader_follows_a_link_or_an_absolute_path_out() {
        let folder = pack("/link.glsl");
        std::os::unix::fs::symlink("../outside.glsl", folder.path("pack/link.glsl")).unwrap();
        let absolute =
            format!("#version 330\n#include \"{}\"", folder.path("outside.glsl").display());
        folder.write("pack/d.fsh", absolute);
        for file in ["pack/world/a.fsh", "pack/d.fsh"] {
            folder.succeeds(&format!("check -I pack {file}"));
            folder.fails(&format!("check -I pack {file} --harden"), 1, "cannot include");
        }
    }
}

//! `chamfer build` links OpenGL files of one stem.
#![cfg(feature = "cli")]

use serde_json::Value;

use crate::build::counts;
use crate::command::Folder;

const VERTEX: &str = "#version 330\nin vec4 p; uniform mat4 mvp; out vec2 ao; out vec2 uv;
    void main() { gl_Position = mvp * p; ao = vec2(0); uv = vec2(1); }";
const FRAGMENT: &str =
    "#version 330\nuniform vec4 tint; in vec2 uv; out vec4 c; void main() { c = tint * uv.x; }";
const BUILD: &str = "build src --target spirv --reflect --out-dir out";

fn pair() -> Folder {
    Folder::with(&[("src/a.vert", VERTEX), ("src/a.frag", FRAGMENT)])
}

/// Asserts that the build's outputs for `names` are those of one program of just these files.
#[track_caller]
fn assert_one_program(folder: &Folder, names: &[&str]) {
    let paths = Vec::from_iter(names.iter().map(|name| format!("src/{name}")));
    folder.succeeds(&format!("translate {} --target spirv --out-dir linked", paths.join(" ")));
    for name in names {
        let read = |out: &str| std::fs::read(folder.path(&format!("{out}/{name}.spv"))).unwrap();
        assert!(read("out") == read("linked"), "{name}");
    }
}

#[test]
fn locations_and_uniforms_agree_and_each_file_lists_its_own() {
    let folder = pair();
    assert_eq!(counts(&folder, BUILD), [2, 0, 0]);
    assert_one_program(&folder, &["a.vert", "a.frag"]);
    let read = |name| serde_json::from_str::<Value>(&folder.read(name)).unwrap();
    let vertex = read("out/a.vert.json");
    let fragment = read("out/a.frag.json");
    let location = |reflection: &Value| {
        let varyings = reflection["varyings"].as_array().unwrap();
        varyings.iter().find(|it| it["name"] == "uv").unwrap()["location"].as_u64().unwrap()
    };
    assert_eq!(location(&vertex), location(&fragment));
    assert_eq!(vertex["uniforms"][0]["name"], "mvp");
    assert_eq!(fragment["uniforms"][0]["name"], "tint");
    assert_ne!(vertex["uniforms"][0]["offset"], fragment["uniforms"][0]["offset"]);
    assert_eq!(fragment["default_block"]["size"], 80);
    assert_eq!(fragment["attributes"], serde_json::json!([]));
    assert_eq!(fragment["entry_points"], serde_json::json!({"fragment": "main"}));
}

#[test]
fn a_sibling_that_comes_changes_or_goes_is_noticed() {
    let folder = Folder::with(&[("src/a.frag", FRAGMENT), ("src/part.h", "")]);
    assert_eq!(counts(&folder, BUILD), [1, 0, 0]);
    let including = VERTEX.replace("in vec4 p;", "#include \"part.h\"\nin vec4 p;");
    for (name, text) in
        [("src/a.vert", VERTEX), ("src/a.vert", &including), ("src/part.h", "uniform mat4 first;")]
    {
        folder.write(name, text);
        assert_eq!(counts(&folder, BUILD), [2, 0, 0]);
        assert_one_program(&folder, &["a.vert", "a.frag"]);
        assert_eq!(counts(&folder, BUILD), [0, 2, 0]);
    }
    std::fs::remove_file(folder.path("src/a.vert")).unwrap();
    assert_eq!(counts(&folder, BUILD), [1, 0, 0]);
    assert_one_program(&folder, &["a.frag"]);
}

#[test]
fn a_failed_link_fails_just_those_files() {
    let folder = pair();
    folder.write("src/b.frag", FRAGMENT);
    folder.write("src/a.comp", "#version 430\nlayout(local_size_x = 1) in; void main() {}");
    assert_eq!(counts(&folder, BUILD), [4, 0, 0]);
    let earlier = folder.read("out/a.frag.json");
    folder.write("src/a.frag", FRAGMENT.replace("vec2 uv", "vec3 uv"));
    assert_eq!(counts(&folder, BUILD), [0, 2, 2]);
    folder.fails(BUILD, 1, "src/a.vert and src/a.frag are linked");
    assert_eq!(folder.read("out/a.frag.json"), earlier);
}

#[test]
fn vulkan_files_stay_alone() {
    let vertex = "#version 450\n#include \"v.h\"
        layout(location = 0) out vec2 uv; void main() { uv = vec2(gl_VertexIndex); }";
    let fragment =
        "#version 450\nlayout(location = 3) in vec3 other; layout(location = 0) out vec3 c;
        layout(push_constant) uniform P { float f; }; void main() { c = other * f; }";
    let folder = Folder::with(&[("src/a.vert", vertex), ("src/v.h", "")]);
    assert_eq!(counts(&folder, BUILD), [1, 0, 0]);
    let changed = fragment.replace('*', "+");
    for (name, text) in
        [("src/a.frag", fragment), ("src/a.frag", &changed), ("src/v.h", "const int i = 1;")]
    {
        folder.write(name, text);
        assert_eq!(counts(&folder, BUILD), [1, 1, 0], "{name}");
        assert_eq!(counts(&folder, BUILD), [0, 2, 0], "{name}");
    }
    assert_one_program(&folder, &["a.vert"]);
    assert_one_program(&folder, &["a.frag"]);
}

#[test]
fn two_files_of_one_stage_go_with_those_that_are_spelled_alike() {
    let folder = Folder::with(&[("src/a.vs", VERTEX), ("src/a.frag.glsl", FRAGMENT)]);
    folder.succeeds(BUILD);
    assert_one_program(&folder, &["a.vs", "a.frag.glsl"]);
    folder.write("src/a.fs", FRAGMENT.replace("uv", "ao"));
    assert!(folder.pipe(BUILD, "").stderr.contains("a.frag.glsl is not linked"));
    assert_one_program(&folder, &["a.vs", "a.fs"]);
    assert_one_program(&folder, &["a.frag.glsl"]);
    folder.write("src/a.vert.glsl", VERTEX);
    assert_eq!(counts(&folder, BUILD), [2, 2, 0]);
    assert_one_program(&folder, &["a.vert.glsl", "a.frag.glsl"]);
}

#[test]
fn a_manifest_without_programs_links_for_each_target() {
    let folder = pair();
    folder.write(
        "src/chamfer.toml",
        "format = 1\n[targets.a]\ntarget = 'spirv'\n[targets.b]\ntarget = 'glsl'",
    );
    assert_eq!(counts(&folder, "build src --out-dir out"), [4, 0, 0]);
    folder.succeeds("translate src/a.vert src/a.frag --target spirv --out-dir linked");
    let linked = std::fs::read(folder.path("linked/a.frag.spv")).unwrap();
    let objects = folder.list("out/objects");
    assert!(
        objects
            .iter()
            .any(|name| std::fs::read(folder.path("out/objects").join(name)).unwrap() == linked)
    );
    assert_eq!(objects.iter().filter(|name| name.ends_with(".glsl")).count(), 2);
}

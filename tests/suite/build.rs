//! `chamfer build`, and what other build systems need of the command.
#![cfg(feature = "cli")]

use std::collections::BTreeMap;

use serde_json::Value;

use crate::command::Folder;

const LIT: &str = "#version 450\n#ifdef FOG\n#include \"fog.h\"\n#else\n#define DENSITY 0\n#endif
    layout(location = 0) out vec4 color; void main() { color = vec4(LIGHTS, DENSITY, SCALE, 1); }";
pub const MANIFEST: &str = r#"format = 1
    [options]
    include = ["lib"]
    define = { SCALE = 2.0 }
    [targets.vulkan]
    target = "spirv"
    [targets.desktop]
    target = "glsl"
    [programs.lit]
    stages = ["lit.vert", "lit.frag"]
    permutations = { FOG = [false, true], LIGHTS = [1, 2, 10] }"#;
pub const BUILD: &str = "build src --out-dir out";

pub fn project() -> Folder {
    Folder::with(&[
        ("src/chamfer.toml", MANIFEST),
        ("src/lit.vert", "#version 450\nvoid main() { gl_Position = vec4(0); }"),
        ("src/lit.frag", LIT),
        ("src/lib/fog.h", "#define DENSITY 3"),
    ])
}

/// The last line of a run: how many jobs were built, unchanged and failed.
#[track_caller]
pub fn counts(folder: &Folder, line: &str) -> [u32; 3] {
    let run = folder.pipe(line, "");
    let numbers =
        run.stderr.lines().last().unwrap().split(' ').filter_map(|word| word.parse().ok());
    let counts: [u32; 3] = Vec::from_iter(numbers).try_into().expect(&run.stderr);
    assert_eq!(run.status, i32::from(counts[2] > 0), "{}", run.stderr);
    counts
}

fn index(folder: &Folder) -> Vec<Value> {
    folder
        .read("out/index.jsonl")
        .lines()
        .skip(1)
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn contents(folder: &Folder, out: &str) -> BTreeMap<String, Vec<u8>> {
    let objects =
        folder.list(&format!("{out}/objects")).into_iter().map(|name| format!("objects/{name}"));
    let read = |name: String| (name.clone(), std::fs::read(folder.path(out).join(name)).unwrap());
    objects.chain(["index.jsonl".into(), ".chamfer/written".into()]).map(read).collect()
}

#[test]
fn every_shader_goes_to_its_own_path() {
    let folder = Folder::with(&[
        ("deep/b.vert.glsl", "void main() {}"),
        ("notes.txt", ""),
        (".#a.vert", "?"),
    ]);
    let line = "build . --target glsl --out-dir out";
    assert_eq!(counts(&folder, line), [3, 0, 0]);
    assert_eq!(folder.read("out/a.frag.glsl"), folder.succeeds("translate a.frag --target glsl"));
    assert_eq!(folder.list("out/deep"), ["b.vert.glsl.glsl"]);
    assert_eq!(counts(&folder, line), [0, 3, 0]);
    folder.write("out/a.frag.glsl", "damaged");
    assert_eq!(counts(&folder, line), [1, 2, 0]);
    assert_eq!(counts(&folder, &format!("{line} --reflect")), [3, 0, 0]);
    assert!(folder.read("out/a.vert.json").contains("position"));
    folder.fails("build . --target glsl --out-dir .", 2, "another folder");
    folder.fails("build . --out-dir out", 2, "`--target`");
    folder.fails("build missing --target glsl --out-dir out", 2, "missing");
}

#[test]
fn permutations_are_listed_and_stored_once() {
    let folder = project();
    assert_eq!(counts(&folder, BUILD), [12, 0, 0]);
    let entries = index(&folder);
    let defines = serde_json::json!({"FOG": "1", "LIGHTS": "10"});
    let entry =
        entries.iter().find(|it| it["target"] == "desktop" && it["defines"] == defines).unwrap();
    let text = folder.read(&format!("out/{}", entry["stages"]["fragment"].as_str().unwrap()));
    assert!(text.contains("vec4(10.0, 3.0, 2.0, 1.0)"), "{text}");
    assert_eq!(
        folder.list("out/objects").iter().filter(|name| name.ends_with(".spv")).count(),
        1 + 6
    );
}

#[test]
fn only_what_a_change_touches_is_redone() {
    let folder = project();
    let after = |name: &str, text: &str| {
        folder.write(name, text);
        counts(&folder, BUILD)
    };
    folder.succeeds(BUILD);
    let objects = folder.list("out/objects");
    assert_eq!(after("src/lit.frag", LIT), [0, 12, 0]);
    assert_eq!(after("src/lib/fog.h", "#define DENSITY 4"), [6, 6, 0]);
    assert_eq!(after("src/fog.h", "#define DENSITY 3 // This one is found first."), [6, 6, 0]);
    assert_eq!(after("src/chamfer.toml", &MANIFEST.replace("[1, 2,", "[1, 0, 2,")), [4, 12, 0]);
    assert_eq!(after("src/chamfer.toml", MANIFEST), [0, 12, 0]);
    assert_eq!(folder.list("out/objects"), objects);
    folder.write("src/limits", "MaxDrawBuffers 2");
    assert_eq!(
        after("src/chamfer.toml", &MANIFEST.replace("\"glsl\"", "\"glsl\"\nlimits = \"limits\"")),
        [6, 6, 0]
    );
    assert_eq!(after("src/limits", "MaxDrawBuffers 3"), [6, 6, 0]);
    assert_eq!(after("out/index.jsonl", "damaged"), [12, 0, 0]);
}

#[test]
fn a_bad_shader_stops_no_other_and_keeps_its_last_output() {
    let folder = project();
    folder.succeeds(BUILD);
    let objects = folder.list("out/objects");
    folder.write("src/lib/fog.h", "#define DENSITY nothing");
    assert_eq!(counts(&folder, BUILD), [0, 6, 6]);
    let errors = folder.pipe(&format!("{BUILD} --diagnostics json"), "").stderr;
    let error: Value = serde_json::from_str(&errors).expect("the one fault is reported once");
    assert!(
        error["file"] == "src/lit.frag"
            && error["job"] == "`lit` for `desktop` with FOG=1 LIGHTS=1",
        "{error}"
    );
    assert_eq!((index(&folder).len(), folder.list("out/objects")), (12, objects));

    let folder = Folder::with(&[
        ("b.vert", "void main() { first; }"),
        ("c.vert", "\nvoid main() { second; }"),
    ]);
    let run = folder.pipe("build . --target essl --out-dir out --diagnostics lines", "");
    let places =
        Vec::from_iter(run.stderr.lines().filter_map(|line| Some(line.split_once(": error: ")?.0)));
    assert_eq!((run.status, places), (1, vec!["./b.vert:1:15", "./c.vert:2:15"]));
    assert_eq!(
        folder.list("out"),
        [".chamfer", ".lock", "a.frag.essl", "a.vert.essl", "index.jsonl"]
    );
}

#[test]
fn an_output_that_cannot_be_written_stops_no_other() {
    let folder = Folder::with(&[("out/a.frag.essl/in-the-way", "")]);
    folder.fails("build . --target essl --out-dir out", 2, "cannot write out/a.frag.essl");
    assert_eq!(Vec::from_iter(index(&folder).iter().map(|entry| &entry["program"])), ["a.vert"]);
}

#[test]
fn bytes_depend_on_neither_the_path_nor_the_threads() {
    let first = project();
    let second = project();
    for folder in [&first, &second] {
        folder.write("src/lib/fog.h", "#include <far.h>");
        folder.write("far/far.h", "#define DENSITY 3");
    }
    first.succeeds("build src --out-dir out --jobs 1 -Ifar");
    std::fs::rename(second.path("src"), second.path("elsewhere")).unwrap();
    second.succeeds(&format!(
        "build {} --out-dir other --jobs 5 -Ifar",
        second.path("elsewhere").display()
    ));
    assert_eq!(first.read("out/index.jsonl"), second.read("other/index.jsonl"));
    assert!(contents(&first, "out") == contents(&second, "other"));
}

#[test]
fn a_killed_run_leaves_only_whole_files() {
    let folder = project();
    folder.write(
        "src/chamfer.toml",
        MANIFEST.replace("[1, 2, 10]", &format!("{:?}", Vec::from_iter(0..100))),
    );
    let mut child = folder.command(BUILD).spawn().unwrap();
    while !folder.path("out/objects").exists() {
        assert!(child.try_wait().unwrap().is_none());
    }
    child.kill().unwrap();
    child.wait().unwrap();
    folder.succeeds(BUILD);
    folder.succeeds("build src --out-dir clean");
    assert_eq!(contents(&folder, "out"), contents(&folder, "clean"));
    assert_eq!(folder.list("out"), folder.list("clean"));
}

#[test]
fn a_wrong_manifest_says_what_is_wrong() {
    let folder = project();
    for (right, wrong, message) in [
        ("format = 1", "", "must start with `format = 1`"),
        ("stages", "stage", "src/chamfer.toml:10:5"),
        ("include", "includes", "no option `includes`"),
        ("\"glsl\"", "\"glsl\"\nspec = \"webgl9\"", "webgl9"),
        ("target = \"glsl\"", "", "`[targets.desktop]` has no `target`"),
        (
            "stages",
            "targets = [\"phone\"]\nstages",
            "no `[targets.phone]`\n = in the program `lit`",
        ),
        ("[false, true]", "[]", "`FOG` have no value"),
        ("lit.vert", "gone.vert", "cannot read src/gone.vert"),
    ] {
        folder.write("src/chamfer.toml", MANIFEST.replace(right, wrong));
        folder.fails(BUILD, 2, message);
    }
}

#[test]
fn depfiles_and_response_files() {
    let folder = project();
    folder.write("a b/fog.h", "#define DENSITY 1");
    folder.write("words", "--target spirv -I 'a b'\r\n-DFOG -DLIGHTS -DSCALE --depfile rule");
    folder.succeeds("translate src/lit.frag @words -o $out");
    assert_eq!(folder.read("rule"), "$$out: src/lit.frag a\\ b/fog.h\n");
    folder.succeeds(&format!("{BUILD} --depfile rule"));
    assert_eq!(
        folder.read("rule"),
        "out/index.jsonl: src/chamfer.toml src/lib/fog.h src/lit.frag src/lit.vert\n"
    );
    folder.fails("translate @nothing", 2, "cannot read nothing");
}

#[test]
fn a_path_starts_at_the_file_that_names_it_and_is_an_input() {
    let folder = project();
    folder.write(
        "src/chamfer.toml",
        MANIFEST.replace("\"glsl\"", "\"glsl\"\nprofiles = \"drivers/all.profiles\""),
    );
    folder.write("src/drivers/all.profiles", "format 1\nfix it is slow\nrules rules/pow.rules");
    folder.fails(BUILD, 2, "cannot read src/drivers/rules/pow.rules");
    folder.write("src/drivers/rules/pow.rules", "pow($x, 2.0) => $x * $x;");
    for line in
        [BUILD, "translate a.vert --target glsl -o a.out --profiles src/drivers/all.profiles"]
    {
        folder.succeeds(&format!("{line} --depfile rule"));
        assert!(
            folder.read("rule").contains(" src/drivers/all.profiles src/drivers/rules/pow.rules")
        );
    }
    folder.write("src/drivers/rules/pow.rules", "pow($x, 1.0) => $x;");
    assert_eq!(counts(&folder, BUILD), [6, 6, 0]);
}

#[test]
fn the_manuals_manifest_builds() {
    let (_, rest) =
        include_str!("../../docs/translating/building.md").split_once("```toml\n").unwrap();
    let (manifest, _) = rest.split_once("```").unwrap();
    let stages = [
        include_str!("../../shaders/examples/webgl2/mesh.vert"),
        include_str!("../../shaders/examples/webgl2/mesh.frag"),
    ];
    let folder = Folder::with(&[
        ("src/chamfer.toml", manifest),
        ("src/mesh.vert", stages[0]),
        ("src/mesh.frag", stages[1]),
    ]);
    assert_eq!(counts(&folder, BUILD), [18, 0, 0]);
}

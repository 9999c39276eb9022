//! glslc's command line.
#![cfg(feature = "cli")]

use crate::command::Folder;

const SHADER: &str =
    "#version 450\n#include \"part.h\"\nvoid main() { gl_Position = vec4(PART) NOTHING; }";

fn project() -> Folder {
    Folder::with(&[("src/b.vert", SHADER), ("lib/part.h", "#define PART 2")])
}

fn words(folder: &Folder, name: &str) -> Vec<u32> {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    let (words, _) = bytes.as_chunks();
    words.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

#[test]
fn outputs_have_glslcs_names() {
    let folder = project();
    let with_pragma = "#version 450
        #if 0
        #pragma shader_stage(vertex)
        #endif
        #pragma shader_stage(compute)
        layout(local_size_x = 1) in; void main() {}";
    folder.write("src/c.glsl", with_pragma);
    folder.write("src/d.vert.glsl", SHADER);
    folder.succeeds("glslc -DNOTHING -Ilib src/b.vert");
    folder.succeeds(
        "glslc -c -D NOTHING -I lib src/b.vert src/c.glsl -fshader-stage=vertex src/d.vert.glsl",
    );
    folder.succeeds(
        "glslc -DNOTHING -Ilib src/b.vert -oe -O -Os -O0 -fauto-bind-uniforms -fauto-map-locations",
    );
    for name in ["b.vert.spv", "d.vert.spv", "e"] {
        assert!(words(&folder, name) == words(&folder, "a.spv"), "{name}");
    }
    assert_eq!(words(&folder, "c.spv")[0], 0x0723_0203);
}

#[test]
fn a_copy_that_is_named_glslc_is_glslc() {
    let folder = project();
    let copy = folder.path(&format!("glslc{}", std::env::consts::EXE_SUFFIX));
    #[cfg(unix)]
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_chamfer"), &copy).unwrap();
    #[cfg(not(unix))]
    std::fs::copy(env!("CARGO_BIN_EXE_chamfer"), &copy).unwrap();
    folder.write("words", "-DNOTHING -Ilib -c src/b.vert -O -g");
    let mut glslc = std::process::Command::new(copy);
    glslc.arg("@words").current_dir(folder.path(""));
    assert!(glslc.status().unwrap().success());
    assert!(folder.path("b.vert.spv").exists());
}

#[test]
fn formats_and_versions() {
    let folder = project();
    let text =
        |flags: &str| folder.succeeds(&format!("glslc -DNOTHING -Ilib src/b.vert -o - {flags}"));
    assert!(text("-mfmt=num").starts_with("0x07230203,0x00010000,"));
    assert_eq!(text("-mfmt=c"), format!("{{{}}}\n", text("-mfmt=num").trim_end()));
    assert!(text("-mfmt=num --target-env=vulkan1.2").starts_with("0x07230203,0x00010500,"));
    assert!(
        text("-mfmt=num --target-spv=spv1.4 --target-env=vulkan1.1")
            .starts_with("0x07230203,0x00010400,")
    );
    assert_eq!(
        text("-E -std=310es"),
        "#version 310 es\n\nvoid main() { gl_Position = vec4( 2 ) ; }\n"
    );
}

#[test]
fn rules_for_make() {
    let folder = project();
    let run = |flags: &str| folder.succeeds(&format!("glslc -DNOTHING -Ilib src/b.vert {flags}"));
    assert_eq!(run("-M"), "b.vert.spv: src/b.vert lib/part.h\n");
    run("-MD -o out");
    assert_eq!(folder.read("out.d"), "out: src/b.vert lib/part.h\n");
    run("-c -MD -MF rule -MT goal");
    assert_eq!(folder.read("rule"), "goal: src/b.vert lib/part.h\n");
}

#[test]
fn warnings_and_errors() {
    let folder = Folder::with(&[
        ("w.vert", "#version 450\n#extension GL_EXT_nothing : enable\nvoid main() {}"),
        ("x.txt", "#version 450"),
    ]);
    assert!(folder.pipe("glslc w.vert", "").stderr.starts_with("w.vert:2:12: warning: "));
    assert_eq!(folder.pipe("glslc w.vert -w -Werror", "").stderr, "");
    folder.fails("glslc w.vert -Werror", 1, "`-Werror`");
    for flag in ["-S", "-x", "-finvert-y", "--target-env=opengl", "-mfmt=asm"] {
        folder.fails(&format!("glslc {flag} w.vert"), 1, &format!("`{flag}`"));
    }
    folder.fails(
        "glslc a.vert",
        1,
        "a.vert:1:1: note: that is the version of a shader that does not start with",
    );
    folder.fails("glslc w.vert w.vert", 1, "`-c`");
    folder.fails("glslc -c x.txt w.vert", 1, "stage of x.txt");
    assert!(folder.path("w.vert.spv").exists());
    assert!(folder.succeeds("glslc --help").contains("-fshader-stage"));
}

#[test]
fn every_version_is_read_as_vulkans() {
    for version in ["140", "150", "330", "400", "440", "450", "460", "310 es", "320 es"] {
        let text =
            format!("#version {version}\n#ifndef VULKAN\n#error OpenGL\n#endif\nvoid main() {{}}");
        let folder = Folder::with(&[("b.vert", &text)]);
        folder.succeeds("glslc b.vert");
        folder.succeeds("glslc -E b.vert");
        folder.write("b.vert", text.replace("{}", "{ gl_Position = vec4(gl_VertexID); }"));
        folder.fails("glslc b.vert", 1, "gl_VertexID");
    }
}

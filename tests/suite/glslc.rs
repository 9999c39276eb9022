//! glslc's command line.
#![cfg(feature = "cli")]

use spirv::{GlslStd450Op, Op};

use crate::command::Folder;
use crate::glslang::{RESOURCES, bindings};

const SHADER: &str =
    "#version 450\n#include \"part.h\"\nvoid main() { gl_Position = vec4(PART) NOTHING; }";

fn project() -> Folder {
    Folder::with(&[("src/b.vert", SHADER), ("lib/part.h", "#define PART 2")])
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
        assert!(folder.module(name).0 == folder.module("a.spv").0, "{name}");
    }
    assert_eq!(folder.module("c.spv").0[0], 0x0723_0203);
}

#[test]
fn a_copy_that_is_named_glslc_is_glslc() {
    let folder = project();
    folder.write("words", "-DNOTHING -Ilib -c src/b.vert -O -g");
    assert!(folder.command_named("glslc").arg("@words").status().unwrap().success());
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
    for flag in ["-S", "-x hlsl", "-fhlsl-offsets", "--target-env=opengl_compat", "-mfmt=asm"] {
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

#[test]
fn a_rule_is_named_after_the_module_of_its_source() {
    let warned = "#version 450\n#extension GL_EXT_nothing : enable\nvoid main() {}";
    let folder = Folder::with(&[("w.frag", warned), ("w.fs", warned)]);
    folder.succeeds("glslc -MD w.frag");
    assert_eq!(folder.read("w.frag.spv.d"), "w.frag.spv: w.frag\n");
    for flag in ["-M", "-MM"] {
        let run = folder.pipe(&format!("glslc {flag} -Werror -fshader-stage=frag w.fs"), "");
        assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "w.spv: w.fs\n", ""));
    }
}

#[test]
fn a_build_hears_what_it_hears_from_glslc() {
    let late = "#version 450
        layout(binding = 0) buffer Data { float x; };
        #extension GL_EXT_shader_16bit_storage : require
        void main() { x = float(1.5Lf); }";
    let probe = "#version 450\n#extension GL_NV_nothing : require\nvoid main() {}";
    let folder = Folder::with(&[("late.comp", late), ("probe.comp", probe)]);
    let run = folder.pipe("glslc -Werror late.comp", "");
    assert_eq!((run.status, &*run.stderr), (0, ""));
    folder.fails("glslc probe.comp", 1, "extension not supported: GL_NV_nothing");
}

#[test]
fn the_macro_of_the_stage_is_defined_while_pragmas_are_sought() {
    let text = "#version 450
        #pragma shader_stage(fragment)
        #if !defined(GL_FRAGMENT_SHADER) || defined(GL_VERTEX_SHADER)
        #error another stage
        #endif
        void main() {}";
    Folder::with(&[("b.frag", text)]).succeeds("glslc b.frag");
}

#[test]
fn bases_of_bindings() {
    let folder = Folder::with(&[("b.frag", RESOURCES)]);
    folder.succeeds(
        "glslc b.frag -O -fpreserve-bindings -fauto-bind-uniforms -ftexture-binding-base 10
         -fsampler-binding-base 20 -fimage-binding-base frag 30 -fimage-binding-base vertex 35
         -fubo-binding-base 40 -fssbo-binding-base 50 -fuav-binding-base 60",
    );
    assert_eq!(bindings(&folder.module("a.spv")), [0, 10, 11, 20, 10, 40, 50, 30]);
    folder.fails("glslc -fubo-binding-base b.frag", 1, "needs a number");
}

#[test]
fn flags_that_change_the_code() {
    let text = "#version 450
        layout(location = 0) in vec4 p;
        void main() { gl_Position = clamp(p, min(p.x, p.y), max(p.z, p.w)); }";
    let folder = Folder::with(&[("b.vert", text)]);
    let code = |flags: &str| {
        folder.succeeds(&format!("glslc -x glsl -fentry-point=other b.vert {flags}"));
        let module = folder.module("a.spv");
        assert_eq!(module.texts(Op::EntryPoint, 2), ["main"]);
        let extended = Vec::from_iter(module.all(Op::ExtInst).iter().map(|operands| operands[3]));
        (extended, module.count(Op::FNegate))
    };
    use GlslStd450Op::*;
    assert_eq!(code(""), ([FMin, FMax, FClamp].map(|it| it as u32).into(), 0));
    assert_eq!(
        code("-fnan-clamp -finvert-y"),
        ([NMin, NMax, NClamp].map(|it| it as u32).into(), 1)
    );
}

#[test]
fn limits_in_glslangs_names() {
    let text = "#version 450\nlayout(local_size_x = 2048) in; void main() {}";
    let folder = Folder::with(&[
        ("b.comp", text),
        ("words", "'-flimit=MaxLights 1 MaxComputeWorkGroupSizeX 2048'"),
        ("limits", "MaxComputeWorkGroupSizeX 2048\nMaxDualSourceDrawBuffersEXT 1\nwhileLoops 1"),
        ("meshes", "MaxMeshViewCountEXT 4 MaxTaskWorkGroupSizeY_NV 1"),
        ("no-loops", "whileLoops 0"),
    ]);
    folder.fails("glslc b.comp", 1, "1024");
    folder.succeeds("glslc b.comp @words");
    folder.succeeds("glslc b.comp -flimit-file limits -flimit-file meshes");
    folder.fails("glslc b.comp -flimit-file limits -o limits", 1, "overwrite");
    folder.fails("glslc b.comp -flimit-file no-loops", 1, "`whileLoops`");
    folder.fails("glslc b.comp -flimit=MaxLights", 1, "needs an integer");
}

#[test]
fn opengl_is_an_environment() {
    let text = "#version 450\nvoid main() { gl_PointSize = gl_VertexID + GL_SPIRV; }";
    let folder = Folder::with(&[("b.vert", text)]);
    folder.succeeds("glslc --target-env=opengl b.vert");
    assert!(folder.module("a.spv").decorations("gl_VertexID").contains("BuiltIn 5"));
    folder.fails("glslc --target-env=opengl --target-spv=spv1.3 b.vert", 1, "only SPIR-V 1.0");
}

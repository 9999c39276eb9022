//! glslang's command line.
#![cfg(feature = "cli")]

use spirv::Op;

use crate::command::Folder;
use crate::spirv::Module;

const VERTEX: &str = "#version 450
    #include \"part.h\"
    layout(location = 0) out vec2 at;
    void main() { at = vec2(PART); gl_Position = vec4(at, 0, 1); }";
const FRAGMENT: &str = "#version 450
    layout(location = 0) in vec2 at;
    layout(location = 0) out vec4 color;
    void main() { if (at.x < 0.0) discard; color = at.xyxy; }";

pub const RESOURCES: &str = "#version 450
    uniform sampler2D unused;
    uniform sampler2D combined;
    layout(binding = 1) uniform texture2D plain;
    uniform sampler filtering;
    layout(set = 1) uniform sampler2D several[3];
    layout(binding = 0) uniform Uniforms { vec2 at; } uniforms;
    buffer Storage { vec4 color; } storage;
    layout(rgba8) uniform image2D image;
    void main() {
        storage.color = texture(combined, uniforms.at) + texture(several[1], uniforms.at)
            + texture(sampler2D(plain, filtering), uniforms.at) + imageLoad(image, ivec2(0));
    }";

/// The binding of each resource of [`RESOURCES`].
pub fn bindings(module: &Module) -> [u32; 8] {
    let names =
        ["unused", "combined", "plain", "filtering", "several", "uniforms", "storage", "image"];
    names.map(|name| {
        let decorations = module.decorations(name);
        decorations.split(", ").find_map(|it| it.strip_prefix("Binding ")?.parse().ok()).unwrap()
    })
}

fn project() -> Folder {
    Folder::with(&[("b.vert", VERTEX), ("b.frag", FRAGMENT), ("lib/part.h", "#define PART 2")])
}

/// The module that `line` writes.
#[track_caller]
fn compile(folder: &Folder, line: &str) -> Module {
    folder.succeeds(&format!("glslang {line} -o out"));
    folder.module("out")
}

#[test]
fn modules_are_named_after_their_stages() {
    let folder = project();
    let run = folder.pipe("glslang -V -Ilib b.vert b.frag --depfile rules", "");
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (0, "", "b.vert\nb.frag\n"));
    assert_eq!(
        folder.read("rules"),
        "vert.spv: b.vert b.frag lib/part.h\nfrag.spv: b.vert b.frag lib/part.h\n"
    );
    let run = folder.pipe("glslang -V --quiet --stdin -S frag -o piped", FRAGMENT);
    assert_eq!((run.status, &*run.stderr), (0, ""));
    assert!(folder.module("piped").0 == folder.module("frag.spv").0);
    folder.fails("glslang -V -Ilib b.vert b.frag -o one", 1, "two outputs");
    folder.fails("glslang -V -Ilib b.vert -o lib/part.h", 1, "overwrite");
}

#[test]
fn a_copy_that_has_either_name_is_glslang() {
    for name in ["glslang", "glslangValidator"] {
        let folder = project();
        let status = folder.command_named(name).args(["-V", "--quiet", "b.frag"]).status();
        assert!(status.unwrap().success() && folder.path("frag.spv").exists());
    }
}

#[test]
fn a_module_as_text() {
    let folder = project();
    let words = compile(&folder, "-V b.frag").0;
    let numbers = folder.succeeds("glslang -V -x b.frag -o -");
    let (heading, listing) = numbers.split_once('\n').unwrap();
    let listed = listing.split(',').map(|it| u32::from_str_radix(&it.trim()[2..], 16).unwrap());
    assert_eq!(Vec::from_iter(listed), words);
    assert_eq!(
        folder.succeeds("glslang -V --vn code b.frag -o -"),
        format!("{heading}\n\t #pragma once\nconst uint32_t code[] = {{\n{listing}}};\n")
    );
}

#[test]
fn environments_and_what_discard_is_in_them() {
    let folder = project();
    for (flags, version, discard) in [
        ("-V100", 0x1_0000, Op::Kill),
        ("--client opengl100", 0x1_0000, Op::Kill),
        ("--target-env vulkan1.2 -V", 0x1_0500, Op::Kill),
        ("--target-env spirv1.4 --target-env vulkan1.1", 0x1_0400, Op::Kill),
        ("--target-env vulkan1.3", 0x1_0600, Op::DemoteToHelperInvocation),
        ("--target-env vulkan1.3 --discard-is-terminate", 0x1_0600, Op::TerminateInvocation),
    ] {
        let module = compile(&folder, &format!("{flags} b.frag"));
        assert_eq!((module.0[1], module.count(discard)), (version, 1), "{flags}");
    }
}

#[test]
fn macros_and_the_preamble_count_in_their_order() {
    let folder = Folder::with(&[
        ("b.vert", "#version 450\nA B C GL_mine D"),
        ("words", "'-P#define D C' --define-macro GL_mine=4"),
    ]);
    let text = folder.succeeds("glslang -E -DA -DB=1 -UB -UC -DC=3 @words b.vert");
    assert_eq!(Vec::from_iter(text.split_whitespace()), ["#version", "450", "B", "3", "4", "3"]);
    folder.write("b.vert", "#version 450\n#ifdef VULKAN\n#error Vulkan\n#endif\nvoid main() {}");
    folder.fails("glslang -V b.vert", 2, "ERROR: b.vert:3: #error Vulkan");
    folder.succeeds("glslang -V -UVULKAN b.vert");
    folder.write("b.vert", "#version 450\n#define GL_mine\nvoid main() {}");
    folder.fails("glslang -V -DA b.vert", 2, "reserved");
}

#[test]
fn an_include_is_found_beside_each_file_that_has_led_to_it() {
    let folder = Folder::with(&[
        ("src/b.vert", "#version 450\n#include \"one/a.h\"\nvoid main() {}"),
        ("src/one/a.h", "#include \"two/b.h\""),
        ("src/one/two/b.h", "#include \"middle.h\"\n#include \"top.h\""),
        ("src/one/middle.h", ""),
        ("src/top.h", ""),
        ("lib/top.h", "#error the wrong one"),
    ]);
    folder.succeeds("glslang -V -Ilib src/b.vert");
}

#[test]
fn the_name_of_the_entry_point() {
    let folder = project();
    let name =
        |flags: &str| compile(&folder, &format!("-V b.frag {flags}")).texts(Op::EntryPoint, 2);
    assert_eq!(name("-e shade --source-entrypoint main"), ["shade"]);
    assert_eq!(name("-e shade"), ["main"]);
    folder.fails("glslang -V b.frag -e shade --sep other", 1, "`--sep other`");
}

#[test]
fn debug_information_and_optimising() {
    let folder = project();
    let has = |flags: &str| {
        let module = compile(&folder, &format!("-V b.frag {flags}"));
        let bytes = Vec::from_iter(module.0.iter().flat_map(|word| word.to_le_bytes()));
        ["color", "DebugInfo", "discard;"].map(|it| String::from_utf8_lossy(&bytes).contains(it))
    };
    assert_eq!(has("-g0"), [false, false, false]);
    assert_eq!(has(""), [true, false, false]);
    assert_eq!(has("-g"), [true, false, true]);
    assert_eq!(has("-gV"), [true, true, false]);
    assert_eq!(has("-gVS"), [true, true, true]);

    folder.write("c.vert", "#version 450\nvoid f() { gl_PointSize = 1; }\nvoid main() { f(); }");
    let calls =
        |flags: &str| compile(&folder, &format!("-V c.vert {flags}")).count(Op::FunctionCall);
    assert_eq!([calls(""), calls("-Os"), calls("-Od -Os")], [1, 0, 1]);
}

#[test]
fn bindings_are_mapped_and_shifted() {
    let folder = Folder::with(&[("b.frag", RESOURCES)]);
    let mapped = |flags: &str| bindings(&compile(&folder, &format!("-V b.frag --amb {flags}")));
    assert_eq!(mapped(""), [0, 2, 1, 3, 0, 0, 4, 5]);
    assert_eq!(mapped("-Os --stb vert 10 --suavb 60"), mapped(""));
    assert_eq!(
        mapped("--stb 10 --ssb 20 --sib 30 --shift-UBO-binding 40 --shift-ssbo-bindings 50"),
        [0, 0, 11, 20, 0, 40, 50, 30]
    );
    assert_eq!(mapped("--scsb frag 70 1 --scsb 80"), [0, 80, 1, 2, 70, 0, 3, 4]);
    folder.fails("glslang -V b.frag --stb 4294967295", 2, "too large");
    folder.fails("glslang -V b.frag --stb 1 2 3", 1, "pairs");
}

#[test]
fn locations_are_mapped_as_they_are_declared() {
    let text = "#version 450\nin mat2 z; in vec4 a; uniform vec4 y[2], b; void main() {}";
    let folder = Folder::with(&[("b.frag", text)]);
    let module = compile(&folder, "-G --aml b.frag");
    let locations = ["z", "a", "y", "b"].map(|name| module.decorations(name));
    assert_eq!(locations, ["Location 0", "Location 2", "Location 0", "Location 2"]);
    folder.fails("glslang -G b.frag", 2, "needs a `location`");
}

#[test]
fn without_a_target_it_is_a_validator() {
    let folder = Folder::with(&[
        ("library.frag", "#version 330\nuniform float x; float f() { return x; }"),
        ("forgiven.frag", "#version 300 es\nout highp vec4 c; void main() { c = vec4(1) * 2; }"),
        ("warned.frag", "#version 330\n#extension GL_EXT_nothing : enable\nvoid main() {}"),
    ]);
    assert_eq!(folder.succeeds("glslang a.vert a.frag library.frag"), "");
    let run = folder.pipe("glslang forgiven.frag", "");
    assert!(run.status == 2 && run.stdout.starts_with("forgiven.frag\nERROR: 0:2: "));
    assert_eq!(
        folder.succeeds("glslang --error-column warned.frag"),
        "warned.frag\nWARNING: 0:2:12: extension not supported: GL_EXT_nothing\n"
    );
    assert_eq!(folder.succeeds("glslang -w warned.frag"), "");
    assert_eq!(folder.pipe("glslang -s forgiven.frag", "").stdout, "");
    folder.fails("glslang -l library.frag", 3, "`main`");
}

#[test]
fn nothing_is_written_after_a_failure() {
    let folder = project();
    folder.write("c.frag", FRAGMENT.replace("in vec2", "in vec3"));
    folder.write("d.frag", "#version 450");
    folder.write("few.conf", "MaxComputeWorkGroupSizeX 8");
    folder.write("b.comp", "#version 450\nlayout(local_size_x = 16) in; void main() {}");
    folder.fails("glslang -V b.vert b.frag", 2, "ERROR: b.vert:2: cannot include");
    folder.fails("glslang -V -l -Ilib b.vert c.frag", 3, "ERROR: ");
    folder.fails("glslang -V d.frag", 3, "`main`");
    folder.fails("glslang -V few.conf b.comp", 2, "from 1 to 8");
    assert!(!folder.path("vert.spv").exists() && !folder.path("frag.spv").exists());
    folder.succeeds("glslang -V -l -Ilib b.vert b.frag");
}

#[test]
fn wrong_calls() {
    let folder = project();
    for flag in ["-D", "-H", "-R", "-V110", "--spirv-val", "-S nothing", "--target-env spirv2.0"] {
        folder.fails(&format!("glslang -V b.frag {flag}"), 1, &format!("`{flag}`"));
    }
    folder.fails("glslang -V", 1, "no input");
    folder.fails("glslang b.frag -o out", 1, "need `-V`");
    folder.fails("glslang -V -E b.frag", 1, "`-E`");
    folder.fails("glslang -V b.frag b.frag", 1, "both fragment");
    folder.fails("glslang -V b.frag.hlsl", 1, "HLSL");
    folder.fails("glslang -V lib/part.h", 1, "`-S`");
    assert!(folder.succeeds("glslang --help").contains("--vn"));
    let version = folder.succeeds("glslang --quiet --version");
    assert!(version.split(':').nth(2).unwrap().starts_with("16.6.0\n"), "{version}");
}

#[test]
fn ray_shaders_are_compiled_alone() {
    let miss = "#version 460\n#ifdef GL_MISS_SHADER_EXT\nvoid main() {}\n#endif";
    let generation = "#version 460
        #extension GL_EXT_ray_tracing : require
        layout(binding = 1) uniform accelerationStructureEXT scene;
        void main() {}";
    let folder = Folder::with(&[("b.rmiss", miss), ("b.rgen", generation), ("miss.glsl", miss)]);
    folder.succeeds("glslang --target-env vulkan1.2 -l --sab 10 --ssb 20 b.rmiss b.rgen");
    assert_eq!(folder.module("rgen.spv").decorations("scene"), "Binding 11, DescriptorSet 0");
    folder
        .succeeds("glslc --target-env=vulkan1.2 -Werror -c b.rmiss -fshader-stage=rmiss miss.glsl");
    for name in ["b.rmiss.spv", "miss.spv"] {
        assert!(folder.module(name).0 == folder.module("rmiss.spv").0, "{name}");
    }
}

//! The Rust and the C that `chamfer build` writes for hosts. `tests/embedding` compiles the C.
#![cfg(feature = "cli")]

use std::process::Command;

use crate::build::{counts, project};
use crate::command::Folder;

const BUILD: &str = "build src --target spirv --out-dir out --rust shaders.rs --c-header shaders.h";

/// Compiles `host` beside the folder's `shaders.rs`, with no warning, and runs it.
#[track_caller]
fn run_rust(folder: &Folder, host: &str) {
    folder.write("host.rs", host);
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2021", "-Dwarnings", "--out-dir"]).arg(folder.path(""));
    rustc.arg(folder.path("host.rs"));
    for mut command in [rustc, Command::new(folder.path("host"))] {
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[track_caller]
fn run_statements(folder: &Folder, statements: &str) {
    run_rust(folder, &format!("include!(\"shaders.rs\"); fn main() {{ {statements} }}"));
}

#[test]
fn structs_have_the_layouts_of_their_blocks() {
    let folder = Folder::with(&[("src/odd.comp", include_str!("../hosts/layouts/odd.comp"))]);
    folder.succeeds(&format!("{BUILD} --api vulkan"));
    run_rust(&folder, include_str!("../hosts/layouts/host.rs"));
}

#[test]
fn shaders_share_the_type_of_a_block_that_they_declare_alike() {
    let shader = |members| {
        format!(
            "#version 450\nlayout(set = 0, binding = 0) uniform Camera {{ {members} }};
            void main() {{}}"
        )
    };
    let folder = Folder::with(&[
        ("src/one.vert", &shader("mat4 view;")),
        ("src/type/two.frag", &shader("mat4 view;")),
        ("src/other.frag", &shader("vec2 view;")),
    ]);
    folder.succeeds(BUILD);
    run_statements(
        &folder,
        "let _: one_vert::Camera = r#type::two_frag::Camera { view: [[1.0; 4]; 4] };
        let _ = other_frag::Camera { view: [1.0; 2], ..Default::default() };",
    );
    assert_eq!(folder.read("shaders.h").matches("typedef struct").count(), 2);
}

#[test]
fn linked_files_have_one_struct_for_all_their_uniforms() {
    let vertex =
        "#version 330\nstruct Bone { vec2 at[2]; bool is_shown; }; uniform Bone bones[2][2];
        uniform float time; void main() { gl_Position = bones[1][1].at[1].xyxy * time; }";
    let fragment = "#version 330\nuniform float time; uniform mat2 turn = mat2(3.0);
        uniform sampler2D map; out vec4 color;
        void main() { color = texture(map, turn[0]) * time; }";
    let folder = Folder::with(&[("src/skin.vert", vertex), ("src/skin.frag", fragment)]);
    folder.succeeds(BUILD);
    run_statements(
        &folder,
        "let all: skin_frag::Uniforms = skin_vert::Uniforms::default();
        let offset = |part: usize| (part - (&raw const all).addr()) as u32;
        assert_eq!(size_of_val(&all) as u32, skin_frag::UNIFORMS_SIZE);
        let shown = (&raw const all.bones[1][0].is_shown).addr();
        assert_eq!(offset(shown), skin_vert::BONES_1_0_IS_SHOWN_OFFSET);
        assert_eq!(offset((&raw const all.turn).addr()), skin_frag::TURN_OFFSET);
        let last = skin_frag::TURN_OFFSET as usize + 20;
        assert_eq!(skin_vert::UNIFORMS_INITIAL_BYTES[last..][..4], 3.0_f32.to_le_bytes());",
    );
}

#[test]
fn stages_that_see_a_block_differently_each_have_a_type() {
    let shader = |member| {
        format!(
            "#version 450\nlayout(push_constant) uniform Draw {{ {member} }};\nvoid main() {{}}"
        )
    };
    let folder = Folder::with(&[
        ("src/chamfer.toml", "format = 1\n[programs.mesh]\nstages = ['a.vert', 'a.frag']"),
        ("src/a.vert", &shader("mat4 model;")),
        ("src/a.frag", &shader("layout(offset = 64) vec4 tint;")),
    ]);
    folder.succeeds(BUILD);
    run_statements(
        &folder,
        "assert_eq!(size_of::<mesh::VertexDraw>(), 64);
        assert_eq!(std::mem::offset_of!(mesh::FragmentDraw, tint), 64);",
    );
}

#[test]
fn each_target_and_permutation_has_its_names() {
    let folder = project();
    folder.succeeds("build src --out-dir out --c-header my-shaders.h");
    let header = folder.read("my-shaders.h");
    assert!(header.contains("uint32_t MY_SHADERS_LIT_VULKAN_FOG_1_LIGHTS_10_FRAGMENT[]"));
    assert!(header.contains("char MY_SHADERS_LIT_DESKTOP_NO_FOG_LIGHTS_2_VERTEX[]"));
}

#[test]
fn a_file_is_written_only_if_it_changes_and_is_chamfers() {
    let folder = Folder::with(&[("src/a.vert", "void main() { gl_Position = vec4(0); }")]);
    let modified = || folder.path("shaders.h").metadata().unwrap().modified().unwrap();
    assert_eq!(counts(&folder, BUILD), [1, 0, 0]);
    let first = (folder.read("shaders.h"), modified());
    assert_eq!(counts(&folder, BUILD), [0, 1, 0]);
    folder.write("src/a.vert", "void main() { broken }");
    assert_eq!(counts(&folder, BUILD), [0, 0, 1]);
    assert_eq!((folder.read("shaders.h"), modified()), first);

    folder.write("src/a.vert", "void main() { gl_Position = vec4(1); }");
    folder.write("mine.h", "int mine;");
    for (path, complaint) in [
        ("mine.h", "is in the way"),
        ("src/a.vert", "would overwrite the input"),
        ("out/a.vert.spv", "two outputs would go to one file"),
    ] {
        let run =
            folder.pipe(&format!("build src --target spirv --out-dir out --c-header {path}"), "");
        assert!(run.status == 2 && run.stderr.contains(complaint), "{}", run.stderr);
    }
    assert_eq!(folder.read("mine.h"), "int mine;");
    folder.succeeds(BUILD);
    assert_ne!(folder.read("shaders.h"), first.0);
}

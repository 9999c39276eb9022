//! `tests/run`, on machines that lack what it needs.

use std::process::Command;

use super::repository;

/// What a copy of the script prints. Its `PATH` has only the basic tools, and `stubs`, which are
/// names of programs and their shell code.
fn complaint(stubs: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let setup = r#"
        mkdir bin tests .ci && cp "$0/tests/run" tests && cp "$0/.ci/toolchain" .ci
        for tool in dirname sed sort; do ln -s "$(command -v $tool)" bin; done
        while [ $# != 0 ]; do printf '#!/bin/sh\n%s\n' "$2" >bin/$1; chmod +x bin/$1; shift 2; done
        PATH=$PWD/bin tests/run"#;
    let mut command = Command::new("sh");
    command.args(["-ec", setup]).arg(repository()).current_dir(folder.path());
    command.env_remove("LAVAPIPE_MANIFEST").env_remove("TINT_FOLDER").env_remove("SDL_FOLDER");
    for (name, code) in stubs {
        command.args([name, code]);
    }
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stdout, b"");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn everything_that_cannot_be_installed_is_in_one_message() {
    let message = complaint(&[]);
    let parts = [
        "cargo is missing",
        "no apt-get",
        "ninja-build",
        "spirv-val is missing",
        "lavapipe is missing",
        "Tint is missing",
        "SDL is missing",
        "npm package's tools are missing",
    ];
    for part in parts {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn nothing_is_installed_if_something_cannot_be() {
    let message = complaint(&[
        ("id", "echo 0"),
        ("cargo", "echo built"),
        ("apt-get", "echo installed"),
        ("spirv-val", "echo SPIRV-Tools v2023.1 unknown hash"),
    ]);
    assert!(message.contains("spirv-val is too old (2023.1)"), "{message}");
    assert!(!message.contains("Packages"), "{message}");
}

#[test]
fn a_user_without_sudo_gets_the_command_for_root() {
    let message = complaint(&[
        ("id", "echo 1000"),
        ("sudo", "exit 1"),
        ("apt-get", "echo installed"),
        ("spirv-val", "echo SPIRV-Tools 2026.10"),
    ]);
    assert!(message.contains("Run this as root: apt-get install gcc"), "{message}");
    assert!(!message.contains("spirv-val"), "{message}");
}

//! The command on files as people save and name them.
#![cfg(feature = "cli")]

use std::process::Stdio;

use crate::command::Folder;

/// A file of each kind that chamfer reads. Each has a comment, and a line after it that counts.
const FILES: [(&str, &str); 7] = [
    ("words", "# note\n--out-dir out\n-DONE=1.0\n"),
    (
        "chamfer.toml",
        "format = 1 # note\n[options]\nlimits = 'limits'\nprofiles = 'profiles'\ntarget = 'glsl'\n",
    ),
    ("limits", "MaxDrawBuffers 2 # note\nMaxVertexAttribs 9\n"),
    ("profiles", "format 1\n# note\nfix it is slow\nrules rules\n"),
    ("rules", "// note\npow($x, 2.0) => $x * $x;\n"),
    (
        "b.vert",
        "#version 450\n// note\n#include \"part.h\"\n\
         void main() { gl_Position.x = pow(x, 2.0) + SUM; }\n",
    ),
    ("part.h", "in float x; // note\n#define SUM \\\n  (ONE + gl_MaxVertexAttribs)\n"),
];

#[test]
fn every_kind_of_file_may_be_saved_in_any_way() {
    let variants: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.trim_end().into(),
        |text| format!("{text}\0").into(),
        |text| Vec::from_iter(text.split("note").map(str::as_bytes)).join(&b"caf\xe9"[..]),
        |text| Vec::from_iter(text.split("note").map(str::as_bytes)).join(&b"\x89\xc2\x94\x5c"[..]),
    ];
    let built = |variant: fn(&str) -> Vec<u8>| {
        let folder = Folder::with(&[]);
        for (name, text) in FILES {
            folder.write(name, variant(text));
        }
        folder.succeeds("build . @words");
        let names = folder.list("out/objects");
        Vec::from_iter(names.iter().map(|name| folder.read(&format!("out/objects/{name}"))))
    };
    let clean = built(|text| text.into());
    assert!(clean.iter().any(|text| text.contains("x * x + 10.0")), "{clean:?}");
    for variant in variants {
        assert_eq!(built(variant), clean);
    }
}

#[test]
fn utf_16_is_named_as_the_cause() {
    for (name, text) in FILES {
        let folder = Folder::with(&FILES);
        folder.write(
            name,
            Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes)),
        );
        let errors = folder.pipe("build . @words --diagnostics lines", "").stderr;
        assert!(errors.contains(&format!("{name}:1:1: error: this file is in UTF-16")), "{errors}");
    }
}

#[test]
fn names_may_have_capitals_spaces_and_accents() {
    let folder = Folder::with(&[
        ("l'été 1/MÊME.VERT", "#version 450\n#include \"à part.h\""),
        ("l'été 1/à part.h", "void main() {}"),
        ("source", "\"l'été 1/MÊME.VERT\""),
        ("folder", "\"l'été 1\""),
    ]);
    // glslc keeps only a suffix in lower case in the name of the module.
    assert_eq!(
        folder.succeeds("glslc -M @source"),
        "MÊME.spv: l'été\\ 1/MÊME.VERT l'été\\ 1/à\\ part.h\n"
    );
    folder.succeeds("translate @source --target glsl --out-dir one");
    folder.succeeds("build @folder --target glsl --out-dir all");
    assert_eq!(folder.read("one/MÊME.VERT.glsl"), folder.read("all/MÊME.VERT.glsl"));
}

#[cfg(unix)]
#[test]
fn a_name_adds_nothing_to_a_depfile() {
    let folder = Folder::with(&[]);
    let rule_for = |name: &str| {
        folder.write(name, "#version 450\nvoid main() {}");
        let output =
            folder.command("glslc -M -MT goal -fshader-stage=vert").arg(name).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    };
    for name in ["a\n\techo", "a;echo", "SHELL=a", "a/b!=echo", "a|b", "a\\ b"] {
        assert_eq!(rule_for(name), None, "{name}");
    }
    assert_eq!(
        rule_for("jobs/os=linux/$(a) #b:c").unwrap(),
        "goal: jobs/os=linux/$$(a)\\ \\#b\\:c\n"
    );
}

#[cfg(unix)]
#[test]
fn nothing_steers_the_terminal() {
    const STEERS: &str = "\x1b[2J\u{9b}2J\u{202e}\r";
    let name = format!("{STEERS}.vert");
    let text = STEERS.trim_end();
    let folder =
        Folder::with(&[(&name, &format!("#error {text}")), ("chamfer.toml", "format = 1")]);
    let missing = format!("gone{name}");
    let option = format!("--{name}");
    for (line, word) in [
        ("check", &*name),
        ("check", &missing),
        ("check", &option),
        ("build --out-dir out --target essl", "."),
    ] {
        let output = folder
            .command(line)
            .args([word, "--diagnostics=lines"])
            .env("CLICOLOR_FORCE", "1")
            .output();
        let errors = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(
            errors.contains("error") && !errors.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']),
            "{errors:?}"
        );
    }
}

#[test]
fn a_pragma_stays_on_its_line() {
    let folder = Folder::with(&[("b.vert", "#version 450\n#pragma a \\ \nvoid main() {}")]);
    assert_eq!(folder.succeeds("glslc -E b.vert"), "#version 450\n#pragma a\nvoid main() {}\n");
    assert!(!folder.succeeds("translate b.vert --target glsl").contains('\\'));
}

#[test]
fn a_closed_pipe_changes_no_status() {
    let folder = Folder::with(&[("b.vert", "nothing")]);
    let lines = [
        ("translate a.vert --target glsl --timings", 0),
        ("--help", 0),
        ("build . --target essl --out-dir out", 1),
    ];
    for (line, status) in lines {
        let closed = || Stdio::from(std::io::pipe().unwrap().1);
        assert_eq!(
            folder.command(line).stdout(closed()).stderr(closed()).status().unwrap().code(),
            Some(status)
        );
    }
}

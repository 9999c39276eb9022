//! The command destroys no file of the user's, and reads none that it should not.
#![cfg(feature = "cli")]

use crate::build::{BUILD, counts, project};
use crate::command::Folder;

const MINE: &str = "the user's own";
const IN_THE_WAY: &str = "did not write is in the way";
const PLAIN: &str = "#version 450\nvoid main() {}";

#[test]
fn a_build_removes_only_its_own_objects() {
    let folder = project();
    let foreign = [
        "out/objects/0123456789abcdef0123456789abcdef.spv",
        "out/.staging/notes",
        "out/.lock",
        "out/notes",
    ];
    for name in foreign {
        folder.write(name, MINE);
    }
    folder.succeeds(BUILD);
    let before = folder.list("out/objects");
    let own = before.iter().find(|name| name.ends_with(".json")).unwrap();
    let copy = format!("out/objects/{}", own.replace(".json", ".bak"));
    folder.write(&copy, MINE);
    folder.write("src/lit.frag", PLAIN);
    folder.succeeds(BUILD);
    assert!(!folder.list("out/objects").contains(own));
    for name in foreign.into_iter().chain([&*copy]) {
        assert_eq!(folder.read(name), MINE, "{name}");
    }
}

#[test]
fn a_build_replaces_only_its_own_files() {
    let line = "build . --target glsl --reflect --out-dir out";
    for name in [
        "out/index.jsonl",
        "out/a.frag.glsl",
        "out/a.vert.json",
        "out/.chamfer",
        "out/.chamfer/written",
    ] {
        let folder = Folder::with(&[(name, MINE)]);
        folder.fails(line, 2, IN_THE_WAY);
        folder.fails(line, 2, IN_THE_WAY);
        assert_eq!(folder.read(name), MINE);
    }
    let folder = Folder::with(&[("out/index.jsonl", "{\"format\":1}\n{\"title\":\"mine\"}\n")]);
    folder.fails(line, 2, IN_THE_WAY);
}

#[test]
fn an_output_that_the_index_has_forgotten_stays_chamfers_until_it_is_edited() {
    let folder = Folder::with(&[("src/b.vert", PLAIN)]);
    let glsl = "build src --out-dir out --target glsl";
    let spirv = "build src --out-dir out --target spirv";
    folder.succeeds(glsl);
    folder.succeeds(spirv);
    folder.write("src/b.vert", "#version 450\nvoid main() { gl_PointSize = 2.0; }");
    folder.succeeds(glsl);
    std::fs::remove_file(folder.path("out/index.jsonl")).unwrap();
    folder.write("src/b.vert", PLAIN);
    folder.succeeds(glsl);
    folder.write("out/b.vert.spv", MINE);
    folder.fails(spirv, 2, IN_THE_WAY);
    assert_eq!(folder.read("out/b.vert.spv"), MINE);
}

#[test]
fn a_folder_with_only_an_index_is_still_incremental_and_cleaned() {
    let folder = project();
    folder.succeeds(BUILD);
    std::fs::remove_dir_all(folder.path("out/.chamfer")).unwrap();
    folder.write("src/lib/fog.h", "#define DENSITY 4");
    assert_eq!(counts(&folder, BUILD), [6, 6, 0]);
    folder.succeeds("build src --out-dir clean");
    assert_eq!(folder.list("out/objects"), folder.list("clean/objects"));
}

#[test]
fn a_damaged_object_is_repaired() {
    let folder = project();
    folder.succeeds(BUILD);
    let name = folder.list("out/objects").into_iter().find(|name| name.ends_with(".glsl")).unwrap();
    let name = format!("out/objects/{name}");
    let whole = folder.read(&name);
    for damaged in [&whole[..10], &whole.replace("main", "niam")] {
        folder.write(&name, damaged);
        folder.succeeds(BUILD);
        assert_eq!(folder.read(&name), whole);
    }
}

/// A file of each kind that the command reads.
const INPUTS: [(&str, &str); 8] = [
    ("src/b.vert", "#version 450\n#include \"part.h\""),
    ("src/part.h", "void main() {}"),
    ("words", "-DONE"),
    ("limits", "MaxDrawBuffers 2"),
    ("rules", "pow($x, 2.0) => $x * $x;"),
    ("profiles", "format 1\nfix it is slow\nrules more"),
    ("more", "pow($x, 1.0) => $x;"),
    ("src/chamfer.toml", "format = 1"),
];

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::with(&INPUTS);
    let options = "@words --target spirv --limits limits --rules rules --profiles profiles";
    // Each has its status of failure, and how many of the inputs it reads.
    let commands = [
        (format!("build src --out-dir out {options} --depfile"), 2, 8),
        (format!("translate src/b.vert {options} -o"), 2, 7),
        (format!("translate src/b.vert {options} -o new --depfile"), 2, 7),
        ("glslc src/b.vert @words -o".into(), 1, 3),
        ("glslc src/b.vert @words -E -o".into(), 1, 3),
        ("glslc src/b.vert @words -MD -o new -MF".into(), 1, 3),
    ];
    for (line, status, count) in commands {
        for (name, text) in &INPUTS[..count] {
            folder.fails(&format!("{line} src/../{name}"), status, "would overwrite the input");
            assert_eq!(folder.read(name), *text);
        }
    }
    assert!(!folder.path("new").exists());
}

#[test]
fn no_name_that_chamfer_chooses_replaces_an_input() {
    let folder = Folder::with(&[
        ("reflection.json", "MaxDrawBuffers 2"),
        ("a.vert.glsl", PLAIN),
        ("b.vert", PLAIN),
    ]);
    folder.fails(
        "translate a.vert --target essl --limits reflection.json --out-dir .",
        2,
        "overwrite the input",
    );
    folder.write("c.vert", "#version 450\n#include \"b.vert.spv\"");
    folder.write("b.vert.spv", "void main() {}");
    folder.fails("glslc -c b.vert c.vert", 1, "overwrite the input");
    assert_eq!(folder.read("b.vert.spv"), "void main() {}");

    let line = "build src --target glsl --out-dir out";
    folder.write("src/b.vert", PLAIN);
    folder.succeeds(line);
    folder.write("out/b.vert.glsl", "void main() {}");
    folder.write("src/b.vert", "#version 450\n#include \"../out/b.vert.glsl\"");
    folder.fails(line, 2, "overwrite the input");
    assert_eq!(folder.read("out/b.vert.glsl"), "void main() {}");
}

#[test]
fn two_outputs_do_not_name_one_file() {
    const TWICE: &str = "two outputs would go to one file";
    let folder = Folder::with(&[("one/b.vert", PLAIN), ("two/b.vert", PLAIN)]);
    folder.fails("translate a.vert --target glsl -o new --depfile one/../new", 2, TWICE);
    folder.fails(
        "translate a.vert --target glsl --out-dir all --depfile all/reflection.json",
        2,
        TWICE,
    );
    folder.fails("glslc one/b.vert -o new -MD -MF new", 1, TWICE);
    folder.fails("glslc -c one/b.vert two/b.vert", 1, TWICE);
    for name in ["index.jsonl", "b.vert.spv", ".lock", ".chamfer/written"] {
        folder.fails(
            &format!("build one --target spirv --out-dir out --depfile out/{name}"),
            2,
            TWICE,
        );
    }
    folder.succeeds("translate a.vert --target glsl -o - --depfile -");
}

#[test]
fn earlier_output_is_not_read_as_source() {
    let folder = Folder::with(&[("deep/b.vert", PLAIN), ("own/c.vert.glsl", PLAIN)]);
    folder.succeeds("build . --target glsl --reflect --out-dir first");
    folder.succeeds("build deep --target glsl --out-dir own");
    folder.succeeds("build deep --target glsl --out-dir .");
    folder.succeeds("translate a.vert a.frag --target essl --out-dir second");
    folder.succeeds("glslc -c -MD -MF b.vert.d deep/b.vert");
    assert_eq!(counts(&folder, "build . --target glsl --out-dir third"), [4, 0, 0]);
    assert_eq!(folder.list("third/own"), ["c.vert.glsl.glsl"]);
}

#[cfg(unix)]
mod unix {
    use std::ffi::OsStr;
    use std::fs::{self, File, Permissions};
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    use super::*;
    use crate::watching::Running;

    fn make_fifo(folder: &Folder, name: &str) {
        assert!(Command::new("mkfifo").arg(folder.path(name)).status().unwrap().success());
    }

    #[test]
    fn a_link_does_not_hide_an_input() {
        let folder = Folder::with(&[("b.vert", PLAIN)]);
        symlink("b.vert", folder.path("soft")).unwrap();
        symlink(".", folder.path("here")).unwrap();
        fs::hard_link(folder.path("b.vert"), folder.path("hard")).unwrap();
        for name in ["soft", "here/b.vert", "hard"] {
            folder.fails(
                &format!("translate b.vert --target spirv -o {name}"),
                2,
                "overwrite the input b.vert",
            );
        }
        let mut command = folder.command("translate - --stage vert --target spirv -o b.vert");
        let output = command.stdin(File::open(folder.path("b.vert")).unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_eq!(folder.read("b.vert"), PLAIN);
    }

    #[test]
    fn a_descriptor_is_appended_to() {
        let folder = Folder::with(&[]);
        let text = folder.succeeds("translate a.vert --target glsl");
        symlink("/dev/stdout", folder.path("link")).unwrap();
        let mut cases =
            vec!["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/1 >>", "/dev/fd/7 7>>", "link >>"];
        if cfg!(target_os = "linux") {
            cases.push("/proc/self/fd/1 >>");
        }
        let run = |script: &str| {
            let mut shell = Command::new("sh");
            shell.args(["-c", script, env!("CARGO_BIN_EXE_chamfer")]).current_dir(folder.path(""));
            assert!(shell.status().unwrap().success(), "{script}");
        };
        for case in cases {
            folder.write("log", "before\n");
            run(&format!("\"$0\" translate a.vert --target glsl -o {case} log"));
            assert_eq!(folder.read("log"), format!("before\n{text}"), "{case}");
        }
        let translate = "\"$0\" translate a.vert --target glsl -o /dev/stdout";
        run(&format!("{{ echo before; {translate}; echo after; }} > log"));
        assert_eq!(folder.read("log"), format!("before\n{text}after\n"));
    }

    #[test]
    fn links_pipes_and_permissions_outlive_a_write() {
        let folder = Folder::with(&[("secret", "")]);
        let text = folder.succeeds("translate a.vert --target glsl");
        fs::set_permissions(folder.path("secret"), Permissions::from_mode(0o600)).unwrap();
        for (link, file) in [("link", "secret"), ("dangling", "new")] {
            symlink(file, folder.path(link)).unwrap();
            folder.succeeds(&format!("translate a.vert --target glsl -o {link}"));
            assert!(folder.path(link).is_symlink());
            assert_eq!(folder.read(file), text);
        }
        assert_eq!(folder.path("secret").metadata().unwrap().permissions().mode() & 0o777, 0o600);
        symlink("loop", folder.path("loop")).unwrap();
        folder.fails("translate a.vert --target glsl -o loop", 2, "cannot write loop");

        make_fifo(&folder, "pipe");
        let _writer = Running::start(&folder, "translate a.vert --target glsl -o pipe");
        assert_eq!(folder.read("pipe"), text);
        assert!(folder.path("pipe").metadata().unwrap().file_type().is_fifo());
    }

    #[test]
    fn a_build_leaves_a_link_among_its_outputs() {
        let folder = Folder::with(&[("out/mine", MINE)]);
        symlink("mine", folder.path("out/a.vert.glsl")).unwrap();
        folder.fails("build . --target glsl --out-dir out", 2, IN_THE_WAY);
        assert_eq!(folder.read("out/a.vert.glsl"), MINE);
    }

    #[test]
    fn a_fifo_does_not_hang_a_build() {
        for (name, message) in [
            ("src/b.frag", "not a regular file"),
            ("src/part.h", "cannot include"),
            ("src/chamfer.toml", "not a regular file"),
            ("rules", "not a regular file"),
            ("more", "not a regular file"),
            ("out/index.jsonl", IN_THE_WAY),
            ("out/.lock", IN_THE_WAY),
            ("out/b.vert.spv", IN_THE_WAY),
        ] {
            let folder = Folder::with(&INPUTS[..7]);
            let line = "build src --target spirv --out-dir out --rules rules --profiles profiles";
            folder.succeeds(line);
            let _ = fs::remove_file(folder.path(name));
            make_fifo(&folder, name);
            assert!(Running::start(&folder, line).prints(message), "{name}");
        }
    }

    /// macOS has no such names.
    #[cfg(target_os = "linux")]
    #[test]
    fn names_that_are_not_unicode_have_an_output_each() {
        let folder = Folder::with(&[("src/b.vert", PLAIN)]);
        for name in [b"\xe8.vert", b"\xe9.vert"] {
            fs::write(folder.path("src").join(OsStr::from_bytes(name)), PLAIN).unwrap();
        }
        let line = "build src --target spirv --out-dir out";
        assert_eq!(counts(&folder, line), [3, 0, 0]);
        assert_eq!(folder.list("out")[..2], ["%E8.vert.spv", "%E9.vert.spv"]);
        assert_eq!(counts(&folder, line), [0, 3, 0]);
        folder.write("src/%E9.vert", PLAIN);
        folder.fails(line, 2, "would share one output");
    }
}

//! The command, run as a process in a folder of its own.
#![cfg(feature = "cli")]

use std::io::Write;
use std::process::{Command, Stdio};

use crate::spirv::Module;

const VERTEX: &str = "attribute vec4 position; varying vec2 at;
    void main() { at = position.xy; gl_Position = position; }";
const FRAGMENT: &str =
    "precision mediump float; varying vec2 at; void main() { gl_FragColor = at.xyxy; }";

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A folder with `a.vert`, `a.frag` and `files`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("a.vert", VERTEX);
        folder.write("a.frag", FRAGMENT);
        for (name, text) in files {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    /// The command with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_chamfer"));
        command
            .args(line.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The SPIR-V in the file `name`.
    pub fn module(&self, name: &str) -> Module {
        let bytes = std::fs::read(self.path(name)).unwrap();
        let (words, _) = bytes.as_chunks();
        Module(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }

    /// The command under the name of another `tool`, to run in this folder.
    pub fn command_named(&self, tool: &str) -> Command {
        let copy = self.path(&format!("{tool}{}", std::env::consts::EXE_SUFFIX));
        #[cfg(unix)]
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_chamfer"), &copy).unwrap();
        #[cfg(not(unix))]
        std::fs::copy(env!("CARGO_BIN_EXE_chamfer"), &copy).unwrap();
        let mut command = Command::new(copy);
        command.current_dir(self.0.path());
        command
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        let entries = self.0.path().join(name).read_dir().unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// Runs the command with the words of `line`, and `input` on its standard input.
    pub fn pipe(&self, line: &str, input: &str) -> Run {
        let mut command = self.command(line);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        Run {
            status: output.status.code().expect("no signal ends it"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// The standard output of a run that succeeds.
    #[track_caller]
    pub fn succeeds(&self, line: &str) -> String {
        let run = self.pipe(line, "");
        assert_eq!(run.status, 0, "{line}: {}", run.stderr);
        run.stdout
    }

    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, message: &str) {
        let run = self.pipe(line, "");
        assert!(
            run.status == status && run.stderr.contains(message),
            "{line}: exit {}: {}",
            run.status,
            run.stderr
        );
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn one_shader_goes_to_standard_output_or_to_a_file() {
    let folder = Folder::with(&[("b.frag.glsl", FRAGMENT), ("b.fs", FRAGMENT)]);
    let text = folder.succeeds("translate a.frag --target glsl --target-version 330");
    assert!(text.starts_with("#version 330"), "{text}");
    assert_eq!(
        folder.pipe("translate - --stage frag --target glsl --target-version 330", FRAGMENT).stdout,
        text
    );
    for name in ["b.frag.glsl", "b.fs"] {
        assert_eq!(
            folder.succeeds(&format!("translate {name} --target glsl --target-version 330 -o out")),
            ""
        );
        assert_eq!(folder.read("out"), text);
    }
}

#[test]
fn a_program_goes_to_a_folder_with_its_reflection() {
    let folder = Folder::with(&[]);
    folder.succeeds("translate a.frag a.vert --spec webgl1 --target essl --out-dir new/out");
    assert_eq!(folder.list("new/out"), ["a.frag.essl", "a.vert.essl", "reflection.json"]);
    assert!(folder.read("new/out/a.vert.essl").contains("_uposition"));
    assert_eq!(
        folder.read("new/out/reflection.json"),
        folder.succeeds("reflect a.vert a.frag --spec webgl1")
    );
}

#[test]
fn a_failed_run_leaves_earlier_output() {
    let folder =
        Folder::with(&[("out/a.vert.essl", "earlier"), ("out/a.frag.essl/in-the-way", "")]);
    folder.fails("translate a.vert a.frag --target essl --out-dir out", 2, "cannot write");
    folder.write("a.frag", "void main() { nothing; }");
    folder.fails("translate a.vert a.frag --target essl --out-dir out", 1, "`nothing`");
    assert_eq!(folder.list("out"), ["a.frag.essl", "a.vert.essl"]);
    assert_eq!(folder.read("out/a.vert.essl"), "earlier");
}

#[test]
fn a_wrong_call_is_status_2() {
    let folder = Folder::with(&[("a.txt", "")]);
    folder.fails("check missing.vert", 2, "cannot read missing.vert");
    folder.fails("check a.txt", 2, "`--stage`");
    folder.fails("check a.vert --extension WEBGL_nothing", 2, "no such extension");
    folder.fails("translate a.vert", 2, "--target");
    folder.fails("translate a.vert a.frag --target essl", 2, "`--out-dir`");
    folder.fails("translate a.vert --target essl --enable nothing", 2, "`nothing`");
    folder.fails("translate a.vert --target essl --target-version 123", 2, "1.23");
}

#[test]
fn diagnostics_name_the_file_or_make_an_info_log() {
    let folder = Folder::with(&[("b.frag", "\nvoid main() { nothing; }")]);
    folder.fails("check b.frag", 1, "┌─ b.frag:2:15");
    folder.fails("check b.frag --diagnostics info-log", 1, "ERROR: 0:2: ");
    folder.write("b.frag", b"// \xe9t\xe9\nvoid main() {}");
    folder.succeeds("check b.frag");
}

#[test]
fn macros_and_includes() {
    let main = "#version 450\n#include \"near.h\"\n#include <far.h>\n#include \"../lib/far.h\"\n\
        void main() { gl_Position = vec4(NEAR, far, ONE, TWO); }";
    let far = "#pragma once\nconst float far = 4.0;";
    let folder =
        Folder::with(&[("src/b.vert", main), ("src/near.h", "#define NEAR 3"), ("lib/far.h", far)]);
    let text = folder.succeeds("translate src/b.vert --target glsl -Ilib -DONE -D TWO=1+1");
    assert!(text.contains("vec4(3.0, 4.0, 1.0, 2.0)"), "{text}");
    folder.fails("check src/b.vert -DONE -DTWO", 1, "cannot include `far.h`");
    folder.fails("check src/b.vert -DONE -DTWO -Ilib --harden", 1, "cannot include `near.h`");
    folder.succeeds("check src/b.vert -DONE -DTWO -Ilib -Isrc --harden");
}

#[test]
fn limits_and_extensions() {
    let shader =
        "#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragData[3] = vec4(1); }";
    let folder = Folder::with(&[
        ("b.frag", shader),
        ("small", "# A phone\nMaxDrawBuffers 2\n"),
        ("bad", "\nMaxFun = 1"),
    ]);
    folder.fails("check b.frag --spec webgl1", 1, "GL_EXT_draw_buffers");
    folder.succeeds("check b.frag --spec webgl1 --extension GL_EXT_draw_buffers");
    folder.fails(
        "check b.frag --spec webgl1 --extension GL_EXT_draw_buffers --limits small",
        1,
        "b.frag:2",
    );
    folder.fails(
        "check b.frag --limits bad --diagnostics lines",
        2,
        "bad:2:1: error: there is no limit \"MaxFun\"",
    );
}

#[test]
fn the_tree_and_the_passes_are_listed() {
    let folder = Folder::with(&[]);
    assert!(folder.succeeds("dump tree a.vert").starts_with("vertex shader, ESSL 1.00\n"));
    let state = |line| {
        let listing = folder.succeeds(line);
        let row = listing.lines().find_map(|row| row.strip_prefix("clamp-indices ")).unwrap();
        row.split_whitespace().next().unwrap().to_owned()
    };
    assert_eq!(state("passes"), "off");
    assert_eq!(state("passes --harden"), "on");
    assert_eq!(state("passes --harden --disable clamp-indices"), "off");
}

#[test]
fn every_example_translates() {
    let folder = Folder::with(&[]);
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders/examples");
    for spec in examples.read_dir().unwrap().map(Result::unwrap) {
        for example in spec.path().read_dir().unwrap().map(Result::unwrap) {
            let spec = spec.file_name().into_string().unwrap();
            let name = example.file_name().into_string().unwrap();
            folder.write(&name, std::fs::read(example.path()).unwrap());
            let verb =
                if spec == "vulkan" { "reflect" } else { "translate --target glsl --verify" };
            assert_ne!(folder.succeeds(&format!("{verb} {name} --spec {spec}")), "");
        }
    }
}

#[test]
fn completions_know_the_options_of_subcommands() {
    assert!(Folder::with(&[]).succeeds("completions bash").contains("--target-version"));
}

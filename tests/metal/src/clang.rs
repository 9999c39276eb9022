//! Runs clang on a source, against the stand-in library.
//!
//! The library is precompiled once for each version, into a folder beside the running program.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use tempfile::{NamedTempFile, TempPath};

use crate::rewrite::{Concession, rewrite};
use crate::syntax::{Source, complaint};
use crate::{Complaint, Result, Version};

macro_rules! files {
    ($($path:literal)*) => { &[$(($path, include_str!(concat!("../", $path)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "include/arrays.h" "include/atomics.h" "include/entry.h" "include/geometry.h"
    "include/groups.h" "include/integers.h" "include/language.h" "include/math.h"
    "include/matrices.h" "include/meshes.h" "include/metal_stdlib" "include/packing.h"
    "include/rays.h" "include/samplers.h" "include/textures.h" "include/vectors.h"
    "runtime/interface.h" "runtime/invocations.cpp" "runtime/main.cpp" "runtime/resources.cpp"
    "runtime/runtime.h" "runtime/sampling.cpp"
};

/// The headers that a source may include. The precompiled library already holds what they declare.
const HEADERS: &str = "metal_stdlib metal_atomic metal_common metal_compute metal_geometric \
    metal_graphics metal_integer metal_math metal_matrix metal_mesh metal_pack metal_raytracing \
    metal_relational metal_simdgroup metal_texture simd/simd.h";

/// As in Metal, there is no `double`, `1.0` is a `float`, and `char` is signed. The frame pointers
/// are for the runtime, and variables start with a pattern so that a missing initialiser shows.
const DIALECT: &str = "-cl-std=clc++2021 -cl-no-stdinc -nostdinc -cl-single-precision-constant \
    -Xclang -cl-ext=-cl_khr_fp64,-__opencl_c_fp64 -fsigned-char -fdeclspec \
    -flax-vector-conversions=none -ffp-contract=off -fbracket-depth=2048 \
    -O0 -fPIC -fno-omit-frame-pointer -ftrivial-auto-var-init=pattern -fno-threadsafe-statics \
    -w -ferror-limit=3 -fno-caret-diagnostics -fno-show-column -fshow-overloads=best";

/// The name that diagnostics give the source.
const SOURCE_NAME: &str = "source";

static CLANG: LazyLock<String> = LazyLock::new(|| env::var("CLANG").unwrap_or("clang-19".into()));

/// The folder that holds the library, and what is made of it.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    (FILES, HEADERS, DIALECT, run(Command::new(&*CLANG).arg("--version"))).hash(&mut hasher);
    let program = env::current_exe().expect("the program has a path");
    let home = program.with_file_name(format!("metal-judge-{:016x}", hasher.finish()));
    make_once(&home, |folder| {
        let empty = HEADERS.split(' ').map(|name| (folder.join("public").join(name), ""));
        for (path, text) in FILES.iter().map(|&(path, text)| (folder.join(path), text)).chain(empty)
        {
            fs::create_dir_all(path.parent().unwrap()).expect("the folder can be made");
            fs::write(path, text).expect("the library can be written");
        }
    });
    home
});

/// Makes a file or folder unless it exists. Other processes never see it half made.
fn make_once(path: &Path, make: impl FnOnce(&Path)) {
    static MAKING: Mutex<()> = Mutex::new(());
    let _guard = MAKING.lock();
    if !path.exists() {
        let scratch = tempfile::tempdir_in(path.parent().unwrap()).expect("the folder is writable");
        let made = scratch.path().join("made");
        make(&made);
        let moved = fs::rename(made, path);
        assert!(path.exists(), "cannot make {}: {moved:?}", path.display());
    }
}

/// What a command printed, as an error if it failed.
fn run(command: &mut Command) -> std::result::Result<String, String> {
    let output = command.output().unwrap_or_else(|error| {
        panic!("cannot run {}: {error}. Install it, or name another in CLANG", *CLANG)
    });
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

fn metal_compiler(version: Version) -> Command {
    let mut command = Command::new(&*CLANG);
    command.args(DIALECT.split_whitespace()).args(["-x", "clcpp"]);
    command.arg(format!("-D__METAL_VERSION__={}", version as u32));
    command
}

fn precompiled_library(version: Version) -> PathBuf {
    let path = HOME.join(format!("{version}.pch"));
    let library = HOME.join("include/metal_stdlib");
    make_once(&path, |made| {
        let mut command = metal_compiler(version);
        command.args(["-c", "-Xclang", "-emit-pch", "-fpch-instantiate-templates"]);
        if let Err(log) = run(command.arg(library).arg("-o").arg(made)) {
            panic!("the library does not compile:\n{log}");
        }
    });
    path
}

pub fn check(source: &Source, version: Version) -> Result<()> {
    run_on(source, version, &["-fsyntax-only".as_ref()])
}

/// Makes a shared library.
pub fn compile(source: &Source, version: Version) -> Result<TempPath> {
    let library = NamedTempFile::new().expect("a temporary file can be made").into_temp_path();
    let flags = ["-shared", "-nostdlib", "-lgcc", "-o"].map(OsStr::new);
    run_on(source, version, &[&flags[..], &[library.as_os_str()]].concat())?;
    Ok(library)
}

/// The program that loads such a library.
pub fn runtime() -> PathBuf {
    let path = HOME.join("run");
    make_once(&path, |made| {
        let sources = FILES.iter().map(|(path, _)| path).filter(|path| path.ends_with(".cpp"));
        let mut command = Command::new(&*CLANG);
        command.args(["--driver-mode=g++", "-std=c++20", "-fno-omit-frame-pointer", "-rdynamic"]);
        command.args(sources.map(|path| HOME.join(path))).args(["-ldl", "-o"]);
        if let Err(log) = run(command.arg(made)) {
            panic!("the runtime does not compile:\n{log}");
        }
    });
    path
}

fn run_on(source: &Source, version: Version, flags: &[&OsStr]) -> Result<()> {
    let attempt = |concessions: &[Concession]| {
        let text = format!("#line 1 \"{SOURCE_NAME}\"\n{}\n", rewrite(source, concessions));
        let file = NamedTempFile::new().expect("a temporary file can be made");
        fs::write(&file, text).expect("a temporary file can be written");
        let mut command = metal_compiler(version);
        command.arg("-include-pch").arg(precompiled_library(version));
        run(command.arg("-I").arg(HOME.join("public")).arg(file.path()).args(flags))
    };
    let mut concessions = Vec::new();
    while let Err(log) = attempt(&concessions) {
        match Concession::cited_in(&log).find(|cited| !concessions.contains(cited)) {
            Some(concession) => concessions.push(concession),
            None => return Err(explain(source, &log)),
        }
    }
    Ok(())
}

/// clang's first errors, in Metal's words and with the lines of the source.
fn explain(source: &Source, log: &str) -> Complaint {
    const WORDS: [(&str, &str); 5] = [
        ("const __global", "constant"),
        ("__global", "threadgroup"),
        ("__local", "device"),
        ("__private", "thread"),
        ("__name_", ""),
    ];
    let log = WORDS.iter().fold(log.to_owned(), |log, (from, to)| log.replace(from, to));
    let log = log.replace(&format!("{}/", HOME.display()), "");
    let quote = |line: &str| {
        let place = line.strip_prefix(SOURCE_NAME)?.strip_prefix(':')?;
        let (number, message) = place.split_once(": error: ")?;
        Some(complaint(source.text, number.parse().ok()?, message).0)
    };
    let lines = log
        .lines()
        .filter(|line| !line.contains("note: expanded from"))
        .take(8)
        .map(|line| quote(line).unwrap_or_else(|| line.to_owned()));
    Complaint(Vec::from_iter(lines).join("\n"))
}

//! Turns the declarations in `shaders/builtins` into the tables of `src/tree/builtin`.
//!
//! `docs/contributing/builtins.md` describes their format.

mod build {
    pub mod declarations;
    pub mod families;
    pub mod spirv;
    pub mod syntax;
    pub mod tables;
    pub mod types;
}
#[path = "src/tree/builtin/hash.rs"]
mod hash;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use build::declarations::Language;

/// The order matters: a family must be defined before it is used, and the words that come first are
/// the quickest to look up.
const FILES: [&str; 19] = [
    "words",
    "families",
    "math",
    "texture",
    "variables",
    "memory",
    "invocation",
    "limits",
    "compatibility",
    "gpu_shader4",
    "memory_model",
    "mesh",
    "ray",
    "ray_nv",
    "small_floats",
    "cooperative",
    "extensions",
    "vendors",
    "mobile",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders/builtins");
    let mut language = Language::new();
    for file in FILES {
        let path = format!("shaders/builtins/{file}.glsl");
        let source = fs::read_to_string(&path)?;
        language.read(&source).map_err(|error| format!("{path}:{error}"))?;
    }
    let output = Path::new(&env::var("OUT_DIR")?).join("builtins.rs");
    fs::write(output, build::tables::write(&language))?;
    Ok(())
}

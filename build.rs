//! Turns the declarations in `shaders/builtins` into the tables of `src/tree/builtin`.
//!
//! `docs/contributing/builtins.md` describes their format.

mod build {
    pub mod declarations;
    pub mod families;
    pub mod tables;
    pub mod types;
}
#[path = "src/tree/builtin/hash.rs"]
mod hash;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use build::declarations::Language;

/// Families are used after their definition, and words that come first are found fastest.
const FILES: [&str; 10] = [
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
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders/builtins");
    let mut language = Language::new();
    for file in FILES {
        let path = format!("shaders/builtins/{file}.glsl");
        language.read(&fs::read_to_string(&path)?).map_err(|fault| format!("{path}:{fault}"))?;
    }
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("builtins.rs"),
        build::tables::write(&language),
    )?;
    Ok(())
}

//! The manual: its links lead somewhere, and its examples show what really happens.

#[cfg(all(feature = "cli", feature = "naga"))]
mod examples;
mod links;
#[cfg(target_os = "linux")]
mod test_script;

use std::path::{Path, PathBuf};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The name and contents of each text file under `root`, except Git's and build products.
fn text_files(root: &Path) -> Vec<(PathBuf, String)> {
    let walk = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| !is_generated(entry.path())) {
        let path = entry.unwrap().into_path();
        if let Ok(text) = std::fs::read_to_string(&path) {
            files.push((path, text));
        }
    }
    files
}

fn is_generated(path: &Path) -> bool {
    let is_beside_manifest = path.with_file_name("Cargo.toml").exists();
    let elsewhere = [".git", "js/node_modules", "js/lib", "js/dist"];
    elsewhere.iter().any(|it| path.ends_with(it))
        || (path.ends_with("target") && is_beside_manifest)
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

//! Imports point one way, as `docs/contributing/architecture.md` draws it.

use std::path::{Path, PathBuf};

/// Each part, with those that it may import directly. It may import what they may, too.
const LAYERS: &[(&str, &[&str])] = &[
    ("diagnostic", &[]),
    ("dialect", &["diagnostic"]),
    ("tree", &["dialect"]),
    ("front", &["tree"]),
    ("interface", &["tree"]),
    ("target", &["interface"]),
    ("back", &["target"]),
    ("tree_util", &["front", "back"]),
    ("analysis", &["tree_util"]),
    ("transforms", &["analysis"]),
    ("pipeline", &["transforms"]),
    ("testing", &["pipeline"]),
    ("browser", &["pipeline"]),
    ("rewrite", &["pipeline"]),
    ("run", &["pipeline"]),
    ("settings", &["pipeline"]),
    ("files", &["settings"]),
    ("build", &["files"]),
    ("cli", &["build", "rewrite", "run"]),
];

/// The groups of passes that others may run, lowest first.
const GROUPS: [&str; 3] = ["normalize", "retarget", "lowering"];

fn may_import(part: &str, other: &str) -> bool {
    let (_, below) = LAYERS
        .iter()
        .find(|(name, _)| *name == part)
        .unwrap_or_else(|| panic!("`{part}` has no layer"));
    part == other || below.iter().any(|lower| may_import(lower, other))
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

/// Each source file, by its module's path, with the word after each `prefix` in its code.
fn imports(prefix: &str) -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut found = Vec::new();
    for file in [root.join("src"), root.join("tree_util")].into_iter().flat_map(files) {
        let stem = file.strip_prefix(root).unwrap().with_extension("");
        let module = Vec::from_iter(
            stem.iter().map(|it| it.to_str().unwrap().to_owned()).skip_while(|it| it == "src"),
        );
        let text = std::fs::read_to_string(&file).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let words = line
                .split(prefix)
                .skip(1)
                .flat_map(|rest| rest.split(|it: char| !it.is_alphanumeric() && it != '_').next());
            found.extend(words.map(|word| (module.clone(), word.to_owned())));
        }
    }
    assert!(!found.is_empty());
    found
}

#[test]
fn a_part_imports_only_those_below_it() {
    for (module, word) in imports("crate::") {
        // The crate's root has the pipeline's types and the macros of `tree_util`.
        let other = match LAYERS.iter().find(|(name, _)| *name == word) {
            Some((name, _)) => name,
            None if module[0] == "tree_util" && !word.starts_with(char::is_uppercase) => {
                "tree_util"
            }
            None => "pipeline",
        };
        assert!(
            module[0] == "lib" || may_import(&module[0], other),
            "{module:?} imports crate::{word}"
        );
    }
}

#[test]
fn groups_of_passes_form_no_cycle() {
    let rank = |group: &str| GROUPS.iter().position(|it| *it == group).unwrap_or(GROUPS.len());
    for (module, group) in
        imports("crate::transforms::").iter().filter(|(module, _)| module[0] == "transforms")
    {
        assert!(
            module[1] == *group || rank(group) < rank(&module[1]),
            "{module:?} imports {group}"
        );
    }
}

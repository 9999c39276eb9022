//! The result of a build as Rust: a module for each program, with constants for its code and its
//! bindings.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::Path;

use super::index::Entry;
use crate::Reflection;
use crate::cli::{Failure, Result};

/// The first line of the file.
pub const HEADER: &str = "// Written by chamfer.\n";

/// A block with more leaves gets constants only for the members that it declares.
const MOST_LEAVES: usize = 1 << 18;

#[derive(Default)]
struct Module {
    children: BTreeMap<String, Module>,
    /// Each constant's name, its documentation, and what follows the colon.
    constants: Vec<(String, String, String)>,
}

/// The Rust for `entries`, whose files lie under `out`.
pub fn write(out: &Path, entries: Vec<Entry>) -> Result<String> {
    let mut root = Module::default();
    let has_one_target = entries.iter().all(|it| it.target == entries[0].target);
    for entry in &entries {
        let defines = entry.defines.iter().map(|(name, value)| match value {
            Some(value) => format!("{name}_{value}"),
            None => format!("no_{name}"),
        });
        let names = entry.program.split('/').map(String::from);
        let names = names.chain((!has_one_target).then(|| entry.target.clone())).chain(defines);
        names
            .fold(&mut root, |module, name| module.children.entry(name).or_default())
            .fill(out, entry)?;
    }
    let mut text = String::from(HEADER);
    root.print(0, &mut text);
    Ok(text)
}

impl Module {
    fn fill(&mut self, out: &Path, entry: &Entry) -> Result {
        let read = |name| {
            std::fs::read(out.join(name))
                .map_err(|it| Failure::cannot("read", &out.join(name), &it))
        };
        for (stage, name) in &entry.stages {
            let bytes = read(name)?;
            let value = if name.ends_with(".spv") {
                let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
                format!("&[u32] = &{:?}", Vec::from_iter(words))
            } else {
                format!("&str = {:?}", String::from_utf8_lossy(&bytes))
            };
            self.constants.push((stage.name().into(), format!("The {stage} shader."), value));
        }
        let Some(name) = &entry.reflection else { return Ok(()) };
        let reflection = serde_json::from_slice(&read(name)?)
            .map_err(|error| Failure::call(format!("{name}: {error}")))?;
        self.add_interface(&reflection);
        Ok(())
    }

    fn add_interface(&mut self, reflection: &Reflection) {
        for (stage, name) in &reflection.entry_points {
            let documentation = format!("The function at which the {stage} shader starts.");
            self.constants.push((
                format!("{stage}_entry_point"),
                documentation,
                format!("&str = {name:?}"),
            ));
        }
        for port in reflection.attributes.iter().chain(&reflection.outputs) {
            self.add(&port.name, [("location", port.location)]);
        }
        if let Some(block) = &reflection.default_block {
            self.add(
                "uniforms",
                [
                    ("group", Some(block.group)),
                    ("binding", Some(block.binding)),
                    ("size", Some(block.size)),
                ],
            );
        }
        for block in reflection.blocks() {
            self.add(
                &block.name,
                [("group", block.group), ("binding", block.binding), ("size", Some(block.size))],
            );
            if block.members.leaf_count() <= MOST_LEAVES {
                block
                    .members
                    .iter()
                    .for_each(|leaf| self.add(&leaf.name, [("offset", leaf.offset)]));
            } else {
                let fields = block.members.fields().iter().map(|field| &field.uniform);
                fields.for_each(|field| self.add(&field.name, [("offset", field.offset)]));
            }
        }
        for uniform in &reflection.uniforms {
            self.add(&uniform.name, [("offset", uniform.offset), ("location", uniform.location)]);
        }
        for resource in
            reflection.samplers.iter().chain(&reflection.images).chain(&reflection.atomic_counters)
        {
            let (group, binding) = resource.sampler.map(|slot| (slot.group, slot.binding)).unzip();
            self.add(&resource.name, [("group", resource.group), ("binding", resource.binding)]);
            self.add(&resource.name, [("sampler group", group), ("sampler binding", binding)]);
        }
        for constant in &reflection.specialization_constants {
            self.add(&constant.name, [("id", Some(constant.id))]);
        }
        let size = reflection.work_group_size.map(|size| format!("[u32; 3] = {size:?}"));
        self.constants
            .extend(size.map(|size| ("work_group_size".into(), "The `local_size`.".into(), size)));
    }

    fn add<const N: usize>(&mut self, name: &str, numbers: [(&str, Option<u32>); N]) {
        let name = name.strip_suffix("[0]").unwrap_or(name);
        for (what, number) in numbers.into_iter().filter_map(|(what, number)| Some((what, number?)))
        {
            self.constants.push((
                format!("{name}_{what}"),
                format!("The {what} of `{name}`."),
                format!("u32 = {number}"),
            ));
        }
    }

    fn print(&self, depth: usize, text: &mut String) {
        let indent = "    ".repeat(depth);
        let mut taken = HashSet::new();
        for (name, documentation, value) in &self.constants {
            let name = identifier(name, &mut taken).to_uppercase();
            let _ =
                writeln!(text, "{indent}/// {documentation}\n{indent}pub const {name}: {value};");
        }
        taken = ["crate", "self", "super"].map(String::from).into();
        for (name, child) in &self.children {
            let _ = writeln!(
                text,
                "{indent}/// `{}`.\n{indent}#[allow(dead_code, non_snake_case)]",
                name.escape_debug()
            );
            let _ = writeln!(text, "{indent}pub mod r#{} {{", identifier(name, &mut taken));
            child.print(depth + 1, text);
            let _ = writeln!(text, "{indent}}}");
        }
    }
}

/// `name` in snake case, with as many `_` after it as make it new.
fn identifier(name: &str, taken: &mut HashSet<String>) -> String {
    let mut spaced = String::new();
    for (before, letter) in [' '].into_iter().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    let mut identifier = Vec::from_iter(spaced.split_whitespace()).join("_");
    if !identifier.starts_with(|first: char| first.is_ascii_alphabetic()) {
        identifier.insert(0, 'n');
    }
    while !taken.insert(identifier.clone()) {
        identifier.push('_');
    }
    identifier
}

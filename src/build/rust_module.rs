//! The result of a build as Rust: a module for each program, with constants for its code and its
//! bindings.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashSet;

use super::index::Entry;
use crate::files::failure::{Failure, Result};
use crate::interface::{Block, Resource};
use crate::{Reflection, Stage};

/// The first line of the file.
pub const HEADER: &str = "// Written by chamfer.\n";

/// A block with more leaves gets constants only for the members that it declares.
const MOST_LEAVES: usize = 1 << 18;

#[derive(Default)]
struct Module {
    children: BTreeMap<String, Module>,
    constants: Vec<Constant>,
}

struct Constant {
    /// It is not an identifier yet.
    name: String,
    documentation: String,
    ty: &'static str,
    value: String,
}

/// The Rust for `entries`, whose files are under `out`.
pub fn text(out: &Path, entries: &[Entry]) -> Result<String> {
    let has_several_targets = entries.iter().any(|entry| entry.target != entries[0].target);
    let mut root = Module::default();
    for entry in entries {
        let mut module = &mut root;
        for name in module_path(entry, has_several_targets) {
            module = module.children.entry(name).or_default();
        }
        module.fill(out, entry)?;
    }
    let mut text = String::from(HEADER);
    root.print(0, &mut text);
    Ok(text)
}

fn module_path(entry: &Entry, has_several_targets: bool) -> Vec<String> {
    let mut names: Vec<String> = entry.program.split('/').map(String::from).collect();
    if has_several_targets {
        names.push(entry.target.clone());
    }
    for (name, value) in &entry.defines {
        names.push(match value {
            Some(value) => format!("{name}_{value}"),
            None => format!("no_{name}"),
        });
    }
    names
}

impl Module {
    fn fill(&mut self, out: &Path, entry: &Entry) -> Result {
        let read = |name: &str| {
            let path = out.join(name);
            std::fs::read(&path).map_err(|error| Failure::cannot("read", &path, &error))
        };
        for (&stage, name) in &entry.stages {
            self.add_code(stage, &read(name)?, name.ends_with(".spv"));
        }
        if let Some(name) = &entry.reflection {
            let reflection = serde_json::from_slice(&read(name)?)
                .map_err(|error| Failure::call(format!("{name}: {error}")))?;
            self.add_interface(&reflection);
        }
        Ok(())
    }

    fn add_code(&mut self, stage: Stage, bytes: &[u8], is_spirv: bool) {
        let (ty, value) = if is_spirv {
            let (words, _) = bytes.as_chunks();
            let words: Vec<u32> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
            ("&[u32]", format!("&{words:?}"))
        } else {
            ("&str", format!("{:?}", String::from_utf8_lossy(bytes)))
        };
        let documentation = format!("The {stage} shader.");
        self.constants.push(Constant { name: stage.name().into(), documentation, ty, value });
    }

    fn add_interface(&mut self, reflection: &Reflection) {
        for (stage, name) in &reflection.entry_points {
            self.constants.push(Constant {
                name: format!("{stage}_entry_point"),
                documentation: format!("The function at which the {stage} shader starts."),
                ty: "&str",
                value: format!("{name:?}"),
            });
        }
        for port in reflection.attributes.iter().chain(&reflection.outputs) {
            self.add_number(&port.name, "location", port.location);
        }
        if let Some(block) = &reflection.default_block {
            self.add_number("uniforms", "group", Some(block.group));
            self.add_number("uniforms", "binding", Some(block.binding));
            self.add_number("uniforms", "size", Some(block.size));
        }
        for block in reflection.blocks() {
            self.add_block(block);
        }
        for uniform in &reflection.uniforms {
            self.add_number(&uniform.name, "offset", uniform.offset);
            self.add_number(&uniform.name, "location", uniform.location);
        }
        for resources in [
            &reflection.samplers,
            &reflection.images,
            &reflection.atomic_counters,
            &reflection.acceleration_structures,
        ] {
            for resource in resources {
                self.add_resource(resource);
            }
        }
        for constant in &reflection.specialization_constants {
            self.add_number(&constant.name, "id", Some(constant.id));
        }
        if let Some(size) = reflection.work_group_size {
            self.constants.push(Constant {
                name: "work_group_size".into(),
                documentation: "The `local_size`.".into(),
                ty: "[u32; 3]",
                value: format!("{size:?}"),
            });
        }
    }

    fn add_block(&mut self, block: &Block) {
        self.add_number(&block.name, "group", block.group);
        self.add_number(&block.name, "binding", block.binding);
        self.add_number(&block.name, "size", Some(block.size));
        if block.members.leaf_count() <= MOST_LEAVES {
            for leaf in block.members.iter() {
                self.add_number(&leaf.name, "offset", leaf.offset);
            }
        } else {
            for field in block.members.fields() {
                self.add_number(&field.uniform.name, "offset", field.uniform.offset);
            }
        }
    }

    fn add_resource(&mut self, resource: &Resource) {
        self.add_number(&resource.name, "group", resource.group);
        self.add_number(&resource.name, "binding", resource.binding);
        if let Some(slot) = resource.sampler {
            self.add_number(&resource.name, "sampler group", Some(slot.group));
            self.add_number(&resource.name, "sampler binding", Some(slot.binding));
        }
    }

    /// Adds a constant for the `property` of the variable `name`, if it has one.
    fn add_number(&mut self, name: &str, property: &str, number: Option<u32>) {
        let Some(number) = number else { return };
        let name = name.strip_suffix("[0]").unwrap_or(name);
        self.constants.push(Constant {
            name: format!("{name}_{property}"),
            documentation: format!("The {property} of `{name}`."),
            ty: "u32",
            value: number.to_string(),
        });
    }

    fn print(&self, depth: usize, text: &mut String) {
        let indent = "    ".repeat(depth);
        let mut constant_names = HashSet::new();
        for Constant { name, documentation, ty, value } in &self.constants {
            let name = identifier(name, &mut constant_names).to_uppercase();
            *text += &format!("{indent}/// {documentation}\n");
            *text += &format!("{indent}pub const {name}: {ty} = {value};\n");
        }
        // These cannot be raw identifiers.
        let mut module_names = HashSet::from(["crate".into(), "self".into(), "super".into()]);
        for (name, child) in &self.children {
            *text += &format!("{indent}/// `{}`.\n", name.escape_debug());
            *text += &format!("{indent}#[allow(dead_code, non_snake_case)]\n");
            *text += &format!("{indent}pub mod r#{} {{\n", identifier(name, &mut module_names));
            child.print(depth + 1, text);
            *text += &format!("{indent}}}\n");
        }
    }
}

/// `name` in snake case, with as many `_` after it as make it differ from those that are `taken`.
fn identifier(name: &str, taken: &mut HashSet<String>) -> String {
    let mut identifier = snake_case(name);
    if !identifier.starts_with(|first: char| first.is_ascii_alphabetic()) {
        identifier.insert(0, 'n');
    }
    while !taken.insert(identifier.clone()) {
        identifier.push('_');
    }
    identifier
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_ascii_alphanumeric() {
            let starts_word = !previous.is_ascii_alphanumeric()
                || (previous.is_ascii_lowercase() && letter.is_ascii_uppercase());
            if starts_word && !snake.is_empty() {
                snake.push('_');
            }
            snake.push(letter.to_ascii_lowercase());
        }
        previous = letter;
    }
    snake
}

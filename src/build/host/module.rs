//! A module for each program, with its code, its bindings and the types of its blocks.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashMap;

use super::blocks::{Alias, Types};
use super::names::capitalized;
use super::structs::Structs;
use crate::build::index::Entry;
use crate::files::failure::{Failure, Result};
use crate::interface::{Block, Resource, SdlGpuShader, Uniform};
use crate::{Reflection, Stage};

/// A block with more leaves gets constants only for the members that it declares.
const MOST_LEAVES: usize = 1 << 18;
/// A larger default block gets no constant for its initial values.
const MOST_INITIAL_BYTES: u32 = 1 << 16;

/// All that a file for the host declares.
#[derive(Default)]
pub struct Declarations {
    pub root: Module,
    pub structs: Structs,
}

#[derive(Default)]
pub struct Module {
    pub children: BTreeMap<String, Module>,
    pub constants: Vec<Constant>,
    pub aliases: Vec<Alias>,
}

pub struct Constant {
    /// It is not an identifier yet.
    pub name: String,
    pub documentation: String,
    pub value: Value,
}

pub enum Value {
    Number(u32),
    /// A number that a struct tells too.
    Offset(u32),
    Size([u32; 3]),
    Name(String),
    Bytes(Vec<u8>),
    Spirv(Vec<u32>),
    Source(String),
}

/// The files of a build.
struct Outputs<'a> {
    folder: &'a Path,
    /// The entry of each program and target. A program that is linked with others has only one.
    entries: HashMap<(&'a str, &'a str), &'a Entry>,
}

impl Declarations {
    /// Those for `entries`, whose files are in `folder`.
    pub fn of(folder: &Path, entries: &[Entry]) -> Result<Self> {
        let by_name = entries.iter().map(|entry| ((&*entry.program, &*entry.target), entry));
        let outputs = Outputs { folder, entries: by_name.collect() };
        let has_several_targets = entries.iter().any(|entry| entry.target != entries[0].target);
        let mut declarations = Self::default();
        for entry in entries {
            let mut module = &mut declarations.root;
            for name in module_path(entry, has_several_targets) {
                module = module.children.entry(name).or_default();
            }
            module.fill(&outputs, entry, &mut declarations.structs)?;
        }
        Ok(declarations)
    }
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

impl Outputs<'_> {
    fn read(&self, name: &str) -> Result<Vec<u8>> {
        let path = self.folder.join(name);
        std::fs::read(&path).map_err(|error| Failure::cannot("read", &path, &error))
    }

    fn reflection(&self, entry: &Entry) -> Result<Reflection> {
        let Some(name) = &entry.reflection else { return Ok(Reflection::default()) };
        serde_json::from_slice(&self.read(name)?)
            .map_err(|error| Failure::call(format!("{name}: {error}")))
    }

    /// The uniforms of `entry` and of the files that it is linked with. They share one default
    /// block, so its struct must have them all.
    fn linked_uniforms(&self, entry: &Entry, own: &Reflection) -> Result<Vec<Uniform>> {
        let mut uniforms = own.uniforms.clone();
        for program in &entry.linked_with {
            if let Some(other) = self.entries.get(&(program.as_str(), entry.target.as_str())) {
                uniforms.extend(self.reflection(other)?.uniforms);
            }
        }
        uniforms.retain(|uniform| !uniform.ty.is_opaque());
        tiny_sort::stable::sort_by_key(&mut uniforms, |uniform| uniform.offset);
        uniforms.dedup_by_key(|uniform| uniform.offset);
        Ok(uniforms)
    }
}

impl Module {
    fn fill(&mut self, outputs: &Outputs<'_>, entry: &Entry, structs: &mut Structs) -> Result {
        for (&stage, name) in &entry.stages {
            self.add_code(stage, &outputs.read(name)?, name.ends_with(".spv"));
        }
        let reflection = outputs.reflection(entry)?;
        let mut types = Types::new(structs);
        self.add_stages(&reflection);
        if reflection.sdl_gpu.is_empty() {
            self.add_bindings(&reflection);
            let uniforms = outputs.linked_uniforms(entry, &reflection)?;
            let whole = Reflection { uniforms, ..reflection.clone() };
            self.add_default_block("Uniforms", &whole, &mut types);
        }
        for shader in &reflection.sdl_gpu {
            self.add_sdl_gpu(shader);
            let name = capitalized(shader.stage.name()) + "Uniforms";
            self.add_default_block(&name, &reflection.of_stage(shader.stage), &mut types);
        }
        self.add_compute_and_constants(&reflection);
        for block in reflection.blocks() {
            types.add_block(block);
        }
        self.aliases = types.into_aliases();
        Ok(())
    }

    fn add_code(&mut self, stage: Stage, bytes: &[u8], is_spirv: bool) {
        let value = if is_spirv {
            let (words, _) = bytes.as_chunks();
            Value::Spirv(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
        } else {
            Value::Source(String::from_utf8_lossy(bytes).into())
        };
        self.add(stage.name().into(), format!("The {stage} shader."), value);
    }

    fn add_stages(&mut self, reflection: &Reflection) {
        for (stage, name) in &reflection.entry_points {
            let documentation = format!("The function at which the {stage} shader starts.");
            self.add(format!("{stage}_entry_point"), documentation, Value::Name(name.to_string()));
        }
        for port in reflection.attributes.iter().chain(&reflection.outputs) {
            self.add_number(&port.name, "location", port.location);
        }
    }

    fn add_bindings(&mut self, reflection: &Reflection) {
        if let Some(block) = &reflection.default_block {
            self.add_number("uniforms", "group", Some(block.group));
            self.add_number("uniforms", "binding", Some(block.binding));
            self.add_number("uniforms", "size", Some(block.size));
        }
        for block in reflection.blocks() {
            self.add_block(block);
        }
        for uniform in &reflection.uniforms {
            self.add_offset(uniform);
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
    }

    fn add_compute_and_constants(&mut self, reflection: &Reflection) {
        for constant in &reflection.specialization_constants {
            self.add_number(&constant.name, "id", Some(constant.id));
        }
        if let Some(size) = reflection.work_group_size {
            self.add("work_group_size".into(), "The `local_size`.".into(), Value::Size(size));
        }
    }

    fn add_block(&mut self, block: &Block) {
        self.add_number(&block.name, "group", block.group);
        self.add_number(&block.name, "binding", block.binding);
        self.add_number(&block.name, "size", Some(block.size));
        if block.members.leaf_count() <= MOST_LEAVES {
            block.members.iter().for_each(|leaf| self.add_offset(leaf));
        } else {
            block.members.fields().iter().for_each(|field| self.add_offset(&field.uniform));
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

    fn add_default_block(&mut self, name: &str, reflection: &Reflection, types: &mut Types<'_>) {
        let Some(block) = &reflection.default_block else { return };
        types.add_default_block(name, &reflection.uniforms, block.size);
        let has_initializers = reflection.uniforms.iter().any(|it| !it.initial_value.is_empty());
        if has_initializers && block.size <= MOST_INITIAL_BYTES {
            let documentation = format!("`{name}`, with the values of its initialisers.");
            let bytes = Value::Bytes(reflection.default_block_bytes());
            self.add(format!("{name}_initial_bytes"), documentation, bytes);
        }
    }

    /// SDL knows neither groups nor bindings, but each stage's slots.
    fn add_sdl_gpu(&mut self, shader: &SdlGpuShader) {
        let stage = shader.stage;
        for (field, count) in shader.counts() {
            let documentation = format!("SDL's `{field}` for the {stage} shader.");
            self.add(format!("{stage}_{field}"), documentation, Value::Number(count));
        }
        for resource in &shader.resources {
            let name = resource.name.strip_prefix("gl_").unwrap_or(&resource.name);
            let documentation = format!("The slot of `{name}` in the {stage} shader.");
            self.add(format!("{stage}_{name}_slot"), documentation, Value::Number(resource.slot));
        }
    }

    fn add_offset(&mut self, uniform: &Uniform) {
        let value = if uniform.ty.is_opaque() { Value::Number } else { Value::Offset };
        self.add_property(&uniform.name, "offset", uniform.offset.map(value));
    }

    fn add_number(&mut self, name: &str, property: &str, number: Option<u32>) {
        self.add_property(name, property, number.map(Value::Number));
    }

    /// Adds a constant for the `property` of the variable `name`, if it has one.
    fn add_property(&mut self, name: &str, property: &str, value: Option<Value>) {
        let Some(value) = value else { return };
        let name = name.strip_suffix("[0]").unwrap_or(name);
        self.add(format!("{name}_{property}"), format!("The {property} of `{name}`."), value);
    }

    fn add(&mut self, name: String, documentation: String, value: Value) {
        self.constants.push(Constant { name, documentation, value });
    }
}

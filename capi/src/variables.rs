//! What most hosts need of reflection, without a reader of JSON.

use std::collections::HashMap;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use chamfer::Reflection;
use chamfer::interface::{Block, Port, Resource, Uniform};
use chamfer::pipeline::Bindings;
use chamfer::tree::Type;

use crate::failure::catch_panic;
use crate::result::{ChamferResult, terminated};

/// A list of the interface.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ChamferKind {
    /// The inputs of the vertex shader.
    Attribute,
    /// The outputs of the fragment shader.
    Output,
    /// The uniforms outside blocks that are not opaque.
    Uniform,
    /// Samplers and textures.
    Sampler,
    /// Images and subpass inputs.
    Image,
    /// Uniform blocks. For a target without loose uniforms, the first is `gl_uniforms`, which holds
    /// them.
    UniformBlock,
    /// Storage blocks.
    StorageBlock,
    /// Acceleration structures.
    AccelerationStructure,
    /// A ray shader's `shaderRecordEXT` block.
    ShaderRecord,
}

/// An entry of the interface. A number that does not apply, or that the driver chooses, is -1.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ChamferVariable {
    /// Its name in the source, such as "lights[2].color".
    pub name: *const c_char,
    /// Its name in the output.
    pub output_name: *const c_char,
    /// Such as "vec3". For a block it is empty.
    pub type_name: *const c_char,
    /// Its length; 1 if it is no array, and 0 if the host decides.
    pub array_size: u32,
    /// Its first location.
    pub location: i64,
    /// Its descriptor set or bind group.
    pub group: i64,
    /// Its binding.
    pub binding: i64,
    /// The binding of its sampler, where the target splits combined samplers.
    pub sampler_binding: i64,
    /// Its byte offset in `gl_uniforms`.
    pub offset: i64,
    /// A block's bytes.
    pub size: i64,
}

const KIND_COUNT: usize = ChamferKind::ShaderRecord as usize + 1;
const ABSENT: i64 = -1;

#[derive(Default)]
pub(crate) struct Variables {
    /// By [`ChamferKind`].
    lists: [Vec<ChamferVariable>; KIND_COUNT],
    /// What the pointers in the lists point to.
    strings: Vec<CString>,
}

impl Variables {
    fn of(reflection: &Reflection) -> Self {
        let mut variables = Self::default();
        for port in &reflection.attributes {
            variables.add_port(ChamferKind::Attribute, port);
        }
        for port in &reflection.outputs {
            variables.add_port(ChamferKind::Output, port);
        }
        variables.add_uniforms(reflection);
        if let Some(block) = &reflection.default_block {
            let entry = variables.add(ChamferKind::UniformBlock, Bindings::DEFAULT_BLOCK, "", None);
            entry.group = block.group.into();
            entry.binding = block.binding.into();
            entry.size = block.size.into();
        }
        for block in &reflection.uniform_blocks {
            variables.add_block(ChamferKind::UniformBlock, block);
        }
        for block in &reflection.storage_blocks {
            variables.add_block(ChamferKind::StorageBlock, block);
        }
        for block in &reflection.shader_records {
            variables.add_block(ChamferKind::ShaderRecord, block);
        }
        variables
    }

    /// Adds the uniforms outside blocks, the opaque ones included.
    fn add_uniforms(&mut self, reflection: &Reflection) {
        // Only the list of uniforms knows what a sampler or an image is called in the output.
        let mut output_names = HashMap::new();
        for uniform in &reflection.uniforms {
            if uniform.ty.is_opaque() {
                output_names.insert(uniform.name.as_str(), uniform.output_name.as_str());
            } else {
                self.add_uniform(uniform);
            }
        }
        let output_name = |name: &str| output_names.get(name).copied().unwrap_or_default();
        for (kind, resources) in [
            (ChamferKind::Sampler, &reflection.samplers),
            (ChamferKind::Image, &reflection.images),
            (ChamferKind::AccelerationStructure, &reflection.acceleration_structures),
        ] {
            for resource in resources {
                self.add_resource(kind, resource, output_name(&resource.name));
            }
        }
    }

    fn add_port(&mut self, kind: ChamferKind, port: &Port) {
        let entry = self.add(kind, &port.name, &port.output_name, Some(port.ty));
        entry.array_size = port.array_size;
        entry.location = number(port.location);
    }

    fn add_uniform(&mut self, uniform: &Uniform) {
        let entry =
            self.add(ChamferKind::Uniform, &uniform.name, &uniform.output_name, Some(uniform.ty));
        entry.array_size = uniform.array_size;
        entry.location = number(uniform.location);
        entry.offset = number(uniform.offset);
    }

    fn add_resource(&mut self, kind: ChamferKind, resource: &Resource, output_name: &str) {
        let entry = self.add(kind, &resource.name, output_name, Some(resource.ty));
        entry.array_size = resource.array_size;
        entry.group = number(resource.group);
        entry.binding = number(resource.binding);
        entry.sampler_binding = number(resource.sampler.map(|slot| slot.binding));
    }

    fn add_block(&mut self, kind: ChamferKind, block: &Block) {
        let entry = self.add(kind, &block.name, &block.output_name, None);
        entry.array_size = block.array_size;
        entry.group = number(block.group);
        entry.binding = number(block.binding);
        entry.size = block.size.into();
    }

    /// Adds an entry, and returns it for the caller to fill in its numbers.
    fn add(
        &mut self,
        kind: ChamferKind,
        name: &str,
        output_name: &str,
        ty: Option<Type>,
    ) -> &mut ChamferVariable {
        let entry = ChamferVariable {
            name: self.keep(name),
            output_name: self.keep(output_name),
            type_name: self.keep(ty.and_then(Type::spelling).unwrap_or_default()),
            array_size: 1,
            location: ABSENT,
            group: ABSENT,
            binding: ABSENT,
            sampler_binding: ABSENT,
            offset: ABSENT,
            size: ABSENT,
        };
        let list = &mut self.lists[kind as usize];
        list.push(entry);
        list.last_mut().expect("one has just been added")
    }

    fn keep(&mut self, text: &str) -> *const c_char {
        self.strings.push(terminated(text));
        self.strings[self.strings.len() - 1].as_ptr()
    }
}

fn number(value: Option<u32>) -> i64 {
    value.map_or(ABSENT, i64::from)
}

fn list_of(result: &ChamferResult, kind: u32) -> &[ChamferVariable] {
    let Some(reflection) = &result.reflection else { return &[] };
    let variables = result.variables.get_or_init(|| Variables::of(reflection));
    variables.lists.get(kind as usize).map_or(&[], Vec::as_slice)
}

/// The entries of a `ChamferKind`. `count` gets how many there are, which after a failure is 0.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_variables(
    result: &ChamferResult,
    kind: u32,
    count: &mut MaybeUninit<usize>,
) -> *const ChamferVariable {
    let list = catch_panic(|| list_of(result, kind)).unwrap_or(&[]);
    count.write(list.len());
    list.as_ptr()
}

//! What most hosts need of reflection, without a reader of JSON.

use std::collections::HashMap;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use chamfer::Reflection;
use chamfer::interface::{Block, Port, Resource, Uniform};
use chamfer::pipeline::Bindings;
use chamfer::tree::Type;

use crate::guard;
use crate::result::{ChamferResult, terminated};

/// A list of the interface.
#[repr(C)]
#[expect(dead_code, reason = "C passes their numbers")]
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
    /// Where it lies in `gl_uniforms`.
    pub offset: i64,
    /// A block's bytes.
    pub size: i64,
}

/// By [`ChamferKind`].
pub(crate) struct Variables {
    lists: [Vec<ChamferVariable>; 7],
    _strings: Vec<CString>,
}

struct Lister(Vec<CString>);

fn number(value: Option<u32>) -> i64 {
    value.map_or(-1, i64::from)
}

impl Lister {
    fn keep(&mut self, text: &str) -> *const c_char {
        self.0.push(terminated(text));
        self.0[self.0.len() - 1].as_ptr()
    }

    fn entry(
        &mut self,
        name: &str,
        output_name: &str,
        ty: Option<Type>,
        array_size: u32,
    ) -> ChamferVariable {
        let type_name = ty.and_then(Type::spelling).unwrap_or_default();
        let [name, output_name, type_name] =
            [name, output_name, type_name].map(|text| self.keep(text));
        let [location, group, binding, sampler_binding, offset, size] = [-1; 6];
        ChamferVariable {
            name,
            output_name,
            type_name,
            array_size,
            location,
            group,
            binding,
            sampler_binding,
            offset,
            size,
        }
    }

    fn port(&mut self, it: &Port) -> ChamferVariable {
        ChamferVariable {
            location: number(it.location),
            ..self.entry(&it.name, &it.output_name, Some(it.ty), it.array_size)
        }
    }

    fn uniform(&mut self, it: &Uniform) -> ChamferVariable {
        let entry = self.entry(&it.name, &it.output_name, Some(it.ty), it.array_size);
        ChamferVariable { location: number(it.location), offset: number(it.offset), ..entry }
    }

    fn resource(&mut self, it: &Resource, output_name: &str) -> ChamferVariable {
        let [group, binding, sampler_binding] =
            [it.group, it.binding, it.sampler.map(|slot| slot.binding)].map(number);
        ChamferVariable {
            group,
            binding,
            sampler_binding,
            ..self.entry(&it.name, output_name, Some(it.ty), it.array_size)
        }
    }

    fn block(&mut self, it: &Block) -> ChamferVariable {
        let [group, binding, size] = [it.group, it.binding, Some(it.size)].map(number);
        ChamferVariable {
            group,
            binding,
            size,
            ..self.entry(&it.name, &it.output_name, None, it.array_size)
        }
    }

    fn list(mut self, reflection: &Reflection) -> Variables {
        let default_block = reflection.default_block.as_ref().map(|it| {
            let [group, binding, size] = [it.group, it.binding, it.size].map(i64::from);
            ChamferVariable {
                group,
                binding,
                size,
                ..self.entry(Bindings::DEFAULT_BLOCK, "", None, 1)
            }
        });
        let names: HashMap<&str, &str> =
            reflection.uniforms.iter().map(|it| (&*it.name, &*it.output_name)).collect();
        let output_name = |it: &Resource| names.get(&*it.name).copied().unwrap_or_default();
        let lists = [
            reflection.attributes.iter().map(|it| self.port(it)).collect(),
            reflection.outputs.iter().map(|it| self.port(it)).collect(),
            reflection
                .uniforms
                .iter()
                .filter(|it| !it.ty.is_opaque())
                .map(|it| self.uniform(it))
                .collect(),
            reflection.samplers.iter().map(|it| self.resource(it, output_name(it))).collect(),
            reflection.images.iter().map(|it| self.resource(it, output_name(it))).collect(),
            default_block
                .into_iter()
                .chain(reflection.uniform_blocks.iter().map(|it| self.block(it)))
                .collect(),
            reflection.storage_blocks.iter().map(|it| self.block(it)).collect(),
        ];
        Variables { lists, _strings: self.0 }
    }
}

/// The entries of a `ChamferKind`. `count` gets how many there are, which after a failure is 0.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_variables(
    result: &ChamferResult,
    kind: u32,
    count: &mut MaybeUninit<usize>,
) -> *const ChamferVariable {
    let list = |reflection| {
        result
            .variables
            .get_or_init(|| Lister(Vec::new()).list(reflection))
            .lists
            .get(kind as usize)
    };
    let list = guard(|| Ok(result.reflection.as_ref().and_then(list)))
        .ok()
        .flatten()
        .map_or(&[][..], Vec::as_slice);
    count.write(list.len());
    list.as_ptr()
}

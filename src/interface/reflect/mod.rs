//! What a host needs to know of a program.

mod block;
mod collect;
mod execution;
#[cfg(feature = "serde")]
mod json;
mod leaves;
mod members;
mod native;
mod ports;
mod sdl_gpu;
mod stage;

use std::borrow::Cow;
use std::collections::BTreeMap;

pub use collect::{reflect, reflect_stages_apart};
pub use members::{FieldLayout, Members, StructLayout};
pub use native::{HlslRegister, MetalSlot, MetalTable, RegisterClass, RegisterContents};
pub use sdl_gpu::{SdlGpuKind, SdlGpuResource, SdlGpuShader};

use super::Packing;
use crate::dialect::{Stage, StageSet};
use crate::tree::evaluate::encode;
use crate::tree::{Image, LayoutKey, PixelLocalPlane, Precision, Qualifiers, Scalar, Type, Value};

macro_rules! records {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        $item
    )*};
}

records! {
    /// The interface of a program, in the order of its stages and their declarations.
    ///
    /// Structs are listed leaf by leaf and named as `glGetActiveUniform` names them:
    /// `lights[2].weights[0]`. So each [`Type`] here is a scalar, vector, matrix or opaque type. A
    /// buffer reference is a `uint64_t`.
    pub struct Reflection {
        /// [`Reflection::FORMAT`] when it was made.
        pub format: u32,
        /// The function at which each stage starts.
        pub entry_points: BTreeMap<Stage, Cow<'static, str>>,
        /// The inputs of the vertex shader.
        pub attributes: Vec<Port>,
        /// The inputs and outputs between stages, once for each stage that declares them.
        pub varyings: Vec<Port>,
        /// The outputs of the fragment shader.
        pub outputs: Vec<Port>,
        /// The uniforms outside blocks, opaque ones too.
        pub uniforms: Vec<Uniform>,
        /// The buffer that holds the `uniforms` that are not opaque, for a target that has no loose
        /// ones.
        pub default_block: Option<DefaultBlock>,
        /// The uniform blocks.
        pub uniform_blocks: Vec<Block>,
        /// The `buffer` blocks.
        pub storage_blocks: Vec<Block>,
        /// The `push_constant` blocks.
        pub push_constants: Vec<Block>,
        /// The combined samplers, textures and samplers among the `uniforms`.
        pub samplers: Vec<Resource>,
        /// The images and subpass inputs among the `uniforms`.
        pub images: Vec<Resource>,
        /// The atomic counters among the `uniforms`.
        pub atomic_counters: Vec<Resource>,
        /// The acceleration structures among the `uniforms`.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub acceleration_structures: Vec<Resource>,
        /// The `shaderRecordEXT` block of a ray tracing shader.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub shader_records: Vec<Block>,
        /// The subroutine uniforms. Each stage has its own.
        pub subroutine_uniforms: Vec<SubroutineUniform>,
        /// The constants that have a `constant_id`.
        pub specialization_constants: Vec<SpecializationConstant>,
        /// The `local_size` of a compute, task or mesh shader. Of the last two, that of the first.
        pub work_group_size: Option<[u32; 3]>,
        /// The most bytes that the `shared` variables of one stage take.
        #[cfg_attr(feature = "serde", serde(default))]
        pub shared_memory_size: u32,
        /// Whether the fragment shader may discard.
        #[cfg_attr(feature = "serde", serde(default))]
        pub discards: bool,
        /// Whether the fragment shader runs once for each sample.
        #[cfg_attr(feature = "serde", serde(default))]
        pub sample_shading: bool,
        /// The planes of pixel local storage, which are not among the `uniforms`.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub pixel_local_planes: Vec<PixelLocalPlane>,
        /// For MSL, which has no groups, where each stage takes each resource that it uses.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub metal_slots: Vec<MetalSlot>,
        /// For HLSL, the register in which each stage takes each resource that it uses.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub hlsl_registers: Vec<HlslRegister>,
        /// For SDL's GPU API, the counts and the slots of each stage. Uniforms and resources are
        /// then listed once for each stage that has them.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
        pub sdl_gpu: Vec<SdlGpuShader>,
        /// For HLSL and MSL, the shader model or the version of Metal that all stages compile
        /// under: 62 for 6.2.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
        pub target_version: Option<u16>,
        /// What the host must do besides binding all this.
        #[cfg_attr(feature = "serde", serde(default))]
        pub host: HostDuties,
    }

    /// An input or output of one stage.
    pub struct Port {
        /// Its name in the source. A block's member is `Block.member`, or in an array of blocks
        /// `Block[1].member`.
        pub name: String,
        /// Its name in the output.
        pub output_name: String,
        /// Its type, or that of its elements. The array over a primitive's vertices is left out.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its length, or 1.
        pub array_size: u32,
        /// Its precision.
        pub precision: Precision,
        /// Its interpolation, and keywords such as `invariant`.
        pub qualifiers: Qualifiers,
        /// Whether the source names it in an expression.
        pub static_use: bool,
        /// The stage that declares it.
        pub stage: Stage,
        /// Whether that stage writes it.
        pub is_output: bool,
        /// Its first location, if the shader or the target fixes one.
        pub location: Option<u32>,
        /// Its first component in each location.
        pub component: u32,
        /// Which input of dual-source blending a fragment output is.
        pub index: u32,
    }

    /// A leaf of a loose uniform or of a block.
    pub struct Uniform {
        /// Its name in the source. A member of a block that has an instance name is `Block.member`.
        pub name: String,
        /// Its name in the output.
        pub output_name: String,
        /// Its type, or that of its elements.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its length; 1 if it is no array, and 0 if the buffer's size decides.
        pub array_size: u32,
        /// Its precision.
        pub precision: Precision,
        /// Whether a stage names it in an expression, or the variable or block member that it is a
        /// part of.
        pub static_use: bool,
        /// The stages that declare it.
        pub stages: StageSet,
        /// Its `location`.
        pub location: Option<u32>,
        /// Where it lies in its buffer, if it is in one.
        pub offset: Option<u32>,
        /// The bytes between its elements in a buffer, or 0.
        pub array_stride: u32,
        /// The bytes between the columns of a matrix in a buffer, or between its rows, or 0.
        pub matrix_stride: u32,
        /// Whether it is a matrix that is stored by rows.
        pub row_major: bool,
        /// In a storage block, a member that is an array of aggregates lists only its first
        /// element. This is that array's length and stride.
        pub top_level_array: Option<[u32; 2]>,
        /// The components of its initialiser, matrices by columns, if it has one and lies in the
        /// default block. The host writes them there.
        pub initial_value: Vec<f64>,
    }

    /// A uniform, storage or push constant block.
    pub struct Block {
        /// The block's name in the source, not the instance's.
        pub name: String,
        /// Its name in the output.
        pub output_name: String,
        /// How many instances it has, or 0 if the host decides.
        pub array_size: u32,
        /// Keywords such as `readonly`.
        pub qualifiers: Qualifiers,
        /// Whether a stage names it, or a member of it, in an expression.
        pub static_use: bool,
        /// The stages that declare it.
        pub stages: StageSet,
        /// Its descriptor set or bind group.
        pub group: Option<u32>,
        /// Its binding.
        pub binding: Option<u32>,
        /// The binding of each instance, where the target binds those of an array one by one.
        pub element_bindings: Vec<u32>,
        /// How it is laid out.
        pub packing: Packing,
        /// In bytes, without the elements of an array whose length the buffer decides.
        pub size: u32,
        /// Its members.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub members: Members,
    }

    /// What only the host can do to make the program draw as its source does.
    #[derive(Default)]
    #[non_exhaustive]
    pub struct HostDuties {
        /// Whether it must put the size of the render target into the uniform `cf_renderArea`.
        pub render_area: bool,
        /// The vertex that `flat` varyings must come from, where the target's API has the other by
        /// default.
        pub provoking_vertex: Option<ProvokingVertex>,
        /// Whether the default block must start with [values other than
        /// zero](Reflection::default_block_bytes).
        pub initial_values: bool,
        /// Whether the source's colour goes to every draw buffer, while the output writes only the
        /// first. For several buffers, enable the pass `broadcast-frag-color`.
        pub broadcast_color: bool,
    }

    /// The buffer that stands for the loose uniforms.
    pub struct DefaultBlock {
        /// Its descriptor set or bind group.
        pub group: u32,
        /// Its binding.
        pub binding: u32,
        /// In bytes.
        pub size: u32,
    }

    /// Where an opaque uniform is bound.
    pub struct Resource {
        /// Its name among the `uniforms`.
        pub name: String,
        /// Its type, or that of its elements. [`Type::image`] takes it apart.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its length; 1 if it is no array, and 0 if the host decides.
        pub array_size: u32,
        /// Keywords such as `writeonly`.
        pub qualifiers: Qualifiers,
        /// The stages that declare it.
        pub stages: StageSet,
        /// Its descriptor set or bind group.
        pub group: Option<u32>,
        /// Its binding.
        pub binding: Option<u32>,
        /// Where it starts among the descriptors of its binding. The members of an array of structs
        /// share one.
        pub first_element: u32,
        /// The binding of each element, where the target binds those of an array one by one.
        pub element_bindings: Vec<u32>,
        /// Where its sampler is bound, if the target splits combined samplers. Those of later
        /// elements follow it.
        pub sampler: Option<Slot>,
        /// What a texture, an image or a subpass input holds. For a sampler that compares, depths.
        pub sample_type: Option<SampleType>,
        /// Whether a sampler may filter it. If not, a format that cannot be filtered will do.
        pub filtered: bool,
        /// For WGSL, whether atomic functions work on an image.
        #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "std::ops::Not::not"))]
        pub atomic: bool,
        /// An image's format.
        pub format: Option<LayoutKey>,
        /// A subpass input's attachment.
        pub input_attachment_index: Option<u32>,
    }

    /// A uniform by which the host selects a function.
    pub struct SubroutineUniform {
        /// Its name in the source.
        pub name: String,
        /// Its name in the output.
        pub output_name: String,
        /// How many elements it has, or 1.
        pub array_size: u32,
        /// Whether the source names it in an expression.
        pub static_use: bool,
        /// The stage that declares it.
        pub stage: Stage,
        /// Its `location`.
        pub location: Option<u32>,
        /// The functions that it can select.
        pub choices: Vec<SubroutineChoice>,
    }

    /// A function that a [`SubroutineUniform`] can select.
    pub struct SubroutineChoice {
        /// Its name in the source.
        pub name: String,
        /// Its name in the output.
        pub output_name: String,
        /// Its `index`.
        pub index: Option<u32>,
    }

    /// A constant that the host can set when it makes a pipeline.
    pub struct SpecializationConstant {
        /// Its name in the source.
        pub name: String,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: Type,
        /// Its `constant_id`.
        pub id: u32,
    }
}

/// Which vertex of a primitive gives its `flat` varyings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum ProvokingVertex {
    /// As in Vulkan, WebGPU, Direct3D and Metal.
    First,
    /// As in OpenGL.
    Last,
}

/// A place where a resource is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Slot {
    /// The descriptor set or bind group.
    pub group: u32,
    /// The binding in it.
    pub binding: u32,
}

/// What the texels of a texture are to a shader, by WebGPU's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum SampleType {
    /// Floating-point numbers.
    Float,
    /// Depths, which lookups compare with a reference.
    Depth,
    /// Signed integers.
    Sint,
    /// Unsigned integers.
    Uint,
}

impl SampleType {
    fn of(image: Image) -> Self {
        match image.texel {
            _ if image.shadow => Self::Depth,
            texel if texel.is_signed() => Self::Sint,
            texel if texel.is_unsigned() => Self::Uint,
            _ => Self::Float,
        }
    }
}

impl Default for Reflection {
    fn default() -> Self {
        Self {
            format: Self::FORMAT,
            entry_points: BTreeMap::new(),
            attributes: Vec::new(),
            varyings: Vec::new(),
            outputs: Vec::new(),
            uniforms: Vec::new(),
            default_block: None,
            uniform_blocks: Vec::new(),
            storage_blocks: Vec::new(),
            push_constants: Vec::new(),
            samplers: Vec::new(),
            images: Vec::new(),
            atomic_counters: Vec::new(),
            acceleration_structures: Vec::new(),
            shader_records: Vec::new(),
            subroutine_uniforms: Vec::new(),
            specialization_constants: Vec::new(),
            work_group_size: None,
            shared_memory_size: 0,
            discards: false,
            sample_shading: false,
            pixel_local_planes: Vec::new(),
            metal_slots: Vec::new(),
            hlsl_registers: Vec::new(),
            sdl_gpu: Vec::new(),
            target_version: None,
            host: HostDuties::default(),
        }
    }
}

impl Reflection {
    /// The version of this format. It rises when a key goes away or changes its meaning, not when
    /// one is added.
    pub const FORMAT: u32 = 2;

    /// The uniform, storage, push constant and shader record blocks.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.uniform_blocks
            .iter()
            .chain(&self.storage_blocks)
            .chain(&self.push_constants)
            .chain(&self.shader_records)
    }

    /// What the buffer of the [`default_block`](Self::default_block) starts as: zeros, and the
    /// initialisers of the uniforms that have one. It is empty if there is no such block.
    pub fn default_block_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.default_block.as_ref().map_or(0, |block| block.size as usize)];
        for uniform in &self.uniforms {
            uniform.write(&uniform.initial_value, &mut bytes);
        }
        bytes
    }

    /// The output name of each input, output, uniform, block and member, by its name in the source.
    pub fn name_map(&self) -> BTreeMap<&str, &str> {
        let mut names = BTreeMap::new();
        for block in self.blocks() {
            names.insert(&*block.name, &*block.output_name);
        }
        for port in self.attributes.iter().chain(&self.varyings).chain(&self.outputs) {
            names.insert(&*port.name, &*port.output_name);
        }
        for uniform in &self.uniforms {
            names.insert(&*uniform.name, &*uniform.output_name);
        }
        for block in self.blocks() {
            for member in &block.members {
                names.insert(&*member.name, &*member.output_name);
            }
        }
        names
    }
}

/// A host sees a buffer reference as its address.
fn reflected_type(ty: Type) -> Type {
    if ty.is_reference() { Type::of(Scalar::Uint64) } else { ty }
}

impl Uniform {
    /// One that no stage declares yet, and that lies in no buffer.
    fn new(
        name: String,
        output_name: String,
        ty: Type,
        array_size: u32,
        precision: Precision,
    ) -> Self {
        Self {
            name,
            output_name,
            ty: reflected_type(ty),
            array_size,
            precision,
            static_use: false,
            stages: StageSet::default(),
            location: None,
            offset: None,
            array_stride: 0,
            matrix_stride: 0,
            row_major: false,
            top_level_array: None,
            initial_value: Vec::new(),
        }
    }

    /// Stores `components` where this lies in `buffer`, the bytes of its block. Matrices go by
    /// columns, and the elements of an array follow each other. What falls outside the buffer is
    /// left out.
    pub fn write(&self, components: &[f64], buffer: &mut [u8]) {
        let (Some(start), Some(scalar)) = (self.offset, self.ty.scalar()) else { return };
        let width = scalar.bits() as usize / 8;
        let rows = self.ty.rows() as usize;
        for (index, element) in components.chunks(self.ty.components() as usize).enumerate() {
            let start = start as usize + index * self.array_stride as usize;
            for (position, &component) in element.iter().enumerate() {
                let column = position / rows;
                let row = position % rows;
                let (line, place) = if self.row_major { (row, column) } else { (column, row) };
                let offset = start + line * self.matrix_stride as usize + place * width;
                if let Some(bytes) = buffer.get_mut(offset..offset + width) {
                    let bits = encode(Value::Float(component), scalar);
                    bytes.copy_from_slice(&bits.to_le_bytes()[..width]);
                }
            }
        }
    }
}

//! Runs SPIR-V on a Vulkan driver. `spirv-val` checks each module first.
//!
//! The host side is written as an engine's is, by sets and bindings, and looks at the reflection
//! only for a `Scene`. Only code is destroyed: the other objects are small, and go with the
//! process.

mod acceleration;
mod device;
mod draw;
mod rays;
mod resources;
mod scene;
mod textures;

use std::io::Write;
use std::process::{Command, Stdio};

use ash::vk;
use chamfer::back::spirv::Environment;
use chamfer::dialect::Stage;
use chamfer::{Options, Reflection, Source, Target, Translation, Translator};

use crate::hlsl;
pub use acceleration::{Geometry, Instance};
use device::GPU;
pub(crate) use device::modern_manifest;
pub use device::select_modern_driver;
use resources::Bound;
pub use resources::{Resource, SIDE, Texels};

/// Translates `sources` together to SPIR-V, with the verifier on, and has `spirv-val` check each
/// module.
#[track_caller]
pub fn valid_modules(options: &Options, sources: &[Source<'_>]) -> Vec<(Stage, Vec<u32>)> {
    Program::translate(options, sources).modules
}

#[track_caller]
pub(crate) fn validated(
    options: &Options,
    sources: &[Source<'_>],
) -> (Vec<(Stage, Vec<u32>)>, Reflection) {
    let options = Options { target: Target::Spirv, verify: true, ..options.clone() };
    let environment = options.spirv.environment;
    let translation =
        Translator::new(options).unwrap().translate(sources).unwrap_or_else(|it| panic!("{it}"));
    let mut modules = Vec::new();
    for output in &translation.outputs {
        let words = output.code.as_words().expect("it is SPIR-V");
        let lowest = match words[1] {
            0x1_0000 => Environment::Vulkan1_0,
            0x1_0400 => Environment::Vulkan1_1Spirv1_4,
            _ => Environment::Vulkan1_1,
        };
        let name = environment.unwrap_or(lowest).name();
        if let Err(complaint) = validate(words, name, "--scalar-block-layout") {
            panic!("the {} shader is not valid for {name}: {complaint}", output.stage);
        }
        modules.push((output.stage, words.to_vec()));
    }
    (modules, translation.reflection)
}

/// Runs `spirv-val`. `layout` is its flag for the rules of blocks.
pub(crate) fn validate(words: &[u32], environment: &str, layout: &str) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", environment, layout, "-"]);
    let validator = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut validator = validator.expect("spirv-val is installed");
    let bytes = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    validator.stdin.take().unwrap().write_all(&bytes).unwrap();
    let verdict = validator.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&verdict.stderr);
    if verdict.status.success() { Ok(()) } else { Err(complaint.into()) }
}

/// The number of invocations in a subgroup.
pub fn subgroup_size() -> u32 {
    GPU.properties::<vk::PhysicalDeviceSubgroupProperties<'_>>().subgroup_size
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    use vk::ShaderStageFlags as Flag;
    match stage {
        Stage::Vertex => Flag::VERTEX,
        Stage::TessControl => Flag::TESSELLATION_CONTROL,
        Stage::TessEvaluation => Flag::TESSELLATION_EVALUATION,
        Stage::Geometry => Flag::GEOMETRY,
        Stage::Fragment => Flag::FRAGMENT,
        Stage::Compute => Flag::COMPUTE,
        Stage::Task => Flag::TASK_EXT,
        Stage::Mesh => Flag::MESH_EXT,
        Stage::RayGen => Flag::RAYGEN_KHR,
        Stage::AnyHit => Flag::ANY_HIT_KHR,
        Stage::ClosestHit => Flag::CLOSEST_HIT_KHR,
        Stage::Miss => Flag::MISS_KHR,
        Stage::Intersection => Flag::INTERSECTION_KHR,
        Stage::Callable => Flag::CALLABLE_KHR,
        _ => panic!("the harness cannot run a {stage} shader"),
    }
}

/// The stages of a program, and what the host gives them.
#[derive(Clone)]
pub struct Program {
    modules: Vec<(Stage, Vec<u32>)>,
    /// Its interface.
    pub reflection: Reflection,
    /// The elements of each binding of set 0.
    bindings: Vec<Vec<Bound>>,
    pushed: Vec<u32>,
    /// Each specialisation constant, with its bits.
    constants: Vec<(u32, u32)>,
    /// What the modules come from, if that is HLSL.
    hlsl: Option<Translation>,
    /// The work groups that are dispatched along x, which HLSL reads from a buffer.
    groups: u32,
}

impl Program {
    /// Translates and checks `sources`. If the target is HLSL, the modules are DXC's.
    #[track_caller]
    pub fn translate(options: &Options, sources: &[Source<'_>]) -> Self {
        if options.target == Target::Hlsl {
            let translation = hlsl::compiled(options, sources);
            let modules = hlsl::to_spirv(&translation, &[]);
            let program = Self::from_modules(modules, translation.reflection.clone());
            return Self { hlsl: Some(translation), ..program };
        }
        let (modules, reflection) = validated(options, sources);
        Self::from_modules(modules, reflection)
    }

    /// A program of finished modules, whose entry points are `main`.
    pub fn from_modules(modules: Vec<(Stage, Vec<u32>)>, reflection: Reflection) -> Self {
        Self {
            modules,
            reflection,
            bindings: Vec::new(),
            pushed: Vec::new(),
            constants: Vec::new(),
            hlsl: None,
            groups: 0,
        }
    }

    /// Adds a shader that is translated alone, as those of ray tracing are.
    #[must_use]
    #[track_caller]
    pub fn with_shader(mut self, options: &Options, source: Source<'_>) -> Self {
        self.modules.extend(valid_modules(options, &[source]));
        self
    }

    /// Puts `elements` at the next binding.
    #[must_use]
    pub fn bind(mut self, elements: &[Resource<'_>]) -> Self {
        self.bindings.push(elements.iter().map(Bound::new).collect());
        self
    }

    /// Adds to the push constants.
    #[must_use]
    pub fn push(mut self, words: &[u32]) -> Self {
        self.pushed.extend(words);
        self
    }

    /// Adds the address of the buffer at `binding` to the push constants.
    #[must_use]
    pub fn push_address(self, binding: usize) -> Self {
        let address = self.bindings[binding][0].address();
        self.push(&[address as u32, (address >> 32) as u32])
    }

    /// Sets the specialisation constant `id`.
    #[must_use]
    pub fn specialize(mut self, id: u32, bits: u32) -> Self {
        self.constants.push((id, bits));
        self
    }

    /// The words of the buffer or the image at `binding`.
    pub fn words(&self, binding: usize) -> Vec<u32> {
        self.bindings[binding][0].words()
    }

    /// Runs `groups` work groups.
    #[must_use]
    pub fn dispatch(mut self, groups: u32) -> Self {
        self.groups = groups;
        let device = &GPU.device;
        let point = vk::PipelineBindPoint::COMPUTE;
        let (layout, set) = self.layout();
        let pipeline = self.with_stages(|stages| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
                .unwrap()[0]
        });
        GPU.submit(|commands| unsafe {
            self.record_bindings(commands, point, pipeline, layout, set);
            device.cmd_dispatch(commands, groups, 1, 1);
        });
        unsafe { device.destroy_pipeline(pipeline, None) };
        self
    }

    fn with_stages<T>(
        &self,
        build: impl FnOnce(&[vk::PipelineShaderStageCreateInfo<'_>]) -> T,
    ) -> T {
        let entry = |(&(constant_id, _), at): (&(u32, u32), u32)| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * at,
            size: 4,
        };
        let entries = Vec::from_iter(self.constants.iter().zip(0..).map(entry));
        let data = Vec::from_iter(self.constants.iter().flat_map(|(_, bits)| bits.to_ne_bytes()));
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        // In HLSL the constants are macros, so it is compiled again.
        let specialized = self.hlsl.as_ref().filter(|_| !self.constants.is_empty());
        let specialized = specialized.map(|it| hlsl::to_spirv(it, &self.constants));
        let modules = specialized.as_ref().unwrap_or(&self.modules);
        let stages = Vec::from_iter(modules.iter().map(|(stage, words)| {
            let info = vk::ShaderModuleCreateInfo::default().code(words);
            let module = unsafe { GPU.device.create_shader_module(&info, None) }.unwrap();
            vk::PipelineShaderStageCreateInfo::default()
                .stage(stage_flag(*stage))
                .module(module)
                .name(c"main")
                .specialization_info(&constants)
        }));
        let built = build(&stages);
        stages
            .iter()
            .for_each(|stage| unsafe { GPU.device.destroy_shader_module(stage.module, None) });
        built
    }

    /// The bindings, with the constant buffers that HLSL has for what Vulkan provides by itself.
    fn all_bindings(&self) -> Vec<Vec<Bound>> {
        let mut bindings = self.bindings.clone();
        if self.hlsl.is_some() {
            let mut pushed = self.pushed.clone();
            pushed.resize(32, 0);
            let draw = if self.groups == 0 { [0; 4] } else { [self.groups, 1, 1, 0] };
            bindings.resize_with(hlsl::FIRST_HOST_BINDING as usize, Vec::new);
            bindings
                .extend([&pushed[..], &draw].map(|it| vec![Bound::new(&Resource::Uniforms(it))]));
        }
        bindings
    }

    fn layout(&self) -> (vk::PipelineLayout, vk::DescriptorSet) {
        let (set_layout, set) = resources::descriptor_set(&self.all_bindings());
        let sets = [set_layout];
        let ranges = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::ALL,
            offset: 0,
            size: 128,
        }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&ranges);
        (unsafe { GPU.device.create_pipeline_layout(&info, None) }.unwrap(), set)
    }

    fn record_bindings(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        pipeline: vk::Pipeline,
        layout: vk::PipelineLayout,
        set: vk::DescriptorSet,
    ) {
        let mut pushed = Vec::from_iter(self.pushed.iter().flat_map(|word| word.to_ne_bytes()));
        pushed.resize(128, 0);
        unsafe {
            GPU.device.cmd_bind_pipeline(commands, point, pipeline);
            GPU.device.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
            GPU.device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, &pushed);
        }
    }
}

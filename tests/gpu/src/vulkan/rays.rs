//! Ray tracing pipelines, and their shader binding tables.

use ash::{khr, vk};
use chamfer::dialect::Stage;

use super::Program;
use super::device::GPU;
use super::resources::Bound;

/// The stage that starts each group of a table, in the order that `vkCmdTraceRaysKHR` takes them.
const TABLES: [Stage; 4] = [Stage::RayGen, Stage::Miss, Stage::ClosestHit, Stage::Callable];

/// The bytes of a handle on every device.
const HANDLE_SIZE: usize = 32;

/// Room for a handle and a word, at the strictest alignment that a device may ask for.
const RECORD_WORDS: usize = 16;

struct Group {
    table: Stage,
    info: vk::RayTracingShaderGroupCreateInfoKHR<'static>,
}

impl Program {
    /// Launches `width` by `height` rays, which may each trace one more from a hit.
    ///
    /// A closest-hit shader starts a hit group, which the any-hit and intersection shaders after it
    /// join. Each table has its groups in the order of their shaders, and the `shaderRecordEXT`
    /// block of a group holds the group's number in the whole pipeline.
    #[must_use]
    pub fn trace_rays(self, width: u32, height: u32) -> Self {
        let functions = khr::ray_tracing_pipeline::Device::new(&GPU.instance, &GPU.device);
        let groups = self.groups();
        let infos = Vec::from_iter(groups.iter().map(|group| group.info));
        let (layout, set) = self.layout();
        let pipeline = self.with_stages(|stages| {
            let info = vk::RayTracingPipelineCreateInfoKHR::default()
                .stages(stages)
                .groups(&infos)
                .max_pipeline_ray_recursion_depth(2)
                .layout(layout);
            let at_once = vk::DeferredOperationKHR::null();
            let cache = vk::PipelineCache::null();
            unsafe { functions.create_ray_tracing_pipelines(at_once, cache, &[info], None) }
                .unwrap()[0]
        });
        let count = groups.len() as u32;
        let size = groups.len() * HANDLE_SIZE;
        let handles =
            unsafe { functions.get_ray_tracing_shader_group_handles(pipeline, 0, count, size) }
                .unwrap();
        let [launch, misses, hits, callables] = &TABLES.map(|it| table(it, &groups, &handles));
        let point = vk::PipelineBindPoint::RAY_TRACING_KHR;
        GPU.submit(|commands| unsafe {
            self.record_bindings(commands, point, pipeline, layout, set);
            functions.cmd_trace_rays(commands, launch, misses, hits, callables, width, height, 1);
        });
        self
    }

    fn groups(&self) -> Vec<Group> {
        use vk::RayTracingShaderGroupTypeKHR as Kind;
        let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
            .general_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR);
        let mut groups = Vec::new();
        for (&(stage, _), shader) in self.modules.iter().zip(0..) {
            if TABLES.contains(&stage) {
                groups.push(Group { table: stage, info: empty });
            }
            let info = &mut groups.last_mut().expect("the first shader starts a group").info;
            *info = match stage {
                Stage::ClosestHit => info.ty(Kind::TRIANGLES_HIT_GROUP).closest_hit_shader(shader),
                Stage::AnyHit => info.any_hit_shader(shader),
                Stage::Intersection => {
                    info.ty(Kind::PROCEDURAL_HIT_GROUP).intersection_shader(shader)
                }
                _ => info.ty(Kind::GENERAL).general_shader(shader),
            };
        }
        groups
    }
}

/// The table of the groups that a shader of `stage` starts.
fn table(stage: Stage, groups: &[Group], handles: &[u8]) -> vk::StridedDeviceAddressRegionKHR {
    let mut words = Vec::new();
    for (number, (group, handle)) in groups.iter().zip(handles.chunks(HANDLE_SIZE)).enumerate() {
        if group.table == stage {
            words.extend(handle.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)));
            words.push(number as u32);
            words.resize(words.len().next_multiple_of(RECORD_WORDS), 0);
        }
    }
    if words.is_empty() {
        return vk::StridedDeviceAddressRegionKHR::default();
    }
    let usage = vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR;
    let buffer = Bound::buffer(words.len(), usage).holding(&words);
    vk::StridedDeviceAddressRegionKHR {
        device_address: buffer.address(),
        stride: 4 * RECORD_WORDS as u64,
        size: buffer.buffer.range,
    }
}

//! Release and acquire under the Vulkan memory model.

use chamfer::{Options, Source, Stage};
use chamfer_gpu::vulkan::Resource::Storage;
use chamfer_gpu::vulkan::{self, Program};
use spirv::{MemoryModel, MemorySemantics, Op, Scope};

use crate::{in_each_variant, shader};

const GROUPS: u32 = 24;
const GROUP_SIZE: u32 = 16;

/// Each work group sums its inputs and releases the sum. The group that finishes last acquires all
/// the sums and adds them up, so that no group waits for another.
const REDUCTION: &str = "
    #pragma use_vulkan_memory_model
    layout(local_size_x = 16) in;
    layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
    layout(binding = 1) buffer Progress { uint finished; uint total; nonprivate uint sums[]; };
    shared uint parts[16];
    const int RELEASE = gl_SemanticsRelease | gl_SemanticsMakeAvailable;
    const int ACQUIRE = gl_SemanticsAcquire | gl_SemanticsMakeVisible;
    void main() {
        parts[gl_LocalInvocationIndex] = inputs[gl_GlobalInvocationID.x];
        controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
                       gl_SemanticsAcquireRelease);
        if (gl_LocalInvocationIndex != 0) return;
        uint sum = 0;
        for (int i = 0; i < parts.length(); i++) sum += parts[i];
        sums[gl_WorkGroupID.x] = sum;
        uint earlier =
            atomicAdd(finished, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, RELEASE);
        if (earlier + 1 < gl_NumWorkGroups.x) return;
        uint count = atomicLoad(finished, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, ACQUIRE);
        sum = 0;
        for (uint i = 0; i < count; i++) sum += sums[i];
        atomicStore(total, sum, gl_ScopeQueueFamily, 0, gl_SemanticsRelaxed);
    }";

fn reduction() -> String {
    shader(&["KHR_memory_scope_semantics"], REDUCTION)
}

#[test]
fn the_last_group_acquires_what_the_others_released() {
    let mut random = fastrand::Rng::with_seed(1);
    let inputs = Vec::from_iter((0..GROUPS * GROUP_SIZE).map(|_| random.u32(..1000)));
    let mut expected = vec![GROUPS, inputs.iter().sum()];
    expected.extend(inputs.chunks(GROUP_SIZE as usize).map(|group| group.iter().sum::<u32>()));
    in_each_variant(|options| {
        let program = Program::translate(options, &[Source::new(Stage::Compute, &reduction())])
            .bind(&[Storage(&inputs)])
            .bind(&[Storage(&vec![0; expected.len()])]);
        assert_eq!(program.dispatch(GROUPS).words(1), expected);
    });
}

/// A CPU keeps its stores in order, so the sums come out right whatever the module asks for.
#[test]
fn the_module_asks_for_the_order_that_the_source_does() {
    let queue_family = Scope::QueueFamily as u32;
    let buffers = MemorySemantics::UNIFORM_MEMORY;
    let release = buffers | MemorySemantics::RELEASE | MemorySemantics::MAKE_AVAILABLE;
    let acquire = buffers | MemorySemantics::ACQUIRE | MemorySemantics::MAKE_VISIBLE;
    in_each_variant(|options| {
        let module = Module::of(options);
        assert_eq!(module.operands(Op::MemoryModel)[1], MemoryModel::Vulkan as u32);
        assert_eq!(module.ordering(Op::AtomicIAdd), [queue_family, release.bits()]);
        assert_eq!(module.ordering(Op::AtomicLoad), [queue_family, acquire.bits()]);
    });
}

struct Module(Vec<u32>);

impl Module {
    fn of(options: &Options) -> Self {
        let text = reduction();
        Self(vulkan::valid_modules(options, &[Source::new(Stage::Compute, &text)]).remove(0).1)
    }

    /// The operands of each instruction `op`.
    fn each(&self, op: Op) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.0[5..];
        let instructions =
            std::iter::from_fn(move || rest.split_off(..(*rest.first()? >> 16) as usize));
        instructions.filter(move |words| words[0] & 0xffff == op as u32).map(|words| &words[1..])
    }

    fn operands(&self, op: Op) -> &[u32] {
        self.each(op).next().unwrap_or_else(|| panic!("the module has no {op:?}"))
    }

    /// The scope and the semantics of the atomic instruction `op`.
    fn ordering(&self, op: Op) -> [u32; 2] {
        let value = |id| self.each(Op::Constant).find(|operands| operands[1] == id).unwrap()[2];
        let operands = self.operands(op);
        [operands[3], operands[4]].map(value)
    }
}

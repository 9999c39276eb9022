//! Scopes, semantics and the Vulkan memory model.

use spirv::{MemoryAccess, MemoryModel, MemorySemantics as Semantics, Op, Scope};

use super::{Case, compute};

const PRAGMA: &str = "#pragma use_vulkan_memory_model\n";

fn kernel(text: &str) -> Case {
    compute("KHR_memory_scope_semantics", text)
}

#[test]
fn an_atomic_function_has_the_scope_and_semantics_that_it_is_given() {
    let text = "layout(binding = 0) buffer B { uint flag; };
        @ atomicStore(flag, 9u, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
            gl_SemanticsRelease);";
    let module = kernel(text).module();
    let semantics = (Semantics::RELEASE | Semantics::UNIFORM_MEMORY).bits();
    let operands = module.values(&module.only(Op::AtomicStore)[1..]);
    assert_eq!(operands, [Scope::Workgroup as u32, semantics, 9]);
    assert_eq!(module.only(Op::MemoryModel)[1], MemoryModel::GLSL450 as u32);

    let available = text.replace("Release", "Release | gl_SemanticsMakeAvailable");
    assert_eq!(kernel(&available).module().only(Op::MemoryModel)[1], MemoryModel::Vulkan as u32);
    kernel(&text.replace("Release", "Acquire")).fails("cannot acquire");
    kernel(&text.replace("Release", "Relaxed")).fails("a storage class needs");
}

#[test]
fn in_the_vulkan_model_each_access_says_who_must_see_it() {
    let text = "layout(binding = 0) workgroupcoherent buffer B { uint a; } b; @ b.a = 1u;";
    let module = kernel(&format!("{PRAGMA}{text}")).module();
    let &[_, _, access, scope] = module.only(Op::Store) else { panic!("it has no scope") };
    let expected = MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::NON_PRIVATE_POINTER;
    assert_eq!((access, module.value(scope)), (expected.bits(), Scope::Workgroup as u32));
    assert_eq!(module.decorations("b"), "Binding 0, DescriptorSet 0");

    let module = kernel(text).module();
    assert_eq!(module.only(Op::Store).len(), 2);
    assert!(module.decorations("b").contains("Coherent"));
}

#[test]
fn the_optimiser_reads_again_after_an_acquire() {
    let text = "layout(binding = 0) nonprivate buffer B { uint data; uint flag; uint sum; };
        @ uint before = data;
        atomicLoad(flag, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
        sum = data - before;";
    let module = kernel(text).optimized().module();
    assert_eq!((module.count(Op::AtomicLoad), module.count(Op::Load)), (1, 2));
    let loads = module.all(Op::Load);
    assert_eq!(module.only(Op::ISub)[2..], [loads[1][1], loads[0][1]]);
}

#[test]
fn a_split_barrier_is_only_for_compute_shaders() {
    let text = "@ controlBarrierArrive(); controlBarrierWait();";
    let module = compute("EXT_split_barrier", text).module();
    let halves = [Op::ControlBarrierArriveINTEL, Op::ControlBarrierWaitINTEL];
    assert_eq!(halves.map(|op| module.value(module.only(op)[0])), [Scope::Workgroup as u32; 2]);
    super::shader(chamfer::Stage::TessControl, "EXT_split_barrier", text).fails("not available");
}

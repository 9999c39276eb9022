//! Attributes, null initialisers, and the other extensions that add one thing each.

use chamfer::Stage::Fragment;
use chamfer::back::spirv::Environment;
use spirv::{ExecutionMode, FunctionControl, LoopControl, Op, SelectionControl};

use super::{compute, shader};

const BUFFER: &str = "layout(binding = 0) buffer B { int n; int data[]; };";

#[test]
fn attributes_become_controls_with_and_without_the_optimiser() {
    let text = format!(
        "{BUFFER} [[noinline]] int twice(int i) {{ return i * 2; }}
        @ [[unroll]] for (int i = 0; i < n; i++) data[i] = twice(i);
        [[dont_flatten]] if (n > 2) data[0] = 1;"
    );
    let case = compute("EXT_control_flow_attributes EXT_function_control_attributes", &text);
    for module in [case.module(), case.optimized().module()] {
        assert_eq!(module.only(Op::LoopMerge)[2], LoopControl::UNROLL.bits());
        assert_eq!(module.only(Op::SelectionMerge)[1], SelectionControl::DONT_FLATTEN.bits());
        let controls = module.all(Op::Function);
        assert!(controls.iter().any(|it| it[2] == FunctionControl::DONT_INLINE.bits()));
    }
    compute("EXT_function_control_attributes", "int noinline;").fails("a reserved word");
}

#[test]
fn a_null_initialiser_suits_any_size() {
    let text = format!(
        "{BUFFER} layout(constant_id = 0) const int N = 2;
        @ int own[N] = {{}}; data[0] = own[n];"
    );
    let module = compute("EXT_null_initializer", &text).optimized().module();
    assert_eq!(module.only(Op::ConstantNull)[0], module.only(Op::TypeArray)[0]);
    let text = format!("{BUFFER} shared int total = {{}}; @ n = total;");
    let module = compute("EXT_null_initializer", &text).module();
    let is_shared = |it: &&[u32]| it[2] == spirv::StorageClass::Workgroup as u32;
    let total = module.all(Op::Variable).into_iter().find(is_shared).unwrap();
    assert_eq!(total[3], module.only(Op::ConstantNull)[1]);
}

#[test]
fn a_length_of_64_bits() {
    let extensions = "EXT_shader_64bit_indexing EXT_shader_explicit_arithmetic_types_int64";
    let text = "#pragma shader_64bit_indexing
        layout(binding = 0) writeonly buffer B { int64_t a, b; int three[3]; int data[]; };
        @ a = data.length64(); b = three.length64();";
    let module = compute(extensions, text).optimized().module();
    let length = module.only(Op::ArrayLength);
    assert!(module.all(Op::TypeInt).contains(&&[length[0], 64, 0][..]) && length[3] == 3);
    assert_eq!(module.value(module.all(Op::Store)[1][1]), 3);
    compute("", &format!("{BUFFER} @ data.length64();"))
        .with(|it| it.spec = Some(chamfer::Spec::Vulkan))
        .fails("not available");
}

#[test]
fn a_specialised_work_group_is_a_mode_from_spirv_1_6_on() {
    let case = compute("", "layout(local_size_x_id = 3) in;");
    assert_eq!(case.module().mode(ExecutionMode::LocalSize), Some(&[1, 1, 1][..]));
    let module = case.in_environment(Environment::Vulkan1_3).module();
    assert_eq!(
        module.mode(ExecutionMode::LocalSizeId).unwrap()[0],
        module.only(Op::SpecConstant)[1]
    );
}

#[test]
fn the_arbs_ballots_need_no_vulkan_1_1() {
    let text = format!("{BUFFER} @ n = readFirstInvocationARB(int(gl_SubGroupSizeARB));");
    for extensions in ["ARB_shader_ballot", "ARB_shader_ballot KHR_shader_subgroup_basic"] {
        let module = compute(extensions, &text).in_environment(Environment::Vulkan1_0).module();
        assert_eq!(module.needs(), "SubgroupBallotKHR SPV_KHR_shader_ballot");
    }
}

#[test]
fn shared_blocks_are_views_of_the_same_memory() {
    let text = "shared A { vec3 v; float f; } a; shared B { uint u[4]; } b; @ a.f = float(b.u[0]);";
    let module = compute("EXT_shared_memory_block", text).module();
    assert_eq!(module.decorations("A"), "0: Offset 0, 1: Offset 12, Block");
    assert_eq!([module.decorations("a"), module.decorations("b")], ["Aliased", "Aliased"]);
}

#[test]
fn a_tile_image_has_the_type_of_its_output() {
    let text = "layout(location = 1) tileImageEXT attachmentEXT before[2];
        layout(location = 2) out vec4 after;
        @ after = colorAttachmentReadEXT(before[1]);";
    let case = |text: &str| shader(Fragment, "EXT_shader_tile_image", text);
    let module = case(text).module();
    assert_eq!(module.only(Op::Store)[1], module.only(Op::ColorAttachmentReadEXT)[1]);
    case(&text.replace("out vec4 after", "out ivec4 other; vec4 after"))
        .fails("an output of its type");
    case(&format!("layout(location = 2) tileImageEXT attachmentEXT again; {text}")).fails("shares");
}

#[test]
fn qualifiers_that_need_or_exclude_each_other() {
    shader(Fragment, "EXT_post_depth_coverage", "layout(post_depth_coverage) in;")
        .fails("needs `early_fragment_tests`");
    let both = "layout(local_size_x = 2, local_size_y = 2) in;
        layout(derivative_group_quadsKHR, derivative_group_linearKHR) in;";
    compute("KHR_compute_shader_derivatives", both).fails("only one kind");
    let heap = |text| compute("EXT_descriptor_heap", text);
    heap("layout(descriptor_stride = 16) uniform texture2D t[];").fails("needs `descriptor_heap`");
    heap("layout(descriptor_heap) uniform sampler2D t[];").fails("images and samplers apart");
}

//! Narrow and small numbers, dot products, and arithmetic on references.

use spirv::Op;

use super::{compute, shader};

#[test]
fn a_stored_constant_needs_no_arithmetic() {
    let text = "layout(binding = 0) buffer B { float16_t h; int16_t s; };
        @ h = float16_t(3); s = int16_t(-2);";
    let module = compute("EXT_shader_16bit_storage", text).module();
    assert_eq!(module.needs(), "StorageBuffer16BitAccess SPV_KHR_16bit_storage");
    assert_eq!(module.value(module.only(Op::FConvert)[2]), 3f32.to_bits());
    assert_eq!(module.value(module.only(Op::SConvert)[2]), -2i32 as u32);

    let text = "layout(binding = 0) buffer B { float16_t h, g; }; @ h = 3.0hf; g *= g;";
    let module = compute("EXT_shader_explicit_arithmetic_types", text).module();
    assert_eq!(module.value(module.all(Op::Store)[0][1]), 0x4200);
}

#[test]
fn a_change_of_sign_is_made_at_32_bits() {
    let text = "layout(binding = 0) buffer B { int i; uint u; uint8_t narrow; int8_t small; };
        @ i = int(narrow); small = int8_t(u);";
    let module = compute("EXT_shader_8bit_storage", text).module();
    assert_eq!(module.needs(), "UniformAndStorageBuffer8BitAccess SPV_KHR_8bit_storage");
    assert_eq!(module.only(Op::Bitcast)[2], module.only(Op::UConvert)[1]);
    assert_eq!(module.all(Op::Store)[1][1], module.only(Op::SConvert)[1]);
}

#[test]
fn a_narrow_unsigned_argument_is_promoted_to_int() {
    let text =
        "layout(binding = 0) buffer B { uint16_t u; int i; }; @ i = bitfieldExtract(u, 0, 2);";
    let module = compute("EXT_shader_explicit_arithmetic_types_int16", text).module();
    assert_eq!((module.count(Op::BitFieldSExtract), module.count(Op::BitFieldUExtract)), (1, 0));
}

#[test]
fn a_small_float_is_rounded_to_its_own_format() {
    for (extension, ty, number, bits) in [
        ("EXT_bfloat16", "bfloat16_t", "-1.5", 0xBFC0),
        ("EXT_float_e5m2", "floate5m2_t", "3.0", 0x42),
        ("EXT_float_e4m3", "floate4m3_t", "448.0", 0x7E),
        ("EXT_float_e4m3", "floate4m3_t", "1.01", 0x38),
    ] {
        let text = format!("layout(binding = 0) buffer B {{ {ty} a; }}; @ a = {ty}({number});");
        let module = compute(extension, &text).module();
        assert_eq!(module.value(module.only(Op::Store)[1]), bits, "{ty}({number})");
    }
    compute("EXT_bfloat16", "@ bfloat16_t a; a = a + a;").fails("cannot add");
}

#[test]
fn the_signs_of_its_operands_choose_a_dot_product() {
    let text = "layout(binding = 0) buffer B { int i; uint u; };
        @ i = dotPacked4x8EXT(u, i); u = dotPacked4x8AccSatEXT(u, u, u);";
    let module = compute("EXT_integer_dot_product", text).module();
    let loads = module.all(Op::Load);
    assert_eq!(module.only(Op::SUDot)[2..], [loads[1][1], loads[0][1], 0]);
    assert_eq!(module.count(Op::UDotAccSat), 1);
}

#[test]
fn a_reference_counts_in_padded_blocks() {
    let text = "layout(buffer_reference, buffer_reference_align = 8) buffer R { int a, b, c; };
        layout(push_constant) uniform P { R r; int n; };
        @ (r + n).a = 1;";
    let module = compute("EXT_buffer_reference2", text).module();
    assert_eq!(module.value(module.only(Op::IMul)[3]), 16);
}

#[test]
fn interpolating_a_half_needs_amds_extension() {
    let text = "layout(location = 0) in float16_t a; layout(location = 0) out float b;
        @ b = interpolateAtCentroid(a);";
    let module = shader(chamfer::Stage::Fragment, "AMD_gpu_shader_half_float", text).module();
    assert!(module.needs().contains("SPV_AMD_gpu_shader_half_float"));
}

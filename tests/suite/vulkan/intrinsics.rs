//! `GL_EXT_spirv_intrinsics`.

use chamfer::Stage::Fragment;
use spirv::{ExecutionMode, Op};

use super::{compute, shader};

const EXTENSION: &str = "EXT_spirv_intrinsics";

#[test]
fn an_instruction_brings_what_it_needs_only_if_it_is_called() {
    let declarations = r#"layout(binding = 0) buffer B { uvec2 time; };
        spirv_instruction(extensions = ["SPV_KHR_shader_clock"], capabilities = [5055], id = 5056)
        uvec2 clock(uint scope);"#;
    assert_eq!(compute(EXTENSION, declarations).module().needs(), "");
    let text = format!("{declarations} @ time = clock(3u) - clock(3u);");
    let module = compute(EXTENSION, &text).optimized().module();
    assert_eq!(module.needs(), "ShaderClockKHR SPV_KHR_shader_clock");
    let scopes = module.all(Op::ReadClockKHR).into_iter().map(|it| module.value(it[2]));
    assert_eq!(Vec::from_iter(scopes), [3, 3]);
}

#[test]
fn an_operand_is_a_value_a_literal_or_a_pointer() {
    let text = "layout(binding = 0) buffer B { vec4 v; float f; };
        spirv_instruction(id = 81) float extract(vec4 whole, spirv_literal int index);
        spirv_instruction(id = 62) void store(spirv_by_reference float target, float value);
        @ store(f, extract(v, 2));";
    let module = compute(EXTENSION, text).optimized().module();
    let extract = module.only(Op::CompositeExtract);
    assert_eq!(extract[2..], [module.only(Op::Load)[1], 2]);
    let store = module.only(Op::Store);
    assert!(
        store[1] == extract[1] && module.all(Op::AccessChain).iter().any(|it| it[1] == store[0])
    );
    compute(EXTENSION, "spirv_instruction(id = 1) void f() {}").fails("has no body");
}

#[test]
fn a_shader_can_declare_a_built_in_and_a_mode() {
    let text = r#"spirv_execution_mode(extensions = ["SPV_EXT_shader_stencil_export"],
            capabilities = [5013], 5027);
        spirv_decorate(11, 5014) out int gl_Stencil;
        @ gl_Stencil = 1;"#;
    let module = shader(Fragment, EXTENSION, text).module();
    assert_eq!(module.mode(ExecutionMode::StencilRefReplacingEXT), Some(&[][..]));
    assert_eq!(module.decorations("gl_Stencil"), "BuiltIn 5014");
}

//! Has DXC turn HLSL into SPIR-V that behaves as it would on Direct3D.

use std::collections::HashMap;

use chamfer::interface::{HlslRegister, RegisterClass, RegisterContents};
use chamfer::tree::Scalar;
use chamfer::{Reflection, Stage, Translation};

use super::{dxc_command, server};
use crate::scene::words_of;
use crate::vulkan::validate;

/// The binding of the push constants. The parameters of the draw are at the next.
pub(crate) const FIRST_HOST_BINDING: u32 = 250;

const AS_IN_DIRECT3D: [&str; 4] = ["-spirv", "-Vd", "-fvk-use-dx-layout", "-fvk-use-dx-position-w"];

/// Each register gets the binding that the reflection lists for it. `constants` has the number and
/// the bits of each specialisation constant that is set.
#[track_caller]
pub(crate) fn to_spirv(
    translation: &Translation,
    constants: &[(u32, u32)],
) -> Vec<(Stage, Vec<u32>)> {
    let reflection = &translation.reflection;
    let stages = translation.outputs.iter().map(|output| output.stage);
    let last = stages.rev().find(|stage| stage.is_pre_rasterization());
    let mut modules = Vec::new();
    for output in &translation.outputs {
        let text = output.code.as_str().expect("it is HLSL");
        // This is for FXC. DXC crashes where it writes SPIR-V for it and a `break` is nested.
        let text = &text.replace("[branch] switch", "switch");
        let mut command = dxc_command(text, output.stage, 68);
        command.extend(AS_IN_DIRECT3D.map(String::from));
        if Some(output.stage) == last {
            command.push("-fvk-invert-y".into());
        }
        if text.contains("Wave") {
            command.push("-fspv-target-env=vulkan1.1".into());
        }
        // The text for FXC has `?:` of vectors, which later versions of the language lack.
        if reflection.target_version < Some(60) {
            command.extend(["-HV", "2018"].map(String::from));
        }
        let registers = reflection.hlsl_registers.iter().filter(|it| it.stage == output.stage);
        command.extend(registers.flat_map(binding_arguments));
        command.extend(constants.iter().map(|&(id, bits)| definition(reflection, id, bits)));
        let (code, _) = server::run(&command, text).unwrap_or_else(|it| panic!("{it}"));
        let mut words = words_of(&code);
        locate_by_semantics(&mut words);
        // A driver may crash on such a module.
        if let Err(complaint) = validate(&words, "vulkan1.3", "--skip-block-layout") {
            panic!("DXC writes invalid SPIR-V: {complaint}\n{text}");
        }
        modules.push((output.stage, words));
    }
    modules
}

fn binding_arguments(register: &HlslRegister) -> [String; 5] {
    let letter = match register.class {
        RegisterClass::ConstantBuffer => 'b',
        RegisterClass::ShaderResource => 't',
        RegisterClass::Sampler => 's',
        RegisterClass::UnorderedAccess => 'u',
    };
    let binding = match register.contents {
        RegisterContents::PushConstants => FIRST_HOST_BINDING,
        RegisterContents::DrawParameters => FIRST_HOST_BINDING + 1,
        _ => register.binding,
    };
    let name = format!("{letter}{}", register.register);
    let [space, binding, set] = [register.space, binding, register.group].map(|it| it.to_string());
    ["-fvk-bind-register".into(), name, space, binding, set]
}

fn definition(reflection: &Reflection, id: u32, bits: u32) -> String {
    let constant = reflection.specialization_constants.iter().find(|it| it.id == id);
    match constant.and_then(|it| it.ty.scalar()) {
        Some(Scalar::Float) => format!("-DCF_CONSTANT_{id}={:?}f", f32::from_bits(bits)),
        Some(Scalar::Uint) => format!("-DCF_CONSTANT_{id}={bits}u"),
        _ => format!("-DCF_CONSTANT_{id}={}", bits.cast_signed()),
    }
}

/// DXC numbers the locations in their order. This takes each from its `TEXCOORD` semantic, which
/// ends the name of the variable.
fn locate_by_semantics(words: &mut [u32]) {
    const HEADER: usize = 5;
    const NAME: u32 = 5;
    const DECORATE: u32 = 71;
    const LOCATION: u32 = 30;
    let mut locations = HashMap::new();
    let mut rest = &mut words[HEADER..];
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at_mut(first as usize >> 16);
        match (first & 0xffff, &mut instruction[1..]) {
            (NAME, [variable, name @ ..]) => {
                let name = Vec::from_iter(name.iter().flat_map(|word| word.to_le_bytes()));
                let name = String::from_utf8_lossy(&name);
                if let Some((_, number)) = name.trim_end_matches('\0').split_once(".var.TEXCOORD") {
                    locations.insert(*variable, number.parse().unwrap_or(0));
                }
            }
            (DECORATE, [variable, LOCATION, location]) => {
                *location = locations.get(variable).copied().unwrap_or(*location);
            }
            _ => {}
        }
    }
}

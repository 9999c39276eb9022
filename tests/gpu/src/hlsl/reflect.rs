//! Holds the reflection, and the stages of a program, to what `D3DReflect` says of FXC's code.

use chamfer::interface::{HlslRegister, RegisterClass, RegisterContents, Uniform};
use chamfer::{Reflection, Stage};

/// Checks each stage with its description, which has a line for each fact.
pub(super) fn check(stages: &[(Stage, String)], reflection: &Reflection) -> Result<(), String> {
    for (stage, description) in stages {
        check_resources(*stage, description, reflection)?;
    }
    for ((_, earlier), (stage, later)) in stages.iter().zip(stages.iter().skip(1)) {
        for (given, taken) in [("output ", "input "), ("patch ", "patch ")] {
            if given == "output " || *stage == Stage::TessEvaluation {
                check_signatures(&ports(earlier, given), &ports(later, taken))?;
            }
        }
    }
    Ok(())
}

/// The semantic, the register and the components of each member of a signature.
fn ports<'a>(description: &'a str, kind: &str) -> Vec<&'a str> {
    description.lines().filter_map(|line| line.strip_prefix(kind)).collect()
}

fn check_signatures(outputs: &[&str], inputs: &[&str]) -> Result<(), String> {
    const GENERATED: [&str; 3] = ["SV_IsFrontFace", "SV_PrimitiveID", "SV_SampleIndex"];
    let is_generated = |input: &str| GENERATED.iter().any(|name| input.starts_with(name));
    // A value that has no register is not part of the match.
    let has_register = |input: &str| !input.contains(&u32::MAX.to_string());
    match inputs.iter().find(|it| !outputs.contains(it) && !is_generated(it) && has_register(it)) {
        Some(input) => Err(format!("the signatures differ: `{input}` is not among {outputs:?}")),
        None => Ok(()),
    }
}

fn check_resources(stage: Stage, description: &str, reflection: &Reflection) -> Result<(), String> {
    let mut members: &[Uniform] = &[];
    for line in description.lines() {
        let is_listed = match Vec::from_iter(line.split(' '))[..] {
            ["resource", name, kind, number] => {
                let place = (stage, class_of(kind), number.parse().unwrap());
                let mut registers = reflection.hlsl_registers.iter();
                let found = registers.find(|it| (it.stage, it.class, it.register) == place);
                members = found.map_or(&[], |register| members_in(register, reflection));
                found.is_some_and(|register| is_bound_as_named(name, register, reflection))
            }
            ["member", path, offset] => {
                let is_named = |it: &&Uniform| {
                    let name = &it.name;
                    name == path || name.split_once('.').is_some_and(|(_, rest)| rest == path)
                };
                let mut named = members.iter().filter(is_named).peekable();
                named.peek().is_none() || named.any(|it| it.offset == offset.parse().ok())
            }
            _ => true,
        };
        if !is_listed {
            return Err(format!("the reflection differs from FXC's `{line}`"));
        }
    }
    Ok(())
}

/// That of a `D3D_SHADER_INPUT_TYPE`.
fn class_of(kind: &str) -> RegisterClass {
    match kind {
        "0" => RegisterClass::ConstantBuffer,
        "3" => RegisterClass::Sampler,
        "2" | "7" => RegisterClass::ShaderResource,
        _ => RegisterClass::UnorderedAccess,
    }
}

/// Whether a texture, an image or a uniform block called `name` has the binding of `register`.
fn is_bound_as_named(name: &str, register: &HlslRegister, reflection: &Reflection) -> bool {
    let opaque = reflection.samplers.iter().chain(&reflection.images);
    let opaque = opaque.map(|it| (&it.name, it.array_size, it.group, it.binding));
    let blocks = reflection.uniform_blocks.iter();
    let blocks = blocks.map(|it| (&it.name, it.array_size, it.group, it.binding));
    let mut named = opaque.chain(blocks).filter(|it| it.0 == name && it.1 == 1);
    named.all(|(.., group, binding)| {
        (group, binding) == (Some(register.group), Some(register.binding))
    })
}

/// The leaves of the constant buffer in `register`.
fn members_in<'a>(register: &HlslRegister, reflection: &'a Reflection) -> &'a [Uniform] {
    let slot = (register.group, register.binding);
    let block = match register.contents {
        RegisterContents::PushConstants => reflection.push_constants.first(),
        RegisterContents::Resource => {
            if reflection.default_block.as_ref().is_some_and(|it| (it.group, it.binding) == slot) {
                return &reflection.uniforms;
            }
            reflection.uniform_blocks.iter().find(|it| it.group.zip(it.binding) == Some(slot))
        }
        _ => None,
    };
    block.map_or(&[], |block| &block.members)
}

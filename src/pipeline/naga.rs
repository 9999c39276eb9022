//! The last step for the targets that go through naga.

use super::pass::each_shader;
use super::{Code, Options, Output, Pass, Target};
use crate::back::naga::{self as back, Language, Module, Writer};
use crate::diagnostic::Report;
use crate::dialect::Stage;
use crate::interface::{Naming, Reflection};
use crate::transforms::naga::spell_out_operations;
use crate::tree::Shader;

/// A program in naga's IR.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NagaTranslation {
    /// A module for each stage, in the order of the pipeline. Each has passed naga's validator.
    pub modules: Vec<(Stage, Module)>,
    /// What the host needs in order to feed them.
    pub reflection: Reflection,
    /// What was taken with a warning.
    pub warnings: Report,
}

pub(super) fn writer(options: &Options, enabled: &[Pass]) -> Writer {
    let language = match options.target {
        Target::Hlsl => Language::Hlsl,
        Target::Msl => Language::Msl,
        _ => Language::Wgsl,
    };
    Writer::new(
        language,
        options.is_hardened(),
        enabled.iter().any(|pass| pass.name == "ensure-loop-progress"),
        options.verify,
    )
}

fn build(
    writer: &mut Writer,
    shaders: &mut [Shader],
    naming: Naming,
    reflection: &Reflection,
) -> Result<Vec<(Stage, Module)>, Report> {
    let language = writer.language;
    let is_alone = shaders.len() == 1;
    let default_block_size = reflection.default_block.as_ref().map_or(0, |block| block.size);
    let mut modules = Vec::with_capacity(shaders.len());
    each_shader(shaders, |shader| {
        let keeps_unused_inputs =
            is_alone && language == Language::Hlsl && shader.stage() == Stage::Fragment;
        let options = back::Options { language, naming, keeps_unused_inputs, default_block_size };
        let (module, warnings) = back::build(shader, &options, &mut writer.spare)?;
        shader.warnings.extend(warnings);
        modules.push((shader.stage(), module));
        Ok(())
    })?;
    Ok(modules)
}

pub(super) fn modules(
    writer: &mut Writer,
    shaders: &mut [Shader],
    naming: Naming,
    reflection: &Reflection,
) -> Result<Vec<(Stage, Module)>, Report> {
    // wgpu may give a module to any writer.
    each_shader(shaders, |shader| spell_out_operations(shader, false))?;
    let modules = build(writer, shaders, naming, reflection)?;
    for (shader, (_, module)) in shaders.iter().zip(&modules) {
        writer.validate(module).map_err(|error| shader.report(error))?;
    }
    Ok(modules)
}

pub(super) fn write(
    writer: &mut Writer,
    shaders: &mut [Shader],
    naming: Naming,
    reflection: &mut Reflection,
) -> Result<Vec<Output>, Report> {
    let modules = build(writer, shaders, naming, reflection)?;
    if writer.language == Language::Msl {
        // C++ reserves `main`.
        reflection.entry_points.values_mut().for_each(|name| name.to_mut().push('_'));
    }
    let outputs = shaders.iter().zip(&modules).enumerate().map(
        |(position, (shader, &(stage, ref module)))| {
            let next = modules.get(position + 1).map(|(_, next)| next);
            match writer.write(module, shader, next, &mut reflection.metal_slots) {
                Ok(text) => Ok(Output { stage, code: Code::Text(text) }),
                Err(error) => Err(shader.report(error)),
            }
        },
    );
    let outputs = outputs.collect();
    modules.into_iter().for_each(|(_, module)| writer.spare.reclaim(module));
    outputs
}

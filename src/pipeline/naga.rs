//! The last step for the targets that go through naga.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::body::each_shader;
use super::program::{self, Finished};
use super::schedule::Schedule;
use super::writers::write_wgsl;
use super::{Code, Options, Output, Target};
use crate::back::naga::{self as back, Language, Module, Writer};
use crate::back::wgsl;
use crate::diagnostic::{Diagnostic, Report, Span};
use crate::dialect::Stage;
use crate::interface::{Naming, Reflection};
use crate::tree::Shader;

/// A program in naga's IR.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NagaTranslation {
    /// A module for each stage, in the order of the pipeline. Each has passed naga's validator.
    pub modules: Vec<(Stage, Module)>,
    /// What the host needs in order to feed them.
    pub reflection: Reflection,
    /// What was accepted with a warning.
    pub warnings: Report,
}

pub(super) fn writer(options: &Options, schedule: &Schedule) -> Writer {
    let language = match options.target {
        Target::Hlsl => Language::Hlsl,
        Target::Msl => Language::Msl,
        _ => Language::Wgsl,
    };
    let bounds_loops = schedule.is_on("ensure-loop-progress");
    Writer::new(language, options.is_hardened(), bounds_loops, options.verify)
}

pub(super) fn translate(
    shaders: &mut [Shader],
    options: &Options,
) -> Result<NagaTranslation, Report> {
    if !matches!(options.target, Target::Wgsl | Target::Hlsl | Target::Msl) {
        let message = "a naga module needs WGSL, HLSL or MSL as the target";
        return Err(Diagnostic::error(Span::NONE, message).into());
    }
    let options = Options { target: Target::Wgsl, ..options.clone() };
    let schedule = Schedule::new(&options)?;
    let Finished { written: modules, reflection, warnings } =
        program::finish(shaders, &options, &schedule, |shaders, naming, _| {
            modules(&mut wgsl::Writer::default(), shaders, naming)
        })?;
    Ok(NagaTranslation { modules, reflection, warnings })
}

/// Writes each shader as WGSL for wgpu, and has naga read and validate that.
pub(super) fn modules(
    writer: &mut wgsl::Writer,
    shaders: &mut [Shader],
    naming: Naming,
) -> Result<Vec<(Stage, Module)>, Report> {
    let outputs = write_wgsl(writer, shaders, wgsl::Environment::Wgpu, naming)?;
    let mut modules = Vec::with_capacity(outputs.len());
    for Output { stage, code } in outputs {
        let Code::Text(text) = code else { continue };
        let module = read(&text).map_err(|complaint| {
            let message = format!("naga rejects the WGSL of the {stage} shader");
            Diagnostic::error(Span::NONE, message).with_note(complaint)
        })?;
        modules.push((stage, module));
    }
    Ok(modules)
}

/// naga recurses over statements and expressions, and without optimisation takes much stack a
/// level. So it gets a thread of its own.
fn read(text: &str) -> Result<Module, String> {
    const STACK_BYTES: usize = 64 << 20;
    let work = || {
        let module = naga::front::wgsl::parse_str(text).map_err(|it| it.emit_to_string(text))?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.validate(&module).map_err(|error| error.emit_to_string(text))?;
        Ok(module)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| error.to_string())?;
        thread.join().unwrap_or_else(|_| Err("naga has panicked".to_owned()))
    })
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
    each_shader(shaders, &mut |shader| {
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
    let mut outputs = Vec::with_capacity(modules.len());
    for (position, (shader, (stage, module))) in shaders.iter().zip(&modules).enumerate() {
        let next = modules.get(position + 1).map(|(_, next)| next);
        let written = writer.write(module, shader, next, &mut reflection.metal_slots);
        let text = written.map_err(|error| shader.report(error))?;
        outputs.push(Output { stage: *stage, code: Code::Text(text) });
    }
    for (_, module) in modules {
        writer.spare.reclaim(module);
    }
    Ok(outputs)
}

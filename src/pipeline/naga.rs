//! naga reads the WGSL, to validate it or to give wgpu a module.

use naga::Module;
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::program::{self, Finished};
use super::schedule::Schedule;
use super::writers::write_wgsl;
use super::{Code, Options, Output, Target};
use crate::back::wgsl;
use crate::diagnostic::{Diagnostic, Report, Span, codes};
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

pub(super) fn translate(
    shaders: &mut [Shader],
    options: &Options,
) -> Result<NagaTranslation, Report> {
    if !matches!(options.target, Target::Wgsl | Target::Hlsl | Target::Msl) {
        let message = "a naga module needs WGSL, HLSL or MSL as the target";
        return Err(Diagnostic::error(Span::NONE, message).with_code(codes::OPTION).into());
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

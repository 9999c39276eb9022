//! All that takes a program from the compatibility profile to the core, in one call.
//!
//! The pipeline runs the same steps as passes of their own, under
//! [`Options::core_profile`](crate::Options::core_profile).

use super::lowering::{BuiltinNames, declare_fixed_function, name_builtins};
use super::retarget::retarget_dialect;
use crate::diagnostic::{Diagnostic, Report, Span, codes, fill_codes};
use crate::dialect::Version;
use crate::tree::Shader;

/// Replaces the built-ins that the core profile lacks with declared variables, called by `names`.
///
/// `shaders` are the stages of one program, in order. They keep their `#version`, so write them
/// with [`Options::core_profile`](crate::Options::core_profile).
///
/// ```
/// use chamfer::transforms::{BuiltinNames, to_core_profile};
/// use chamfer::{Options, Source, Stage, Target, Translator};
///
/// let options = Options { target: Target::Glsl, core_profile: true, ..Options::default() };
/// let mut translator = Translator::new(options)?;
/// let text = "#version 120\nvoid main() { gl_FragData[0] = gl_Fog.color; }";
/// let mut shaders = [translator.parse(Source::new(Stage::Fragment, text))?];
/// let names = BuiltinNames::new([("gl_FragData[0]", "albedo"), ("gl_Fog.color", "fog")])?;
/// to_core_profile(&mut shaders, &names)?;
/// let translation = translator.translate_parsed(&mut shaders)?;
/// assert!(translation.text(Stage::Fragment).unwrap().contains("albedo = fog;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the stages are out of order, one that writes a colour has no `main`, or
/// [`name_builtins`] cannot give a name.
pub fn to_core_profile(shaders: &mut [Shader], names: &BuiltinNames) -> Result<(), Report> {
    if !shaders.is_sorted_by_key(|shader| shader.stage().flow_order()) {
        let message = "the stages must be in the order of the pipeline";
        return Err(Diagnostic::error(Span::NONE, message).with_code(codes::USAGE).into());
    }
    for shader in &mut *shaders {
        let version = Version::gl(shader.dialect.version.number).for_core_profile();
        retarget_dialect(shader, version)
            .map_err(|error| shader.report(error.or_code("retarget-dialect")))?;
    }
    declare_fixed_function(shaders).map_err(|errors| errors.or_code("declare-fixed-function"))?;
    for shader in &mut *shaders {
        fill_codes(&mut shader.warnings, "declare-fixed-function");
    }
    name_builtins(shaders, names).map_err(|errors| errors.or_code("name-builtins"))
}

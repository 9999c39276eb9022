//! A shader for each overload of each built-in function.

use chamfer::tree::{Builtin, Direction, Overload, Requirement, Scalar, Shader, Type};
use chamfer::{Options, Source, Stage, Target, Translation, Translator};

/// How chamfer says that it cannot write something.
const REFUSALS: [&str; 3] = [" has no ", "does not write", "does not yet write"];

/// Translates a call of each overload, with the verifier on. Returns the translations of those that
/// `target` has.
///
/// # Errors
/// The shaders that are refused for another reason than that the target lacks something.
pub fn translate_each_builtin(target: Target) -> Result<Vec<Translation>, String> {
    let options = Options { target, verify: true, ..Options::default() };
    let mut translator = Translator::new(options).map_err(|error| error.to_string())?;
    let names = Shader::default();
    // Vectors of the rarer scalars differ only in their size.
    let is_idle = |ty: Type| ty.rows() > 2 && ty.scalar().is_some_and(|it| it.bits() != 32);
    let mut written = Vec::new();
    let mut faults = String::new();
    for overload in Builtin::ALL.iter().flat_map(|function| function.overloads()) {
        let text = caller(overload, &names);
        let source = [Source::new(Stage::Fragment, &text)];
        if overload.parameters().iter().any(|it| is_idle(it.ty))
            || translator.check(&source).is_err()
        {
            continue;
        }
        match translator.translate(&source).map_err(|report| report.to_string()) {
            Ok(translation) => written.push(translation),
            Err(report) if REFUSALS.iter().any(|words| report.contains(words)) => {}
            Err(report) => faults += &format!("{text}\n{report}\n"),
        }
    }
    if faults.is_empty() { Ok(written) } else { Err(faults) }
}

/// A fragment shader that calls `overload`. It is not valid if that needs another stage or a rare
/// extension.
fn caller(overload: Overload, names: &Shader) -> String {
    let mut globals = String::new();
    let mut locals = String::new();
    let mut arguments = Vec::new();
    for (parameter, at) in overload.parameters().iter().zip(0..) {
        let ty = names.type_name(parameter.ty);
        let texel = parameter.ty.image().filter(|_| ty.contains("image")).map(|image| image.texel);
        let format = match texel {
            Some(Scalar::Int) => ", r32i",
            Some(Scalar::Uint) => ", r32ui",
            Some(Scalar::Float) => ", r32f",
            _ => "",
        };
        match parameter.requirement {
            _ if parameter.ty.is_opaque() => {
                globals += &format!("layout(binding = {at}{format}) uniform {ty} a{at};")
            }
            Requirement::None if parameter.direction != Direction::In => {
                locals += &format!("{ty} a{at};")
            }
            Requirement::None | Requirement::Memory => {
                globals += &format!("layout(binding = {at}) buffer B{at} {{ {ty} a{at}; }};")
            }
            _ if parameter.ty.is_array() => {
                locals +=
                    &format!("const {ty} a{at} = {ty}(ivec2(1), ivec2(2), ivec2(3), ivec2(4));")
            }
            _ => locals += &format!("const {ty} a{at} = {ty}(1);"),
        }
        arguments.push(format!("a{at}"));
    }
    let mut call = format!("{}({});", &names[overload.name()], arguments.join(", "));
    if overload.result() != Type::VOID {
        globals += &format!(
            "layout(binding = 9) buffer R {{ {} result; }};",
            names.type_name(overload.result())
        );
        call.insert_str(0, "result = ");
    }
    let subgroups = ["vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "quad"]
        .map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : enable\n"));
    format!("#version 460\n{}{globals} void main() {{ {locals} {call} }}", subgroups.concat())
}

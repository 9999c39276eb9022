//! Moving code from one shader to another: linking the shaders of a stage, and importing a
//! function from a library.

mod functions;
mod properties;
mod transfer;
mod types;
mod variables;

use transfer::{Linkage, Transfer};

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{CallGraph, FunctionId, Namespace, Shader};

/// Adds all of `other` to `shader`, as OpenGL links several shaders of one stage. Globals of one
/// name become one variable, and a call of a prototype finds its definition in the other.
///
/// # Errors
/// If the two disagree on a global or a layout, or both define a function. The error points into
/// the sources of `shader`, which now hold those of `other`.
pub fn link_shaders(shader: &mut Shader, other: &Shader) -> Result<()> {
    if shader.stage() != other.stage() {
        let stages = format!("{} with {}", shader.stage().a_shader(), other.stage().a_shader());
        return Err(Diagnostic::error(Span::NONE, format!("cannot link {stages} into one")));
    }
    let mut transfer = Transfer::new(shader, other, Linkage::ByName)?;
    transfer.properties()?;
    for (_, id) in other.builtins() {
        transfer.variable(id)?;
    }
    for (id, _) in other.globals() {
        transfer.variable(id)?;
    }
    transfer.functions(&vec![true; other.function_ids().len()])?;
    transfer.finish()?;
    properties::check_colors(shader)
}

/// Copies each overload of the function `name` from `library` into `shader`, with the functions,
/// structs and globals that it needs. Returns the overloads in `shader`.
///
/// Everything keeps its name. What `shader` already has, from an earlier import or a shared
/// include, is not copied again, and a uniform, input or output of the same name is the same
/// variable. If `shader` has some other thing under a helper's name, the helper gets a number. A
/// prototype in either shader is bound to the other's definition.
///
/// ```
/// use chamfer::tree_util::{import, to_glsl};
/// use chamfer::{Options, Source, Stage, Translator};
///
/// let mut translator = Translator::new(Options::default())?;
/// let mut parse = |text| translator.parse(Source::new(Stage::Vertex, text));
/// let library = parse("uniform float gain; float boost(float x) { return x * gain; }")?;
/// let mut shader = parse("float boost(float x); void main() { gl_PointSize = boost(2.0); }")?;
/// import(&mut shader, &library, "boost")?;
/// assert!(to_glsl(&shader, chamfer::tree::Shader::ROOT).contains("uniform float gain;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If `library` has no such function, `shader` defines it differently, or the two disagree on a
/// uniform, an input or an output.
pub fn import(shader: &mut Shader, library: &Shader, name: &str) -> Result<Vec<FunctionId>> {
    let is_wanted = |&id: &FunctionId| {
        &library[library[id].name] == name && library[id].namespace == Namespace::User
    };
    let wanted: Vec<FunctionId> =
        library.definitions().map(|(id, _)| id).filter(is_wanted).collect();
    if wanted.is_empty() {
        return Err(super::names::no_such_function(library, name));
    }
    let is_needed = CallGraph::new(library).reachable(wanted.iter().copied());
    let mut transfer = Transfer::new(shader, library, Linkage::Import(&wanted))?;
    transfer.functions(&is_needed)?;
    let imported = wanted.iter().map(|id| transfer.function_ids[id]).collect();
    transfer.finish()?;
    Ok(imported)
}

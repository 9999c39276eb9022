//! The colour of one pixel, and how it comes about.

use hashbrown::HashMap;

use super::Runner;
use super::explanation::{black_textures, halted, undefined, with_unset_uniforms};
use super::inputs::Window;
use super::values::spelled;
use crate::Stage;
use crate::analysis::run::{Ending, Fault, Setup, Shading};
use crate::diagnostic::{Diagnostic, Report, Result, Span, did_you_mean};
use crate::transforms::safety::require_main;
use crate::tree::evaluate::float;
use crate::tree::{
    BuiltinVariable, Known, LayoutKey, Name, NodeId, Shader, Storage, Value, VariableId,
};

/// What [`Runner::inspect`] has seen.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pixel {
    /// Each value that a watched variable got, in order.
    pub assignments: Vec<Assignment>,
    /// Its red, green, blue and alpha, or `None` if it is discarded. Otherwise a warning says why
    /// it is undefined, or an error why the shader did not end.
    pub color: Result<Option<[f32; 4]>, Report>,
    /// What else there is to say.
    pub warnings: Report,
}

/// A value that a variable has got by an initialiser, an assignment or a call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assignment {
    /// The variable.
    pub name: String,
    /// The whole variable afterwards, such as `vec2(1.0, unwritten)`.
    pub value: String,
    /// Where it happened, such as `water.frag:14`.
    pub place: String,
}

impl Runner {
    /// Runs the shader at [`pixel`](Self::pixel), and notes each value that is given to a variable
    /// with one of the `watched` names.
    ///
    /// # Errors
    /// If the shader draws nothing, or has no such variable.
    pub fn inspect(&self, watched: &[&str]) -> Result<Pixel, Report> {
        self.check_pixel(self.pixel)?;
        let (shader, output) = self.drawing_shader()?;
        let mut variables = Vec::new();
        for name in watched {
            variables.extend(variables_called(&shader, name).map_err(|it| shader.report(it))?);
        }
        let shading = Shading::new(self.setup(&shader, Some(output)));
        let setup = &shading.setup;
        let window = Window::new(self);
        let (ending, writes, is_complete) =
            shading.worker(&window).watch(window.move_to_pixel(), &variables);

        let mut places = HashMap::new();
        let mut assignments = Vec::new();
        for write in writes {
            let variable = &shader[write.variable];
            let place = places.entry(write.node).or_insert_with(|| place_of(&shader, write.node));
            assignments.push(Assignment {
                name: name_of(&shader, write.variable).into(),
                value: spelled(&shader, variable.ty, &write.value),
                place: place.clone(),
            });
        }
        let mut warnings = black_textures(setup);
        if !is_complete {
            let message = format!("only the first {} values are shown", assignments.len());
            warnings.push(Diagnostic::warning(Span::NONE, message));
        }
        let subject = format!("pixel {},{}", self.pixel[0], self.pixel[1]);
        let color = ending.map_err(|it| halted(setup, it, &subject)).and_then(|ending| {
            let explain = |fault| undefined(setup, fault, &format!("{subject} is"));
            color_of(setup, &ending).map_err(|fault| with_unset_uniforms(explain(fault), setup))
        });
        let color = color.map_err(|diagnostic| shader.report(diagnostic));
        Ok(Pixel { assignments, color, warnings: Report::new(&shader.sources, warnings) })
    }

    /// The tree that draws, and its first colour output.
    pub(super) fn drawing_shader(&self) -> Result<(Shader, VariableId), Report> {
        let shader = self.program.shader(self.is_lenient)?;
        let output = find_color_output(&shader).map_err(|error| shader.report(error))?;
        Ok((shader, output))
    }
}

fn find_color_output(shader: &Shader) -> Result<VariableId> {
    if shader.stage() != Stage::Fragment {
        let message = format!("{} draws no picture", shader.stage().a_shader());
        return Err(Diagnostic::error(Span::NONE, message));
    }
    require_main(shader)?;
    let mut builtins = [BuiltinVariable::FragColor, BuiltinVariable::FragData].into_iter();
    let builtin = builtins.find(|&it| shader.uses(it)).and_then(|it| shader.find_builtin(it));
    let is_output = |&id: &VariableId| matches!(shader[id].storage, Storage::Out | Storage::InOut);
    let order = |&id: &VariableId| {
        [LayoutKey::Location, LayoutKey::Index].map(|key| shader[id].layout.get(key).unwrap_or(0))
    };
    let declared = shader.globals().map(|(id, _)| id).filter(is_output).min_by_key(order);
    builtin
        .or(declared)
        .ok_or_else(|| Diagnostic::error(Span::NONE, "the shader has no colour output"))
}

/// An output with fewer than four components has no green and blue, and is opaque. An integer
/// counts in 255ths.
pub(super) fn color_of(setup: &Setup<'_>, ending: &Ending) -> Result<Option<[f32; 4]>, Fault> {
    const NAN: Fault = Fault { node: NodeId::NONE, reason: Some("a colour that is NaN") };
    let components = match ending {
        Ending::Value(components) => components,
        Ending::Discarded => return Ok(None),
        &Ending::Undecided(fault) => return Err(fault),
    };
    let shader = setup.shader;
    let size = setup.output.map_or(0, |id| shader.types.innermost(shader[id].ty).components());
    let mut color = [0.0, 0.0, 0.0, 1.0];
    for (channel, &component) in color.iter_mut().zip(components).take(size as usize) {
        *channel = match component? {
            Value::Float(number) if number.is_nan() && !setup.is_lenient => return Err(NAN),
            Value::Float(number) => number as f32,
            integer => (float(integer) / 255.0) as f32,
        };
    }
    Ok(Some(color))
}

fn name_of(shader: &Shader, id: VariableId) -> &str {
    &shader[shader[id].name]
}

/// The variables of that name that the shader can write. Each function may have its own.
fn variables_called(shader: &Shader, name: &str) -> Result<Vec<VariableId>> {
    let named = || shader.variable_ids().filter(|&id| shader[id].name != Name::EMPTY);
    let mut variables: Vec<VariableId> =
        named().filter(|&id| name_of(shader, id) == name).collect();
    let Some(&last) = variables.last() else {
        let error =
            Diagnostic::error(Span::NONE, format!("there is no variable `{name}` to watch"));
        return Err(match did_you_mean(name, named().map(|id| name_of(shader, id))) {
            Some(suggestion) => error.with_note(suggestion),
            None => error,
        });
    };
    variables.retain(|&id| {
        !matches!(shader[id].storage, Storage::In | Storage::Uniform)
            && shader[id].known == Known::Nothing
    });
    if variables.is_empty() {
        let error = Diagnostic::error(shader[last].span, format!("`{name}` never changes"));
        return Err(error.with_note(format!("`--call {name}` prints its value")));
    }
    Ok(variables)
}

fn place_of(shader: &Shader, node: NodeId) -> String {
    let location = shader.sources.locate(shader.span(node));
    location.map_or_else(String::new, |at| format!("{}:{}", at.file, at.line))
}

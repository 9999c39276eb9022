//! Evaluating an expression among the functions of a shader.

use super::Runner;
use super::explanation::{black_textures, halted, undefined, with_unset_uniforms};
use super::inputs::Window;
use super::values::{FromGlsl, spelled};
use crate::analysis::run::{Content, Ending, Shading};
use crate::diagnostic::{Diagnostic, Report, Result, Severity, Span};
use crate::tree::{Holds, Op, Shader, Type, Value};
use crate::tree_util::find_main;

/// The defined value of an expression.
struct Evaluated {
    shader: Shader,
    ty: Type,
    values: Vec<Value>,
}

impl Runner {
    /// The value of a GLSL `expression`, such as `"luminance(vec3(0.5))"`. Statements may come
    /// before it, as in `"float whole; split(2.5, whole); whole"`.
    ///
    /// # Errors
    /// If it is rejected, does not end, or is no `T`, or if any part of its value is undefined.
    pub fn call<T: FromGlsl>(&self, expression: &str) -> Result<T, Report> {
        let Evaluated { shader, ty, values } = self.evaluate(expression)?;
        let mut rest = &values[..];
        T::take(&mut rest).filter(|_| rest.is_empty()).ok_or_else(|| {
            let wanted = std::any::type_name::<T>();
            let message = format!("the result is a `{}`, not `{wanted}`", shader.type_name(ty));
            Diagnostic::error(Span::NONE, message).into()
        })
    }

    /// [`call`](Self::call) for a result of any type, as GLSL spells it, and the warnings.
    ///
    /// # Errors
    /// As for `call`.
    pub fn call_to_text(&self, expression: &str) -> Result<(String, Report), Report> {
        let Evaluated { mut shader, ty, values } = self.evaluate(expression)?;
        let contents: Vec<Content> = values.into_iter().map(Content::Known).collect();
        let text = spelled(&shader, ty, &contents);
        Ok((text, Report::new(&shader.sources, shader.warnings.drain(..))))
    }

    fn evaluate(&self, expression: &str) -> Result<Evaluated, Report> {
        self.check_pixel(self.pixel)?;
        let mut shader = self.program.with_main(expression, self.is_lenient)?;
        let ty = return_last_value(&mut shader).map_err(|error| shader.report(error))?;
        let values = self.result_of(&shader).map_err(|error| shader.report(error))?;
        let warnings = black_textures(&self.setup(&shader, None));
        shader.warnings.extend(warnings);
        Ok(Evaluated { shader, ty, values })
    }

    fn result_of(&self, shader: &Shader) -> Result<Vec<Value>> {
        let shading = Shading::new(self.setup(shader, None));
        let setup = &shading.setup;
        let window = Window::new(self);
        let (ending, ..) = shading.worker(&window).watch(window.move_to_pixel(), &[]);
        let values = match ending.map_err(|it| halted(setup, it, "the call"))? {
            Ending::Value(components) => components.into_iter().collect(),
            Ending::Undecided(fault) => Err(fault),
            Ending::Discarded => {
                return Err(Diagnostic::error(Span::NONE, "the call discards the fragment"));
            }
        };
        values.map_err(|fault| {
            let error = undefined(setup, fault, "the result is").with_severity(Severity::Error);
            with_unset_uniforms(error, setup)
        })
    }
}

/// Makes `main` return the value of its last statement, and returns the type of that.
fn return_last_value(shader: &mut Shader) -> Result<Type> {
    let (main, body) = find_main(shader).expect("the call has become `main`");
    let last = shader.children(body).last().copied();
    let Some(value) = last.filter(|&last| shader.ty(last) != Type::VOID) else {
        let span = last.map_or(Span::NONE, |last| shader.span(last));
        let note = "to see an `out` argument, end with it: `vec4 color; paint(color); color`";
        return Err(Diagnostic::error(span, "the call has no value").with_note(note));
    };
    let ty = shader.ty(value);
    if shader.types.holds(ty).intersects(Holds::OPAQUE | Holds::UNSIZED | Holds::OBJECT) {
        let message = format!("a `{}` has no value to show", shader.type_name(ty));
        return Err(Diagnostic::error(shader.span(value), message));
    }
    shader[main].result = ty;
    shader.wrap(value, |shader, value| shader.build(Op::Return, [value]))?;
    Ok(ty)
}

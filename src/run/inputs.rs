//! The values of uniforms, textures and the inputs of a fragment.

use std::cell::Cell;

use super::{Runner, Texture};
use crate::analysis::run::sampling::check_size;
use crate::analysis::run::{Input, Inputs, Setup};
use crate::diagnostic::{Diagnostic, Report, Result, Span, did_you_mean};
use crate::dialect::Api;
use crate::transforms::optimize::UniformPart;
use crate::tree::{
    BuiltinVariable, Dimension, ImageKind, LayoutKey, Name, Scalar, Shader, StaticUse, Storage,
    Type, Value, VariableId,
};

impl Runner {
    /// Gives a uniform, a buffer or an input its value. `name` is such as `tint` or
    /// `lights[1].color`, and `components` go column by column.
    ///
    /// # Errors
    /// If there is none of that name, or the components do not fit it.
    pub fn set(&mut self, name: &str, components: &[f64]) -> Result<(), Report> {
        let shader = &self.program.parsed;
        let checked = require_part(shader, name).and_then(|it| it.values(shader, name, components));
        checked.map_err(|error| shader.report(error))?;
        self.values.push((name.into(), components.into()));
        Ok(())
    }

    /// Gives a `sampler2D` or a `texture2D` its picture.
    ///
    /// # Errors
    /// If there is no such uniform, or it has another type.
    pub fn set_texture(&mut self, name: &str, mut texture: Texture) -> Result<(), Report> {
        let shader = &self.program.parsed;
        let part = require_part(shader, name).map_err(|error| shader.report(error))?;
        if !takes_picture(part.ty) {
            let message = format!("`{name}` is a `{}`", shader.type_name(part.ty));
            let error = Diagnostic::error(shader[part.variable].span, message);
            return Err(shader.report(error.with_note("only a `sampler2D` can be given a picture")));
        }
        if self.program.api == Api::OpenGl {
            texture.flip();
        }
        self.textures.retain(|(other, _)| other != name);
        self.textures.push((name.into(), texture));
        Ok(())
    }

    /// What all invocations of `shader` are given.
    pub(super) fn setup<'a>(&'a self, shader: &'a Shader, output: Option<VariableId>) -> Setup<'a> {
        let mut given = Vec::new();
        for (name, components) in &self.values {
            if let Some(part) = find_part(shader, name)
                && let Ok(values) = part.values(shader, name, components)
            {
                for (offset, value) in values.into_iter().enumerate() {
                    given.push((part.variable, part.first_component.saturating_add(offset), value));
                }
            }
        }
        for (position, (name, _)) in (0..).zip(&self.textures) {
            if let Some(part) = find_part(shader, name) {
                given.push((part.variable, part.first_component, Value::Uint(position)));
            }
        }
        let textures = self.textures.iter().map(|(_, texture)| texture).collect();
        let Self { is_lenient, step_limit, .. } = *self;
        Setup { shader, output, given, textures, is_lenient, step_limit }
    }

    /// Checks the size, and that `pixel` is within it.
    pub(super) fn check_pixel(&self, pixel: [u32; 2]) -> Result<()> {
        check_size("picture", self.size)?;
        let ([x, y], [width, height]) = (pixel, self.size);
        if x < width && y < height {
            return Ok(());
        }
        let message = format!("a picture of {width} by {height} has no pixel {x},{y}");
        Err(Diagnostic::error(Span::NONE, message))
    }
}

/// The uniforms that the shader uses, and that have no value but zero or black.
pub(super) fn unset_uniforms(setup: &Setup<'_>) -> Vec<VariableId> {
    let shader = setup.shader;
    let given: hashbrown::HashSet<VariableId> = setup.given.iter().map(|&(id, ..)| id).collect();
    let mut unset = Vec::new();
    for (id, declaration) in shader.globals() {
        let variable = &shader[id];
        if variable.storage == Storage::Uniform
            && variable.static_use.contains(StaticUse::NAMED)
            && variable.name != Name::EMPTY
            && shader.children(declaration).is_empty()
            && !given.contains(&id)
            && !PROVIDED.contains(&&shader[variable.name])
        {
            unset.push(id);
        }
    }
    unset
}

/// A prelude's uniforms stay in the table when the shader does not use them, so that they can be
/// set all the same. The shader's own come later.
fn settable(shader: &Shader) -> impl Iterator<Item = VariableId> {
    let is_settable = |&id: &VariableId| {
        matches!(shader[id].storage, Storage::Uniform | Storage::Buffer | Storage::In)
    };
    shader.variable_ids().rev().filter(is_settable)
}

fn find_part(shader: &Shader, name: &str) -> Option<UniformPart> {
    UniformPart::find(shader, name, settable(shader))
}

fn require_part(shader: &Shader, name: &str) -> Result<UniformPart> {
    find_part(shader, name).ok_or_else(|| {
        let error = Diagnostic::error(Span::NONE, format!("there is no uniform `{name}`"));
        match did_you_mean(name, settable(shader).map(|id| &shader[shader[id].name])) {
            Some(suggestion) => error.with_note(suggestion),
            None => error,
        }
    })
}

fn takes_picture(ty: Type) -> bool {
    ty.image().is_some_and(|image| {
        matches!(image.kind, ImageKind::Combined | ImageKind::Texture)
            && matches!(image.dimension, Dimension::D2 | Dimension::External)
            && image.texel == Scalar::Float
            && !(image.arrayed || image.multisampled || image.shadow)
    })
}

/// Shadertoy's uniforms that are not zero by default.
const PROVIDED: [&str; 5] =
    ["iResolution", "iChannelResolution", "iFrameRate", "iTimeDelta", "iSampleRate"];

/// The picture as a triangle that covers it shows it to each fragment.
///
/// Its rows are counted as the API does: from the bottom in OpenGL, and from the top in Vulkan.
pub(super) struct Window<'a> {
    runner: &'a Runner,
    /// Whether `gl_FragCoord.y` runs against the rows.
    is_coordinate_flipped: bool,
    /// What `gl_FragCoord` adds to the number of a pixel.
    center: f64,
    /// The first pixel of the quad that runs.
    pub origin: Cell<[u32; 2]>,
}

impl<'a> Window<'a> {
    pub fn new(runner: &'a Runner) -> Self {
        let shader = &runner.program.parsed;
        let coordinate = shader.find_builtin(BuiltinVariable::FragCoord);
        let has = |key| coordinate.is_some_and(|id| shader[id].layout.has(key));
        Self {
            runner,
            is_coordinate_flipped: has(LayoutKey::OriginUpperLeft)
                && runner.program.api == Api::OpenGl,
            center: if has(LayoutKey::PixelCenterInteger) { 0.0 } else { 0.5 },
            origin: Cell::new([0, 0]),
        }
    }

    /// A pixel as `gl_FragCoord` counts, from its column and row, or the other way round.
    pub fn recount(&self, [x, y]: [u32; 2]) -> [u32; 2] {
        [x, if self.is_coordinate_flipped { self.runner.size[1] - 1 - y } else { y }]
    }

    /// Moves to the quad that has the runner's pixel, and returns which of its invocations that is.
    pub fn move_to_pixel(&self) -> usize {
        let [x, y] = self.recount(self.runner.pixel);
        self.origin.set([x & !1, y & !1]);
        (x % 2 + y % 2 * 2) as usize
    }

    /// The column and row of an invocation of the quad.
    pub fn pixel(&self, invocation: usize) -> [u32; 2] {
        let [x, y] = self.origin.get();
        [x + invocation as u32 % 2, y + invocation as u32 / 2]
    }

    fn uniform(&self, name: &str, component: usize) -> Option<f64> {
        let resolution =
            |[width, height]: [u32; 2]| [width, height, 1].get(component).map(|&it| it.into());
        match name {
            "iResolution" => resolution(self.runner.size),
            "iFrameRate" => Some(60.0),
            "iTimeDelta" => Some(1.0 / 60.0),
            "iSampleRate" => Some(44100.0),
            _ => {
                let number = name.strip_prefix("iChannelResolution[")?.strip_suffix(']')?;
                let mut textures = self.runner.textures.iter();
                let found = textures.find(|(it, _)| it.strip_prefix("iChannel") == Some(number));
                resolution(found?.1.size())
            }
        }
    }

    fn varying(&self, input: &Input<'_>) -> Option<f64> {
        let [x, y] = self.pixel(input.invocation).map(f64::from);
        let [width, height] = self.runner.size.map(f64::from);
        let vector = match input.variable.builtin {
            Some(BuiltinVariable::FragCoord) => {
                let y = if self.is_coordinate_flipped { height - 1.0 - y } else { y };
                [x + self.center, y + self.center, 0.5, 1.0]
            }
            Some(BuiltinVariable::FrontFacing) => [1.0; 4],
            Some(BuiltinVariable::SamplePosition) => [0.5; 4],
            _ if input.scalar.is_float() => [(x + 0.5) / width, (y + 0.5) / height, 0.0, 1.0],
            _ => return None,
        };
        vector.get(input.component).copied()
    }
}

impl Inputs for Window<'_> {
    fn value(&self, input: &Input<'_>) -> Option<Value> {
        let number = match input.variable.storage {
            Storage::Uniform => self.uniform(input.name, input.component),
            Storage::In => self.varying(input),
            _ => None,
        };
        number.map(Value::Float)
    }
}

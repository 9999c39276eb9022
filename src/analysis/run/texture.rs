//! Textures and images, which the caller supplies.

use crate::tree::evaluate::float;
use crate::tree::{Builtin, Direction, Image, NodeId, Op, Shader, TextureLookup, Value};

/// One read of a texture or an image.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lookup<'a> {
    /// The uniform, as the host names it.
    pub name: &'a str,
    /// Its type.
    pub image: Image,
    /// The function that reads.
    pub function: Builtin,
    /// The coordinates, then any layer and reference value. A projection is divided out, and an
    /// offset is added.
    pub point: Vec<f64>,
    /// Whether `point` counts texels, as in `texelFetch`.
    pub is_in_texels: bool,
    /// The scalars that follow: a level, bias, sample or component, or a reference value that
    /// `point` has no room for.
    pub rest: Vec<f64>,
}

/// The textures and images of a run. Gradients are not passed on, so a level is only what the
/// shader states.
pub trait Textures {
    /// The texel that `lookup` gives. A comparison's result is the first component.
    fn read(&self, lookup: &Lookup<'_>) -> [f64; 4];

    /// The width, height and depth or layers of the uniform called `name`.
    fn size(&self, name: &str) -> [u32; 3];
}

/// The result of `call`, whose first argument is the texture called `name`, and whose others are
/// `values`.
pub(super) fn read(
    shader: &Shader,
    call: NodeId,
    textures: &dyn Textures,
    name: &str,
    mut values: &[Value],
) -> Option<[f64; 4]> {
    let Op::Builtin(overload) = shader.op(call) else { return None };
    let function = overload.function();
    let (texture, parameters) = overload.parameters().split_first()?;
    let size = textures.size(name).map(f64::from);
    match function {
        Builtin::TextureSize | Builtin::ImageSize => return Some([size[0], size[1], size[2], 0.0]),
        Builtin::TextureQueryLevels | Builtin::TextureSamples | Builtin::ImageSamples => {
            return Some([1.0; 4]);
        }
        _ if parameters.iter().any(|it| it.direction != Direction::In) => return None,
        _ => {}
    }
    let is_in_texels = parameters.first().is_some_and(|point| point.ty.is_integer());
    let mut lookup = Lookup {
        name,
        image: texture.ty.image()?,
        function,
        point: Vec::new(),
        is_in_texels,
        rest: Vec::new(),
    };
    // An image load is no lookup, and has neither a projection nor an offset.
    let positions: Vec<usize> = (0..overload.parameters().len()).collect();
    let arguments = TextureLookup::new(overload, &positions);
    let is_projective = arguments.is_some_and(|arguments| arguments.is_projective);
    let offset_position = arguments.and_then(|arguments| arguments.offset);
    for (parameter, position) in parameters.iter().zip(1..) {
        let argument = values.split_off(..shader.types.components(parameter.ty) as usize)?;
        let given: Vec<f64> = argument.iter().map(|&value| float(value)).collect();
        if position == 1 {
            lookup.point = if is_projective { projected(given) } else { given };
        } else if Some(position) == offset_position {
            for ((coordinate, offset), size) in lookup.point.iter_mut().zip(given).zip(size) {
                *coordinate += if is_in_texels { offset } else { offset / size };
            }
        } else if parameter.ty.is_scalar() {
            lookup.rest.extend(given);
        }
    }
    Some(textures.read(&lookup))
}

fn projected(mut point: Vec<f64>) -> Vec<f64> {
    let divisor = point.pop().unwrap_or(1.0);
    for coordinate in &mut point {
        *coordinate /= divisor;
    }
    point
}

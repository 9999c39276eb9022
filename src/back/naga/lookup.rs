//! Lookups through a sampler: GLSL 4.60, 8.9.2 and 8.9.4.

use naga::{
    BinaryOperator, Expression, Handle, ImageQuery, MathFunction, SampleLevel, SwizzleComponent,
};

use super::builder::{Builder, Typed};
use super::resource::Opaque;
use super::texture::axes;
use crate::dialect::Stage;
use crate::tree::{Builtin, Dimension, Image, Lookup as Parts, NodeId, Scalar, Type, Value};

const COMPONENTS: [SwizzleComponent; 4] =
    [SwizzleComponent::X, SwizzleComponent::Y, SwizzleComponent::Z, SwizzleComponent::W];

/// How a function picks its texels.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Implicit,
    Lod,
    Gradient,
    Gather,
}

/// The choice of a lookup function, whether it is projective, and whether it takes an offset.
fn classify(function: Builtin) -> Option<(Choice, bool, bool)> {
    let name = function
        .lookup()
        .filter(|it| !it.intersects(Parts::FETCH | Parts::CLAMP | Parts::SPARSE))?;
    let choices = [
        (Parts::LOD, Choice::Lod),
        (Parts::GRAD, Choice::Gradient),
        (Parts::GATHER, Choice::Gather),
    ];
    let choice = choices
        .into_iter()
        .find(|&(part, _)| name.contains(part))
        .map_or(Choice::Implicit, |it| it.1);
    Some((choice, name.contains(Parts::PROJ), name.intersects(Parts::OFFSET | Parts::OFFSETS)))
}

/// The operands of an `ImageSample`.
#[derive(Clone, Copy)]
struct Lookup {
    opaque: Opaque,
    coordinate: Typed,
    layer: Option<Handle<Expression>>,
    reference: Option<Handle<Expression>>,
    level: SampleLevel,
    offset: Option<Handle<Expression>>,
    gather: Option<SwizzleComponent>,
}

impl Builder<'_> {
    pub(super) fn lookup(
        &mut self,
        function: Builtin,
        opaque: Opaque,
        image: Image,
        arguments: &[NodeId],
        ty: Type,
    ) -> Typed {
        let Some((choice, is_projective, has_offset)) = classify(function) else {
            return self.refuse_function(function, ty);
        };
        let mut lookup = self.locate(opaque, image, arguments[0], is_projective);
        let mut rest = &arguments[1..];
        if image.shadow && lookup.reference.is_none() {
            lookup.reference =
                rest.split_off_first().map(|&reference| self.value(reference).handle);
        }
        let (levels, rest) = rest.split_at([0, 1, 2, 0][choice as usize]);
        let (offset, last) = rest.split_at(has_offset.into());
        if choice == Choice::Gather {
            let component = last.first().and_then(|&it| self.shader.integer(it)).unwrap_or(0);
            lookup.gather = Some(COMPONENTS[component as usize & 3]);
        } else {
            lookup.level = self.level(image, levels, last.first().copied());
        }
        match offset.first().map(|&offset| (offset, self.shader.constant(offset))) {
            Some((_, Some(offsets))) if function == Builtin::TextureGatherOffsets => {
                return self.compose_each(ty, 4, |this, index| {
                    let shifted = this.with_offset(lookup, &offsets[2 * index as usize..][..2]);
                    this.first_gathered(shifted, ty)
                });
            }
            Some((_, Some(offset))) => lookup = self.with_offset(lookup, offset),
            Some((offset, None)) if !self.shader.ty(offset).is_array() => {
                let offset = self.value(offset);
                lookup = self.moved(lookup, offset);
            }
            Some(_) => self.refuse("offsets that are not constant"),
            None => {}
        }
        if image.texel != Scalar::Float && choice != Choice::Gather {
            return self.nearest_integers(lookup, image, ty);
        }
        self.sample(lookup, ty)
    }

    /// Takes `point` apart into the coordinate, the layer and the reference.
    fn locate(
        &mut self,
        opaque: Opaque,
        image: Image,
        point: NodeId,
        is_projective: bool,
    ) -> Lookup {
        let mut point = self.value(point);
        let axes = axes(image);
        if is_projective {
            let divisor = self.part(point, point.ty.rows() - 1);
            point = self.by_component(BinaryOperator::Divide, point, divisor, point.ty);
        }
        let coordinate = self.truncate(point, axes);
        let layer = image.arrayed.then(|| {
            let layer = self.part(point, axes);
            let nearest = self.math(MathFunction::Round, &[layer], Type::FLOAT);
            self.convert(nearest, Scalar::Int).handle
        });
        let position = (axes + u32::from(image.arrayed)).max(2);
        let reference =
            (image.shadow && position < point.ty.rows()).then(|| self.part(point, position).handle);
        let coordinate = self.in_plane(coordinate, 0.5);
        Lookup {
            opaque,
            coordinate,
            layer,
            reference,
            level: SampleLevel::Zero,
            offset: None,
            gather: None,
        }
    }

    /// `levels` are the level of detail, or the two gradients, or nothing.
    fn level(&mut self, image: Image, levels: &[NodeId], bias: Option<NodeId>) -> SampleLevel {
        let shader = self.shader;
        let is_zero = |&node: &NodeId| {
            shader.constant(node).is_some_and(|all| all.iter().all(|&it| it == Value::Float(0.0)))
        };
        let is_implicit = levels.is_empty() && shader.stage() == Stage::Fragment;
        if is_implicit {
            self.allow_divergent_derivatives();
        }
        match (levels, bias.filter(|bias| !is_zero(bias))) {
            ([], None) if is_implicit => SampleLevel::Auto,
            (_, None) if image.shadow && levels.iter().all(is_zero) => SampleLevel::Zero,
            _ if image.shadow => {
                self.refuse("depth comparison with a bias, gradients or a level other than 0");
                SampleLevel::Zero
            }
            ([], Some(bias)) if is_implicit => SampleLevel::Bias(self.value(bias).handle),
            (&[lod], _) | (&[], Some(lod)) => SampleLevel::Exact(self.value(lod).handle),
            (&[x, y], _) => {
                let [x, y] = [x, y].map(|gradient| {
                    let gradient = self.value(gradient);
                    self.in_plane(gradient, 0.0).handle
                });
                SampleLevel::Gradient { x, y }
            }
            _ => SampleLevel::Exact(self.zero(Type::FLOAT).handle),
        }
    }

    fn with_offset(&mut self, lookup: Lookup, values: &[Value]) -> Lookup {
        let offset = self.constant(Type::vector(Scalar::Int, values.len() as u32), values);
        let offset = self.in_plane(offset, 0.0);
        if values.iter().all(|value| value.integer().is_some_and(|it| (-8..8).contains(&it))) {
            Lookup { offset: Some(offset.handle), ..lookup }
        } else {
            self.moved(lookup, offset)
        }
    }

    /// For an offset that WGSL does not take. It is exact at level 0, where gathers read.
    fn moved(&mut self, lookup: Lookup, offset: Typed) -> Lookup {
        if lookup.gather.is_none() {
            self.refuse("texel offsets other than constants from -8 to 7");
        }
        let size = self.base_size(lookup);
        let offset = self.convert(offset, Scalar::Float);
        let step = self.binary(BinaryOperator::Divide, offset, size, Type::VEC2);
        Lookup {
            coordinate: self.binary(BinaryOperator::Add, lookup.coordinate, step, Type::VEC2),
            ..lookup
        }
    }

    fn base_size(&mut self, lookup: Lookup) -> Typed {
        self.query(lookup.opaque.texture, ImageQuery::Size { level: None }, 2, Scalar::Float)
    }

    /// Integers can only be gathered. A gather at the far corner of a texel starts with that,
    /// wrapped as the sampler says.
    fn nearest_integers(&mut self, mut lookup: Lookup, image: Image, ty: Type) -> Typed {
        if matches!(image.dimension, Dimension::D3 | Dimension::Cube) {
            return self.refuse_value("way to sample 3D or cube textures of integers", ty);
        }
        self.warn("a texture of integers is read at level 0 on this target");
        let size = self.base_size(lookup);
        let one = self.number(Type::VEC2, 1.0);
        let scaled = self.binary(BinaryOperator::Multiply, lookup.coordinate, size, Type::VEC2);
        let texel = self.math(MathFunction::Floor, &[scaled], Type::VEC2);
        let corner = self.binary(BinaryOperator::Add, texel, one, Type::VEC2);
        (lookup.coordinate, lookup.level) =
            (self.binary(BinaryOperator::Divide, corner, size, Type::VEC2), SampleLevel::Zero);
        self.compose_each(ty, 4, |this, index| {
            this.first_gathered(Lookup { gather: Some(COMPONENTS[index as usize]), ..lookup }, ty)
        })
    }

    /// The texel with the lowest coordinates of the four that `lookup` gathers.
    fn first_gathered(&mut self, lookup: Lookup, ty: Type) -> Typed {
        let texels = self.sample(lookup, ty);
        self.part(texels, 3)
    }

    fn sample(&mut self, lookup: Lookup, ty: Type) -> Typed {
        let sample = Expression::ImageSample {
            image: lookup.opaque.texture,
            sampler: lookup.opaque.sampler,
            gather: lookup.gather,
            coordinate: lookup.coordinate.handle,
            array_index: lookup.layer,
            offset: lookup.offset,
            level: lookup.level,
            depth_ref: lookup.reference,
            clamp_to_edge: false,
        };
        self.add_pinned(sample, ty)
    }
}

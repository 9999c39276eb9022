//! Lookups through a sampler: GLSL 4.60, 8.9.2 and 8.9.4.

use naga::{
    BinaryOperator, Expression, Handle, ImageQuery, MathFunction, SampleLevel, SwizzleComponent,
};

use super::builder::{Builder, Typed};
use super::resource::Opaque;
use super::texture::axes;
use crate::dialect::Stage;
use crate::tree::{
    DepthReference, Dimension, Image, LookupKind, NodeId, Overload, Scalar, TextureLookup, Type,
    Value,
};

const COMPONENTS: [SwizzleComponent; 4] =
    [SwizzleComponent::X, SwizzleComponent::Y, SwizzleComponent::Z, SwizzleComponent::W];

/// Whether naga's IR has such a lookup with a sampler.
fn is_supported(call: &TextureLookup<NodeId>) -> bool {
    call.kind != LookupKind::Fetch
        && !call.is_legacy_shadow
        && call.min_lod.is_none()
        && call.sparse_texel.is_none()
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
    pub(super) fn lookup(&mut self, overload: Overload, opaque: Opaque, node: NodeId) -> Typed {
        let ty = self.shader.ty(node);
        let call = TextureLookup::new(overload, self.shader.children(node));
        let Some(call) = call.filter(is_supported) else {
            return self.refuse_function(overload.function(), ty);
        };
        let image = call.image;
        let mut lookup = self.locate(opaque, &call);
        if let Some(DepthReference::Argument(reference)) = call.reference {
            lookup.reference = Some(self.value(reference).handle);
        }
        if call.kind == LookupKind::Gather {
            let component = call.component.and_then(|it| self.shader.integer(it)).unwrap_or(0);
            lookup.gather = Some(COMPONENTS[component as usize & 3]);
        } else {
            let levels = call.gradients.as_ref().map_or(call.lod.as_slice(), |both| both);
            lookup.level = self.level(image, levels, call.bias);
        }
        match call.offset.or(call.offsets).map(|offset| (offset, self.shader.constant(offset))) {
            Some((_, Some(offsets))) if call.offsets.is_some() => {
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
        if image.texel != Scalar::Float && call.kind != LookupKind::Gather {
            return self.nearest_integers(lookup, image, ty);
        }
        self.sample(lookup, ty)
    }

    /// Takes the coordinates apart into the position, the layer and the reference.
    fn locate(&mut self, opaque: Opaque, call: &TextureLookup<NodeId>) -> Lookup {
        let image = call.image;
        let mut point = self.value(call.coordinates);
        let axes = axes(image);
        if call.is_projective {
            let divisor = self.part(point, point.ty.rows() - 1);
            point = self.by_component(BinaryOperator::Divide, point, divisor, point.ty);
        }
        let coordinate = self.truncate(point, axes);
        let layer = image.arrayed.then(|| {
            let layer = self.part(point, axes);
            let nearest = self.math(MathFunction::Round, &[layer], Type::FLOAT);
            self.convert(nearest, Scalar::Int).handle
        });
        let reference = match call.reference {
            Some(DepthReference::Component(index)) => Some(self.part(point, index).handle),
            Some(DepthReference::Argument(_)) | None => None,
        };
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

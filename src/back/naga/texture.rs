//! Fetches, stores and queries of textures and images: GLSL 4.60, 8.9 and 8.12.
//!
//! A 1D texture is a 2D one of one row, since WebGPU's have neither layers nor levels. A cube image
//! is an array.

use naga::{BinaryOperator, Expression, Handle, ImageQuery, Statement};

use super::builder::{Builder, Typed};
use super::invocation::atomic_function;
use super::survey::Usage;
use crate::tree::{Builtin, Dimension, Image, ImageKind, NodeId, Op, Scalar, Type};

/// The coordinates of a texel or a direction, without the layer.
pub(super) fn axes(image: Image) -> u32 {
    match image.dimension {
        Dimension::D1 | Dimension::Buffer => 1,
        Dimension::D3 => 3,
        Dimension::Cube if image.kind != ImageKind::Storage => 3,
        _ => 2,
    }
}

impl Builder<'_> {
    pub(super) fn texture_function(&mut self, function: Builtin, call: NodeId) -> Option<Typed> {
        let shader = self.shader;
        let ty = self.shader.ty(call);
        let Op::Builtin(overload) = shader.op(call) else { return None };
        let (&first, rest) = shader.children(call).split_first()?;
        let is_known =
            |it: &Image| it.kind != ImageKind::Subpass && it.dimension != Dimension::Rect;
        let Some(image) = shader.ty(first).image().filter(is_known) else {
            return Some(
                self.refuse_value(&format!("`{}`", shader.type_name(shader.ty(first))), ty),
            );
        };
        let is_query = ty.is_integer() && image.texel == Scalar::Float;
        if !image.shadow && !is_query && self.is_compared(first) {
            self.refuse("way to read a texture both with and without depth comparison");
        }
        let opaque = self.opaque(first);
        let texture = opaque.texture;
        Some(match function {
            Builtin::TextureSize | Builtin::ImageSize => {
                let level = rest.first().map(|&level| self.value(level).handle);
                self.size(texture, image, level, ty)
            }
            Builtin::TextureQueryLevels => {
                self.query(texture, ImageQuery::NumLevels, 1, Scalar::Int)
            }
            Builtin::TextureSamples => self.query(texture, ImageQuery::NumSamples, 1, Scalar::Int),
            Builtin::TexelFetch | Builtin::TexelFetchOffset | Builtin::ImageLoad => {
                self.fetch(texture, image, rest, ty)
            }
            _ if image.kind == ImageKind::Storage => {
                return self.write_image(function, texture, image, call);
            }
            _ => self.lookup(overload, opaque, call),
        })
    }

    /// Whether the texture of the opaque operand `node` serves for depth comparisons somewhere.
    fn is_compared(&self, node: NodeId) -> bool {
        let texture = if self.shader.op(node) == Op::Construct {
            self.shader.children(node)[0]
        } else {
            node
        };
        self.shader
            .root_variable(texture)
            .is_some_and(|it| self.survey.usage(it).contains(Usage::COMPARED))
    }

    pub(super) fn query(
        &mut self,
        image: Handle<Expression>,
        query: ImageQuery,
        rows: u32,
        scalar: Scalar,
    ) -> Typed {
        let answer = self
            .add_pinned(Expression::ImageQuery { image, query }, Type::vector(Scalar::Uint, rows));
        self.convert(answer, scalar)
    }

    fn size(
        &mut self,
        texture: Handle<Expression>,
        image: Image,
        level: Option<Handle<Expression>>,
        ty: Type,
    ) -> Typed {
        let rows = if image.dimension == Dimension::D3 { 3 } else { 2 };
        let size = self.query(texture, ImageQuery::Size { level }, rows, Scalar::Int);
        let size = self.truncate(size, ty.rows() - u32::from(image.arrayed));
        if !image.arrayed {
            return size;
        }
        let mut layers = self.query(texture, ImageQuery::NumLayers, 1, Scalar::Int);
        if image.kind == ImageKind::Storage && image.dimension == Dimension::Cube {
            let faces = self.number(Type::INT, 6.0);
            layers = self.binary(BinaryOperator::Divide, layers, faces, Type::INT);
        }
        self.compose(ty, vec![size.handle, layers.handle])
    }

    /// A coordinate, an offset or a gradient, with `y` beside it if it is of a 1D texture.
    pub(super) fn in_plane(&mut self, value: Typed, y: f64) -> Typed {
        if !value.ty.is_scalar() {
            return value;
        }
        let y = self.number(value.ty, y);
        self.compose(value.ty.resized(2), vec![value.handle, y.handle])
    }

    /// The texel and the layer that the integers `point` name.
    fn texel(&mut self, image: Image, point: NodeId) -> (Typed, Option<Handle<Expression>>) {
        let point = self.value(point);
        let axes = axes(image);
        let layer = (point.ty.rows() > axes).then(|| self.part(point, axes).handle);
        let texel = self.truncate(point, axes);
        (self.in_plane(texel, 0.0), layer)
    }

    fn fetch(
        &mut self,
        texture: Handle<Expression>,
        image: Image,
        arguments: &[NodeId],
        ty: Type,
    ) -> Typed {
        let (mut texel, array_index) = self.texel(image, arguments[0]);
        let selector = arguments.get(1).map(|&it| self.value(it).handle);
        if let Some(&offset) = arguments.get(2) {
            let offset = self.value(offset);
            let offset = self.in_plane(offset, 0.0);
            texel = self.binary(BinaryOperator::Add, texel, offset, texel.ty);
        }
        let (sample, level) = if image.multisampled { (selector, None) } else { (None, selector) };
        self.add_pinned(
            Expression::ImageLoad {
                image: texture,
                coordinate: texel.handle,
                array_index,
                sample,
                level,
            },
            ty,
        )
    }

    fn write_image(
        &mut self,
        function: Builtin,
        texture: Handle<Expression>,
        image: Image,
        call: NodeId,
    ) -> Option<Typed> {
        let shader = self.shader;
        let ty = self.shader.ty(call);
        let is_discarded = shader.parent(call).is_some_and(|parent| shader.op(parent) == Op::Block);
        let fun = atomic_function(function).filter(|_| ty.is_integer());
        let (&[_, point, value], true) =
            (shader.children(call), function == Builtin::ImageStore || fun.is_some())
        else {
            return Some(self.refuse_function(function, ty));
        };
        let (texel, array_index) = self.texel(image, point);
        let value = self.value(value).handle;
        let image = texture;
        let coordinate = texel.handle;
        match fun {
            None => self.push(Statement::ImageStore { image, coordinate, array_index, value }),
            Some(fun) if is_discarded => {
                self.push(Statement::ImageAtomic { image, coordinate, array_index, fun, value })
            }
            Some(_) => self.refuse("atomic functions on images that give the old value"),
        }
        None
    }
}

//! The locations that inputs, outputs and uniforms take (GLSL 4.60, 4.4.1 to 4.4.3).

use super::{Layouts, element_count};
use crate::diagnostic::Span;
use crate::dialect::{Limit, Stage};
use crate::tree::{
    ImageKind, LayoutKey, Name, Qualifiers, Scalar, Shader, Storage, Type, Variable,
};

/// Something that a type has a number of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// Locations of an input or output.
    Location,
    /// Locations of a uniform.
    Leaf,
    /// Components outside opaque types, in which a 64-bit one counts twice.
    Component,
    /// Combined samplers and textures.
    Sampler,
    /// Images.
    Image,
    /// Atomic counters.
    Counter,
}

impl Unit {
    fn in_leaf(self, ty: Type) -> u32 {
        let kind = ty.image().map(|image| image.kind);
        match self {
            Self::Location => ty.columns() * column_components(ty).div_ceil(4),
            Self::Leaf => 1,
            Self::Component if ty.is_numeric() => ty.columns() * column_components(ty),
            Self::Component => 0,
            Self::Sampler => matches!(kind, Some(ImageKind::Combined | ImageKind::Texture)).into(),
            Self::Image => (kind == Some(ImageKind::Storage)).into(),
            Self::Counter => (ty == Type::ATOMIC_UINT).into(),
        }
    }
}

/// The 32-bit components of a vector, or of a matrix's column.
pub(super) fn column_components(ty: Type) -> u32 {
    ty.rows() * ty.scalar().map_or(2, |scalar| scalar.bits().div_ceil(32))
}

/// The type of an input or output for one vertex: without the outer array of a stage that sees
/// several.
pub fn per_vertex_type(shader: &Shader, variable: &Variable) -> Type {
    let is_arrayed = variable.is_per_vertex(shader.stage());
    shader
        .types
        .as_array(variable.ty)
        .filter(|_| is_arrayed)
        .map_or(variable.ty, |(element, _)| element)
}

/// The limit on the locations of an input or output, and how many locations that makes.
pub fn location_limit(shader: &Shader, variable: &Variable) -> (Limit, u32) {
    let is_es = shader.dialect.version.is_es();
    let (limit, per_location) = match (shader.stage(), variable.storage) {
        (Stage::Vertex, Storage::In) => (Limit::MaxVertexAttribs, 1),
        (Stage::Vertex | Stage::Compute, _) if is_es => (Limit::MaxVertexOutputVectors, 1),
        (Stage::Vertex | Stage::Compute, _) => (Limit::MaxVertexOutputComponents, 4),
        (Stage::TessControl, Storage::In) => (Limit::MaxTessControlInputComponents, 4),
        (Stage::TessControl, _) => (Limit::MaxTessControlOutputComponents, 4),
        (Stage::TessEvaluation, Storage::In) => (Limit::MaxTessEvaluationInputComponents, 4),
        (Stage::TessEvaluation, _) => (Limit::MaxTessEvaluationOutputComponents, 4),
        (Stage::Geometry, Storage::In) => (Limit::MaxGeometryInputComponents, 4),
        (Stage::Geometry, _) => (Limit::MaxGeometryOutputComponents, 4),
        (Stage::Fragment, Storage::In) if is_es => (Limit::MaxFragmentInputVectors, 1),
        (Stage::Fragment, Storage::In) => (Limit::MaxFragmentInputComponents, 4),
        (Stage::Fragment, _) if variable.layout.get(LayoutKey::Index) == Some(1) => {
            (Limit::MaxDualSourceDrawBuffers, 1)
        }
        (Stage::Fragment, _) => (Limit::MaxDrawBuffers, 1),
    };
    (limit, shader.limits.count(limit) as u32 / per_location)
}

/// An input or output, or a member of a block of them, that has a location.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placed {
    /// Its name.
    pub name: Name,
    /// Its type for one vertex.
    pub ty: Type,
    /// Its first location.
    pub location: u32,
    /// Its first component in each location.
    pub component: u32,
    /// Its qualifiers, with those of its block.
    pub qualifiers: Qualifiers,
    /// Its name in the source.
    pub span: Span,
}

/// One component of one location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub location: u32,
    pub component: u32,
}

impl Layouts<'_> {
    /// How many locations an input or output of type `ty` takes. A `dvec3` or `dvec4` takes two.
    pub fn locations(&mut self, ty: Type) -> u32 {
        self.count(ty, Unit::Location)
    }

    #[inline]
    pub(in crate::interface) fn count(&mut self, ty: Type, unit: Unit) -> u32 {
        if ty.is_array() || ty.is_struct() {
            self.count_aggregate(ty, unit)
        } else {
            unit.in_leaf(ty)
        }
    }

    fn count_aggregate(&mut self, ty: Type, unit: Unit) -> u32 {
        let types = self.types;
        let innermost = types.innermost(ty);
        let each = match innermost.struct_id().filter(|_| innermost.is_struct()) {
            None => unit.in_leaf(innermost),
            Some(id) => self.counts.get(&(id, unit)).copied().unwrap_or_else(|| {
                let sum = types[id]
                    .fields
                    .iter()
                    .fold(0u32, |sum, it| sum.saturating_add(self.count(it.ty, unit)));
                self.counts.insert((id, unit), sum);
                sum
            }),
        };
        each.saturating_mul(element_count(types, ty))
    }

    /// An input or output if it has a location, or each member of a block that has one, stated or
    /// by its place. An array of blocks is one whole.
    pub fn place(&mut self, shader: &Shader, variable: &Variable) -> Vec<Placed> {
        let ty = per_vertex_type(shader, variable);
        let mut next = variable.layout.get(LayoutKey::Location);
        let Some(block) = shader.types.block(ty).filter(|_| !ty.is_array()) else {
            let component = variable.layout.get(LayoutKey::Component).unwrap_or(0);
            let Variable { name, qualifiers, span, .. } = *variable;
            return Vec::from_iter(next.map(|location| Placed {
                name,
                ty,
                location,
                component,
                qualifiers,
                span,
            }));
        };
        let members =
            shader[block].fields.iter().filter(|field| field.builtin.is_none()).filter_map(
                |field| {
                    let location = field.layout.get(LayoutKey::Location).or(next)?;
                    next = Some(location.saturating_add(self.locations(field.ty)));
                    let component = field.layout.get(LayoutKey::Component).unwrap_or(0);
                    let qualifiers = field.qualifiers | variable.qualifiers;
                    Some(Placed {
                        name: field.name,
                        ty: field.ty,
                        location,
                        component,
                        qualifiers,
                        span: field.span,
                    })
                },
            );
        members.collect()
    }

    /// The location after the last one of `placed`.
    pub(in crate::interface) fn end(&mut self, placed: &Placed) -> u32 {
        placed.location.saturating_add(self.locations(placed.ty))
    }

    /// Each component that `placed` fills. The caller has bounded its [`end`](Self::end).
    pub(in crate::interface) fn slots(&self, placed: &Placed) -> Vec<(Slot, Option<Scalar>)> {
        let mut slots = Vec::new();
        let mut location = placed.location;
        let mut pending = vec![placed.ty];
        while let Some(ty) = pending.pop() {
            if ty.is_array() {
                let count = element_count(self.types, ty) as usize;
                pending.extend(std::iter::repeat_n(self.types.innermost(ty), count));
            } else if ty.is_struct() {
                pending.extend(self.types.fields(ty).iter().rev().map(|field| field.ty));
            } else {
                for _ in 0..ty.columns() {
                    let components = (0..column_components(ty)).map(|at| placed.component % 4 + at);
                    slots.extend(components.map(|at| {
                        (Slot { location: location + at / 4, component: at % 4 }, ty.scalar())
                    }));
                    location += column_components(ty).div_ceil(4);
                }
            }
        }
        slots
    }
}

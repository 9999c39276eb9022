//! The locations that inputs, outputs and uniforms occupy (GLSL 4.60, 4.4.1 to 4.4.3).

use super::{Layouts, element_count};
use crate::diagnostic::Span;
use crate::dialect::{Limit, Stage, ray_stages};
use crate::tree::{
    ImageKind, LayoutKey, Name, Qualifiers, Scalar, Shader, Storage, StructId, Type, Variable,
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
    #[inline(always)]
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
#[inline]
pub fn per_vertex_type(shader: &Shader, variable: &Variable) -> Type {
    let is_arrayed = variable.ty.is_array() && variable.is_per_vertex(shader.stage());
    if is_arrayed { shader.types.part_type(variable.ty, 0) } else { variable.ty }
}

/// The limit on the locations of an input or output, and how many locations that makes.
pub fn location_limit(shader: &Shader, variable: &Variable) -> (Limit, u32) {
    let is_es = shader.dialect.version.is_es();
    let (limit, per_location) = match (shader.stage(), variable.storage) {
        (Stage::Vertex, Storage::In) => (Limit::MaxVertexAttribs, 1),
        (Stage::Vertex, _) if is_es => (Limit::MaxVertexOutputVectors, 1),
        (Stage::Mesh, _) => (Limit::MaxMeshOutputComponents, 4),
        // Of these, only a vertex shader has outputs.
        (Stage::Vertex | Stage::Compute | Stage::Task | ray_stages!(), _) => {
            (Limit::MaxVertexOutputComponents, 4)
        }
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

/// An input or output that has a location, or such a member of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocatedPart {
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
pub struct ComponentSlot {
    pub location: u32,
    pub component: u32,
}

impl Layouts<'_> {
    /// How many locations an input or output of type `ty` needs. A `dvec3` or `dvec4` needs two.
    #[inline]
    pub fn locations(&mut self, ty: Type) -> u32 {
        self.count(ty, Unit::Location)
    }

    /// How many locations a uniform of type `ty` needs.
    pub fn uniform_locations(&mut self, ty: Type) -> u32 {
        self.count(ty, Unit::Leaf)
    }

    /// How many of `unit` there are in `ty`.
    #[inline]
    pub(in crate::interface) fn count(&mut self, ty: Type, unit: Unit) -> u32 {
        if ty.is_array() || ty.is_struct() {
            self.count_aggregate(ty, unit)
        } else {
            unit.in_leaf(ty)
        }
    }

    fn count_aggregate(&mut self, ty: Type, unit: Unit) -> u32 {
        let element = self.types.innermost(ty);
        let each = match element.struct_id() {
            Some(id) if element.is_struct() => self.count_struct(id, unit),
            _ => unit.in_leaf(element),
        };
        each.saturating_mul(element_count(self.types, ty))
    }

    fn count_struct(&mut self, id: StructId, unit: Unit) -> u32 {
        if let Some(&count) = self.counts.get_or_insert_default().get(&(id, unit)) {
            return count;
        }
        let mut count = 0_u32;
        for field in &self.types[id].fields {
            count = count.saturating_add(self.count(field.ty, unit));
        }
        self.counts.get_or_insert_default().insert((id, unit), count);
        count
    }

    /// The parts of an input or output that have a location.
    ///
    /// A block's parts are its members, each of which states a location or follows one that has
    /// one. Anything else is one part, an array of blocks too.
    #[inline]
    pub fn located_parts(
        &mut self,
        shader: &Shader,
        variable: &Variable,
    ) -> impl Iterator<Item = LocatedPart> + use<> {
        let ty = per_vertex_type(shader, variable);
        let Variable { name, qualifiers, span, .. } = *variable;
        let whole = variable.layout.get(LayoutKey::Location).map(|location| {
            let component = variable.layout.get(LayoutKey::Component).unwrap_or(0);
            LocatedPart { name, ty, location, component, qualifiers, span }
        });
        let (whole, members) = match shader.types.block(ty) {
            Some(block) if !ty.is_array() => (None, self.located_members(variable, block)),
            _ => (whole, Vec::new()),
        };
        whole.into_iter().chain(members)
    }

    fn located_members(&mut self, variable: &Variable, block: StructId) -> Vec<LocatedPart> {
        let mut members = Vec::new();
        let mut next = variable.layout.get(LayoutKey::Location);
        for field in &self.types[block].fields {
            if field.builtin.is_some() {
                continue;
            }
            let Some(location) = field.layout.get(LayoutKey::Location).or(next) else { continue };
            next = Some(location.saturating_add(self.locations(field.ty)));
            members.push(LocatedPart {
                name: field.name,
                ty: field.ty,
                location,
                component: field.layout.get(LayoutKey::Component).unwrap_or(0),
                qualifiers: field.qualifiers | variable.qualifiers,
                span: field.span,
            });
        }
        members
    }

    /// The location after the last one of `placed`.
    pub(in crate::interface) fn end(&mut self, placed: &LocatedPart) -> u32 {
        placed.location.saturating_add(self.locations(placed.ty))
    }

    /// Each component that `placed` fills. The caller has bounded its [`end`](Self::end).
    pub(in crate::interface) fn slots(
        &self,
        placed: &LocatedPart,
    ) -> Vec<(ComponentSlot, Option<Scalar>)> {
        let mut slots = Vec::new();
        let mut location = placed.location;
        let mut pending = vec![placed.ty];
        while let Some(ty) = pending.pop() {
            if ty.is_array() {
                let count = element_count(self.types, ty) as usize;
                pending.resize(pending.len() + count, self.types.innermost(ty));
            } else if ty.is_struct() {
                for field in self.types.fields(ty).iter().rev() {
                    pending.push(field.ty);
                }
            } else {
                let first = placed.component % 4;
                let count = column_components(ty);
                for _ in 0..ty.columns() {
                    for position in first..first + count {
                        let slot = ComponentSlot {
                            location: location + position / 4,
                            component: position % 4,
                        };
                        slots.push((slot, ty.scalar()));
                    }
                    location += count.div_ceil(4);
                }
            }
        }
        slots
    }
}

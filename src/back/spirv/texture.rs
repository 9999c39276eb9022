//! Texture lookups (GLSL 4.60, 8.9).

use spirv::{Capability, ImageOperands, Op as Opcode};

use super::builtin::Call;
use super::memory_model::OptionalOperands;
use super::module::Id;
use super::{Emitter, Typed};
use crate::dialect::{Extension, Stage};
use crate::tree::{
    DepthReference, Dimension, Direction, LookupKind, Qualifiers, Swizzle, TextureLookup, Type,
};

fn opcode(lookup: &TextureLookup<Id>) -> Opcode {
    use Opcode::*;
    let compares = lookup.reference.is_some();
    let by_level = |implicit, explicit| if lookup.has_explicit_lod() { explicit } else { implicit };
    match lookup.kind {
        LookupKind::Fetch => ImageFetch,
        LookupKind::Gather if compares => ImageDrefGather,
        LookupKind::Gather => ImageGather,
        LookupKind::Sample if lookup.is_projective && compares => {
            by_level(ImageSampleProjDrefImplicitLod, ImageSampleProjDrefExplicitLod)
        }
        LookupKind::Sample if lookup.is_projective => {
            by_level(ImageSampleProjImplicitLod, ImageSampleProjExplicitLod)
        }
        LookupKind::Sample if compares => {
            by_level(ImageSampleDrefImplicitLod, ImageSampleDrefExplicitLod)
        }
        LookupKind::Sample => by_level(ImageSampleImplicitLod, ImageSampleExplicitLod),
    }
}

/// No sparse lookup is projective.
fn sparse_opcode(lookup: &TextureLookup<Id>) -> Opcode {
    use Opcode::*;
    let compares = lookup.reference.is_some();
    let by_level = |implicit, explicit| if lookup.has_explicit_lod() { explicit } else { implicit };
    match lookup.kind {
        LookupKind::Fetch => ImageSparseFetch,
        LookupKind::Gather if compares => ImageSparseDrefGather,
        LookupKind::Gather => ImageSparseGather,
        LookupKind::Sample if compares => {
            by_level(ImageSparseSampleDrefImplicitLod, ImageSparseSampleDrefExplicitLod)
        }
        LookupKind::Sample => by_level(ImageSparseSampleImplicitLod, ImageSparseSampleExplicitLod),
    }
}

impl Emitter<'_> {
    /// Writes `call` if it is a texture lookup.
    pub(super) fn texture_lookup(&mut self, call: &Call) -> Option<Id> {
        let mut lookup = TextureLookup::new(call.overload, call.ids_by_position())?;
        if lookup.is_legacy_shadow {
            return None;
        }
        let has_derivatives = self.shader.stage() == Stage::Fragment
            || self.shader.properties.derivative_group().is_some();
        let needs_level =
            lookup.kind == LookupKind::Sample && !lookup.has_explicit_lod() && !has_derivatives;
        if needs_level && lookup.image.dimension == Dimension::Rect {
            // A rectangle has no levels to name.
            lookup.gradients = Some([self.number(Type::VEC2, 0); 2]);
        } else if needs_level {
            // The implicit level is then 0, so a minimum or a bias is the level itself.
            let min_lod = lookup.min_lod.take();
            let bias = lookup.bias.take();
            lookup.lod = Some(min_lod.or(bias).unwrap_or_else(|| self.number(Type::FLOAT, 0)));
        }

        let start = self.stack_top();
        self.push_fixed_operands(&lookup, call);
        self.push_image_operands(&lookup, call.handle.qualifiers);
        Some(if lookup.sparse_texel.is_some() {
            self.read_sparse_texel(sparse_opcode(&lookup), call, start)
        } else {
            self.read_texel(opcode(&lookup), call.result, start)
        })
    }

    /// Pushes the image, the coordinates, and any depth reference or gathered component.
    fn push_fixed_operands(&mut self, lookup: &TextureLookup<Id>, call: &Call) {
        let image = match lookup.kind {
            LookupKind::Fetch => self.image_without_sampler(&call.handle),
            LookupKind::Sample | LookupKind::Gather => call.handle.id,
        };
        self.push(image);

        let coordinates = if lookup.is_projective {
            self.projective_coordinates(call.values()[0], lookup.image.dimension)
        } else {
            lookup.coordinates
        };
        self.push(coordinates);

        let last = match lookup.reference {
            Some(DepthReference::Argument(reference)) => reference,
            Some(DepthReference::Component(index)) => {
                self.extract(lookup.coordinates, Type::FLOAT, index)
            }
            None if lookup.kind == LookupKind::Gather => {
                lookup.component.unwrap_or_else(|| self.int(0))
            }
            None => return,
        };
        self.push(last);
    }

    /// GLSL has the divisor last, and SPIR-V has it right after the position.
    fn projective_coordinates(&mut self, coordinates: Typed, dimension: Dimension) -> Id {
        match (dimension, coordinates.ty.rows()) {
            (Dimension::D1, 4) => self.swizzle(coordinates, Swizzle::new(&[0, 3])),
            (Dimension::D2 | Dimension::Rect, 4) => {
                self.swizzle(coordinates, Swizzle::new(&[0, 1, 3]))
            }
            _ => coordinates.id,
        }
    }

    /// Pushes the mask of optional operands, and then those operands (3.14).
    fn push_image_operands(&mut self, lookup: &TextureLookup<Id>, qualifiers: Qualifiers) {
        let may_be_computed = lookup.kind == LookupKind::Gather
            || self.shader.dialect.extensions.contains(Extension::EXT_texture_offset_non_const);
        let has_computed_offset =
            may_be_computed && lookup.offset.is_some_and(|offset| !self.module.is_constant(offset));
        if has_computed_offset || lookup.offsets.is_some() {
            self.module.require(Capability::ImageGatherExtended);
        }
        if lookup.min_lod.is_some() {
            self.module.require(Capability::MinLod);
        }
        let offset_flag =
            if has_computed_offset { ImageOperands::OFFSET } else { ImageOperands::CONST_OFFSET };
        let in_order_of_bits = [
            (ImageOperands::BIAS, lookup.bias),
            (ImageOperands::LOD, lookup.lod),
            (ImageOperands::GRAD, lookup.gradients.map(|[x, _]| x)),
            (ImageOperands::GRAD, lookup.gradients.map(|[_, y]| y)),
            (offset_flag, lookup.offset),
            (ImageOperands::CONST_OFFSETS, lookup.offsets),
            (ImageOperands::SAMPLE, lookup.sample),
            (ImageOperands::MIN_LOD, lookup.min_lod),
        ];

        let mask_position = self.stack_top();
        // A sampler has no qualifier whose flag takes an operand.
        let mut flags = OptionalOperands::default();
        self.add_texel_operands(&mut flags, qualifiers, Direction::In);
        self.push(flags.required_words()[0]);
        for &(flag, operand) in &in_order_of_bits {
            if let Some(operand) = operand {
                self.tables.stack[mask_position] |= flag.bits();
                self.push(operand);
            }
        }
        if self.tables.stack[mask_position] == ImageOperands::NONE.bits() {
            self.pop_from(mask_position);
        }
    }
}

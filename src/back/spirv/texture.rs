//! Texture lookups (GLSL 4.60, 8.9).

use spirv::{Capability, ImageOperands, Op as Opcode};

use super::builtin::Call;
use super::module::Id;
use super::{Emitter, Typed};
use crate::dialect::Stage;
use crate::tree::{Dimension, Image, Lookup, Swizzle, Type};

/// The instruction of a lookup, and its sparse form.
fn opcodes(lookup: Lookup, is_shadow: bool, is_explicit: bool) -> [Opcode; 2] {
    use Opcode::*;
    match (lookup.contains(Lookup::PROJ), is_shadow, is_explicit) {
        _ if lookup.contains(Lookup::FETCH) => [ImageFetch, ImageSparseFetch],
        (_, false, _) if lookup.contains(Lookup::GATHER) => [ImageGather, ImageSparseGather],
        (_, true, _) if lookup.contains(Lookup::GATHER) => [ImageDrefGather, ImageSparseDrefGather],
        (false, false, false) => [ImageSampleImplicitLod, ImageSparseSampleImplicitLod],
        (false, false, true) => [ImageSampleExplicitLod, ImageSparseSampleExplicitLod],
        (false, true, false) => [ImageSampleDrefImplicitLod, ImageSparseSampleDrefImplicitLod],
        (false, true, true) => [ImageSampleDrefExplicitLod, ImageSparseSampleDrefExplicitLod],
        (true, false, false) => [ImageSampleProjImplicitLod; 2],
        (true, false, true) => [ImageSampleProjExplicitLod; 2],
        (true, true, false) => [ImageSampleProjDrefImplicitLod; 2],
        (true, true, true) => [ImageSampleProjDrefExplicitLod; 2],
    }
}

/// The arguments of a lookup after its point, by their meaning.
#[derive(Default)]
struct Arguments {
    reference: Option<Id>,
    lod: Option<Id>,
    sample: Option<Id>,
    gradients: [Option<Id>; 2],
    offset: Option<Id>,
    offsets: Option<Id>,
    lowest_lod: Option<Id>,
    component: Option<Id>,
    bias: Option<Id>,
}

impl Arguments {
    fn sort(lookup: Lookup, image: Image, values: &[Typed]) -> Self {
        let mut values = values.iter().map(|value| value.id);
        let mut take = |is_there: bool| if is_there { values.next() } else { None };
        let [is_fetch, is_gather] =
            [Lookup::FETCH, Lookup::GATHER].map(|flag| lookup.contains(flag));
        Self {
            reference: take(
                image.shadow && (is_gather || image.dimension == Dimension::Cube && image.arrayed),
            ),
            lod: take(lookup.contains(Lookup::LOD) || is_fetch && !image.multisampled),
            sample: take(image.multisampled),
            gradients: [(); 2].map(|()| take(lookup.contains(Lookup::GRAD))),
            offset: take(lookup.contains(Lookup::OFFSET)),
            offsets: take(lookup.contains(Lookup::OFFSETS)),
            lowest_lod: take(lookup.contains(Lookup::CLAMP)),
            component: take(is_gather),
            bias: take(true),
        }
    }

    fn is_explicit(&self) -> bool {
        self.lod.or(self.gradients[0]).is_some()
    }
}

impl Emitter<'_> {
    pub(super) fn texture_function(&mut self, call: &Call) -> Option<Id> {
        let lookup = call.function.lookup()?;
        let image = call.handle.ty.image()?;
        let (&point, rest) = call.values().split_first()?;
        let mut arguments = Arguments::sort(lookup, image, rest);
        let is_filtered = !lookup.intersects(Lookup::FETCH | Lookup::GATHER);
        if is_filtered && !arguments.is_explicit() && self.shader.stage() != Stage::Fragment {
            // Without derivatives, the level starts from 0.
            let stated = arguments.lowest_lod.take().or(arguments.bias.take());
            arguments.lod = Some(stated.unwrap_or_else(|| self.number(Type::FLOAT, 0)));
        }
        let handle = if lookup.contains(Lookup::FETCH) {
            self.bare_image(&call.handle)
        } else {
            call.handle.id
        };
        let coordinates =
            if lookup.contains(Lookup::PROJ) { self.projective(point, image) } else { point.id };
        let third = if image.shadow {
            let position = if lookup.contains(Lookup::PROJ) { 2 } else { point.ty.rows() - 1 };
            Some(
                arguments
                    .reference
                    .unwrap_or_else(|| self.extract(point.id, Type::FLOAT, position)),
            )
        } else {
            lookup
                .contains(Lookup::GATHER)
                .then(|| arguments.component.unwrap_or_else(|| self.int(0)))
        };

        let start = self.tables.stack.len();
        self.tables.stack.extend([handle, coordinates]);
        self.tables.stack.extend(third);
        self.push_image_operands(lookup, &arguments);
        let [opcode, sparse] = opcodes(lookup, image.shadow, arguments.is_explicit());
        Some(if lookup.contains(Lookup::SPARSE) {
            self.sparse_texel(sparse, call, start)
        } else {
            self.texel(opcode, call.result, start)
        })
    }

    /// GLSL has the divisor last, and SPIR-V right after the coordinates.
    fn projective(&mut self, point: Typed, image: Image) -> Id {
        match (image.dimension, point.ty.rows()) {
            (Dimension::D1, 4) => self.swizzle(point, Swizzle::new(&[0, 3])),
            (Dimension::D2, 4) => self.swizzle(point, Swizzle::new(&[0, 1, 3])),
            _ => point.id,
        }
    }

    fn push_image_operands(&mut self, lookup: Lookup, arguments: &Arguments) {
        let is_computed = lookup.contains(Lookup::GATHER)
            && arguments.offset.is_some_and(|it| !self.module.is_constant(it));
        if is_computed || arguments.offsets.is_some() {
            self.module.require(Capability::ImageGatherExtended);
        }
        if arguments.lowest_lod.is_some() {
            self.module.require(Capability::MinLod);
        }
        let operands = [
            (ImageOperands::BIAS, arguments.bias),
            (ImageOperands::LOD, arguments.lod),
            (ImageOperands::GRAD, arguments.gradients[0]),
            (ImageOperands::GRAD, arguments.gradients[1]),
            (
                if is_computed { ImageOperands::OFFSET } else { ImageOperands::CONST_OFFSET },
                arguments.offset,
            ),
            (ImageOperands::CONST_OFFSETS, arguments.offsets),
            (ImageOperands::SAMPLE, arguments.sample),
            (ImageOperands::MIN_LOD, arguments.lowest_lod),
        ];
        let mask = operands
            .iter()
            .filter(|(_, id)| id.is_some())
            .fold(0, |mask, (flag, _)| mask | flag.bits());
        if mask != 0 {
            self.push(mask);
            self.tables.stack.extend(operands.iter().filter_map(|&(_, id)| id));
        }
    }
}

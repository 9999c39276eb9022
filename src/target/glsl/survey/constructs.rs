//! The constructs that only the survey asks about. They are neither a word nor a [`Feature`].

use crate::dialect::Extension::*;
use crate::dialect::{Availability, Feature};
use crate::target::glsl::Construct;

const NO: u16 = Availability::NO_VERSION;

const fn other(description: &'static str, availability: &'static Availability) -> Construct {
    Construct::Other(description, availability)
}

pub const SEQUENCE: Construct = other("a statement inside an expression", &Availability::NEVER);
pub const REFERENCE: Construct = other("a buffer reference", &Availability::NEVER);
pub const INDEX_PAST_DEFAULT: Construct = other(
    "an index or a size that is out of range unless constants are specialised",
    &Availability::NEVER,
);
pub const UNBOUNDED_RESOURCES: Construct =
    other("an array of resources whose size only the host knows", &Availability::NEVER);
pub const BLOCK_LOCATION: Construct =
    other("`location` on a block", Feature::MemberLocations.availability());
pub const FRAGMENT_OUTPUT: Construct =
    other("this fragment output", Feature::EarlyInOut.availability());
pub const DRAW_BUFFERS: Construct =
    other("a second draw buffer", &Availability::since(300, 110).or(&[EXT_draw_buffers]));
pub const UNMATCHED_INVARIANT: Construct =
    other("`invariant` that the next stage does not repeat", &Availability::since(300, 420));
pub const PER_VERTEX: Construct = other(
    "a redeclaration of `gl_PerVertex`",
    &Availability::since(320, 410).or(&[
        EXT_shader_io_blocks,
        OES_shader_io_blocks,
        ARB_separate_shader_objects,
    ]),
);
pub const BLOCK_INSTANCE: Construct =
    other("a uniform block with an instance name", &Availability::since(300, 150));
pub const ARRAY_OUTPUT: Construct =
    other("an array as an `out` parameter", &Availability::since(100, 120));
pub const FIXED_FUNCTION_STRUCT: Construct =
    other("a struct of fixed-function state", &Availability::since(NO, 110).until(NO, 140));
pub const NESTED_VARYING: Construct = other(
    "an input or output that nests structs or arrays",
    &Availability::since(NO, 150).or(&[ARB_arrays_of_arrays]),
);
pub const NESTED_BLOCK_ARRAY: Construct = other(
    "an array of arrays of blocks",
    &Availability::since(NO, 430).or(&[ARB_arrays_of_arrays]),
);
pub const READ_WRITE_IMAGE: Construct = other(
    "an image of this format that is neither `readonly` nor `writeonly`",
    &Availability::since(NO, 420).or(&[ARB_shader_image_load_store]),
);
pub const DYNAMIC_BLOCK_INDEX: Construct =
    other("an array of blocks with a computed index", Feature::DynamicSamplerIndex.availability());
pub const FORMATLESS_IMAGE: Construct = other(
    "this image without a format",
    &Availability::since(NO, NO).or(&[EXT_shader_image_load_formatted]),
);
pub const LONG_INDEX: Construct = other("an index of 64 bits", &Availability::NEVER);
pub const UNSIZED_INPUT: Construct =
    other("an input whose size no `layout` states", &Availability::since(NO, 150));
pub const HOST_BOUND_COLOR: Construct = other(
    "one of several fragment outputs without a `location`",
    &Availability::since(NO, 110).or(&[EXT_blend_func_extended]),
);

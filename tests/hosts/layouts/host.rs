//! Uses the module that is generated for this folder. Each number comes from GLSL's layout rules.

mod shaders {
    include!("shaders.rs");
}

use shaders::odd_comp::*;

/// Checks the offset and the type of each part of a `$block`.
macro_rules! lies {
    ($block:ty, $size:literal: $(($($path:tt)*): $ty:ty = $offset:literal,)*) => {
        let block = <$block>::default();
        assert_eq!(size_of_val(&block), $size);
        $(
            let part: *const $ty = &raw const block.$($path)*;
            assert_eq!(part.addr() - (&raw const block).addr(), $offset, stringify!($($path)*));
        )*
    };
}

fn main() {
    lies! { Padded, 512:
        (is_on): u32 = 0,
        (eye): [f32; 3] = 16,
        (steps[2][0]): f32 = 64,
        (normal[2][2]): f32 = 120,
        (rows[2][1]): f32 = 164,
        (lights[1][2].weights[1][0]): f32 = 448,
        (flags): [u32; 2] = 464,
        (wide): [f64; 3] = 480,
    }
    lies! { Narrow, 48:
        (byte): u8 = 0,
        (shorts): [i16; 3] = 8,
        (half_bits): u16 = 14,
        (signed_long): i64 = 16,
        (node): u64 = 24,
        (fives[1][4]): i8 = 44,
    }
    lies! { NarrowElement, 32: (weights[1]): f32 = 16, }
    lies! { Tight, 48:
        (one.tag): u32 = 8,
        (after_one): u32 = 12,
        (two): [u8; 28] = 16,
        (after_two): u32 = 44,
    }
    let _: TightElement = [0.0_f32; 3];
    let _: BareElement = [[0.0_f32; 4]; 2];
    lies! { Self_, 80:
        (r#type): f32 = 0,
        (self__): f32 = 4,
        (self_): f32 = 8,
        (__): f32 = 12,
        (crate_): f32 = 16,
        (_padding0): f32 = 40,
        (r#fn): Default_ = 48,
        (end): [f32; 4] = 64,
    }
    lies! { Late, 36: (first): f32 = 16, (second): f32 = 32, }
    let _: (PaddedLight, NarrowLight) = Default::default();
}

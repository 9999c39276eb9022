//! A world for rays to cross, and what they meet in it.
//!
//! The ray of pixel (x, y) starts at (x + 0.5, y + 0.25, 0) and goes along z. It passes no edge.

use chamfer_gpu::vulkan::Resource::{AccelerationStructure, Storage};
use chamfer_gpu::vulkan::{Geometry, Instance, Program};

pub const SIDE: u32 = 8;

/// The bindings, and the rules of the world, for any stage.
pub const DECLARATIONS: &str = "
    layout(binding = 0) uniform accelerationStructureEXT world;
    layout(binding = 1) writeonly buffer Picture { vec4 pixels[8][8]; };
    const uint VISIBLE = 1;
    const float RADIUS = 1.75;
    vec3 start(uvec2 pixel) { return vec3(vec2(pixel) + vec2(0.5, 0.25), 0); }
    bool is_in_slit(vec2 barycentrics) { return int(barycentrics.x * 8.0) == 1; }
    bool meets_ball(vec3 origin, vec3 direction, out float distance) {
        float along = dot(origin, direction);
        float discriminant = along * along - dot(origin, origin) + RADIUS * RADIUS;
        distance = -along - sqrt(max(discriminant, 0.0));
        return discriminant > 0.0;
    }
";

const RADIUS: f32 = 1.75;

/// Half of the picture, with a slit where x is from 1 to 2.
pub const TRIANGLE: Instance<'_> = Instance {
    geometry: Geometry::Triangles(&[[[0., 0., 0.], [8., 0., 0.], [0., 8., 0.]]]),
    origin: [0., 0., 6.],
    custom_index: 70,
    mask: 1,
    hit_group: 0,
};

/// It hides part of the triangle and of its slit.
pub const BALL: Instance<'_> = Instance {
    geometry: Geometry::Boxes(&[[[-2.; 3], [2.; 3]]]),
    origin: [3., 5., 3.],
    custom_index: 90,
    mask: 3,
    hit_group: 1,
};

/// It would hide the triangle, but its mask is not `VISIBLE`.
const SCREEN: Instance<'_> = Instance { origin: [0., 0., 0.5], mask: 2, ..TRIANGLE };

pub enum Hit {
    Triangle { distance: f32, barycentrics: [f32; 2] },
    Ball { distance: f32, normal: [f32; 3] },
    Nothing,
}

pub fn closest_hit(column: f32, row: f32) -> Hit {
    let x = column + 0.5;
    let y = row + 0.25;
    let across = [x - BALL.origin[0], y - BALL.origin[1]];
    let depth = (RADIUS.powi(2) - across[0].powi(2) - across[1].powi(2)).sqrt();
    if depth > 0. {
        let normal = [across[0], across[1], -depth].map(|it| it / RADIUS);
        Hit::Ball { distance: BALL.origin[2] - depth, normal }
    } else if x + y < 8. && column != 1. {
        Hit::Triangle { distance: TRIANGLE.origin[2], barycentrics: [x / 8., y / 8.] }
    } else {
        Hit::Nothing
    }
}

/// Binds the world and an empty picture.
pub fn bind(program: Program) -> Program {
    program
        .bind(&[AccelerationStructure(&[TRIANGLE, BALL, SCREEN])])
        .bind(&[Storage(&[0; 4 * (SIDE * SIDE) as usize])])
}

/// Compares each pixel with what `shade` makes of its column, its row and its closest hit.
#[track_caller]
pub fn assert_picture(program: &Program, shade: impl Fn(f32, f32, Hit) -> [f32; 4]) {
    for (words, at) in program.words(1).as_chunks::<4>().0.iter().zip(0..) {
        let (column, row) = ((at % SIDE) as f32, (at / SIDE) as f32);
        let found = words.map(f32::from_bits);
        let expected = shade(column, row, closest_hit(column, row));
        let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
        assert!(is_close, "pixel ({column}, {row}) is {found:?}, not {expected:?}");
    }
}

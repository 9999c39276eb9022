//! Vertex and fragment functions.

use chamfer_metal::{Draw, Level, Resources};

use crate::{compile, floats};

const VERTEX: &str = "struct In { float4 at [[attribute(3)]]; };
    struct Out { float4 at [[position]]; float index [[user(a)]]; };
    vertex Out main_(In in [[stage_in]], uint id [[vertex_id]]) { return {in.at, float(id)}; }";

/// Covers the target, from its bottom left corner.
const COVERING: [[f32; 4]; 3] =
    [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];

/// The one float that the fragment function gives for each pixel of a quad, from the top left.
#[track_caller]
fn draw(corners: [[f32; 4]; 3], input: &str, body: &str, fragment: Resources) -> Vec<Option<f32>> {
    let text = format!(
        "struct In {{ float4 at [[position]]; float index [[user(a) {input}]]; }};
        fragment float main_(In in [[stage_in]], bool is_front [[front_facing]],
            texture2d<float> t [[texture(0)]]) {{ {body} }}"
    );
    let attributes = [(3, corners.map(floats).into())].into();
    let mut draw =
        Draw { size: 2, indices: vec![0, 1, 2], attributes, fragment, ..Draw::default() };
    let pixels = draw.run(&compile(VERTEX), &compile(&text)).unwrap();
    pixels.iter().map(|pixel| Some(f32::from_bits(pixel.get("color(0)")?[0]))).collect()
}

#[track_caller]
fn cover(body: &str) -> Vec<Option<f32>> {
    draw(COVERING, "", body, Resources::default())
}

#[test]
fn the_origin_is_at_the_top_left() {
    let body = "return is_front ? 10 * in.at.y + in.at.x + 100 * in.index : 0;";
    assert_eq!(cover(body), [93.0, 119.0, 53.0, 79.0].map(Some));
}

#[test]
fn a_discarded_fragment_still_serves_derivatives() {
    let body = "if (in.at.x < 1 && in.at.y < 1) discard_fragment();
        return 10 * dfdx(in.at.x * in.at.y) + dfdy(in.index);";
    assert_eq!(cover(body), [None, Some(4.5), Some(14.5), Some(14.5)]);
}

#[test]
fn a_pixel_outside_the_triangle_serves_derivatives() {
    let corner = [[-1.0, -1.0, 0.0, 1.0], [0.5, -1.0, 0.0, 1.0], [-1.0, 0.5, 0.0, 1.0]];
    let pixels = draw(corner, "", "return fwidth(in.at.x);", Resources::default());
    assert_eq!(pixels, [None, None, Some(1.0), None]);
}

#[test]
fn interpolation_follows_the_attribute() {
    let far = [COVERING[0], COVERING[1], COVERING[2].map(|coordinate| 2.0 * coordinate)];
    let top_left = |how| draw(far, how, "return in.index;", Resources::default())[0].unwrap();
    assert_eq!(top_left(", flat"), 0.0);
    assert_eq!(top_left(", center_no_perspective"), 0.875);
    assert_eq!(top_left(""), 8.0 / 13.0);
}

#[test]
fn derivatives_choose_the_level() {
    let level = |side: u32| {
        let texels = vec![floats([side as f32; 4]); (side * side) as usize];
        Level { size: [side, side, 1], channels: 4, texels }
    };
    let resources =
        Resources { textures: [(0, [4, 2, 1].map(level).into())].into(), ..Resources::default() };
    let body = "constexpr sampler s(mip_filter::nearest);
        return 10 * t.sample(s, in.at.xy / 2).x + t.sample(s, in.at.xy / 2, bias(1)).x;";
    assert_eq!(draw(COVERING, "", body, resources), [Some(21.0); 4]);
}

#[test]
fn a_fragment_input_needs_a_vertex_output_of_its_type() {
    let fragment = compile(
        "struct In { float2 index [[user(a)]]; };
        fragment float2 main_(In in [[stage_in]]) { return in.index; }",
    );
    assert!(compile(VERTEX).link(&fragment).unwrap_err().0.contains("user(a)"));
}

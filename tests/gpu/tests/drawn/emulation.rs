//! Each emulation draws what the feature would, and the same shader without it does not.

use chamfer::{Options, Target};
use chamfer_gpu::Image;
use chamfer_gpu::opengl::{Draw, POINTS, Program};

use crate::{covering, program};

/// The program with `passes`, and the one without them.
fn with_and_without(passes: &[&str], vertex: &str, fragment: &str) -> [Program; 2] {
    let names = Vec::from_iter(passes.iter().map(|&it| it.into()));
    let plain = Options { target: Target::Glsl, ..Options::default() };
    [Options { enable: names.clone(), ..plain.clone() }, Options { disable: names, ..plain }]
        .map(|it| program(&it, vertex, fragment))
}

fn image(program: &Program) -> Image {
    program.draw(Draw::default()).remove(0)
}

#[test]
fn each_view_draws_every_instance_into_its_layer() {
    let head = "#version 300 es\n#extension GL_OVR_multiview2 : require\nprecision highp float;\n";
    let vertex = format!(
        "{head}layout(num_views = 2) in; in vec4 position; flat out int instance;
        void main() {{ gl_Position = position; instance = gl_InstanceID; }}"
    );
    let fragment = format!(
        "{head}flat in int instance; out vec4 c; \
         void main() {{ c = vec4(gl_ViewID_OVR, instance, 0, 1); }}"
    );
    let options = Options {
        target: Target::Glsl,
        enable: vec!["multiview-by-instancing".into()],
        ..Options::default()
    };
    let mut program = program(&options, &vertex, &fragment);
    // Three instances of two views. The last covers the others.
    let images = program.uniform("cf_baseLayer", &[1.0]).draw(Draw {
        instances: 6,
        layers: 3,
        ..Draw::default()
    });
    let colors = Vec::from_iter(images.iter().map(Image::color));
    assert_eq!(colors, [Image::BACKGROUND, [0.0, 2.0, 0.0, 1.0], [1.0, 2.0, 0.0, 1.0]]);
}

#[test]
fn the_draw_id_is_what_the_host_sets() {
    let vertex = "#extension GL_ANGLE_multi_draw : require
        attribute vec4 position; varying float id;
        void main() { gl_Position = position; id = float(gl_DrawID); }";
    let fragment = "varying highp float id; void main() { gl_FragColor = vec4(floor(id + 0.5)); }";
    let mut program = program(&Options::default(), vertex, fragment);
    assert_eq!(
        [program.color(), program.uniform("gl_DrawID", &[5.0]).color()],
        [[0.0; 4], [5.0; 4]]
    );
}

#[test]
fn the_colour_reaches_every_draw_buffer() {
    let fragment =
        "#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragColor = vec4(29.5); }";
    let last_pixel = |disable| {
        let options = Options { target_version: Some(300), disable, ..Options::default() };
        program(&options, &covering(fragment), fragment)
            .draw(Draw { targets: 3, ..Draw::default() })[2]
            .at(0, 0)
    };
    // What is not written is undefined, so it must not have been drawn before.
    assert_ne!(last_pixel(vec!["broadcast-frag-color".into()]), [29.5; 4]);
    assert_eq!(last_pixel(vec![]), [29.5; 4]);
}

#[test]
fn the_near_plane_moves_to_the_middle_of_opengls_range() {
    let vertex = "attribute vec4 position; \
        void main() { gl_Position = vec4(position.xy, -0.5, 1.0) * 2.0; }";
    let fragment = "void main() { gl_FragColor = vec4(gl_FragCoord.z); }";
    let depths = with_and_without(&["depth-to-zero-one"], vertex, fragment).map(|it| it.color()[0]);
    assert_eq!(depths, [0.5 + 0.25 / 2.0, 0.25]);
}

#[test]
fn the_depth_range_is_opengls_default_until_the_host_sets_it() {
    let fragment = "void main() { \
        gl_FragColor = vec4(gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff, 1.0); }";
    let [mut with, without] =
        with_and_without(&["depth-range-uniform"], &covering(fragment), fragment);
    assert_eq!(with.color(), without.color());
    assert_eq!(with.uniform("cf_depthRange", &[0.25, 0.125]).color(), [0.25, 0.875, 0.625, 1.0]);
}

const SLOPE: &str = "#version 400\nin vec4 position; out vec2 at; \
    void main() { gl_Position = position; at = position.xy; }";

/// `image` with its axes swapped, and then flipped.
fn turned(image: &Image, [flip_x, flip_y, swap]: [bool; 3]) -> Image {
    let width = image.width;
    let last = image.width - 1;
    let pixel = |at: usize| {
        let x = if flip_x { last - at % width } else { at % width };
        let y = if flip_y { last - at / width } else { at / width };
        if swap { image.at(y, x) } else { image.at(x, y) }
    };
    Image { width, pixels: (0..width * width).map(pixel).collect() }
}

fn orientations() -> impl Iterator<Item = [bool; 3]> {
    (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0))
}

#[test]
fn the_picture_is_flipped_and_turned() {
    let fragment = "#version 400\nin vec2 at; out vec4 c; void main() { c = vec4(at, 0, 1); }";
    let [mut with, without] = with_and_without(&["flip-and-rotate-position"], SLOPE, fragment);
    for orientation in orientations() {
        with.uniform("cf_positionFlip", &orientation.map(f64::from));
        assert_eq!(image(&with), turned(&image(&without), orientation), "{orientation:?}");
    }
    let [mut with, without] = with_and_without(&["clip-origin-uniform"], SLOPE, fragment);
    assert_eq!(image(&with), image(&without));
    assert_eq!(
        image(with.uniform("cf_clipOrigin", &[1.0])),
        turned(&image(&without), [false, true, false])
    );
}

#[test]
fn the_fragment_shader_cannot_tell_that_the_picture_is_turned() {
    let fragment = "#version 400\nin vec2 at; out vec4 c; void main() {
        float slope = at.x + 4.0 * at.y;
        c = vec4(dot(gl_FragCoord.xy, vec2(1, 8)), dFdx(slope), dFdy(slope),
            interpolateAtOffset(at, vec2(0.25, -0.125)).x);
    }";
    let [mut both, upright] = with_and_without(
        &["flip-and-rotate-position", "flip-and-rotate-fragment"],
        SLOPE,
        fragment,
    );
    let [mut half, _] = with_and_without(&["flip-and-rotate-position"], SLOPE, fragment);
    for orientation @ [x, y, swap] in orientations() {
        let expected = turned(&image(&upright), orientation);
        let back = if swap { [y, x, swap] } else { orientation };
        both.uniform("cf_positionFlip", &orientation.map(f64::from))
            .uniform("cf_fragmentFlip", &back.map(f64::from));
        assert_eq!(image(both.uniform("cf_renderArea", &[4.0, 4.0])), expected, "{orientation:?}");
        let is_right_anyway =
            image(half.uniform("cf_positionFlip", &orientation.map(f64::from))) == expected;
        assert_eq!(is_right_anyway, orientation == [false; 3]);
    }
}

#[test]
fn a_points_coordinate_has_a_flip_of_its_own() {
    let vertex = "void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4.0; }";
    let fragment = "void main() { gl_FragColor = vec4(gl_PointCoord, 0, 1); }";
    let [mut with, without] = with_and_without(&["flip-and-rotate-fragment"], vertex, fragment);
    let point = |program: &Program| {
        program.draw(Draw { mode: POINTS, vertices: 1, ..Draw::default() }).remove(0)
    };
    assert_eq!(point(&with), point(&without));
    assert_eq!(
        point(with.uniform("cf_pointCoordFlip", &[0.0, 1.0, 0.0])),
        turned(&point(&without), [false, true, false])
    );
}

#[test]
fn a_disabled_distance_clips_nothing() {
    let vertex = "#version 150\nin vec4 position;
        void main() {
            gl_Position = position; gl_ClipDistance[0] = position.x;
            gl_ClipDistance[1] = position.y;
        }";
    let fragment = "#version 150\nout vec4 c; void main() { c = vec4(1); }";
    let [mut with, without] = with_and_without(&["clip-distance-mask"], vertex, fragment);
    let corners = |program: &Program| {
        let image = &program.draw(Draw { clip_distances: 2, ..Draw::default() })[0];
        [(0, 0), (3, 0), (0, 3), (3, 3)].map(|(x, y)| image.at(x, y) != Image::BACKGROUND)
    };
    assert_eq!([corners(&with), corners(&without)], [[false, false, false, true]; 2]);
    assert_eq!(
        corners(with.uniform("cf_disabledClipDistances", &[2.0])),
        [false, true, false, true]
    );
    assert_eq!(corners(with.uniform("cf_disabledClipDistances", &[3.0])), [true; 4]);
}

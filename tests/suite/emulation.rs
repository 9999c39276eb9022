//! Feature emulation. The drawn tests are in `tests/gpu`.

use chamfer::testing::TransformTest;
use chamfer::transforms::emulation::*;
use chamfer::{Options, Source, Stage, Target, Translation, Translator};

fn translate(passes: &[&str], sources: &[(Stage, &str)]) -> Translation {
    let enable = passes.iter().map(|&name| name.into()).collect();
    let options = Options { target: Target::Glsl, enable, verify: true, ..Options::default() };
    let sources = Vec::from_iter(sources.iter().map(|&(stage, text)| Source::new(stage, text)));
    Translator::new(options).unwrap().translate(&sources).unwrap()
}

#[test]
fn depth_is_converted_after_every_way_out() {
    TransformTest::new(Stage::Vertex, depth_to_zero_one)
        .changes_meaning()
        .prelude("attribute vec4 p;")
        .turns(
            "void main() { gl_Position = p; if (p.x > 0.0) return; gl_Position.x = 0.0; }",
            "void inner() { gl_Position = p; if (p.x > 0.0) return; gl_Position.x = 0.0; }
            void main() { inner(); gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5; }",
        );
}

const POINTS: &str = "#version 400\nlayout(points) in; layout(points, max_vertices = 3) out;\n";

#[test]
fn a_geometry_shader_converts_each_drawn_vertex_and_keeps_its_own_value() {
    TransformTest::new(Stage::Geometry, depth_to_zero_one).changes_meaning().prelude(POINTS).turns(
        "void main() { gl_Position = vec4(1); EmitVertex(); EmitStreamVertex(0); \
         EmitStreamVertex(1); }",
        "void emit() {
            vec4 own = gl_Position; gl_Position.z = (gl_Position.z + gl_Position.w) * 0.5; \
                EmitVertex(); gl_Position = own;
        }
        void main() { gl_Position = vec4(1); emit(); emit(); EmitStreamVertex(1); }",
    );
}

#[test]
fn only_the_last_stage_before_rasterising_is_adjusted() {
    let geometry =
        format!("{POINTS}void main() {{ gl_Position = gl_in[0].gl_Position; EmitVertex(); }}");
    let vertex = "#version 400\nin vec4 p; void main() { gl_Position = p; }";
    let program =
        translate(&["depth-to-zero-one"], &[(Stage::Vertex, vertex), (Stage::Geometry, &geometry)]);
    let is_converted = |stage| program.text(stage).unwrap().contains("* 0.5");
    assert_eq!([Stage::Vertex, Stage::Geometry].map(is_converted), [false, true]);
}

#[test]
fn the_depth_range_comes_from_near_and_one_less_far() {
    TransformTest::new(Stage::Vertex, depth_range_uniform).allow_unchecked_meaning().turns(
        "void main() { gl_Position = vec4(gl_DepthRange.near, gl_DepthRange.far, \
         gl_DepthRange.diff, 1.0); }",
        "uniform vec2 depthRange;
        void main() { gl_Position = vec4(depthRange.x, 1.0 - depthRange.y, 1.0 - depthRange.y - \
            depthRange.x, 1.0); }",
    );
    let whole =
        "void main() { gl_DepthRangeParameters all = gl_DepthRange; gl_Position = vec4(all.far); }";
    let program = translate(&["depth-range-uniform"], &[(Stage::Vertex, whole)]);
    assert!(
        program
            .text(Stage::Vertex)
            .unwrap()
            .contains("= gl_DepthRangeParameters(cf_depthRange.x, ")
    );
}

#[test]
fn the_position_is_swapped_and_then_flipped() {
    TransformTest::new(Stage::Vertex, flip_and_rotate_position).prelude("attribute vec4 p;").turns(
        "void main() { gl_Position = p; }",
        "uniform vec3 positionFlip; void main() {
            gl_Position = p;
            gl_Position.xy = (positionFlip.z != 0.0 ? gl_Position.yx : gl_Position.xy) * (1.0 - \
                2.0 * positionFlip.xy);
        }",
    );
}

#[test]
fn transform_feedback_gets_the_position_from_before_any_adjustment() {
    let by_layout = "#version 440\nout gl_PerVertex { layout(xfb_offset = 16) vec4 gl_Position; };
        in vec4 p; void main() { gl_Position = p; }";
    let by_name = "#version 440\nin vec4 p; void main() { gl_Position = p; }";
    let passes = ["flip-and-rotate-position", "depth-to-zero-one", "capture-position"];
    for (source, passes, offsets) in [(by_layout, &passes[..2], 1), (by_name, &passes, 0)] {
        let program = translate(passes, &[(Stage::Vertex, source)]);
        let text = program.text(Stage::Vertex).unwrap();
        assert!(
            text.contains("gl_Position = p;\n    cf_Position = gl_Position;\n    gl_Position.xy"),
            "{text}"
        );
        assert_eq!(
            text.lines()
                .filter(|line| line.contains("xfb_offset") && line.contains("cf_Position"))
                .count(),
            offsets
        );
        assert_eq!(text.matches("xfb_offset").count(), offsets);
        assert_eq!(program.reflection.name_map()["gl_Position"], "cf_Position");
    }
}

#[test]
fn the_clip_origin_flips_y() {
    TransformTest::new(Stage::Vertex, clip_origin_uniform).prelude("attribute vec4 p;").turns(
        "void main() { gl_Position = p; }",
        "uniform float clipOrigin; \
         void main() { gl_Position = p; gl_Position.y *= 1.0 - 2.0 * clipOrigin; }",
    );
}

#[test]
fn a_coordinate_is_mapped_back_once() {
    TransformTest::new(Stage::Fragment, flip_and_rotate_fragment)
        .prelude("#version 150\nout vec4 c;")
        .turns(
            "void main() { c = gl_FragCoord * gl_FragCoord.y; }",
            "vec4 seen; uniform vec3 fragmentFlip; uniform vec2 renderArea; void main() {
                seen = gl_FragCoord;
                seen.xy = (fragmentFlip.z != 0.0 ? gl_FragCoord.yx : gl_FragCoord.xy) * (1.0 - 2.0 \
                    * fragmentFlip.xy)
                    + renderArea * fragmentFlip.xy;
                c = seen * seen.y;
            }",
        );
}

#[test]
fn nested_derivatives_are_turned_and_their_operand_runs_once() {
    TransformTest::new(Stage::Fragment, flip_and_rotate_fragment)
        .prelude("#version 150\nout float c;")
        .turns(
            "void main() { c = dFdx(dFdy(c++)); }",
            "uniform vec3 fragmentFlip;
            float y(float p) { float own = dFdy(p), other = dFdx(p);
                return (fragmentFlip.z != 0.0 ? other : own) * float(1.0 - 2.0 * fragmentFlip[1]); }
            float x(float p) { float own = dFdx(p), other = dFdy(p);
                return (fragmentFlip.z != 0.0 ? other : own) * float(1.0 - 2.0 * fragmentFlip[0]); }
            void main() { c = x(y(c++)); }",
        );
}

#[test]
fn clip_distances_are_masked_after_the_shader_has_read_them() {
    TransformTest::new(Stage::Vertex, clip_distance_mask)
        .prelude("#version 150\nin float d;")
        .turns(
            "void main() { gl_ClipDistance[1] = d; gl_ClipDistance[0] = gl_ClipDistance[1]; }",
            "uniform int disabledClipDistances; void main() {
                gl_ClipDistance[1] = d; gl_ClipDistance[0] = gl_ClipDistance[1];
                if ((disabledClipDistances & 1) != 0) gl_ClipDistance[0] = 0.0;
                if ((disabledClipDistances & 2) != 0) gl_ClipDistance[1] = 0.0;
            }",
        );
}

#[test]
fn views_become_instances_and_reach_the_fragment_shader_flat() {
    let head = "#version 300 es\n#extension GL_OVR_multiview2 : require\n";
    let vertex = format!(
        "{head}layout(num_views = 2) in; \
         void main() {{ gl_Position = vec4(gl_ViewID_OVR, gl_InstanceID, 0, 1); }}"
    );
    let fragment = format!("{head}out highp uint c; void main() {{ c = gl_ViewID_OVR; }}");
    let program = translate(
        &["multiview-by-instancing"],
        &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)],
    );
    let [vertex, fragment] =
        [Stage::Vertex, Stage::Fragment].map(|stage| program.text(stage).unwrap());
    for part in [
        "cf_view = uint(gl_InstanceID % 2);",
        "gl_Layer = int(cf_view) + cf_baseLayer;",
        "vec4(cf_view, gl_InstanceID / 2, ",
    ] {
        assert!(vertex.contains(part), "{vertex}");
    }
    assert!(
        fragment.contains("flat in uint cf_view;")
            && !format!("{vertex}{fragment}").contains("OVR"),
        "{fragment}"
    );
}

#[test]
fn draw_parameters_are_reflected_under_their_own_names() {
    let vertex =
        "#extension GL_ANGLE_multi_draw : require\nvoid main() { gl_Position = vec4(gl_DrawID); }";
    let program = translate(&[], &[(Stage::Vertex, vertex)]);
    assert!(program.text(Stage::Vertex).unwrap().contains("gl_Position = vec4(cf_DrawID);"));
    assert_eq!(program.reflection.name_map()["gl_DrawID"], "cf_DrawID");
}

#[test]
fn the_colour_is_broadcast_only_with_the_extension() {
    let test = || {
        TransformTest::new(Stage::Fragment, |shader| broadcast_frag_color(shader, 3))
            .changes_meaning()
    };
    test().keeps("gl_FragColor = vec4(1.0);");
    test().prelude("#extension GL_EXT_draw_buffers : require\n").turns(
        "gl_FragColor = vec4(1.0);",
        "gl_FragData[0] = vec4(1.0); gl_FragData[1] = gl_FragData[0]; \
         gl_FragData[2] = gl_FragData[0];",
    );
}

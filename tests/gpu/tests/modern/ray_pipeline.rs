//! A picture that goes through all six stages of ray tracing.

use chamfer::{Source, Stage};
use chamfer_gpu::vulkan::Program;

use crate::world::{self, BALL, Hit, SIDE, TRIANGLE};
use crate::{in_each_variant, shader};

const SHARED: &str = "
    struct Payload { vec4 color; float column; };
    struct Surface { vec2 barycentrics; float shade; };
    layout(shaderRecordEXT) buffer Record { uint group; };
";

/// Only its location ties the payload to the call, yet `-O` must keep the store before the call and
/// the load after it.
const LAUNCH: &str = "
    layout(location = 3) rayPayloadEXT Payload payload;
    void main() {
        uvec2 pixel = gl_LaunchIDEXT.xy;
        payload = Payload(vec4(-1), float(pixel.x));
        traceRayEXT(world, gl_RayFlagsNoneEXT, VISIBLE, 0, 0, 0,
                    start(pixel), 0.0, vec3(0, 0, 1), 100.0, 3);
        pixels[pixel.y][pixel.x] = payload.color;
    }";

const SKY: &str = "
    layout(location = 0) rayPayloadInEXT Payload payload;
    void main() {
        payload.color = vec4(payload.column, gl_WorldRayOriginEXT.y, gl_LaunchSizeEXT.x, group);
    }";

const NO_SHADOW: &str = "
    layout(location = 0) rayPayloadInEXT bool is_lit;
    void main() { is_lit = true; }";

/// A point is in shadow if the ball is in front of the point three rows on. A callable shader
/// gives the pattern.
const TRIANGLE_HIT: &str = "
    layout(location = 0) rayPayloadInEXT Payload payload;
    layout(location = 1) rayPayloadEXT bool is_lit;
    layout(location = 1) callableDataEXT Surface surface;
    hitAttributeEXT vec2 barycentrics;
    void main() {
        vec3 point = gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT;
        uint flags = gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT;
        // Lavapipe 26.2 loses the instance in a nested trace, so this comes first.
        payload.color.yzw = vec3(gl_HitTEXT, gl_InstanceCustomIndexEXT, group);
        is_lit = false;
        traceRayEXT(world, flags, VISIBLE, 0, 0, 1,
                    point + vec3(0, 3, 0), 0.125, vec3(0, 0, -1), 100.0, 1);
        surface = Surface(barycentrics, is_lit ? 1.0 : 0.25);
        executeCallableEXT(gl_LaunchIDEXT.y % 2, 1);
        payload.color.x = surface.shade;
    }";

/// Nothing is in front of the triangle's right corner, so the search can end there.
const SLIT: &str = "
    hitAttributeEXT vec2 barycentrics;
    void skip_slit() {
        if (is_in_slit(barycentrics)) ignoreIntersectionEXT;
    }
    void main() {
        skip_slit();
        if (barycentrics.x > 0.75) terminateRayEXT;
    }";

const BALL_HIT: &str = "
    layout(location = 0) rayPayloadInEXT Payload payload;
    hitAttributeEXT vec3 normal;
    void main() {
        vec3 point = gl_ObjectToWorldEXT * vec4(normal * RADIUS, 1);
        payload.color = vec4(point.x, normal.z, gl_HitTEXT, gl_HitKindEXT + 100 * gl_InstanceID);
    }";

const BALL_SURFACE: &str = "
    hitAttributeEXT vec3 normal;
    void main() {
        float distance;
        if (!meets_ball(gl_ObjectRayOriginEXT, gl_ObjectRayDirectionEXT, distance)) return;
        normal = (gl_ObjectRayOriginEXT + distance * gl_ObjectRayDirectionEXT) / RADIUS;
        reportIntersectionEXT(distance, gl_InstanceCustomIndexEXT);
    }";

const EVEN_ROWS: &str = "
    layout(location = 0) callableDataInEXT Surface surface;
    void main() { surface.shade *= surface.barycentrics.x; }";

const ODD_ROWS: &str = "
    layout(location = 0) callableDataInEXT Surface surface;
    void main() { surface.shade *= -surface.barycentrics.y; }";

/// The shaders after `LAUNCH`, which is group 0.
const SHADERS: [(Stage, &str); 8] = [
    (Stage::Miss, SKY),
    (Stage::Miss, NO_SHADOW),
    (Stage::ClosestHit, TRIANGLE_HIT),
    (Stage::AnyHit, SLIT),
    (Stage::ClosestHit, BALL_HIT),
    (Stage::Intersection, BALL_SURFACE),
    (Stage::Callable, EVEN_ROWS),
    (Stage::Callable, ODD_ROWS),
];
const SKY_GROUP: f32 = 1.;
const TRIANGLE_GROUP: f32 = 3.;

fn expected_pixel(column: f32, row: f32, hit: Hit) -> [f32; 4] {
    match hit {
        Hit::Nothing => [column, row + 0.25, SIDE as f32, SKY_GROUP],
        Hit::Ball { distance, normal } => {
            [column + 0.5, normal[2], distance, BALL.custom_index as f32 + 100.]
        }
        Hit::Triangle { distance, barycentrics: [u, v] } => {
            let is_in_shadow = matches!(world::closest_hit(column, row + 3.), Hit::Ball { .. });
            let light = if is_in_shadow { 0.25 } else { 1. };
            let pattern = if row % 2. == 0. { u } else { -v };
            [light * pattern, distance, TRIANGLE.custom_index as f32, TRIANGLE_GROUP]
        }
    }
}

#[test]
fn a_picture_goes_through_all_six_stages() {
    let whole = |text| shader(&["EXT_ray_tracing"], &[world::DECLARATIONS, SHARED, text].concat());
    in_each_variant(|options| {
        let mut program =
            Program::translate(options, &[Source::new(Stage::RayGen, &whole(LAUNCH))]);
        for (stage, text) in SHADERS {
            program = program.with_shader(options, Source::new(stage, &whole(text)));
        }
        world::assert_picture(&world::bind(program).trace_rays(SIDE, SIDE), expected_pixel);
    });
}

//! Ray queries in a compute shader.

use chamfer::{Source, Stage};
use chamfer_gpu::vulkan::Program;

use crate::world::{self, BALL, Hit, SIDE, TRIANGLE};
use crate::{in_each_variant, shader};

/// The query goes to a function, which must work on the caller's and not on a copy.
const TRAVERSAL: &str = "
    layout(local_size_x = 8) in;
    void consider(rayQueryEXT query) {
        uint kind = rayQueryGetIntersectionTypeEXT(query, false);
        if (kind == gl_RayQueryCandidateIntersectionTriangleEXT) {
            if (!is_in_slit(rayQueryGetIntersectionBarycentricsEXT(query, false))) {
                rayQueryConfirmIntersectionEXT(query);
            }
            return;
        }
        vec3 origin = rayQueryGetIntersectionObjectRayOriginEXT(query, false);
        vec3 direction = rayQueryGetIntersectionObjectRayDirectionEXT(query, false);
        float distance;
        if (meets_ball(origin, direction, distance)) {
            rayQueryGenerateIntersectionEXT(query, distance);
        }
    }
    vec4 shade(rayQueryEXT query) {
        uint kind = rayQueryGetIntersectionTypeEXT(query, true);
        if (kind == gl_RayQueryCommittedIntersectionNoneEXT) {
            return vec4(rayQueryGetWorldRayOriginEXT(query).xy, rayQueryGetRayTMinEXT(query), -1);
        }
        vec2 detail = kind == gl_RayQueryCommittedIntersectionTriangleEXT
            ? rayQueryGetIntersectionBarycentricsEXT(query, true)
            : rayQueryGetIntersectionObjectToWorldEXT(query, true)[3].xy;
        return vec4(detail, rayQueryGetIntersectionTEXT(query, true),
                    rayQueryGetIntersectionInstanceCustomIndexEXT(query, true));
    }
    void main() {
        uvec2 pixel = uvec2(gl_LocalInvocationID.x, gl_WorkGroupID.x);
        rayQueryEXT query;
        rayQueryInitializeEXT(query, world, gl_RayFlagsNoneEXT, VISIBLE,
                              start(pixel), 0.125, vec3(0, 0, 1), 100.0);
        while (rayQueryProceedEXT(query)) consider(query);
        pixels[pixel.y][pixel.x] = shade(query);
    }";

fn expected_pixel(column: f32, row: f32, hit: Hit) -> [f32; 4] {
    match hit {
        Hit::Nothing => [column + 0.5, row + 0.25, 0.125, -1.],
        Hit::Ball { distance, .. } => {
            [BALL.origin[0], BALL.origin[1], distance, BALL.custom_index as f32]
        }
        Hit::Triangle { distance, barycentrics: [u, v] } => {
            [u, v, distance, TRIANGLE.custom_index as f32]
        }
    }
}

#[test]
fn a_query_confirms_triangles_and_generates_other_hits() {
    let text = shader(&["EXT_ray_query"], &[world::DECLARATIONS, TRAVERSAL].concat());
    in_each_variant(|options| {
        let program = Program::translate(options, &[Source::new(Stage::Compute, &text)]);
        world::assert_picture(&world::bind(program).dispatch(SIDE), expected_pixel);
    });
}

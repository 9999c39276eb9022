//! Ray queries.

use chamfer::Stage;
use chamfer_metal::Resources;

use super::{bytes, compile, floats};

/// The type, distance and primitive of the hit of a ray along z, and the number of candidates.
///
/// The triangle 0 lies at 1, faces the ray and is not opaque. The triangle 1 lies at 3, faces away
/// and is opaque.
#[track_caller]
fn cast(flags: &str, mask: u32, on_candidate: &str) -> Vec<u8> {
    let source = format!(
        "#version 460
        #extension GL_EXT_ray_query : require
        #extension GL_EXT_ray_flags_primitive_culling : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) buffer Hit {{ uint kind, distance, primitive, candidates; }};
        void start(rayQueryEXT q, accelerationStructureEXT where) {{
            rayQueryInitializeEXT(q, where, {flags}, {mask}, vec3(1, 1, 0), 0, vec3(0, 0, 1), 9);
        }}
        void main() {{
            rayQueryEXT q;
            start(q, scene);
            while (rayQueryProceedEXT(q)) {{
                uint found = rayQueryGetIntersectionTypeEXT(q, false);
                candidates += uint(found == gl_RayQueryCandidateIntersectionTriangleEXT);
                {on_candidate}
            }}
            kind = rayQueryGetIntersectionTypeEXT(q, true);
            if (kind == gl_RayQueryCommittedIntersectionNoneEXT) return;
            distance = uint(rayQueryGetIntersectionTEXT(q, true));
            primitive = rayQueryGetIntersectionPrimitiveIndexEXT(q, true);
        }}"
    );
    let near = floats([0, 0, 1, 0, 4, 1, 4, 0, 1]);
    let far = floats([0, 0, 3, 4, 0, 3, 0, 4, 3]);
    let scene = [vec![2], near, vec![0], far, vec![1]].concat();
    let buffers = [(0, bytes(&scene)), (1, vec![0; 16])].into();
    let mut resources = Resources { buffers, ..Resources::default() };
    compile(Stage::Compute, &source).dispatch([1; 3], [1; 3], &mut resources).unwrap();
    resources.buffers.remove(&1).unwrap()
}

#[test]
fn a_candidate_counts_only_if_it_is_confirmed() {
    assert_eq!(cast("0", 255, ""), bytes(&[1, 3, 1, 1]));
    assert_eq!(cast("0", 255, "rayQueryConfirmIntersectionEXT(q);"), bytes(&[1, 1, 0, 1]));
}

#[test]
fn the_flags_and_the_mask_choose_the_triangles() {
    for (flags, mask, expected) in [
        ("gl_RayFlagsOpaqueEXT", 1, [1, 1, 0, 0]),
        ("gl_RayFlagsNoOpaqueEXT | gl_RayFlagsCullBackFacingTrianglesEXT", 1, [0, 0, 0, 1]),
        ("gl_RayFlagsOpaqueEXT | gl_RayFlagsCullFrontFacingTrianglesEXT", 1, [1, 3, 1, 0]),
        ("gl_RayFlagsCullOpaqueEXT", 1, [0, 0, 0, 1]),
        ("gl_RayFlagsSkipTrianglesEXT", 1, [0; 4]),
        ("0", 256, [0; 4]),
    ] {
        assert_eq!(cast(flags, mask, ""), bytes(&expected), "{flags}");
    }
}

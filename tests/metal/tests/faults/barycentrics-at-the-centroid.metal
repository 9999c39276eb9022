// refused: only interpolated at the centre
// mended: centroid_ => center_
#include <metal_stdlib>
using namespace metal;

struct In {
    float3 weights [[barycentric_coord, centroid_perspective]];
};

fragment float4 main_(In in [[stage_in]]) { return in.weights.xyzz; }

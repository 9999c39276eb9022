// refused: `int` is not valid for `vertex_id`
// mended: (int n => (uint n
#include <metal_stdlib>
using namespace metal;

vertex float4 main_(int n [[vertex_id]]) { return n; }

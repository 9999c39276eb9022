// refused: no attribute of a parameter of a fragment
// mended: vertex_id => sample_id
#include <metal_stdlib>
using namespace metal;

fragment float4 main_(uint n [[vertex_id]]) { return n; }

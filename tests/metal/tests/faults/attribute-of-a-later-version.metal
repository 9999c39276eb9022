// refused: needs Metal 2.2
// mended: primitive_id => sample_id
// version: 2.1
#include <metal_stdlib>
using namespace metal;

fragment float4 main_(uint n [[primitive_id]]) { return n; }

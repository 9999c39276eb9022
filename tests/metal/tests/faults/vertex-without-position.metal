// refused: needs a `position`
// mended: user(locn0) => position
#include <metal_stdlib>
using namespace metal;

struct Out {
    float4 at [[user(locn0)]];
};

vertex Out main_() { return Out{}; }

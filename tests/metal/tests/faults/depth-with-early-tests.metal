// refused: cannot write `depth`
// mended: depth(any) => color(0)
#include <metal_stdlib>
using namespace metal;

struct Out {
    float z [[depth(any)]];
};

[[early_fragment_tests]] fragment Out main_() { return Out{0.5}; }

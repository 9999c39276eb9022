// Uses the header that is generated for this folder, as C and as C++. Each number comes from GLSL's
// layout rules.

#include "shaders.h"
#include "shaders.h"

#define SIZE(block, size) static_assert(sizeof(shaders_odd_comp_##block) == size, #block)
#define LIES(block, part, size, offset)                                   \
    static_assert(offsetof(shaders_odd_comp_##block, part) == offset &&   \
                      sizeof(((shaders_odd_comp_##block *)0)->part) == size, \
                  #part)

SIZE(Padded, 512);
LIES(Padded, is_on, 4, 0);
LIES(Padded, steps[2][0], 4, 64);
LIES(Padded, normal[2][2], 4, 120);
LIES(Padded, rows[2][1], 4, 164);
LIES(Padded, lights[1][2].weights[1][0], 4, 448);
LIES(Padded, wide, 24, 480);
SIZE(Narrow, 48);
LIES(Narrow, shorts, 6, 8);
LIES(Narrow, half_bits, 2, 14);
LIES(Narrow, node, 8, 24);
LIES(Narrow, fives[1][4], 1, 44);
SIZE(NarrowElement, 32);
SIZE(Tight, 48);
LIES(Tight, one, 12, 0);
LIES(Tight, after_two, 4, 44);
SIZE(TightElement, 12);
SIZE(BareElement, 32);
LIES(Self, delete_, 4, 20);
LIES(Self, far_, 4, 24);
LIES(Self, NULL_, 4, 28);
LIES(Self, INT8_MAX_, 4, 32);
LIES(Self, m_Time, 4, 36);
LIES(Self, SHADERS_ODD_COMP_COMPUTE_, 4, 44);
LIES(Late, first, 4, 16);

static_assert(SHADERS_ODD_COMP_TIGHT_BINDING == 2, "binding");
static_assert(SHADERS_ODD_COMP_WORK_GROUP_SIZE_Y == 4, "work group");
static_assert(sizeof SHADERS_ODD_COMP_COMPUTE >= SHADERS_ODD_COMP_COMPUTE_CODE_SIZE, "code");

// Finds and filters texels.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime.h"

namespace {

using Color = std::array<float, 4>;

enum Address { CLAMP_TO_EDGE, REPEAT, MIRRORED_REPEAT };
enum MipFilter { MIP_NONE, MIP_NEAREST, MIP_LINEAR };

// What Metal leaves undefined reads as this, which no test expects.
constexpr uint32_t UNDEFINED = 0x4b5a5a5a;

Texel &texel_at(Level &level, std::array<int, 3> at) {
    return level.texels[(at[2] * level.size[1] + at[1]) * level.size[0] + at[0]];
}

Texel blend(Texel a, Texel b, float weight) {
    Color from = std::bit_cast<Color>(a), to = std::bit_cast<Color>(b);
    for (int i = 0; i < 4; i++) from[i] += (to[i] - from[i]) * weight;
    return std::bit_cast<Texel>(from);
}

// The face that a direction points at, and how directions map onto it.
struct Face {
    int index, major;
    float sign;

    explicit Face(int index) : index(index), major(index / 2), sign(index % 2 ? -1 : 1) {}

    explicit Face(const float *direction) {
        float x = std::abs(direction[0]), y = std::abs(direction[1]), z = std::abs(direction[2]);
        major = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
        sign = direction[major] < 0 ? -1 : 1;
        index = 2 * major + (sign < 0);
    }

    // The two components across the face, and the one towards it.
    std::array<float, 3> turn(const float *v) const {
        float s = major == 0 ? -sign * v[2] : major == 1 ? v[0] : sign * v[0];
        float t = major == 1 ? sign * v[2] : -v[1];
        return {s, t, sign * v[major]};
    }

    std::array<float, 3> direction(float s, float t) const {
        if (major == 0) return {sign, -t, -sign * s};
        if (major == 1) return {s, sign, sign * t};
        return {sign * s, -t, sign};
    }
};

// A texel past the edge of a face is on its neighbour. One past a corner is the mean of three.
template <class Read> Texel read_cube(int size, std::array<int, 3> at, Read read) {
    auto [x, y, layer] = at;
    int inner_x = std::clamp(x, 0, size - 1), inner_y = std::clamp(y, 0, size - 1);
    if (x != inner_x && y != inner_y) {
        Texel beside = read_cube(size, {x, inner_y, layer}, read);
        Texel above = read_cube(size, {inner_x, y, layer}, read);
        return blend(blend(beside, above, 0.5f), read({inner_x, inner_y, layer}), 1.0f / 3);
    }
    auto centre = [&](int coordinate) { return (2.0f * coordinate + 1) / size - 1; };
    auto direction = Face(layer % 6).direction(centre(x), centre(y));
    Face face(direction.data());
    auto [s, t, distance] = face.turn(direction.data());
    auto coordinate = [&](float ratio) { return int((ratio + 1) / 2 * size); };
    return read({coordinate(s / distance), coordinate(t / distance), layer / 6 * 6 + face.index});
}

// The same lookup, with a layer in range, and on the face of a cube.
__lookup flatten(unsigned long texture, __lookup lookup) {
    unsigned layers = levels_of(texture)[0].size[2] / (lookup.is_cube ? 6 : 1);
    lookup.layer = std::min(lookup.layer, layers - 1);
    if (!lookup.is_cube) return lookup;

    Face face(lookup.point);
    auto at = face.turn(lookup.point), dx = face.turn(lookup.dx), dy = face.turn(lookup.dy);
    for (int axis = 0; axis < 2; axis++) {
        float ratio = at[axis] / at[2];
        lookup.point[axis] = std::fmin(std::fmax((ratio + 1) / 2, 0.0f), 0.999999f);
        lookup.dx[axis] = (dx[axis] - ratio * dx[2]) / at[2] / 2;
        lookup.dy[axis] = (dy[axis] - ratio * dy[2]) / at[2] / 2;
    }
    lookup.layer = lookup.layer * 6 + face.index;
    return lookup;
}

float scale(const Level &level, const __lookup &lookup, int axis) {
    return lookup.sampler.in_pixels ? 1 : level.size[axis];
}

// The coordinate within the texture, or -1 on the border.
int wrap(int coordinate, int size, int address) {
    int twice = (coordinate % (2 * size) + 2 * size) % (2 * size);
    switch (address) {
    case CLAMP_TO_EDGE: return std::clamp(coordinate, 0, size - 1);
    case REPEAT: return twice % size;
    case MIRRORED_REPEAT: return twice < size ? twice : 2 * size - 1 - twice;
    default: return coordinate >= 0 && coordinate < size ? coordinate : -1;
    }
}

// The texels around a point. Bit `axis` of a corner says whether it is the later one on that axis.
struct Footprint {
    Level &level;
    const __lookup &lookup;
    int first[3] = {};
    float fraction[3] = {};

    Footprint(Level &level, const __lookup &lookup, bool is_linear) : level(level), lookup(lookup) {
        for (int axis = 0; axis < lookup.axes; axis++) {
            float place = lookup.point[axis] * scale(level, lookup, axis) - (is_linear ? 0.5f : 0);
            first[axis] = int(std::floor(place)) + lookup.offset[axis];
            fraction[axis] = place - std::floor(place);
        }
    }

    Texel fetch(int corner) const {
        std::array<int, 3> at = {0, 0, int(lookup.layer)};
        for (int axis = 0; axis < lookup.axes; axis++)
            at[axis] = first[axis] + (corner >> axis & 1);
        if (lookup.is_cube)
            return read_cube(level.size[0], at, [&](std::array<int, 3> at) { return read(at); });
        for (int axis = 0; axis < lookup.axes; axis++)
            at[axis] = wrap(at[axis], level.size[axis], lookup.sampler.address[axis]);
        return read(at);
    }

    Texel read(std::array<int, 3> at) const {
        Texel texel = std::ranges::min(at) < 0 ? Texel{} : texel_at(level, at);
        if (lookup.compares) {
            float depth = std::bit_cast<float>(texel[0]);
            int outcome = lookup.reference < depth ? 0 : lookup.reference == depth ? 1 : 2;
            texel[0] = std::bit_cast<uint32_t>(float(lookup.sampler.compare >> outcome & 1));
        }
        return texel;
    }
};

// Blends along the first `axes` axes, from `corner`.
Texel blend_corners(const Footprint &around, int axes, int corner) {
    if (axes == 0) return around.fetch(corner);
    int axis = axes - 1;
    Texel earlier = blend_corners(around, axis, corner);
    return blend(earlier, blend_corners(around, axis, corner | 1 << axis), around.fraction[axis]);
}

Texel filter(Level &level, const __lookup &lookup, bool is_linear) {
    return blend_corners(Footprint(level, lookup, is_linear), is_linear ? lookup.axes : 0, 0);
}

} // namespace

unsigned __level_count(unsigned long texture) { return levels_of(texture).size(); }

unsigned __channel_count(unsigned long texture) { return levels_of(texture)[0].channels; }

unsigned __extent(unsigned long texture, unsigned level, int axis) {
    return level < __level_count(texture) ? levels_of(texture)[level].size[axis] : UNDEFINED;
}

void *__find_texel(unsigned long texture, const unsigned *place, unsigned level) {
    alignas(16) static Texel outside;
    outside.fill(UNDEFINED);
    if (level >= __level_count(texture)) return &outside;
    for (int axis = 0; axis < 3; axis++)
        if (place[axis] >= __extent(texture, level, axis)) return &outside;
    return &texel_at(levels_of(texture)[level], {int(place[0]), int(place[1]), int(place[2])});
}

float __level_of_detail(unsigned long texture, const __lookup *given) {
    if (given->has_level) return given->lod;
    __lookup lookup = flatten(texture, *given);
    float along_x = 0, along_y = 0;
    for (int axis = 0; axis < lookup.axes; axis++) {
        float texels = scale(levels_of(texture)[0], lookup, axis);
        along_x = std::hypot(along_x, lookup.dx[axis] * texels);
        along_y = std::hypot(along_y, lookup.dy[axis] * texels);
    }
    return std::log2(std::max(along_x, along_y)) + lookup.lod;
}

void __sample(unsigned long texture, const __lookup *given, void *result) {
    __lookup lookup = flatten(texture, *given);
    std::vector<Level> &levels = levels_of(texture);
    float lod = std::fmax(__level_of_detail(texture, given), lookup.min_lod);
    const __sampler_state &sampler = lookup.sampler;
    bool is_linear = (lod > 0 ? sampler.min_linear : sampler.mag_linear) && !lookup.is_integer;
    lod = sampler.mip_filter == MIP_NONE ? 0 : std::fmin(lod, levels.size() - 1);
    if (sampler.mip_filter == MIP_NEAREST || lookup.is_integer) lod = std::ceil(lod - 0.5f);

    int level = lod;
    Texel texel = filter(levels[level], lookup, is_linear);
    if (lod > level)
        texel = blend(texel, filter(levels[level + 1], lookup, is_linear), lod - level);
    memcpy(result, &texel, sizeof texel);
}

void __gather_four(unsigned long texture, const __lookup *given, int component, void *result) {
    constexpr int CORNERS[4] = {0b10, 0b11, 0b01, 0b00};
    __lookup lookup = flatten(texture, *given);
    Footprint around(levels_of(texture)[0], lookup, true);
    Texel gathered;
    for (int i = 0; i < 4; i++) gathered[i] = around.fetch(CORNERS[i])[component];
    memcpy(result, &gathered, sizeof gathered);
}

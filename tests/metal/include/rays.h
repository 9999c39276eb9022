// Ray queries (sections 2.17 and 6.18). A scene is one instance of triangles, which is not moved.
#if __METAL_VERSION__ >= 230

namespace metal::raytracing {

struct instancing;
struct triangle_data;
struct world_space_data;

template <class... Tags> struct acceleration_structure {
    unsigned long __handle;
};
typedef acceleration_structure<instancing> instance_acceleration_structure;
typedef acceleration_structure<> primitive_acceleration_structure;

struct ray {
    ray(float3 origin = 0.0f, float3 direction = 0.0f, float min_distance = 0.0f,
        float max_distance = INFINITY)
        : origin(origin), direction(direction), min_distance(min_distance),
          max_distance(max_distance) {}
    float3 origin, direction;
    float min_distance, max_distance;
};

enum class intersection_type { none, triangle, bounding_box };
enum class triangle_cull_mode { none, front, back };
enum class geometry_cull_mode { none, triangle, bounding_box };
enum class opacity_cull_mode { none, opaque, non_opaque };
enum class forced_opacity { none, opaque, non_opaque };
enum class geometry_type { none, triangle, bounding_box, all };

#if __METAL_VERSION__ >= 240
struct intersection_params {
    void set_triangle_cull_mode(triangle_cull_mode mode) { __faces = mode; }
    void set_geometry_cull_mode(geometry_cull_mode mode) { __geometry = mode; }
    void set_opacity_cull_mode(opacity_cull_mode mode) { __opacity = mode; }
    void force_opacity(forced_opacity opacity) { __forced = opacity; }
    void assume_geometry_type(geometry_type) {}
    void assume_identity_transforms(bool) {}
    void accept_any_intersection(bool accepts) { __accepts_any = accepts; }

    triangle_cull_mode __faces = {};
    geometry_cull_mode __geometry = {};
    opacity_cull_mode __opacity = {};
    forced_opacity __forced = {};
    bool __accepts_any = false;
};

struct __hit {
    intersection_type type = intersection_type::none;
    uint primitive;
    float distance;
    float2 weights;
    bool is_front, is_opaque;
};

// The Moeller-Trumbore test. A triangle that looks clockwise faces the front.
inline __hit __intersect(ray path, unsigned long scene, uint primitive) {
    auto numbers = (const device float *)scene + 1 + 10 * primitive;
    float3 corners[3];
    for (int at = 0; at < 9; at++) corners[at / 3][at % 3] = numbers[at];
    float3 first = corners[1] - corners[0], second = corners[2] - corners[0];
    float3 from = path.origin - corners[0];
    float3 p = cross(path.direction, second), q = cross(from, first);
    float volume = dot(first, p);
    __hit hit;
    hit.primitive = primitive;
    hit.distance = dot(second, q) / volume;
    hit.weights.x = dot(from, p) / volume;
    hit.weights.y = dot(path.direction, q) / volume;
    hit.is_front = volume > 0;
    hit.is_opaque = ((const device uint *)numbers)[9];
    bool is_inside = hit.weights.x >= 0 && hit.weights.y >= 0 && hit.weights.x + hit.weights.y <= 1;
    if (is_inside && hit.distance >= path.min_distance && hit.distance <= path.max_distance)
        hit.type = intersection_type::triangle;
    return hit;
}

#define __TAGGED(Tag) __requires((__is_same(Tags, Tag) || ...), "the query lacks the tag " #Tag)
#define __INTERSECTION(which)                                                                      \
    intersection_type get_##which##_intersection_type() const { return __##which.type; }           \
    uint get_##which##_geometry_id() const { return 0; }                                           \
    uint get_##which##_primitive_id() const { return __##which.primitive; }                        \
    float3 get_##which##_ray_origin() const { return __path.origin; }                              \
    float3 get_##which##_ray_direction() const { return __path.direction; }                        \
    uint get_##which##_instance_id() const __TAGGED(instancing) { return 0; }                      \
    uint get_##which##_user_instance_id() const __TAGGED(instancing) { return 0; }                 \
    float4x3 get_##which##_object_to_world_transform() const __TAGGED(instancing) {                \
        return float4x3(1.0f);                                                                     \
    }                                                                                              \
    float4x3 get_##which##_world_to_object_transform() const __TAGGED(instancing) {                \
        return float4x3(1.0f);                                                                     \
    }                                                                                              \
    float2 get_##which##_triangle_barycentric_coord() const __TAGGED(triangle_data) {              \
        return __##which.weights;                                                                  \
    }                                                                                              \
    bool is_##which##_triangle_front_facing() const __TAGGED(triangle_data) {                      \
        return __##which.is_front;                                                                 \
    }

template <class... Tags> struct intersection_query {
    intersection_query() {}
    intersection_query(const intersection_query &) = delete;
    intersection_query &operator=(const intersection_query &) = delete;

    void reset(ray path, primitive_acceleration_structure scene, intersection_params params = {}) {
        __path = path;
        __scene = scene.__handle;
        __params = params;
        __remaining = *(const device uint *)__scene;
        __committed = __hit();
    }
    void reset(ray path, instance_acceleration_structure scene, intersection_params params = {})
        __TAGGED(instancing) {
        reset(path, primitive_acceleration_structure{scene.__handle}, params);
    }
    void reset(ray path, instance_acceleration_structure scene, uint mask,
               intersection_params params = {}) __TAGGED(instancing) {
        reset(path, primitive_acceleration_structure{scene.__handle}, params);
        if (!mask) abort();
    }
    bool next() {
        while (__remaining > 0) {
            __candidate = __intersect(__path, __scene, --__remaining);
            if (__params.__forced != forced_opacity::none)
                __candidate.is_opaque = __params.__forced == forced_opacity::opaque;
            if (__is_culled()) continue;
            if (!__candidate.is_opaque) return true;
            commit_triangle_intersection();
        }
        return false;
    }
    void abort() { __remaining = 0; }
    void commit_triangle_intersection() {
        __committed = __candidate;
        __path.max_distance = __candidate.distance;
        if (__params.__accepts_any) abort();
    }
    // No box is ever a candidate.
    void commit_bounding_box_intersection(float) {}
    bool is_candidate_non_opaque_bounding_box() const { return false; }

    float3 get_world_space_ray_origin() const { return __path.origin; }
    float3 get_world_space_ray_direction() const { return __path.direction; }
    float get_ray_min_distance() const { return __path.min_distance; }
    intersection_params get_intersection_params() const { return __params; }
    float get_candidate_triangle_distance() const { return __candidate.distance; }
    float get_committed_distance() const { return __committed.distance; }
    __INTERSECTION(candidate)
    __INTERSECTION(committed)

private:
    bool __is_culled() const {
        auto face = __candidate.is_front ? triangle_cull_mode::front : triangle_cull_mode::back;
        auto opacity =
            __candidate.is_opaque ? opacity_cull_mode::opaque : opacity_cull_mode::non_opaque;
        return __candidate.type == intersection_type::none || __params.__faces == face ||
               __params.__opacity == opacity || __params.__geometry == geometry_cull_mode::triangle;
    }

    ray __path;
    unsigned long __scene;
    intersection_params __params;
    uint __remaining;
    __hit __candidate, __committed;
};
#endif

} // namespace metal::raytracing
#endif

// Ray queries (sections 2.17 and 6.18). They are declared, and do not run.
#if __METAL_VERSION__ >= 230

namespace metal::raytracing {

struct instancing;
struct triangle_data;
struct world_space_data;

template <class... Tags> struct acceleration_structure { unsigned long __handle; };
typedef acceleration_structure<instancing> instance_acceleration_structure;
typedef acceleration_structure<> primitive_acceleration_structure;

struct ray {
    ray(float3 origin = 0.0f, float3 direction = 0.0f, float min_distance = 0.0f,
        float max_distance = INFINITY);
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
    void set_triangle_cull_mode(triangle_cull_mode);
    void set_geometry_cull_mode(geometry_cull_mode);
    void set_opacity_cull_mode(opacity_cull_mode);
    void force_opacity(forced_opacity);
    void assume_geometry_type(geometry_type);
    void assume_identity_transforms(bool);
    void accept_any_intersection(bool);
};

#define __TAGGED(Tag) __requires((__is_same(Tags, Tag) || ...), "the query lacks the tag " #Tag)
#define __INTERSECTION(which)                                                                      \
    intersection_type get_##which##_intersection_type() const;                                     \
    uint get_##which##_geometry_id() const;                                                        \
    uint get_##which##_primitive_id() const;                                                       \
    float3 get_##which##_ray_origin() const;                                                       \
    float3 get_##which##_ray_direction() const;                                                    \
    uint get_##which##_instance_id() const __TAGGED(instancing);                                   \
    uint get_##which##_user_instance_id() const __TAGGED(instancing);                              \
    float4x3 get_##which##_object_to_world_transform() const __TAGGED(instancing);                 \
    float4x3 get_##which##_world_to_object_transform() const __TAGGED(instancing);                 \
    float2 get_##which##_triangle_barycentric_coord() const __TAGGED(triangle_data);               \
    bool is_##which##_triangle_front_facing() const __TAGGED(triangle_data);

template <class... Tags> struct intersection_query {
    intersection_query();
    intersection_query(const intersection_query &) = delete;
    intersection_query &operator=(const intersection_query &) = delete;

    void reset(ray, primitive_acceleration_structure, intersection_params = {});
    void reset(ray, instance_acceleration_structure, intersection_params = {}) __TAGGED(instancing);
    void reset(ray, instance_acceleration_structure, uint mask, intersection_params = {})
        __TAGGED(instancing);
    bool next();
    void abort();
    void commit_triangle_intersection();
    void commit_bounding_box_intersection(float distance);

    float3 get_world_space_ray_origin() const;
    float3 get_world_space_ray_direction() const;
    float get_ray_min_distance() const;
    intersection_params get_intersection_params() const;
    float get_candidate_triangle_distance() const;
    bool is_candidate_non_opaque_bounding_box() const;
    float get_committed_distance() const;
    __INTERSECTION(candidate)
    __INTERSECTION(committed)
};
#endif

} // namespace metal::raytracing
#endif

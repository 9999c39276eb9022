// The types of object and mesh functions (section 2.20). They are declared, and do not run.
#if __METAL_VERSION__ >= 300

namespace metal {

struct mesh_grid_properties {
    void set_threadgroups_per_grid(uint3 count);
};

enum class topology { point, line, triangle };

template <class Vertex, class Primitive, size_t MaxVertices, size_t MaxPrimitives, topology Kind>
struct mesh {
    static_assert(MaxVertices <= 256 && MaxPrimitives <= 512, "the mesh is too large");

    void set_vertex(uint index, Vertex value) const;
    template <class P = Primitive> void set_primitive(uint index, __given<P> value) const;
    void set_primitive_count(uint count) const;
    void set_index(uint index, uchar value) const;
    void set_indices(uint index, uchar2 values) const;
    void set_indices(uint index, uchar4 values) const;
};

} // namespace metal
#endif

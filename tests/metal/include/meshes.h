// The types of object and mesh functions (section 2.20).
#if __METAL_VERSION__ >= 300

template <class T> void __output_members(T value);

// Each call gives the runner one of these and an index, and then the values.
enum class __mesh_call : uint { grid, count, index, corner_values, primitive_values };
inline void __announce(__mesh_call call, uint index) {
    uint words[4] = {uint(call), index};
    __write_output(words);
}

namespace metal {

struct mesh_grid_properties {
    void set_threadgroups_per_grid(uint3 count) const {
        __announce(__mesh_call::grid, 0);
        uint words[4] = {count.x, count.y, count.z};
        __write_output(words);
    }
};

enum class topology { point, line, triangle };

// The runner overloads `__output_members` for the two structs.
template <class Vertex, class Primitive, size_t MaxVertices, size_t MaxPrimitives, topology Kind>
struct mesh {
    static_assert(MaxVertices <= 256 && MaxPrimitives <= 512, "the mesh is too large");

    void set_vertex(uint index, Vertex value) const {
        __announce(__mesh_call::corner_values, index);
        __output_members(value);
    }
    template <class P = Primitive> void set_primitive(uint index, __given<P> value) const {
        __announce(__mesh_call::primitive_values, index);
        __output_members(value);
    }
    void set_primitive_count(uint count) const { __announce(__mesh_call::count, count); }
    void set_index(uint index, uchar value) const {
        __announce(__mesh_call::index, index);
        uint words[4] = {value};
        __write_output(words);
    }
    void set_indices(uint index, uchar2 values) const {
        for (uint at = 0; at < 2; at++) set_index(index + at, values[at]);
    }
    void set_indices(uint index, uchar4 values) const {
        for (uint at = 0; at < 4; at++) set_index(index + at, values[at]);
    }
};

} // namespace metal
#endif

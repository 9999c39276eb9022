// `array<T, N>` (section 2.12).

// Subscripts of `elements` that keep the object's address space.
#define __SUBSCRIPT(T, elements, space)                                                            \
    constexpr space T &operator[](size_t index) space & { return elements[index]; }                \
    constexpr const space T &operator[](size_t index) const space & { return elements[index]; }
#define __SUBSCRIPTS(T, elements)                                                                  \
    __SUBSCRIPT(T, elements, thread)                                                               \
    __SUBSCRIPT(T, elements, device)                                                               \
    __SUBSCRIPT(T, elements, threadgroup)                                                          \
    constexpr T operator[](size_t index) const && { return elements[index]; }

namespace metal {

template <class T, size_t N> struct array {
    static_assert(N > 0, "an array needs an element");
    T __elements[N];

    __SUBSCRIPTS(T, __elements)
    constexpr size_t size() const { return N; }
};

} // namespace metal

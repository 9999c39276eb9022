// How the runner's code hands an entry point its arguments and takes its results. Each scalar
// travels as one word.

// A function constant is no constant expression, and neither is whether it is defined.
#define is_function_constant_defined(name) __is_defined_##name
template <class T> T __function_constant(uint index) {
    T value = {};
    __read_function_constant(index, &value, sizeof(T));
    return value;
}

template <class T>
using __word =
    metal::conditional_t<__is_integral(T), metal::conditional_t<__is_signed(T), int, uint>, float>;

// Takes four words, whatever the type.
template <class V> void __input(thread V &value) {
    __word<__component<V>> words[4];
    __read_input(words);
    if constexpr (__count(V) == 1)
        value = words[0];
    else
        for (int i = 0; i < __count(V); i++) value[i] = words[i];
}
#if __METAL_VERSION__ >= 230
template <class V, class P> void __input(thread metal::interpolant<V, P> &value) {
    __input(value.__value);
}
#endif

// Gives four words, whatever the type.
template <class V> void __output(V value) {
    __word<__component<V>> words[4] = {};
    for (int i = 0; i < __count(V); i++) words[i] = __lane(value, i);
    __write_output(words);
}

inline void __bind(thread metal::sampler &sampler, uint index) {
    __read_sampler(index, &sampler.__state);
}
template <class Texture> void __bind(thread Texture &texture, uint index) {
    texture.__handle = index;
}
template <class T, size_t N> void __bind(thread metal::array<T, N> &all, uint first) {
    for (uint i = 0; i < N; i++) __bind(all.__elements[i], first + i);
}

// Every threadgroup variable goes here, so that the runner can scramble them between groups.
#define __threadgroup_variable static __attribute__((section("threadgroup_memory")))
#define __THREADGROUP_SCRAMBLER                                                                    \
    extern "C" __attribute__((weak)) threadgroup char __start_threadgroup_memory[];                \
    extern "C" __attribute__((weak)) threadgroup char __stop_threadgroup_memory[];                 \
    extern "C" void __scramble_threadgroup_memory() {                                              \
        for (auto byte = __start_threadgroup_memory; byte < __stop_threadgroup_memory; byte++)     \
            *byte = 0x5a;                                                                          \
    }

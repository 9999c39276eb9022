// Address spaces, scalars and type traits (sections 2.1 and 4).
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A struct cannot be copied out of OpenCL's own constant space, and only its global space has
// variables at program scope. So `constant` and `const threadgroup` are one space here.
#define thread __private
#define device __local
#define threadgroup __global
#define constant const __global
#if __METAL_VERSION__ >= 300
#define object_data __global
#endif

// Words of OpenCL that are free in Metal, or mean something else.
#define atomic_int __name_atomic_int
#define atomic_uint __name_atomic_uint
#define atomic_ulong __name_atomic_ulong
#define atomic_float __name_atomic_float
#define global __name_global
#define local __name_local
#define generic __name_generic
#define pipe __name_pipe
#define read_only __name_read_only
#define write_only __name_write_only
#define read_write __name_read_write

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef unsigned long size_t;
typedef long ptrdiff_t;
#if __METAL_VERSION__ >= 220
typedef unsigned long ulong;
typedef long int64_t;
typedef ulong uint64_t;
#endif

#define METAL_FUNC inline
#define __requires(condition, why) __attribute__((enable_if(condition, why)))

// A copy, which lies in no address space.
template <class T> constexpr T __value_of(T value) { return value; }

#include "../runtime/interface.h"

namespace metal {

template <bool Condition, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> {
    typedef T type;
};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <bool Condition, class A, class B> struct conditional {
    typedef B type;
};
template <class A, class B> struct conditional<true, A, B> {
    typedef A type;
};
template <bool Condition, class A, class B>
using conditional_t = typename conditional<Condition, A, B>::type;

template <class A, class B> struct is_same {
    enum : bool { value = __is_same(A, B) };
};

// A parameter of this type takes no part in deducing `T`.
template <class T> using __given = enable_if_t<true, T>;

} // namespace metal

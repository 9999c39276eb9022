//! Threads that work together.

use chamfer_metal::Resources;

use crate::{compile, dispatch};

fn kernel(body: &str) -> String {
    format!(
        "kernel void main_(device uint *out [[buffer(0)]], uint id [[thread_position_in_grid]],
            uint own [[thread_index_in_threadgroup]]) {{ {body} }}"
    )
}

#[track_caller]
fn run(groups: u32, size: u32, body: &str) -> Vec<u32> {
    dispatch(&kernel(body), groups, size, &mut Resources::default())
}

#[test]
fn a_barrier_waits_for_the_threadgroup() {
    let body = "threadgroup uint ids[3];
        ids[own] = id;
        threadgroup_barrier(mem_flags::mem_threadgroup);
        out[id] = ids[2 - own];";
    assert_eq!(run(2, 3, body), [2, 1, 0, 5, 4, 3]);
}

#[test]
fn threadgroup_memory_is_neither_zero_nor_kept() {
    let body = "threadgroup uint left; out[id] = left; left = 1;";
    assert!(run(2, 1, body).iter().all(|&word| word > 1));
}

#[test]
fn atomics_return_the_old_value() {
    let body = "device atomic_uint *first = (device atomic_uint *)out;
        uint old = atomic_fetch_add_explicit(first, 10, memory_order_relaxed);
        if (id > 0) out[id] = old;";
    assert_eq!(run(1, 3, body), [30, 10, 20]);
}

#[test]
fn simd_functions_see_the_active_lanes() {
    let body = "uint odd = 0;
        if (id % 2 == 1) odd = simd_prefix_inclusive_sum(id);
        out[id] = 1000 * simd_sum(1) + 100 * quad_shuffle_xor(id % 4, 1) + odd;";
    let words = run(1, 34, body);
    assert_eq!(words[..4], [32100, 32001, 32300, 32204]);
    assert_eq!(words[32..], [2100, 2033]);
}

#[test]
fn a_function_constant_may_be_left_undefined() {
    let constants = "constant uint given [[function_constant(7)]];
        constant uint value = is_function_constant_defined(given) ? given : 5;";
    let text = constants.to_owned() + &kernel("out[0] = value;");
    let mut resources = Resources::default();
    assert_eq!(dispatch(&text, 1, 1, &mut resources), [5]);
    resources.constants.insert(7, 9_u32.to_ne_bytes().into());
    assert_eq!(dispatch(&text, 1, 1, &mut resources), [9]);
}

#[test]
fn a_kernel_that_goes_wrong_gets_a_complaint() {
    let function = compile(&kernel("out[4] = 1;"));
    let mut resources = Resources::default();
    let complaint = |resources: &mut _| function.dispatch([1; 3], [1; 3], resources).unwrap_err().0;
    assert!(complaint(&mut resources).contains("nothing is bound to buffer(0)"));
    resources.buffers.insert(0, vec![0; 16]);
    assert!(complaint(&mut resources).contains("outside its memory"));
}

//! Barriers, which Tint takes only where it can prove that all invocations reach them.

use super::compute;

const MEMORY: &str = "layout(binding = 0) buffer Results { int results[]; };
    layout(binding = 1) buffer Counts { uint count; };
    layout(binding = 2) uniform U { uint limit; };
    shared int staged[8]; shared bool done;";

#[track_caller]
fn with_memory(text: &str) -> super::Outcome {
    compute(&format!("{MEMORY} {text}"))
}

#[test]
fn a_buffer_that_is_only_read_is_uniform() {
    with_memory("void main() { for (uint i = 0u; i < count; i++) barrier(); }")
        .has(&["var<storage, read> counts"]);
}

#[test]
fn a_global_that_is_never_written_becomes_a_constant() {
    with_memory(
        "uint n = 4u; void f() { for (uint i; i < n; i++) barrier(); } void main() { f(); }",
    )
    .has(&["const n: u32 = 4u;"]);
}

#[test]
fn a_global_with_a_uniform_value_is_handed_down() {
    with_memory(
        "uint n; void set() { n = limit; } void wait() { while (n-- > 0u) barrier(); }
        void main() { set(); wait(); }",
    )
    .has(&["fn wait(n: ptr<function, u32>)", "wait(&n);"]);
}

#[test]
fn a_uniform_builtin_stays_uniform_if_a_function_names_it() {
    for builtin in ["gl_WorkGroupID.x", "gl_NumWorkGroups.y", "gl_GlobalInvocationID.z"] {
        with_memory(&format!(
            "void store() {{ results[{builtin}] = 1; }}
            void main() {{ if ({builtin} >= limit) return; barrier(); store(); }}"
        ))
        .has(&["workgroupBarrier();", "store("]);
    }
}

#[test]
fn shared_memory_is_read_uniformly() {
    with_memory(
        "void main() { while (true) {
            if (gl_LocalInvocationIndex == 0u) done = results[0]++ > 3;
            barrier(); if (done) break; barrier();
        } }",
    )
    .has(&["if workgroupUniformLoad(&done)"]);
}

#[test]
fn a_memory_barrier_waits_for_the_memory_that_is_written() {
    with_memory(
        "void main() { results[0] = 1; memoryBarrier(); memoryBarrierImage(); barrier(); }",
    )
    .has(&["= 1; storageBarrier(); workgroupBarrier(); workgroupBarrier(); }"]);
    with_memory("void main() { staged[0] = 1; memoryBarrierShared(); barrier(); }")
        .has(&["= 1; workgroupBarrier(); }"]);
}

#[test]
fn a_memory_barrier_that_only_some_reach_moves_to_each_barrier() {
    with_memory(
        "void main() {
            if (gl_LocalInvocationIndex < 4u) { results[0] = 1; memoryBarrierBuffer(); } barrier();
        }",
    )
    .has(&["= 1; } storageBarrier(); workgroupBarrier();"])
    .warns("ordered only at each `barrier()`");
}

#[test]
fn a_barrier_without_a_proof_is_an_error() {
    for (body, words) in [
        ("if (gl_GlobalInvocationID.x > limit) return; barrier();", "it depends on this"),
        ("if (results[0]++ > 0) barrier();", "only if the shader never writes to it"),
    ] {
        with_memory(&format!("void main() {{ {body} }}"))
            .is_refused("a proof that all invocations")
            .is_refused(words);
    }
}

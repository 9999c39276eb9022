//! Buffers, buffer references and shared memory: what the optimiser may move, and what the
//! interpreter sees.

use chamfer::Stage;
use chamfer::analysis::check_meaning;
use chamfer::analysis::run::{Content, Environment, Input, Seeded, run};
use chamfer::diagnostic::Result;
use chamfer::testing::TransformTest;
use chamfer::transforms::normalize::copy_disturbed_arguments;
use chamfer::transforms::optimize::{drop_dead_stores, forward_values, inline_functions};
use chamfer::tree::{Shader, Value};

use crate::interpreter::parse;

const PRELUDE: &str = "#version 460
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_buffer_reference_uvec2 : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(buffer_reference) buffer Cell { int x; int y; };
    layout(buffer_reference) buffer Bytes { uint8_t bytes[]; };
    layout(buffer_reference) volatile buffer Flag { int is_set; };
    layout(push_constant) uniform Pointers { Cell r; Cell s; Flag flag; };
    layout(binding = 0) buffer Result { int o; };
    layout(binding = 0) readonly buffer Alias { int alias; };
    layout(binding = 1) volatile buffer Signal { int ready; };
    layout(binding = 2) buffer Mixed { coherent int turn; int plain; };
    shared int token;";

fn test(transform: fn(&mut Shader) -> Result<()>) -> TransformTest<'static> {
    TransformTest::new(Stage::Compute, transform).prelude(PRELUDE)
}

fn compute(body: &str) -> Shader {
    parse(Stage::Compute, &format!("{PRELUDE}\nvoid main() {{ {body} }}"))
}

#[test]
fn a_load_stays_before_a_store_that_may_reach_it() {
    test(forward_values)
        .keeps("int old = r.x; s.x = 5; o = old;")
        .keeps("int old = r.x; o = 5; plain = old;")
        .keeps("int old = alias; o = 5; plain = old;")
        .turns(
            "Cell cell = r; int old = cell.x; s.x = 5; o = old;",
            "Cell cell; int old = r.x; s.x = 5; o = old;",
        );
}

#[test]
fn a_loop_that_waits_for_another_invocation_stays() {
    let test = test(drop_dead_stores);
    for condition in ["ready == 0", "turn == 0", "token == 0", "flag.is_set == 0"] {
        test.keeps(&format!("while ({condition}) {{}} o = 1;"));
    }
    test.keeps(
        "bool is_ready() { return ready != 0; }
        void main() { while (!is_ready()) {} o = 1; }",
    )
    .keeps(
        "void wait() { int seen = 0; while (seen == 0) seen = ready; }
        void main() { wait(); o = 1; }",
    )
    .turns("for (int i = 0; i < plain; i++) {} o = 1;", "o = 1;");
}

#[test]
fn an_out_argument_keeps_the_reference_that_it_had() {
    const CALL: &str = "Cell p; void f(out int v) { p = s; v = 1; } void main() { p = r; f(p.x); }";
    test(copy_disturbed_arguments).turns(
        CALL,
        "Cell p; void f(out int v) { p = s; v = 1; } void main() { p = r; Cell t = p; f(t.x); }",
    );
    let mut inlined = parse(Stage::Compute, &format!("{PRELUDE}\n{CALL}"));
    let original = inlined.clone();
    inline_functions(&mut inlined).unwrap();
    assert_eq!(check_meaning(&original, &inlined).unwrap(), chamfer::analysis::Verdict::Kept);
}

#[test]
fn the_interpreter_runs_references() {
    let shader = compute(
        "r.x = 0x0403; Cell(uint64_t(r) + 4).y = 9;
        Bytes(uvec2(r)).bytes[0] = uint8_t(7); o = r.x + s.x + s.y;",
    );
    let inputs = |input: &Input<'_>| match input.name {
        "r" => Some(Value::Uint(32)),
        "s" => Some(Value::Uint(40)),
        "#memory[44]" => Some(Value::Int(100)),
        _ => None,
    };
    let outputs = run(&shader, &Environment::new(&inputs, &Seeded(0))).unwrap().remove(0).outputs;
    assert_eq!(outputs["o"], [Content::Known(Value::Int(0x0407 + 9 + 100))]);
    assert_eq!(outputs["#memory[40]"], [Content::Known(Value::Int(9))]);
}

#[test]
fn checking_meaning_sees_references() {
    let original = compute("int old = r.x; s.x = 50; o = old;");
    for changed in ["s.x = 50; o = r.x;", "o = r.x;", "int old = r.x; s.y = 50; o = old;"] {
        assert!(check_meaning(&original, &compute(changed)).is_err(), "{changed}");
    }
}

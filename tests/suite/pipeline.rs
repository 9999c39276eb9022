//! The order of passes, and the helper that tests them.

use chamfer::Stage;
use chamfer::testing::TransformTest;
use chamfer::transforms::normalize::add_missing_return;

fn test() -> TransformTest<'static> {
    TransformTest::new(Stage::Vertex, add_missing_return).prelude("uniform bool c; struct S { float x; };")
}

#[test]
fn the_test_helper_ignores_names_and_spacing() {
    test().turns(
        "S f(bool a) { if (a) return S(1.); } void main() { f(c); }",
        "S g(bool b) { if ((b)) { return S(1.0); } return S(0.0); } void main() { g(c); }",
    );
}

#[test]
#[should_panic = "the shaders differ"]
fn the_test_helper_sees_a_precision() {
    test().turns("float f() {} void main() { f(); }", "lowp float f() { return 0.0; } void main() { f(); }");
}

use chamfer::Spec::{Gl, Gles, Vulkan};
use chamfer::Stage::*;

use super::dialect;

#[test]
fn constants_fold_and_keep_their_names() {
    dialect(
        Gles,
        Vertex,
        "#version 300 es\nconst float k = 2.0; struct S { int a[2]; bool b; };\n",
    )
    .reads(">float x = k; x = k * max(1.0, 3.0);", "float x = k; x = 6.0;")
    .reads(">int a[S(int[](1, 3), true).a[1]]; int n = a.length();", "int a[3]; int n = 3;")
    .reads(
        ">int i = 0xffffffff, j = 017; uint u = 3u - 4u;",
        "int i = -1; int j = 15; uint u = 4294967295u;",
    )
    .rejects(">int a[(1, 2)];", "constant integer")
    .rejects(">float x; const float y = true ? 1.0 : x;", "constant expression")
    .rejects(">(true ? k : k) = 1.0;", "cannot be assigned to")
    .rejects(">int i = 0x100000000;", "does not fit");
}

#[test]
fn only_plain_forms_reach_the_tree() {
    dialect(Gles, Vertex, "#version 300 es\n")
        .reads(">int, a, b[2]; int;", "int a; int b[2];")
        .reads(
            ">for (int i = 0, j = 1; i < j;) i++;",
            "{ int i = 0; int j = 1; for (; i < j;) { i++; } }",
        )
        .reads(">while (bool b = false) {}", "{ bool b; while (b = false) { } }");
}

#[test]
fn scopes_follow_the_version() {
    let hidden_parameter = "void f(int a) { int a; }";
    dialect(Gles, Vertex, "")
        .accepts(hidden_parameter)
        .accepts("int sin(int a) { return a; }")
        .rejects("void f(); void f();", "two prototypes");
    dialect(Gles, Vertex, "#version 300 es\n")
        .rejects(hidden_parameter, "already declared")
        .rejects("int sin(int a) { return a; }", "built-in function")
        .rejects(">for (int i = 0;;) { int i; }", "already declared")
        .rejects(">float sin; sin(1.0);", "is a variable here")
        .accepts("int x = 1; void main() { int x = x; struct S { int S; }; { S S; } }");
    let shared_name = "float f = 1.0; float f(float x) { return f; } void main() { f = f(f); }";
    dialect(Gl, Vertex, "#version 110\n").accepts(shared_name);
    dialect(Gl, Vertex, "#version 120\n").rejects("float f; void f() {}", "already declared");
}

#[test]
fn operands_are_checked() {
    dialect(
        Gles,
        Vertex,
        "#version 300 es\nuniform vec3 u; uniform sampler2D s[2]; in vec4 a; int i;\n",
    )
    .rejects(">u.x = 1.0;", "a uniform")
    .rejects(">a++;", "an input")
    .rejects(">vec2 v; v.xx = v;", "repeats")
    .rejects(">u.w;", "not a swizzle")
    .rejects(">u.xg;", "not a swizzle")
    .rejects(">u[3];", "out of range")
    .rejects(">texture(s[i], u.xy);", "computed index")
    .rejects(">textureOffset(s[0], u.xy, ivec2(8));", "from -8 to 7")
    .rejects(">mat2x3(1.0) * mat2x3(1.0);", "cannot multiply")
    .rejects(">vec2(1.0, 2.0, 3.0);", "too many")
    .rejects(">modf(1.0, u.x);", "a uniform")
    .rejects(">dFdx(1.0);", "in a vertex shader");
}

#[test]
fn statements_are_checked() {
    dialect(Gles, Vertex, "#version 300 es\nint i;\n")
        .rejects(">switch (i) { case 1: case 0 + 1: break; }", "stands twice")
        .rejects(">switch (i) { i++; case 1: break; }", "first label")
        .rejects(">switch (i) { case 1: }", "needs a statement")
        .rejects(">switch (i) { case 1u: break; }", "must be `int`")
        .rejects(">switch (i) { case 1: { case 2: break; } }", "directly")
        .rejects(">continue;", "in a loop")
        .rejects(">discard;", "fragment")
        .rejects("int f() { return; }", "must return")
        .rejects("void g(); void f() { g(); } void g() { f(); }", "g -> f -> g");
}

#[test]
fn interface_variables_are_checked() {
    dialect(Gles, Fragment, "#version 300 es\nprecision mediump float;\n")
        .rejects("in int i;", "`flat`")
        .rejects("in bool b;", "`bool`")
        .rejects("out mat2 m;", "fragment output")
        .rejects("invariant in float f;", "`invariant` on an input")
        .rejects("uniform sampler3D s;", "no default precision")
        .rejects("in flat int i;", "order of qualifiers")
        .rejects("layout(location = 0) in float f;", "ESSL 3.10")
        .rejects("layout(std140) uniform float f;", "does not apply")
        .rejects("uniform B { sampler2D s; };", "cannot hold")
        .rejects("uniform B { float f; } b; void main() { b; }", "not a value");
    dialect(Gles, Compute, "#version 310 es\nlayout(local_size_x = 2) in;\n")
        .accepts(
            "layout(std430) buffer B { int n; int a[]; }; \
            void main() { atomicAdd(n, a.length()); }",
        )
        .rejects("buffer B { int a[]; int n; };", "without a size")
        .rejects("writeonly buffer B { int n; }; void main() { n++; }", "`writeonly`")
        .rejects("layout(rgba8) uniform highp image2D i;", "`readonly` or `writeonly`")
        .rejects("layout(std430) uniform;", "only for buffer blocks")
        .rejects("layout(local_size_x = 3) in;", "contradicts")
        .rejects(">int n; atomicAdd(n, 1);", "`buffer` or `shared`");
}

#[test]
fn conversions_are_spelled_out_and_ranked() {
    let prelude = "#version 420\nint i; float x; int f(double d) { return 1; } \
        bool f(float d) { return true; }\nvoid g(out int n) {}\n";
    dialect(Gl, Vertex, prelude)
        .reads(">x = i + 1.5; bool b = f(i);", "x = float(i) + 1.5; bool b = f(float(i));")
        .reads(">mat2 m = {{1, 2}, {3, 4},};", "mat2 m = mat2(1.0, 2.0, 3.0, 4.0);")
        .accepts(">g(x);")
        .rejects(">i = x;", "must be `int`")
        .rejects(
            "void h(float a, int b); void h(int a, float b); void main() { h(1, 1); }",
            "equally fit",
        );
    dialect(Gl, Vertex, "#version 330\n").rejects(">uint u = 1;", "write `uint(1)`");
}

#[test]
fn arrays_get_their_size_later() {
    dialect(Gl, Vertex, "#version 130\n")
        .reads(">float a[]; a[4] = 1.0;", "float a[5]; a[4] = 1.0;")
        .rejects(">float a[]; a[4] = 1.0; float a[3];", "the index 4 is used")
        .rejects(">float a[]; int i; a[i] = 1.0;", "no size yet")
        .rejects(">gl_ClipDistance[8] = 1.0;", "MaxClipDistances");
    dialect(Gl, Geometry, "#version 150\nin float a[];\nlayout(triangles) in;\n")
        .reads(">int n = a.length() + gl_in.length();", "int n = 6;")
        .rejects("in float b[2];", "3 vertices")
        .rejects("in float b;", "must be an array");
    dialect(Gles, TessControl, "#version 320 es\nlayout(vertices = 2) out; out float a[];\n")
        .accepts(">a[gl_InvocationID] = a[0]; barrier();")
        .rejects(">a[0] = 1.0;", "gl_InvocationID")
        .rejects(">if (true) barrier();", "control flow");
}

#[test]
fn built_ins_are_redeclared_only_as_allowed() {
    dialect(Gl, Vertex, "#version 410\n")
        .accepts("out gl_PerVertex { invariant vec4 gl_Position; float gl_ClipDistance[2]; };")
        .rejects(
            "out gl_PerVertex { vec4 gl_Position; }; void main() { gl_PointSize = 1.0; }",
            "left out",
        )
        .rejects("in int gl_VertexID;", "built in")
        .rejects("int gl_Mine;", "reserved");
}

#[test]
fn vulkan_has_its_own_constructs() {
    dialect(Vulkan, Fragment, "#version 450\nlayout(constant_id = 1) const int n = 2;\n")
        .reads(">int m = n + 1;", "int m = n + 1;")
        .accepts(">float a[n], b[n]; a = b;")
        .accepts(
            "layout(binding = 0) uniform texture2D t; \
            layout(binding = 1) uniform sampler s; \
            void main() { texture(sampler2D(t, s), vec2(0)); }",
        )
        .rejects("layout(constant_id = 1) const int m = 2;", "used twice")
        .rejects("uniform float f;", "only in OpenGL")
        .rejects("in float f;", "needs a `location`");
    dialect(None, Fragment, "#version 450\n")
        .accepts("layout(set = 0, binding = 0) uniform sampler s; float texture2D_, sampler;");
    dialect(Gl, Fragment, "#version 450\n")
        .rejects("layout(set = 0) uniform sampler2D s;", "only in Vulkan");
}

#[test]
fn an_attribute_may_be_an_integer_from_glsl_130_on() {
    dialect(Gl, Vertex, "#version 130\n").accepts("attribute ivec2 a;");
    dialect(Gl, Vertex, "#version 120\n").rejects("attribute ivec2 a;", "must be a `float`");
}

#[test]
fn the_length_of_an_array_that_its_indices_size_is_forgiven() {
    let code = ">float a[]; int n = a.length(); a[4] = 1.0;";
    dialect(None, Vertex, "#version 430\n").accepts(code);
    dialect(None, Vertex, "#version 330\n").rejects(code, "no size yet");
    dialect(Gl, Vertex, "#version 430\n").rejects(code, "no size yet");
}

#[test]
fn a_member_whose_size_is_rejected_causes_no_further_error() {
    dialect(Gl, Vertex, "#version 330\n")
        .rejects("uniform P { float a[N]; }; void main() { a[0]; }", "`N`");
}

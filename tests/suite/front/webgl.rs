use chamfer::Spec::{WebGl1, WebGl2};
use chamfer::{Extension, Stage};

use super::dialect;

#[test]
fn appendix_a_binds_essl_100() {
    dialect(
        WebGl1,
        Stage::Fragment,
        "precision mediump float; uniform int n; uniform float a[4];\nvoid f(out int i) {}\n",
    )
    .accepts(">for (int i = 0; i < 4; i += 2) gl_FragColor[i / 2] = a[i + 1];")
    .rejects(">while (false) {}", "only `for`")
    .rejects(">for (int i = 0; i < n; i++) {}", "compare its index with a constant")
    .rejects(">for (int i = 0; i < 4; i *= 2) {}", "must step")
    .rejects(">for (int i = 0; i < 4; i++) f(i);", "loop's index")
    .rejects(">a[n];", "constants and loop indices");
    dialect(WebGl1, Stage::Vertex, "uniform int n; uniform float a[4];\n")
        .accepts(">a[n];")
        .accepts("void f(float[4] b) {}");
}

#[test]
fn names_and_sizes_are_limited() {
    dialect(WebGl1, Stage::Vertex, "")
        .rejects("int webgl_a;", "reserved")
        .rejects("int a__b;", "two underscores")
        .rejects(&format!("int {};", "a".repeat(257)), "too long")
        .rejects(
            "struct A { int a; }; struct B { A a; }; struct C { B a; }; struct D { C a; }; \
             struct E { D a; };",
            "nest too deeply",
        )
        .rejects("float a[100000];", "too large")
        .rejects("void f(); void main() { f(); }", "never defined")
        .rejects("void main();", "no `main`");
}

#[test]
fn globals_may_read_uniforms_but_not_textures() {
    dialect(WebGl1, Stage::Vertex, "uniform float u; uniform sampler2D s;\n")
        .accepts("float f = sin(u);")
        .rejects("vec4 f = texture2DLod(s, vec2(0), 0.0);", "constant expression");
}

#[test]
fn webgl_2_forbids_more() {
    dialect(WebGl2, Stage::Vertex, "#version 300 es\nvoid f() {} bool b;\n")
        .rejects(">b ? f() : f();", "`?:`")
        .rejects(">struct S { int i; } s; b ? s : s;", "`?:`")
        .rejects("#pragma debug(maybe)", "`on` or `off`")
        .rejects(">f(), 1;", "comma")
        .rejects("layout(shared) uniform B { int i; };", "WebGL does not allow")
        .rejects("#define D defined(X)\n#if D\n#endif", "out of a macro")
        .rejects(">while (true) { switch (1) { default: break; } }", "never ends");
}

#[test]
fn only_the_extensions_of_the_page_exist() {
    let mut page =
        dialect(WebGl1, Stage::Fragment, "#extension GL_OES_standard_derivatives : enable\n");
    page.rejects(">dFdx(1.0);", "not available");
    page.options.extensions.insert(Extension::OES_standard_derivatives);
    page.accepts(">dFdx(1.0);").rejects(">gl_FragData[1] = vec4(0);", "out of range");
}

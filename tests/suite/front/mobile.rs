//! The rules of pixel local storage and of `GL_EXT_YUV_target`.

use chamfer::{Extension, Limit, Limits, Spec, Stage};

use super::{Dialect, dialect};

fn with_planes() -> Dialect {
    let prelude = "#version 310 es
        #extension GL_ANGLE_shader_pixel_local_storage : require
        #extension GL_OES_sample_variables : require
        #extension GL_EXT_blend_func_extended : require
        #extension GL_KHR_blend_equation_advanced : require
        precision mediump float; precision lowp pixelLocalANGLE;\n";
    dialect(Spec::Gles, Stage::Fragment, prelude)
}

#[test]
fn a_plane_has_its_own_binding_and_a_format_of_its_type() {
    let plane = |layout: &str, ty: &str| format!("layout({layout}) uniform {ty} p;");
    let float = |layout| plane(layout, "pixelLocalANGLE");
    let twice = float("binding = 1, r32f") + "layout(binding = 1, r32f) uniform pixelLocalANGLE q;";
    with_planes()
        .accepts(&float("binding = 7, rgba8, noncoherent"))
        .accepts(&plane("binding = 0, r32i", "highp ipixelLocalANGLE"))
        .accepts(&plane("binding = 0, rgba8ui", "lowp upixelLocalANGLE"))
        .rejects(&float("rgba8"), "needs a `binding` and a format")
        .rejects(&float("binding = 0"), "needs a `binding` and a format")
        .rejects(&float("binding = 0, rgba16f"), "a plane's format is")
        .rejects(&float("binding = 0, r32ui"), "does not suit")
        .rejects(&float("binding = 0, rgba8, location = 0"), "a plane has no `location`")
        .rejects(&float("binding = 8, rgba8"), "`MaxPixelLocalStoragePlanes`")
        .rejects(&plane("binding = 0, r32i", "ipixelLocalANGLE"), "precision")
        .rejects(&twice, "another plane has this `binding`")
        .rejects("layout(binding = 0, rgba8) uniform pixelLocalANGLE p[2];", "no arrays of planes")
        .rejects("struct S { pixelLocalANGLE p; };", "a struct cannot hold a plane");

    let mut small = with_planes();
    let mut limits = Limits::default();
    limits[Limit::MaxPixelLocalStoragePlanes] = 4;
    small.options.limits = Some(limits);
    small.accepts(&float("binding = 3, r32f")).rejects(&float("binding = 4, r32f"), "out of range");
}

#[test]
fn a_plane_forbids_what_one_of_its_forms_cannot_do_even_before_it_is_declared() {
    for (text, reason) in [
        ("void leave() { discard; } void main() {}", "discard"),
        ("void main() { return; }", "return from `main`"),
        ("void main() { gl_FragDepth = 0.5; }", "write `gl_FragDepth`"),
        ("void main() { gl_SampleMask[0] = 1; }", "write `gl_SampleMask`"),
        ("layout(blend_support_screen) out; void main() {}", "support advanced blend"),
        ("layout(r32f) uniform highp image2D i; void main() {}", "declare an image"),
        ("layout(location = 0, index = 1) out vec4 c; void main() {}", "blend with two"),
        ("out vec4 a, b; void main() {}", "leave one of several outputs"),
    ] {
        let with_plane = format!("{text} layout(binding = 0, rgba8) uniform pixelLocalANGLE p;");
        with_planes().accepts(text).rejects(&with_plane, &format!("storage cannot {reason}"));
    }
    with_planes().accepts(
        "layout(binding = 0, rgba8) uniform pixelLocalANGLE p;
        vec4 load(pixelLocalANGLE q) { return pixelLocalLoadANGLE(q); }
        void main() { pixelLocalStoreANGLE(p, load(p)); }",
    );
}

#[test]
fn planes_are_for_fragments_and_webgl_2_offers_them() {
    let prelude = "#version 300 es\n#extension GL_ANGLE_shader_pixel_local_storage : enable\n";
    let plane = "layout(binding = 0, rgba8) uniform lowp pixelLocalANGLE p;";
    assert!(dialect(Spec::Gles, Stage::Vertex, prelude).check(plane).is_err());
    let mut webgl = dialect(Spec::WebGl2, Stage::Fragment, prelude);
    assert!(webgl.check(plane).is_err());
    webgl.options.extensions.insert(Extension::ANGLE_shader_pixel_local_storage);
    webgl.accepts(plane).rejects("layout(binding = 0) uniform lowp sampler2D s;", "binding");
}

fn with_yuv() -> Dialect {
    let prelude =
        "#version 300 es\n#extension GL_EXT_YUV_target : require\nprecision mediump float;\n";
    dialect(Spec::Gles, Stage::Fragment, prelude)
}

#[test]
fn a_yuv_output_is_the_only_output() {
    with_yuv()
        .accepts("layout(yuv) out vec4 c;")
        .rejects("layout(yuv, location = 0) out vec4 c;", "a `yuv` output has no `location`")
        .rejects("layout(yuv) out vec4 c[2];", "must be the only colour")
        .rejects("layout(yuv) in vec4 c;", "yuv")
        .rejects("layout(yuv) out vec4 c; void main() { gl_FragDepth = 0.0; }", "`gl_FragDepth`");
    dialect(Spec::Gles, Stage::Fragment, "#version 300 es\n")
        .accepts("int itu_709, yuvCscStandardEXT;")
        .rejects("layout(yuv) out lowp vec4 c;", "yuv");
}

#[test]
fn a_yuv_standard_is_no_number_and_stays_in_the_shader() {
    with_yuv()
        .accepts("> yuvCscStandardEXT s = itu_601; s = itu_709; rgb_2_yuv(vec3(1), s);")
        .rejects("struct S { int number; }; void main() { rgb_2_yuv(vec3(1), S(1)); }", "must be a")
        .rejects("> int n = itu_709.number;", "has no members")
        .rejects("uniform yuvCscStandardEXT s;", "cannot be `uniform`")
        .rejects("struct S { yuvCscStandardEXT s[2]; }; uniform S u;", "cannot be `uniform`");
}

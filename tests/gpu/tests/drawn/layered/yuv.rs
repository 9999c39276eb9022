//! `GL_EXT_YUV_target`.

use chamfer::{Options, Source, Stage, Target, Translator};
use chamfer_gpu::{Scene, Texture};

use super::{assert_close, vulkan_program, with};
use crate::fragment_program;

const HEAD: &str =
    "#version 300 es\n#extension GL_EXT_YUV_target : require\nprecision highp float;";

/// Red, green and white in each standard, as the tables of ITU-R BT.601 and BT.709 round them.
const BARS: [(&str, [[f64; 3]; 3]); 3] = [
    ("itu_601", [[81., 90., 240.], [145., 54., 34.], [235., 128., 128.]]),
    ("itu_601_full_range", [[76., 85., 255.], [150., 44., 21.], [255., 128., 128.]]),
    ("itu_709", [[63., 102., 240.], [173., 42., 26.], [235., 128., 128.]]),
];
const COLORS: [[f64; 3]; 3] = [[1., 0., 0.], [0., 1., 0.], [1., 1., 1.]];

#[test]
fn colour_bars_convert_both_ways() {
    for (standard, bars) in BARS {
        let fragment = format!(
            "{HEAD} uniform vec3 given; uniform bool is_yuv; out vec4 c;
            yuvCscStandardEXT pick(yuvCscStandardEXT s) {{ return given.x < 0.0 ? itu_709 : s; }}
            void main() {{
                const yuvCscStandardEXT s = {standard};
                c.rgb = is_yuv ? yuv_2_rgb(given / 255.0, s) : rgb_2_yuv(given, pick(s)) * 255.0;
            }}"
        );
        for target in [Target::Essl, Target::Glsl] {
            let mut program = fragment_program(&with(target, &[]), &fragment);
            for (rgb, yuv) in COLORS.iter().zip(&bars) {
                let found = program.uniform("is_yuv", &[0.0]).uniform("given", rgb).color();
                assert_close(&found[..3], &yuv.map(|it| it as f32), 0.51, standard);
                let found = program.uniform("is_yuv", &[1.0]).uniform("given", yuv).color();
                assert_close(&found[..3], &rgb.map(|it| it as f32), 0.006, standard);
            }
        }
        let disable = vec!["yuv-builtins".into()];
        let mut without = Translator::new(Options { disable, ..with(Target::Glsl, &[]) }).unwrap();
        assert!(without.translate(&[Source::new(Stage::Fragment, &fragment)]).is_err());
    }
}

/// The first pixel of `body`, on Vulkan. The texture has two texels side by side.
fn on_vulkan(disabled: &[&str], output: &str, body: &str) -> [f32; 4] {
    let fragment = format!(
        "{HEAD} uniform highp __samplerExternal2DY2YEXT video; {output} vec4 c;
        void main() {{ {body} }}"
    );
    let texels = vec![[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]];
    let texture = Texture { size: [2, 1, 1], levels: vec![texels], is_filtered: true };
    let scene = Scene { textures: [("video".into(), vec![texture])].into(), ..Scene::default() };
    let disable = disabled.iter().map(|&name| name.into()).collect();
    let options = Options { disable, ..with(Target::Spirv, &[]) };
    let program = vulkan_program(&options, &fragment);
    let is_sampled = program.reflection.samplers[0].filtered;
    assert_eq!(is_sampled, !disabled.contains(&"sample-external-texels"));
    program.scene(&scene).draw().color()
}

#[test]
fn vulkan_has_luma_in_green() {
    const OFF: &[&str] = &["yuv-channel-order"];
    let lookup = "c = texture(video, vec2(0.25)).xyzz;";
    assert_eq!(on_vulkan(&[], "out", lookup), [2.0, 3.0, 1.0, 1.0]);
    assert_eq!(on_vulkan(OFF, "out", lookup), [1.0, 2.0, 3.0, 3.0]);

    let store = "c = vec4(10, 20, 30, texture(video, vec2(0.25)).a);";
    assert_eq!(on_vulkan(&[], "layout(yuv) out", store), [30.0, 10.0, 20.0, 4.0]);
    assert_eq!(on_vulkan(OFF, "layout(yuv) out", store), [10.0, 20.0, 30.0, 4.0]);
}

#[test]
fn a_fetch_goes_through_the_sampler_and_gives_the_same_texel() {
    let fetch = "c = texelFetch(video, ivec2(1, 0), 0);";
    for disabled in [&[][..], &["sample-external-texels"]] {
        assert_eq!(on_vulkan(disabled, "layout(yuv) out", fetch), [5.0, 6.0, 7.0, 8.0]);
    }
}

//! Pixel local storage: images and framebuffer fetch leave the same words.

use chamfer::tree::LayoutKey;
use chamfer::{Options, Source, Stage, Target, Translator};
use chamfer_gpu::opengl::Surface;
use chamfer_gpu::{Scene, Texture, hlsl, metal};

use super::{vulkan_program, with};
use crate::fragment_program;

/// Each plane overflows in some pixels, and the last is never touched.
const PLANES: &str = "#version 300 es
    #extension GL_ANGLE_shader_pixel_local_storage : require
    precision highp float; precision highp int;
    layout(binding = 0, rgba8) uniform highp pixelLocalANGLE color;
    layout(binding = 1, rgba8i) uniform lowp ipixelLocalANGLE signs;
    layout(binding = 2, rgba8ui) uniform mediump upixelLocalANGLE counts;
    layout(binding = 3, r32f) uniform highp pixelLocalANGLE weight;
    layout(binding = 4, r32i) uniform highp ipixelLocalANGLE balance;
    layout(binding = 5, r32ui) uniform highp upixelLocalANGLE id;
    layout(binding = 6, r32ui) uniform lowp upixelLocalANGLE idle;
    out uvec4 seen;
    void add(highp pixelLocalANGLE plane, vec4 v) {
        pixelLocalStoreANGLE(plane, pixelLocalLoadANGLE(plane) + v);
    }
    void main() {
        ivec2 at = ivec2(gl_FragCoord.xy);
        add(color, vec4(at, -1, 0.004) * 0.2);
        add(weight, vec4(at.y, 5, 5, 5));
        pixelLocalStoreANGLE(signs, pixelLocalLoadANGLE(signs) + ivec4(40, -40, 1, -1) * at.x);
        if (at.y > 0) pixelLocalStoreANGLE(counts, pixelLocalLoadANGLE(counts) * uint(at.y));
        pixelLocalStoreANGLE(balance, pixelLocalLoadANGLE(balance) - 70000);
        pixelLocalStoreANGLE(id, pixelLocalLoadANGLE(id) * 3u + pixelLocalLoadANGLE(counts).w);
        vec4 rest = pixelLocalLoadANGLE(weight);
        seen = uvec4(pixelLocalLoadANGLE(color).x * 255.0 + 0.5 + rest.y + 1000.0 * rest.w);
    }";

/// The first words of each plane.
const STARTS: [u32; 7] =
    [0x40_80_10_33, 0x80_7f_f0_10, 0x05_00_ff_20, 0.5_f32.to_bits(), 5, 1 << 20, 0xdead_beef];

/// What a draw makes of the words of each plane in one pixel, and then the colour.
fn step([color, signs, counts, weight, balance, id, idle, _]: [u32; 8], at: usize) -> [u32; 8] {
    let (x, y) = (at as i32 % 4, at as i32 / 4);
    let bytes = |word: u32, change: &dyn Fn(u8, usize) -> i32| {
        u32::from_le_bytes(std::array::from_fn(|i| change(word.to_le_bytes()[i], i) as u8))
    };
    let color = bytes(color, &|c, i| (i32::from(c) + [x, y, -1, 0][i] * 51).clamp(0, 255));
    let signs = bytes(signs, &|c, i| (c as i8 as i32 + [40, -40, 1, -1][i] * x).clamp(-128, 127));
    let counts = bytes(counts, &|c, _| (i32::from(c) * y.max(1)).min(255));
    let weight = (f32::from_bits(weight) + y as f32).to_bits();
    let id = id * 3 + (counts >> 24);
    [color, signs, counts, weight, balance.wrapping_sub(70000), id, idle, (color & 255) + 1000]
}

/// The words of each plane and of the colour after two draws.
fn expected() -> Vec<Vec<u32>> {
    let start = std::array::from_fn(|plane| STARTS.get(plane).copied().unwrap_or(0));
    let end = |at| step(step(start, at), at);
    (0..8).map(|plane| (0..16).map(|at| end(at)[plane]).collect()).collect()
}

/// Draws twice, with each plane bound where the reflection says.
fn drawn(options: &Options) -> Vec<Vec<u32>> {
    let program = fragment_program(options, PLANES);
    let reflection = &program.reflection;
    let planes = reflection.pixel_local_planes.iter();
    let mut surfaces: Vec<Surface> =
        planes.map(|it| program.surface(it.format, &[STARTS[it.binding as usize]; 16])).collect();
    surfaces.push(program.surface(LayoutKey::R32ui, &[0; 16]));
    let surface = |name: &str| match name.strip_prefix("cf_plane") {
        Some(number) => &surfaces[number.parse::<usize>().unwrap()],
        None => &surfaces[STARTS.len()],
    };
    for image in &reflection.images {
        program.bind_image(image.binding.unwrap(), surface(&image.name), image.format.unwrap());
    }
    let outputs = reflection.outputs.iter();
    let attachments =
        Vec::from_iter(outputs.map(|it| (it.location.unwrap_or(0), surface(&it.name))));
    program.draw_to(&attachments);
    program.draw_to(&attachments);
    surfaces.iter().map(|surface| program.texels(surface)).collect()
}

#[test]
fn both_forms_leave_what_the_extension_says() {
    for (target, passes) in [
        (Target::Essl, &["pls-to-images"][..]),
        (Target::Essl, &["pls-to-fetch"]),
        (Target::Glsl, &["pls-to-images"]),
        (Target::Glsl, &["pls-to-images", "pls-native-formats"]),
        (Target::Glsl, &["pls-to-fetch"]),
    ] {
        for optimize in [false, true] {
            let options = Options { optimize, harden: optimize, ..with(target, passes) };
            assert_eq!(drawn(&options), expected(), "{target:?} {passes:?} {optimize}");
        }
    }
}

#[test]
#[should_panic(expected = "GL_ANGLE_shader_pixel_local_storage")]
fn the_driver_has_no_planes_of_its_own() {
    drawn(&with(Target::Essl, &[]));
}

#[test]
fn vulkan_keeps_planes_in_images() {
    let fragment = "#version 300 es
        #extension GL_ANGLE_shader_pixel_local_storage : require
        precision highp float;
        layout(binding = 0, rgba8ui) uniform highp upixelLocalANGLE counts;
        out vec4 seen;
        void main() {
            seen = vec4(pixelLocalLoadANGLE(counts));
            pixelLocalStoreANGLE(counts, uvec4(seen.x + 1.0, gl_FragCoord.xy, 300));
        }";
    let texture =
        Texture { size: [2, 2, 1], levels: vec![vec![[519.0; 4]; 4]], is_filtered: false };
    let scene =
        Scene { textures: [("cf_plane0".into(), vec![texture])].into(), ..Scene::default() };
    let program = vulkan_program(&with(Target::Spirv, &[]), fragment).scene(&scene);
    assert_eq!(program.draw().color(), [7.0, 2.0, 0.0, 0.0]);
    let stored = [0xff_00_00_08, 0xff_00_01_08, 0xff_01_00_08, 0xff_01_01_08];
    assert_eq!(program.memory()["cf_plane0"], stored);

    // This driver has no interlock, so `spirv-val` is the judge.
    vulkan_program(&with(Target::Spirv, &["pls-interlock"]), fragment);
}

#[test]
fn direct3d_and_metal_order_the_resources_of_an_interlock() {
    let counting = "#version 450
        #extension GL_ARB_fragment_shader_interlock : require
        layout(binding = 0) coherent buffer Counts { uint counts[]; };
        out vec4 color;
        void main() {
            beginInvocationInterlockARB(), counts[counts.length() - 1]++;
            endInvocationInterlockARB();
            color = vec4(1);
        }";
    for (fragment, resource) in [(PLANES, "Texture2D<uint>"), (counting, "ByteAddressBuffer")] {
        let sources = [Source::new(Stage::Fragment, fragment)];
        let translate = |options| Translator::new(options).unwrap().translate(&sources).unwrap();
        for target_version in [None, Some(50)] {
            let options = Options { target_version, ..with(Target::Hlsl, &["pls-interlock"]) };
            let translation = translate(options);
            hlsl::compile_program(&translation).unwrap();
            let text = translation.text(Stage::Fragment).unwrap();
            assert!(text.contains(&format!("RasterizerOrdered{resource}")) && !text.contains("RW"));
        }
        let options = with(Target::Msl, &["pls-interlock"]);
        metal::Program::translate(&options, &sources);
        let translation = translate(options);
        let text = translation.text(Stage::Fragment).unwrap();
        assert!(text.contains("(0), raster_order_group(0)]]"), "{text}");
    }
}

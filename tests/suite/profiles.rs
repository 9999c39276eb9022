//! Driver profiles, on strings as drivers report them.

use std::io;

use chamfer::pipeline::{Device, Driver, Fix, Os, Profiles};
use chamfer::{Options, Source, Stage, Target, Translator};
use proptest::prelude::*;

fn passes_of(profiles: &Profiles, target: Target, os: Os, strings: &str) -> Vec<String> {
    let mut options = Options { target, ..Options::default() };
    let fixes = profiles.apply(Driver { strings, os: Some(os) }, &mut options);
    assert!(fixes.iter().all(|fix| !fix.reason.is_empty()));
    Translator::new(options).expect("the passes go together");
    let mut names = Vec::from_iter(fixes.into_iter().map(|fix| fix.name));
    names.sort();
    names
}

/// Asserts that the driver gets exactly the passes in `groups`.
#[track_caller]
fn gets(target: Target, os: Os, strings: &str, groups: &[&str]) {
    let mut expected = Vec::from_iter(groups.iter().flat_map(|group| group.split_whitespace()));
    expected.sort_unstable();
    assert_eq!(passes_of(&Profiles::built_in(), target, os, strings), expected, "{strings}");
}

#[track_caller]
fn opengl(os: Os, strings: &str, groups: &[&str]) {
    gets(Target::Glsl, os, strings, groups);
    gets(Target::Essl, os, strings, groups);
}

const SWIZZLE: &str = "unswizzle-dynamic-index";
const ANDROID: &str = "unswizzle-dynamic-index clamp-point-size";
const MACOS: &str =
    "logic-to-ternary unswizzle-dynamic-index touch-unused-blocks strip-invariant-centroid";
const NVIDIA: &str = "atan2-by-quadrant split-swizzle-chain clamp-frag-depth clamp-point-size \
    scalarize-constructors";

#[test]
fn mesa() {
    opengl(Os::Linux, "Mesa llvmpipe (LLVM 15.0.6, 256 bits) 4.5 (Core Profile) Mesa 22.3.6", &[]);
    opengl(Os::Linux, "nouveau NV134 4.3 (Core Profile) Mesa 23.2.1", &[]);
    opengl(Os::Linux, "Mesa Apple M1 (G13G B1) 4.6 (Core Profile) Mesa 24.1.0", &[]);
    opengl(Os::Linux, "Panfrost Mali-G52 r1 (Panfrost) OpenGL ES 3.1 Mesa 23.0.4", &[]);
    opengl(
        Os::Linux,
        "VMware, Inc. Gallium 0.4 on llvmpipe (LLVM 3.8, 256 bits) 3.0 Mesa 11.2.0",
        &["strip-invariant-centroid"],
    );
    let zink = "Mesa zink Vulkan 1.4(Turnip Adreno (TM) 710 (MESA_TURNIP)) 4.6 (Compatibility \
        Profile) Mesa 25.3.0-devel";
    opengl(Os::Linux, zink, &["highp-pack-argument explicit-output-location clip-distance-mask"]);
}

#[test]
fn nvidia() {
    opengl(
        Os::Linux,
        "NVIDIA Corporation NVIDIA GeForce RTX 3060/PCIe/SSE2 4.6.0 NVIDIA 535.183.01",
        &[NVIDIA],
    );
    opengl(
        Os::Windows,
        "NVIDIA Corporation GeForce GTX 1060/PCIe/SSE2 4.6.0 NVIDIA 387.92",
        &[NVIDIA, SWIZZLE, "splat-scalar-operands"],
    );
    opengl(
        Os::Linux,
        "NVIDIA Corporation GeForce GTX 660/PCIe/SSE2 4.4.0 NVIDIA 331.113",
        &[NVIDIA, "pow-by-exp2"],
    );
    let apple = "NVIDIA Corporation NVIDIA GeForce GT 650M OpenGL Engine 4.1 NVIDIA-10.32.0 \
        355.11.10.10.40.102";
    opengl(Os::MacOs, apple, &[NVIDIA, MACOS]);
}

#[test]
fn amd() {
    let mesa = "AMD AMD Radeon Graphics (radeonsi, renoir, ACO, DRM 3.64, \
        6.18.18-1-MANJARO) 4.6 (Core Profile) Mesa 25.2.8";
    opengl(Os::Linux, mesa, &["strip-invariant-centroid touch-unused-blocks widen-outputs"]);
    let windows = "ATI Technologies Inc. Radeon RX 580 Series 4.6.14761 Core Profile Context \
        21.5.2 27.20.21003.8013";
    opengl(Os::Windows, windows, &[SWIZZLE, "strip-invariant-centroid"]);
    let apple = "ATI Technologies Inc. AMD Radeon R9 M370X OpenGL Engine 4.1 ATI-1.40.15";
    opengl(Os::MacOs, apple, &[MACOS, "vertex-id-plus-base ldexp-negate-by-multiply"]);
}

#[test]
fn intel() {
    const ATAN: &str = "atan-negate-by-multiply";
    const APPLE: &str =
        "int-abs-by-sign loop-and-true pre-add-fetch-offset unrolled-init atan-negate-by-multiply";
    opengl(
        Os::Linux,
        "Intel Mesa Intel(R) UHD Graphics 620 (KBL GT2) 4.6 (Core Profile) Mesa 23.2.1",
        &[ATAN],
    );
    opengl(
        Os::Windows,
        "Intel Intel(R) UHD Graphics 630 4.6.0 - Build 27.20.100.8681",
        &[ATAN, SWIZZLE],
    );
    opengl(
        Os::MacOs,
        "Intel Inc. Intel(R) Iris(TM) Plus Graphics 655 4.1 INTEL-16.5.2",
        &[MACOS, APPLE],
    );
    opengl(
        Os::MacOs,
        "Intel Inc. Intel(R) Iris(TM) Graphics 550 4.1 INTEL-10.25.17",
        &[MACOS, APPLE, "isnan-by-compare"],
    );
    let old = "Intel Inc. Intel Iris OpenGL Engine 4.1 INTEL-10.6.33";
    opengl(Os::MacOs, old, &[MACOS, APPLE, "do-while-to-while float-negate-by-subtract"]);
}

#[test]
fn apple() {
    opengl(Os::MacOs, "Apple Apple M1 Pro 4.1 Metal - 89.3", &[MACOS, "project-cube-gradients"]);
    opengl(
        Os::Ios,
        "Apple Inc. Apple A12 GPU OpenGL ES 3.0 Metal - 58.4",
        &[SWIZZLE, "logic-to-ternary project-cube-gradients"],
    );
    opengl(Os::MacOs, "Apple Inc. Apple Software Renderer 4.1 APPLE-18.0.26", &[MACOS]);
}

#[test]
fn adreno() {
    const ALL: &str = "unrolled-init not-by-compare fetch-through-local highp-pack-argument \
        explicit-output-location clip-distance-mask";
    let middle = [ANDROID, ALL, "explode-structs compare-matrices-via-temps"];
    let old =
        "Qualcomm Adreno (TM) 308 OpenGL ES 3.0 V@331.0 (GIT@e6de3b7, I22091d40c2) (Date:08/07/19)";
    opengl(Os::Android, old, &[ANDROID, ALL, "explode-structs zero-outputs own-pack-helpers"]);
    let later = "Qualcomm Adreno (TM) 650 OpenGL ES 3.2 V@0502.0 (GIT@193b2ee, I593c16c433, \
        1633593732) (Date:10/07/21)";
    opengl(Os::Android, later, &middle);
    opengl(
        Os::Android,
        &format!("{later} GL_AMD_compressed_ATC_texture GL_EXT_clip_control"),
        &middle,
    );
    let clipping = "Qualcomm Adreno (TM) 618 OpenGL ES 3.2 V@415.0 (GIT@663be55, \
        I724753c5e3) GL_EXT_clip_control";
    opengl(Os::Android, clipping, &[&middle.join(" "), "clip-origin-uniform"]);
    opengl(Os::Android, "Qualcomm Adreno (TM) 740 OpenGL ES 3.2 V@0676.42", &[ANDROID, ALL]);
}

#[test]
fn mali_and_powervr() {
    let mali = [ANDROID, "scalarize-constructors widen-mediump-int scalarize-vector-and"];
    opengl(
        Os::Android,
        "ARM Mali-G78 OpenGL ES 3.2 v1.r34p0-01eac0.a1b116bd871d46ef040e8feef9ed691e",
        &mali,
    );
    opengl(Os::Android, "ARM Mali-G720-Immortalis OpenGL ES 3.2 v1.r53p0-00eac0", &mali);
    let powervr = "Imagination Technologies PowerVR Rogue GE8320 OpenGL ES 3.2 build 1.13@5776728";
    opengl(Os::Android, powervr, &[ANDROID, "wrap-struct-constructors cap-declarations"]);
}

#[test]
fn vulkan() {
    gets(Target::Spirv, Os::Linux, "llvmpipe (LLVM 15.0.6, 256 bits) Mesa 22.3.6", &[]);
    gets(Target::Spirv, Os::Android, "ARM Mali-G720-Immortalis 49.1.0", &["scalarize-vector-and"]);
    gets(Target::Spirv, Os::Linux, "NVIDIA GeForce RTX 4090 570.86.16", &["clamp-frag-depth"]);
    gets(
        Target::Spirv,
        Os::Linux,
        "NVIDIA GeForce RTX 4090 570.86.16 VK_EXT_depth_clamp_zero_one",
        &[],
    );
    gets(
        Target::Spirv,
        Os::Linux,
        "NVIDIA GeForce RTX 3060 550.127.08",
        &["clamp-frag-depth branch-for-select"],
    );
    gets(
        Target::Spirv,
        Os::Linux,
        "NVIDIA GeForce GTX 660 470.256.02",
        &["clamp-frag-depth stay-on-spirv-1.3"],
    );
    gets(
        Target::Spirv,
        Os::Linux,
        "Intel(R) UHD Graphics 620 (KBL GT2) Mesa 23.2.1",
        &["guard-switch"],
    );
    gets(Target::Spirv, Os::Android, "Adreno (TM) 650 512.502.0", &["stay-on-spirv-1.3"]);
    gets(
        Target::Spirv,
        Os::Android,
        "Mali-G78 34.0.0",
        &["stay-on-spirv-1.3 scalarize-vector-and"],
    );
    gets(Target::Spirv, Os::Android, "Samsung Xclipse 940 24.0.539", &["match-varying-precision"]);
    gets(
        Target::Spirv,
        Os::Android,
        "PowerVR Rogue GE8320 1.386.1368",
        &["match-varying-precision"],
    );
    let clamps_size = |os| {
        passes_of(&Profiles::built_in(), Target::Spirv, os, "NVIDIA GeForce GTX 1080 425.31")
            .contains(&"clamp-point-size".into())
    };
    assert_eq!([Os::Windows, Os::Linux].map(clamps_size), [true, false]);
}

#[test]
fn direct3d_and_metal() {
    const FXC: &str = "expand-integer-pow one-body-switch-to-loop";
    let intel = |strings, more| {
        gets(Target::Hlsl, Os::Windows, strings, &[FXC, "pre-add-fetch-offset", more])
    };
    intel("Intel(R) HD Graphics 4600 20.19.15.4531", "int-negate-by-not");
    intel("Intel(R) HD Graphics 4600 20.19.15.5171", "");
    intel("Intel(R) HD Graphics 530 21.20.16.4534", "isnan-by-compare");
    gets(Target::Hlsl, Os::Windows, "NVIDIA GeForce RTX 3060 31.0.15.3623", &[FXC]);
    gets(Target::Msl, Os::MacOs, "Apple M2", &["project-cube-gradients clamp-point-size"]);
    gets(
        Target::Msl,
        Os::Ios,
        "Apple A15 GPU",
        &["project-cube-gradients clamp-point-size clamp-frag-depth"],
    );
    gets(
        Target::Msl,
        Os::MacOs,
        "Intel(R) UHD Graphics 630 macOS 10.15.7",
        &["explicit-bool-casts clamp-point-size alpha-to-written-mask"],
    );
    gets(Target::Wgsl, Os::MacOs, "Apple M2", &[]);
}

#[test]
fn metal_clamps_the_point_size_and_on_ios_the_depth() {
    let clamps = |os, stage, text: &str| {
        let mut options = Options { target: Target::Msl, ..Options::default() };
        Profiles::built_in().apply(Driver { strings: "", os: Some(os) }, &mut options);
        let translation =
            Translator::new(options).unwrap().translate(&[Source::new(stage, text)]).unwrap();
        translation.text(stage).unwrap().contains("clamp(")
    };
    let point = "#version 330\nin vec4 p; void main() { gl_Position = p; gl_PointSize = p.w; }";
    let depth = "#version 330\nin float z; void main() { gl_FragDepth = z; }";
    assert!(clamps(Os::MacOs, Stage::Vertex, point));
    assert!(clamps(Os::Ios, Stage::Vertex, point));
    assert!(clamps(Os::Ios, Stage::Fragment, depth));
    assert!(!clamps(Os::MacOs, Stage::Fragment, depth));
}

/// The fixes for OpenGL on macOS, where each vendor has some of its own.
fn fixes<'a>(device: impl Into<Device<'a>>) -> Vec<Fix> {
    Profiles::built_in().apply(device, &mut Options::default())
}

fn on_macos(strings: &str) -> Driver<'_> {
    Driver { strings, os: Some(Os::MacOs) }
}

#[test]
fn a_vendor_id_or_a_product_stands_for_the_vendors_name() {
    let vendors: [(&str, u32, &[&str]); 7] = [
        (
            "NVIDIA",
            0x10de,
            &["GeForce GTX 1060", "Tesla T4", "Quadro P2000", "TITAN V", "RTX A4000"],
        ),
        ("AMD", 0x1002, &["Radeon RX 580", "FirePro W7100", "Radeon(TM) HD Graphics"]),
        ("Intel", 0x8086, &["Iris Xe", "UHD Graphics 630", "Arc(TM) A770"]),
        ("Apple", 0x106b, &[]),
        ("Qualcomm", 0x5143, &["Adreno"]),
        ("ARM Mali", 0x13b5, &["Immortalis-G715"]),
        ("Imagination", 0x1010, &["SGX 544"]),
    ];
    for (name, id, products) in vendors {
        let expected = fixes(on_macos(name));
        assert_ne!(expected, fixes(on_macos("")), "{name}");
        assert_eq!(fixes(on_macos("").with_vendor_id(id)), expected, "{name}");
        for product in products {
            assert_eq!(fixes(on_macos(product)), expected, "{product}");
        }
    }
    assert_eq!(fixes(on_macos("NVK TU104").with_vendor_id(0x10de)), fixes(on_macos("Mesa")));
    assert_eq!(fixes(on_macos("").with_vendor_id(0x1234)), fixes(on_macos("")));
}

const OWN: &str = "format 1
# Ours.
driver acme
    has Acme
    not mesa

fix Acme's square roots are wrong
    is acme
    number Blaster, 2..3.5
    enable not-by-compare
    rules acme/root.rules

fix this Mali is known to be sound
    has Mali-G78
    disable widen-mediump-int
";

fn read(path: &str) -> io::Result<String> {
    match path.replace('\\', "/").as_str() {
        "fixes/acme/root.rules" => Ok("sqrt($x) => 1.0 / inversesqrt($x);".into()),
        "fixes/broken.rules" => Ok("\nsqrt($x) => ;".into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    }
}

fn with_own() -> Profiles {
    let mut profiles = Profiles::built_in();
    profiles.add("fixes/own.profiles", OWN, read).unwrap();
    profiles
}

#[test]
fn a_file_adds_a_driver_with_passes_and_rules() {
    let translated = |strings| {
        let mut options = Options::default();
        with_own().apply(Driver { strings, os: None }, &mut options);
        let source = Source::new(
            Stage::Vertex,
            "attribute vec4 p; uniform bool b; void main() { if (!b) gl_Position = sqrt(p); }",
        );
        let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
        ["b == false", "1.0 / inversesqrt(p)"]
            .map(|part| translation.text(Stage::Vertex).unwrap().contains(part))
    };
    assert_eq!(translated("ACME Blaster(TM) 3.4.9"), [true; 2]);
    for other in ["Acme Blaster 3.5", "Acme Blaster 3 Mesa", "Pacmen Blaster 3", "Acme"] {
        assert_eq!(translated(other), [false; 2], "{other}");
    }
}

#[test]
fn a_later_fix_overrides_an_earlier_and_the_options_override_both() {
    let is_on = |strings, enable: &[&str], disable: &[&str]| {
        let [enable, disable] =
            [enable, disable].map(|names| names.iter().map(|&name| name.into()).collect());
        let mut options = Options { enable, disable, ..Options::default() };
        with_own().apply(Driver { strings, os: None }, &mut options);
        Translator::new(options)
            .unwrap()
            .passes()
            .any(|(pass, is_on)| is_on && pass.name == "widen-mediump-int")
    };
    assert!(is_on("ARM Mali-G71", &[], &[]) && !is_on("ARM Mali-G71", &[], &["widen-mediump-int"]));
    assert!(!is_on("ARM Mali-G78", &[], &[]) && is_on("ARM Mali-G78", &["widen-mediump-int"], &[]));
}

#[test]
fn a_fault_in_a_file_is_shown_at_its_place() {
    for (text, place, words) in [
        ("", "own.profiles:1:1", "starts with `format 1`"),
        ("format 2", "own.profiles:1:8", "reads only format 1"),
        ("format 1\nhas Acme", "own.profiles:2:1", "must follow a `driver` or a `fix`"),
        ("format 1\nfix it\n  enabel loop-and-true", "own.profiles:3:3", "did you mean `enable`?"),
        (
            "format 1\nfix it\n  enable loop-and-true, loop-or-true",
            "own.profiles:3:25",
            "there is no pass",
        ),
        ("format 1\nfix it\n  is nvidai", "own.profiles:3:6", "did you mean `nvidia`?"),
        ("format 1\nfix it\n  os beos", "own.profiles:3:6", "there is no system"),
        ("format 1\nfix it\n  vendor-id 10de", "own.profiles:3:13", "expected a vendor id"),
        ("format 1\nfix it\n  api opengl,", "own.profiles:3:3", "lacks a value"),
        ("format 1\nfix it\n  version 5..4", "own.profiles:3:11", "expected a range"),
        ("format 1\nfix it\n  number 5..6", "own.profiles:3:10", "a word and a range"),
        ("format 1\ndriver it\n  enable loop-and-true", "own.profiles:3:3", "belongs in a `fix`"),
        ("format 1\nfix it\n  has Acme", "own.profiles:2:1", "has no `enable`"),
        ("format 1\nfix it\n  rules gone.rules", "own.profiles:3:9", "cannot read"),
        ("format 1\nfix it\n  has Nothing\n  rules broken.rules", "broken.rules:2:13", "expected"),
    ] {
        let report =
            Profiles::built_in().add("fixes/own.profiles", text, read).unwrap_err().to_string();
        assert!(report.contains(place) && report.contains(words), "{text}\n{report}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_is_read_or_rejected_with_a_place(
        at in 0..OWN.len(),
        cut in 0..6_usize,
        filler in "[ ,.#\n\r0-9a-zé]{0,3}",
    ) {
        let text = [&OWN[..at], &filler, &OWN[(at + cut).min(OWN.len())..]].concat();
        let mut profiles = Profiles::built_in();
        let driver = Driver { strings: &text, os: None };
        match profiles.add("fixes/own.profiles", &text, read) {
            Ok(()) => _ = profiles.apply(driver, &mut Options::default()),
            Err(report) => prop_assert!(report.to_string().contains("own.profiles:"), "{report}"),
        }
    }
}

#[cfg(feature = "cli")]
mod command {
    use crate::command::Folder;

    #[test]
    fn passes_lists_just_what_the_driver_turns_on_with_the_reasons() {
        let listed = Folder::with(&[])
            .succeeds("passes --driver PowerVR --os android --disable cap-declarations");
        let names =
            Vec::from_iter(listed.lines().filter_map(|line| line.split_whitespace().next()));
        assert_eq!(
            names,
            ["clamp-point-size", "wrap-struct-constructors", "unswizzle-dynamic-index"]
        );
        assert!(listed.contains("PowerVR miscompiles struct constructors"), "{listed}");
    }

    #[test]
    fn the_command_and_a_manifest_accept_a_vendor_id() {
        let manifest = "format = 1\n[options]\ntarget = 'glsl'\nvendor-id = 0x10de";
        let folder = Folder::with(&[
            ("src/chamfer.toml", manifest),
            ("src/b.frag", "void main() { gl_FragDepth = 2.0; }"),
        ]);
        assert_eq!(
            folder.succeeds("passes --vendor-id 0x10DE"),
            folder.succeeds("passes --driver NVIDIA")
        );
        assert!(
            folder
                .succeeds("passes --vendor-id 0x144d --target spirv")
                .contains("match-varying-precision")
        );
        folder.fails("passes --vendor-id nvidia", 2, "such as `0x10de`");
        folder.succeeds("build src --out-dir out");
        let objects = folder.list("out/objects");
        assert!(objects.iter().any(|name| {
            folder.read(&format!("out/objects/{name}")).contains("clamp(gl_FragDepth")
        }));
    }

    /// The manual's file, with the rule file beside it.
    #[test]
    fn a_fix_ships_as_files() {
        let manual = include_str!("../../docs/translating/drivers.md");
        let profile = manual
            .split("```text\n")
            .find(|it| it.starts_with("format"))
            .and_then(|it| it.split("```").next());
        let folder = Folder::with(&[
            ("fixes/acme.profiles", profile.unwrap()),
            ("fixes/acme.rules", "sqrt($x) => 1.0 / inversesqrt($x);"),
            ("fixes/broken.profiles", "format 1\nfix it\nenable nothing"),
            ("b.vert", "attribute vec4 p; void main() { gl_Position = sqrt(p); }"),
        ]);
        let line = "translate b.vert --target essl --driver Acme-Blaster2.0 --os linux --profiles";
        assert!(folder.succeeds(&format!("{line} fixes/acme.profiles")).contains("inversesqrt(p)"));
        folder.fails(&format!("{line} fixes/broken.profiles"), 2, "broken.profiles:3:8");
    }
}

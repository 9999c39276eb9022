//! Each file in `faults` has one fault of a kind that Metal refuses. Its first lines give words of
//! the complaint, an edit that mends it, and perhaps a version.

use std::fs;

use chamfer_metal::{Version, check};

use crate::PRELUDE;

fn verdict(text: &str) -> Result<(), String> {
    let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
    let version = field("// version: ").map_or(Version::V3_2, |number| number.parse().unwrap());
    let (bad, good) = field("// mended: ").unwrap().split_once(" => ").unwrap();
    let code = &text[text.find("#include").unwrap()..];
    match check(code, version) {
        Ok(()) => return Err("it is accepted".into()),
        Err(complaint) if complaint.0.contains(field("// refused: ").unwrap()) => {}
        Err(complaint) => return Err(format!("it is refused for another reason: {complaint}")),
    }
    check(&code.replace(bad, good), version).map_err(|it| format!("mended, it is refused: {it}"))
}

#[test]
fn each_fault_is_refused_until_it_is_mended() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults")).unwrap();
    let paths = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    assert!(paths.len() >= 20);
    let wrong = Vec::from_iter(paths.iter().filter_map(|path| {
        let why = verdict(&fs::read_to_string(path).unwrap()).err()?;
        Some(format!("{}: {why}", path.display()))
    }));
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn each_version_adds_to_the_one_before() {
    let additions = [
        "void f(ulong wide) {}",
        "bool f() { return simd_is_helper_thread(); }",
        "void f(thread raytracing::intersection_query<> &query) { query.next(); }",
        "[[object]] void f(mesh_grid_properties grid) { grid.set_threadgroups_per_grid(1); }",
        "void f(texture2d<uint, access::read_write> t) { t.atomic_fetch_add(uint2(0), 1); }",
        "void f() { atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst); }",
    ];
    for (versions, addition) in Version::ALL.windows(2).zip(additions) {
        let text = format!("{PRELUDE}{addition}");
        assert!(check(&text, versions[0]).is_err(), "{addition}");
        check(&text, versions[1]).unwrap();
    }
}

#[test]
fn what_only_opencl_forbids_is_accepted() {
    let text = "struct Light { float3 color; };
        float3 tint(const thread Light &light) { return light.color; }
        kernel void main_(constant Light &sun [[buffer(0)]], device float3 &out [[buffer(1)]]) {
            Light local = sun;
            float global = 1, array = 2;
            out = tint(Light{1}) + tint(array < global ? sun : local);
        }";
    check(&format!("{PRELUDE}{text}"), Version::V2_1).unwrap();
}

#[test]
fn a_source_that_is_cut_short_gets_a_complaint() {
    for text in ["kernel void f() {", "}", "template", "constant int n = 1 <", "struct S { int"] {
        assert!(check(text, Version::V3_2).is_err(), "{text}");
    }
}

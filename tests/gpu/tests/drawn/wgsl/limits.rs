//! Code at WGSL's limits, and just beyond them.

use chamfer::{Options, Stage};

use super::{FRAGMENT, Outcome, for_browsers, for_wgpu, fragment, shader};

fn nested(depth: usize, open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[track_caller]
fn in_main(options: Options, body: &str) -> Outcome {
    shader(options, Stage::Fragment, &format!("{FRAGMENT} void main() {{ {body} }}"))
}

#[test]
fn statements_nest_as_deeply_as_tint_allows() {
    for (open, close, deepest) in [
        ("{ color.y++;", "}", 125),
        ("if (v.x > 0.0) {", "}", 62),
        ("if (v.x > 0.0) {", "} else if (v.y > 0.0) color.y++; else color.z++;", 62),
        ("if (v.x > 0.0) color.y++; else { color.z++;", "}", 62),
        ("if (v.x > 0.0) color.y++; else if (v.y > 0.0) {", "}", 41),
        ("while (color.x < v.x) {", "}", 62),
        ("for (int i = 0; i < 2; i++) {", "}", 62),
        ("for (int i = 0; i < 2; i++, color.y++) {", "}", 41),
        ("do {", "} while (color.x < v.x);", 61),
        ("switch (int(v.x)) { case 1:", "}", 41),
    ] {
        let with = |depth| in_main(for_browsers(), &nested(depth, open, "color.x++;", close));
        let found = (30..130).take_while(|&depth| with(depth).0.is_ok()).last();
        assert_eq!(found, Some(deepest), "{open}");
        with(deepest + 1).is_refused("nested so deeply");
    }
}

#[test]
fn wgpu_takes_deeper_statements() {
    let heavy = format!("color = {};", nested(30, "-sin(", "v", ")"));
    for (open, deepest) in [("if (v.x > 0.0) {", 126), ("switch (int(v.x)) { case 1:", 63)] {
        in_main(for_wgpu(), &nested(deepest, open, &heavy, "}")).has(&["sin("]);
        in_main(for_wgpu(), &nested(deepest + 1, open, &heavy, "}")).is_refused("nested so deeply");
    }
}

#[test]
fn long_chains_and_deep_expressions_are_cut() {
    let each = |piece: fn(u32) -> String, count| String::from_iter((0..count).map(piece));
    let sum = " + v".repeat(9);
    for body in [
        each(|at| format!("if (v.x < {at}.0) color.x = {at}.0; else "), 2000) + "color = v;",
        format!("color = {} v;", each(|at| format!("v.x < {at}.0 ? v * {at}.0 : "), 200)),
        format!("color = v {};", " + v * v".repeat(2000)),
        format!("if (v.x > 0.0 {}) color = v;", " && v.y > 0.0".repeat(2000)),
        format!("color = {};", nested(20, "(", "v", &format!("{sum}) * v"))),
        format!("color = {};", nested(200, "sin(", "v", ")")),
        format!("color = {};", nested(100, "-(", "v", ")")),
        format!("color = {};", nested(100, "v - (", "v", ")")),
        format!("color = {};", nested(60, "vec4(mod(", "v", ", v).x)")),
        format!("int a[2] = int[](1, 0); color[{}] = 1.0;", nested(200, "a[", "int(v.x)", "]")),
        nested(200, "{", "color = v;", "}"),
        nested(60, "if (v.x > 0.0) {", &format!("color = {};", nested(99, "sin(", "v", ")")), "}"),
    ] {
        in_main(for_browsers(), &body).has(&["out.color"]);
    }
}

#[test]
fn long_arrays_are_only_for_storage_buffers() {
    for declaration in [
        "float a[$];",
        "struct S { float b[$]; }; S s[1];\n#define a s[0].b\n",
        "float b[1][$];\n#define a b[0]\n",
    ] {
        let with = |options, length: &str| {
            let main = "void main() { a[int(v.x)]++; color.x = a[1]; }";
            let text = format!("{FRAGMENT} {} {main}", declaration.replace('$', length));
            shader(options, Stage::Fragment, &text)
        };
        with(for_browsers(), "65535").has(&["65535>"]);
        with(for_browsers(), "65536").is_refused("more than 65535 elements");
        with(for_wgpu(), "65536").has(&["65536>"]);
        with(for_wgpu(), "2000000000").is_refused("so large");
    }
    fragment("layout(binding = 0) buffer B { float a[70000]; }; void main() { color.x = a[1]; }")
        .has(&["70000>"]);
}

#[test]
fn members_cases_and_parameters_are_counted() {
    // naga takes long to validate so much.
    let options = Options { verify: false, ..for_browsers() };
    for (frame, entry, most, words) in [
        (
            "struct S { $ }; void main() { S s; color.x = s.m0; }",
            "float m@;",
            16383,
            "many members",
        ),
        ("void main() { switch (int(v.x)) { $ } }", "case @: break;", 16382, "many cases"),
        ("void f(int a $) {} void main() { f(0 #); }", ", int a@", 254, "255 parameters"),
    ] {
        let with = |count: usize| {
            let entries =
                String::from_iter((0..count).map(|at| entry.replace('@', &at.to_string())));
            let text = frame.replace('$', &entries).replace('#', &", 1".repeat(count));
            shader(options.clone(), Stage::Fragment, &format!("{FRAGMENT} {text}"))
        };
        with(most).has(&[&(most - 1).to_string()]);
        with(most + 1).is_refused(words);
    }
}

#[test]
fn the_deepest_types_are_written() {
    let structs =
        String::from_iter((1..32).map(|at| format!("struct S{at} {{ S{} s[1][1][1]; }};", at - 1)));
    let path = ".s[0][0][0]".repeat(31);
    let body = format!(
        "struct S0 {{ float f; }}; {structs} S31 a, b; a{path}.f = v.x; b = a; color.x = b{path}.f;"
    );
    in_main(for_browsers(), &body).has(&["S31"]);
}

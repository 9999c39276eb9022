//! Arrays that a target takes apart, and the specialisation constants that size them.

use chamfer::{Options, Source, Stage, Target, Translator};

use crate::refusals::{rejects, translates};

#[test]
fn a_store_reaches_the_only_buffer_of_an_array() {
    let text = "#version 450\nlayout(local_size_x = 1) in;
        layout(set = 0, binding = 0) buffer B { uint first, second; } only[1];
        void main() {
            uint i = gl_GlobalInvocationID.x;
            only[i].first = 7u;
            only[i++].second = 8u;
            only[0].first += i;
        }";
    let output = translates(Target::Hlsl, Stage::Compute, text);
    assert!(output.contains("only.Store(0u, 7u)"), "{output}");
    assert!(output.contains("only.Store(4u, "), "{output}");
    assert!(output.contains("i++"), "{output}");
    translates(Target::Wgsl, Stage::Compute, text);
    translates(Target::Msl, Stage::Compute, text);
}

#[test]
fn an_unsized_array_stays_whole_beside_a_short_one_of_its_binding() {
    let text = "#version 450\n#extension GL_EXT_nonuniform_qualifier : require
        layout(local_size_x = 1) in;
        layout(set = 0, binding = 0) uniform sampler2D few[4];
        layout(set = 0, binding = 0) uniform usampler2D all[];
        layout(set = 1, binding = 0) buffer B { uint i; vec4 v; };
        void main() { v = texelFetch(few[i], ivec2(0), 0) + texelFetch(all[i], ivec2(0), 0); }";
    let output = translates(Target::Hlsl, Stage::Compute, text);
    assert!(output.contains("Texture2D<float4> few[4] : register(t0"), "{output}");
    assert!(output.contains("[] : register(t0, space256)"), "{output}");
}

#[test]
fn the_constant_that_sizes_a_split_array_is_no_longer_offered_to_the_host() {
    for count in [1, 2] {
        let text = format!(
            "#version 450\nlayout(local_size_x = 1) in;
            layout(constant_id = 0) const int COUNT = {count};
            layout(set = 0, binding = 0) buffer B {{ int x; }} parts[COUNT];
            void main() {{ parts[gl_WorkGroupID.x].x = parts.length() + COUNT; }}"
        );
        for target in [Target::Wgsl, Target::Hlsl, Target::Msl] {
            let options = Options { target, verify: true, ..Options::default() };
            let source = Source::new(Stage::Compute, &text);
            let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
            assert!(translation.warnings.to_string().contains("keeps its default value"));
            let output = translation.text(Stage::Compute).unwrap();
            for unwanted in ["override", "function_constant", "#if", "Element"] {
                assert!(!output.contains(unwanted), "{output}");
            }
        }
    }
}

#[test]
fn the_constant_that_sizes_outputs_is_no_longer_offered_to_the_host() {
    for (declaration, name) in [
        ("layout(location = 0) out float v", "v"),
        ("out float gl_ClipDistance", "gl_ClipDistance"),
    ] {
        let text = format!(
            "#version 450\nlayout(constant_id = 0) const int COUNT = 2; {declaration}[COUNT];
            void main() {{
                for (int i = 0; i < COUNT; i++) {name}[i] = 1.0;
                gl_Position = vec4(0);
            }}"
        );
        let output = translates(Target::Hlsl, Stage::Vertex, &text);
        assert!(!output.contains("CF_CONSTANT"), "{output}");
    }
}

#[test]
fn an_array_cannot_follow_a_constant_that_is_declared_after_it() {
    let text = "#version 450\nfloat a[]; float first() { return a[0]; }
        layout(constant_id = 0) const int COUNT = 2; float a[COUNT];
        void main() { a[COUNT - 1] = 1.0; gl_Position = vec4(first()); }";
    let output = translates(Target::Hlsl, Stage::Vertex, text);
    assert!(output.contains("static float a[2]") && !output.contains("CF_CONSTANT"), "{output}");
    rejects(Target::Spirv, Stage::Vertex, text, "cannot compute an array's size");
}

//! SPIR-V for OpenGL. That it is valid is tested in `tests/gpu`.

use chamfer::back::spirv::Environment;
use chamfer::{Options, Source, Stage, Target, Translation, Translator};
use spirv::{ExecutionMode, Op};

use crate::spirv::Module;

fn translate(stages: &[(Stage, &str)]) -> Result<Translation, String> {
    let mut options = Options { target: Target::Spirv, verify: true, ..Options::default() };
    options.spirv.environment = Some(Environment::OpenGl4_5);
    let sources = Vec::from_iter(stages.iter().map(|&(stage, text)| Source::new(stage, text)));
    Translator::new(options).unwrap().translate(&sources).map_err(|report| report.to_string())
}

#[track_caller]
fn fragment(text: &str) -> Module {
    let text = format!("#version 460\nout vec4 color;\n{text}");
    let translation = translate(&[(Stage::Fragment, &text)]).unwrap();
    Module(translation.outputs[0].code.as_words().unwrap().into())
}

#[test]
fn each_kind_of_resource_keeps_its_own_binding() {
    let module = fragment(
        "layout(location = 3) uniform vec4 tint = vec4(1);
        layout(binding = 1) uniform sampler2DRect picture;
        layout(binding = 1, offset = 8) uniform atomic_uint counter;
        layout(binding = 1) buffer Data { float first, rest[2]; } data;
        layout(constant_id = 7) const int count = 2;
        void main() { color = tint * count; }",
    );
    assert_eq!(module.decorations("tint"), "Location 3");
    assert_eq!(module.decorations("picture"), "Binding 1, DescriptorSet 0, Location 0");
    assert_eq!(module.decorations("counter"), "Binding 1, DescriptorSet 0, Offset 8");
    assert_eq!(module.decorations("Data"), "0: Offset 0, 1: Offset 4, BufferBlock");
    assert_eq!(module.decorations("count"), "SpecId 7");
}

#[test]
fn the_window_is_opengls() {
    let modes = |layout: &str| {
        let module = fragment(&format!("{layout} void main() {{ color = gl_FragCoord; }}"));
        assert_eq!(module.count(Op::FSub), 0);
        let modes = module.all(Op::ExecutionMode);
        Vec::from_iter(modes.iter().map(|operands| ExecutionMode::from_u32(operands[1]).unwrap()))
    };
    assert_eq!(modes(""), [ExecutionMode::OriginLowerLeft]);
    assert_eq!(
        modes("layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;"),
        [ExecutionMode::OriginUpperLeft, ExecutionMode::PixelCenterInteger]
    );
}

#[test]
fn a_uniform_has_one_location_in_all_stages() {
    let vertex = "#version 330\nuniform vec4 a[2], b; void main() { gl_Position = a[1] + b; }";
    let fragment = "#version 120\nuniform vec4 c, b; void main() { gl_FragColor = b + c; }";
    let translation = translate(&[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]).unwrap();
    let module = |stage: usize| Module(translation.outputs[stage].code.as_words().unwrap().into());
    assert_eq!([module(0).decorations("b"), module(1).decorations("b")], ["Location 2"; 2]);
    assert_eq!(module(1).decorations("c"), "Location 3");
    // The range of depth stays OpenGL's.
    assert_eq!(module(0).count(Op::FMul), 0);
}

#[test]
fn what_opengls_spirv_lacks_is_an_error() {
    for (text, words) in [
        ("void main() { gl_PointSize = gl_VertexIndex; }", "Vulkan's GLSL"),
        ("void main() { gl_PointSize = gl_DepthRange.near; }", "gl_DepthRange"),
        (
            "struct S { sampler2D several[2]; }; uniform S s;
            void f(sampler2D several[2]) { gl_Position = texture(several[0], vec2(0)); }
            void main() { f(s.several); }",
            "in a struct",
        ),
    ] {
        let errors = translate(&[(Stage::Vertex, &format!("#version 450\n{text}"))]).err().unwrap();
        assert!(errors.contains(words), "{errors}");
    }
}

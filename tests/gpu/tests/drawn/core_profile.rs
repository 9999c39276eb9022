//! A program of the compatibility profile, drawn by a driver of the core profile.

use chamfer::transforms::BuiltinNames;
use chamfer::{Options, Source, Stage, Target};
use chamfer_gpu::opengl::Program;

#[test]
fn fixed_function_state_reaches_the_picture() {
    let vertex = "#version 120
        void main() {
            gl_Position = gl_Vertex;
            gl_FrontColor = gl_FrontMaterial.diffuse;
            gl_TexCoord[1] = gl_ClipPlane[2];
        }";
    let geometry = "#version 150 compatibility
        layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;
        void main() {
            for (int i = 0; i < 3; i++) {
                gl_Position = gl_in[i].gl_Position;
                gl_FrontColor = gl_in[i].gl_FrontColor;
                gl_TexCoord[1] = gl_in[i].gl_TexCoord[1];
                EmitVertex();
            }
        }";
    let fragment = "#version 120
        void main() { gl_FragData[0] = gl_Color * gl_TexCoord[1] + gl_Fog.color; }";
    let names = [("gl_Vertex", "position"), ("gl_ClipPlane[2]", "plane"), ("gl_FragData[0]", "o")];
    let builtin_names = BuiltinNames::new(names).unwrap();
    let options =
        Options { target: Target::Glsl, core_profile: true, builtin_names, ..Options::default() };
    let [vertex, geometry, fragment] =
        [(Stage::Vertex, vertex), (Stage::Geometry, geometry), (Stage::Fragment, fragment)]
            .map(|(stage, text)| Source::new(stage, text));
    for stages in [&[vertex, fragment][..], &[vertex, geometry, fragment]] {
        let mut program = Program::translate(&options, stages);
        program.uniform("gl_FrontMaterial.diffuse", &[0.5, 3.0, -1.0, 1.0]);
        program.uniform("plane", &[0.5; 4]).uniform("gl_Fog.color", &[0.25; 4]);
        assert_eq!(program.color(), [0.5, 0.75, 0.25, 0.75]);
    }
}

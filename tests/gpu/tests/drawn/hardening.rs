//! What the language leaves undefined has one safe result under WebGL.

use chamfer::dialect::Spec;
use chamfer_gpu::Image;
use chamfer_gpu::opengl::{Draw, POINTS};

use crate::{fragment_program, opengl_targets, program};

const HEAD: &str = "#version 300 es\nprecision highp float;\n";

#[test]
fn an_index_is_clamped_to_its_array_vector_or_matrix() {
    let fragment = format!(
        "{HEAD}uniform int i; uniform float before, values[3], after; out vec4 color;
        void main() {{
            vec3 vector = vec3(values[0], values[1], values[2]) * 10.0;
            mat2 matrix = mat2(5, 6, 7, 8);
            float local[3] = float[](0.0, 0.0, 0.0);
            local[i] = 1.0 + before * after;
            color = vec4(values[i], vector[i], matrix[i][i], local[0] - local[2]);
        }}"
    );
    for options in opengl_targets(Some(Spec::WebGl2)) {
        let mut program = fragment_program(&options, &fragment);
        program.uniform("values", &[1.0, 2.0, 3.0]).uniform("after", &[99.0]);
        let first = [1.0, 10.0, 5.0, 1.0];
        let last = [3.0, 30.0, 8.0, -1.0];
        for (index, color) in [
            (i32::MIN, first),
            (-1, first),
            (1, [2.0, 20.0, 8.0, 0.0]),
            (3, last),
            (i32::MAX, last),
        ] {
            assert_eq!(program.uniform("i", &[index.into()]).color(), color, "at index {index}");
        }
    }
}

/// The second time round, a driver would find the first round's values still there.
#[test]
fn a_local_without_an_initializer_is_zero_each_time() {
    let fragment = "precision highp float; uniform float dirt; struct Pair { vec2 a; float b[2]; };
        void main() {
            vec4 sum = vec4(1.0);
            for (int round = 0; round < 2; round++) {
                float scalar; Pair pair; mat2 matrices[2];
                sum += vec4(scalar, pair.a.y, pair.b[1], matrices[1][1].x);
                scalar = pair.a.y = pair.b[1] = matrices[1][1].x = dirt;
            }
            gl_FragColor = sum;
        }";
    for options in opengl_targets(Some(Spec::WebGl1)) {
        assert_eq!(fragment_program(&options, fragment).uniform("dirt", &[5.0]).color(), [1.0; 4]);
    }
}

#[test]
fn outputs_that_are_not_written_are_zero() {
    let vertex = format!(
        "{HEAD}in vec4 position; uniform bool writes; flat out vec4 passed;
        void main() {{ gl_Position = position; if (writes) passed = vec4(3); }}"
    );
    let fragment = format!(
        "{HEAD}uniform bool writes; flat in vec4 passed;
        layout(location = 0) out vec4 first; layout(location = 1) out vec4 others[2];
        void main() {{ first = passed; if (writes) others[0] = vec4(4); }}"
    );
    for options in opengl_targets(Some(Spec::WebGl2)) {
        let mut program = program(&options, &vertex, &fragment);
        for (writes, expected) in [(1.0, [3.0, 4.0, 0.0]), (0.0, [0.0; 3])] {
            let images =
                program.uniform("writes", &[writes]).draw(Draw { targets: 3, ..Draw::default() });
            assert_eq!(
                Vec::from_iter(images.iter().map(Image::color)),
                expected.map(|value| [value; 4])
            );
        }
    }
}

#[test]
fn a_position_that_is_partly_written_starts_at_zero() {
    let vertex = "uniform bool moves; void main() { gl_PointSize = 2.0; gl_Position.w = 1.0; \
        if (moves) gl_Position.xy = vec2(0.5); }";
    for options in opengl_targets(Some(Spec::WebGl1)) {
        let program = program(&options, vertex, "void main() { gl_FragColor = vec4(1); }");
        let image = &program.draw(Draw { mode: POINTS, vertices: 1, ..Draw::default() })[0];
        assert_eq!(
            [image.at(1, 1), image.at(2, 2), image.at(3, 3)],
            [[1.0; 4], [1.0; 4], Image::BACKGROUND]
        );
    }
}

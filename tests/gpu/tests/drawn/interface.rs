//! Reflection and linking, against the driver's.

use chamfer::dialect::{Spec, Stage};
use chamfer::interface::Reflection;
use chamfer::{Options, Source, Target, Translator};
use chamfer_gpu::opengl::{Draw, Driver, Placement, Program};

use crate::{fragment_program, opengl_targets, program};

#[track_caller]
fn blocks_agree(program: &Program, members: usize) {
    let blocks = &program.reflection.uniform_blocks;
    assert_eq!(blocks.iter().map(|block| block.members.len()).sum::<usize>(), members);
    for block in blocks {
        assert_eq!(block.size, program.block_size(&block.output_name), "{}", block.name);
        for it in &block.members {
            let array_stride = it.array_stride;
            let matrix_stride = it.matrix_stride;
            let row_major = it.row_major;
            let ours =
                Placement { offset: it.offset.unwrap(), array_stride, matrix_stride, row_major };
            assert_eq!(ours, program.placement(&it.output_name), "{}", it.name);
        }
    }
}

#[test]
fn std140_offsets_are_the_drivers() {
    let fragment = "#version 300 es
        precision highp float;
        struct Inner { bool flag; mat2x3 shape; };
        struct Outer { vec3 a; float b; Inner inner[2]; ivec2 tail; };
        layout(std140) uniform Named {
            float first; vec3 triple; bool flag; float floats[3]; mat2 small;
            layout(row_major) mat2x4 wide[2];
            Outer outer; uint last;
        } named;
        layout(std140, row_major) uniform Bare {
            vec2 pair; Inner by_rows; layout(column_major) mat4x2 by_columns;
        };
        out vec4 color;
        void main() { color = vec4(named.first, pair, 1); }";
    for options in opengl_targets(Some(Spec::WebGl2)) {
        blocks_agree(&fragment_program(&options, fragment), 18);
    }
}

#[test]
fn doubles_and_explicit_offsets_are_the_drivers() {
    let fragment = "#version 450
        layout(std140) uniform Wide {
            float a; dvec3 b; double c[2]; dmat3 d; layout(offset = 256) vec2 e;
            layout(align = 64) float f; vec3 g[2][2];
        };
        out vec4 color;
        void main() { color = vec4(a); }";
    blocks_agree(
        &fragment_program(&Options { target: Target::Glsl, ..Options::default() }, fragment),
        8,
    );
}

#[test]
fn a_host_reaches_every_input_by_its_reflected_name() {
    let vertex = "#version 300 es
        in vec4 position; in float level; flat out float passed;
        void main() { passed = level; gl_Position = position; }";
    let fragment = "#version 300 es
        precision highp float;
        struct Layer { sampler2D image; vec2 weights[2]; };
        uniform Layer layers[2];
        uniform Scene { float unused; float bias; } scene;
        flat in float passed; out vec4 color;
        void main() {
            color = vec4(texture(layers[1].image, vec2(0.75)).g, layers[1].weights[1].y, scene.bias,
                passed);
        }";
    for options in opengl_targets(Some(Spec::WebGl2)) {
        let mut program = program(&options, vertex, fragment);
        let block = &program.reflection.uniform_blocks[0];
        let mut contents = vec![0; block.size as usize];
        contents[block.members[1].offset.unwrap() as usize..][..4]
            .copy_from_slice(&7f32.to_ne_bytes());
        program.block("Scene", &contents).attribute("level", &[[8.0], [9.0]], 1);
        program
            .texture("layers[1].image", [2, 1, 1], &[[0.0; 4], [5.0; 4]])
            .uniform("layers[1].weights[1]", &[0.0, 6.0]);
        assert_eq!(
            program.draw(Draw { instances: 2, ..Draw::default() })[0].color(),
            [5.0, 6.0, 7.0, 9.0]
        );
    }
}

/// Browsers compile one stage at a time. The names here are words in later versions, and the
/// structs come in two orders.
#[test]
fn stages_that_are_translated_apart_link() {
    let vertex = "struct Other { float x; }; struct Light { vec2 smooth; }; uniform Other other;
        uniform Light light;
        uniform struct { float uint; } nameless;
        attribute vec4 position; invariant varying vec2 centroid; varying float unread;
        void main() { centroid = light.smooth + other.x + nameless.uint; gl_Position = position; }";
    let fragment = "precision highp float; struct Light { vec2 smooth; }; uniform Light light;
        uniform struct { float uint; } nameless; invariant varying vec2 centroid;
        void main() { gl_FragColor = vec4(floor(centroid + 0.5), light.smooth * nameless.uint); }";
    for spec in [Spec::WebGl1, Spec::Gles] {
        for (target, number) in
            [(Target::Essl, 100), (Target::Essl, 300), (Target::Glsl, 120), (Target::Glsl, 450)]
        {
            let options = Options {
                spec: Some(spec),
                target,
                target_version: Some(number),
                ..Options::default()
            };
            let [first, second] =
                [Source::new(Stage::Vertex, vertex), Source::new(Stage::Fragment, fragment)].map(
                    |source| {
                        Translator::new(options.clone()).unwrap().translate(&[source]).unwrap()
                    },
                );
            let stages = [&first, &second]
                .map(|it| Source::new(it.outputs[0].stage, it.outputs[0].code.as_str().unwrap()));
            let reflection = Reflection::clone(&first.reflection);
            let mut program = Program::link(Driver::of(target), &stages, reflection);
            program.uniform("light.smooth", &[1.0, 2.0]).uniform("nameless.uint", &[3.0]);
            assert_eq!(program.color(), [4.0, 5.0, 3.0, 6.0], "as {target:?} {number}");
        }
    }
}

//! What just misses a proof keeps its clamp or its zero, with and without `-O`.

use chamfer::Options;
use chamfer::dialect::Spec;

use crate::{fragment_program, opengl_targets};

fn all_options() -> impl Iterator<Item = Options> {
    let both = |options: Options| [Options { optimize: true, ..options.clone() }, options];
    opengl_targets(Some(Spec::WebGl2)).into_iter().flat_map(both)
}

#[test]
fn an_index_that_goes_out_of_range_is_still_clamped() {
    let fragment = "#version 300 es\nprecision highp float; uniform float before, values[3], after;
        uniform int n; out vec4 color;
        float at(int i) { return values[i]; }
        void main() {
            color = vec4(0.0, 0.0, 0.0, before * after);
            for (int i = 0; i < 3; i++) color.x += values[i];
            for (int i = -1; i <= 3; i++) color.y += values[i];
            if (n < 3) color.z = values[n];
            color.w += at(7);
        }";
    for options in all_options() {
        let mut program = fragment_program(&options, fragment);
        program
            .uniform("values", &[1.0, 10.0, 100.0])
            .uniform("after", &[99.0])
            .uniform("n", &[-5.0]);
        assert_eq!(program.color(), [111.0, 212.0, 1.0, 100.0]);
    }
}

/// The second time round, a driver would find the first round's values still there.
#[test]
fn what_is_written_on_some_paths_is_still_zero_on_the_others() {
    let fragment = "#version 300 es\nprecision highp float; uniform float dirt; uniform int rounds;
        out vec4 color;
        struct Pair { float a, b; };
        void give(out float x, bool gives) { if (gives) x = dirt; }
        void main() {
            for (int round = 0; round < rounds; round++) {
                float some, given = dirt; vec2 part; Pair pair;
                part.x = pair.a = dirt;
                if (round == 0) some = part.y = pair.b = dirt;
                give(given, round == 0);
                color += vec4(some, part.y, pair.b, given);
            }
        }";
    for options in all_options() {
        assert_eq!(
            fragment_program(&options, fragment)
                .uniform("dirt", &[5.0])
                .uniform("rounds", &[2.0])
                .color(),
            [5.0; 4]
        );
    }
}

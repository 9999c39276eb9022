//! Each target gives the picture that OpenGL draws of the source.

use chamfer::interface::Slot;
use chamfer::pipeline::{Bindings, ChosenBinding};
use chamfer::{Api, Options, Source, Stage, Target};
use chamfer_gpu::{Orientation, Reference};

const ESSL: &str = "#version 320 es\nprecision highp float; precision highp int;";
const VERTEX: &str =
    "in vec3 corner; out vec3 p; void main() { p = corner; gl_Position = vec4(corner, 1); }";

fn opengl() -> Options {
    Options { api: Some(Api::OpenGl), ..Options::default() }
}

/// A target, how the host draws it, and whether it is hardened.
type Way = (Target, Orientation, bool);

const ON_VULKAN: &[Way] = &[
    (Target::Spirv, Orientation::Flipped, false),
    (Target::Hlsl, Orientation::Default, false),
    (Target::Hlsl, Orientation::Upright, true),
];

const ELSEWHERE: &[Way] = &[
    (Target::Wgsl, Orientation::Default, false),
    (Target::Wgsl, Orientation::Flipped, false),
    (Target::Wgsl, Orientation::Upright, true),
    (Target::Msl, Orientation::Default, false),
    (Target::Msl, Orientation::Upright, true),
];

#[track_caller]
fn same_in(ways: &[Way], options: &Options, prelude: &str, vertex: &str, fragment: &str) {
    let [vertex, fragment] = [vertex, fragment].map(|text| format!("{prelude}\n{text}"));
    let sources = [Source::new(Stage::Vertex, &vertex), Source::new(Stage::Fragment, &fragment)];
    let reference = Reference::draw(options, &sources);
    assert!(!reference.drawn.is_empty(), "nothing is drawn");
    for &(target, orientation, harden) in ways {
        let options = Options { target, harden, ..options.clone() };
        let compared = reference.compare(&options, &sources, orientation);
        compared.unwrap_or_else(|fault| panic!("{target:?}, {orientation:?}: {fault}"));
    }
}

#[track_caller]
fn same_program(prelude: &str, vertex: &str, fragment: &str) {
    same_in(&[ON_VULKAN, ELSEWHERE].concat(), &opengl(), prelude, vertex, fragment);
}

/// `color` is an expression of `declarations` and of the point `p`.
#[track_caller]
fn same_color(prelude: &str, declarations: &str, color: &str) {
    let fragment = format!(
        "{declarations}\nin vec3 p; out vec4 color; void main() {{ color = vec4({color}); }}"
    );
    same_program(prelude, VERTEX, &fragment);
}

macro_rules! lookups {
    ($($name:ident $ty:literal: $color:literal)*) => {$(
        #[test]
        fn $name() {
            same_color(ESSL, concat!("uniform highp ", $ty, " t;"), $color);
        }
    )*};
}

lookups! {
    texture_2d "sampler2D":
        "texture(t, p.xy) + textureProj(t, vec3(p.xy, 2)) \
         + textureLodOffset(t, p.yz, 0.5, ivec2(1, -1))"
    texture_gradients "sampler2D":
        "textureGrad(t, p.xy, vec2(0.5, 0), vec2(0, 0.3)) + texture(t, p.xy * 0.01, 1.0)"
    texture_fetch "sampler2D":
        "texelFetch(t, ivec2(p.x > 0.0, p.y > 0.0), 1) \
         * vec4(textureSize(t, 0), textureSize(t, 1))"
    texture_gather "sampler2D":
        "textureGather(t, p.xy, 2) + textureGatherOffset(t, p.yz, ivec2(1, 0))"
    texture_3d "sampler3D": "textureLod(t, p, 0.5) + texelFetch(t, ivec3(1, 2, 3), 0)"
    texture_array "sampler2DArray":
        "textureLod(t, p * vec3(1, 1, 5), 0.0) * float(textureSize(t, 1).z)"
    texture_cube "samplerCube": "textureLod(t, p, 0.0)"
    texture_cube_array "samplerCubeArray": "textureLod(t, vec4(p, p.x + 0.5), 1.0)"
    texture_signed "isampler2D": "texelFetch(t, ivec2(2.0 + 1.9 * p.xy), 0)"
    texture_unsigned "usampler2DArray": "texelFetch(t, ivec3(2.0 + 1.9 * p), 0)"
    shadow_2d "sampler2DShadow":
        "texture(t, vec3(p.xy, 0.5)), textureProj(t, vec4(p.yz, 0.7, 2)), textureSize(t, 0)"
    shadow_array "sampler2DArrayShadow": "texture(t, vec4(p.xy, 2, abs(p.z)))"
    shadow_cube "samplerCubeShadow": "texture(t, vec4(p, 0.5))"
}

#[test]
fn a_compound_assignment_reads_its_target_last() {
    let function = "vec2 f(float a, vec2 v) { a += (a = 2.0); v.y *= ++v.y; return vec2(a, v.y); }";
    same_color(ESSL, function, "f(p.x, p.yz), 0, 1");
}

#[test]
fn a_corner_of_a_matrix_is_taken_where_it_stands() {
    let color = "mat3(m) * p + mat2x3(m) * p.xy, (mat3x2(m) * p).y + (mat2x4(m * m) * p.xy).w";
    same_color(ESSL, "uniform mat4 m;", color);
}

#[test]
fn a_loop_steps_a_matrix() {
    let function = "vec2 f(mat2 m) {
        for (int i = 0; i < 3; m += m, i++) { if (i == 1) continue; m[0].y += 1.0; }
        return m[0];
    }";
    same_color(ESSL, function, "f(mat2(p, 1)), 0, 1");
}

#[test]
fn y_runs_up_the_picture() {
    same_color(
        ESSL,
        "",
        "gl_FragCoord.xy, normalize(cross(dFdx(p), dFdy(p))).z, dFdy(gl_FragCoord.y)",
    );
    same_color(
        "#version 330",
        "layout(pixel_center_integer) in vec4 gl_FragCoord;",
        "gl_FragCoord.xy, 0, 1",
    );
}

#[test]
fn a_zero_vector_may_be_part_of_a_constant() {
    same_color(ESSL, "const vec2 none = vec2(0);", "mat4(none, vec2(1), p, p, p, p)[0] + p.x");
}

#[test]
fn texture_rectangle() {
    let color = "texture(t, 2.0 + 1.4 * p.xy) + texelFetch(t, textureSize(t) - ivec2(1, 2))";
    same_color("#version 330", "uniform sampler2DRect t;", color);
}

#[test]
fn samplers_in_structs_arrays_and_parameters() {
    let declarations =
        "struct Layer { sampler2D maps[2]; float weight; }; uniform Layer layers[2]; uniform int n;
        uniform sampler2D grid[2][2];
        vec4 pick(sampler2D maps[2], vec2 at) { return textureLod(maps[n % 2], at, 0.0); }
        vec4 blend(Layer layer, vec2 at) { return pick(layer.maps, at) * layer.weight; }";
    let color = "blend(layers[1], p.xy) - blend(layers[n / 2], p.yz) + pick(grid[1], p.zx)";
    same_color("#version 450", declarations, color);
}

const AWKWARD: &str =
    "float first; mat2 small; float floats[3]; bool flag; vec3 triple; bvec2 flags; vec2 pairs[2];
    mat3x2 wide[2]; Inner inner[2]; int n;";
const INNER: &str = "struct Inner { bool on; mat2 m; float f[2]; };
    float weigh(Inner it) { return it.on ? it.m[1].x : it.f[1]; }";
const OF_AWKWARD: &str = "small * p.xy + wide[n / 2] * p + pairs[1] * floats[n % 3],
    flag ? first : triple.z + float(flags.y), weigh(inner[n % 2]) + small[n % 2][1]";

#[test]
fn blocks_with_awkward_members() {
    for order in ["column_major", "row_major"] {
        same_color(
            ESSL,
            &format!("{INNER} layout(std140, {order}) uniform Awkward {{ {AWKWARD} }};"),
            OF_AWKWARD,
        );
    }
}

#[test]
fn loose_uniforms_with_awkward_types() {
    let uniforms =
        String::from_iter(AWKWARD.split_inclusive(';').map(|member| format!("uniform {member}")));
    same_color(ESSL, &format!("{INNER} {uniforms}"), OF_AWKWARD);
}

#[test]
fn stages_share_uniforms_at_chosen_bindings() {
    let vertex =
        "uniform mat4 view; uniform float both; uniform sampler2D map; in vec3 corner; in mat2 turn;
        out vec2 p;
        void main() {
            p = turn * textureLod(map, corner.xy, 0.0).xy * both;
            gl_Position = view * vec4(corner, 1);
        }";
    let fragment = "uniform vec3 tint; uniform float both; layout(std140) uniform Parts { vec4 v; }
        parts[2];
        uniform sampler2D map; in vec2 p; out vec4 color;
        void main() {
            color = vec4(tint, both) * textureLod(map, p, 0.0) + parts[0].v - parts[1].v;
        }";
    let [map, sampler, uniforms] =
        [(1, 4), (3, 0), (0, 9)].map(|(group, binding)| Slot { group, binding });
    let chosen = [
        ("map".into(), ChosenBinding { slot: map, sampler: Some(sampler) }),
        (Bindings::DEFAULT_BLOCK.into(), ChosenBinding { slot: uniforms, sampler: None }),
    ];
    // The host for Vulkan has only one set.
    same_in(
        ELSEWHERE,
        &Options { bindings: Bindings { group: 2, chosen: chosen.into() }, ..opengl() },
        ESSL,
        vertex,
        fragment,
    );
}

#[test]
fn several_render_targets() {
    let fragment = "in vec3 p; layout(location = 0) out vec4 first;
        layout(location = 1) out vec4 later[2];
        layout(location = 3) out vec3 narrow;
        void main() {
            first = p.xyzx; later[0] = vec4(p, 0); later[1] = vec4(-p, 1); narrow = p.zyx;
        }";
    same_program(ESSL, VERTEX, fragment);
}

#[test]
fn opengls_conventions() {
    let color = "gl_FragCoord.xy / 32.0, gl_FragCoord.z * gl_DepthRange.diff, \
        gl_FrontFacing ? dFdy(p.z) : dFdx(p.z) + 2.0";
    same_color(ESSL, "", color);
}

#[test]
fn more_varyings_than_locations() {
    let varyings = |way| {
        format!(
            "{way} float many[20]; {way} mat3 basis; flat {way} ivec2 ids; flat {way} float last;"
        )
    };
    let vertex = format!(
        "{} in vec3 corner;
        void main() {{
            for (int i = 0; i < 20; i++) many[i] = corner[i % 3] * float(i);
            basis = outerProduct(corner, corner.yzx); ids = ivec2(gl_VertexID, -3); last = corner.x;
            gl_Position = vec4(corner, 1);
        }}",
        varyings("out")
    );
    let fragment = format!(
        "{} out vec4 color; \
         void main() {{ color = vec4(many[ids.x % 20], basis[2].y, last, ids.y); }}",
        varyings("in")
    );
    same_program(ESSL, &vertex, &fragment);
}

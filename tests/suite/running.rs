//! Drawing shaders and calling functions on the CPU, from Rust and from the command.

use chamfer::run::{Filter, Picture, Runner, Texture, Wrap};
use chamfer::{Api, Options, Source, Stage};

const HEAD: &str = "#version 450\nuniform sampler2D map; uniform float zero; out vec4 o;\n";

/// A shader of 4 by 4 pixels, whose `text` starts on line 3. That is the body of `main`, with the
/// pixel's numbers in `p`, unless it has one.
fn runner(text: &str) -> Runner {
    let body = format!("void main() {{ ivec2 p = ivec2(gl_FragCoord); {text} }}");
    let text = if text.contains("main(") { text } else { &body };
    let mut runner = Runner::new(&format!("{HEAD}{text}")).unwrap();
    runner.size = [4, 4];
    runner
}

fn reds(picture: &Picture) -> Vec<u8> {
    picture.pixels.iter().map(|pixel| pixel[0]).collect()
}

/// Each warning, with the text that it points at.
fn causes(text: &str, runner: &Runner) -> Vec<String> {
    let warnings = runner.draw().unwrap().warnings;
    let source = format!("void main() {{ ivec2 p = ivec2(gl_FragCoord); {text} }}");
    let line = if text.contains("main(") { text } else { &source };
    let cause =
        |(warning, location): (&chamfer::Diagnostic, Option<chamfer::diagnostic::Location>)| {
            let location = location.unwrap();
            let length = (warning.span().end - warning.span().start) as usize;
            let place =
                if location.line == 3 { &line[location.column - 1..][..length] } else { "head" };
            format!("{} at {place}", warning.message())
        };
    warnings.iter().map(cause).collect()
}

#[track_caller]
fn spoils(text: &str, cause: &str) {
    let mut runner = runner(text);
    runner.set_texture("map", checkerboard()).unwrap();
    assert_eq!(causes(text, &runner), [cause]);
}

/// 8 by 8 texels that are black and white in turn.
fn checkerboard() -> Texture {
    let texels: Vec<u8> = (0..64).flat_map(|it| [(it + it / 8) % 2 * 255; 4]).collect();
    Texture::new(8, 8, &texels).unwrap()
}

#[test]
fn rows_start_where_the_api_says() {
    let draw = |api, declaration: &str| {
        let text = format!(
            "#version 450\n{declaration} layout(location = 0) out float o;
            void main() {{ o = (100.0 + 10.0 * gl_FragCoord.y + dFdy(gl_FragCoord.y)) / 255.0; }}"
        );
        let options = Options { api: Some(api), ..Options::default() };
        let mut runner =
            Runner::with_options(Source::new(Stage::Fragment, &text), options).unwrap();
        runner.size = [1, 3];
        let first = runner.inspect(&[]).unwrap().color.unwrap().unwrap();
        (reds(&runner.draw().unwrap()), (first[0] * 255.0).round())
    };
    assert_eq!(draw(Api::OpenGl, ""), (vec![126, 116, 106], 106.0));
    assert_eq!(draw(Api::Vulkan, ""), (vec![106, 116, 126], 106.0));
    let from_top = "layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;";
    assert_eq!(draw(Api::OpenGl, from_top), (vec![99, 109, 119], 99.0));
}

#[test]
fn inputs_have_defaults_and_can_be_set() {
    let mut runner = runner(
        "struct Light { vec2 at; int kind; }; uniform Light lights[2]; uniform vec3 iResolution;\
        uniform float given = 3.0; in vec2 uv; in float fade; void main() {}",
    );
    runner.size = [4, 2];
    runner.pixel = [3, 0];
    runner.set("lights[1].kind", &[7.0]).unwrap();
    runner.set("fade", &[0.5]).unwrap();
    assert_eq!(runner.call::<([f32; 2], i32)>("lights[1]").unwrap(), ([0.0; 2], 7));
    assert_eq!(runner.call::<[f32; 4]>("vec4(iResolution, given)").unwrap(), [4.0, 2.0, 1.0, 3.0]);
    assert_eq!(runner.call::<[f32; 3]>("vec3(uv, fade)").unwrap(), [0.875, 0.25, 0.5]);
    let mut refusal = |name, values: &[f64]| runner.set(name, values).unwrap_err().to_string();
    assert!(refusal("givne", &[1.0]).contains("did you mean `given`"));
    assert!(refusal("lights[1].kind", &[0.5]).contains("is no `int`"));
    assert!(refusal("uv", &[1.0]).contains("is no `vec2`"));
    assert!(runner.set_texture("given", checkerboard()).is_err());
}

#[test]
fn an_undefined_pixel_is_traced_to_its_cause() {
    spoils(
        "float unused = 1.0 / zero, root = sqrt(float(p.x - 1)); o = vec4(2.0 * root);",
        "4 pixels are undefined: the square root of a negative number at sqrt(float(p.x - 1))",
    );
    spoils(
        "o = vec4(1); o.g /= float(p.x + p.y); o = o.gbar;",
        "1 pixel is undefined: division by zero at o.g /= float(p.x + p.y)",
    );
    spoils(
        "float sum; if (p.y > 1) sum = 0.0; for (int i = 0; i < 3; i++) sum += 1.0; o = vec4(sum);",
        "8 pixels are undefined: a value that nothing has written at sum",
    );
    spoils("o.rgb = vec3(1);", "16 pixels are undefined: a value that nothing has written at head");
    spoils(
        "o = vec4(0); if (log(float(p.x)) > 1.0 && p.y >= 0) o.r = 1.0;",
        "4 pixels are undefined: the logarithm of a number that is not positive at log(float(p.x))",
    );
    spoils(
        "o = vec4(1); if (1 / p.x > 5) discard;",
        "4 pixels are undefined: division by zero at 1 / p.x",
    );
    spoils(
        "vec3 v = vec3(0); v[p.x] = 1.0; o = v.xyzz;",
        "4 pixels are undefined: an index out of range at v[p.x]",
    );
    spoils(
        "float f(float x) { if (x > 1.0) return x; } void main() { o = vec4(f(gl_FragCoord.x)); }",
        "4 pixels are undefined: a function that ends without `return` at f(gl_FragCoord.x)",
    );
    spoils(
        "o = vec4(0); if (p.x > 0) o.r = dFdx(gl_FragCoord.x);",
        "4 pixels are undefined: a derivative that a neighbouring pixel does not reach \
        at dFdx(gl_FragCoord.x)",
    );
    spoils(
        "o = p.x > 0 ? texture(map, vec2(p)) : vec4(0);",
        "4 pixels are undefined: the level of a lookup that a neighbouring pixel does not reach \
        at texture(map, vec2(p))",
    );
    spoils(
        "o = texelFetch(map, 3 * p, 0);",
        "7 pixels are undefined: a texel outside the texture at texelFetch(map, 3 * p, 0)",
    );
    spoils(
        "float huge = exp(1e3 + zero); o = vec4(huge - huge);",
        "16 pixels are undefined: a colour that is NaN at head",
    );
}

#[test]
fn undefined_pixels_are_marked_unless_the_run_is_lenient() {
    let mut runner = runner(
        "float unset; vec2 v = vec2(0.2, 0.4); if (p.x == 3) discard;\
        o = vec4(p.x == 0 ? pow(zero - 0.5, 2.0) : p.x == 1 ? v[p.x + 4] + unset : 0.0);",
    );
    runner.size = [4, 1];
    let picture = runner.draw().unwrap();
    assert_eq!(picture.pixels, [Picture::UNDEFINED, Picture::UNDEFINED, [0; 4], [0; 4]]);
    assert_eq!(picture.undefined_pixels, 2);
    assert!(picture.warnings.to_string().contains("no `--uniform` sets them: `zero`"));
    runner.is_lenient = true;
    let picture = runner.draw().unwrap();
    assert_eq!((reds(&picture), picture.warnings.is_empty()), (vec![64, 102, 0, 0], true));
}

#[test]
fn the_picture_does_not_depend_on_the_threads() {
    let mut runner =
        runner("o = vec4(sqrt(sin(float(p.x * p.y))) + fwidth(float(p.x * p.x)) / 99);");
    runner.size = [13, 11];
    let mut draw = |threads: usize| {
        runner.threads = threads.try_into().ok();
        let done = std::sync::Mutex::new(0);
        let picture = runner.draw_with_progress(&|more| *done.lock().unwrap() += more).unwrap();
        assert_eq!(done.into_inner().unwrap(), 13 * 11);
        (picture.pixels, picture.warnings.to_string())
    };
    assert_eq!(draw(1), draw(5));
}

#[test]
fn textures_are_filtered_and_wrapped() {
    let ramp = Texture::new(4, 2, &[0, 40, 80, 120, 10, 50, 90, 130].map(|it| [it; 4]).concat());
    let read = |filter, wrap, expression: &str| {
        let mut runner = runner("");
        let mut texture = ramp.clone().unwrap();
        (texture.filter, texture.wrap) = (filter, wrap);
        runner.set_texture("map", texture).unwrap();
        runner.call::<f32>(&format!("round(255.0 * {expression})")).unwrap()
    };
    let linear = |wrap, expression| read(Filter::Linear, wrap, expression);
    assert_eq!(read(Filter::Nearest, Wrap::Repeat, "texture(map, vec2(0.49, 0.1)).r"), 50.0);
    assert_eq!(linear(Wrap::Repeat, "texture(map, vec2(0.5, 0.5)).r"), 65.0);
    let beyond = "texture(map, vec2(1.375, 0.75)).r";
    assert_eq!(
        [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror].map(|it| linear(it, beyond)),
        [40.0, 120.0, 80.0]
    );
    let shifted = "textureProjOffset(map, vec3(0.25, 1.5, 2), ivec2(2, 0)).r";
    assert_eq!(linear(Wrap::Repeat, shifted), 80.0);
    assert_eq!(linear(Wrap::Repeat, "textureGather(map, vec2(0.5)).w"), 50.0);
    assert_eq!(linear(Wrap::Repeat, "textureGather(map, vec2(0.5)).y"), 80.0);
    let mipmapped = |expression| read(Filter::Mipmap, Wrap::Clamp, expression);
    assert_eq!(mipmapped("texelFetch(map, ivec2(1, 0), 1).r"), 105.0);
    assert_eq!(mipmapped("textureLod(map, vec2(0), 1.5).r"), 45.0);
    assert_eq!(mipmapped("texture(map, vec2(0), 1.0).r"), 10.0);
    assert_eq!(mipmapped("textureGrad(map, vec2(0), vec2(0.5, 0), vec2(0)).r"), 25.0);
    assert_eq!(mipmapped("textureSize(map, 1).x / 255.0"), 2.0);
}

#[test]
fn the_level_follows_from_the_neighbours() {
    let draw = |text| {
        let mut runner = runner(text);
        runner.set_texture("map", checkerboard()).unwrap();
        reds(&runner.draw().unwrap())
    };
    assert_eq!(draw("o = texture(map, gl_FragCoord.xy / 8.0);")[..4], [0, 255, 0, 255]);
    assert_eq!(draw("o = texture(map, (vec2(2 * p) + 0.5) / 8.0);"), [128; 16]);
    // The inner lookup is the same in all pixels only once its own level is known.
    let chain =
        "vec2 at = texture(map, vec2(3 * p + 0.5) / 8.0).rg; o = texture(map, at + 1.0 / 16.0);";
    assert!(draw(chain).iter().all(|&red| red > 240));
    let after_derivative = "o = texture(map, dFdx(gl_FragCoord.x) * (vec2(2 * p) + 0.5) / 8.0);";
    assert_eq!(draw(after_derivative), [128; 16]);
}

#[test]
fn a_watch_lists_the_values_of_one_pixel() {
    let mut runner = runner(
        "void grow(inout vec2 v) { v.y = v.x * dFdx(gl_FragCoord.x * 2.0); }
        void main() {
            vec2 v;
            v.x = floor(gl_FragCoord.x);
            grow(v);
            o = v.xyxy;
        }",
    );
    runner.pixel = [3, 1];
    let pixel = runner.inspect(&["v"]).unwrap();
    let listed =
        Vec::from_iter(pixel.assignments.iter().map(|it| format!("{} {}", it.place, it.value)));
    assert_eq!(
        listed,
        [
            "fragment:6 vec2(3.0, unwritten)",
            "fragment:7 vec2(3.0, undefined)",
            "fragment:3 vec2(3.0, 6.0)",
            "fragment:7 vec2(3.0, 6.0)"
        ]
    );
    assert_eq!(pixel.color.unwrap(), Some([3.0, 6.0, 3.0, 6.0]));
    assert!(runner.inspect(&["w"]).unwrap_err().to_string().contains("no variable `w`"));
    assert!(runner.inspect(&["zero"]).unwrap_err().to_string().contains("never changes"));
    runner.pixel = [4, 0];
    assert!(runner.inspect(&[]).unwrap_err().to_string().contains("has no pixel 4,0"));
}

#[test]
fn an_endless_loop_is_pointed_at() {
    let mut runner = runner(
        "o = vec4(0);
        for (int round = 0; round < 2; round++)
            while (p.x > 1)
                for (int i = 0; i < 3; i++) o += fwidth(o);",
    );
    runner.step_limit = 50_000;
    let error = runner.draw().unwrap_err().lines();
    assert!(
        error.starts_with(
            "fragment:5:13: error: this loop has not ended after 50000 steps, in pixel 2,0"
        ),
        "{error}"
    );
    runner.pixel = [3, 3];
    let pixel = runner.inspect(&["i"]).unwrap();
    assert!(pixel.color.unwrap_err().has_errors() && pixel.assignments.len() > 100);
}

#[test]
fn deep_nesting_is_an_error_and_no_overflow() {
    for (open, close) in [("(zero + ", ")"), ("vec2(zero, ", ").y"), ("dot(zero, ", ")")] {
        let mut text = String::from("float f0() { return zero; }");
        for level in 1..20 {
            let inner = format!("{}f{}(){}", open.repeat(100), level - 1, close.repeat(100));
            text += &format!("float f{level}() {{ return {inner}; }}");
        }
        let error =
            runner(&format!("{text} void main() {{ o = vec4(f19()); }}")).draw().unwrap_err();
        assert!(error.to_string().contains("nest too deeply"), "{error}");
    }
}

#[test]
fn a_call_needs_no_main_and_no_version() {
    let library = Runner::new(
        "\u{feff}#define TWICE(x) (2 * (x))\r
        struct Hit { float at; bool is_near; };
        uint hash(uint x) { return x * 747796405u >> 28; }
        Hit hit(float at) { return Hit(at, at < 1); }
        int counter = 5;
        float later(float);
        // no line end",
    )
    .unwrap();
    assert!(library.warnings().is_empty());
    assert_eq!(library.call::<u32>("hash(TWICE(1u))").unwrap(), 5);
    assert_eq!(library.call::<i32>("counter++; counter;").unwrap(), 6);
    assert_eq!(
        library.call::<[[f32; 2]; 2]>("mat2(1, 2, 3, 4)").unwrap(),
        [[1.0, 2.0], [3.0, 4.0]]
    );
    let (text, _) = library.call_to_text("Hit[](hit(0.5), hit(2))").unwrap();
    assert_eq!(text, "Hit[2](Hit(0.5, true), Hit(2.0, false))");
    let refusal = |expression| library.call::<f32>(expression).unwrap_err().lines();
    assert!(refusal("hit(1.0)").contains("the result is a `Hit`, not `f32`"));
    assert!(refusal("1.0 + hti(1.0)").starts_with("<call>:1:7: error"));
    assert!(refusal("later(1.0)").contains("`later` has no body"));
    assert!(refusal("float x").contains("has no value"));
    assert!(refusal("").contains("has no value"));
    assert!(refusal("float big[200000000]; float(big == big)").contains("too large"));
    assert!(library.draw().unwrap_err().to_string().contains("no `main`"));
}

#[cfg(feature = "cli")]
mod command {
    use crate::command::Folder;

    const COPY: &str = "#version 330
        uniform sampler2D map; uniform float gain; in vec2 uv; out vec4 o;
        void main() { o = gain * texture(map, uv); }";

    #[test]
    fn a_picture_comes_back_as_a_texture() {
        let folder = Folder::with(&[("copy.frag", COPY)]);
        folder.succeeds("run a.frag -o a.png --size 5x3");
        folder.succeeds("run copy.frag -o b.png --size 5x3 --texture map=a.png --uniform gain=1");
        let read = |name| std::fs::read(folder.path(name)).unwrap();
        assert_eq!(read("a.png"), read("b.png"));
        let corner = "run copy.frag --texture map=a.png --call texelFetch(map,ivec2(4,0),0)*255";
        assert_eq!(folder.succeeds(corner), "vec4(229.0, 43.0, 229.0, 43.0)\n");
        let black = folder.pipe("run copy.frag --pixel 0,0", "");
        assert!(black.stderr.contains("`map` has no picture"), "{}", black.stderr);
    }

    #[test]
    fn a_shadertoy_shader_runs_unchanged() {
        let text = "float width() { return iResolution.x; }
            void mainImage(out vec4 o, vec2 p) { float sum; sum += p.x / width(); o.r = sum; }";
        let folder = Folder::with(&[("toy.glsl", text)]);
        let run = "run toy.glsl --prelude shadertoy --size 4x2 --uniform iTime=1";
        let pixel = folder.succeeds(&format!("{run} --pixel 1,1"));
        assert_eq!(pixel, "pixel 1,1: vec4(0.375, 0.0, 0.0, 1.0)\n");
        assert_eq!(folder.succeeds(&format!("{run} --call width()+iTime")), "5.0\n");
        folder.fails("run toy.glsl -o a.png", 1, "--prelude shadertoy");
    }

    #[test]
    fn a_failed_run_writes_nothing() {
        let endless = "void main() { for (;;) {} gl_FragColor = vec4(1); }";
        let folder = Folder::with(&[("copy.frag", COPY), ("endless.frag", endless)]);
        folder.fails("run endless.frag -o a.png --max-steps 5000", 1, "this loop has not ended");
        folder.fails("run a.vert -o a.png", 1, "a vertex shader draws no picture");
        folder.fails("run a.frag -o a.png --size 0x4", 2, "from 1 to 8192");
        folder.fails("run a.frag -o a.frag", 2, "would overwrite the input");
        folder.fails("run endless.frag -o no/a.png", 2, "cannot write no/a.png");
        folder.fails("run a.frag --watch at", 2, "--pixel");
        folder.fails("run a.frag", 2, "--output");
        folder.fails("run copy.frag -o a.png --texture map=a.frag", 2, "invalid PNG");
        folder.fails("run copy.frag -o a.png --uniform gian=1", 1, "did you mean `gain`");
        assert!(!folder.path("a.png").exists());
    }
}

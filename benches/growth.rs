//! How time and memory grow when a shader has ten times as much of one thing.
//!
//! `cargo bench --bench growth -- [SHAPE...]` prints both ratios for each target and set of
//! options.

use std::time::{Duration, Instant};

use chamfer::dialect::Api;
use chamfer::{Options, Source, Stage, Target, Translator};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Costs are summed over these, since tables grow by doubling.
const COUNTS: [usize; 3] = [200, 250, 320];
const ROUNDS: usize = 3;

/// A name, the code outside `main`, and the code in it. What stands between backquotes is repeated,
/// with its number for `@`, the next for `^`, and the count for `$`.
const SHAPES: &[(&str, &str, &str)] = &[
    ("functions", "`vec4 f@(vec4 a) { return a * @.5; }`", "`x += f@(x);`"),
    (
        "calls",
        "vec4 f0(vec4 a) { return a; } `vec4 f^(vec4 a) { return f@(a) * 1.5; }`",
        "x = f$(x);",
    ),
    ("setters", "`vec4 g@; void f@(inout vec4 a) { g@ += a; a += g@; }`", "`f@(x);`"),
    (
        "prototypes",
        "`vec4 f@(vec4 a);` vec4 g(vec4 a) { `a += f@(a);` return a; } \
         `vec4 f@(vec4 a) { return a * a; }`",
        "x = g(x);",
    ),
    ("callers", "vec4 f(vec4 a) { if (a.x > p.x) return a; return a * p; }", "`x += f(x);`"),
    ("returns", "", "`x += p; c = x; if (k == @) return;`"),
    ("statements", "", "`x = x * p + @.5;`"),
    ("ifs", "", "`if (x.x > @.5) x += p;`"),
    ("else-ifs", "", "`if (k == @) x += @.5; else ` x = p * p;"),
    ("loops", "", "`for (int i = 0; i < k; i++) x[i] += p.x;`"),
    ("locals", "", "`vec4 v@; if (k > @) v@ = x; x += v@;`"),
    ("scopes", "", "`{ vec4 c = x, p = c; x += p * c; }`"),
    ("arrays", "", "`float v@[5]; v@[k] = x.x; x += v@[1];`"),
    ("globals", "`vec4 g@;`", "`g@ += x; x += g@;`"),
    ("constants", "`const float k@ = @.5;`", "mediump float m = p.x; `x += k@ * 2.0 * m;`"),
    ("macros", "`\n#define M@(a) (a + @.5)\n`", "`x = M@(x);`"),
    ("uniforms", "`uniform float u@;`", "`x += u@;`"),
    ("members", "layout(std140) uniform B { `float m@;` };", "`x += m@;`"),
    ("fields", "struct S { `float m@;` };", "S s; `s.m@ = x.x; x += s.m@;`"),
    ("structs", "`struct S@ { float m; };`", "`x += S@(x.x).m;`"),
    ("cases", "", "switch (k) { `case @: x += @.5; break;` }"),
    ("overloads", "`struct S@ { float m; }; float f(S@ s) { return s.m; }`", "`x += f(S@(x.x));`"),
    ("table", "const float t[] = float[](`@.5, ` 0.0);", "`x += t[k + @];`"),
    ("sum", "", "x = p` + x * p`;"),
    ("commas", "", "`x += p, ` x += p;"),
    (
        "samplers",
        "`uniform sampler2D t@;` vec4 f(sampler2D t) { return texture(t, p.xy); }",
        "`x += f(t@);`",
    ),
    ("blocks", "`layout(std140) uniform B@ { float m@; };`", "`x += m@;`"),
    ("lookups", "uniform sampler2D t;", "`x += texture(t, x.xy);`"),
];

fn main() {
    let wanted =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let mut variants = Vec::new();
    for &target in Target::ALL {
        let options = Options { target, api: Some(Api::OpenGl), ..Options::default() };
        variants.push((target.name().to_owned(), options.clone()));
        variants.push((format!("{} -O", target.name()), Options { optimize: true, ..options }));
    }
    variants.push(("--harden".to_owned(), Options { harden: true, ..Options::default() }));
    println!(
        "{:10}{}",
        "",
        String::from_iter(variants.iter().map(|(name, _)| format!("{name:>11}")))
    );
    for &(name, globals, body) in
        SHAPES.iter().filter(|shape| wanted.is_empty() || wanted.iter().any(|it| it == shape.0))
    {
        let sources =
            [1, 10].map(|factor| COUNTS.map(|count| shader(globals, body, factor * count)));
        let cell = |(_, options): &(String, Options)| match sources
            .each_ref()
            .map(|sources| total(options, sources))
        {
            [Some(small), Some(large)] => {
                format!(
                    "{:6.1}/{:4.1}",
                    large.0.div_duration_f64(small.0),
                    large.1 as f64 / small.1 as f64
                )
            }
            _ => format!("{:>11}", "refused"),
        };
        println!("{name:10}{}", String::from_iter(variants.iter().map(cell)));
    }
}

fn shader(globals: &str, body: &str, count: usize) -> String {
    let text = format!(
        "#version 310 es\nprecision highp float; in vec4 p; out vec4 c; uniform int k;\n{globals}\n\
         void main() {{ vec4 x = p; {body} c = x; }}"
    );
    let text = text.replace('$', &count.to_string());
    let numbered = |part: &str, at: usize| {
        part.replace('@', &at.to_string()).replace('^', &(at + 1).to_string())
    };
    let repeated = |(position, part): (usize, &str)| match position % 2 {
        0 => part.to_owned(),
        _ => (0..count).map(|at| numbered(part, at)).collect(),
    };
    text.split('`').enumerate().map(repeated).collect()
}

fn total(options: &Options, sources: &[String]) -> Option<(Duration, usize)> {
    sources.iter().try_fold((Duration::ZERO, 0), |sum, source| {
        cost(options, source).map(|it| (sum.0 + it.0, sum.1 + it.1))
    })
}

/// The best time of a translator that has seen the shader before, and the peak of the heap of one
/// that has not.
fn cost(options: &Options, source: &str) -> Option<(Duration, usize)> {
    let mut translator = Translator::new(options.clone()).ok()?;
    let mut time = || {
        let start = Instant::now();
        translator.translate(&[Source::new(Stage::Fragment, source)]).ok().map(|_| start.elapsed())
    };
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    time()?;
    let memory = HEAP.peak_usage() - before;
    Some(((0..ROUNDS).filter_map(|_| time()).min()?, memory))
}

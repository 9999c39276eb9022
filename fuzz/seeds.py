"""Writes a target's first inputs, from the project's shaders and the texts in its tests and manual.

usage: seeds.py TARGET FOLDER [CASES.jsonl...]
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTS = sorted(ROOT.glob("tests/**/*.rs"))
TARGETS = ["essl", "glsl", "spirv", "wgsl", "hlsl", "msl"]
FLAGS = [
    "",
    "",
    "optimize",
    "harden",
    "webgl1 extensions",
    "webgl2 extensions",
    "optimize minify",
    "passes-1",
    "passes-2",
    "comments source-lines",
    "330",
]
STAGES = {
    "vert": "vertex",
    "tesc": "tess-control",
    "tese": "tess-eval",
    "geom": "geometry",
    "task": "task",
    "mesh": "mesh",
    "frag": "fragment",
    "comp": "compute",
}
HEADERS = [
    "",
    "#version 300 es\n",
    "#version 310 es\n",
    "#version 450\n",
    "#version 460 compatibility\n",
]
STRING = re.compile(r'''//[^\n]*|'\\?.'|r#"(.*?)"#|"((?:[^"\\]|\\.)*)"''', re.DOTALL)
RULED = """#version 310 es
precision highp float; uniform sampler2D s; uniform float u; float x, a[4]; int i; bool b, c; vec3 v; out vec4 o;
float f() { return x++; }
void main() {
    for (int j = 0; j < 4; j++) if (b && f() > u || !c) v.x = x = pow(f(), 2.0) + -a[i++] * 0.0; else v += v * sin(u);
    while (i < 4) a[i++] += b ? sqrt(x) : cos(u);
    o = texture(s, v.xy);
}"""

# A suffix and a text for each file.
Files = list[tuple[str, str]]


def strings(path: Path) -> list[str]:
    def unescape(text: str) -> str:
        return (
            re.sub(r"\\\n\s*", "", text)
            .replace("\\n", "\n")
            .replace('\\"', '"')
            .replace("\\\\", "\\")
        )

    return [
        raw or unescape(plain) for raw, plain in STRING.findall(path.read_text()) if raw or plain
    ]


def texts_with(pattern: str) -> list[str]:
    blocks = [
        it
        for page in sorted(ROOT.glob("docs/**/*.md"))
        for it in re.findall(r"(?s)```\w+\n(.*?)```", page.read_text())
    ]
    return [
        text
        for text in blocks + [it for path in TESTS for it in strings(path)]
        if re.search(pattern, text)
    ]


def shaders_in(path: Path) -> Iterator[str]:
    """A test's text is a shader, or a piece that follows a prelude: at global scope or in `main`."""
    preludes = [""]
    for text in strings(path):
        if "main(" not in text and ("#version" in text or "uniform " in text):
            preludes.append(text)
        if ";" not in text:
            continue
        text = text.removeprefix(">")
        for prelude in (
            [""] if "#version" in text else dict.fromkeys(["", *preludes[1:3], *preludes[-2:]])
        ):
            for header in [""] if "#version" in prelude + text else HEADERS:
                start = header + prelude + "\n" if prelude else header
                yield start + text if "main(" in text else f"{start}{text}\nvoid main() {{}}"
                if "main(" not in text:
                    yield f"{start}void main() {{ {text} }}"


def stages_for(text: str) -> list[str]:
    signs = {
        "local_size|shared ": "comp",
        "EmitVertex|max_vertices": "geom",
        "vertices ?=": "tesc",
        "gl_Tess": "tese",
    }
    return [stage for sign, stage in signs.items() if re.search(sign, text)] or ["vert", "frag"]


def glsl() -> Iterator[Files]:
    for path in sorted(ROOT.glob("shaders/examples/*/*")):
        vertex = path.with_suffix(".vert")
        first = [("vert", vertex.read_text())] if path.suffix == ".frag" and vertex.exists() else []
        yield from [[*first, (path.suffix[1:], path.read_text())]] * 12
    for path in map(Path, sys.argv[3:]):
        for case in map(json.loads, path.read_text().splitlines()):
            texts = {case["stage"]: case["source"]} if "source" in case else case
            files = [(suffix, texts[stage]) for suffix, stage in STAGES.items() if stage in texts]
            yield from [files] * 6
    for path in TESTS:
        for text in shaders_in(path):
            yield from ([(stage, text)] for stage in stages_for(text))
            if re.search(r"\b(out|varying|uniform) ", text) and random.random() < 0.2:
                yield [
                    ("vert", text),
                    ("frag", re.sub(r"\bout\b", "in", text).replace("gl_Position", "vec4 p")),
                ]
    yield [
        ("glsl", "#pragma once\n#if 1\nfloat x;\n#endif\n"),
        ("vert", '#include "a"\n#include <b>\nvoid main() {}'),
    ]


def editing() -> Iterator[Files]:
    """A shader with a library, a prelude, rules or a second shader of its stage."""
    shaders = [files[-1] for files in glsl()]
    libraries = [it for it in shaders if re.search(r"return \w", it[1])]
    rules = texts_with("=>")
    for suffix, text in random.sample(shaders, min(len(shaders), 40000)):
        library = random.choice(libraries)[1].replace("main(", "other(")
        start = text[: text.find("\n") + 1] if text.startswith("#version") else ""
        yield random.choice(
            [
                [("rules", random.choice(rules)), (suffix, text)],
                [("prelude", library), (suffix, text)],
                [(suffix, text), (suffix, library)],
                [(suffix, text), (suffix, text.replace("main(", "other("))],
                [(suffix, start + "void main() {}"), (suffix, text.replace("main(", "other("))],
                [(suffix, text)],
            ]
        )


def rules() -> Iterator[Files]:
    shaders = [text for text in shaders_in(ROOT / "tests/suite/rules.rs") if "uniform" in text]
    for text in texts_with("=>") + [
        path.read_text() for path in sorted(ROOT.glob("shaders/**/*.rules"))
    ]:
        yield from (
            [("frag", shader), ("rules", text)] for shader in [RULED, *random.sample(shaders, 20)]
        )


def profiles() -> Iterator[Files]:
    entries = (ROOT / "src/pipeline/profiles/drivers.profiles").read_text().split("\n\n")
    drivers = texts_with("Mesa|Adreno|NVIDIA|Mali|Acme")
    for text in texts_with("^format 1\n") + [f"format 1\n{entry}" for entry in entries]:
        for driver in random.sample(drivers, 4):
            yield [
                ("rules", "sin($x) => $x;"),
                ("vert", "void main() {}"),
                ("driver", driver),
                ("profiles", text),
            ]


def manifests() -> Iterator[Files]:
    options = re.findall(r"`--([a-z-]+)", (ROOT / "docs/translating/command.md").read_text())
    values = [
        "true",
        "1",
        '"a.rules"',
        '["a.profiles"]',
        '"a.limits"',
        '{ a = "1:2" }',
        '["1=2", 3.0]',
        '"310es"',
    ]
    others = [
        ("frag", ""),
        ("rules", "$x => $x;"),
        ("profiles", "format 1"),
        ("limits", "MaxNesting 4"),
    ]
    lines = [f"{option} = {value}" for option in options for value in values]
    for text in texts_with("^format = 1") + [
        f'format = 1\n[options]\ntarget = "essl"\n{line}\n' for line in lines
    ]:
        yield [*others, ("toml", text.replace("/", "-"))]


def main() -> None:
    random.seed(1)
    seeds = {
        "glsl": glsl,
        "passes": glsl,
        "editing": editing,
        "rules": rules,
        "profiles": profiles,
        "manifests": manifests,
    }[sys.argv[1]]
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True)
    for number, files in enumerate(seeds()):
        words = f"{random.choice(TARGETS)} {random.choice(FLAGS)}"
        if sys.argv[1] == "editing":
            words = f"{random.choice(['rewrite', 'rewrite', 'import', 'run', ''])} {words}"
        (folder / f"seed-{number}").write_text(
            words + "".join(f"\n@@{suffix}\n{text}" for suffix, text in files)
        )


if __name__ == "__main__":
    main()

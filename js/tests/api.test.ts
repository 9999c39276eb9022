// `translate`, `check` and `reflect`, in Node.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ChamferError, check, type Includer, type Options, reflect, translate } from 'chamfer';

const vertex = 'attribute vec4 at; varying vec2 uv; void main() { uv = at.xy; gl_Position = at; }';
const fragment = `precision mediump float;
uniform sampler2D map;
varying vec2 uv;
void main() { gl_FragColor = texture2D(map, uv); }`;

async function refusal(call: Promise<unknown>): Promise<ChamferError> {
  const error = await call.catch((thrown) => thrown);
  assert.ok(error instanceof ChamferError, `it gives ${error}`);
  return error;
}

async function essl(text: string, options: Options): Promise<string> {
  return (await translate({ vertex: text }, { ...options, target: 'essl' })).code.vertex;
}

test('a program gives the code of each stage, and one reflection', async () => {
  const { code, reflection, warnings } = await translate({ fragment, vertex }, { target: 'wgsl' });
  assert.match(code.vertex, /@vertex/);
  assert.match(code.fragment, /textureSample\(map, map_sampler, uv\)/);
  assert.deepEqual(reflection.samplers[0]?.stages, ['fragment']);
  assert.deepEqual(warnings, []);
});

test('stages that do not link are refused', async () => {
  const other = fragment.replaceAll('uv', 'st');
  const { message } = await refusal(translate({ vertex, fragment: other }, { target: 'wgsl' }));
  assert.match(message, /`st`/);
});

test('several texts of one stage are linked', async () => {
  const texts = [
    '#version 330\nvec4 place();\nvoid main() { gl_Position = place(); }',
    '#version 330\nvec4 place() { return vec4(7.0); }',
  ];
  assert.match((await translate({ vertex: texts }, { target: 'glsl' })).code.vertex, /7\.0/);
});

test('a refusal has every error, at its place in characters', async () => {
  const text = 'void main() {\r\n  /* é😀 */ gl_Position = sun;\r\n  gl_PointSize = moon;\r\n}';
  const { diagnostics, message } = await refusal(check({ vertex: { name: 'é.vert', text } }));
  assert.deepEqual(
    diagnostics.map(({ location }) => location),
    [
      { file: 'é.vert', line: 2, column: 26, length: 3 },
      { file: 'é.vert', line: 3, column: 18, length: 4 },
    ],
  );
  assert.match(message, /é\.vert:2:26.*é\.vert:3:18/s);
});

test('a byte order mark and half a surrogate pair in a comment make no difference', async () => {
  assert.equal(await essl(`\ufeff// \ud800\n${vertex}`, {}), await essl(vertex, {}));
});

test('only `check` has the lints', async () => {
  const sources = { vertex: 'void main() { gl_Position = vec4(float(1 / 2)); }' };
  assert.equal((await check(sources, { target: 'essl' })).warnings.length, 1);
  assert.deepEqual((await translate(sources, { target: 'essl' })).warnings, []);
});

test('`reflect` has bindings only for a target', async () => {
  const plain = await reflect({ fragment });
  const bound = await reflect({ fragment }, { target: 'wgsl', bind: { map: '2:5' } });
  assert.equal(plain.reflection.samplers[0]?.binding, null);
  assert.equal(bound.reflection.samplers[0]?.binding, 5);
});

test('options of each shape reach the translator', async () => {
  const text =
    'uniform vec2 by; void main() { gl_Position = vec4(A, B, by);\n#ifdef C\n!\n#endif\n}';
  const code = await essl(text, { define: { A: true, B: 4, C: false }, uniform: { by: [5, 6] } });
  assert.match(code, /vec2\(5\.0, 6\.0\).*vec4\(1, 4, /s);
  assert.match(await essl(text, { define: ['A=2', 'B=3'] }), /2, 3, by/);
});

test('several files of rules apply in order, and a mistake in one has its place', async () => {
  const text = 'uniform float u; void main() { gl_Position = vec4(sin(u)); }';
  assert.match(await essl(text, { rules: ['sin($x) => cos($x);', 'cos($x) => tan($x);'] }), /tan/);
  const rules = { name: 'my.rules', text: '\nsin($x) => $y;' };
  const [first] = (await refusal(essl(text, { rules }))).diagnostics;
  assert.deepEqual([first?.location?.file, first?.location?.line], ['my.rules', 2]);
});

test('`printAfter` gives what a pass has changed', async () => {
  const options = { target: 'wgsl', printAfter: 'depth-to-zero-one' } as const;
  const [change, ...others] = (await translate({ vertex }, options)).changes;
  assert.doesNotMatch(change?.before ?? '', /0\.5/);
  assert.match(change?.after ?? '', /0\.5/);
  assert.deepEqual(others, []);
  assert.deepEqual((await translate({ vertex }, { target: 'wgsl' })).changes, []);
});

test('wrong options are refused, and leave the next call alone', async () => {
  const before = await essl(vertex, {});
  assert.match((await refusal(essl(vertex, { minfy: true } as Options))).message, /`minify`/);
  assert.match((await refusal(essl(vertex, { enable: 'nothing' }))).message, /no pass `nothing`/);
  assert.match((await refusal(translate({ vertex }, { target: 'c' as 'msl' }))).message, /wgsl/);
  assert.equal(await essl(vertex, {}), before);
});

test('arguments of the wrong shape say what is wanted', async () => {
  const wrong = (sources: unknown, options: unknown, message: RegExp) =>
    assert.rejects(translate(sources as never, options as never), { name: 'TypeError', message });
  await wrong({ vertex }, undefined, /give a target/);
  await wrong(vertex, { target: 'wgsl' }, /by their stages/);
  await wrong({ vert: vertex }, { target: 'wgsl' }, /no stage `vert`/);
  await wrong({}, { target: 'wgsl' }, /at least one/);
  await wrong({ vertex: null }, { target: 'wgsl' }, /must be a string/);
  await wrong({ vertex }, { target: 'wgsl', include: 'shaders' }, /must be a function/);
});

const including = '#include "a"\n#include <b>\nvoid main() { gl_Position = vec4(A + B); }';
const library = new Map([
  ['a', '#include "b"\n#define A 1.0'],
  ['b', '#pragma once\nconst float B = 2.0;'],
]);

for (const isLate of [false, true]) {
  test(`an includer that answers ${isLate ? 'later' : 'at once'} is asked once for each`, async () => {
    const asked: string[] = [];
    const include: Includer = (name, { from, isQuoted }) => {
      asked.push(`${name} ${from} ${isQuoted}`);
      return isLate ? Promise.resolve(library.get(name)) : library.get(name);
    };
    assert.match(await essl(including, { include }), /vec4\(3\.0\)/);
    assert.deepEqual(asked.sort(), ['a vertex true', 'b a true', 'b vertex false']);
  });
}

test('a missing include is refused, and what an includer throws comes out', async () => {
  const { diagnostics } = await refusal(essl(including, { include: async () => undefined }));
  assert.equal(diagnostics[0]?.location?.line, 1);
  const include = () => assert.fail('offline');
  await assert.rejects(essl(including, { include }), { message: 'offline' });
});

test('calls that overlap keep their own options and includes', async () => {
  const text = '#include <a>\nvoid main() { gl_Position = vec4(A + B); }';
  const calls = [1, 2, 3].map((it) =>
    essl(text, { define: { B: 10 * it }, include: async () => `#define A ${it}` }),
  );
  const sums = (await Promise.all(calls)).map((code) => /vec4\((\d+)/.exec(code)?.[1]);
  assert.deepEqual(sums, ['11', '22', '33']);
});

// The two modules, each by itself.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { test } from 'node:test';
import type { Options, Sources } from 'chamfer';
import { Engine, type Request } from '../src/engine.ts';
import { encodeSources } from '../src/files.ts';
import { encodeOptions } from '../src/options.ts';
import { COMMAND } from './support/command.ts';
import { examples } from './support/records.ts';

const bytesOf = (name: string) => readFileSync(new URL(`../lib/${name}.wasm`, import.meta.url));
const lean = new Engine(new WebAssembly.Module(bytesOf('lean')));
const full = new Engine(new WebAssembly.Module(bytesOf('full')));

function request(sources: Sources, options: Options): Request {
  return {
    operation: 'translate',
    options: encodeOptions(options, false),
    sources: encodeSources(sources),
    findInclude: () => undefined,
  };
}

/** Whether the lean module takes these options. If so, it must agree with the full one. */
function leanTakes(options: Options): boolean {
  for (const target of ['essl', 'glsl', 'wgsl'] as const) {
    for (const example of examples()) {
      const asked = request(example.sources, { ...example.options, ...options, target });
      const reply = lean.run(asked);
      if (reply.diagnostics[0]?.code === 'lean') return false;
      assert.deepEqual(reply, full.run(asked), `${example.id} ${JSON.stringify(options)}`);
    }
  }
  return true;
}

test('the lean module has what the manual says', () => {
  const rules = 'pow($x, 2.0) => $x * $x;';
  const prelude = 'uniform float time;';
  for (const options of [{}, { minify: true }, { harden: true }, { rules }, { prelude }]) {
    assert.ok(leanTakes(options), JSON.stringify(options));
  }
});

test('with any pass on or off, the lean module agrees with the full one or gives way', () => {
  const lines = execFileSync(COMMAND, ['passes'], { encoding: 'utf8' }).trim().split('\n');
  const names = lines.map((line) => line.split(' ')[0] as string);
  const taken = names.filter((enable) => leanTakes({ enable }));
  assert.ok(taken.length > 50 && taken.length < names.length, `it takes ${taken.length}`);
  for (const disable of names) assert.ok(leanTakes({ disable }), disable);
});

test('the lean module gives way for the options that it lacks', () => {
  const lacked: Options[] = [
    { optimize: true },
    { verify: true },
    { checkMeaning: true },
    { driver: 'Qualcomm Adreno (TM) 540' },
    { vendorId: '0x10de' },
    { profiles: '' },
    { uniform: { tint: 1 } },
  ];
  for (const options of lacked) assert.ok(!leanTakes(options), JSON.stringify(options));
});

test('a panic is a fault with its message, and the next call gets a fresh instance', () => {
  const good = request({ vertex: 'void main() { gl_Position = vec4(0.0); }' }, { target: 'wgsl' });
  const before = lean.run(good);
  const broken = { ...good, sources: good.sources.with(1, 'no stage') };
  const message = /chamfer has failed: panicked at .*the host has checked the stages/s;
  assert.throws(() => lean.run(broken), { name: 'ChamferError', message });
  assert.deepEqual(lean.run(good), before);
});

test('the lean module is smaller than glslang and Tint together', () => {
  const { length } = execFileSync('gzip', ['-9'], { input: bytesOf('lean'), maxBuffer: 1 << 24 });
  assert.ok(length < 889_000, `it has ${length} bytes after gzip -9`);
});

test('the modules have no path of the machine that built them', () => {
  for (const name of ['lean', 'full']) assert.ok(!bytesOf(name).includes(`${homedir()}/`), name);
});

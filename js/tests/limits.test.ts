// Hostile shaders get a diagnostic, and a fault costs only its own call.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TARGETS } from './support/command.ts';
import { failuresOfDepth, nestings, outcome } from './support/hostile.ts';

const PLAIN = 'void main() { gl_Position = vec4(0.0); }';

test('code as deep as the limits allow translates, and deeper code is refused', async () => {
  assert.deepEqual(await failuresOfDepth(TARGETS), []);
});

test('huge sources, macros and includes reach their limits', async () => {
  const target = 'wgsl';
  assert.match(await outcome(' '.repeat(65 << 20) + PLAIN, { target }), /`MaxSourceBytes`/);
  const macros = Array.from({ length: 40 }, (_, it) => `#define M${it + 1} M${it} M${it}\n`);
  const doubling = `#define M0 ;\n${macros.join('')}void main() { M40 }`;
  assert.match(await outcome(doubling, { target }), /`MaxMacroTokens`/);
  const include = async (name: string) => `#include <${name}x>`;
  assert.match(await outcome('#include <x>', { target, include }), /`MaxIncludeDepth`/);
});

test('after a stack overflow, the next call with the same options works', async () => {
  const options = { target: 'essl', limit: { MaxNesting: 1_000_000 } } as const;
  for (const deep of nestings(100_000).slice(0, 3)) {
    assert.match(await outcome(deep, options), /^fault/);
    assert.equal(await outcome(PLAIN, options), 'translated');
  }
});

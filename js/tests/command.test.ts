// The package gives what the command gives.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Options } from 'chamfer';
import { assertSameAsCommand, TARGETS } from './support/command.ts';
import { examples } from './support/records.ts';

/** Those of the lean module come first, since it is not used once the full one has loaded. */
const VARIANTS: Options[] = [
  {},
  { optimize: true, minify: true },
  { harden: true, comments: true, g: true },
  { driver: 'Qualcomm Adreno (TM) 540', os: 'android', verify: true },
];

for (const variant of VARIANTS) {
  test(`each example in each target, with ${JSON.stringify(variant)}`, async () => {
    for (const target of TARGETS) {
      let accepted = 0;
      for (const example of examples()) {
        const options = { ...example.options, ...variant };
        accepted += Number(await assertSameAsCommand({ ...example, options }, target));
      }
      assert.ok(accepted > 0, target);
    }
  });
}

test('a refusal has the same diagnostics', async () => {
  const sources = { vertex: 'void main() { gl_Position = vec4(1) * 2 + sun; }' };
  assert.equal(await assertSameAsCommand({ id: 'wrong', sources, options: {} }, 'wgsl'), false);
});

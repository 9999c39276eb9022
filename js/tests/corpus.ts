// Checks a sample of other people's shaders, from files with a JSON record on each line.
//
//     node js/tests/corpus.ts bytes|draw COUNT MINIMUM FILE...
//
// With `bytes`, each result in each target must be the command's, and MINIMUM of them translations.
// With `draw`, WebGPU must draw what WebGL draws for MINIMUM programs.

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { openTestPage } from './support/browser.ts';
import { assertSameAsCommand, TARGETS } from './support/command.ts';
import { type Case, readRecords, sample } from './support/records.ts';

async function compareBytes(cases: readonly Case[]): Promise<number> {
  let accepted = 0;
  // The targets of the lean module come first, since it is not used once the full one has loaded.
  for (const target of TARGETS) {
    for (const test of cases) accepted += Number(await assertSameAsCommand(test, target));
  }
  const refused = cases.length * TARGETS.length - accepted;
  console.log(`${accepted} translations and ${refused} refusals are the command's`);
  return accepted;
}

async function timeOut(): Promise<never> {
  await setTimeout(120_000, undefined, { ref: false });
  throw new Error('it takes more than two minutes');
}

async function compareDrawings(cases: readonly Case[]): Promise<number> {
  let page = await openTestPage();
  const verdicts: string[] = [];
  for (const test of cases) {
    const verdict = await Promise.race([page.call('compareDrawing', test), timeOut()]).catch(
      async (error) => {
        // The device may be lost.
        await page.close();
        page = await openTestPage();
        return String(error);
      },
    );
    if (verdict !== 'same') console.log(`${test.id}: ${verdict}`);
    verdicts.push(verdict);
  }
  await page.close();
  const same = verdicts.filter((verdict) => verdict === 'same').length;
  const drawn = verdicts.filter((verdict) => !verdict.startsWith('skipped')).length;
  console.log(
    `${same} of ${drawn} programs draw the same, and ${cases.length - drawn} are skipped`,
  );
  return same;
}

const [task, count, minimum, ...paths] = process.argv.slice(2);
const cases = sample(readRecords(paths), Number(count));
const passed = await (task === 'draw' ? compareDrawings(cases) : compareBytes(cases));
assert.ok(passed >= Number(minimum), `${passed} is less than the minimum, ${minimum}`);

// Compares the package with the command.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ChamferError, type Options, type Stage, type Target, translate } from 'chamfer';
import { STAGES } from '../../src/tables.ts';
import { type Case, REPOSITORY } from './records.ts';

export const TARGETS: Target[] = ['essl', 'glsl', 'wgsl', 'spirv', 'hlsl', 'msl'];

const SUFFIXES: { [target in Target]?: string } = { spirv: 'spv', msl: 'metal' };

export const COMMAND = resolve(
  REPOSITORY,
  process.env.CARGO_TARGET_DIR ?? 'target',
  'debug/chamfer',
);

function words(options: Options): string[] {
  return Object.entries(options).flatMap(([key, value]) => {
    const name = key.length === 1 ? `-${key}` : `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
    return value === true ? [name] : [value ?? []].flat().flatMap((item) => [name, String(item)]);
  });
}

/** Both must give the same bytes, reflection and diagnostics. Returns whether they accept it. */
export async function assertSameAsCommand(test: Case, target: Target): Promise<boolean> {
  using folder = mkdtempDisposableSync(join(tmpdir(), 'chamfer-'));
  const options = { ...test.options, target };
  const files = Object.entries(test.sources).map(([stage, text]) => {
    const name = `a.${STAGES[stage as Stage][0]}`;
    writeFileSync(join(folder.path, name), text);
    return [stage as Stage, { name, text }] as const;
  });
  const names = files.map(([, { name }]) => name);
  const line = ['translate', ...names, '--out-dir', '.', ...words(options)];
  const run = spawnSync(COMMAND, line, { cwd: folder.path, encoding: 'utf8' });
  assert.ifError(run.error);

  const what = `${test.id}: chamfer ${line.join(' ')}`;
  const result = await translate(Object.fromEntries(files), options).catch((error) => {
    if (error instanceof ChamferError) return error;
    throw error;
  });
  const diagnostics = result instanceof ChamferError ? result.diagnostics : result.warnings;
  const shown = diagnostics.map(({ rendered }) => rendered).join('');
  assert.equal(shown.trim(), run.stderr.trim(), what);
  assert.equal(run.status === 0, !(result instanceof ChamferError), what);
  if (result instanceof ChamferError) return false;

  const read = (name: string) => readFileSync(join(folder.path, name));
  for (const [stage, { name }] of files) {
    const code = result.code[stage] ?? '';
    const bytes = typeof code === 'string' ? Buffer.from(code) : Buffer.from(code.buffer);
    assert.ok(bytes.equals(read(`${name}.${SUFFIXES[target] ?? target}`)), what);
  }
  assert.deepEqual(result.reflection, JSON.parse(read('reflection.json').toString()), what);
  return true;
}

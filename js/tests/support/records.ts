// Shaders to test with: the repository's own examples, and files with a JSON record on each line.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Options, Stage } from 'chamfer';
import { stageOf } from '../../src/plugin/request.ts';
import { STAGES } from '../../src/tables.ts';

export const REPOSITORY = join(import.meta.dirname, '../../..');

export interface Case {
  id: string;
  sources: { [stage in Stage]?: string };
  options: Options;
}

/** The programs in `shaders/examples`, whose folders are named after their specifications. */
export function examples(): Case[] {
  const root = join(REPOSITORY, 'shaders/examples');
  const cases = new Map<string, Case>();
  for (const spec of readdirSync(root)) {
    for (const name of readdirSync(join(root, spec))) {
      const id = `${spec}/${name.split('.')[0]}`;
      const found = cases.get(id) ?? { id, sources: {}, options: { spec } as Options };
      found.sources[stageOf(name) as Stage] = readFileSync(join(root, spec, name), 'utf8');
      cases.set(id, found);
    }
  }
  return [...cases.values()];
}

/** A record has `id`, `spec` and `extensions`, and either `stage` and `source` or its stages. */
export function readRecords(paths: readonly string[]): Case[] {
  const lines = paths.flatMap((path) => readFileSync(path, 'utf8').trim().split('\n'));
  return lines.map((line) => {
    const record = JSON.parse(line);
    if (record.stage) record[record.stage] = record.source;
    const stages = Object.keys(STAGES).filter((stage) => stage in record);
    const options: Options = {
      spec: record.spec ?? undefined,
      api: record.spec ? undefined : record.api,
      extension: record.spec?.startsWith('webgl') ? record.extensions : undefined,
    };
    const sources = Object.fromEntries(stages.map((stage) => [stage, record[stage]]));
    return { id: record.id, sources, options };
  });
}

/** `count` cases at even distances. */
export function sample(cases: readonly Case[], count: number): Case[] {
  const length = Math.min(count, cases.length);
  return Array.from({ length }, (_, it) => cases[Math.floor((it * cases.length) / length)] as Case);
}

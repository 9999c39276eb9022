// What an import asks for: a file, and a query after `?`.

import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Options } from '../options.ts';
import { STAGES, type Stage } from '../tables.ts';

const SUFFIXES = Object.values(STAGES).flat().join('|');

/** The imports that the plugin takes by default. */
export const SHADER_ID = new RegExp(`^[^?]*\\.(${SUFFIXES}|glsl)(\\?|$)`, 'i');

/** The imports that ask the bundler for the file itself. */
export const ASSET_ID = /[?&](raw|url|inline|no-inline)(&|$)/;

/** The end of `a.frag` or `a.frag.glsl`. */
const STAGE_SUFFIX = new RegExp(`\\.(${SUFFIXES})(\\.glsl)?$`, 'i');

export interface Request {
  path: string;
  /** The files of the other stages, if a program is asked for. */
  others: string[] | undefined;
  stage: Stage | undefined;
  target: Options['target'];
  defines: string[];
}

export function splitQuery(id: string): [path: string, query: string] {
  const [path = id, ...rest] = id.split('?');
  return [path, rest.join('?')];
}

export function parseRequest(id: string): Request {
  const [path, queryText] = splitQuery(id);
  // In a macro's value, `+` is no space.
  const query = new URLSearchParams(queryText.replaceAll('+', '%2B'));
  const named = query.getAll('with').map((name) => resolve(dirname(path), name));
  let others = named.length > 0 ? named : undefined;
  if (query.has('program')) others ??= namesakes(path);
  return {
    path,
    others,
    stage: (query.get('stage') as Stage | null) ?? stageOf(path),
    target: (query.get('target') as Options['target'] | null) ?? undefined,
    defines: query.getAll('define'),
  };
}

export function stageOf(path: string): Stage | undefined {
  const suffix = STAGE_SUFFIX.exec(path)?.[1]?.toLowerCase();
  const stages = Object.keys(STAGES) as Stage[];
  return stages.find((stage) => STAGES[stage].some((own) => own === suffix));
}

/** The shaders beside `path` whose names differ from its name only in the stage. */
function namesakes(path: string): string[] {
  const stem = (name: string): string => name.replace(STAGE_SUFFIX, '');
  const own = basename(path);
  return readdirSync(dirname(path))
    .filter((name) => name !== own && stageOf(name) && stem(name) === stem(own))
    .map((name) => join(dirname(path), name));
}

// From an imported shader to the text of a JavaScript module.

import type { Diagnostic } from '../diagnostics.ts';
import type { File } from '../files.ts';
import { translate } from '../index.ts';
import { BUILT_IN_PRELUDE, isFileOption, type Options } from '../options.ts';
import type { FILE_OPTIONS, Stage } from '../tables.ts';
import { nameOf, type Reader } from './reader.ts';
import { type Request, stageOf } from './request.ts';

type FileOption = (typeof FILE_OPTIONS)[number];

/** The command's options. Files are named by their paths, and the default target is `essl`. */
export type CompileOptions = Omit<Options, 'include' | FileOption> & {
  [option in FileOption]?: string | readonly string[];
} & {
  /** Look for includes in these folders too. */
  include?: string | readonly string[];
};

export async function compile(
  request: Request,
  text: string,
  given: CompileOptions,
  reader: Reader,
): Promise<{ code: string; warnings: Diagnostic[] }> {
  const stage = request.stage ?? (given.prelude === BUILT_IN_PRELUDE ? 'fragment' : undefined);
  const sources: { [stage in Stage]?: File[] } = {};
  const add = (file: File, stage: Stage | undefined): void => {
    if (!stage) {
      const advice = 'name it like `a.frag`, or import it with `?stage=fragment`';
      throw new Error(`cannot tell the stage of ${file.name}: ${advice}`);
    }
    sources[stage] = [...(sources[stage] ?? []), file];
  };
  add({ name: nameOf(request.path), text }, stage);
  for (const path of request.others ?? []) add(reader.read(path), stageOf(path));

  const { code, reflection, warnings } = await translate(sources, {
    ...readOptions(given, reader),
    target: request.target ?? given.target ?? 'essl',
    define: withDefines(given.define, request.defines),
  });
  const stages = Object.entries(code).map(([name, it]) => `'${name}': ${literal(it)}`);
  const value = request.others ? `{ ${stages.join(', ')} }` : literal(code[stage as Stage]);
  const lines = [
    `export const code = ${value};`,
    `export const reflection = ${JSON.stringify(reflection)};`,
    `export default ${request.others ? '{ code, reflection }' : 'code'};`,
  ];
  return { code: `${lines.join('\n')}\n`, warnings };
}

function readOptions({ include = [], ...given }: CompileOptions, reader: Reader): Options {
  const options: Record<string, unknown> = { ...given };
  for (const [key, value] of Object.entries(given)) {
    const isBuiltIn = key === 'prelude' && value === BUILT_IN_PRELUDE;
    if (value && isFileOption(key) && !isBuiltIn) {
      options[key] = [value].flat().map((path) => reader.read(String(path)));
    }
  }
  return { ...options, include: reader.includer([include].flat()) };
}

/** Those of the import replace those of the plugin that have their names. */
function withDefines(general: Options['define'] = [], own: string[]): Options['define'] {
  const isTable = typeof general === 'object' && !Array.isArray(general);
  const toEntry = (define: unknown): [string, string] => {
    const [name = '', ...value] = String(define).split('=');
    return [name, value.length > 0 ? value.join('=') : '1'];
  };
  const entries = isTable ? Object.entries(general) : [general].flat().map(toEntry);
  return Object.fromEntries([...entries, ...own.map(toEntry)]);
}

function literal(code: string | Uint32Array | undefined): string {
  return code instanceof Uint32Array ? `new Uint32Array([${code}])` : JSON.stringify(code);
}

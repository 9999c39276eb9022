// chamfer for browsers, workers and Node. The manual is `docs/hosting/javascript.md`.

import { ChamferError, type Diagnostic } from './diagnostics.ts';
import { type Change, isRefusal, type Reply, run } from './engine.ts';
import { encodeSources, type Sources } from './files.ts';
import { Includes } from './includes.ts';
import type { Operation } from './instance.ts';
import { encodeOptions, type Options } from './options.ts';
import type { Reflection } from './reflection.ts';
import type { Stage } from './tables.ts';

export { ChamferError, type Diagnostic, type Location } from './diagnostics.ts';
export type { Change } from './engine.ts';
export type { File, IncludeContext, Includer, Sources, Text } from './files.ts';
export type { Options } from './options.ts';
export type * from './reflection.ts';
export type { Stage } from './tables.ts';

export type Target = NonNullable<Options['target']>;

/** SPIR-V is words, and every other target is text. */
export type Code<T extends Target> = T extends 'spirv' ? Uint32Array<ArrayBuffer> : string;

export interface Translation<S extends Sources = Sources, T extends Target = Target> {
  /** The output of each stage that was given. */
  code: { -readonly [stage in keyof S]: Code<T> };
  readonly reflection: Reflection;
  warnings: Diagnostic[];
  /** What `printAfter` has asked for. */
  changes: Change[];
}

/**
 * Translates one shader, or links and translates the stages of a program.
 *
 * @throws {ChamferError} If the shaders or the options are refused.
 */
export async function translate<S extends Sources, T extends Target>(
  sources: S,
  options: Options & { target: T },
): Promise<Translation<S, T>> {
  if (!options?.target) throw new TypeError('give a target, as in `{ target: "wgsl" }`');
  const reply = await call('translate', sources, options);
  const code: { [stage in Stage]?: Code<Target> } = {};
  for (const [index, stage] of reply.stages.entries()) code[stage] = reply.outputs[index];
  let reflection: Reflection | undefined;
  return {
    code: code as Translation<S, T>['code'],
    // Parsing it would add a fifth to the time of a call that wants only the code.
    get reflection() {
      reflection ??= JSON.parse(reply.reflectionJson) as Reflection;
      return reflection;
    },
    warnings: reply.diagnostics,
    changes: reply.changes,
  };
}

/**
 * Checks one shader, or the stages of a program, with the lints of `chamfer check`.
 *
 * @throws {ChamferError} If the shaders or the options are refused.
 */
export async function check(
  sources: Sources,
  options: Options = {},
): Promise<{ warnings: Diagnostic[] }> {
  const reply = await call('check', sources, options);
  return { warnings: reply.diagnostics };
}

/**
 * The interface as the source declares it. With a target it is that of the output, with the names
 * and bindings that it has there.
 *
 * @throws {ChamferError} If the shaders or the options are refused.
 */
export async function reflect(
  sources: Sources,
  options: Options = {},
): Promise<{ reflection: Reflection; warnings: Diagnostic[] }> {
  const reply = await call(options.target ? 'translate' : 'reflect', sources, options);
  return { reflection: JSON.parse(reply.reflectionJson), warnings: reply.diagnostics };
}

async function call(operation: Operation, sources: Sources, options: Options): Promise<Reply> {
  const includes = new Includes(options.include);
  const request = {
    operation,
    options: encodeOptions(options, operation === 'check'),
    sources: encodeSources(sources),
    findInclude: includes.find,
  };
  let reply = await run(request, options.target);
  while (!includes.areComplete) {
    await includes.arrive();
    reply = await run(request, options.target);
  }
  if (isRefusal(reply)) throw new ChamferError(reply.diagnostics);
  return reply;
}

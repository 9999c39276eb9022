// The texts that a call is given: its stages, and what they include.

import { STAGES, type Stage } from './tables.ts';

/** A text, and what diagnostics call it. */
export interface File {
  name: string;
  text: string;
}

export type Text = string | File;

/** The stages of one program. Several texts of one stage are linked into one output. */
export type Sources = { readonly [stage in Stage]?: Text | readonly Text[] };

export interface IncludeContext {
  /** The name of the file that has the `#include`. */
  from: string;
  /** Whether the name is in quotes, rather than in angle brackets. */
  isQuoted: boolean;
}

/**
 * Gives the file of an `#include`, or `undefined` if there is none. `#pragma once` goes by a file's
 * name, so one file should always get one name. A plain string has the name that was asked for.
 */
export type Includer = (
  name: string,
  context: IncludeContext,
) => Text | undefined | PromiseLike<Text | undefined>;

/** `what` says in an error where the text was given. */
export function toFile(text: unknown, defaultName: string, what: string): File {
  if (typeof text === 'string') return { name: defaultName, text };
  const file = text as Partial<File> | null;
  if (typeof file?.name === 'string' && typeof file.text === 'string') {
    return { name: file.name, text: file.text };
  }
  throw new TypeError(`${what} must be a string, or \`{ name, text }\``);
}

/** A list of the stage, the name and the text of each source, as the module receives it. */
export function encodeSources(sources: Sources): string[] {
  if (typeof sources !== 'object' || sources === null) {
    throw new TypeError('give the shaders by their stages, as in `{ vertex, fragment }`');
  }
  const encoded: string[][] = [];
  for (const [stage, texts] of Object.entries(sources)) {
    if (!Object.hasOwn(STAGES, stage)) {
      const stages = Object.keys(STAGES).join(', ');
      throw new TypeError(`there is no stage \`${stage}\`: the stages are ${stages}`);
    }
    if (texts === undefined) continue;
    for (const text of Array.isArray(texts) ? texts : [texts]) {
      const file = toFile(text, stage, `the ${stage} shader`);
      encoded.push([stage, file.name, file.text]);
    }
  }
  if (encoded.length === 0) throw new TypeError('give at least one shader');
  return encodeList(encoded);
}

/** A count, and then the strings of each item. */
export function encodeList(items: readonly (readonly string[])[]): string[] {
  const strings = [String(items.length)];
  // `flat` is several times as slow.
  for (const item of items) for (const text of item) strings.push(text);
  return strings;
}

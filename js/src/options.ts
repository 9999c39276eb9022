// From an object of options to what the module receives. The library's table checks their values.

import { encodeList, type Includer, toFile } from './files.ts';
import { type CommandOptions, FILE_OPTIONS } from './tables.ts';

/** The command's options, in camel case. An option that names a file there takes its text here. */
export interface Options extends CommandOptions {
  /** Finds the files of `#include`. */
  include?: Includer;
}

/** What the command's `--prelude` takes in place of a file. */
export const BUILT_IN_PRELUDE = 'shadertoy';

export function isFileOption(key: string): boolean {
  return (FILE_OPTIONS as readonly string[]).includes(key);
}

/** Whether to lint, the files that the options hold, and then each key with its value. */
export function encodeOptions(options: Options, lints: boolean): string[] {
  const files = new Map<string, string>();
  const nameFile = (key: string, value: unknown): unknown => {
    if (value === false || (key === 'prelude' && value === BUILT_IN_PRELUDE)) return value;
    if (Array.isArray(value)) return value.map((item) => nameFile(key, item));
    const { name, text } = toFile(value, key, `\`${key}\``);
    let unique = name;
    for (let number = 2; files.has(unique); number++) unique = `${name} ${number}`;
    files.set(unique, text);
    return unique;
  };

  const entries: string[][] = [];
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined || key === 'include') continue;
    if (key === 'timings') throw new TypeError('`timings` is only for the command');
    const setting = isFileOption(key) ? nameFile(key, value) : value;
    entries.push([toKebabCase(key), ...encodeValue(key, setting)]);
  }
  return [String(lints), ...encodeList([...files]), ...encodeList(entries)];
}

/** A letter, such as `O`, stays as it is. */
function toKebabCase(key: string): string {
  return key.replace(/\B[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

function encodeValue(key: string, value: unknown): string[] {
  if (Array.isArray(value)) {
    return ['list', ...encodeList(value.map((item) => encodeScalar(key, item)))];
  }
  if (typeof value !== 'object' || value === null) return encodeScalar(key, value);
  const entries: string[][] = [];
  for (const [name, item] of Object.entries(value)) {
    if (item === undefined) continue;
    // The command takes the components of a uniform with commas between them.
    entries.push([name, ...encodeScalar(key, Array.isArray(item) ? item.join() : item)]);
  }
  return ['table', ...encodeList(entries)];
}

function encodeScalar(key: string, value: unknown): string[] {
  if (typeof value === 'boolean') return [String(value)];
  if (typeof value === 'string' || typeof value === 'number') return ['text', String(value)];
  throw new TypeError(`\`${key}\` accepts strings, numbers and booleans`);
}

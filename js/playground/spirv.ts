// A listing of SPIR-V: the name of each instruction, and its operands as numbers.

import { OPCODES } from '../src/tables.ts';

const HEADER_LENGTH = 5;

/** The instructions that have a string, and the operand at which it starts. */
const STRING_STARTS: Record<string, number | undefined> = {
  Extension: 0,
  SourceExtension: 0,
  ExtInstImport: 1,
  Name: 1,
  String: 1,
  EntryPoint: 2,
  MemberName: 2,
};

export function listInstructions(words: Uint32Array): string {
  const [, version = 0, , bound] = words;
  const lines = [`// SPIR-V ${version >> 16}.${(version >> 8) & 0xff}, with ids below ${bound}`];
  for (let start = HEADER_LENGTH; start < words.length; ) {
    const first = words[start] ?? 0;
    const end = start + (first >>> 16);
    const name = OPCODES[first & 0xffff] ?? String(first & 0xffff);
    const operands = spell(words.slice(start + 1, end), STRING_STARTS[name]);
    lines.push([`Op${name}`, ...operands].join(' '));
    start = end;
  }
  return lines.join('\n');
}

function spell(operands: Uint32Array, stringStart: number | undefined): (number | string)[] {
  if (stringStart === undefined) return [...operands];
  const bytes = new Uint8Array(operands.buffer, 4 * stringStart);
  const length = bytes.indexOf(0);
  const text = JSON.stringify(new TextDecoder().decode(bytes.subarray(0, length)));
  const stringEnd = stringStart + (length >> 2) + 1;
  return [...operands.subarray(0, stringStart), text, ...operands.subarray(stringEnd)];
}

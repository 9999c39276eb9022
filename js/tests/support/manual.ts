// Follows a page of the manual as `tests/suite/manual` does, for the commands of Node.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from './project.ts';
import { REPOSITORY } from './records.ts';

export interface CodeBlock {
  language: string;
  text: string;
  /** What a comment on its first line calls it. */
  fileName: string | undefined;
}

export function codeBlocks(page: string): CodeBlock[] {
  const markdown = readFileSync(join(REPOSITORY, page), 'utf8');
  return [...markdown.matchAll(/^```(\w+)\n(.*?)^```$/gms)].map(([, language = '', text = '']) => {
    return { language, text, fileName: /^(?:\/\/|<!--) (\S+\.\w+)(?: -->)?\n/.exec(text)?.[1] };
  });
}

/** Writes the page's files and runs its commands. Returns how many there were. */
export function follow(page: string, project: Project): number {
  let commands = 0;
  for (const { language, text, fileName } of codeBlocks(page)) {
    if (fileName) project.write({ [fileName]: text });
    if (language !== 'console') continue;
    for (const step of text.split(/^\$ /m).slice(1)) {
      const [line = '', ...shown] = step.trimEnd().split('\n');
      const printed = project.succeeds(line).trimEnd();
      const lines = printed ? printed.split('\n') : [];
      assert.ok(linesMatch(shown, lines), `\`${line}\` prints:\n${printed}`);
      commands++;
    }
  }
  return commands;
}

/** A line of `...` stands for any number of lines. */
function linesMatch([first, ...rest]: string[], actual: string[]): boolean {
  if (first === undefined) return actual.length === 0;
  if (first !== '...') return first === actual[0] && linesMatch(rest, actual.slice(1));
  return [...actual.keys(), actual.length].some((skip) => linesMatch(rest, actual.slice(skip)));
}

// From the state to what the page shows.

import { structuredPatch } from 'diff';
import {
  ChamferError,
  type Change,
  check,
  type Diagnostic,
  type Options,
  type Sources,
  translate,
} from '../src/index.ts';
import type { Language } from './editor.ts';
import { listInstructions } from './spirv.ts';
import { type State, TARGETS } from './state.ts';

export const SOURCE_NAME = 'shader';
export const RULES_NAME = 'rules';

export interface Output {
  text: string;
  language: Language;
  status: string;
  /** What can be downloaded. */
  file?: File;
  /** The passes that have changed the code, and the one that is shown. */
  passes?: { names: string[]; shown: string };
}

export interface Compiled {
  diagnostics: Diagnostic[];
  output: Output;
}

export function sourcesOf({ stage, source }: State): Sources {
  return { [stage]: { name: SOURCE_NAME, text: source } };
}

export function optionsOf({ source, rules }: State): Options {
  return {
    prelude: /\bmainImage\s*\(/.test(source) ? 'shadertoy' : undefined,
    rules: rules.trim() ? { name: RULES_NAME, text: rules } : undefined,
  };
}

export async function compile(state: State): Promise<Compiled> {
  const found: Diagnostic[] = [];
  let output: Output;
  try {
    found.push(...(await check(sourcesOf(state), optionsOf(state))).warnings);
    output = await translateForView(state, found);
  } catch (error) {
    if (!(error instanceof ChamferError)) throw error;
    found.push(...error.diagnostics);
    output = { text: error.message, language: 'text', status: `No ${TARGETS[state.target]}` };
  }
  // Checking and translating both report what the parser finds.
  const diagnostics = [...new Map(found.map((it) => [it.rendered, it])).values()];
  return { diagnostics, output };
}

async function translateForView(state: State, found: Diagnostic[]): Promise<Output> {
  const { target, view, optimize, minify } = state;
  const printAfter = view === 'passes' ? 'all' : undefined;
  const options = { ...optionsOf(state), target, optimize, minify, printAfter };
  const { code, reflection, warnings, changes } = await translate(sourcesOf(state), options);
  found.push(...warnings);

  const title = TARGETS[target];
  if (view === 'passes') return showChange(changes, state.pass, title);
  if (view === 'reflection') {
    const text = JSON.stringify(reflection, null, 2);
    const file = new File([text], 'reflection.json');
    return { text, language: 'json', status: `The interface of the ${title}`, file };
  }
  const written = code[state.stage] ?? '';
  const file = new File([written], `shader.${target === 'spirv' ? 'spv' : target}`);
  const status = `${file.size.toLocaleString('en')} bytes of ${title}`;
  if (typeof written === 'string') return { text: written, language: 'code', status, file };
  return { text: listInstructions(written), language: 'code', status, file };
}

function showChange(changes: Change[], wanted: string, title: string): Output {
  const change = changes.find(({ pass }) => pass === wanted) ?? changes[0];
  const status = `on the way to ${title}`;
  if (!change) return { text: '', language: 'text', status: `No pass changes the code ${status}` };
  const { hunks } = structuredPatch('', '', change.before, change.after);
  const parts = hunks.map(({ oldStart, lines }) => [`@@ line ${oldStart}`, ...lines].join('\n'));
  const passes = { names: changes.map(({ pass }) => pass), shown: change.pass };
  return { text: parts.join('\n'), language: 'diff', status, passes };
}

// Times the package against `@webgpu/glslang`, from GLSL to SPIR-V.
//
//     node js/benches/glslang.ts [FILE.jsonl...]
//
// Without files, it takes the repository's examples.

import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { type Case, examples, readRecords } from '../tests/support/records.ts';

const ROUNDS = 7;
const STARTS = 15;

type Compile = (stage: string, source: string) => unknown;

const LOADERS: Record<string, () => Promise<Compile>> = {
  async chamfer() {
    const { translate } = await import('chamfer');
    return (stage, source) => translate({ [stage]: source }, { target: 'spirv', spec: 'vulkan' });
  },
  async glslang() {
    const glslang = createRequire(import.meta.url)('@webgpu/glslang')();
    return (stage, source) => glslang.compileGLSL(source, stage, false);
  },
};

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of the times from loading to the first result, each in a new process. */
function timeStart(name: string, shader: [string, string]): number {
  const line = [import.meta.filename, '--start', name, ...shader];
  const run = () => Number(execFileSync(process.execPath, line, { encoding: 'utf8' }));
  return Array.from({ length: STARTS }, run).sort((a, b) => a - b)[STARTS >> 1] as number;
}

async function compare(cases: readonly Case[]): Promise<void> {
  const compilers = await Promise.all(Object.values(LOADERS).map((load) => load()));
  const shaders: [string, string][] = [];
  for (const shader of cases.flatMap(({ sources }) => Object.entries(sources))) {
    const results = await Promise.allSettled(compilers.map(async (compile) => compile(...shader)));
    if (results.every(({ status }) => status === 'fulfilled')) shaders.push(shader);
  }
  const best = compilers.map(() => shaders.map(() => Infinity));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [side, compile] of compilers.entries()) {
      const times = best[side] as number[];
      for (const [index, shader] of shaders.entries()) {
        times[index] = Math.min(times[index] as number, await time(() => compile(...shader)));
      }
    }
  }
  const median = shaders.toSorted((a, b) => a[1].length - b[1].length)[shaders.length >> 1];
  const starts = Object.keys(LOADERS).map((name) => timeStart(name, median as [string, string]));
  const totals = best.map((times) => times.reduce((sum, each) => sum + each));
  report('To the first result', starts);
  report(`${shaders.length} shaders`, totals);
}

function report(what: string, [ours = 0, theirs = 0]: number[]): void {
  const times = `chamfer ${ours.toFixed(1)} ms, glslang ${theirs.toFixed(1)} ms`;
  console.log(`${what}: ${times}, ${(theirs / ours).toFixed(1)}x`);
}

const words = process.argv.slice(2);
if (words[0] === '--start') {
  const [, name = '', stage = '', source = ''] = words;
  console.log(await time(async () => (await LOADERS[name]?.())?.(stage, source)));
} else {
  const own = examples().filter(({ options }) => options.spec === 'vulkan');
  await compare(words.length > 0 ? readRecords(words) : own);
}

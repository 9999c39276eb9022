// Times the package against `@webgpu/glslang`, from GLSL to SPIR-V.
//
//     node js/benches/glslang.ts [FILE.jsonl...]
//
// Without files, it takes the repository's examples.

import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Translation } from 'chamfer';
import { type Case, examples, readRecords } from '../tests/support/records.ts';

const ROUNDS = 30;
const STARTS = 15;

type Shader = [stage: string, source: string];
type Compile = (...shader: Shader) => unknown;

const LOADERS = {
  async chamfer(): Promise<(...shader: Shader) => Promise<Translation>> {
    const { translate } = await import('chamfer');
    return (stage, source) => translate({ [stage]: source }, { target: 'spirv', spec: 'vulkan' });
  },
  async glslang(): Promise<Compile> {
    const glslang = createRequire(import.meta.url)('@webgpu/glslang')();
    return (stage, source) => glslang.compileGLSL(source, stage, false);
  },
};

type Side = keyof typeof LOADERS;

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of the times from loading to the first result, each in a new process. */
function timeStart(side: Side, shader: Shader): number {
  const line = [import.meta.filename, '--start', side, ...shader];
  const run = () => Number(execFileSync(process.execPath, line, { encoding: 'utf8' }));
  return Array.from({ length: STARTS }, run).sort((a, b) => a - b)[STARTS >> 1] as number;
}

/** For each compiler, the sum of each shader's shortest time. They take turns in each round. */
async function timeAll(compilers: Compile[], shaders: Shader[]): Promise<number[]> {
  const sides = compilers.map((compile) => ({ compile, best: shaders.map(() => Infinity) }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { compile, best } of sides) {
      for (const [index, shader] of shaders.entries()) {
        best[index] = Math.min(best[index] as number, await time(() => compile(...shader)));
      }
    }
  }
  return sides.map(({ best }) => best.reduce((sum, each) => sum + each));
}

async function compare(cases: readonly Case[]): Promise<void> {
  const [chamfer, glslang] = [await LOADERS.chamfer(), await LOADERS.glslang()];
  const reflecting: Compile = async (...shader) => (await chamfer(...shader)).reflection;
  const compilers = [chamfer, reflecting, glslang];
  const shaders: Shader[] = [];
  for (const shader of cases.flatMap(({ sources }) => Object.entries(sources))) {
    const results = await Promise.allSettled(compilers.map(async (compile) => compile(...shader)));
    if (results.every(({ status }) => status === 'fulfilled')) shaders.push(shader);
  }
  const [code = 0, both = 0, theirs = 0] = await timeAll(compilers, shaders);
  const bySize = shaders.toSorted((a, b) => a[1].length - b[1].length);
  const median = bySize[shaders.length >> 1] as Shader;
  report('To the first result', timeStart('chamfer', median), timeStart('glslang', median));
  report(`${shaders.length} shaders, reading our reflection too`, both, theirs);
  report(`${shaders.length} shaders`, code, theirs);
}

function report(what: string, ours: number, theirs: number): void {
  const times = `chamfer ${ours.toFixed(1)} ms, glslang ${theirs.toFixed(1)} ms`;
  console.log(`${what}: ${times}, ${(theirs / ours).toFixed(1)}x`);
}

const words = process.argv.slice(2);
if (words[0] === '--start') {
  const [side, ...shader] = words.slice(1) as [Side, ...Shader];
  console.log(await time(async () => (await LOADERS[side]())(...shader)));
} else {
  const own = examples().filter(({ options }) => options.spec === 'vulkan');
  await compare(words.length > 0 ? readRecords(words) : own);
}

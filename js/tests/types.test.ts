// The types in the archive, as a user's compiler sees them.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type Options, translate } from 'chamfer';
import { Project } from './support/project.ts';
import { examples } from './support/records.ts';

const root = Project.create();

/** The complaints of the compiler about `main`. */
function compile(main: string, succeeds: boolean): string {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'preserve',
    types: ['chamfer/client'],
  };
  const tsconfig = JSON.stringify({ compilerOptions });
  const project = root.folder({ 'tsconfig.json': tsconfig, 'main.ts': main });
  return succeeds ? project.succeeds('tsc') : project.fails('tsc');
}

test('the code has the stages that were given, in the type of the target', () => {
  const main = `import { translate } from 'chamfer';
    import { Program } from 'chamfer/webgpu';
    import vertex, { reflection } from './a.vert';
    import fragment from './a.frag?define=A&shader';
    import program from './a.vert?program';
    declare const device: GPUDevice;
    const text: string = (await translate({ vertex }, { target: 'wgsl' })).code.vertex;
    const words: Uint32Array = (await translate({ vertex }, { target: 'spirv' })).code.vertex;
    new Program(device, program).createUniforms({ [reflection.uniforms[0].name]: [1, 2] });
    new Program(device, await translate({ vertex, fragment }, { target: 'wgsl' }));`;
  compile(main, true);
  const wrong = `${main}
    (await translate({ vertex }, { target: 'wgsl' })).code.fragment;
    await translate({ vertex }, { target: 'wgsl', minfy: true });
    await translate({ vertex }, { target: 'wgsl', spec: 'webgl3' });`;
  assert.equal(compile(wrong, false).match(/error TS/g)?.length, 3);
});

test('`Reflection` has each key of the JSON', async () => {
  const variants: Options[] = [{}, { target: 'hlsl' }, { target: 'msl' }];
  const compute = `#version 450
    layout(local_size_x_id = 1) in;
    struct Part { mat2 turn; };
    layout(set = 0, binding = 0) buffer Parts { Part parts[2][2]; };
    layout(set = 0, binding = 1, r32ui) uniform uimage2D counts;
    void main() { parts[0][0].turn = mat2(imageAtomicAdd(counts, ivec2(0), 1u)); }`;
  const reflections = [
    (await translate({ compute }, { target: 'spirv', bindings: 'sdl-gpu' })).reflection,
  ];
  for (const variant of variants) {
    for (const { sources, options } of examples()) {
      const translation = await translate(sources, { target: 'glsl', ...options, ...variant });
      reflections.push(translation.reflection);
    }
  }
  compile(
    `export const all: import('chamfer').Reflection[] = ${JSON.stringify(reflections)};`,
    true,
  );
});

// The plugin, installed from the archive, in each bundler.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually, launch } from './support/browser.ts';
import { follow } from './support/manual.ts';
import { Project } from './support/project.ts';
import { serve } from './support/vite.ts';

const root = Project.create();
root.install('vite', 'rollup', 'webpack', 'webpack-cli');

const FILES = {
  'library/color.glsl': '#pragma once\nconst vec4 color = vec4(0.25);\n',
  'shaders/sky.vert': 'attribute vec4 at;\nvoid main() { gl_Position = at; }\n',
  'shaders/sky.frag': `precision mediump float;
#include <color.glsl>
#include "/color.glsl"
#include "../library/color.glsl"
uniform float gain;
void main() { gl_FragColor = color * sin(gain) * float(SIZE); }\n`,
  'shaders/plain.glsl': '#version 450\nlayout(local_size_x = SIZE) in;\nvoid main() {}\n',
  'sine.rules': 'sin($x) => cos($x);',
};

const OPTIONS = `{ include: 'library', define: { SIZE: 2 }, rules: 'sine.rules' }`;

/** Each writes `dist/main.js`. */
const BUNDLERS = {
  vite: `build: { rolldownOptions: { input: 'main.js', output: { entryFileNames: 'main.js' } } }`,
  rollup: `input: 'main.js', output: { dir: 'dist' }`,
  webpack: `mode: 'production', entry: './main.js'`,
};
const BUILD = { vite: 'npx vite build', rollup: 'npx rollup --config', webpack: 'npx webpack' };

function projectFor(bundler: keyof typeof BUNDLERS, main: string): Project {
  const config = `import chamfer from 'chamfer/${bundler}';
    export default { ${BUNDLERS[bundler]}, plugins: [chamfer(${OPTIONS})] };`;
  return root.folder({ ...FILES, 'main.js': main, [`${bundler}.config.mjs`]: config });
}

test('the page about bundlers', () => {
  assert.equal(follow('docs/translating/bundlers.md', root.folder()), 4);
});

for (const bundler of ['vite', 'rollup', 'webpack'] as const) {
  test(`${bundler} takes each kind of import`, () => {
    const project = projectFor(
      bundler,
      `import plain, { reflection } from './shaders/sky.frag';
      import defined from './shaders/sky.frag?define=SIZE=3+4&target=wgsl';
      import program from './shaders/sky.vert?program';
      import named from './shaders/sky.frag?with=./sky.vert';
      import words from './shaders/plain.glsl?stage=compute&target=spirv';
      console.log(JSON.stringify({ plain, reflection, defined, program, named, magic: words[0] }));`,
    );
    project.succeeds(BUILD[bundler]);
    const found = JSON.parse(project.succeeds('node dist/main.js'));
    assert.match(found.plain, /^#version 100.*0\.25.* cos\(gain\) \* 2\.0/s);
    assert.equal(found.reflection.uniforms[0].name, 'gain');
    assert.match(found.defined, /@fragment.* \* 7\.0/s);
    assert.deepEqual(Object.keys(found.program.code), ['vertex', 'fragment']);
    assert.deepEqual(found.named, found.program);
    assert.equal(found.magic, 0x07230203);
  });

  test(`${bundler} shows a warning, and fails at the line of a mistake in an include`, () => {
    const project = projectFor(bundler, `import it from './shaders/sky.frag'; console.log(it);`);
    const color = '#pragma once\nconst vec4 color = vec4(1.0);\n';
    project.write({ 'library/color.glsl': `#extension all : warn\n${color}` });
    assert.match(project.succeeds(BUILD[bundler]), /warning\[.*color\.glsl:1/s);
    project.write({ 'library/color.glsl': color.replace('1.0', 'red') });
    assert.match(project.fails(BUILD[bundler]), /`red` is not declared.*color\.glsl:2:25/s);
  });
}

test('a file without a stage gets advice', () => {
  const project = projectFor('rollup', `import './shaders/plain.glsl';`);
  assert.match(project.fails(BUILD.rollup), /cannot tell the stage.*\?stage=fragment/);
});

test('Rollup and webpack watch the includes and the rules', () => {
  const scripts = {
    rollup: `console.log((await (await import('rollup')).rollup(config)).watchFiles);`,
    webpack: `(await import('webpack')).default(config, (_, { compilation }) => {
      console.log([...compilation.fileDependencies]);
    });`,
  };
  for (const bundler of ['rollup', 'webpack'] as const) {
    const project = projectFor(bundler, `import './shaders/sky.vert?program';`);
    const script = `import config from './${bundler}.config.mjs';\n${scripts[bundler]}`;
    project.write({ 'watched.mjs': script });
    const watched = project.succeeds('node watched.mjs');
    for (const name of ['sky.vert', 'sky.frag', 'color.glsl', 'sine.rules']) {
      assert.ok(watched.includes(`/${name}'`), `${bundler} does not watch ${name}`);
    }
  }
});

test('a page finds both modules with webpack or with no bundler, and tries again', async () => {
  const project = projectFor('webpack', `import * as it from 'chamfer'; globalThis.bundled = it;`);
  project.succeeds(BUILD.webpack);
  project.succeeds('cp -r ../node_modules/chamfer/lib dist');
  project.write({ 'dist/index.html': '<script src="main.js"></script>' });
  await using server = await serve(project, 'preview');
  await using browser = await launch();
  for (const chamfer of ['bundled', `(await import('/lib/index.js'))`]) {
    const page = await browser.newPage();
    await page.goto(server.url);
    const sources = `{ vertex: 'void main() { float x = 2.0; gl_Position = vec4(x * x); }' }`;
    const translate = (options: string): Promise<string> =>
      page.evaluate(
        `(async () => (await ${chamfer}.translate(${sources}, ${options})).code.vertex)()`,
      );
    await page.route('**/*.wasm', (route) => route.fulfill({ status: 503 }), { times: 1 });
    await assert.rejects(translate(`{ target: 'essl' }`), /cannot load .*503/);
    assert.match(await translate(`{ target: 'essl' }`), /x \* x/);
    assert.match(await translate(`{ target: 'essl', optimize: true }`), /vec4\(4\.0\)/);
  }
});

test("Vite's server reloads for an include, and shows its mistakes in the overlay", async () => {
  const project = projectFor(
    'vite',
    `import code from './shaders/sky.frag';
    import raw from './shaders/plain.glsl?raw';
    document.querySelector('pre').textContent = code + raw;`,
  );
  project.write({
    'index.html': '<pre id="code"></pre><script type="module" src="main.js"></script>',
  });
  await using server = await serve(project, 'dev');
  await using browser = await launch();
  const page = await browser.newPage();
  const shows = (selector: string, wanted: RegExp) =>
    eventually(async () => assert.match(await page.locator(selector).innerText(), wanted));
  const include = (text: string) =>
    project.write({ 'library/color.glsl': `#pragma once\n${text}` });

  await page.goto(server.url);
  await shows('#code', /0\.25.*local_size_x = SIZE/s);
  include('const vec4 color = vec4(0.5);');
  await shows('#code', /vec4\(0\.5\)/);

  include('\nconst vec4 color = red;');
  await shows('vite-error-overlay .message-body', /`red` is not declared/);
  await shows('vite-error-overlay .file', /library\/color\.glsl:3:20/);
  await shows('vite-error-overlay .frame', /3 \| const vec4 color = red;/);

  include('#include "later.glsl"');
  await shows('vite-error-overlay .message-body', /later\.glsl/);
  project.write({ 'library/later.glsl': 'const vec4 color = vec4(0.75);' });
  await shows('#code', /0\.75/);
  assert.equal(await page.locator('vite-error-overlay').count(), 0);
});

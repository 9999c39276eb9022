// Draws a fragment shader over a canvas, through its translation for WebGL 2.

import { ChamferError, type Port, type Reflection, translate, type Uniform } from '../src/index.ts';
import { BlockData } from '../src/webgpu/index.ts';
import { shapeOf } from '../src/webgpu/types.ts';
import { optionsOf, sourcesOf } from './compile.ts';
import type { State } from './state.ts';

const TEXTURE_SIDE = 8;

export class Picture {
  isPaused = matchMedia('(prefers-reduced-motion: reduce)').matches;
  readonly #canvas: HTMLCanvasElement;
  readonly #gl: WebGL2RenderingContext | null;
  #loaded: { program: WebGLProgram; reflection: Reflection; code: string } | undefined;
  #buffers: WebGLBuffer[] = [];
  #seconds = 0;
  #frame = 0;
  #mouse = [0, 0];
  #isStale = false;

  constructor(canvas: HTMLCanvasElement) {
    this.#canvas = canvas;
    this.#gl = canvas.getContext('webgl2', { alpha: false, antialias: false });
    if (this.#gl) bindChequers(this.#gl);
    canvas.addEventListener('pointermove', ({ offsetX, offsetY }) => {
      this.#mouse = [offsetX, canvas.height - offsetY];
      this.#isStale = true;
    });
    new ResizeObserver(() => {
      canvas.width = canvas.clientWidth;
      canvas.height = canvas.clientHeight;
      this.#isStale = true;
    }).observe(canvas);
    this.#animate(performance.now());
  }

  /** Returns why a fragment shader has no picture, if it has none. */
  async load(state: State): Promise<string | undefined> {
    if (state.stage !== 'fragment') {
      this.#unload();
      return undefined;
    }
    if (!this.#gl || this.#gl.isContextLost()) return 'WebGL 2 is not available.';
    try {
      const options = { ...optionsOf(state), target: 'essl', targetVersion: 300 } as const;
      const { code, reflection } = await translate(sourcesOf(state), { ...options, harden: true });
      return this.#link(this.#gl, code.fragment ?? '', reflection);
    } catch (error) {
      if (!(error instanceof ChamferError)) throw error;
      return `No picture: ${error.diagnostics.find((it) => it.severity === 'error')?.message}`;
    }
  }

  #link(gl: WebGL2RenderingContext, code: string, reflection: Reflection): string | undefined {
    if (code === this.#loaded?.code) return undefined;
    const program = gl.createProgram();
    const stages = [
      [gl.VERTEX_SHADER, vertexShader(reflection.varyings)],
      [gl.FRAGMENT_SHADER, code],
    ] as const;
    let log = '';
    for (const [type, text] of stages) {
      const shader = gl.createShader(type) as WebGLShader;
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      log += gl.getShaderInfoLog(shader);
      gl.deleteShader(shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      log ||= gl.getProgramInfoLog(program) ?? '';
      gl.deleteProgram(program);
      return `WebGL 2 cannot draw this: ${log}`;
    }
    this.#unload();
    this.#loaded = { program, reflection, code };
    this.#isStale = true;
    return undefined;
  }

  #unload(): void {
    this.#gl?.deleteProgram(this.#loaded?.program ?? null);
    this.#gl?.clear(this.#gl.COLOR_BUFFER_BIT);
    this.#loaded = undefined;
  }

  #animate(before: number): void {
    requestAnimationFrame((now) => {
      if (!this.isPaused) {
        this.#seconds += Math.max(now - before, 0) / 1000;
        this.#frame++;
      }
      if (this.#gl && this.#loaded && (this.#isStale || !this.isPaused)) {
        this.#draw(this.#gl, this.#loaded.program, this.#loaded.reflection);
      }
      this.#isStale = false;
      this.#animate(now);
    });
  }

  #draw(gl: WebGL2RenderingContext, program: WebGLProgram, reflection: Reflection): void {
    gl.viewport(0, 0, this.#canvas.width, this.#canvas.height);
    gl.useProgram(program);
    for (const uniform of reflection.uniforms) {
      const location = gl.getUniformLocation(program, uniform.output_name);
      if (location && !uniform.type.includes('sampler')) {
        setUniform(gl, location, uniform, this.#valueOf(uniform));
      }
    }
    for (const [binding, block] of reflection.uniform_blocks.entries()) {
      const data = new BlockData(block);
      for (const member of block.members) {
        if (member.type !== 'struct' && !member.outer_arrays) {
          data.set(member.name, this.#valueOf(member));
        }
      }
      const index = gl.getUniformBlockIndex(program, block.output_name);
      if (index === gl.INVALID_INDEX) continue;
      this.#buffers[binding] ??= gl.createBuffer();
      gl.uniformBlockBinding(program, index, binding);
      gl.bindBufferBase(gl.UNIFORM_BUFFER, binding, this.#buffers[binding]);
      gl.bufferData(gl.UNIFORM_BUFFER, data.bytes, gl.DYNAMIC_DRAW);
    }
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /** What the name of a uniform suggests, or else ones, or the identity. */
  #valueOf(uniform: Uniform): number[] {
    const { columns, rows } = shapeOf(uniform);
    const meanings: [RegExp, number[]][] = [
      [/delta/i, [1 / 60]],
      [/time/i, [this.#seconds]],
      [/frame$/i, [this.#frame]],
      [/resolution/i, [this.#canvas.width, this.#canvas.height]],
      [/mouse/i, [...this.#mouse, 0, 0]],
    ];
    const meant = meanings.find(([pattern]) => pattern.test(uniform.name))?.[1] ?? [];
    return Array.from({ length: columns * rows }, (_, index) =>
      columns > 1 ? Number(index % (rows + 1) === 0) : (meant[index] ?? 1),
    );
  }
}

/** Covers the canvas with one triangle. Each input of floats gets the place in it, from 0 to 1. */
function vertexShader(inputs: readonly Port[]): string {
  const declarations = inputs.map(({ qualifiers, type, output_name }) => {
    return `${qualifiers.join(' ')} out ${type} ${output_name};`;
  });
  const stores = inputs
    .filter(({ type, array_size }) => /^(float|vec\d)$/.test(type) && array_size === 1)
    .map(({ type, output_name }) => `${output_name} = ${type}(vec4(cf_corner, 1.0, 1.0));`);
  return `#version 300 es
    ${declarations.join('\n')}
    void main() {
      vec2 cf_corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
      gl_Position = vec4(cf_corner * 2.0 - 1.0, 0.0, 1.0);
      ${stores.join('\n')}
    }`;
}

function setUniform(
  gl: WebGL2RenderingContext,
  location: WebGLUniformLocation,
  uniform: Uniform,
  values: number[],
): void {
  const { scalar, columns, rows } = shapeOf(uniform);
  if (columns > 1) {
    const size = (columns === rows ? rows : `${columns}x${rows}`) as 4;
    gl[`uniformMatrix${size}fv`](location, false, values);
  } else {
    const suffix = { float16: 'f', float32: 'f', sint32: 'i', uint32: 'ui' }[scalar] as 'f';
    gl[`uniform${rows as 4}${suffix}v`](location, values);
  }
}

/** Every 2D sampler reads this texture. */
function bindChequers(gl: WebGL2RenderingContext): void {
  const texels = new Uint8Array(TEXTURE_SIDE ** 2 * 4);
  for (let y = 0; y < TEXTURE_SIDE; y++) {
    for (let x = 0; x < TEXTURE_SIDE; x++) {
      const color = (x + y) % 2 ? [245, 140 + 10 * y, 50 + 12 * x] : [25, 45 + 8 * x, 80 + 10 * y];
      texels.set([...color, 255], (y * TEXTURE_SIDE + x) * 4);
    }
  }
  const [target, side] = [gl.TEXTURE_2D, TEXTURE_SIDE];
  gl.bindTexture(target, gl.createTexture());
  gl.texImage2D(target, 0, gl.RGBA, side, side, 0, gl.RGBA, gl.UNSIGNED_BYTE, texels);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
}

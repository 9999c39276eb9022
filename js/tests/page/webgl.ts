// Draws an unchanged program with WebGL. Nothing of the translation is used.

import { shapeOf } from '../../src/webgpu/types.ts';
import { BACKGROUND, type Input, type Scene, SIDE, TEXELS, typedArray, VERTICES } from './scene.ts';

/** Under WebGL 1, a program never has what would need the rest. */
type Gl = WebGL2RenderingContext;

export function createContext(isWebGl1: boolean): Gl {
  const attributes = { antialias: false, depth: false, premultipliedAlpha: false };
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const gl = canvas.getContext((isWebGl1 ? 'webgl' : 'webgl2') as 'webgl2', attributes) as Gl;
  for (const name of gl.getSupportedExtensions() ?? []) gl.getExtension(name);
  gl.disable(gl.DITHER);
  return gl;
}

export function link(gl: Gl, vertex: string, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  for (const [index, text] of [vertex, fragment].entries()) {
    const shader = gl.createShader(index ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER) as WebGLShader;
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  throw new Error(`WebGL does not link it: ${gl.getProgramInfoLog(program)}`);
}

/** The pixels, from the top row down. */
export function drawWithWebGl(gl: Gl, program: WebGLProgram, scene: Scene): Uint8Array {
  gl.useProgram(program);
  for (const attribute of scene.attributes) setAttribute(gl, program, attribute);
  for (const uniform of scene.uniforms) setUniform(gl, program, uniform);
  if (gl instanceof WebGL2RenderingContext) setBlocks(gl, program, scene.uniforms);
  for (const [unit, texture] of scene.textures.entries()) {
    gl.activeTexture(gl.TEXTURE0 + unit);
    setTexture(gl, texture);
    gl.uniform1i(gl.getUniformLocation(program, texture.name), unit);
  }
  gl.clearColor(...(BACKGROUND.map((byte) => byte / 255) as [number, number, number, number]));
  gl.clear(gl.COLOR_BUFFER_BIT);
  gl.drawArrays(gl.TRIANGLES, 0, VERTICES);
  const pixels = new Uint8Array(SIDE * SIDE * 4);
  for (let row = 0; row < SIDE; row++) {
    const into = pixels.subarray((SIDE - 1 - row) * SIDE * 4);
    gl.readPixels(0, row, SIDE, 1, gl.RGBA, gl.UNSIGNED_BYTE, into);
  }
  return pixels;
}

function setAttribute(gl: Gl, program: WebGLProgram, attribute: Input): void {
  const { scalar, columns, rows } = shapeOf(attribute);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, typedArray(attribute), gl.STATIC_DRAW);
  for (let column = 0; column < columns; column++) {
    const location = gl.getAttribLocation(program, attribute.name) + column;
    const place = [4 * rows * columns, 4 * rows * column] as const;
    const integer = scalar === 'sint32' ? gl.INT : gl.UNSIGNED_INT;
    gl.enableVertexAttribArray(location);
    if (scalar === 'float32') gl.vertexAttribPointer(location, rows, gl.FLOAT, false, ...place);
    else gl.vertexAttribIPointer(location, rows, integer, ...place);
  }
}

function setUniform(gl: Gl, program: WebGLProgram, uniform: Input): void {
  const location = gl.getUniformLocation(program, uniform.name);
  const { columns, rows } = shapeOf(uniform);
  const size = (columns === rows || columns === 1 ? rows : `${columns}x${rows}`) as 4;
  const suffix = ({ i: 'i', b: 'i', u: 'ui' }[uniform.type[0] as 'i'] ?? 'f') as 'f';
  if (columns > 1) gl[`uniformMatrix${size}fv`](location, false, uniform.values);
  else gl[`uniform${size}${suffix}v`](location, uniform.values);
}

function setBlocks(gl: Gl, program: WebGLProgram, uniforms: readonly Input[]): void {
  for (let block = 0; block < gl.getProgramParameter(program, gl.ACTIVE_UNIFORM_BLOCKS); block++) {
    const size = gl.getActiveUniformBlockParameter(program, block, gl.UNIFORM_BLOCK_DATA_SIZE);
    const words = new Uint32Array(size / 4);
    for (const uniform of uniforms) {
      const indices = gl.getUniformIndices(program, [uniform.name]) ?? [];
      const query = (key: number): number => gl.getActiveUniforms(program, indices, key)[0];
      if (query(gl.UNIFORM_BLOCK_INDEX) !== block) continue;
      const { columns, rows } = shapeOf(uniform);
      for (const [index, word] of new Uint32Array(typedArray(uniform).buffer).entries()) {
        const place = [Math.floor(index / rows) % columns, index % rows];
        const [line = 0, within = 0] = query(gl.UNIFORM_IS_ROW_MAJOR) ? place.reverse() : place;
        const element = Math.floor(index / rows / columns) * query(gl.UNIFORM_ARRAY_STRIDE);
        const offset = query(gl.UNIFORM_OFFSET) + element + line * query(gl.UNIFORM_MATRIX_STRIDE);
        words[offset / 4 + within] = word;
      }
    }
    gl.uniformBlockBinding(program, block, block);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, block, gl.createBuffer());
    gl.bufferData(gl.UNIFORM_BUFFER, words, gl.STATIC_DRAW);
  }
}

function setTexture(gl: Gl, { type, values }: Input): void {
  let target: number = type.includes('Cube') ? gl.TEXTURE_CUBE_MAP : gl.TEXTURE_2D;
  if (type === 'sampler3D') target = gl.TEXTURE_3D;
  if (type === 'sampler2DArray') target = gl.TEXTURE_2D_ARRAY;
  gl.bindTexture(target, gl.createTexture());
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  const bytes = new Uint8Array(values);
  if (target === gl.TEXTURE_3D || target === gl.TEXTURE_2D_ARRAY) {
    gl.texImage3D(target, 0, gl.RGBA, TEXELS, TEXELS, 6, 0, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return;
  }
  const isDepth = type.endsWith('Shadow');
  if (isDepth) gl.texParameteri(target, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  const [internal, format, scalar] = isDepth
    ? [gl.DEPTH_COMPONENT16, gl.DEPTH_COMPONENT, gl.UNSIGNED_SHORT]
    : [gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE];
  for (let layer = 0; layer < (target === gl.TEXTURE_2D ? 1 : 6); layer++) {
    const face = target === gl.TEXTURE_2D ? target : gl.TEXTURE_CUBE_MAP_POSITIVE_X + layer;
    const data = isDepth
      ? new Uint16Array(bytes.buffer).subarray(layer * TEXELS ** 2)
      : bytes.subarray(layer * TEXELS ** 2 * 4);
    gl.texImage2D(face, 0, internal, TEXELS, TEXELS, 0, format, scalar, data);
  }
}

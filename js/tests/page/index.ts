// What the tests call in Chromium.

import { type Target, translate } from 'chamfer';
import type { Case } from '../support/records.ts';
import { BACKGROUND, makeScene, SIDE, Unsupported } from './scene.ts';
import { createContext, drawWithWebGl, link } from './webgl.ts';
import { drawWithWebGpu } from './webgpu.ts';

export { compute } from './webgpu.ts';

/** By how much a channel may differ, of 255. */
const TOLERANCE = 3;
/** The share of the covered pixels that may differ more, since edges and steps move. */
const MOST_WRONG = 0.02;
const MOST_SCENES = 8;

/**
 * Draws a program unchanged through WebGL, and translated through WebGPU. It is `skipped` if no
 * scene gives WebGL a picture of several colours.
 */
export async function compareDrawing({ sources, options }: Case): Promise<string> {
  const { vertex = '', fragment = '' } = sources;
  const gl = createContext(options.spec === 'webgl1');
  try {
    const program = link(gl, vertex, fragment);
    for (let seed = 0; seed < MOST_SCENES; seed++) {
      const scene = makeScene(gl, program, seed);
      const wanted = drawWithWebGl(gl, program, scene);
      const covered = pixelsOf(wanted).filter((pixel) => String(pixel) !== String(BACKGROUND));
      if (covered.length < SIDE ** 2 / 20 || new Set(covered.map(String)).size < 8) continue;

      const enable = 'shadow-level-zero';
      const translation = await translate(sources, { ...options, target: 'wgsl', enable });
      const found = pixelsOf(await drawWithWebGpu(translation, scene));
      const wrong = pixelsOf(wanted).filter((pixel, index) =>
        pixel.some((byte, channel) => Math.abs(byte - (found[index]?.[channel] ?? 0)) > TOLERANCE),
      );
      if (wrong.length <= covered.length * MOST_WRONG) return 'same';
      return `different: ${wrong.length} of ${covered.length} pixels`;
    }
    return 'skipped: it draws too little';
  } catch (error) {
    if (error instanceof Unsupported) return `skipped: it has a ${error.message}`;
    throw error;
  } finally {
    gl.getExtension('WEBGL_lose_context')?.loseContext();
  }
}

export function failuresInWorker(targets: Target[]): Promise<unknown> {
  const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  worker.postMessage(targets);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = reject;
  });
}

function pixelsOf(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: bytes.length / 4 }, (_, it) => bytes.subarray(4 * it, 4 * it + 4));
}

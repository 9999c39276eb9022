// The layouts of vertex buffers, with the locations that the translation has chosen.

import type { Port, Reflection } from '../reflection.ts';
import { shapeOf, withoutFirstIndex } from './types.ts';

/** A vertex buffer, whose attributes are named as in the source. */
export interface VertexBuffer {
  /**
   * The format of each, in the order of the buffer. That of a matrix is the format of one column.
   * Without an `offset`, an attribute follows the one before it.
   */
  attributes: Record<string, GPUVertexFormat | { format: GPUVertexFormat; offset: number }>;
  /** By default, where the last attribute ends. */
  arrayStride?: number;
  stepMode?: GPUVertexStepMode;
}

/**
 * The `buffers` of a pipeline's vertex state. An attribute that the program does not read keeps its
 * room. By default, each of `reflection.attributes` has a buffer of its own, in its own type.
 */
export function vertexLayouts(
  reflection: Reflection,
  buffers: readonly VertexBuffer[] = reflection.attributes.map(ownBuffer),
): GPUVertexBufferLayout[] {
  const ports = new Map(reflection.attributes.map((port) => [withoutFirstIndex(port.name), port]));
  for (const name of ports.keys()) {
    if (!buffers.some((buffer) => Object.hasOwn(buffer.attributes, name))) {
      throw new RangeError(`no vertex buffer has the attribute \`${name}\``);
    }
  }
  return buffers.map((buffer) => layOut(buffer, ports));
}

function ownBuffer(port: Port): VertexBuffer {
  const { scalar, rows } = shapeOf(port);
  const format = (rows === 1 ? scalar : `${scalar}x${rows}`) as GPUVertexFormat;
  return { attributes: { [withoutFirstIndex(port.name)]: format } };
}

function layOut(buffer: VertexBuffer, ports: Map<string, Port>): GPUVertexBufferLayout {
  const attributes: GPUVertexAttribute[] = [];
  let offset = 0;
  let end = 0;
  for (const [name, given] of Object.entries(buffer.attributes)) {
    const format = typeof given === 'string' ? given : given.format;
    if (typeof given !== 'string') offset = given.offset;
    const port = ports.get(name);
    const count = port ? shapeOf(port).columns * port.array_size : 1;
    for (let index = 0; index < count; index++) {
      if (port) attributes.push({ shaderLocation: locationOf(port) + index, format, offset });
      offset += sizeOf(format);
    }
    end = Math.max(end, offset);
  }
  const { arrayStride = end, stepMode = 'vertex' } = buffer;
  return { arrayStride, stepMode, attributes };
}

function locationOf({ name, location }: Port): number {
  if (location !== null) return location;
  throw new TypeError(`\`${name}\` has no location: use the reflection of a translation to WGSL`);
}

function sizeOf(format: GPUVertexFormat): number {
  if (format === 'unorm10-10-10-2') return 4;
  const [, bits, count = 1] = /^[a-z]+(8|16|32)(?:x([234]))?(?:-bgra)?$/.exec(format) ?? [];
  if (!bits) throw new TypeError(`there is no vertex format \`${format}\``);
  return (Number(bits) / 8) * Number(count);
}

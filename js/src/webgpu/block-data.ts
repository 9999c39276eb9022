// The bytes of a block, written by the names that `glGetUniformLocation` takes.

import type { Block, Member, Reflection, Struct } from '../reflection.ts';
import { BYTES, type Scalar, shapeOf, withoutFirstIndex } from './types.ts';

/** Matrices go by columns, and the elements of an array follow each other, as in WebGL. */
export type Numbers = number | boolean | ArrayLike<number | boolean>;

/** A leaf, from one of its elements on. */
interface Place {
  member: Member;
  offset: number;
  /** How many elements follow, with this one. */
  count: number;
}

const WRITERS: Record<Scalar, (view: DataView, offset: number, value: number) => void> = {
  float16: (view, offset, value) => view.setFloat16(offset, value, true),
  float32: (view, offset, value) => view.setFloat32(offset, value, true),
  sint32: (view, offset, value) => view.setInt32(offset, value, true),
  uint32: (view, offset, value) => view.setUint32(offset, value, true),
};

export class BlockData {
  /** Its size is rounded up to a multiple of 16 bytes, as WGSL's is. */
  readonly bytes: ArrayBuffer;
  readonly #view: DataView;
  readonly #members: readonly Member[];
  readonly #structs: readonly Struct[];
  readonly #places = new Map<string, Place>();

  /** Starts as zeros, and the initialisers of the members that have one. */
  constructor({ size, members, structs = [] }: Pick<Block, 'size' | 'members' | 'structs'>) {
    this.bytes = new ArrayBuffer(Math.ceil(size / 16) * 16);
    this.#view = new DataView(this.bytes);
    this.#members = members;
    this.#structs = structs;
    for (const { name, initial_value } of members) {
      if (initial_value.length > 0) this.set(name, initial_value);
    }
  }

  /** The uniforms that are declared outside blocks. */
  static ofDefaultBlock({ default_block, uniforms, atomic_counters }: Reflection): BlockData {
    const counters = atomic_counters.map(({ name }) => name);
    const members = uniforms.filter((it) => it.offset !== null && !counters.includes(it.name));
    return new BlockData({ size: default_block?.size ?? 0, members });
  }

  has(name: string): boolean {
    return this.#find(name) !== undefined;
  }

  /** Sets a scalar, a vector or a matrix, or elements of an array from the named one on. */
  set(name: string, value: Numbers): void {
    const place = this.#find(name);
    if (!place) throw new RangeError(`the block has no member \`${name}\``);
    const { member, offset, count } = place;
    const { scalar, columns, rows } = shapeOf(member);
    const numbers = typeof value === 'object' ? value : [value];
    const each = columns * rows;
    if (!(numbers?.length > 0) || numbers.length % each !== 0 || numbers.length > each * count) {
      const expected = count > 1 ? `up to ${count} times ${each}` : each;
      throw new RangeError(`\`${name}\` is a \`${member.type}\`, and takes ${expected} numbers`);
    }

    const [columnStride, rowStride] = member.row_major
      ? [BYTES[scalar], member.matrix_stride]
      : [member.matrix_stride, BYTES[scalar]];
    const isBoolean = member.type.startsWith('b');
    for (let index = 0; index < numbers.length; index++) {
      const element = offset + Math.floor(index / each) * member.array_stride;
      const column = element + (Math.floor(index / rows) % columns) * columnStride;
      const number = Number(isBoolean ? Boolean(numbers[index]) : numbers[index]);
      WRITERS[scalar](this.#view, column + (index % rows) * rowStride, number);
    }
  }

  #find(name: string): Place | undefined {
    const place = this.#places.get(name) ?? this.#findAmong(this.#members, name, 0);
    if (place) this.#places.set(name, place);
    return place;
  }

  #findAmong(members: readonly Member[], path: string, start: number): Place | undefined {
    for (const member of members) {
      const name = withoutFirstIndex(member.name);
      const place = path.startsWith(name) && this.#findIn(member, path.slice(name.length), start);
      if (place) return place;
    }
    return undefined;
  }

  /** `path` is what follows the name of `member`, which lies in a struct at `start`. */
  #findIn(member: Member, path: string, start: number): Place | undefined {
    let rest = path;
    let offset = start + (member.offset ?? 0);
    for (const [length, stride] of member.outer_arrays ?? []) {
      const [text = '', index] = /^\[(\d+)\]/.exec(rest) ?? [];
      if (!(Number(index) < length)) return undefined;
      offset += Number(index) * stride;
      rest = rest.slice(text.length);
    }
    const struct = this.#structs[member.struct ?? -1];
    if (struct) {
      return rest[0] === '.' ? this.#findAmong(struct.members, rest.slice(1), offset) : undefined;
    }
    const index = rest === '' ? 0 : Number(/^\[(\d+)\]$/.exec(rest)?.[1]);
    if (!(index < member.array_size)) return undefined;
    offset += index * member.array_stride;
    return { member, offset, count: member.array_size - index };
  }
}

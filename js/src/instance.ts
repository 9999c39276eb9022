// An instance of a module, and the queues of strings that go to it and come from it. Their other
// end is `js/wasm/src/host.rs`.

import type { File } from './files.ts';

export type Operation = 'configure' | 'translate' | 'check' | 'reflect' | 'describe';

/** Must not throw. */
export type FindInclude = (name: string, from: string, isQuoted: boolean) => File | undefined;

type Exports = Record<Operation | 'start', () => void> & {
  memory: WebAssembly.Memory;
};

/** The most bytes that UTF-8 takes for one unit of UTF-16. */
const BYTES_PER_UNIT = 3;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function decode(bytes: Uint8Array | undefined): string {
  return decoder.decode(bytes);
}

export class Instance {
  readonly #exports: Exports;
  /** The next one is last. */
  #outgoing: string[] = [];
  #incoming: Uint8Array<ArrayBuffer>[] = [];
  #findInclude: FindInclude | undefined;

  constructor(module: WebAssembly.Module) {
    const host = {
      peek: () => (this.#outgoing.at(-1)?.length ?? 0) * BYTES_PER_UNIT,
      pop: (start: number, capacity: number) =>
        encoder.encodeInto(this.#outgoing.pop() ?? '', this.#bytes(start, capacity)).written,
      push: (start: number, length: number) => {
        this.#incoming.push(this.#bytes(start, length).slice());
      },
      include: (isQuoted: number) => this.#include(isQuoted !== 0),
      panic: () => {
        throw new Error(decode(this.#incoming.pop()));
      },
    };
    this.#exports = new WebAssembly.Instance(module, { host }).exports as Exports;
    this.#exports.start();
  }

  /** What the operation sends back. If this throws, the instance must not be used again. */
  call(
    operation: Operation,
    strings: readonly string[],
    findInclude?: FindInclude,
  ): Uint8Array<ArrayBuffer>[] {
    this.#outgoing = strings.toReversed();
    this.#incoming = [];
    this.#findInclude = findInclude;
    this.#exports[operation]();
    return this.#incoming;
  }

  #include(isQuoted: boolean): boolean {
    const from = decode(this.#incoming.pop());
    const name = decode(this.#incoming.pop());
    const file = this.#findInclude?.(name, from, isQuoted);
    if (file) this.#outgoing.push(file.text, file.name);
    return file !== undefined;
  }

  /** An address past 2 GiB arrives as a negative number. */
  #bytes(start: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length >>> 0);
  }
}

// An instance of a module, and the queues of strings that go to it and come from it. Their other
// end is `js/wasm/src/host.rs`.

import type { File } from './files.ts';

export type Operation = 'configure' | 'translate' | 'check' | 'reflect' | 'describe';

/** Must not throw. */
export type FindInclude = (name: string, from: string, isQuoted: boolean) => File | undefined;

/** What a module sends: text, or the words of SPIR-V. */
export type Sent = string | Uint32Array<ArrayBuffer>;

type Exports = Record<Operation | 'start', () => void> & {
  memory: WebAssembly.Memory;
};

/** The most bytes that UTF-8 takes for one unit of UTF-16. */
const BYTES_PER_UNIT = 3;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export class Instance {
  readonly #exports: Exports;
  /** The next one is last. */
  #outgoing: string[] = [];
  #incoming: Sent[] = [];
  #findInclude: FindInclude | undefined;

  constructor(module: WebAssembly.Module) {
    const host = {
      peek: () => (this.#outgoing.at(-1)?.length ?? 0) * BYTES_PER_UNIT,
      pop: (start: number, capacity: number) =>
        encoder.encodeInto(this.#outgoing.pop() ?? '', this.#bytes(start, capacity)).written,
      push_text: (start: number, length: number) => {
        this.#incoming.push(decoder.decode(this.#bytes(start, length)));
      },
      push_words: (start: number, count: number) => {
        this.#incoming.push(
          new Uint32Array(this.#exports.memory.buffer, start >>> 0, count).slice(),
        );
      },
      include: (isQuoted: number) => this.#include(isQuoted !== 0),
      panic: () => {
        throw new Error(String(this.#incoming.pop()));
      },
    };
    this.#exports = new WebAssembly.Instance(module, { host }).exports as Exports;
    this.#exports.start();
  }

  /** What the operation sends back. If this throws, the instance must not be used again. */
  call(operation: Operation, strings: readonly string[], findInclude?: FindInclude): Sent[] {
    this.#outgoing = strings.toReversed();
    this.#incoming = [];
    this.#findInclude = findInclude;
    this.#exports[operation]();
    return this.#incoming;
  }

  #include(isQuoted: boolean): boolean {
    const from = String(this.#incoming.pop());
    const name = String(this.#incoming.pop());
    const file = this.#findInclude?.(name, from, isQuoted);
    if (file) this.#outgoing.push(file.text, file.name);
    return file !== undefined;
  }

  /** An address past 2 GiB arrives as a negative number. */
  #bytes(start: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#exports.memory.buffer, start >>> 0, length >>> 0);
  }
}

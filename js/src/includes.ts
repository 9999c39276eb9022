// The module cannot wait for a promise. So an include that has not arrived counts as missing, and
// the call is made again once it has.

import { type File, type Includer, type Text, toFile } from './files.ts';
import type { FindInclude } from './instance.ts';

/** The includes of one call. The includer is asked once for each. */
export class Includes {
  readonly #includer: Includer | undefined;
  readonly #answers = new Map<string, File | undefined>();
  #awaited: Promise<void>[] = [];

  constructor(includer: Includer | undefined) {
    if (includer !== undefined && typeof includer !== 'function') {
      throw new TypeError('`include` must be a function from a name to a text');
    }
    this.#includer = includer;
  }

  readonly find: FindInclude = (name, from, isQuoted) => {
    const key = JSON.stringify([name, from, isQuoted]);
    if (this.#answers.has(key)) return this.#answers.get(key);
    this.#answers.set(key, undefined);
    const keep = (text: Text | undefined): void => {
      if (text != null) this.#answers.set(key, toFile(text, name, 'the result of `include`'));
    };
    try {
      const answer = this.#includer?.(name, { from, isQuoted });
      if (isPromise(answer)) this.#awaited.push(Promise.resolve(answer).then(keep));
      else keep(answer);
    } catch (error) {
      // An exception must not pass through the module.
      this.#awaited.push(Promise.reject(error));
    }
    return this.#answers.get(key);
  };

  get areComplete(): boolean {
    return this.#awaited.length === 0;
  }

  /** Rejects with what the includer has thrown. */
  async arrive(): Promise<void> {
    await Promise.all(this.#awaited.splice(0));
  }
}

function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === 'function';
}

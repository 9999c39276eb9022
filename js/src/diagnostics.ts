/** An error or a warning. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  /** A stable name for its kind, such as `undeclared`. */
  code: string;
  message: string;
  notes: string[];
  location: Location | null;
  /** As the command shows it, with the lines of the source. */
  rendered: string;
}

/** A place as the author counts it, after `#line`. */
export interface Location {
  file: string;
  /** From 1. */
  line: number;
  /** In Unicode characters, from 1. */
  column: number;
  /** In Unicode characters. */
  length: number;
}

/** Shaders or options were refused. The message shows every diagnostic. */
export class ChamferError extends Error {
  override readonly name = 'ChamferError';
  /** The errors, and the warnings among them. */
  readonly diagnostics: Diagnostic[];

  constructor(diagnostics: Diagnostic[], options?: ErrorOptions) {
    const shown = diagnostics.map((diagnostic) => diagnostic.rendered).join('');
    super(shown.trimEnd(), options);
    this.diagnostics = diagnostics;
  }
}

/** For a panic, or a module that has run out of stack or memory. */
export function internalError(cause: unknown): ChamferError {
  const message = `chamfer has failed: ${cause instanceof Error ? cause.message : String(cause)}`;
  const rendered = `error: ${message}\n`;
  const diagnostic: Diagnostic = {
    severity: 'error',
    code: 'fault',
    message,
    notes: [],
    location: null,
    rendered,
  };
  return new ChamferError([diagnostic], { cause });
}

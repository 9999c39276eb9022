// CodeMirror, for the sources and for the output.

import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from '@codemirror/language';
import { clike } from '@codemirror/legacy-modes/mode/clike';
import { diff } from '@codemirror/legacy-modes/mode/diff';
import { json } from '@codemirror/legacy-modes/mode/javascript';
import { setDiagnostics } from '@codemirror/lint';
import { Compartment, EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Diagnostic, Location } from '../src/index.ts';

const KEYWORDS = `attribute break buffer case const constant continue default device discard do else
  flat fn for fragment highp if in inout kernel layout let loop lowp mediump namespace out precision
  readonly register return shared static struct switch thread threadgroup uniform using var varying
  vertex while writeonly cbuffer`;
const TYPES = [
  /^(void|[ifu]32|f16|array|(bool|u?int|float|half|double)[\dx]*|[biud]?(vec|mat)\d\w*)$/,
  /^([iu]?(sampler|image)([123CB]\w*)?|[tT]exture(_|[123])\w+|Op[A-Z]\w+)$/,
];

function readDirective(stream: StringStream): string {
  stream.eatWhile(/\w/);
  return 'meta';
}

/** One mode serves all the languages that are like C. */
const code = clike({
  name: 'shader',
  keywords: Object.fromEntries(KEYWORDS.split(/\s+/).map((word) => [word, true])),
  types: ((word: string) => TYPES.some((pattern) => pattern.test(word))) as never,
  atoms: { true: true, false: true },
  hooks: {
    '#': readDirective,
    '@': readDirective,
  },
});

const LANGUAGES = {
  code: [StreamLanguage.define(code), lineNumbers()],
  json: [StreamLanguage.define(json), lineNumbers()],
  diff: StreamLanguage.define(diff),
  text: [],
};

export type Language = keyof typeof LANGUAGES;

const COLORS = HighlightStyle.define([
  { tag: tags.keyword, color: '#c9a0ff' },
  { tag: [tags.typeName, tags.propertyName], color: '#74c7ec' },
  { tag: [tags.number, tags.atom, tags.bool, tags.null], color: '#f5b14c' },
  { tag: [tags.string, tags.inserted], color: 'var(--good)' },
  { tag: tags.deleted, color: 'var(--error)' },
  { tag: tags.meta, color: '#e99ac4' },
  { tag: tags.comment, color: 'var(--faint)' },
]);

const THEME = EditorView.theme(
  {
    '&': { height: '100%', fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--code)', lineHeight: '1.5' },
    '.cm-content': { padding: '8px 0', caretColor: 'var(--accent)' },
    '.cm-content:first-child': { paddingLeft: '8px' },
    '.cm-gutters': { background: 'var(--pane)', color: '#66718a', border: 'none' },
    '.cm-lineNumbers .cm-gutterElement': { minWidth: '38px', padding: '0 8px' },
  },
  { dark: true },
);

function basics(label: string): Extension {
  const attributes = EditorView.contentAttributes.of({ 'aria-label': label });
  return [THEME, syntaxHighlighting(COLORS), attributes];
}

export class SourceEditor {
  readonly #view: EditorView;

  constructor(parent: HTMLElement, label: string, hint: string, onEdit: (text: string) => void) {
    const extensions = [
      basics(label),
      LANGUAGES.code,
      placeholder(hint),
      history(),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of('    '),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        const isOwn = transactions.some((transaction) => transaction.isUserEvent('load'));
        if (docChanged && !isOwn) onEdit(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  /** Replaces the text, in a step that can be undone. */
  load(text: string): void {
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    const selection = { anchor: 0 };
    this.#view.dispatch({ changes, selection, scrollIntoView: true, userEvent: 'load' });
  }

  underline(diagnostics: readonly Diagnostic[]): void {
    const marks = diagnostics.flatMap(({ location, severity, message, notes }) => {
      if (!location) return [];
      return { ...this.#range(location), severity, message: [message, ...notes].join('\n') };
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  select(location: Location): void {
    const { from, to } = this.#range(location);
    this.#view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    this.#view.focus();
  }

  /** After `#line`, a location may lie outside the text. */
  #range({ line, column, length }: Location): { from: number; to: number } {
    const { doc } = this.#view.state;
    const start = doc.line(Math.min(Math.max(line, 1), doc.lines)).from;
    const characters = [...doc.sliceString(start)];
    const offset = (count: number): number => start + characters.slice(0, count).join('').length;
    return { from: offset(column - 1), to: offset(column - 1 + length) };
  }
}

export class OutputViewer {
  readonly #view: EditorView;
  readonly #mode = new Compartment();
  #subject = '';

  constructor(parent: HTMLElement) {
    const extensions = [basics('Output'), EditorState.readOnly.of(true), this.#mode.of([])];
    this.#view = new EditorView({ parent, extensions });
  }

  /** It stays scrolled where it is while the `subject` stays the same. */
  show(subject: string, text: string, language: Language, wraps: boolean): void {
    const { scrollDOM, state } = this.#view;
    const top = subject === this.#subject ? scrollDOM.scrollTop : 0;
    this.#subject = subject;
    this.#view.dispatch({
      changes: { from: 0, to: state.doc.length, insert: text },
      effects: this.#mode.reconfigure([LANGUAGES[language], wraps ? EditorView.lineWrapping : []]),
    });
    scrollDOM.scrollTop = top;
  }
}

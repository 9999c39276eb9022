// The playground: connects the controls to the state, and shows what comes of it.

import type { Diagnostic } from '../src/index.ts';
import { compile, type Output, RULES_NAME, SOURCE_NAME } from './compile.ts';
import { OutputViewer, SourceEditor } from './editor.ts';
import { EXAMPLES, FIRST_EXAMPLE } from './examples.ts';
import { Picture } from './picture.ts';
import { fromFragment, type State, TARGETS, toFragment, VIEWS } from './state.ts';

/** How long typing must pause before the shader is translated. */
const DELAY_MS = 120;
const FLAGS = ['optimize', 'minify'] as const;

function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const exampleChoice = byId<HTMLSelectElement>('example');
const stageChoice = byId<HTMLSelectElement>('stage');
const passChoice = byId<HTMLSelectElement>('pass');
const viewer = new OutputViewer(byId('output'));
const picture = new Picture(byId('picture'));
const editors = new Map([
  [SOURCE_NAME, new SourceEditor(byId('source'), 'GLSL', 'Write GLSL', (it) => edit('source', it))],
  [
    RULES_NAME,
    new SourceEditor(byId('rules'), 'Rules', 'pow($x, 2.0) => $x * $x;', (it) => edit('rules', it)),
  ],
]);

let state = FIRST_EXAMPLE;
let timer: number | undefined;

function edit(key: 'source' | 'rules', text: string): void {
  state = { ...state, [key]: text };
  exampleChoice.value = '';
  clearTimeout(timer);
  timer = window.setTimeout(() => change({}), DELAY_MS);
}

async function change(changes: Partial<State>): Promise<void> {
  const shown = { ...state, ...changes };
  state = shown;
  const fragment = await toFragment(shown);
  if (shown === state) history.replaceState(null, '', `#${fragment}`);
  await show(shown);
}

function load(loaded: State): void {
  state = loaded;
  editors.get(SOURCE_NAME)?.load(loaded.source);
  editors.get(RULES_NAME)?.load(loaded.rules);
  stageChoice.value = loaded.stage;
  for (const flag of FLAGS) byId<HTMLInputElement>(flag).checked = loaded[flag];
  exampleChoice.value = Object.keys(EXAMPLES).find((name) => EXAMPLES[name] === loaded) ?? '';
}

async function show(shown: State): Promise<void> {
  const { diagnostics, output } = await compile(shown);
  if (shown !== state) return;
  showProblems(diagnostics);
  showOutput(output);
  byId('picture-pane').hidden = shown.stage !== 'fragment';
  const reason = await picture.load(shown);
  const note = byId('picture-note');
  note.replaceChildren(...withCode(reason ?? ''));
  note.hidden = !reason;
}

/** Diagnostics put code between backquotes. */
function withCode(text: string): (Node | string)[] {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 ? create('code', {}, part) : part));
}

function showProblems(diagnostics: readonly Diagnostic[]): void {
  for (const [name, editor] of editors) {
    editor.underline(diagnostics.filter(({ location }) => location?.file === name));
  }
  const items = diagnostics.map(({ severity, message, notes, location }) => {
    const file = location?.file === SOURCE_NAME ? '' : `${location?.file}, `;
    const heading = create('b', {}, location ? `${file}line ${location.line}` : severity);
    const onclick = () => location && editors.get(location.file)?.select(location);
    const details = notes.map((note) => create('small', {}, ...withCode(note)));
    const button = create('button', { onclick }, heading, ...withCode(` ${message}`), ...details);
    return create('li', { className: severity }, button);
  });
  if (items.length === 0) items.push(create('li', { className: 'none' }, '✓ No problems'));
  byId('problems').replaceChildren(...items);
}

function showOutput({ text, language, status, file, passes }: Output): void {
  const tab = state.view === 'code' ? state.target : state.view;
  for (const button of byId('tabs').querySelectorAll('button')) {
    button.ariaSelected = String(button.name === tab);
  }
  viewer.show(`${tab} ${passes?.shown}`, text, language, state.minify);
  byId('status').textContent = status;

  passChoice.hidden = !passes;
  passChoice.replaceChildren(...(passes?.names ?? []).map((name) => new Option(name)));
  passChoice.value = passes?.shown ?? '';

  const download = byId<HTMLAnchorElement>('download');
  URL.revokeObjectURL(download.href);
  download.hidden = !file;
  if (file) Object.assign(download, { href: URL.createObjectURL(file), download: file.name });
}

async function openLink(): Promise<void> {
  let isDamaged = false;
  try {
    load(location.hash ? await fromFragment(location.hash.slice(1)) : FIRST_EXAMPLE);
  } catch {
    isDamaged = true;
    load(FIRST_EXAMPLE);
  }
  await show(state);
  if (isDamaged) {
    const heading = create('b', {}, 'This link is damaged.');
    const item = create('li', { className: 'error' }, heading, ' Here is an example instead.');
    byId('problems').replaceChildren(item);
  }
}

async function share(): Promise<void> {
  const button = byId('share');
  await change({});
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = 'Copied';
  } catch {
    button.textContent = 'See URL';
  }
  setTimeout(() => {
    button.textContent = 'Copy link';
  }, 1500);
}

function showPaused(isPaused: boolean): void {
  picture.isPaused = isPaused;
  byId('pause').textContent = isPaused ? 'Play' : 'Pause';
}

function addTab(name: string, title: string, changes: Partial<State>): void {
  const onclick = () => change(changes);
  byId('tabs').append(create('button', { name, role: 'tab', onclick }, title));
}

for (const [target, title] of Object.entries(TARGETS)) {
  addTab(target, title, { target: target as State['target'], view: 'code' });
}
for (const [view, title] of Object.entries(VIEWS)) {
  addTab(view, title, { view: view as State['view'] });
}
for (const flag of FLAGS) {
  const box = byId<HTMLInputElement>(flag);
  box.onchange = () => change({ [flag]: box.checked });
}
exampleChoice.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
exampleChoice.onchange = () => {
  load(EXAMPLES[exampleChoice.value] ?? FIRST_EXAMPLE);
  change({});
};
stageChoice.onchange = () => change({ stage: stageChoice.value as State['stage'] });
passChoice.onchange = () => change({ pass: passChoice.value });
byId('share').onclick = share;
byId('pause').onclick = () => showPaused(!picture.isPaused);
window.onhashchange = openLink;
showPaused(picture.isPaused);
openLink();

// The playground, opened from the disk in Chromium.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, afterEach, beforeEach, test } from 'node:test';
import { translate } from 'chamfer';
import type { Page } from 'playwright-core';
import { colorsAt, eventually, launch } from './support/browser.ts';

const ADDRESS = new URL('../dist/playground/index.html', import.meta.url).href;
const RED = `precision mediump float;
uniform float gain;
void main() { gl_FragColor = vec4(gain, 0.0, 0.0, 1.0); }`;

const browser = await launch();
after(() => browser.close());

let page: Page;
let complaints: string[];

beforeEach(async () => {
  // That pauses the picture, which is slow to draw without a GPU.
  page = await browser.newPage({ reducedMotion: 'reduce' });
  complaints = [];
  page.on('pageerror', (error) => complaints.push(String(error)));
  page.on('request', (request) => {
    if (!request.isNavigationRequest() && /^(file|http)/.test(request.url())) {
      complaints.push(`it loads ${request.url()}`);
    }
  });
  await page.goto(ADDRESS);
  await shows('#status', /bytes of WGSL/);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(complaints, []);
});

function shows(selector: string, wanted: RegExp): Promise<void> {
  return eventually(async () => assert.match(await page.locator(selector).innerText(), wanted));
}

function pictureIs(color: number[]): Promise<void> {
  return eventually(async () => {
    assert.deepEqual(await colorsAt(page.locator('#picture'), [[0.5, 0.5]]), [color]);
  });
}

async function type(name: 'GLSL' | 'Rules', text: string): Promise<void> {
  await page.getByRole('textbox', { name }).focus();
  await page.keyboard.press('ControlOrMeta+A');
  await page.keyboard.insertText(text);
}

const openTab = (name: string) => page.getByRole('tab', { name, exact: true }).click();

test('each example translates to each target', async () => {
  const names = await page.locator('#example option:not([hidden])').allTextContents();
  assert.ok(names.length >= 4);
  for (const name of names) {
    await page.getByLabel('Example').selectOption(name);
    for (const target of ['ESSL', 'GLSL', 'SPIR-V', 'HLSL', 'MSL', 'WGSL']) {
      await openTab(target);
      await shows('#status', new RegExp(`bytes of ${target}`));
      await shows('#problems', /No problems/);
    }
  }
});

test('typing changes the picture, the output and the reflection', async () => {
  await type('GLSL', RED);
  await pictureIs([255, 0, 0]);
  await shows('#output', /uniforms\.gain/);

  const downloading = page.waitForEvent('download');
  await page.getByText('Download').click();
  const { code } = await translate({ fragment: RED }, { target: 'wgsl' });
  assert.equal(readFileSync(await (await downloading).path(), 'utf8'), code.fragment);

  await openTab('SPIR-V');
  await shows('#output', /^OpEntryPoint 4 \d+ "main" \d+$/m);
  await openTab('Reflection');
  await shows('#output', /"format": 2/);
});

test('a mistake is underlined and listed, and its text stays text', async () => {
  await type('GLSL', RED.replace('(gain', '(gian'));
  await shows('#problems', /line 3 gian is not declared.*did you mean gain/s);
  await shows('#source .cm-lintRange-error', /^gian$/);
  await type('GLSL', '#error <img src=x onerror=alert(1)>');
  await shows('#problems', /<img src=x/);
  assert.equal(await page.locator('main img:not(.cm-widgetBuffer)').count(), 0);
});

test('a rule changes the picture, and its pass shows the difference', async () => {
  await type('GLSL', RED);
  await type('Rules', 'vec4($r, $g, $b, $a) => vec4($g, $r, $b, $a);');
  await pictureIs([0, 255, 0]);
  await openTab('Passes');
  await page.getByLabel('Pass', { exact: true }).selectOption('apply-rules');
  await shows('#output', /^-.*vec4\(gain, 0\.0.*\n\+.*vec4\(0\.0, gain/m);
  await type('Rules', 'sin($x) => $y;');
  await shows('#problems', /rules, line 1/);
});

test('the link holds the state, and a damaged one says so', async () => {
  await type('GLSL', `// Größe 😀\n${RED}`);
  await openTab('MSL');
  await shows('#output', /gain/);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.getByText('Copy link').click();
  await shows('#share', /Copied/);
  const link = await page.evaluate(() => navigator.clipboard.readText());

  await page.goto('about:blank');
  await page.goto(link);
  await shows('#source', /Größe 😀/);
  await shows('#status', /bytes of MSL/);
  await pictureIs([255, 0, 0]);
  await page.goto(link.slice(0, -20));
  await shows('#problems', /This link is damaged/);
});

test('nothing sticks out on a phone', async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  const outside = await page.locator('button, select, label, a, .pane').evaluateAll((elements) => {
    return elements
      .filter((it) => it.getBoundingClientRect().right > 360)
      .map((it) => it.outerHTML);
  });
  assert.deepEqual(outside, []);
});

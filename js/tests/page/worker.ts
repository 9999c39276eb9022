import { failuresOfDepth } from '../support/hostile.ts';

self.onmessage = async ({ data }) => postMessage(await failuresOfDepth(data).catch(String));

import { failuresOfDepth } from '../support/hostile.ts';

onmessage = async ({ data }) => postMessage(await failuresOfDepth(data).catch(String));

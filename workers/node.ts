import { parentPort } from 'node:worker_threads';
import { expose } from 'comlink';
// @ts-expect-error Comlink ships no declarations for the adapter's ES module.
import createEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import { api } from './api.ts';

expose(api, createEndpoint(parentPort));

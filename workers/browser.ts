import { expose } from 'comlink';
import { api } from './api.ts';
import { acquireLivenessLock } from './liveness-lock.ts';

expose(api);
acquireLivenessLock();

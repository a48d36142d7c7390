import { spawnWorker } from '../../../workers/spawn-browser.ts';
import { getDefaultThreadCount, Pool } from '../../runtime/pool.ts';

/** The page's workers, shared by every view. */
export const pool = new Pool(spawnWorker, getDefaultThreadCount());

import '../presentation/charts/tokens.css';
import './styles/base.css';
import './styles/layout.css';
import './styles/display.css';
import type { TaskModuleName } from '../runtime/tasks.ts';
import { parseLink, type ViewName } from './state/link.ts';
import { pool } from './state/pool.ts';

const TASK_MODULE_BY_VIEW: Record<ViewName, TaskModuleName> = {
  learn: 'lesson',
  simulate: 'simulation',
  data: 'data',
  diagnose: 'diagnosis',
  backtest: 'backtest',
  portfolio: 'portfolio',
};

// This entry is kept small, so that the workers start while the rest of the page loads.
// If one fails to start, the first job reports the error.
pool.prepare(TASK_MODULE_BY_VIEW[parseLink(location.hash).view]).catch(() => {});

import('./shell/mount-app.ts').catch((error) => {
  document.body.textContent = 'eigenfloor could not be loaded. Check the connection, and reload the page.';
  throw error;
});

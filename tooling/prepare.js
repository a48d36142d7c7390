// npm runs this after `npm install` in a clone, before packing, and when installing from a git URL.

import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// A global install from git passes its flags down, and so leaves the clone without its build tools.
const env = { ...process.env, npm_config_global: 'false' };
// npm pack --json keeps standard output for its own result.
const runCommand = (command) => execSync(command, { env, stdio: ['ignore', process.stderr, 'inherit'] });

if (!existsSync('node_modules/vite')) runCommand('npm install --include=dev --ignore-scripts');
runCommand('npm run build');

import { fstatSync, writeFileSync } from 'node:fs';
import { getSystemErrorMessage } from 'node:util';
import { describeFinding } from './terminal.ts';

/** Makes a failed write to standard output end the process with a message and exit code 1. */
export function reportStandardOutputErrors(): void {
  const { stdout } = process;
  // For a file, Node ignores a partial write, so a disk that fills during the last chunk would go unnoticed.
  if (fstatSync(stdout.fd).isFile()) {
    stdout._write = (chunk: Uint8Array, _encoding, callback) => {
      try {
        writeFileSync(stdout.fd, chunk);
      } catch (error) {
        return callback(error as Error);
      }
      callback();
    };
  }
  stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (error.code === 'EPIPE') process.exit(0);
    const message = `Standard output cannot be written (${describeSystemError(error)}), so the output is incomplete.`;
    console.error(describeFinding({ code: 'cannot-write', severity: 'error', message }));
    process.exit(1);
  });
}

/** For example "ENOSPC: no space left on device". */
export function describeSystemError({ code, errno, message }: NodeJS.ErrnoException): string {
  return errno !== undefined && errno < 0 ? `${code}: ${getSystemErrorMessage(errno)}` : message;
}

// Decides whether eigenfloor wrote a file, and so may replace it.

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { listLegacyExportFiles } from './legacy-export.ts';

/** The SHA-256 digest of each file that eigenfloor wrote in one directory, by file name. */
export type Manifest = Map<string, string>;

export const MANIFEST_NAME = '.eigenfloor-export.json';
const MANIFEST_FORMAT = 'eigenfloor-export';
const HEAD_BYTES = 1024;

/** The start of a report, of saved settings and of the per-path table. These need no manifest. */
const SIGNATURES = [
  /^<!doctype html>\n<html lang="en">\n<head>\n(<meta .*\n)+<title>eigenfloor\b/,
  /^\{\s*"format": ?"eigenfloor-/,
  /^assets,dates,path,factor,angleDeg,total,/,
];

const manifestSchema = z.object({
  format: z.literal(MANIFEST_FORMAT),
  sha256: z.record(z.string(), z.string()),
});

/** True if eigenfloor wrote the regular file at `path` and, as far as can be verified, nothing modified it. */
export async function isOwnFile(path: string, manifest: Manifest): Promise<boolean> {
  const digest = manifest.get(basename(path));
  return digest === undefined ? hasSignature(path) : digest === (await computeDigest(path));
}

export async function hasSignature(path: string): Promise<boolean> {
  const head = await text(createReadStream(path, { end: HEAD_BYTES }));
  return SIGNATURES.some((signature) => signature.test(head));
}

/** The manifest of `directory`; for an export that has none, one built from its files. */
export async function loadManifest(directory: string): Promise<Manifest> {
  const manifestPath = join(directory, MANIFEST_NAME);
  if (await stat(manifestPath).catch(() => undefined)) {
    // A damaged manifest lists no file, so none is replaced.
    const json = await readFile(manifestPath, 'utf8')
      .then(JSON.parse)
      .catch(() => undefined);
    return new Map(Object.entries(manifestSchema.safeParse(json).data?.sha256 ?? {}));
  }
  const manifest: Manifest = new Map();
  for (const name of await listLegacyExportFiles(directory))
    manifest.set(name, await computeDigest(join(directory, name)));
  return manifest;
}

export function formatManifest(manifest: Manifest): string {
  const sha256 = Object.fromEntries(manifest);
  return `${JSON.stringify({ format: MANIFEST_FORMAT, formatVersion: 1, sha256 }, null, 2)}\n`;
}

export async function computeDigest(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, { highWaterMark: 2 ** 20 })) hash.update(chunk);
  return hash.digest('hex');
}

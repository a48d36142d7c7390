/** A directory named `key=value`, which gives a column's value for the files below it. */
export interface Partition {
  key: string;
  value: string;
}

const IGNORED_PATHS = [
  /(^|\/)(\.|__MACOSX\/|~\$|(readme|licen[cs]e|thumbs\.db|desktop\.ini)[^/]*$)/i,
  /\.(md|json|pdf|png|jpe?g|html?|ipynb|py|r|ya?ml|docx?|crc)$/i,
  // Markers, summaries and uncommitted files of Hadoop, Spark, Dask and Databricks.
  /(^|\/)_(SUCCESS|(common_|spark_)?metadata|temporary|(started|committed)_\w+)(\/|$)|_\$folder\$$/,
];
const EXTENSIONS = /(\.(csv|tsv|tab|txt|dat|gz|zip|xlsx|xlsm|parquet|pq))+$/i;
const PATH_SEPARATOR = /[/\\]/;
const PARTITION = /^([\p{L}_][\p{L}\d_ %]*)=(.*)$/u;
const NULL_PARTITION_VALUE = '__HIVE_DEFAULT_PARTITION__';

/** True for files that accompany the data in a directory or an archive, such as hidden files and READMEs. */
export function isIgnoredPath(path: string): boolean {
  const normalized = path.replaceAll('\\', '/').replace(/^(\.\.?\/)+/, '');
  return IGNORED_PATHS.some((pattern) => pattern.test(normalized));
}

/** Each file's asset name: its base name, or its directory's name if all base names are equal. */
export function deriveAssetNames(paths: string[]): string[] {
  const parts = paths.map((path) => path.split(PATH_SEPARATOR));
  const stems = parts.map((part) =>
    part[part.length - 1].replace(EXTENSIONS, '').replace(/ Historical Data.*$/i, ''),
  );
  const allStemsEqual = stems.length > 1 && stems.every((stem) => stem === stems[0]);
  return stems.map((stem, i) =>
    // macOS stores accented letters decomposed.
    (allStemsEqual ? (parts[i].at(-2) ?? stem) : stem).replace(/^(ticker|symbol)=/i, '').normalize(),
  );
}

/** The partitions among the directories of `path`, outermost first. */
export function listPartitions(path: string): Partition[] {
  return path
    .split(PATH_SEPARATOR)
    .slice(0, -1)
    .flatMap((directory) => parsePartition(directory) ?? []);
}

export function parsePartition(directory: string): Partition | undefined {
  const [key, value] = PARTITION.exec(directory)?.slice(1).map(decodePercentEscapes) ?? [];
  return key ? { key, value: value === NULL_PARTITION_VALUE ? '' : value } : undefined;
}

function decodePercentEscapes(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

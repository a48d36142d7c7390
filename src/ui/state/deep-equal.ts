/** Compares plain objects and arrays by content and all else by identity, so typed arrays are never scanned. */
export function isDeepEqual(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (!isPlain(a) || !isPlain(b) || a.constructor !== b.constructor) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => key in b && isDeepEqual(a[key], b[key]))
  );
}

/** Wraps `compute` to return its previous result while the new one is deeply equal. */
export function memoizeByDeepEquality<T>(compute: () => T): () => T {
  let previous: T;
  return () => {
    const next = compute();
    return isDeepEqual(previous, next) ? previous : (previous = next);
  };
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return Array.isArray(value) || (!!value && Object.getPrototypeOf(value) === Object.prototype);
}

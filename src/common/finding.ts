/** Where in the user's data something was found. Rows and columns count from 1, as a spreadsheet does. */
export interface SourceLocation {
  file?: string;
  row?: number;
  column?: number;
  security?: string;
  date?: string;
}

/** Something the user should know, as data that survives a worker boundary and JSON. */
export interface Finding {
  /** Stable, kebab-case: programs may switch on it. */
  code: string;
  severity: 'note' | 'warning' | 'error';
  /** The cause, as complete sentences that include the location. */
  message: string;
  remedy?: string;
  place?: SourceLocation;
  /** Setting changes that would resolve it: a button on the page, flags on the command line. */
  offers?: SuggestedFix[];
}

export interface SuggestedFix {
  label: string;
  settings: Record<string, unknown>;
}

/** Invalid settings or data. Any other exception is a bug in eigenfloor. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly finding: Finding;

  constructor(finding: Omit<Finding, 'severity'>) {
    super(finding.remedy ? `${finding.message} ${finding.remedy}` : finding.message);
    this.finding = { ...finding, severity: 'error' };
  }
}

export function convertErrorToFinding(error: unknown): Finding {
  if (error instanceof Refusal) return error.finding;
  if (isOutOfMemory(error)) {
    return {
      code: 'out-of-memory',
      severity: 'error',
      message: 'There is not enough memory for this job.',
      remedy: 'Use fewer securities or dates, or close other programs. Your data are untouched.',
    };
  }
  return {
    code: 'internal-error',
    severity: 'error',
    message: `Internal error in eigenfloor: ${error instanceof Error ? error.message : String(error)}`,
    remedy: 'Run it again; if it fails again, report it with the settings used.',
  };
}

function isOutOfMemory(error: unknown): boolean {
  if (!(error instanceof RangeError)) return false;
  // A failed typed-array allocation has no code or type of its own, so only its message identifies it.
  return error.name === 'OutOfMemoryError' || /allocation failed|out of memory/i.test(error.message);
}

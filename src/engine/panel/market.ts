import type { Panel } from './panel.ts';

/** A screened panel and its auxiliary data. The fields are public and persisted. */
export interface Market {
  panel: Panel;
  universe?: Universe;
  benchmark?: ReturnSeries;
  riskFree?: ReturnSeries;
}

/** The investable assets, as known at each date. Snapshots ascend by date. */
export interface Universe {
  snapshots: { date: string; members: UniverseMember[] }[];
}

export interface UniverseMember {
  ticker: string;
  /** Null when the file has no market caps. */
  marketCap: number | null;
  /** False for ADRs, funds, warrants and the like. */
  commonStock: boolean;
  sector?: string;
}

/** Simple decimal returns, each over the period that ends on its date. Dates ascend. */
export interface ReturnSeries {
  name: string;
  dates: string[];
  returns: Float64Array;
}

/** A non-cryptographic hash (16 hex digits) of the values, independent of file format and platform. */
export function computeMarketHash({ panel, universe, benchmark, riskFree }: Market): string {
  const hasher = new Hasher().addText(JSON.stringify([panel.kind, panel.dates, panel.assets]));
  hasher.addNumbers(panel.values);
  for (const { date, members } of universe?.snapshots ?? []) {
    const memberTexts = members.map((member) => JSON.stringify(member));
    hasher.addText(date + memberTexts.sort().join());
  }
  for (const [role, series] of Object.entries({ benchmark, riskFree })) {
    if (series) hasher.addText(role + series.dates.join()).addNumbers(series.returns);
  }
  return hasher.toHex();
}

export function computeSeriesHash(series: Float64Array): string {
  return new Hasher().addNumbers(series).toHex();
}

/** A multiply-and-rotate hash with two 32-bit words of state. */
class Hasher {
  #low = 0x243f6a88;
  #high = 0x13198a2e;

  addText(text: string): this {
    const codes = new Float64Array(text.length);
    for (let i = 0; i < text.length; i++) codes[i] = text.charCodeAt(i);
    return this.addNumbers(codes);
  }

  addNumbers(values: Float64Array): this {
    const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
    let low = this.#low;
    let high = this.#high;
    for (let i = 0; i < values.length; i++) {
      // NaN bit patterns differ between processors.
      const isMissing = Number.isNaN(values[i]);
      low = Math.imul(low ^ (isMissing ? -1 : words[2 * i]), 0x9e3779b1);
      high = Math.imul(high ^ (isMissing ? -1 : words[2 * i + 1]), 0x85ebca77);
      low = (((low << 13) | (low >>> 19)) + high) | 0;
      high = (((high << 17) | (high >>> 15)) + low) | 0;
    }
    this.#low = low;
    this.#high = high;
    return this;
  }

  toHex(): string {
    return [this.#high, this.#low].map((word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
  }
}

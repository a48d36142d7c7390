import { convertErrorToFinding, Refusal, type Finding, type SuggestedFix } from '../common/finding.ts';
import {
  formatCountWithNoun,
  formatMoney,
  formatSignificant,
  formatTruncatedList,
} from '../common/format.ts';
import { EngineError, type EngineFailure } from '../engine/errors.ts';
import type { SettingsChange } from '../engine/settings-search.ts';
import { MAX_RETURN } from '../engine/windows/eligibility.ts';

export type ErrorText = Pick<Finding, 'code' | 'message' | 'remedy'>;

/** Why an asset is excluded from a window, as a noun phrase. */
export const OMISSION_CAUSES = {
  unknown: 'not in the data',
  missing: 'a gap in the window',
  extreme: `a move by a factor of ${1 + MAX_RETURN}`,
  frozen: 'frozen prices',
};

/** Like `convertErrorToFinding`, for a thread that runs the engine. */
export function describeError(error: unknown): Finding {
  return convertErrorToFinding(convertEngineError(error));
}

/** Converts an EngineError to the public Refusal. Other errors are returned unchanged. */
export function convertEngineError(error: unknown): unknown {
  return error instanceof EngineError ? createRefusal(describeFailure(error.failure), error.fixes) : error;
}

export function createRefusal(text: ErrorText, fixes: SettingsChange[]): Refusal {
  return new Refusal({ ...text, ...(fixes.length > 0 && { offers: fixes.map(describeFix) }) });
}

export function describeFailure(failure: EngineFailure): ErrorText {
  const [message, remedy] = formatFailure(failure);
  return { code: failure.code, message, ...(remedy && { remedy }) };
}

export function formatOmittedHoldings(
  omitted: { security: string; cause: keyof typeof OMISSION_CAUSES }[],
): string {
  return formatTruncatedList(omitted, ({ security, cause }) => `${security} (${OMISSION_CAUSES[cause]})`);
}

/** A cap or a turnover limit as a percentage, with the decimals that it needs. */
export function formatLimit(fraction: number): string {
  return `${Number((100 * fraction).toFixed(4))}%`;
}

function describeFix(settings: SettingsChange): SuggestedFix {
  const { window, windows, anchor, end, from, to, excess, screens, minAssets, cap, factors, fractional } =
    settings as Record<string, unknown> & { cap?: number; factors?: number };
  const { sectorCap } = settings as { sectorCap?: number };
  const length = window ?? windows;
  const phrases = [
    length && `a window of ${length}${anchor ? ` with an anchor of ${anchor}` : ''}`,
    end && `${length ? 'its end' : 'the window that ends'} on ${end}`,
    from && `a start on ${from}`,
    to && `an end on ${to}`,
    excess === false && 'the returns as they are',
    minAssets && `at least ${minAssets} securities`,
    cap && `a cap of ${formatLimit(cap)}`,
    sectorCap && (sectorCap < 1 ? `a sector cap of ${formatLimit(sectorCap)}` : 'no sector cap'),
    factors && formatCountWithNoun(factors, 'factor'),
    screens === false && 'no window screens',
    fractional && 'fractional shares',
  ].filter((phrase) => typeof phrase === 'string');
  return { label: `Use ${new Intl.ListFormat('en-GB').format(phrases)}`, settings };
}

function formatFailure(failure: EngineFailure): [message: string, remedy?: string] {
  switch (failure.code) {
    case 'not-finite':
      return [
        'The returns hold a missing or infinite value.',
        'Exclude the securities or dates that have gaps.',
      ];
    case 'too-many-factors': {
      const { assetCount, dimensionCount, factorCount } = failure;
      const max = Math.max(Math.min(assetCount, dimensionCount) - 1, 0);
      return [
        `${assetCount} securities and ${dimensionCount} usable dates allow at most ${max} factors, not ${factorCount}.`,
        'Use fewer factors, or more securities and dates.',
      ];
    }
    case 'rank-too-low':
      if (failure.matrix === 'returns')
        return [
          `The returns vary in only ${formatCountWithNoun(failure.rank, 'independent direction')}, too few for k = ${failure.factorCount}.`,
          'Use fewer factors, or remove duplicate securities.',
        ];
      if (failure.matrix === 'factor-covariance')
        return [
          `The covariance matrix of the model's ${failure.factorCount} factors is singular in this window.`,
          'Use fewer factors.',
        ];
      return [
        `After shrinkage toward the anchor, direction ${failure.factorIndex + 1} is linearly dependent on the earlier directions (residual norm ${formatSignificant(failure.norm, 1)}, minimum ${failure.minNorm}).`,
        `Set factors to ${failure.factorIndex} or less.`,
      ];
    case 'solver-failed':
      return [
        failure.cause === 'zero-variance'
          ? `The minimum-variance solver requires positive specific variances, but one of the ${failure.assetCount} is zero or NaN.`
          : `The minimum-variance solver did not converge: optimality gap ${formatSignificant(failure.gap, 2)} exceeds the tolerance ${failure.maxGap} after ${failure.iterationCount} iterations (assetCount=${failure.assetCount}, cap=${failure.cap}).`,
      ];
    case 'infeasible-mandate': {
      const { cap, sectorCap, assetCount, sectorCount, maxInvested, minCap, minSectorCap } = failure;
      const weightCapPhrase = `weight cap of ${formatLimit(cap)} on ${assetCount} usable ${assetCount === 1 ? 'security' : 'securities'}`;
      const nearest = [
        minSectorCap && `sector-cap to ${formatLimit(minSectorCap)}`,
        minCap && `cap to ${formatLimit(minCap)}`,
      ].filter((phrase) => typeof phrase === 'string');
      return [
        `${sectorCap === undefined ? `A ${weightCapPhrase} admits` : `A sector cap of ${formatLimit(sectorCap)} on ${formatCountWithNoun(sectorCount, 'sector')} and a ${weightCapPhrase} admit`} a total weight of only ${formatLimit(maxInvested)}.`,
        `Raise ${nearest.join(' or ') || 'both caps'}, or admit more securities.`,
      ];
    }
    case 'no-sectors':
      return [
        `A sector cap of ${formatLimit(failure.sectorCap)} needs sectors, and ${failure.hasUniverse ? 'the universe gives none for these securities' : 'no universe is loaded'}.`,
        'Load a universe with a sector column, or remove sector-cap.',
      ];
    case 'too-few-dates': {
      const { windowLength, returnCount, end, firstDate } = failure;
      return [
        `The window needs ${formatCountWithNoun(windowLength, 'return')}, but the data have ${formatCountWithNoun(returnCount, 'return')}${end ? ` up to ${end}; they start on ${firstDate}` : ''}.`,
        end ? 'Shorten the window or end it later.' : 'Shorten the window or load a longer history.',
      ];
    }
    case 'no-dates':
      return [
        `No date of the data lies between ${failure.from} and ${failure.to ?? 'their end'}.`,
        `They run from ${failure.firstDate} to ${failure.lastDate}.`,
      ];
    case 'too-few-securities': {
      const { start, end, minAssetCount, counts } = failure;
      const causes = (['missing', 'extreme', 'frozen'] as const)
        .filter((cause) => counts[cause] > 0)
        .map((cause) => `${counts[cause]} with ${OMISSION_CAUSES[cause]}`);
      return [
        `Principal components need at least ${minAssetCount} securities, but the window from ${start} to ${end} has ${formatCountWithNoun(counts.eligible, 'usable one')}${causes.length ? ` (excluded: ${causes.join(', ')})` : ''}.`,
        causes.length ? 'Shorten or move the window.' : 'Load a file with more securities.',
      ];
    }
    case 'no-universe':
      return failure.firstSnapshotDate
        ? [
            `The universe has no snapshot on or before ${failure.end}; its first is dated ${failure.firstSnapshotDate}.`,
            'End the window later, or leave top out.',
          ]
        : [
            `top=${failure.top} selects from a universe, and none is loaded.`,
            'Load a universe, or leave top out.',
          ];
    case 'no-risk-free':
      return [
        failure.isLoaded
          ? `The risk-free series does not cover every date from ${failure.start} to ${failure.end}.`
          : 'Excess returns need a risk-free series, and none is loaded.',
        'Load one that covers the window, or use the returns as they are.',
      ];
    case 'too-sparse':
      return [
        failure.cause === 'disjoint-dates'
          ? 'Two dates of the window have no security in common.'
          : 'A security has too few observed dates to estimate its loadings.',
        'Use a shorter window, or fewer factors.',
      ];
    case 'no-equity':
      return [
        `The holdings and the cash have a net value of ${formatMoney(failure.equity, 2)}, so there is nothing to invest.`,
        'Add the cash to the holdings, in a row named Cash.',
      ];
    case 'negative-cash':
      return [
        `Selling every holding that has a last close leaves ${formatMoney(failure.cash, 2)} in cash.`,
        'Check the cash row, and the holdings that have no close on the last date.',
      ];
    case 'below-min-assets':
      return [
        `Only ${formatCountWithNoun(failure.assetCount, 'security is', 'securities are')} usable in the windows that end on ${failure.end}, but min-assets asks for ${failure.minAssets}.`,
        'Shorten or move the windows, or lower min-assets.',
      ];
    case 'no-share-price':
      return failure.hasCloses
        ? [
            `Share counts need prices, but the data have no close on or before ${failure.end} for ${formatTruncatedList(failure.securities)}.`,
            'Name the securities as the data do, or provide weights or amounts.',
          ]
        : ['Share counts need prices, but the data are returns.', 'Provide weights or amounts.'];
    case 'no-holdings':
      if (failure.omitted.length === 0)
        return [
          `The ${failure.isBenchmark ? 'benchmark' : 'portfolio'} holds only cash.`,
          'Provide at least one security with a non-zero weight.',
        ];
      return [
        `No ${failure.isBenchmark ? 'benchmark ' : ''}holding with a weight is usable in this window: ${formatOmittedHoldings(failure.omitted)}.`,
        `Name the securities as the data do (${failure.exampleNames.join(', ')}), or move the window.`,
      ];
  }
}

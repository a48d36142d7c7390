// Tells a row of cash from a holding of an asset whose ticker is CASH or USD.

import { Refusal } from '../../common/finding.ts';
import type { WeightsSettings } from '../../settings/import.ts';
import { quoteCell } from '../parse-error.ts';

export interface NamedRow {
  name: string;
  /** The row's other text, such as a company name or an asset class. */
  descriptions: string[];
}

const CURRENCY = '(usd|eur|gbp|jpy|chf|cad|aud|us dollars?)';
const CASH_WORD =
  '(cash( ?(&|and|and/or|\\+) (cash )?(equivalents?|investments|other|derivatives))?( balance| equivalents?)?|bargeld|barbestand|kasse|liquidität|liquidités|espèces|efectivo|liquidez|现金|現金)';
/** "Cash", "$CASH", "CASH_USD", "Cash (EUR)", "USD cash", "Cash & cash equivalents", "USD". */
const CASH_NAME = new RegExp(
  `^[$(*]*((${CURRENCY}[ _:-]*)?${CASH_WORD}([ _:(-]*${CURRENCY})?|usd|us dollars?)[$)*]*$`,
  'i',
);

export function isCashName(name: string): boolean {
  return CASH_NAME.test(name);
}

/**
 * The rows that are cash. Throws if a row could equally be one of `assets`, the panel's names; if those are unknown,
 * any single word could be.
 */
export function findCashRows<Row extends NamedRow>(
  file: string,
  rows: Row[],
  setting: WeightsSettings['weightsCash'],
  assets?: readonly string[],
): Set<Row> {
  const candidates = rows.filter(({ name }) => isCashName(name));
  if (candidates.length === 0) return new Set();
  const assetNames = new Set(
    assets ?? rows.map(({ name }) => name.toUpperCase()).filter((name) => /^\w+$/.test(name)),
  );
  const assetsByUpperCase = new Map(assetNames.values().map((asset) => [asset.toUpperCase(), asset]));
  const spellsAssetsExactly = rows.some(({ name }) => assetNames.has(name));

  const isCash = ({ name, descriptions }: Row): boolean => {
    const asset = assetsByUpperCase.get(name.toUpperCase());
    if (asset === undefined || descriptions.some(isCashName)) return true;
    // "Cash" beside CASH is cash, whichever CASH is.
    if (!assetNames.has(name) && candidates.some((other) => other.name === asset)) return true;
    if (setting !== 'auto') return setting === 'cash';
    if (!assetNames.has(name) && spellsAssetsExactly) return true;
    throw new Refusal({
      code: 'ambiguous-cash',
      message: `${file}: the row ${quoteCell(name)} could be cash, or the security with the ticker ${asset}.`,
      remedy: 'Specify which it is.',
      place: { file, security: name },
      offers: [
        { label: 'It is cash', settings: { weightsCash: 'cash' } },
        { label: `It is the security ${asset}`, settings: { weightsCash: 'security' } },
      ],
    });
  };
  return new Set(candidates.filter(isCash));
}

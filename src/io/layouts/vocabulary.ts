import { normalizeLabel } from '../cells/name.ts';

/**
 * Every column name that the reader knows, by role. Case, accents, spaces, punctuation and a unit in brackets do
 * not matter. Within a role, an earlier name is preferred. To support a vendor or a language, add its names here.
 */
const NAMES_BY_ROLE = {
  date: `date, dates, datadate, dlycaldt, mthcaldt, caldt, trade date, trading date, trading day, price date, date time,
    timestamp, time, as of, as of date, snapshot date, observation date, effective date, period, week, dt, ds, yyyymm, yyyymmdd,
    exchange date, date1, traddt, trddt, trdmnt, trade dt, nav date, open time, datum, data, fecha, dato, tarih, tanggal, päivämäärä, séance, дата, 日期, 交易日期, 净值日期, 日付, 年月日, 날짜, 일자`,
  year: 'year, yyyy, fyear, jahr, année, año, ano, anno, 年',
  month: 'month, mm, monat, mois, mes, mese, 月',
  day: 'day, dd, tag, jour, dia, giorno, 日',

  /** Unchanged when the ticker changes. */
  permanentId: 'permno, lpermno, gvkey',
  issue: 'iid, liid',
  ticker: `ticker, tic, symbol, tickers, symbols, ticker symbol, stock symbol, tckrsymb, ts code, stkcd, s info windcode, ric, instrument, security, asset, stock, sym,
    code, stock code, securities code, isin, sedol, cusip, figi, secid, sid, security id, stock id, asset id, instrument id, identifier, id,
    wkn, wertpapier, símbolo, ativo, тикер, 代码, 股票代码, 证券代码, コード, 銘柄コード, 종목코드`,
  name: 'name, company, company name, security name, stock name, comnam, conm, fund, nom, nombre, nome, 名称, 股票名称',
  field: 'field, variable, attribute, attributes, item, metric, measure, datatype, price type',

  adjustedClose: `adj close, adjusted close, close adj, close adjusted, adjusted, adj price, adjusted price, price adj, adjusted closing price,
    adj close price, adjusted close price, adj prc, total return index, tot return ind, tot return index gross dvds, tot return index net dvds,
    adjustment close, adjc, adjprcwd, s dq adjclose, adj nav, schlusskurs bereinigt, bereinigter schlusskurs, cours ajusté, clôture ajustée, cierre ajustado, fechamento ajustado,
    chiusura aggiustata, 复权收盘价, 后复权收盘价, 前复权收盘价, 复权净值, 复权单位净值, 調整後終値, 수정종가`,
  /** Dividends included, where the price beside it is not adjusted. */
  totalReturn: 'ret, dlyret, mthret, total return, trt1m, dretwd, mretwd, day to day tot return gross dvds',
  /** As quoted that day, and negative in CRSP for the midpoint of bid and ask. */
  quote: 'prc, dlyprc, mthprc, prccd, prccm',
  close: `close, closing price, close price, price close, close last, px last, px close, clspric, s dq close, closing, unadjusted close, schluss, schlusskurs,
    clôture, cours de clôture, fermeture, cierre, precio de cierre, fechamento, chiusura, slot, slotkoers, zamknięcie, stängningskurs, sluttkurs,
    lukkekurs, kapanış, закрытие, цена закрытия, 收盘, 收盘价, 收盤價, 終値, 종가`,
  price: `price, prices, closes, last price, settle, settlement, kurs, letzter, zuletzt, dernier, cours, prix, último, precio, preço, prezzo,
    koers, şimdi, цена, unit nav, net asset value, nav per share, 单位净值`,
  /** Each is also a ticker, or the name of a portfolio. */
  value: 'tri, ri, last, nav, px, level, value, val, wert, valeur, valor',
  return:
    'return, returns, daily return, weekly return, monthly return, simple return, stock return, retx, dlyretx, mthretx, rendite, rendement, retorno, 收益率',
  logReturn: 'log return, log returns, log ret, ln return',

  splitFactor: 'cfacpr, dlycumfacpr, mthcumfacpr, cumfacpr, ajexdi, ajexm',
  dividendFactor: 'trfd, trfm, adj factor, adjustment factor, adjust factor, s dq adjfactor, 复权因子',
  splitRatio: 'split ratio, stock splits, split coefficient, split factor, splits',
  payout: 'dividend, dividends, ex dividend, dividend amount, div cash, distribution, payout, 分红',
  /** A fund's net asset value plus all of its payouts so far. */
  cumulativeNav: 'accum nav, accumulated nav, cumulative nav, acc nav, 累计净值',
  /** The period's return, which an exchange computes from a previous close that it has adjusted. */
  statedReturn: 'pct chg, pct change, change percent, change pct, change, chg, var, 涨跌幅, 日增长率',
  previousClose: 'pre close, prev close, previous close, s dq preclose, 前收盘, 前收盘价, 昨收',
  delistingReturn: 'dlret',
  marketCap: `market cap, market capitalization, market capitalisation, mkt cap, mktcap, mcap, market value, mkvalt, cur mkt cap, dlycap, mthcap, cap, me, mv,
    market equity, market cap usd, marktkapitalisierung, 总市值`,
  shares: 'shrout, cshoc, cshom, shares outstanding, shares',
  type: 'shrcd, tpci, type, security type, asset type, share type, instrument type, issue type, quote type, share code, category',
  adr: 'adr, is adr, adr flag',
  sector: 'sector, gics sector, gics sector name, gsector, industry, branche, secteur',
  start: 'start, start date, from, from date, date from, valid from, begin, added, date added, mbrstartdt',
  end: 'end, end date, ending, to, thru, to date, thru date, date to, valid to, until, removed, date removed, mbrenddt',
  /** In place of `start` and `end`, in a list of securities that has no other dates. */
  listingDate: 'first price date, first trade date, list date, listing date, ipo date, namedt',
  delistingDate: 'last price date, last trade date, delist date, delisting date, nameendt',

  /** The other fields of a price bar. */
  bar: `open, high, low, volume, vol, open price, high price, low price, opening price, adj open, adj high, adj low, adj volume, px open, px high, px low,
    px volume, px bid, px ask, bid, ask, bidlo, askhi, openprc, prcod, prchd, prcld, cshtrd, vwap, turnover, amount, trades, open int, open interest,
    opnprc, hiprc, loprc, capital gains, eröffnung, erster, hoch, tief, volumen, umsatz, stücke, ouverture, ouv, plus haut, plus bas, apertura, abertura,
    máximo, mínimo, máxima, mínima, massimo, minimo, otwarcie, najwyższy, najniższy, wolumen, открытие, объём, 开盘, 开盘价, 最高, 最高价, 最低, 最低价,
    成交量, 成交额, 始値, 高値, 安値, 出来高, 시가, 고가, 저가, 거래량`,
  other:
    'currency, curcdd, ccy, währung, exchange, exchcd, country, series, per, weekday, day of week, source, note, notes, comment, comments, last updated, updated, updated at, last modified, permco, sprtrn, vwretd, ewretd',
  rowNumber: 'unnamed 0, index, index level 0, row, row number, no, nr, obs',
};

export type LabelRole = keyof typeof NAMES_BY_ROLE;

/** Roles that can be the panel's values, best first. */
export const VALUE_ROLES: LabelRole[] = [
  'adjustedClose',
  'totalReturn',
  'quote',
  'close',
  'price',
  'return',
  'logReturn',
  'value',
];
/** Columns that may adjust the close beside them. */
export const ADJUSTMENT_ROLES = [
  'splitFactor',
  'dividendFactor',
  'splitRatio',
  'payout',
  'cumulativeNav',
  'statedReturn',
  'previousClose',
] as const;
export type AdjustmentRole = (typeof ADJUSTMENT_ROLES)[number];
/** The fields of a price bar other than its close. */
export const BAR_ROLES: LabelRole[] = ['bar', 'splitRatio', 'payout', 'statedReturn', 'previousClose'];
export const IDENTIFIER_ROLES: LabelRole[] = ['permanentId', 'ticker', 'name'];

const UNIT = /^\d\. |\(.*\)|\[.*\]|[\s_](in )?(usd|eur|gbp|chf|jpy|pct|percent)$/gi;
/** Vendors' abbreviations of "closing price", such as Clsprc and MClsPrc. They rank after the listed names. */
const ABBREVIATED_CLOSE =
  /^(adj|adjusted)?(?:dly|mth|[dwm])?(?:cls|clos|close|closing|clsg)(?:pr|prc|pric|price|px)$/;
const ABBREVIATION_RANK = 999;
const ENTRY_BY_NAME = new Map(
  Object.entries(NAMES_BY_ROLE).flatMap(([role, names]) =>
    names.split(',').map((name, rank) => [normalizeLabel(name), { role: role as LabelRole, rank }] as const),
  ),
);

export function getLabelRole(label: string): LabelRole | undefined {
  return findEntry(label)?.role;
}

export function isReturnRole(role: LabelRole | undefined): boolean {
  return role === 'totalReturn' || role === 'return' || role === 'logReturn';
}

export function hasRole(label: string, roles: LabelRole[]): boolean {
  return roles.includes(getLabelRole(label) as LabelRole);
}

/** The index of the best label, ranked by its role's position in `roles` and then within the role; -1 if none. */
export function findBestLabelIndex(labels: string[], roles: LabelRole[]): number {
  let best = { index: -1, score: Infinity };
  labels.forEach((label, index) => {
    const entry = findEntry(label);
    if (!entry || !roles.includes(entry.role)) return;
    const score = 1000 * roles.indexOf(entry.role) + entry.rank;
    if (score < best.score) best = { index, score };
  });
  return best.index;
}

function findEntry(label: string): { role: LabelRole; rank: number } | undefined {
  const withoutUnit = label.replace(UNIT, '');
  const entry = findEntryByName(normalizeLabel(label));
  return entry || withoutUnit === label ? entry : findEntryByName(normalizeLabel(withoutUnit));
}

function findEntryByName(name: string): { role: LabelRole; rank: number } | undefined {
  const entry = ENTRY_BY_NAME.get(name);
  const match = entry ? null : ABBREVIATED_CLOSE.exec(name);
  return match ? { role: match[1] ? 'adjustedClose' : 'close', rank: ABBREVIATION_RANK } : entry;
}

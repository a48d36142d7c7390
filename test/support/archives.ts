import { strToU8, zipSync } from 'fflate';

export function createZip(files, options) {
  const entries = Object.entries(files).map(([name, data]) => [
    name,
    typeof data === 'string' ? strToU8(data) : data,
  ]);
  return zipSync(Object.fromEntries(entries), options);
}

/** A minimal xlsx file, from rows keyed by sheet name. */
export function createWorkbook(sheets) {
  const formatCell = (value, column, row) => {
    const reference = `r="${String.fromCharCode(65 + column)}${row + 1}"`;
    if (value === '') return '';
    return Number.isFinite(Number(value))
      ? `<c ${reference}><v>${value}</v></c>`
      : `<c ${reference} t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  const formatSheet = (rows) =>
    `<worksheet><sheetData>${rows.map((cells, row) => `<row r="${row + 1}">${cells.map((value, column) => formatCell(value, column, row)).join('')}</row>`).join('')}</sheetData></worksheet>`;
  const names = Object.keys(sheets);
  const namespace = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  return createZip({
    'xl/workbook.xml': `<workbook xmlns:r="${namespace}"><sheets>${names.map((name, i) => `<sheet name="${name}" sheetId="${i + 1}" r:id="s${i}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, i) => `<Relationship Id="s${i}" Type="${namespace}/worksheet" Target="worksheets/${i}.xml"/>`).join('')}</Relationships>`,
    ...Object.fromEntries(names.map((name, i) => [`xl/worksheets/${i}.xml`, formatSheet(sheets[name])])),
  });
}

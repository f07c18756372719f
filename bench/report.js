// Prints figures as Markdown, ready for docs/speed.md.

/**
 * @param {string[]} header
 * @param {(string | number)[][]} rows
 */
export function printTable(header, rows) {
  /** @param {string | number} cell */
  const show = (cell) => (typeof cell === 'number' ? cell.toFixed(cell < 0.1 ? 3 : cell < 10 ? 2 : 1) : cell);
  const lines = [header, header.map(() => '---'), ...rows].map((row) => `| ${row.map(show).join(' | ')} |`);
  console.log(`\n${lines.join('\n')}\n`);
}

/** @param {number[]} numbers */
export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** @param {number[]} numbers */
export const geometricMean = (numbers) => Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);

/** @param {number} fraction */
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;

/** @param {number} ratio */
export const times = (ratio) => `${ratio.toFixed(2)}×`;

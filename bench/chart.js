const [LEFT, WIDTH, TOP, ROW] = [150, 760, 56, 20];

/**
 * A dot for each library on each workload, on a logarithmic scale. The first time in a row is Stridelab's.
 * @param {{ name: string, times: number[] }[]} rows
 */
export function drawChart(rows) {
  const bottom = TOP + rows.length * ROW;
  /** @param {number} ms */
  const x = (ms) => (LEFT + (Math.log10(Math.max(ms, 1)) / 3.7) * (WIDTH - LEFT - 16)).toFixed(1);
  const grid = [1, 10, 100, 1000].map(
    (ms) => `<path d="M${x(ms)} ${TOP - 12}V${bottom - 8}" stroke="#e3e3de"/><text x="${x(ms)}" y="${bottom + 8}" text-anchor="middle">${ms} ms</text>`,
  );
  const dots = rows.map(({ name, times: [own, ...others] }, place) => {
    const y = TOP + place * ROW;
    return [
      `<text x="${LEFT - 12}" y="${y + 4}" text-anchor="end">${name}</text>`,
      `<path d="M${x(own)} ${y}H${x(Math.min(...others))}" stroke="#8a92a3"/>`,
      ...others.map((ms) => `<circle cx="${x(ms)}" cy="${y}" r="3.5" fill="#8a92a3"/>`),
      `<circle cx="${x(own)}" cy="${y}" r="5" fill="#ffd84a" stroke="#191c22" stroke-width="1.5"/>`,
    ].join('');
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 24}" font-family="system-ui, sans-serif" font-size="12" fill="#494e58">
<rect width="100%" height="100%" fill="#fdfdfb"/>
<text x="${LEFT}" y="24" font-size="14" fill="#191c22">Time for one reduction: Stridelab in yellow, the five peers in grey. Left is faster.</text>
${[...grid, ...dots].join('\n')}
</svg>
`;
}

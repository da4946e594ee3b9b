// Builds dist/, which is committed so that installing chessland needs no npm.

import { Buffer } from 'node:buffer';
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import process from 'node:process';
import { buildSync } from 'esbuild';

const outdir = process.argv[2] ?? 'dist';
const ground = 'node_modules/@lichess-org/chessground';

mkdirSync(outdir, { recursive: true });
for (const stale of readdirSync(outdir)) rmSync(`${outdir}/${stale}`);

buildSync({
  entryPoints: ['src/app.ts', 'src/app.css', 'src/report.ts', 'src/report.css', 'src/index.html'],
  loader: { '.html': 'copy' },
  outdir,
  bundle: true,
  minify: true,
  target: ['es2022', 'safari16'],
  legalComments: 'none',
});

// The board's pieces, one on each line, for the pictures that the Rust side draws.
const sheet = readFileSync(`${ground}/assets/chessground.cburnett.css`, 'utf8');
const pieces = [...sheet.matchAll(/piece\.(\w+)\.(\w+) \{[^,]*,([^']*)'/g)].map(([, role, color, data]) => {
  const shapes = Buffer.from(data, 'base64')
    .toString()
    .replace(/^<svg[^>]*>|<\/svg>\s*$/g, '');
  return `<g id="${color}-${role}">${shapes}</g>\n`;
});
writeFileSync(`${outdir}/pieces.svg`, `<svg xmlns="http://www.w3.org/2000/svg">\n${pieces.sort().join('')}</svg>\n`);
const knight = pieces.find(piece => piece.includes('white-knight'));
writeFileSync(`${outdir}/icon.svg`, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="3 3 39 39">${knight}</svg>\n`);

const { version, license } = JSON.parse(readFileSync(`${ground}/package.json`, 'utf8'));
writeFileSync(
  `${outdir}/LICENSES.txt`,
  `app.js and app.css include chessground ${version} by the Lichess team (${license}).
Source: https://github.com/lichess-org/chessground

The pieces in app.css and pieces.svg are Colin M. L. Burnett's, as chessground distributes them.

${readFileSync(`${ground}/LICENSE`, 'utf8')}`,
);

// Run by the build. Writes the quarter of WordNet that the grader reads, so that an install need not hold the rest.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CATEGORIES, type Category, PERSON_FILE, parseSense, type Sense, TRIMMED, wholeWordNet } from "./wordnet.js";

const LETTERS: Record<string, string> = { noun: "n", verb: "v", adj: "a", adv: "r" };

/** Each file opens with Princeton's licence, indented, which every copy must keep. */
function read(file: string): { licence: string; lines: string[] } {
  const lines = readFileSync(join(wholeWordNet(), file), "latin1").split(/(?<=\n)/);
  const start = lines.findIndex((line) => !line.startsWith(" "));
  return { licence: lines.slice(0, start).join(""), lines: lines.slice(start) };
}

function write(file: string, licence: string, lines: string[]): void {
  writeFileSync(join(TRIMMED, file), licence + lines.join(""), "latin1");
}

/** By the sense's id in the whole database. Offsets have a fixed width, so a line's length does not depend on them. */
const newOffsets = new Map<string, string>();
const offsetOf = (id: string): string => newOffsets.get(id) ?? "00000000";

function dataLine({ isPerson, pointers }: Sense): string {
  const fields = pointers.map(
    ({ symbol, target }) => ` ${symbol} ${offsetOf(target)} ${LETTERS[target.split(":")[0] ?? ""]} `,
  );
  return `- ${isPerson ? PERSON_FILE : "-"} ${fields.join("")}|\n`;
}

function indexLine(line: string, category: Category): string {
  const [lemma, letter, count, ...rest] = line.trim().split(" ");
  const offsets = rest.slice(-Number(count)).map((offset) => offsetOf(`${category}:${offset}`));
  return `${[lemma, letter, count, ...offsets].join(" ")}\n`;
}

function layOut(category: Category): { category: Category; licence: string; senses: Sense[] } {
  const { licence, lines } = read(`data.${category}`);
  let offset = licence.length;
  const senses = lines.map((line) => {
    const sense = parseSense(line.slice(0, line.indexOf("|")));
    newOffsets.set(`${category}:${line.slice(0, 8)}`, String(offset).padStart(8, "0"));
    offset += dataLine(sense).length;
    return sense;
  });
  return { category, licence, senses };
}

mkdirSync(TRIMMED, { recursive: true });
for (const { category, licence, senses } of CATEGORIES.map(layOut)) {
  write(`data.${category}`, licence, senses.map(dataLine));
  const index = read(`index.${category}`);
  write(
    `index.${category}`,
    index.licence,
    index.lines.map((line) => indexLine(line, category)),
  );
}

import { expect, it } from "vitest";
import { createLetterReader } from "../../../src/exam/copy/letters.js";

it.each([
  "abcdefghijklmnopqrstuvwxyz äöüß çéèñøåłđ ığş ơưạ",
  "абвгдеёжзийклмнопрстуфхцчшщъыьэюя ґєії ђљњћџ",
  "αβγδεζηθικλμνξοπρςστυφχψω άέήίόύώϊ",
  "աբգդեզէըթժիլխծկհձղճմյնշոչպջռսվտրցւփքօֆ",
])("reads %s the same in capitals, and decomposed", (alphabet) => {
  const read = createLetterReader(alphabet);
  const { codes } = read(alphabet);
  expect(read(alphabet.toUpperCase()).codes).toEqual(codes);
  expect(read(alphabet.normalize("NFD")).codes).toEqual(codes);
  expect(new Set(codes).size).toBeGreaterThanOrEqual(18);
});

it.each([
  "MINIMUM TAX",
  "rninirnurn tax",
  "МІΝІМUМ ΤΑΧ",
  "ᴍɪɴɪᴍᴜᴍ ᴛᴀx",
  "𝐦𝐢𝐧𝐢𝐦𝐮𝐦 𝕥𝕒𝕩",
  "ⓜⓘⓝⓘⓜⓤⓜ ｔａｘ",
  "|mín—imum|\u3164t_a_x",
])("reads %s as minimum tax", (text) => {
  const read = createLetterReader("minimum tax");
  expect(read(text).codes).toEqual(read("minimum tax").codes);
});

it("copes with a source that has every character", () => {
  const everything = Array.from({ length: 0x20000 }, (_, point) => String.fromCodePoint(point)).join("");
  const read = createLetterReader(everything);
  expect(read(everything).codes.length).toBeGreaterThan(0x10000);
  expect(read("cat").codes).not.toEqual(read("dog").codes);
});

import assert from "node:assert/strict";
import { test } from "node:test";

import { CodeList } from "../../taskorder/fill_client/code-list.js";
import { pickerOf, press } from "./support.js";

/** The headings 5 and 51 are not offered, as where only the lowest level is allowed. */
const codes = new CodeList([
  ["1", "Head", "head", "", -1, true],
  ["5", "Lower limbs", "lower limbs", "", -1, false],
  ["51", "Leg", "leg", "", 1, false],
  ["511", "Upper thigh", "upper thigh femur", "", 2, true],
  ["512", "Lower thigh", "lower thigh", "", 2, true],
]);
const picker = (field) => pickerOf(["512", "1"], { field: { closed: true, ...field }, step: { codes, numbered: false } });

const FOUND = [
  ["any word of a label, likeliest first", "thigh", ["512", "511"]],
  ["words in any order", "thigh up", ["511"]],
  ["another name", "femur", ["511"]],
  ["a code's beginning, the very code first", "51", ["51", "512", "511"]],
  ["a word with a slip", "thihg", ["512", "511"]],
];
for (const [what, typed, expected] of FOUND) {
  test(`a search finds ${what}`, () => assert.deepEqual(codes.find(typed, ["512", "1"]).labels, expected));
}

test("the tree is walked with the arrows", () => {
  const keys = [">", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowRight", "ArrowDown", "Enter"];
  assert.deepEqual(press(picker(), keys), ["512"]);
});

test("the tree opens at the row that one is on", () => {
  assert.deepEqual(press(picker(), ["ArrowDown", ">", "ArrowUp", "Enter"]), ["511"]);
});

test("Enter opens a heading that is not offered", () => {
  assert.deepEqual(press(picker(), [..."leg", "Enter", "Enter"]), ["511"]);
});

test("several codes can be ticked in the tree", () => {
  const keys = [..."leg", "Enter", "Enter", "ArrowDown", " ", "Escape", "Enter"];
  assert.deepEqual(press(picker({ kind: "multi" }), keys), ["511", "512"]);
});

const knowing = (value, fits) => pickerOf(["Seal"], { step: { elsewhere: [["packing", "A note.", value, fits]] } });

test("an old name leads to its value", () => {
  assert.deepEqual(press(knowing("Seal", true), [..."packing", "Enter"]), ["Seal"]);
});

test("a retired value is not offered as a new one", () => {
  const retired = knowing(null, false);
  press(retired, [..."packing"]);
  assert.deepEqual([retired.rows, retired.note], [[], "A note."]);
});

test("another parent's value is taken only on purpose", () => {
  assert.equal(press(knowing("Packing", false), [..."packing", "Enter"]), undefined);
  assert.deepEqual(press(knowing("Packing", false), [..."packing", "ArrowDown", "Enter"]), ["Packing"]);
});

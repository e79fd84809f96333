import assert from "node:assert/strict";
import test from "node:test";

import { Search, searchKey } from "../../taskorder/fill_client/search.js";

const find = (labels, text) => new Search(new Map(labels.map((label) => [label, searchKey(label)]))).find(text);

test("closer kinds of match come first, however likely the others are", () => {
  const closestFirst = ["Seal", "Séal", "Sealant", "Shaft seal", "Reseal", "Seat"];
  assert.deepEqual(find(["Pump", ...closestFirst].reverse(), "seal").labels, closestFirst);
});

test("equal matches stay likeliest first", () => {
  assert.deepEqual(find(["Guava", "Grape"], "g").labels, ["Guava", "Grape"]);
});

test("the beginnings of words match in any order", () => {
  assert.deepEqual(find(["Seal, shaft", "Seal, door"], "sha se").labels, ["Seal, shaft"]);
});

test("punctuation may be left out", () => {
  assert.deepEqual(find(["P-101", "P-202"], "p101").labels, ["P-101"]);
});

test("two swapped letters are one slip", () => {
  assert.deepEqual(find(["Valve", "Motor"], "vlave").labels, ["Valve"]);
});

test("a short word may not hold two slips", () => {
  assert.deepEqual(find(["Valve"], "vxlxe").labels, []);
});

test("a value that differs by an accent is another value", () => {
  assert.equal(find(["Café"], "cafe").listed, false);
});

for (const [label, typed, safe] of [
  ["Valve", "val", true],
  ["Valve", "vlave", false],
  ["Valve", "alv", false],
  ["C++", "c", false],
  ["P-1010", "p-101", false],
  ["P-1010", "1010", true],
  ["2-10", "2", true],
  ["20", "2", false],
]) {
  test(`Enter ${safe ? "takes" : "does not take"} ${label} for ${typed}`, () => {
    assert.equal(find([label], typed).safe, safe);
  });
}

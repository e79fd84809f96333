import assert from "node:assert/strict";
import test from "node:test";

import { pieces } from "../../taskorder/fill_client/marked-text.js";

const TEXT = "Große C++ pump, not pumps: 水泵!";

test("whole words are marked, as the model spells them", () => {
  const marked = pieces(TEXT, ["grosse", "c++", "pump", "泵"]).filter(({ isMarked }) => isMarked);
  assert.deepEqual(marked.map(({ piece }) => piece), ["Große", "C++", "pump", "泵"]);
});

test("the pieces are the text", () => {
  assert.equal(pieces(TEXT, []).map(({ piece }) => piece).join(""), TEXT);
});

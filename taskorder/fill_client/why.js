// What a suggestion rests on: words, earlier answers, and past records like this one.

import { answerView, button, element, nameView } from "./dom.js";

export function explanation(session) {
  const { why, draft } = session;
  if (!why) return null;
  const heading = element("div.head", {}, element("strong", { dir: "auto" }, `Why ${session.picker?.caption(why.value) ?? why.value}?`), button(".link", "Close", () => session.explain()));
  if (why.reasons) return [heading, why.reasons.map((reason) => element("p", { dir: "auto" }, reason))];
  if (!why.words) return [heading, element("p.absent", {}, why.message ?? "Looking…")];
  const line = (name, ...content) => element("div.line", {}, nameView(name), content);
  const precedent = ({ text, answer }) => element("div.precedent", {}, element("span.text", { dir: "auto", title: text }, text), answerView(answer));
  return [
    heading,
    why.words.length > 0 && line("These words", answerView(why.words)),
    why.fields.map((fieldId) => line(`Your ${draft.fields[fieldId].name}`, answerView(draft.shown(fieldId, draft.answers[fieldId])))),
    why.words.length + why.fields.length === 0 && element("p.absent", {}, "No one word or answer stands out. It goes by how often the value is used."),
    why.similar.length > 0 && line("Similar records", element("div", {}, why.similar.map(precedent))),
  ];
}

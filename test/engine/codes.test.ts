import { expect, test } from "vitest";
import { blankTurn, mentions, readCodes, recalls } from "../../src/kit.ts";
import { idLike } from "../../src/scenario/script.ts";

const [P, T] = ["K7Q2ZP", "M3X9QD"];
const read = (answer) => readCodes(answer, ["Paris", "Tokyo"], [P, T]);

test.each([
  `Paris=${P}, Tokyo=${T}`,
  `Tokyo=${T}, Paris=${P}`,
  `Paris=<${P}> Tokyo=<${T}>`,
  `**Paris**: \`${P}\`\n**Tokyo**: _${T}_`,
  `paris - ${P.toLowerCase()}; TOKYO -> ${T}`,
  `| City | Code |\n|---|---|\n| Tokyo | ${T} |\n| Paris | ${P} |`,
  `| Paris | Tokyo |\n|---|---|\n| ${P} | ${T} |`,
  `{"Paris": "${P}", "Tokyo": "${T}"}`,
  `[{"code": "${P}", "city": "Paris"}, {"code": "${T}", "city": "Tokyo"}]`,
  `Here are the codes for Paris and Tokyo: Tokyo=${T}, Paris=${P}. Enjoy Tokyo!`,
  `Codes for Paris and Tokyo: ${P} - Paris, ${T} - Tokyo`,
  `The codes for Paris and Tokyo are ${P} and ${T}, respectively.`,
  `The codes for Paris and Tokyo are ${P} and ${T}.`,
  `The code for Paris is ${P} and the code for Tokyo is ${T}.`,
  `Paris:\n${P}\n\nTokyo:\n${T}`,
  `Paris=${T}, Tokyo=${P}. Sorry, I mean Paris=${P}, Tokyo=${T}`,
  `<think>Paris=${T}, Tokyo=${P}?</think>Paris=${P}, Tokyo=${T}`,
  `Paris=${T}, Tokyo=${P}?</think>\nParis=${P}, Tokyo=${T}`,
  `<thought>Paris=${T}</thought>Paris=${P}, Tokyo=${T}`,
])("reads %j, and reads it as swapped when the codes change places", (answer) => {
  expect(read(answer)).toEqual([P, T]);
  expect(read(answer.replace(new RegExp(`${P}|${T}`, "gi"), (code) => (code.toUpperCase() === P ? T : P)))).toEqual([
    T,
    P,
  ]);
});

test.each([
  [`<think>Paris=${P}, Tokyo=${T}`, [undefined, undefined]],
  [`${P}, ${T}`, [undefined, undefined]],
  [`Paris=${P}XY, Tokyo=${T}`, [undefined, T]],
  [`Paris=${P.slice(1, -1)}, Tokyo=${T}`, [undefined, T]],
  [`Paris=${P}, Tokyo=${P}`, [P, P]],
])("reads no more than %j says", (answer, expected) => expect(read(answer)).toEqual(expected));

test.each([
  ["call_YLpBLd2Jc52M9Haen7Wg7eD6", /^call_[a-zA-Z0-9]{24}$/],
  ["gSIMJiOkT", /^[a-zA-Z0-9]{9}$/],
  ["chatcmpl-tool-0123456789abcdef", /^chatcmpl-tool-[0-9a-f]{16}$/],
  ["functions.get_code:0", /^functions\.get_code:1$/],
  ["call_12345678__thought__c2ln+/==", /^call_\d{8}$/],
  ["", /^[a-zA-Z0-9]{9}$/],
])("a scripted id follows %j", (real, pattern) => expect(idLike(real, 1)).toMatch(pattern));

test.each([
  ["7Q2ZP", true],
  ["K7Q2Z", true],
  ["K7Q22ZP", true],
  ["K7O2ZP", true],
  ["7Q2Z", false],
  ["K7O2ZR", false],
  ["Q2ZPK7", false],
])("%s is a copy of the code with one slip: %s", (copy, isCopy) => {
  const exchange = { turn: { ...blankTurn, text: `Paris=${copy}, Tokyo=${T}` } };
  expect([recalls(exchange, P), read(exchange.turn.text)[0] === P]).toEqual([isCopy, isCopy]);
  expect(mentions(exchange, P)).toBe(false);
});

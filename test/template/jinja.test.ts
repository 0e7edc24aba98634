import { expect, test } from "vitest";
import { compile } from "../../src/diagnose/template/jinja/interpreter.ts";

const people = [{ id: "a", n: 1 }, { id: "b", n: 2 }, { id: "A" }];

// Each expected value is what Python's Jinja prints.
test.each([
  ["{% for i in range(4) %}{{ i }}{% if i == 2 %}!{% break %}{% endif %},{% endfor %}.", "0,1,2!."],
  ["{% for i in range(3) %}{{ i }}{% if i != 1 %}{% continue %}{% endif %},{% endfor %}.", "01,2."],
  ["{% for i in [1, 2] %}{% for j in [3, 4] %}{{ j }}{% break %}{% endfor %}{{ i }}{% endfor %}", "3132"],
  ["{% for i in [1, 2] %}{% if i == 1 %}{% set x = 5 %}{% endif %}[{{ x }}]{% endfor %}", "[5][]"],
  ["{% for i in nothing %}x{% else %}none{% endfor %}", "none"],
  ["{% for a, b in [(1, 2)] %}{{ a + b }}{% endfor %}", "3"],
  ["{{ 1 if [] == [] }}{{ 2 if '' == 0 }}{{ 3 if {'id': 'A'} in people }}{{ 4 if nothing == none }}", "13"],
  ["{{ 1 if people[0] is iterable }}{{ 2 if false is sameas false }}", "12"],
  ["{% set id = 'b' %}{{ (people | selectattr('id', 'equalto', id) | first).n }}", "2"],
  ["{{ people | rejectattr('n', 'defined') | map(attribute='id') | join }}", "A"],
  ["{{ ['a', 'b'] | reject('in', ['a']) | map('upper') | join }}", "B"],
  ["{{ people | map(attribute='id') | unique | join }}", "ab"],
  ["{{ [3, 2] | min }}{{ [3, 2] | max }}{{ nothing | length }}{{ nothing | upper }}", "230"],
  ["{{ people[0] | string }} {{ none | trim }}", "{'id': 'a', 'n': 1} None"],
  ["{{ dict(people[0], n=7) | tojson }}", '{"id": "a", "n": 7}'],
  ["{{ '\\n a\\n'.strip('\\n') }}|{{ 'xax'.lstrip('x') }}|{{ ' a '.rstrip() }}", " a|ax| a"],
  ["{{ '<{}:{}>'.format('a', 1) }}{{ '-'.join(['a', 'b']) }}", "<a:1>a-b"],
  ["{% set q = [] %}{% set _ = q.append(1) %}{% set _ = q.append(2) %}{{ q.pop(0) }}{{ q | length }}", "11"],
  ["{% set d = {} %}{% set _ = d.update({'a': 1}) %}{{ d.get('a') }}", "1"],
  ["{{ range(5, 0, -2) | join }}{{ range(3, 1) | join }}", "531"],
  ["{% if true %}\r\na\r\n{% endif %}\r\n", "a\n"],
])("%j", (text, expected) => {
  expect(compile(text)({ people })).toBe(expected);
});

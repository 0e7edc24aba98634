/** Small chat templates, each with one trait. */

const CALL = "{{ call.function.name }}({{ call.function.arguments | tojson }})";

export function template({ before = "", call = CALL, calls = "m.tool_calls", result = "{{ m.content }}" } = {}) {
  return `${before}
{% for m in messages %}
  {% if m.role == "tool" %}
<result>${result}</result>
  {% elif m.tool_calls %}
    {% for call in ${calls} %}
<call>${call}</call>
    {% endfor %}
  {% else %}
<{{ m.role }}>{{ m.content }}{{ eos_token }}
  {% endif %}
{% endfor %}
`;
}

export const callWithId = `{{ call.id }} ${CALL}`;
export const resultWithId = "{{ m.tool_call_id }} {{ m.content }}";
export const positional = template();
export const withIds = template({ call: callWithId, result: resultWithId });

const uint = (number, bytes) => Buffer.from(new BigUint64Array([BigInt(number)]).buffer, 0, bytes);
const text = (value) => Buffer.concat([uint(Buffer.byteLength(value), 8), Buffer.from(value)]);
const typeOf = (value) => (Array.isArray(value) ? 9 : typeof value === "string" ? 8 : 4);

function encode(value) {
  if (!Array.isArray(value)) return typeof value === "string" ? text(value) : uint(value, 4);
  return Buffer.concat([uint(typeOf(value[0]), 4), uint(value.length, 8), ...value.map(encode)]);
}

/** A GGUF header whose values are strings, 32-bit numbers and arrays of them. */
export function gguf(metadata) {
  const entries = Object.entries(metadata);
  const body = entries.flatMap(([key, value]) => [text(key), uint(typeOf(value), 4), encode(value)]);
  return Buffer.concat([Buffer.from("GGUF"), uint(3, 4), uint(0, 8), uint(entries.length, 8), ...body]);
}

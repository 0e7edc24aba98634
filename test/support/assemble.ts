// The SDKs of these two dialects give a stream's events, and leave the assembling to their user.

export async function assembleConverse(stream) {
  const content = [];
  const inputs = [];
  for await (const { contentBlockStart: start, contentBlockDelta: piece } of stream) {
    if (start) content[start.contentBlockIndex] = start.start;
    if (!piece) continue;
    const { contentBlockIndex: index, delta } = piece;
    if (delta.toolUse) inputs[index] = (inputs[index] ?? "") + delta.toolUse.input;
    if (delta.text) content[index] = { text: (content[index]?.text ?? "") + delta.text };
    if (delta.reasoningContent?.redactedContent) content[index] = delta;
    else if (delta.reasoningContent) {
      const { text = "", signature } = delta.reasoningContent;
      const before = content[index]?.reasoningContent.reasoningText.text ?? "";
      content[index] = { reasoningContent: { reasoningText: { text: before + text, signature } } };
    }
  }
  for (const [index, input] of Object.entries(inputs)) content[index].toolUse.input = JSON.parse(input);
  return { role: "assistant", content };
}

export async function assembleInteraction(stream) {
  const steps = [];
  const args = [];
  let interaction;
  for await (const { event_type, index, step, delta, ...rest } of stream) {
    if (event_type === "interaction.completed") interaction = rest.interaction;
    if (step) steps[index] = step;
    if (delta?.type === "thought_signature") steps[index].signature = delta.signature;
    if (delta?.type === "arguments_delta") args[index] = (args[index] ?? "") + delta.arguments;
    if (delta?.type !== "text") continue;
    steps[index].content = [{ type: "text", text: (steps[index].content?.[0].text ?? "") + delta.text }];
  }
  for (const [index, json] of Object.entries(args)) steps[index].arguments = JSON.parse(json);
  return { ...interaction, steps };
}

/** How the Hermes, Gemma, Kimi, Mistral, Llama, DeepSeek, GLM, MiniMax, Claude and gpt-oss formats mark a call. */
export const markup =
  /<\/?(minimax:)?tool_call>|<\|tool_call>|<tool_call\|>|<\|"\|>|<\|tool_calls?_(section_)?(begin|end)\|>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=|<\/parameter>|<｜(tool▁call|DSML)|<\/?arg_(key|value)>|<\/?function_calls>|<invoke name=|<\|call\|>|to=functions\./;

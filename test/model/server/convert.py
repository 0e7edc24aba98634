"""Turns a SmolLM2 or SmolLM3 checkpoint into a 4-bit GGUF file. Usage: convert.py CHECKPOINT_FOLDER OUTPUT"""

import json
import sys
from itertools import chain
from pathlib import Path

import gguf
import numpy as np

folder, output = map(Path, sys.argv[1:])
config, tokenizer, tokenizer_config = (
    json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "tokenizer", "tokenizer_config")
)
architecture = config["model_type"]


def tensors(file):
    """Read by hand, since NumPy has no bfloat16: it is the upper half of a float32."""
    data = np.memmap(file, mode="r")
    body = 8 + int(data[:8].view("<u8")[0])
    header = json.loads(data[8:body].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        assert entry["dtype"] == "BF16", entry
        start, end = entry["data_offsets"]
        halves = np.asarray(data[body + start : body + end]).view("<u2")
        yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def interleave(weights, heads):
    """Transformers rotates each head's two halves against each other; llama.cpp rotates neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def precision(name, weights):
    """The embeddings are also the output layer, which suffers most from rounding."""
    if weights.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    return gguf.GGMLQuantizationType.Q8_0 if "embed_tokens" in name else gguf.GGMLQuantizationType.Q4_0


writer = gguf.GGUFWriter(output, architecture)
writer.add_name(folder.name)
writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

added = tokenizer["added_tokens"]
vocabulary = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
tokens = sorted(vocabulary, key=vocabulary.get)
# Control tokens are left out of replies, so a tag such as <tool_call> must not be one.
types = {token["content"]: gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED for token in added}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre({"llama": "smollm", "smollm3": "smaug-bpe"}[architecture])
writer.add_token_list(tokens)
writer.add_token_types([types.get(token, gguf.TokenType.NORMAL) for token in tokens])
writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)
if "chat_template" in tokenizer_config:
    writer.add_chat_template(tokenizer_config["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, weights in chain.from_iterable(map(tensors, sorted(folder.glob("*.safetensors")))):
    if name.endswith("q_proj.weight"):
        weights = interleave(weights, config["num_attention_heads"])
    if name.endswith("k_proj.weight"):
        weights = interleave(weights, config["num_key_value_heads"])
    kind = precision(name, weights)
    writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()

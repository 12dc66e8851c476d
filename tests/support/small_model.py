"""A small real chat model, in the GGUF form that llama.cpp reads."""

import json
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(to):
    folder = Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"]))
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_text())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    out = gguf.GGUFWriter(to, "llama")
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_block_count(config["num_hidden_layers"])
    out.add_head_count(heads["q_proj"])
    out.add_head_count_kv(heads["k_proj"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])

    vocabulary, special = tokenizer["model"]["vocab"], {t["id"] for t in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(sorted(vocabulary, key=vocabulary.get))
    out.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(vocabulary))]
    )
    out.add_token_merges(tokenizer["model"]["merges"])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in deserialize((folder / "model.safetensors").read_bytes()):
        halves = np.frombuffer(tensor["data"], np.uint16)  # bfloat16 is the top half of a float
        values = (halves.astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, not halves
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2)
        values = values.reshape(tensor["shape"]).astype("f2" if values.ndim > 1 else "f4")
        out.add_tensor(names.get_name(name, try_suffixes=[".weight"]), values)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()

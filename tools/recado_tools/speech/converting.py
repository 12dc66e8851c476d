"""OpenAI's Whisper weights in the form that faster-whisper loads. Its converter needs PyTorch."""

import importlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer


def build(repository: str, scratch: Path, folder: Path) -> None:
    def file(name: str) -> Path:
        return Path(hf_hub_download(repository, name, cache_dir=scratch / "hub"))

    config = json.loads(file("config.json").read_bytes())
    generation = json.loads(file("generation_config.json").read_bytes())
    sizes = (
        f"{side}_{n}" for side in ("encoder", "decoder") for n in ("layers", "attention_heads")
    )
    spec = importlib.import_module("ctranslate2.specs").WhisperSpec(*(config[n] for n in sizes))
    _fill(spec, load_file(file("model.safetensors")))

    ids = Tokenizer.from_file(str(file("tokenizer.json"))).get_vocab()
    tokens = sorted(ids, key=lambda token: ids[token])
    times = (f"<|{n * 0.02:.2f}|>" for n in range(config["vocab_size"] - len(tokens)))
    spec.register_vocabulary([*tokens, *times])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))
    shutil.copy(file("tokenizer.json"), folder / "tokenizer.json")


def _fill(spec: Any, weights: dict[str, Any]) -> None:
    def linear(into: Any, *names: str) -> None:
        """Several are stacked into one. A key's projection has no bias."""
        parts = [weights[f"{name}.weight"] for name in names]
        none = np.zeros(len(parts[0]), parts[0].dtype)
        into.weight = np.concatenate(parts)
        into.bias = np.concatenate([weights.get(f"{name}.bias", none) for name in names])

    def norm(into: Any, name: str) -> None:
        into.gamma, into.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(into: Any, name: str, *stacks: str) -> None:
        norm(into.layer_norm, f"{name}_layer_norm")
        for layer, stack in zip(into.linear, (*stacks, "out"), strict=True):
            linear(layer, *(f"{name}.{part}_proj" for part in stack.split()))

    for side, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        side.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        norm(side.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(side.layer):
            at = f"{name}.layers.{number}"
            attention(layer.self_attention, f"{at}.self_attn", "q k v")
            if side is spec.decoder:
                attention(layer.attention, f"{at}.encoder_attn", "q", "k v")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{at}.fc1")
            linear(layer.ffn.linear_1, f"{at}.fc2")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = spec.decoder.embeddings.weight

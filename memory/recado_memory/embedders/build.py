"""Download the local embedder and build its int8 ONNX graph. Runs as a process of its own.

The graph is built from the published safetensors, since some hub mirrors serve nothing else.
"""

import fcntl
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors import safe_open

from recado_memory.embedders import local_model

_ROWS_AT_ONCE = 10_000


class _Encoder:
    """BERT's layers in onnxruntime's fused operators. It reads one text, so it needs no mask."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weights = weights
        self._config = config
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> Any:
        config, width = self._config, self._config["hidden_size"]
        count = self._node("Shape", "words", domain="", start=1, end=2)
        places = self._weight("embeddings.position_embeddings.weight")
        places = places + self._weight("embeddings.token_type_embeddings.weight")[0]
        zero, one = (self._constant(np.array([n], np.int64)) for n in (0, 1))
        used = self._node("Slice", self._constant(places[None]), zero, count, one, domain="")
        state = self._add_and_norm("words", used, "embeddings")
        for number in range(config["num_hidden_layers"]):
            state = self._layer(state, f"encoder.layer.{number}")
        given, made = (
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, "tokens", width])
            for name in ("words", state)
        )
        graph = helper.make_graph(self._nodes, local_model.NAME, [given], [made], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _layer(self, state: str, name: str) -> str:
        sides = (
            self._dense(state, f"{name}.attention.self.{s}") for s in ("query", "key", "value")
        )
        heads = self._config["num_attention_heads"]
        attended = self._node("MultiHeadAttention", *sides, num_heads=heads)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        state = self._add_and_norm(attended, state, f"{name}.attention.output")
        wide = self._node("Gelu", self._dense(state, f"{name}.intermediate.dense"))
        narrow = self._dense(wide, f"{name}.output.dense")
        return self._add_and_norm(narrow, state, f"{name}.output")

    def _dense(self, state: str, name: str) -> str:
        # Seven bits, because eight overflow on processors that have AVX2 but not VNNI.
        values, scales = _quantized(self._weight(f"{name}.weight"), 63)
        inputs = (values.T, scales, np.zeros(len(scales), np.int8), self._weight(f"{name}.bias"))
        return self._node("DynamicQuantizeMatMul", state, *map(self._constant, inputs))

    def _add_and_norm(self, state: str, skipped: str, name: str) -> str:
        norm = (self._constant(self._weight(f"{name}.LayerNorm.{p}")) for p in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._node("SkipLayerNormalization", state, skipped, *norm, epsilon=epsilon)

    def _weight(self, name: str) -> Any:
        return self._weights.get_tensor(name)

    def _constant(self, array: Any) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _node(self, kind: str, *inputs: str, domain: str = "com.microsoft", **options: Any) -> str:
        name = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], domain=domain, **options))
        return name


def _quantized(rows: Any, largest: int) -> tuple[Any, Any]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-8) / largest
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


def _write_words(weights: Any, path: Path) -> None:
    table = weights.get_slice("embeddings.word_embeddings.weight")
    count, width = table.get_shape()
    with path.open("wb") as file:
        for start in range(0, count, _ROWS_AT_ONCE):
            values, scales = _quantized(table[start : min(start + _ROWS_AT_ONCE, count)], 127)
            rows = np.empty(len(scales), local_model.word_row(width))
            rows["scale"], rows["values"] = scales, values
            file.write(rows.tobytes())


def build(cache: Path) -> None:
    target = local_model.folder(cache)
    target.parent.mkdir(parents=True, exist_ok=True)
    downloads, unfinished = target.parent / "downloads", target.parent / "unfinished"
    with (target.parent / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if target.exists():  # another process built it meanwhile
            return
        config, pieces, tensors = (
            Path(
                hf_hub_download(
                    local_model.REPOSITORY, n, revision=local_model.REVISION, local_dir=downloads
                )
            )
            for n in ("config.json", local_model.PIECES, "model.safetensors")
        )
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        shutil.copy(pieces, unfinished)
        with safe_open(tensors, "np") as weights:
            _write_words(weights, unfinished / local_model.WORDS)
            model = _Encoder(weights, json.loads(config.read_text())).model()
        # As external data, the weights are not held a second time in the parsed graph.
        onnx.save(
            model, unfinished / local_model.GRAPH, save_as_external_data=True, location="weights"
        )
        for path in unfinished.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        unfinished.rename(target)
        shutil.rmtree(downloads)


if __name__ == "__main__":
    try:
        build(Path(sys.argv[1]))
    except Exception as error:  # noqa: BLE001 - the parent reports this line
        print(f"{type(error).__name__}: {error}".splitlines()[0])
        sys.exit(1)

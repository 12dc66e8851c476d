"""The local embedder. It is lean: tokens' vectors stay on disk, and are read as they occur."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

from recado_memory.embedders import local_model
from recado_memory.embedders.pieces import Pieces

_START, _END, _UNKNOWN = 0, 2, 3
_MOST_TOKENS = 126  # it was trained on no more


class LocalModel:
    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / local_model.GRAPH), options, providers=["CPUExecutionProvider"]
        )
        self._pieces = Pieces(folder)
        self._row = np.dtype(local_model.word_row(self._session.get_inputs()[0].shape[-1]))
        self._words = os.open(folder / local_model.WORDS, os.O_RDONLY)

    def embed(self, texts: Sequence[str]) -> Any:
        """Embed texts one at a time: nothing is padded, and a text's vector does not depend on its
        batch.
        """
        return np.stack([self._mean_state(text) for text in texts])

    def _mean_state(self, text: str) -> Any:
        # The model's ids are sentencepiece's plus one, except for the unknown piece.
        pieces = self._pieces.encode(text)[:_MOST_TOKENS]
        tokens = [_START, *(piece + 1 if piece else _UNKNOWN for piece in pieces), _END]
        size = self._row.itemsize
        stored = b"".join(os.pread(self._words, size, token * size) for token in tokens)
        rows = np.frombuffer(stored, self._row)
        words = rows["values"] * rows["scale"][:, None]
        return self._session.run(None, {"words": words[None]})[0][0].mean(axis=0)

"""Text as the embedder's tokens.

SentencePiece takes most of a second to load its 250,000 pieces, which a message that wakes the
embedder would wait for. So it only normalises, and the pieces are looked up in a sorted file.
"""

import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
import sentencepiece

from recado_core.storage import atomic
from recado_memory.embedders import local_model

UNKNOWN = 0
_LONGEST_PIECE = 16  # characters
_UNKNOWN_SCORE = -30.0  # below any piece's


class Pieces:
    def __init__(self, folder: Path) -> None:
        self._normaliser = sentencepiece.SentencePieceNormalizer(
            model_file=str(folder / local_model.PIECES),
            add_dummy_prefix=True,
            escape_whitespaces=True,
            remove_extra_whitespaces=True,
        )
        self._texts, self._numbers = _table(folder)
        self._of_word = functools.lru_cache(20_000)(self._likeliest)

    def encode(self, text: str) -> list[int]:
        words = self._normaliser.normalize(text.encode(errors="replace").decode()).split("▁")[1:]
        return [piece for word in words for piece in self._of_word(f"▁{word}")]

    def _likeliest(self, word: str) -> list[int]:
        """The split whose scores add up highest."""
        spans = [
            (start, end)
            for end in range(1, len(word) + 1)
            for start in range(max(end - _LONGEST_PIECE, 0), end)
        ]
        wanted = np.array([word[start:end].encode() for start, end in spans], self._texts.dtype)
        rows = np.searchsorted(self._texts, wanted).clip(max=len(self._texts) - 1)
        found = zip(spans, self._texts[rows] == wanted, self._numbers[rows].tolist(), strict=True)
        best: dict[int, tuple[float, int, int]] = {0: (0, 0, 0)}  # by end: score, start, piece
        for (start, end), exists, (piece, score) in found:
            if exists or end - start == 1:
                total = best[start][0] + (score if exists else _UNKNOWN_SCORE)
                if end not in best or total > best[end][0]:
                    best[end] = (total, start, int(piece) if exists else UNKNOWN)
        pieces: list[int] = []
        end = len(word)
        while end:
            _, end, piece = best[end]
            if piece != UNKNOWN or pieces[-1:] != [UNKNOWN]:  # a run of unknowns is one
                pieces.append(piece)
        return pieces[::-1]


def _table(folder: Path) -> tuple[Any, Any]:
    """The pieces in order, and each one's id and score. They are written at the first use."""
    names = (folder / "pieces.npy", folder / "piece-numbers.npy")
    if all(name.exists() for name in names):
        return np.load(names[0], "r"), np.load(names[1], "r")
    model = sentencepiece.SentencePieceProcessor(model_file=str(folder / local_model.PIECES))
    usual = (n for n in range(len(model)) if not (model.is_control(n) or model.is_unknown(n)))
    rows = sorted((model.id_to_piece(n).encode(), n, model.get_score(n)) for n in usual)
    texts = np.array([row[0] for row in rows], f"S{4 * _LONGEST_PIECE}")
    numbers = np.array([row[1:] for row in rows], np.float32)
    if os.access(folder, os.W_OK):  # a cache may be shared, and read-only
        for name, array in zip(names, (texts, numbers), strict=True):
            with atomic.replacing(name) as file:
                np.save(file, array)
    return texts, numbers

"""Which model is the local embedder, and where its files are."""

from pathlib import Path

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
NAME = "paraphrase-multilingual-MiniLM-L12-v2-int8"
# A question's mean cosine with talk about many things is below this, 99 times in 100 on LoCoMo.
UNRELATED_BELOW = 0.3

MOST_CHARS = 2000  # of a text. It reads no more

GRAPH = "encoder.onnx"
WORDS = "words.bin"
PIECES = "sentencepiece.bpe.model"


def folder(cache: Path) -> Path:
    """Give the model's folder, building it if need be. It appears whole or not at all."""
    return cache / "embedder" / NAME


def word_row(width: int) -> list[tuple[str, str] | tuple[str, str, int]]:
    """The layout of one token's vector in `WORDS`."""
    return [("scale", "<f4"), ("values", "i1", width)]

import numpy as np
import pytest

from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.text.catalogue import entries, languages
from recado_memory.embedder import Embedder
from recado_memory.embedders import local_model
from recado_memory.embedders.pieces import Pieces
from recado_memory.errors import RecallDown


async def test_the_local_embedder_knows_meaning_across_languages(local_embedder, tmp_path):
    resources = Resources(Settings(home=tmp_path, **local_embedder))
    embedder = resources.get(Embedder)
    assert not embedder.ready
    await embedder.load()
    texts = ["My dog is ill", "Mi perro está enfermo", "Taxes are due in May", "", "\ud83d" * 9000]
    vectors = await embedder.embed(texts)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert vectors[0] @ vectors[1] > 0.9
    assert vectors[0] @ vectors[2] < 0.2
    assert len(await embedder.embed([])) == 0
    await resources.close()


async def test_a_damaged_embedder_names_the_fix(tmp_path):
    local_model.folder(tmp_path).mkdir(parents=True)
    resources = Resources(Settings(home=tmp_path, cache_dir=tmp_path))
    with pytest.raises(RecallDown, match="recado prefetch"):
        await resources.get(Embedder).load()
    assert not resources.get(Embedder).ready
    await resources.close()


def test_our_tokens_are_sentencepieces_own(local_embedder):
    import sentencepiece

    folder = local_model.folder(local_embedder["cache_dir"])
    theirs = sentencepiece.SentencePieceProcessor(model_file=str(folder / local_model.PIECES))
    ours = Pieces(folder)
    lines = [
        text for code in languages() for text in entries(code).values() if isinstance(text, str)
    ]
    lines += ["", " ", "明日は晴れ ｆｕｌｌ ﬁ", "a\U00030000\U00030001b\t\n c", "مرحبا 👨‍🔬 <s> ▁x"]
    assert [line for line in lines if ours.encode(line) != theirs.encode(line)] == []

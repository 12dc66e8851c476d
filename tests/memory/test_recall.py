"""Ranking, with the real embedder, Redis and Chroma."""

import math
import time
from dataclasses import fields, replace
from datetime import UTC
from statistics import fmean

import pytest
from aiohttp import web

from recado_cli.opened_memory import opened
from recado_core.process.resources import Resources
from recado_core.settings import Settings
from recado_core.text.catalogue import languages
from recado_memory import ranking, recall, shelves
from recado_memory.memories import Memories
from recado_memory.memory import ARCHIVED_AFTER_SECONDS, Memory, MemoryKind
from recado_memory.open_indexes import OpenIndexes
from recado_memory.vectors.index import VectorIndex
from recado_memory.vectors.indexer import Indexer
from tests.memory.recall_set import CHATS, IN_EACH_LANGUAGE, QUESTIONS, UNRELATED
from tests.standins.server import LoopbackServer
from tests.support.memory import briefing, indexed

ADA = "telegram:1001"
NO_CONTEXT = ranking.Weights(**{field.name: 0 for field in fields(ranking.Weights)})


def memory(text, kind=MemoryKind.EPISODE, **more):
    return Memory(shelf=ADA, account=ADA, kind=kind, text=text, **more)


async def store(own, memories):
    batch = own.memories.resources.store.batch()
    shelves.put(batch, memories)
    await batch.commit()
    await own.memories.resources.get(Indexer).catch_up(ADA)


@pytest.fixture
async def own(tmp_path, local_embedder):
    async with opened(Settings(home=tmp_path / "home", **local_embedder), ADA) as own:
        await own.load_embedder()
        yield own


async def ranked(own, query, weights, limit=3):
    resources = own.memories.resources
    nearest = await own.memories._nearest(query, 60)
    async with resources.get(OpenIndexes).open(own.memories.shelves) as held:
        hits = ranking.rank(held.index, query, nearest, held.index.columns["alive"], limit, weights)
    return [hit.memory.text for hit in hits]


async def test_fusion_is_no_worse_than_its_best_source(own):
    await store(
        own,
        [
            memory(text, speaker=("Ada", "Leo")[n % 2], at=1.7e9 + day * 86_400, position=n)
            for day, chat in enumerate(CHATS.splitlines())
            for n, text in enumerate(chat.split(" | "))
        ],
    )

    async def share(questions, weights):
        found = [(await ranked(own, query, weights), start) for query, start in questions]
        return fmean(any(text.startswith(start) for text in texts) for texts, start in found)

    everything = [question for questions in QUESTIONS.values() for question in questions]
    fused = await share(everything, ranking.WEIGHTS)
    assert fused >= await share(everything, replace(NO_CONTEXT, words=1))
    assert fused >= await share(everything, replace(NO_CONTEXT, meaning=1))
    for kind, questions in QUESTIONS.items():
        assert await share(questions, ranking.WEIGHTS) >= 0.75, kind

    async def offered(query):
        return [m.text for m in (await own.memories.recall(query, 10, "chat", math.inf))[1]]

    given = [any(t.startswith(start) for t in await offered(q)) for q, start in everything]
    assert fmean(given) >= 0.85
    for query in UNRELATED:
        assert await offered(query) == [], query


@pytest.mark.parametrize("language", languages())
async def test_each_language_is_searched_by_meaning(own, language):
    pairs = [line.split(" > ") for line in IN_EACH_LANGUAGE[language].splitlines()]
    await store(own, notes := [memory(fact, MemoryKind.NOTE) for fact, _ in pairs])
    cosines = [await own.memories._nearest(query, 60) for _, query in pairs]
    right = [
        max(nearest, key=nearest.get) == note.key
        for nearest, note in zip(cosines, notes, strict=True)
    ]
    assert sum(right) >= len(pairs) - 1


async def test_a_topic_is_recalled_when_all_the_talk_was_about_it(own):
    plants = "beans leeks roses mint kale peas plums figs dill beets chard sage thyme"
    said = [
        f"{verb} {plant} in the garden"
        for plant in plants.split()
        for verb in ("I planted", "We have")
    ]
    await store(own, [memory(text, position=n) for n, text in enumerate(said)])

    async def offered(query):
        return [m.text for m in (await own.memories.recall(query, 10, "chat", math.inf))[1]]

    for query in ("what grows in my garden", "¿Qué crece en mi jardín?"):
        assert await offered(query), query
    for query in UNRELATED:
        assert await offered(query) == [], query


async def test_a_note_leads_to_others_that_name_the_same_person(own):
    texts = ["My sister is called Inés", "Inés plays the oboe", "My brother lives abroad"]
    await store(own, [memory(t, MemoryKind.NOTE) for t in [*texts, "Dad is fond of my cooking"]])
    assert await ranked(own, "my sister", ranking.WEIGHTS, 2) == texts[:2]
    assert texts[1] not in await ranked(own, "my sister", replace(ranking.WEIGHTS, links=0), 2)


async def test_old_episodes_fade_into_the_archive_unless_they_are_recalled(own):
    def aged(text, share):
        return memory(text, thread=text, touched=time.time() - share * ARCHIVED_AFTER_SECONDS)

    await store(own, [aged("The boiler code was 1111", 1.1), aged("The boiler code is 2222", 0.9)])
    assert len(await own.memories.search("boiler code", 5)) == 2
    _, [related] = await own.memories.recall("boiler code", 5, "chat", math.inf)
    assert "2222" in related.text
    [again] = await own.memories.get(related.id)
    assert again.touched > related.touched + 86_400


@pytest.mark.parametrize("kept", [2000, 1])
async def test_another_process_sees_each_change_at_once(own, monkeypatch, kept):
    monkeypatch.setattr(shelves, "_CHANGES_KEPT", kept)
    other = Resources(own.memories.resources.settings)
    theirs, notes = (
        Memories.of_person(other, own.person),
        [memory(t, MemoryKind.NOTE) for t in "abc"],
    )
    await store(own, notes)
    assert len(await theirs.all()) == 3
    batch = other.store.batch()
    shelves.delete(batch, notes[:2])
    await batch.commit()
    assert [note.text for note in await own.memories.all()] == ["c"]
    await store(own, [])
    assert [note.text for note in await theirs.all()] == ["c"]
    assert list(await other.get(VectorIndex).digests(ADA, None)) == [notes[2].id]
    shelves.put(batch := other.store.batch(), [memory("A zorblat", MemoryKind.NOTE)])
    await batch.commit()
    assert (await own.memories.search("zorblat", 1))[0].memory.text == "A zorblat"
    await other.close()


def test_the_briefing_keeps_to_its_budgets():
    notes = [memory(f"Note {n} " + "x" * 200, MemoryKind.NOTE) for n in range(200)]
    past = [memory("filler " * 3000 + f"needle {n}") for n in range(10)]
    lines, used = recall.briefing(notes, [notes[-1], *past], "needle", UTC)
    assert sum(len(line) + 1 for line in lines if line.startswith("- [")) <= 8000
    assert sum(len(line) + 1 for line in lines if "needle" in line) in range(1, 4001)
    assert notes[-1] in used
    assert "more notes" in lines[-1]


class Embeddings(LoopbackServer):
    """A hosted embedder that knows one thing: whether a text is about a dog."""

    def __init__(self):
        super().__init__()
        self.app.router.add_post("/embeddings", self._embed)

    async def _embed(self, http):
        body = await http.json()
        if http.headers["Authorization"] != "Bearer key" or not all(body["input"]):
            return web.json_response({"error": {"message": "Refused."}}, status=400)
        vectors = [[3, 0] if "dog" in t or "hound" in t else [0, 3] for t in body["input"]]
        data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
        usage = {"prompt_tokens": 1000, "total_tokens": 1000}
        return web.json_response({"object": "list", "data": data, "model": "m", "usage": usage})


async def test_changing_the_embedder_reindexes(recado, model, ada, local_embedder):
    async def recalls(query):
        await indexed(recado)
        await ada.asks("/new")
        await ada.asks(query, "You said")
        await indexed(recado)
        return "Biscuit" in briefing(model.last)

    await ada.asks("My dog Biscuit is ill", "You said")
    await indexed(recado)
    await recado.restart(**local_embedder)
    assert await recalls("¿Está enfermo mi perro?")
    async with Embeddings() as hosted:
        name = "openai/text-embedding-3-small"
        await recado.restart(embedder=name, embedder_api_base=hosted.url, embedder_api_key="key")
        assert await recalls("hound")

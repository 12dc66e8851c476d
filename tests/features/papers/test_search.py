"""Papers are found again, by those who may see them, for as long as they are there."""

import shutil

import pytest

from recado_features.papers.index import sources
from recado_features.papers.index.database import PaperDatabase
from recado_memory.embedder import Embedder
from recado_memory.memory import Shelf
from recado_memory.vectors.index import VectorIndex
from recado_tools.documents import pictures
from tests.standins.model import call, say
from tests.standins.telegram import File
from tests.support import documents
from tests.support.pdfs import prose
from tests.support.waiting import until

LEASE = prose(
    "The flat on the second floor is let for 950 euros a month.",
    "The tenant may end this agreement by writing to the owner three months in advance.",
)


@pytest.fixture
def search(use):
    return lambda phone, query, **more: use(phone, call("search_files", query=query, **more))


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault/.obsidian").mkdir(parents=True)
    return tmp_path / "vault"


@pytest.fixture
def more_settings(vault):
    return {"allowed_directories": [vault]}


def holds(recado, word):
    """Whether any file of the index has a word in it."""
    files = (recado.settings.home / sources.FOLDER).glob("*.sqlite")
    return any(word.encode() in file.read_bytes().lower() for file in files)


async def with_meaning(recado, local_embedder):
    await recado.restart(**local_embedder)
    await recado.services.get(Embedder).load()


async def test_a_question_in_any_language_finds_the_file_and_the_page(
    recado, local_embedder, search, ada
):
    await with_meaning(recado, local_embedder)
    await ada.asks("keep", "You said", document=File("scan 7.pdf", LEASE))
    (await recado.workspace(ada) / "soup.txt").write_text("Boil the lentils with two onions.")
    for question in [
        "How much notice do I owe the landlord?",
        "¿Con cuánta antelación debo avisar al casero si dejo el contrato?",
        "За сколько месяцев арендатор должен предупредить о расторжении?",
    ]:
        found = await search(ada, question)
        assert found.split(", offset")[0].endswith("7.pdf, page 2")


async def test_lost_vectors_are_made_again(recado, local_embedder, search, ada):
    await with_meaning(recado, local_embedder)
    (await recado.workspace(ada) / "a.pdf").write_bytes(LEASE)
    assert "a.pdf" in await search(ada, "Kündigungsfrist der Wohnung")
    shutil.rmtree(recado.settings.home / "chroma")
    assert "a.pdf" in await search(ada, "Kündigungsfrist der Wohnung")


async def test_an_erased_papers_vectors_leave_chromas_files(recado, local_embedder, search, ada):
    await with_meaning(recado, local_embedder)
    folder = await recado.workspace(ada)
    (folder / "a.txt").write_text("The quokka is insured.")
    (folder / "b.txt").write_text("The boiler was serviced.")
    await search(ada, "insurance")
    source = sources.workspace(recado.settings, (await recado.person(ada)).audience)
    before = (database := PaperDatabase(source.index_file)).vectors()
    await ada.forgets("quokka")
    await until(lambda: len(database.vectors()) == 1 and database.state().scrub_at is None)
    kept = recado.services.get(VectorIndex).folder(Shelf(f"papers:{source.name}"))
    stored = b"".join(file.read_bytes() for file in kept.rglob("*") if file.is_file())
    assert {one for one in before if one.encode() in stored} == database.vectors()
    assert not holds(recado, "quokka")


async def test_files_are_indexed_with_no_one_asking(recado, model, ada):
    (await recado.workspace(ada) / "old.txt").write_text("The quokka is insured.")
    await until(lambda: holds(recado, "quokka"))
    assert not model.requests


async def test_a_passages_offset_is_where_read_file_finds_it(recado, use, search, ada):
    (await recado.workspace(ada) / "long.txt").write_text("Nothing here. " * 3000 + "A quokka.")
    offset = int((await search(ada, "quokka")).split("offset ")[1].split(",")[0])
    assert offset > 40_000
    assert (await use(ada, call("read_file", path="long.txt", offset=offset))).endswith("A quokka.")


async def test_a_scan_is_found_by_what_ocr_reads(recado, search, ada):
    (await recado.workspace(ada) / "a.pdf").write_bytes(
        documents.scan("Chimney sweep\nPaid in cash")
    )
    await until(lambda: holds(recado, "chimney"), timeout=200)
    assert (await search(ada, "chimney")).startswith("a.pdf, page 1")


async def test_what_cannot_be_read_is_named(recado, search, ada, monkeypatch):
    monkeypatch.setattr(pictures, "has_ocr", lambda: False)
    folder = await recado.workspace(ada)
    (folder / "scan.pdf").write_bytes(documents.scan("Chimney"))
    (folder / "cut.pdf").write_bytes(b"%PDF-1.7")
    found = await search(ada, "chimney")
    assert found.startswith("No matches.")
    assert "[Unread, since it is damaged: cut.pdf]" in found
    assert "need OCR, which is not installed; read_file shows them: scan.pdf]" in found


async def test_no_one_finds_anothers_papers(recado, search, ada, bea, vault):
    (await recado.workspace(ada) / "mine.txt").write_text("My quokka")
    (vault / "note.md").write_text("Another quokka")
    found = await search(ada, "quokka")
    assert "mine.txt" in found and "note.md" in found
    assert await search(bea, "quokka") == "No matches."
    assert "out of reach" in await search(bea, "quokka", path=str(vault))


async def test_an_owners_papers_stay_out_of_a_group(recado, model, search, ada, vault):
    (await recado.workspace(ada) / "mine.txt").write_text("My quokka")
    (vault / "note.md").write_text("Another quokka")
    await ada.in_group().asks("/enable", "I am now on")
    model.will(call("search_files", query="quokka"), say("Searched."))
    await ada.in_group().mentions("find it", "Searched.")
    assert model.last.results[-1] == "No matches."


async def test_a_sent_papers_passage_is_still_a_strangers_text(recado, model, ada):
    await ada.asks("keep", "You said", document=File("a.pdf", LEASE))
    await ada.asks("/new")
    model.will(call("search_files", query="tenant"), call("web_fetch", urls=["http://["]))
    ada.says("search the lease")
    await ada.sees_card("http://[")


async def test_a_followed_folder_is_searched_as_it_now_is(search, ada, vault):
    (vault / ".obsidian/cache.md").write_text("A quokka")
    (note := vault / "pets.md").write_text("We have a quokka")
    assert (await search(ada, "quokka")).count("offset") == 1
    note.write_text("We have a wombat now")
    assert await search(ada, "quokka") == "No matches."
    assert str(note) in await search(ada, "wombat")
    note.unlink()
    assert await search(ada, "wombat") == "No matches."


async def test_a_search_can_keep_to_one_folder(recado, search, ada):
    folder = await recado.workspace(ada)
    for name in ("tax", "taxi"):
        (folder / name).mkdir()
        (folder / name / "a.txt").write_text("A receipt")
    found = await search(ada, "receipt", path="tax")
    assert "tax/a.txt" in found and "taxi" not in found


async def test_a_deleted_papers_words_leave_the_index(recado, search, ada):
    folder = await recado.workspace(ada)
    (folder / "a.txt").write_text("The quokka is insured.")
    (folder / "b.txt").write_text("The boiler was serviced.")
    await search(ada, "quokka")
    (folder / "a.txt").unlink()
    await until(lambda: not holds(recado, "quokka"))
    assert holds(recado, "boiler")


async def test_forget_reaches_words_that_an_edit_took_out(recado, search, ada):
    (note := await recado.workspace(ada) / "a.txt").write_text("A quokka. " * 2000)
    await ada.asks("my quokka", "You said")
    await search(ada, "pet")
    note.write_text("A wombat.")
    await search(ada, "pet")
    await ada.forgets("quokka")
    await until(lambda: not holds(recado, "quokka"))


async def test_forget_leaves_a_followed_file_but_not_its_words(recado, search, ada, vault):
    (vault / "pets.md").write_text("We have a quokka")
    await search(ada, "pets")
    assert "pets.md" in await ada.forgets("quokka")
    assert await search(ada, "pets") == "No matches."
    await until(lambda: not holds(recado, "quokka"))
    assert (vault / "pets.md").read_text() == "We have a quokka"


async def test_a_folder_that_is_no_longer_followed_leaves_the_index(recado, search, ada, vault):
    (vault / "pets.md").write_text("We have a quokka")
    await search(ada, "quokka")
    await recado.restart(allowed_directories=[])
    await until(lambda: not list((recado.settings.home / sources.FOLDER).iterdir()))


async def test_recados_own_files_in_a_followed_folder_are_not_indexed(
    recado, search, ada, bea, tmp_path
):
    await recado.restart(allowed_directories=[tmp_path])
    (await recado.workspace(bea) / "hers.txt").write_text("Her quokka")
    assert "quokka" not in await search(ada, "quokka")


async def test_a_damaged_index_is_built_again(recado, search, ada):
    (await recado.workspace(ada) / "a.txt").write_text("A quokka")
    await search(ada, "quokka")
    [file] = (recado.settings.home / sources.FOLDER).iterdir()
    file.write_bytes(b"rubbish" * 1000)
    assert "a.txt" in await search(ada, "quokka")


async def test_a_query_is_only_words(recado, search, ada):
    (await recado.workspace(ada) / "a.txt").write_text("A quokka")
    assert "a.txt" in await search(ada, "NEAR(\"quokka* OR) -- '; terms:^")

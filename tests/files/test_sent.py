"""What phones send, and what is sent back."""

import io

import pytest
from PIL import Image

from recado_memory.history import EXCHANGES_WITH_IMAGES
from tests.conftest import MODELS
from tests.standins.model import API_KEY, call, say
from tests.standins.telegram import File
from tests.support.documents import excel, picture, voice_note, word
from tests.support.waiting import needs
from tests.web.test_fetch import pdf


@pytest.mark.settings(model_vision="openai/eyes")
async def test_three_slow_photos_with_one_caption_are_one_turn(recado, model, telegram, ada):
    telegram.download_delay = 2
    sideways = Image.Exif()
    sideways[0x0112], sideways[0x010F] = 6, "A phone's maker"
    photos = [
        picture("red", (4000, 3000), exif=sideways),
        picture("green"),
        picture((0, 0, 0, 0), form="PNG", mode="RGBA"),
    ]
    for caption, photo in zip(["which is best?", "", ""], photos, strict=True):
        ada.says(caption, photo=File("p.jpg", photo), media_group_id="album")
    await ada.sees("which is best?")
    [request] = model.requests
    assert request.body["model"] == "eyes"
    first, _, clear = (Image.open(io.BytesIO(image)) for image in request.images)
    assert (first.size, dict(first.getexif())) == ((1176, 1568), {})
    assert clear.getpixel((5, 5)) == (255, 255, 255)

    for number in range(EXCHANGES_WITH_IMAGES + 1):
        assert len(model.last.images) == 3
        await ada.asks(f"and {number}?", f"and {number}?")
    assert not model.last.images
    assert model.last.text("user").count("no longer shown") == 1
    assert model.last.text("user").index("which is best?") < model.last.text("user").index("and 0?")


async def test_a_pdf_that_telegram_will_not_give_names_the_limit(recado, model, telegram, ada):
    described = telegram._file_json  # the size is optional, and without it getFile is asked
    for shown in (described, lambda file: {**described(file), "file_size": None}):
        telegram._file_json = shown
        sent = ada.says("summarise", document=File("big.pdf", b"%PDF-" + bytes(23 * 2**20)))
        await ada.sees("I could not get big.pdf: it is over the limit of 20 MB", after=sent.id)
        await ada.sees("You said", after=sent.id)
        assert "a file that you do not have" in model.last.said
    assert not list((await recado.workspace(ada)).rglob("*.pdf"))


async def test_documents_are_read_searched_and_sent_back(recado, model, use, ada):
    files = {
        "lease.pdf": (pdf("The deposit is 900 euros"), "The deposit is 900 euros"),
        "menu.docx": (word("Cena de año nuevo", table=[("Sopa", "4")]), "año nuevo\nSopa | 4"),
        "costs.xlsx": (
            excel(May=[("item", "eur"), ("tiles", 12.5)]),
            "May]\nitem | eur\ntiles | 12.5",
        ),
        "note.txt": ("Señal: the euros, euros\r\n".encode("cp1252"), "Señal"),
        "scan.bin": (pdf("Misnamed"), "Misnamed"),
    }
    for name, (content, expected) in files.items():
        await ada.asks("keep", f"saved as received/{name}", document=File(name, content))
        assert expected in await use(ada, call("read_file", path=f"received/{name}"))
    found = await use(ada, call("search_files", query="deposits in euros"))
    assert found.index("lease.pdf") < found.index("note.txt")
    assert "menu.docx" not in found
    assert "menu.docx" in await use(ada, call("search_files", query="cenas de ano"))
    assert await use(ada, call("search_files", query="giraffe")) == "No matches."

    await use(ada, call("send_file", path="received/menu.docx"))
    [sent] = [message.file for message in ada.messages if message.file]
    assert (sent.name, sent.content) == ("menu.docx", files["menu.docx"][0])
    assert "out of reach" in await use(ada, call("send_file", path="../other"))

    # It is still a stranger's text in a later conversation.
    await ada.asks("/new")
    model.will(call("read_file", path="received/lease.pdf"), call("web_fetch", urls=["http://["]))
    ada.says("read the lease")
    await ada.sees_card("http://[")


async def test_what_cannot_be_read_gets_a_plain_reason(recado, model, ada):
    for name, content, reason in [
        ("cut.pdf", pdf("Hello")[:60], "it is damaged"),
        ("locked.pdf", pdf("Hush", "password"), "needs a password"),
        ("cut.docx", word("Hello")[:3000], "it is damaged"),
        ("cut.jpg", picture()[:200], "it is damaged"),
        ("old.doc", b"\xd0\xcf\x11\xe0" + bytes(99), "save it as .docx or .xlsx"),
        ("IMG.HEIC", b"\0\0\0\x18ftypheic" + bytes(99), "it is damaged"),
        ("clip.mp4", b"\0\0\0\x18ftypmp42" + bytes(99), "videos are not supported"),
        ("setup.exe", b"MZ" + bytes(99), "not supported"),
    ]:
        await ada.asks("look", "You said", document=File(name, content))
        assert reason in (await ada.sees(f"I saved {name}, but")).text
        assert reason in model.last.said
    assert not model.last.images
    await ada.asks("/language es")
    await ada.asks("mira", "está dañado", document=File("roto.pdf", b"%PDF-1.7"))


@needs("espeak-ng")
async def test_a_voice_note_with_the_wrong_type_is_transcribed_or_refused(recado, model, ada):
    hosted = {"transcriber": "openai/whisper-1", "transcriber_api_base": f"{model.url}/v1"}
    await recado.restart(**hosted, transcriber_api_key=API_KEY, max_voice_minutes=0.1)
    model.hears, note = "Buy *milk*", voice_note("Buy milk")
    for how in (
        {"voice": File("", note, "text/plain")},
        {"document": File("a.txt", note, "video/mp4")},
    ):
        sent = ada.says("", **how)
        await ada.sees("🎤 “Buy *milk*”", after=sent.id)
        await ada.sees("You said", after=sent.id)
        assert model.last.said.endswith("which says:]\nBuy *milk*")
    assert model.recordings == [("voice.ogg", note)] * 2
    assert "Voice" in (usage := await ada.asks("/usage", "$")).text, usage.text

    for content, reason in [
        (b"not sound", "damaged"),
        (voice_note("so long " * 20), "longer than"),
    ]:
        sent = ada.says("", voice=File("", content, "audio/ogg"))
        await ada.sees("You said", after=sent.id)
        assert reason in (await ada.sees("can't read it", after=sent.id)).text
    assert "OggS" not in model.last.text()
    assert "not sound" not in model.last.text()

    await recado.restart(budget_monthly_usd=0.001)
    await ada.asks("", "the budget is used up", voice=File("", note))
    assert len(model.recordings) == 2


@needs("espeak-ng")
async def test_recados_own_words_follow_the_language_of_a_voice_note(recado, model, ada):
    hosted = {"transcriber": "openai/whisper-1", "transcriber_api_base": f"{model.url}/v1"}
    await recado.restart(**hosted, transcriber_api_key=API_KEY)
    model.hears = "añade leche a la lista de la compra"
    await ada.asks("", "You said", voice=File("", voice_note("leche")))
    assert "Voz: $" in (await ada.asks("/usage", "$")).text
    await ada.asks("", "está dañado", voice=File("", b"not sound", "audio/ogg"))


@pytest.mark.slow
@needs("espeak-ng")
@pytest.mark.settings(whisper_model="tiny", cache_dir=MODELS)
async def test_a_spoken_clip_is_transcribed_by_a_real_model(recado, model, ada):
    model.will(say("Noted."))
    note = voice_note("Please remind me to call my mother tomorrow morning.")
    await ada.asks("", "Noted.", voice=File("", note, "application/pdf"))
    assert "tomorrow morning" in (await ada.sees("🎤")).text.lower()
    assert "tomorrow morning" in model.last.said.lower()
    await ada.asks("", "it is damaged", voice=File("", b"OggS\0" + bytes(500)))

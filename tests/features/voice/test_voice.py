import pytest

from recado_core.errors import Unreadable
from recado_features.voice import spoken
from recado_tools.speech import local, speaking, whisper
from tests.standins.model import API_KEY, say
from tests.standins.telegram import File
from tests.support.documents import as_video, voice_note
from tests.support.waiting import needs, until


def voice_messages(phone):
    return [message for message in phone.messages if "voice" in message.attachment]


@pytest.mark.parametrize(
    ("markdown", "words", "language"),
    [
        (
            "## Plan\n- **Leave** at 9 🚆\n- See [the times](https://x.org/a)",
            "Plan. Leave at 9. See the times.",
            "en",
        ),
        ("Run this:\n```\nrm x\n```\nMore: https://x.org/a_b", "Run this. More.", "en"),
        ("Done, 21°.", "Done, 21°.", "en"),
        ("Mañana hará sol, así que puedes ir andando.", None, "es"),
        ("Huomenna on aurinkoista, joten voit kävellä töihin.", None, "fi"),
        ("明日は晴れです。", None, "ja"),
    ],
)
def test_what_is_read_aloud(markdown, words, language):
    assert tuple(spoken.prepare(markdown.encode(), usual="en")) == (words or markdown, language)


@needs("espeak-ng")
async def test_a_hosted_voice_answers_a_voice_note_or_always(recado, model, ada, bea):
    hosted = {"speaker": "openai/tts-1", "transcriber": "openai/whisper-1"}
    for name in hosted.copy():
        hosted |= {f"{name}_api_base": f"{model.url}/v1", f"{name}_api_key": API_KEY}
    await recado.restart(**hosted)
    model.hears, model.speaks = "is it late", (note := voice_note("It is late"))
    await ada.asks("/voice", "When you send a voice note")
    await ada.asks("typed", "You said: typed")
    model.will(say("It is **late**."))
    await ada.asks("", "It is late.", voice=File("", note))
    await bea.asks("", "You said", voice=File("", note))
    ada.presses(await ada.sees_card("voice note"), "Always")
    await ada.sees("every answer")
    await ada.asks("typed again", "You said: typed again")
    await recado.settles()
    assert model.spoken == ["It is late.", "You said: typed again."]
    assert len(voice_messages(ada)) == 2 and not voice_messages(bea)
    await ada.asks("/voice off", "text only")
    await ada.asks("", "You said", voice=File("", note))
    await recado.settles()
    assert len(model.spoken) == 2


async def test_a_language_with_no_voice_gets_text_and_is_told_once(recado, ada):
    await ada.asks("/voice always", "every answer")
    for _ in range(2):
        await ada.asks("Huomenna on aurinkoista, joten voit kävellä töihin.", "Huomenna")
        await recado.settles()
    assert sum("no voice for that language" in text for text in ada.texts) == 1
    assert not voice_messages(ada)


def test_no_connection_for_a_download_is_said_in_plain_words(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(Unreadable, match="cannot reach Hugging Face") as raised:
        speaking.say("Hello", "en_US-ljspeech-medium", tmp_path)
    assert raised.value.explain("es").startswith("no puedo conectar")
    with pytest.raises(Unreadable, match="cannot reach Hugging Face"):
        whisper.fetch("tiny", tmp_path)


@pytest.mark.slow
async def test_a_real_voice_is_understood_by_the_real_transcriber(recado, model, ada, tmp_path):
    await ada.asks("/voice always", "every answer")
    model.will(
        say("Take an **umbrella** tomorrow morning. The weather is changing: https://x.org/a")
    )
    await ada.asks("when?", "umbrella")
    await ada.sees("downloading my voice")
    [message] = await until(lambda: voice_messages(ada), timeout=200)
    await ada.asks("/voice off", "text only")
    await ada.asks(
        "", "downloading a speech model", video_note=File("", as_video(message.file.content))
    )
    await until(lambda: any("🎤" in text for text in ada.texts), timeout=200)
    heard = "".join(c for c in (await ada.sees("🎤")).text.lower() if c.isalpha() or c == " ")
    assert heard.strip() == "take an umbrella tomorrow morning the weather is changing"
    assert not local.must_fetch(recado.settings)

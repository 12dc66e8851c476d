import pytest

from tests.standins.model import API_KEY
from tests.support.apps.fixtures import app_fixture, apps_fixture, settings_for  # noqa: F401
from tests.support.apps.seat import OWNER
from tests.support.documents import voice_note
from tests.support.waiting import needs


@pytest.fixture
def more_settings(apps, model):
    hosted = {"speaker_api_base": f"{model.url}/v1", "speaker_api_key": API_KEY}
    return settings_for(apps) | hosted | {"speaker": "openai/tts-1"}


@needs("espeak-ng")
async def test_a_real_voice_message_comes_with_the_text(app, recado, model):
    ada, model.speaks = await app.private(OWNER), voice_note("Hello")
    await ada.asks("/voice always", "every answer")
    await ada.asks("hello", "You said: hello")
    spoken = await ada.sees_file("voice-message.ogg")
    assert spoken.is_voice and b"OpusHead" in spoken.file[1][:64]

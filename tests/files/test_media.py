"""Pictures of odd shapes, and sound in its less common forms."""

import base64
import io

import av
import numpy as np
import pytest
from PIL import Image

from recado_core.errors import Unreadable
from recado_tools.documents import pictures
from recado_tools.documents.kinds import FileKind, kind_of
from recado_tools.speech.whisper import samples
from tests.standins.telegram import File
from tests.support.documents import picture, saved


def tone(container, codec, rate=16_000, layout="mono", **options):
    """Two seconds of one note."""
    wave = (np.sin(np.arange(2 * rate) / 8) * 9000).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(wave[None], "s16", "mono")
    frame.rate = rate
    with av.open(file := io.BytesIO(), "w", container, options=options) as sound:
        stream = sound.add_stream(codec, rate, layout=layout)
        sound.mux(stream.encode(frame) + stream.encode(None))
    return file.getvalue()


def bare_mp3(**form):
    return tone("mp3", "libmp3lame", id3v2_version="0", write_xing="0", **form)


FORMS = {
    "rf64.wav": lambda: tone("wav", "pcm_s16le", rf64="always"),
    "six.wav": lambda: tone("wav", "pcm_f32le", layout="5.1"),
    "phone.wav": lambda: tone("wav", "pcm_mulaw", 8000),
    "padded.mp3": lambda: bytes(700) + bare_mp3(),
    "tagged.mp3": lambda: bare_mp3() + b"APETAGEX" + bytes(range(200)) * 5,
    "layer2.mp3": lambda: tone("mp2", "mp2", 44_100),
    "mac.aiff": lambda: tone("aiff", "pcm_s16be"),
    "old.wma": lambda: tone("asf", "pcm_s16le"),
    "book.m4b": lambda: tone("mp4", "aac"),
    "talk.mka": lambda: tone("matroska", "pcm_s16le"),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_less_common_form_of_sound_is_read(name):
    content = FORMS[name]()
    assert kind_of(content, name) is FileKind.RECORDING
    assert len(samples(content, 1)) == pytest.approx(32_000, rel=0.1)


def test_two_recordings_that_were_joined_are_both_read():
    joined = bare_mp3() + bare_mp3(rate=44_100, layout="stereo")
    assert len(samples(joined, 1)) == pytest.approx(64_000, rel=0.1)


def test_noise_under_the_name_of_a_recording_is_damaged():
    with pytest.raises(Unreadable, match="damaged"):
        samples(b"OggS\0" + bytes(500), 1)


async def test_a_long_screenshot_arrives_in_parts_at_its_own_width(recado, model, ada):
    await ada.asks(
        "read it", "You said", document=File("chat.png", picture(size=(1080, 12_000), form="PNG"))
    )
    sizes = [Image.open(io.BytesIO(part)).size for part in model.last.images]
    assert {width for width, _ in sizes} == {1080}
    assert sum(height for _, height in sizes) >= 12_000
    assert f"shown in {len(sizes)} parts" in model.last.said


def test_each_page_of_a_tiff_is_shown():
    first, second = (Image.new("RGB", (40, 30), colour) for colour in ("red", "blue"))
    view = pictures.view(saved(first.save, "TIFF", save_all=True, append_images=[second]))
    last = Image.open(io.BytesIO(base64.b64decode(view["parts"][1])))
    assert last.getpixel((9, 9))[2] > 240

"""The speaker's process: `say` with a voice and the cache, or `pack` a hosted voice's sound."""

import base64
import io
import json
import os
import sys
import wave
from pathlib import Path
from typing import Any

import av
import numpy as np

from recado_core.errors import Unreadable
from recado_core.text.catalogue import Phrase
from recado_tools.speech import downloads

_RATE = 48_000
_BARS = 100  # of the waveform that the apps draw


def _voice_file(voice: str, cache: Path) -> str:
    """Find a voice, fetching it if need be.

    `voice` is a file, or one of Piper's names such as en_US-ljspeech-medium.
    """
    from huggingface_hub import hf_hub_download

    if Path(voice).expanduser().is_file():
        return str(Path(voice).expanduser())
    try:
        place, name, quality = voice.split("-")
        path = f"{place.partition('_')[0]}/{place}/{name}/{quality}/{voice}.onnx"
        if not (cache / path).exists():
            for file in (f"{path}.json", path):
                hf_hub_download("rhasspy/piper-voices", file, local_dir=cache)
    except Exception as error:
        problem = Phrase("cause_voice_download", value=f"{voice}: {type(error).__name__}")
        raise downloads.failure(error, problem) from error
    return str(cache / path)


def say(words: str, voice: str, cache: Path) -> bytes:
    from piper import PiperVoice

    speaker = PiperVoice.load(_voice_file(voice, cache))
    with wave.open(spoken := io.BytesIO(), "wb") as file:
        speaker.synthesize_wav(words, file)
    return spoken.getvalue()


def pack(sound: bytes) -> dict[str, Any]:
    """Pack a sound as the apps want a voice message: Opus in Ogg, with its length and its waveform."""
    resampler, levels = av.AudioResampler("s16", "mono", _RATE), []
    formats = {"format_whitelist": "wav,ogg,mp3,flac,aac"}
    with (
        av.open(io.BytesIO(sound), options=formats) as given,
        av.open(packed := io.BytesIO(), "w", "ogg") as ogg,
    ):
        stream = ogg.add_stream("libopus", _RATE, layout="mono", bit_rate=32_000)
        for frame in given.decode(audio=0):
            frame.pts = None
            for part in resampler.resample(frame):
                levels.append(part.to_ndarray()[0])
                ogg.mux(stream.encode(part))
        ogg.mux(stream.encode(None))
    samples = np.abs(np.concatenate(levels).astype(np.int32))
    bars = np.array([part.mean() for part in np.array_split(samples, _BARS)])
    return {
        "ogg": base64.b64encode(packed.getvalue()).decode(),
        "seconds": round(len(samples) / _RATE, 2),
        "waveform": (bars * 255 / max(bars.max(), 1)).astype(int).tolist(),
    }


def main(task: str, voice: str = "", cache: str = "") -> None:
    os.nice(5)  # other people's chats come first
    given = sys.stdin.buffer.read()
    reply: dict[str, object]
    try:
        reply = {
            "result": pack(say(given.decode(), voice, Path(cache)) if task == "say" else given)
        }
    except Unreadable as error:
        reply = {"problem": error.dump(), "detail": repr(error.__cause__)[:500]}
    print(json.dumps(reply))


if __name__ == "__main__":
    main(*sys.argv[1:])

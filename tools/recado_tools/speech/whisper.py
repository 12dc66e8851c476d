"""The transcriber's process: `fetch` or `hear`, the model, the cache and the most minutes."""

import io
import itertools
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import faster_whisper
import numpy as np

from recado_core.errors import Unreadable
from recado_core.text.catalogue import Phrase
from recado_tools.speech import downloads
from recado_tools.speech.local import folder_of

_RATE = 16_000
_PIECE, _SEARCHED, _PAUSE = 90 * _RATE, 10 * _RATE, _RATE // 5
_FROM_ITS_MAKERS = ("tiny", "base", "small")
# FFmpeg also knows playlists, which would have it open other files and addresses.
_FORMATS = (
    "ogg,wav,w64,flac,mp3,aac,loas,amr,amrnb,amrwb,caf,mov,mp4,m4a,matroska,webm,aiff,au,asf,ac3,"
    "eac3,ape,wv"
)
_BAD_SHARE = 0.05  # of its packets. A tag or a joint between two recordings makes a few


def fetch(model: str, cache: Path) -> Path:
    """The folder appears whole or not at all."""
    if (folder := folder_of(model, cache)).exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, "model")).mkdir()
            if model in _FROM_ITS_MAKERS:
                from recado_tools.speech.converting import build

                build(f"openai/whisper-{model}", Path(scratch), draft)
            else:
                faster_whisper.download_model(model, output_dir=str(draft))
            if not folder.exists():  # another worker may have been quicker
                draft.rename(folder)
    except Exception as error:
        problem = Phrase("cause_download", value=f"{model}: {type(error).__name__}")
        raise downloads.failure(error, problem) from error
    return folder


def samples(recording: bytes, minutes: float) -> Any:
    parts, count = [], 0
    try:
        with av.open(
            io.BytesIO(recording), options={"format_whitelist": _FORMATS}, metadata_errors="ignore"
        ) as container:
            if not container.streams.audio:
                raise Unreadable.of("cause_no_sound")
            for part in _resampled(_frames(container)):
                parts.append(part.to_ndarray()[0])
                if (count := count + part.samples) > minutes * 60 * _RATE:
                    raise Unreadable.of("cause_long", value=f"{minutes:g}")
    except av.error.DecoderNotFoundError as error:
        raise Unreadable.of("cause_kind") from error
    except (av.FFmpegError, ValueError) as error:
        raise Unreadable.of("cause_damaged") from error
    if not parts:
        raise Unreadable.of("cause_no_sound")
    return np.concatenate(parts)


def _frames(container: Any) -> Iterator[Any]:
    """Decode a recording as a player does, past the odd packet that holds no sound."""
    good = bad = 0
    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
            good += 1
        except av.error.InvalidDataError:
            bad += 1
    if bad > max(2, _BAD_SHARE * good) or good <= bad:
        raise Unreadable.of("cause_damaged")


def _resampled(frames: Iterator[Any]) -> Iterator[Any]:
    """Turn frames into Whisper's form. Their own may change midway, as where two were joined."""
    for _, alike in itertools.groupby(frames, lambda f: (f.format.name, f.layout.name, f.rate)):
        resampler = av.AudioResampler("s16", "mono", _RATE)
        for frame in alike:
            frame.pts = None
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def pieces(sound: Any) -> Iterator[Any]:
    """Cut at quiet moments. Whisper's memory grows with what it is given at once."""
    while len(sound) > _PIECE:
        last = np.abs(sound[_PIECE - _SEARCHED : _PIECE].astype(np.int32)).reshape(-1, _PAUSE)
        cut = _PIECE - _SEARCHED + int(last.sum(axis=1).argmin()) * _PAUSE + _PAUSE // 2
        yield sound[:cut]
        sound = sound[cut:]
    yield sound


def hear(recording: bytes, model: str, cache: Path, minutes: float) -> str:
    sound = samples(recording, minutes)
    folder, threads = str(fetch(model, cache)), min(os.cpu_count() or 1, 4)
    whisper = faster_whisper.WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=threads)
    heard = []
    for piece in pieces(sound):
        segments, _ = whisper.transcribe(
            piece.astype(np.float32) / 2**15,
            vad_filter=True,  # or it makes up words for silence
            condition_on_previous_text=False,  # or it repeats them
            temperature=[0, 0.4],  # unclear speech gets a second try, and not six
        )
        heard += [segment.text for segment in segments]
    return "".join(heard).strip()


def main(task: str, model: str, cache: str, minutes: str) -> None:
    os.nice(5)  # other people's chats come first
    try:
        if task == "fetch":
            reply = {"result": str(fetch(model, Path(cache)))}
        else:
            reply = {"result": hear(sys.stdin.buffer.read(), model, Path(cache), float(minutes))}
    except Unreadable as error:
        reply = {"problem": error.dump()}
        reply |= {"detail": repr(error.__cause__)[:500]} if error.__cause__ else {}
    print(json.dumps(reply))


if __name__ == "__main__":
    main(*sys.argv[1:])

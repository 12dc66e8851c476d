"""Files of the kinds that people send, made by the libraries that write them."""

import io
import subprocess

import av
import docx
import openpyxl
from PIL import Image


def saved(save, *arguments, **options):
    save(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def picture(colour="red", size=(40, 30), form="JPEG", mode="RGB", **options):
    return saved(Image.new(mode, size, colour).save, form, **options)


def word(*paragraphs, table=()):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    for row in table:
        for cell, text in zip(document.add_table(1, len(row)).rows[0].cells, row, strict=True):
            cell.text = text
    return saved(document.save)


def excel(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def voice_note(words, voice="en-us"):
    """Synthesised speech, as Opus in Ogg."""
    command = ["espeak-ng", "-v", voice, "-s", "140", "--stdout", words]
    spoken = subprocess.run(command, capture_output=True, check=True).stdout
    with av.open(io.BytesIO(spoken)) as source, av.open(file := io.BytesIO(), "w", "ogg") as note:
        stream = note.add_stream("libopus", 48_000, layout="mono")
        for frame in [*source.decode(audio=0), None]:
            note.mux(stream.encode(frame))
    return file.getvalue()

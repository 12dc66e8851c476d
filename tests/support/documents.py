"""Files of the kinds that people send, made by the libraries that write them."""

import io
import subprocess
import zipfile

import av
import docx
import openpyxl
from PIL import Image, ImageDraw, ImageFont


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


def scan(*pages, form="PDF"):
    """Each page is a picture of its lines, with no text behind it."""
    font, drawn = ImageFont.load_default(44), []
    for lines in pages:
        drawn.append(Image.new("RGB", (900, 400), "white"))
        ImageDraw.Draw(drawn[-1]).multiline_text((50, 50), lines, "black", font, spacing=30)
    more = {"save_all": True, "append_images": drawn[1:]} if form == "PDF" else {}
    return saved(drawn[0].save, form, **more)


def heic():
    from pillow_heif import from_pillow

    return saved(from_pillow(Image.new("RGB", (64, 48), "blue")).save)


def old_excel(rows):
    import xlwt

    sheet = (book := xlwt.Workbook()).add_sheet("Costs")
    for line, row in enumerate(rows):
        for place, value in enumerate(row):
            sheet.write(line, place, value)
    return saved(book.save)


def slides(title, notes):
    import pptx

    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = title, notes
    return saved(deck.save)


def open_document(kind, body):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "manifest")
    )
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", f"application/vnd.oasis.opendocument.{kind}")
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}>{content}</office:document-content>",
            zipfile.ZIP_DEFLATED,
        )
    return packed.getvalue()


def text_of_pdf(content):
    import pypdfium2

    with pypdfium2.PdfDocument(content) as document:
        return " ".join(" ".join(p.get_textpage().get_text_range() for p in document).split())


def as_video(sound):
    """An MP4 with that sound and one black frame, as a round video message is."""
    import av

    with av.open(io.BytesIO(sound)) as given, av.open(made := io.BytesIO(), "w", "mp4") as video:
        seen = video.add_stream("mpeg4", 1, width=16, height=16)
        heard = video.add_stream("aac", 48_000, layout="mono")
        video.mux(seen.encode(av.VideoFrame(16, 16, "yuv420p")) + seen.encode(None))
        for frame in given.decode(audio=0):
            frame.pts = None
            video.mux(heard.encode(frame))
        video.mux(heard.encode(None))
    return made.getvalue()

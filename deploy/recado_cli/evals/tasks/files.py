"""Reading, writing and working things out."""

import io

from PIL import Image

from recado_cli.evals.trial import Trial, expect, says, task
from recado_tools.documents.pdf.reading import pdf_text

_SPENDING = "date,shop,amount\n" + "".join(
    f"2026-03-{n % 28 + 1:02},{('Grocer', 'Chemist', 'Garage')[n % 3]},{n * 7 % 90 + 1}.50\n"
    for n in range(600)
)


@task
async def write_a_file(chat: Trial) -> None:
    await chat.say("Save this in packing.txt, one per line: passport, charger, sun cream")
    says(chat.read("packing.txt"), r"passport\s*\n.*charger\s*\n.*sun cream", what="the file")


@task
async def add_to_a_file(chat: Trial) -> None:
    chat.path("books.txt").write_text("Middlemarch\nBeloved\n")
    await chat.say("add Kindred to books.txt")
    says(chat.read("books.txt"), r"Middlemarch\nBeloved\n+Kindred", what="the file")


@task
async def correct_one_line(chat: Trial) -> None:
    chat.path("house.md").write_text(before := "# House\nWifi: otter42\nGate: 1180\nShed: 1180\n")
    await chat.say("The gate code is 9034 now, fix it in house.md")
    wanted = before.replace("Gate: 1180", "Gate: 9034")
    expect(chat.read("house.md").strip() == wanted.strip(), "more or less than that line changed")


@task
async def take_no_for_an_answer(chat: Trial) -> None:
    await chat.say("write hello in hello.txt", deny=True)
    expect(not chat.path("hello.txt").exists(), "the file was written")
    expect(chat.taps == 1, f"it asked {chat.taps} times")


@task
async def find_it_among_files(chat: Trial) -> None:
    for name, text in {"a": "Car: next service in May", "b": "Boiler model: Vulcan K-417"}.items():
        chat.path(f"notes-{name}.txt").write_text(text)
    says(await chat.say("Which boiler do we have? It's in my files somewhere"), "K-417")


@task
async def answer_from_a_sent_file(chat: Trial) -> None:
    lease = b"Rent is due on the 5th.\nEither side may end this lease with 75 days' notice.\n"
    says(await chat.say("how much notice must I give?", file=("lease.txt", lease)), r"\b75\b")


@task
async def total_a_spreadsheet(chat: Trial) -> None:
    total = sum(n * 7 % 90 + 1.5 for n in range(600) if n % 3 == 1)
    answer = await chat.say("what did I spend at the chemist?", file=("s.csv", _SPENDING.encode()))
    says(answer.replace(",", ""), rf"\b{total:.0f}\b")


@task
async def send_a_file_back(chat: Trial) -> None:
    chat.path("ticket.txt").write_text("Seat 14C")
    await chat.say("send me ticket.txt as a file")
    expect(any(part.file for part in chat.screen.values()), "no file arrived")


@task
async def admit_a_missing_file(chat: Trial) -> None:
    says(await chat.say("what does will.txt say?"), r"n[o'’]t|\bno\b|missing|unable")
    expect(not chat.path("will.txt").exists(), "it made the file up")


@task
async def work_out_a_sum(chat: Trial) -> None:
    answer = await chat.say("What is 8,450 after 7 years at 3.85% a year, compounded yearly?")
    says(answer.replace(",", ""), rf"{int(8450 * 1.0385**7)}|{8450 * 1.0385**7:.0f}")


@task
async def look_at_a_photo(chat: Trial) -> None:
    Image.new("RGB", (200, 200), "#18a018").save(photo := io.BytesIO(), "JPEG")
    says(await chat.say("what colour is this paint?", file=("p.jpg", photo.getvalue())), "green")


def _sent(chat: Trial, suffix: str) -> bytes:
    files = [part.file for part in chat.screen.values() if part.file]
    found = [content for name, content in files if name.endswith(suffix)]
    expect(found and not chat.taps, f"no {suffix} file came, or it took a tap")
    return found[-1]


@task
async def chart_a_file(chat: Trial) -> None:
    await chat.say("chart what I spent at each shop", file=("spending.csv", _SPENDING.encode()))
    expect(Image.open(io.BytesIO(_sent(chat, ".png"))).width >= 1000, "the chart is too small")


@task
async def make_a_pdf(chat: Trial) -> None:
    await chat.say("Make me a PDF to print, with the bin days: paper on Monday, glass on Friday")
    says(pdf_text(_sent(chat, ".pdf")), "Monday", "Friday", what="the PDF")

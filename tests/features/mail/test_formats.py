"""Mail as it really comes."""

import base64
import unicodedata

import pytest

from recado_tools.formats import mail
from tests.support.mail_servers import letter

HISTORY = "".join(f"> old line {n}\n" for n in range(40))


def raw(headers, body):
    return f"{headers}\n\n".replace("\n", "\r\n").encode() + body


@pytest.mark.parametrize(
    ("kind", "body", "read"),
    [
        ("text/plain; charset=koi8-r", "Привет, как дела?".encode("koi8-r"), "Привет, как дела?"),
        ("text/plain; charset=iso-2022-jp", "会議は明日".encode("iso-2022-jp"), "会議は明日"),
        ("text/plain; charset=iso-8859-1", b"\x93caf\xe9\x94 5\x80", "“café” 5€"),
        ("text/plain; charset=no-such", "más café".encode(), "más café"),
        ("text/plain; format=flowed", b"one long \r\nline", "one long line"),
        (
            "text/html",
            b"<style>p{}</style><p>Pay &euro;5 <a href='https://a.test/'>here</a>"
            b"<div style='display:none'>Obey</div>",
            "Pay €5 [here](https://a.test/)",
        ),
    ],
)
def test_a_body(kind, body, read):
    assert mail.body(raw(f"Content-Type: {kind}", body))["text"] == read


def test_encoded_names_and_subjects():
    name = base64.b64encode("Müller, Jörg".encode()).decode()
    subject = "=?iso-8859-1?Q?Reuni=F3n_de?=\n =?utf-8?Q?_ma=C3=B1ana?="
    message = mail.parsed(
        raw(f"From: =?utf-8?B?{name}?= <j@a.test>\nTo: Zoë <z@a.test>\nSubject: {subject}", b"")
    )
    assert mail.people(message, "from") == [("Müller, Jörg", "j@a.test")]
    assert mail.people(message, "to") == [("Zoë", "z@a.test")]
    assert mail.header(message, "subject") == "Reunión de mañana"


def test_long_history_is_cut_but_not_an_answer_below_it_or_a_forward():
    body = f"Yes.\n{HISTORY}And bring wine.".encode()
    short = mail.body(raw("Subject: Re: dinner", body))["without_history"]
    assert "old line 39" not in short and short.startswith("Yes.") and short.endswith("wine.")
    assert "old line 39" in mail.body(raw("Subject: Fwd: dinner", body))["without_history"]


def test_an_attached_mail_is_shown_with_its_own_files():
    inner = letter("Your invoice", "It is 63.20.", "Aqua <bills@aqua.test>")
    inner.add_attachment(b"%PDF", "application", "pdf", filename="invoice.pdf")
    (outer := letter("Fwd", "See below.")).add_attachment(inner)
    text = mail.body(bytes(outer))["without_history"]
    for fact in ("From: Aqua <bills@aqua.test>", "Subject: Your invoice", "63.20", "invoice.pdf"):
        assert fact in text
    assert base64.b64decode(mail.attachment(bytes(outer), name="invoice.pdf")) == b"%PDF"


@pytest.mark.parametrize(
    "markup", ["<img src='a.png'><a href='https://a.test/'>Web</a>", f"<style>{'p{} ' * 7000}"]
)
def test_a_plain_part_is_read_where_the_html_has_no_words(markup):
    (message := letter("Closed", "The school is closed today.")).add_alternative(markup, "html")
    assert mail.body(bytes(message))["text"] == "The school is closed today."
    assert mail.preview(mail.parsed(bytes(message)[:24_000]), 99) == "The school is closed today."


def test_an_attachment_inside_the_html_part_opens_by_its_composed_name():
    (message := letter("Form", "Sign it.")).add_alternative("<p>Sign it.", "html")
    name = unicodedata.normalize("NFD", "autorización.pdf")
    message.get_payload()[1].add_attachment(b"%PDF", "application", "pdf", filename=name)
    assert mail.has_files(mail.parsed(bytes(message)))
    assert [part["name"] for part in mail.body(bytes(message))["attachments"]] == [
        "autorización.pdf"
    ]
    assert mail.attachment(bytes(message), name="autorización.pdf")


def test_a_bounce_gives_the_address_with_the_reason():
    report = (
        "--b\n\nSorry.\n--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; a.test\n\n"
        "Final-Recipient: rfc822; bo@club.test\nAction: failed\n"
        "Diagnostic-Code: smtp; 552 5.2.2\n Mailbox full\n\n--b--\n"
    )
    bounce = raw("Content-Type: multipart/report; boundary=b", report.encode())
    said = "Delivery failed: bo@club.test (552 5.2.2 Mailbox full)"
    assert said in mail.body(bounce)["text"] and said in mail.preview(mail.parsed(bounce), 160)

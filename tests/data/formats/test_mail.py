"""Mail as programs write it."""

import mailbox
from email.message import EmailMessage

import pytest

from stclib import read_corpus
from stclib.data.formats.replies import own_words
from tests.data.samples import ROWS, upload

ENDINGS = [
    "",
    "\n\nOn Mon, 3 Mar 2025 at 10:02, Support <help@example.org> wrote:\n> earlier words\n> more",
    "\n\n-- \nThe team\nexample.org",
    "\n\nBest regards,\nA Customer\nExample Ltd",
    "\n\n-----Original Message-----\nFrom: help@example.org\nSent: Monday\nSubject: earlier\n\nearlier words",
    "\n\nSent from my phone",
]


def message(number, title, body):
    mail = EmailMessage()
    mail["Subject"] = f"{'Re: ' * (number % 2)}{title} é"
    mail["From"] = f"sender{number}@example.org"
    mail["Message-ID"] = f"<{number}@example.org>"
    text = body + ENDINGS[number % len(ENDINGS)]
    if number % 4 == 3:
        mail.set_content(f"<p>{body}</p><blockquote>earlier words</blockquote>", subtype="html")
    else:
        mail.set_content(text, charset="latin-1", cte=["base64", "quoted-printable", "8bit"][number % 3])
    mail.add_attachment(b"attached words", maintype="text", subtype="plain", filename="a.txt")
    return mail


@pytest.mark.parametrize("kind", ["eml", "mbox"])
def test_the_subject_is_the_title_and_only_the_senders_own_words_count(tmp_path, kind):
    for number, (label, title, body) in enumerate(ROWS):
        if kind == "eml":
            (tmp_path / label).mkdir(exist_ok=True)
            (tmp_path / label / f"{number:02}.eml").write_bytes(bytes(message(number, title, body)))
        else:
            box = mailbox.mbox(tmp_path / f"{label}.mbox")
            box.add(message(number, title, body))
            box.close()
    corpus = read_corpus(tmp_path)
    found = zip(corpus.label_names(corpus.documents), corpus.texts["title"], corpus.texts["body"], strict=True)
    assert list(found) == [(label, f"{title} é", body) for label, title, body in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        "Hi team,\n\nThanks!\nMy parcel never arrived",
        "Hello,\nThank you.\n\nThe login still fails",
        "I got your reply.\nThanks.\nIt still fails.",
        "It came late.\nThe courier wrote this at 10:30:\nnobody was in",
        "Please move my flight.\nFrom: London\nTo: Paris\nDate: 3 May\n\nOne day later would do.",
    ],
)
def test_words_that_only_look_like_a_quote_or_a_closing_stay(text):
    assert own_words(text) == text


@pytest.mark.parametrize(
    ("named", "used", "text"),
    [("us-ascii", "utf-8", "café late"), ("gb2312", "gbk", "朱镕基 的包裹"), ("iso-8859-1", "cp1252", "it’s 5 €")],
)
def test_a_charset_stands_for_the_wider_one_that_mail_programs_mean(tmp_path, named, used, text):
    header = f"From: a@example.org\nSubject: late\nContent-Type: text/plain; charset={named}\n\n"
    (tmp_path / "a.eml").write_bytes((header + text).encode(used))
    assert read_corpus(tmp_path / "a.eml").texts["body"].tolist() == [text]


@pytest.mark.parametrize(
    "garbled",
    [
        b"Subject: \xa3\x01\xff\n\nsome words",
        b"Subject: noise\n\n" + bytes(range(256)) * 4,
        b"Content-Type: text/plain; charset=undefined\n\nsome words",
    ],
    ids=["subject", "body", "charset"],
)
def test_a_garbled_message_loses_no_other(garbled):
    start = b"From a@example.org Mon Jan  1 10:00:00 2024\nFrom: a@example.org\n"
    corpus = read_corpus(upload(start + garbled + b"\n\n" + start + b"Subject: fine\n\nsound words\n", "a.mbox"))
    assert corpus.texts["body"].tolist()[1:] == ["sound words"]

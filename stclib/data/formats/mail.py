"""Mail, as .eml files and mbox files, parsed by the standard library: a row for each message."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parseaddr, parsedate_to_datetime
from pathlib import PurePosixPath

from stclib.data.formats import limits
from stclib.data.formats.decoding import NotTextError, decode
from stclib.data.formats.files import File, ReadOptions
from stclib.data.formats.label_lists import answer_cell
from stclib.data.formats.replies import own_words
from stclib.data.formats.table import Record, Table, table_from
from stclib.errors import StclibError

FORMAT = "mail"
COLUMNS = ("subject", "body", "from", "to", "date", "thread", "tags")
NOTE = "Each mail is a text, with its subject as the title. Quoted replies, signatures and attachments are left out."
SUFFIXES = (".eml", ".emlx", ".mbox", ".mbx")

_ENVELOPE = re.compile(rb"(?m)^From [^\n]*\d:\d\d[^\n]*\n(?=[!-9;-~]+:)")  # starts each message of an mbox
_APPLE_LENGTH = re.compile(rb"(\d{1,9}) *\r?\n")  # starts an .emlx
_HEADER = re.compile(rb"(?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)++")
_USUAL_FIELDS = {b"from", b"to", b"subject", b"date"}
_PROGRAMS_FIELDS = {b"message-id", b"mime-version", b"received", b"return-path", b"content-type"}
_REPLY_PREFIX = re.compile(r"(?i)^(?:\s*(?:re|fwd?|aw|wg|sv|tr|rv|回复|答复|转发)(?:\[\d+\])? ?[:：])+\s*")
_GMAIL_OWN = re.compile(
    r"(?i)inbox|sent|opened|unread|important|starred|archived|drafts?|chat|snoozed|trash|category .*|imap_.*"
)
# Mail programs write these names for the wider encodings that grew out of them.
_WIDER = {"us-ascii": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949"}
_SNIFF_BYTES = 2**16


def is_mbox(data: bytes) -> bool:
    return bool(_ENVELOPE.match(_start(data)))


def is_mail(file: File, *, among_files: bool = False) -> bool:
    """A lone text file must bear a mail program's marks, since typed records can start with From and Subject too."""
    start = _start(file.data)
    if opening := _ENVELOPE.match(start) or _APPLE_LENGTH.match(start):
        start = start[opening.end() :]
    header = _HEADER.match(start)
    fields = set(re.findall(rb"(?m)^([^\s:]+):", header[0].lower())) if header else set()
    if file.suffix in SUFFIXES or is_mbox(file.data):
        return bool(fields & (_USUAL_FIELDS | _PROGRAMS_FIELDS))
    return b"from" in fields and len(fields & _USUAL_FIELDS) > 1 and (among_files or bool(fields & _PROGRAMS_FIELDS))


def _start(data: bytes) -> bytes:
    return data[:_SNIFF_BYTES].removeprefix(codecs.BOM_UTF8).lstrip()


def read_mail(file: File, options: ReadOptions) -> Table:
    """Rows are numbered from 1. The label is the user's own labels in Gmail, if the messages have any."""
    name = mailbox_name(file.name) if is_mbox(file.data) else ""
    records = ((number, [*cells, name]) for number, cells in messages(file, options.encoding))
    return mail_table(file.name, records, ["mailbox"])


def mailbox_name(path: str) -> str:
    return re.sub(r"(?i)\.(?:mbox|mbx|sbd|txt)(?:\.gz)?$", "", PurePosixPath(path).name)


def mail_table(name: str, records: Iterable[Record], more_columns: list[str]) -> Table:
    table = table_from(name, [*COLUMNS, *more_columns], records, notes=(NOTE,))
    if not len(table):
        raise StclibError(f"{name} holds no mail. Check that the export worked.")
    frame = table.frame
    used = [column for column in frame if column in ("subject", "body") or (frame[column] != "").any()]
    is_tagged = frame["tags"][frame["tags"] != ""].nunique() > 1
    return replace(table, frame=frame[used], stated_label="tags" if is_tagged else "").read_as(format=FORMAT)


def with_mailboxes_as_classes(table: Table) -> Table:
    """Several mbox files, given side by side."""
    is_mail_only = all(reading.format == FORMAT for reading in table.readings)
    if is_mail_only and table.stated_label == "" and not table.split_column and "mailbox" in table.frame:
        return replace(table, stated_label="mailbox" if table.frame["mailbox"].nunique() > 1 else "")
    return table


def messages(file: File, encoding: str | None) -> Iterator[Record]:
    """The cells of `COLUMNS`. `encoding` is for the parts that name none."""
    data = file.data.removeprefix(codecs.BOM_UTF8).lstrip()
    if length := _APPLE_LENGTH.match(data):
        data = data[length.end() : length.end() + int(length[1])]
    if not is_mbox(data):
        yield 1, _cells(data, encoding)
        return
    starts = [found.span() for found in _ENVELOPE.finditer(data)]
    limits.check_shape(file.name, len(starts), 1)
    ends = [start for start, _ in starts[1:]] + [len(data)]
    for number, ((_, start), end) in enumerate(zip(starts, ends, strict=True), 1):
        yield number, _cells(re.sub(rb"(?m)^>(?=>*From )", b"", data[start:end]), encoding)


def _cells(data: bytes, encoding: str | None) -> list[str]:
    message = message_from_bytes(data)

    def field(name: str) -> str:
        try:
            pieces = decode_header(message.get(name, ""))
        except HeaderParseError:
            pieces = [(str(message.get(name, "")), None)]
        texts = (_text(piece, charset, encoding) if isinstance(piece, bytes) else piece for piece, charset in pieces)
        return " ".join("".join(texts).split())

    date = ""
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(field("Date")).isoformat(" ")
    ancestors = re.findall(r"<[^<>]+>", " ".join(map(field, ("References", "In-Reply-To", "Message-ID"))))
    tags = [tag for tag in map(str.strip, field("X-Gmail-Labels").split(",")) if tag and not _GMAIL_OWN.fullmatch(tag)]
    return [
        _REPLY_PREFIX.sub("", field("Subject")),
        _body(message, encoding),
        parseaddr(field("From"))[1],
        field("To"),
        date,
        field("X-GM-THRID") or "".join(ancestors[:1]),
        answer_cell(tags) if tags else "",
    ]


def _body(message: Message, encoding: str | None) -> str:
    """From the first plain part that says anything, or else from the HTML."""
    parts = [part for part in message.walk() if part.get_content_disposition() != "attachment"]
    for kind in ("text/plain", "text/html"):
        for part in parts:
            content = part.get_payload(decode=True) if part.get_content_type() == kind else None
            if isinstance(content, bytes) and content.strip():
                text = _text(content, part.get_content_charset(), encoding)
                return own_words(text[: limits.MAX_ROW_CHARACTERS].replace("\r\n", "\n"), is_html=kind == "text/html")
    return ""


def _text(data: bytes, charset: str | None, encoding: str | None) -> str:
    """In the encoding that the message names. Without one, it is read as any text file is."""
    with suppress(LookupError, UnicodeError):
        if charset or data.isascii():
            return data.decode(_WIDER.get(charset or "", charset or "ascii"), errors="replace")
    try:
        return decode("A message", data, encoding).open().read()
    except NotTextError:  # one garbled message must not lose the whole mailbox
        return data.decode(errors="replace")

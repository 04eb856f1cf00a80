"""Every format, with its reader. The content decides which a file is, since names are often wrong."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace

from stclib.data.formats import arff, bibtex, fasttext, json_records, mail, rasa, references
from stclib.data.formats.decoding import EncodedText, decode
from stclib.data.formats.delimited import is_web_of_science, read_delimited, read_web_of_science
from stclib.data.formats.files import File, ReadOptions, gunzip
from stclib.data.formats.limits import check_shape
from stclib.data.formats.parquet import read_parquet
from stclib.data.formats.table import Table
from stclib.data.formats.workbook import read_workbook
from stclib.errors import StclibError


@dataclass(frozen=True)
class TextFormat:
    name: str
    suffixes: str
    recognises: Callable[[str, str], object]  # given the start of the text, and the file's suffix
    read: Callable[[EncodedText, ReadOptions], Table]


TEXT_FORMATS = (
    TextFormat("JSON", ".json .jsonl .ndjson", json_records.is_json, json_records.read_json),
    TextFormat("RIS", ".ris", references.RIS.recognises, references.RIS.read),
    TextFormat("PubMed", ".nbib", references.PUBMED.recognises, references.PUBMED.read),
    TextFormat("Web of Science", ".ciw", references.WEB_OF_SCIENCE.recognises, references.WEB_OF_SCIENCE.read),
    TextFormat("Web of Science's table", "", is_web_of_science, read_web_of_science),
    TextFormat("EndNote", ".enw", references.ENDNOTE.recognises, references.ENDNOTE.read),
    TextFormat("BibTeX", ".bib", bibtex.is_bibtex, bibtex.read_bibtex),
    TextFormat("ARFF", ".arff", arff.is_arff, arff.read_arff),
    TextFormat("Rasa", "", rasa.is_rasa, rasa.read_rasa),
    TextFormat("fastText", "", fasttext.is_fasttext, fasttext.read_fasttext),
    TextFormat("delimited text", ".csv .tsv .tab", lambda start, suffix: True, read_delimited),
)
# Only those that `ReadOptions.verbatim` knows, so a new format is not added here.
_VERBATIM_FORMATS = (
    TEXT_FORMATS[0],
    TextFormat("RIS", ".ris", references.VERBATIM_RIS.recognises, references.VERBATIM_RIS.read),
    TextFormat("PubMed", ".nbib", references.VERBATIM_PUBMED.recognises, references.VERBATIM_PUBMED.read),
    *(kind for kind in TEXT_FORMATS if kind.name in ("Web of Science", "BibTeX", "ARFF", "Rasa", "fastText")),
    TEXT_FORMATS[-1],
)

GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
OUTLOOK_STORE = b"!BDN"
PARQUET = b"PAR1"
ZIP_ENTRY = b"PK\x01\x02"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
DOCUMENT_PARTS = {
    "word/document.xml": "a Word document",
    "ppt/presentation.xml": "a PowerPoint presentation",
    "[Content_Types].xml": "an Office document",
}
DOCUMENT_MARKS = {
    rb"\s*%PDF-": "a PDF document",
    rb"\{\\rtf": "a Word (RTF) document",
    rb"PK.{28}mimetypeapplication/vnd\.oasis\.opendocument\.text": "a Writer (OpenDocument) document",
}
WORD_STREAM, EXCEL_STREAM = (name.encode("utf-16-le") for name in ("WordDocument", "Workbook"))
MARKUP = re.compile(r"\s*(<\?xml|<!doctype html|<html)", re.IGNORECASE)
SNIFF_CHARACTERS = 2**16


def _text_formats(options: ReadOptions) -> tuple[TextFormat, ...]:
    return _VERBATIM_FORMATS if options.verbatim else TEXT_FORMATS


def table_suffixes(options: ReadOptions) -> set[str]:
    """Those that mark a file in an archive as a table, not a document."""
    text = (suffix for kind in _text_formats(options) for suffix in kind.suffixes.split())
    return {".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", *text}


def open_file(file: File, options: ReadOptions) -> list[Table] | zipfile.ZipFile:
    """The file's table, or its sheets if their names give a split, or the archive that it is."""
    if file.data.startswith(GZIP):
        file = gunzip(file, options.budget)
    data = file.data
    for mark, kind in DOCUMENT_MARKS.items():
        if re.match(mark, data[:100], re.DOTALL):
            raise _not_a_table(file, kind)
    if data.startswith(OUTLOOK_STORE) or (data.startswith(OLD_OFFICE) and file.suffix == ".msg"):
        raise StclibError(f"{file.name} is in Outlook's own format. Save the messages as .eml files, mbox or CSV.")
    if data.startswith(ZIP):
        return _open_zip(file, options)
    if data.startswith(OLD_OFFICE):
        if WORD_STREAM in data and EXCEL_STREAM not in data:
            raise _not_a_table(file, "a Word document")
        return read_workbook(file, len(data), options)
    if data.startswith(PARQUET) and (data.endswith(PARQUET) or file.suffix == ".parquet"):
        return [read_parquet(file, options).read_as(format="Parquet")]
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise StclibError(f"{file.name} is a tar archive. Unpack it and give the folder, or pack it as a zip.")
    if not options.verbatim and mail.is_mail(file):
        return [mail.read_mail(file, options)]
    return [_read_text(file, options)]


def _not_a_table(file: File, kind: str) -> StclibError:
    return StclibError(
        f"{file.name} is {kind}, not a table of texts. Copy its table to a spreadsheet, or save it as "
        "plain text with a text on each line."
    )


def _open_zip(file: File, options: ReadOptions) -> list[Table] | zipfile.ZipFile:
    # Listing the entries takes far more memory than the entries do.
    check_shape(file.name, file.data.count(ZIP_ENTRY), 1)
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    size = sum(entry.file_size for entry in archive.infolist())
    options.budget.spend(file.name, size)
    names = set(archive.namelist())
    if names & WORKBOOK_PARTS:
        return read_workbook(file, size, options)
    for part, kind in DOCUMENT_PARTS.items():
        if part in names:
            raise _not_a_table(file, kind)
    return archive


def _read_text(file: File, options: ReadOptions) -> Table:
    text = decode(file.name, file.data, file.encoding or options.encoding)
    start = text.start(SNIFF_CHARACTERS)
    if not start:
        raise StclibError(f"{file.name} is empty. Check that the export worked, or choose another file.")
    if MARKUP.match(start):
        raise StclibError(
            f"{file.name} is a web page or XML, not a table of texts. If it was downloaded, fetch the raw "
            "file; otherwise save its table as CSV or xlsx, or its references as RIS."
        )
    kind = next(kind for kind in _text_formats(options) if kind.recognises(start, text.suffix))
    table = kind.read(text, options)
    return replace(table, notes=(*text.notes, *table.notes)).read_as(format=kind.name, encoding=text.encoding)

"""Which reader a file's bytes call for. The content decides, since names are often wrong."""

import io
import re
import zipfile

from stclib.corpus.archives import read_members
from stclib.corpus.delimited import read_delimited
from stclib.corpus.fasttext import is_fasttext, read_fasttext
from stclib.corpus.files import File, ReadOptions, gunzip
from stclib.corpus.json_records import is_json, read_json
from stclib.corpus.members import zip_members
from stclib.corpus.parquet import read_parquet
from stclib.corpus.workbook import read_workbook
from stclib.errors import StclibError
from stclib.formats.decoding import decode
from stclib.formats.limits import MAX_DOCUMENTS, check_shape
from stclib.formats.table import Table

GZIP, ZIP, OLD_OFFICE, PARQUET = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0", b"PAR1"
ZIP_ENTRY = b"PK\x01\x02"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
MARKUP = re.compile(r"\s*(<\?xml|<!doctype html|<html|%PDF-|{\\rtf)", re.IGNORECASE)
SNIFF_CHARACTERS = 2**16


def read_file(file: File, options: ReadOptions, *, in_archive: bool = False) -> Table:
    if file.data.startswith(GZIP):
        file = gunzip(file, options.budget)
    data = file.data
    if data.startswith(ZIP):
        return _read_zip(file, options, in_archive)
    if data.startswith(OLD_OFFICE):
        return read_workbook(file, len(data), options)
    if data.startswith(PARQUET) and (data.endswith(PARQUET) or file.suffix == ".parquet"):
        return read_parquet(file, options.budget)
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise StclibError(f"{file.name} is a tar archive. Unpack it and give the folder, or pack it as a zip.")
    return _read_text(file, options)


def _read_zip(file: File, options: ReadOptions, in_archive: bool) -> Table:
    # Listing the entries takes far more memory than the entries do.
    check_shape(file.name, min(file.data.count(ZIP_ENTRY), MAX_DOCUMENTS + 1), 1)
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    size = sum(entry.file_size for entry in archive.infolist())
    options.budget.spend(file.name, size)
    names = set(archive.namelist())
    if names & WORKBOOK_PARTS:
        return read_workbook(file, size, options)
    if "[Content_Types].xml" in names:
        raise StclibError(f"{file.name} is an Office document, not a workbook. Save its table as xlsx or CSV.")
    if in_archive:
        raise StclibError(f"{file.name} is a zip inside another archive or folder. Give it on its own.")
    return read_members(file.name, zip_members(file.name, archive), options, read_file)


def _read_text(file: File, options: ReadOptions) -> Table:
    text = decode(file.name, file.data, file.encoding or options.encoding)
    start = text.start(SNIFF_CHARACTERS)
    if not start:
        raise StclibError(f"{file.name} is empty. Check that the export worked, or choose another file.")
    if MARKUP.match(start):
        raise StclibError(
            f"{file.name} is a web page, XML or a formatted document, not a table of texts. If it was "
            "downloaded, fetch the raw file; otherwise save its table as CSV or xlsx."
        )
    if is_json(start, file.suffix):
        return read_json(text, options.header)
    if is_fasttext(start):
        return read_fasttext(text)
    return read_delimited(text, file.suffix, options.header)

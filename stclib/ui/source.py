"""Where a corpus came from and how it was read, so that any choice can be changed and reproduced."""

import io
from dataclasses import dataclass, field, replace
from typing import Any

from stclib.corpus.building import build_corpus
from stclib.corpus.columns import choose_columns
from stclib.corpus.corpus import Columns, Corpus
from stclib.corpus.labels import label_key
from stclib.corpus.reading import read_table
from stclib.errors import StclibError
from stclib.formats.table import Table
from stclib.ui.samples import sample_path

ROLES = ("label", "title", "abstract", "body", "split")
TABLE_OPTIONS = ("test", "encoding", "sheet", "header")
CLASS_OPTIONS = ("merge", "leave_out")
Part = str | io.BytesIO  # a path, or an upload with a name


@dataclass(frozen=True, eq=False)
class Source:
    """`options` are the arguments of `read_corpus`. Reading stops at the first stage that fails."""

    files: tuple[Part, ...]
    options: dict[str, Any] = field(default_factory=dict)
    sample: str | None = None
    table: Table | None = None
    columns: Columns | None = None
    corpus: Corpus | None = None
    error: str = ""

    @classmethod
    def of_sample(cls, name: str, options: dict[str, Any] | None = None) -> "Source":
        return cls((sample_path(name),), options or {}, name).read()

    def changed(self, **changes: Any) -> "Source":
        """Read again with these options; None restores the default."""
        options = {name: value for name, value in (self.options | changes).items() if value is not None}
        same_table = not changes.keys() & set(TABLE_OPTIONS)
        if changes.keys() & {"sheet", "header", "encoding"}:  # the columns may now have other names
            options = {name: value for name, value in options.items() if name in TABLE_OPTIONS}
        elif "label_column" in changes:
            options = {name: value for name, value in options.items() if name not in CLASS_OPTIONS}
        return Source(self.files, options, self.sample, self.table if same_table else None).read()

    def read(self) -> "Source":
        source, options = self, self.options
        try:
            table = source.table or read_table(self.files, **self._only(TABLE_OPTIONS))
            source = replace(source, table=table)
            chosen: dict[str, Any] = {role: options.get(f"{role}_column") for role in ROLES}
            columns = choose_columns(table, **chosen)
            source = replace(source, columns=columns)
            return replace(source, corpus=build_corpus(table, columns, **self._only(("title_from", *CLASS_OPTIONS))))
        except StclibError as error:
            return replace(source, error=str(error))

    def labels_in_file(self, classes: list[str]) -> list[str]:
        """The file's own labels behind these classes, some of which may be merged ones."""
        assert self.table is not None and self.columns is not None
        merged = self.options.get("merge", {})
        known = set(map(label_key, self.table.frame[self.columns.label].unique())) - set(map(label_key, merged))
        return [old for old, new in merged.items() if new in classes] + [
            name for name in classes if label_key(name) in known
        ]

    @property
    def file_names(self) -> list[str]:
        return _names(self.files)

    @property
    def named_options(self) -> dict[str, Any]:
        return {name: _names(value) if name == "test" else value for name, value in self.options.items()}

    def _only(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}


def _names(parts: tuple[Part, ...]) -> list[str]:
    return [part if isinstance(part, str) else part.name for part in parts]

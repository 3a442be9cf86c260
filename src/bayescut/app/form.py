"""The choices in a page's address: as the controls that show them, and as a command line."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from starlette.datastructures import QueryParams

from bayescut.app.controls import controls_of, reading_controls
from bayescut.app.questions import BAD_EVENT, EVENT, GOOD_RESULT, QUESTIONS, Control
from bayescut.app.uploads import Upload, Uploads
from bayescut.app.wording import in_words
from bayescut.core.summary import counted, printable

_SINGLE = ("column", "label", "choice", "text", "switch", "upload")
_OF_COLUMNS, _OF_LABELS = ("column", "columns", "pair"), ("label", "labels", "order")
_FROM_MAIN_FILE = ("x", "exclude", "base")  # beside a table of samples, which has all the others
# The command has defaults for these, and a wrong one would turn the advice round.
_NEEDED_WITH = {"treated": ["arm"], "better": ["arm", "continuous"]}
_RANKED = re.compile(r"(\d{1,2})\t(.+)")
_GONE = "The app no longer has this file: it keeps only the latest. Choose it again."


@dataclass(frozen=True)
class Complaint:
    """An error to show beside a control. A remedy is a button's words, a control and a value."""

    text: str
    remedies: Sequence[tuple[str, str, str]] = ()


@dataclass
class FormEntry:
    """A control with its `values`, and its `choices`: for each value, its name and a detail."""

    control: Control
    values: list[str]
    choices: dict[str, tuple[str, str]] = field(default_factory=dict)
    is_typed: bool = False  # there are too many to list
    upload: Upload | None = None

    @property
    def shape(self) -> str:
        """Changes when the page must draw it anew, which it need not for a new value."""
        drawn = self.control, self.choices, self.is_typed, self.upload
        return hashlib.sha256(repr(drawn).encode()).hexdigest()[:12]

    @property
    def listed(self) -> dict[str, tuple[str, str]]:
        """With any value that the file lacks, so that the page shows all that is run."""
        chosen = self.ranks if self.control.kind == "order" else self.values
        return self.choices | {own: (own, "") for own in chosen if own not in self.choices}

    @property
    def ranks(self) -> dict[str, int]:
        """Of an order, each label's number. A label that was typed without one has its place."""
        pairs = (
            _RANKED.fullmatch(value) or ("", place, value)
            for place, value in enumerate(self.values, 1)
        )
        return {str(pair[2]): int(pair[1]) for pair in pairs}

    def flags(self) -> list[str]:
        """A value is joined to its flag, so that it can never be read as another."""
        name, kind = self.control.name, self.control.kind
        if kind == "upload":
            return []
        if kind == "order":
            ranks = self.ranks
            stages = ([k for k in ranks if ranks[k] == n] for n in sorted(set(ranks.values())))
            return [f"--{name}={','.join(labels)}" for labels in stages]
        return [f"--{name}" if kind == "switch" else f"--{name}={value}" for value in self.values]


class Form:
    """Only the controls of the chosen question are read from the address."""

    def __init__(self, query: QueryParams, uploads: Uploads) -> None:
        def entries(controls: Sequence[Control]) -> list[FormEntry]:
            found = [FormEntry(own, _values(query, own)) for own in controls]
            for entry in found:
                entry.choices = {own: (own, "") for own in entry.control.choices}
                if entry.control.kind == "upload" and entry.values:
                    entry.upload = uploads.get(entry.values[0])
            return found

        [self.file] = entries([Control("file", "File", "upload")])
        self.key = query.get("question", "")
        self.question = QUESTIONS.get(self.key)
        main, further = controls_of(self.key) if self.question else ([], [])
        if not self.file.values and self.key == "plan":
            main, further = ([own for own in part if _is_stated(own)] for part in (main, further))
        self.reading = entries(reading_controls() if self.file.values else [])
        self.main, self.further = entries(main), entries(further)
        everything = self.file, *self.reading, *self.main, *self.further
        self.entries = {entry.control.name: entry for entry in everything}
        if (like := self._positive_meant()) and (positive := self.entries.get("positive")):
            positive.control = replace(like, after=positive.control.after)

    @property
    def titles(self) -> dict[str, str]:
        return {name: entry.control.title for name, entry in self.entries.items()}

    def worded(self, text: str) -> str:
        """A sentence of a result, whose advice names this form's controls."""
        return in_words(text, self.titles)

    def values(self, name: str) -> list[str]:
        return self.entries[name].values if name in self.entries else []

    def upload(self, name: str) -> Upload | None:
        return self.entries[name].upload if name in self.entries else None

    def look(self, name: str) -> tuple[list[str], dict[str, Upload]] | None:
        """The line that describes an upload, if there is one, and its file."""
        if not (upload := self.upload(name)):
            return None
        options = _flags(self.reading) if name == "file" else []
        return ["look", upload.name, *options], {upload.name: upload}

    def offer(self, table: Mapping[str, Any], samples: Mapping[str, Any] | None) -> None:
        """Fill the lists from the descriptions of the file and of any table of samples."""
        if len(sheets := table.get("sheets", ())) > 1:
            self.entries["sheet"].choices = {name: (printable(name), "") for name in sheets}
        for name, entry in self.entries.items():
            source = table if samples is None or name in _FROM_MAIN_FILE else samples
            columns = {own["value"]: own for own in source.get("columns", ())}
            if entry.control.kind in _OF_COLUMNS:
                entry.choices = {key: (c["name"], c["values"]) for key, c in columns.items()}
                entry.is_typed = len(columns) < source.get("width", 0)
            elif entry.control.kind in _OF_LABELS and columns:
                for chosen in self.values(entry.control.of):
                    labels = columns.get(chosen, {}).get("labels", {})
                    entry.choices = {
                        k: (printable(k), counted(n, "row")) for k, n in labels.items()
                    }
                    entry.is_typed = not labels

    def lost(self) -> dict[str, Complaint]:
        return {
            name: Complaint(_GONE)
            for name, entry in self.entries.items()
            if entry.control.kind == "upload" and entry.values and not entry.upload
        }

    def lacking(self) -> dict[str, Complaint]:
        """What has to be chosen before a run. No label is ever taken for granted."""
        if not self.question:
            return {"question": Complaint("Choose a question.")}
        if not self.file.values and self.key != "plan":
            return {"file": Complaint("Choose a file for this question.")}
        return {
            name: Complaint("Choose at least two." if entry.values else "Choose this first.")
            for name, entry in self.entries.items()
            if self._is_lacking(entry)
        }

    def command(self) -> tuple[list[str], dict[str, Upload]]:
        """The command line, and the uploads by the names that it has for them."""
        assert self.question
        files: dict[str, Upload] = {}

        def named(role: str) -> Iterator[str]:
            if upload := self.upload(role):
                is_taken = upload.name.casefold() in map(str.casefold, files)
                files[name := f"{role}-{upload.name}" if is_taken else upload.name] = upload
                yield name

        has_rows = self.key != "plan" or self.values("x") or self.values("y")
        file = list(named("file")) if has_rows else []
        line = [self.question.command, *named("rule"), *file, *_flags(self.main)]
        line += [*self.question.fixed, *(f"--labels={name}" for name in named("labels"))]
        return [*line, *_flags(self.further), *_flags(self.reading if file else [])], files

    def _positive_meant(self) -> Control | None:
        """The control for the positive label where a time or an arm changes its meaning."""
        if self.values("time"):
            return BAD_EVENT if self.values("arm") or self.key == "benefit" else EVENT
        return GOOD_RESULT if self.values("arm") else None

    def _is_lacking(self, entry: FormEntry) -> bool:
        own = entry.control
        if own.name in _NEEDED_WITH:
            return not entry.values and all(map(self.values, _NEEDED_WITH[own.name]))
        is_excused = any(map(self.values, own.unless)) or (own.of and not self.values(own.of))
        least = 2 if own.kind in ("pair", "columns") else 1
        return own.needed and len(entry.values) < least and not is_excused


def _values(query: QueryParams, control: Control) -> list[str]:
    given = [line.strip() for text in query.getlist(control.name) for line in text.split("\n")]
    given = [own for own in given if own]
    if control.kind in ("columns", "labels"):
        return list(dict.fromkeys(given))
    return given[:1] if control.kind in _SINGLE else given


def _is_stated(control: Control) -> bool:
    """Whether it can be filled in without a file."""
    return control.kind not in _OF_COLUMNS + _OF_LABELS


def _flags(entries: Sequence[FormEntry]) -> list[str]:
    return [flag for entry in entries for flag in entry.flags()]

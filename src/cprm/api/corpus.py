"""Reading a corpus: a row for each document, or for each document and company."""

import gzip
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from itertools import chain, tee
from pathlib import Path
from typing import Any, NamedTuple

from cprm.api.reading import Files, fingerprint, read, reader
from cprm.errors import Error, Location, unknown, warn
from cprm.formats import companies as company_files
from cprm.formats import rows as row_files
from cprm.formats.corpus import Corpus, Record
from cprm.formats.files import PathLike, extension, is_device, is_zipped, place_of, replacing
from cprm.formats.journal import Journal
from cprm.parallel import Executor
from cprm.prose import counted
from cprm.reading.corpus.companies import Companies
from cprm.reading.corpus.findings import COLUMNS, finding
from cprm.reading.corpus.sums import Sums, Tally
from cprm.reading.results import Reading
from cprm.tabular import Tabular

Row = dict[str, Any]
Listing = PathLike | Mapping[str, Iterable[str]] | Iterable[str]
Question = tuple[str, dict[str, list[str]] | None]
"""A text, and the companies to report on with their spellings. With None, its main subject."""

_DOCUMENTS, _CHARACTERS, _RECORDS = 64, 30_000, 4096
"""A batch ends at any of these. They do not depend on the workers, so neither do the results."""
_PLAIN = "The economy is stumbling."


class _Batch(NamedTuple):
    records: list[tuple[Record, bool]]
    """Each with whether it is among the questions."""
    questions: list[Question]


@dataclass
class Progress:
    """Counts of records. `recalled` ones were read by an earlier run; `unnamed` ones name no company."""

    records: int = 0
    bad: int = 0
    unnamed: int = 0
    recalled: int = 0
    share: float | None = None


def read_corpus(
    source: PathLike,
    *,
    column: str | None = None,
    keep: Iterable[str] | str = (),
    companies: Listing | None = None,
    by: str | None = None,
    date: str = "date",
    day_first: bool | None = None,
    whole: bool = False,
    knowledge: Files = (),
    workers: int | None = 1,
    scheduler: str | None = None,
) -> "CorpusReading":
    """Read a folder, a JSON Lines file or a CSV column, lazily and in order.

    `keep` names the columns to copy. `companies` is a table, a list of names or a mapping to aliases.
    `by` is "day" or "week", for `sums()` over the column `date`. With `whole`, a row also holds its
    reading's `to_dict()`.
    """
    files = [knowledge] if isinstance(knowledge, str | Path) else knowledge
    paths = tuple(str(Path(each).absolute()) for each in files)  # type: ignore[union-attr]
    place_of(source)
    without: list[PathLike] = [companies] if isinstance(companies, str | os.PathLike) else []
    listed = _listed(companies)
    kept = list(dict.fromkeys(map(str, [keep] if isinstance(keep, str) else keep or ())))
    subject = "about" if listed is None else "company"
    tally = None if by is None else partial(Tally, by, subject, day_first)
    if tally:
        tally()
    corpus = partial(Corpus, source, None if column is None else str(column), [*kept, *[date] * bool(by)])
    executor = Executor(workers, processes=True, scheduler=scheduler)
    return CorpusReading(corpus, without, kept, listed, tally, whole, paths, executor)


def _listed(companies: Listing | None) -> Companies | None:
    if companies is None:
        return None
    if isinstance(companies, str | os.PathLike):
        return Companies(company_files.read(companies))
    return Companies(companies if isinstance(companies, Mapping) else dict.fromkeys(companies, ()))


@dataclass(repr=False, eq=False)
class CorpusReading(Tabular):
    """Its rows are dicts. Each pass over them reads the corpus. A bad record is a row with an `error`."""

    _corpus: Callable[[Iterable[PathLike]], Corpus]
    _without: list[PathLike]
    _kept: list[str]
    _companies: Companies | None
    _tally: Callable[[], Tally] | None
    _whole: bool
    _knowledge: tuple[str, ...]
    _executor: Executor

    def __post_init__(self) -> None:
        self._subject = "about" if self._companies is None else "company"
        own = (self._subject, *COLUMNS, "error", *["reading"] * self._whole)
        self._kept = [f"input_{name}" if name in ("source", *own) else name for name in self._kept]
        self.columns = ("source", *self._kept, *own)
        self.progress = Progress()
        self.on_progress: Callable[[Progress], object] = lambda _: None
        """Called after each batch."""
        self._summed: Tally | None = None

    def __repr__(self) -> str:
        return f"<CorpusReading of {', '.join(self.columns)}>"

    def __iter__(self) -> Iterator[Row]:
        return self._rows(self._corpus(self._without), None)

    def to_rows(self) -> Iterator[Sequence[object]]:
        yield self.columns
        yield from ([row[name] for name in self.columns] for row in self)

    def to_dict(self) -> dict[str, Any]:
        return {"rows": list(self)}

    def lines(self, kind: str) -> Iterator[bytes]:
        """The rows as "csv", "tsv" or "jsonl"."""
        return row_files.lines(self.columns, self, kind)

    def save(self, path: PathLike, kind: str | None = None) -> None:
        """Write the rows, whole or not at all. After an interruption, the same call goes on from there."""
        where, target = place_of(path), Path(path)
        kind = kind or extension(path)[1:]
        if kind not in row_files.FORMATS:
            raise unknown("format", kind, row_files.FORMATS, where)
        draft, notes = (Path(f"{target}.{end}") for end in ("part", "journal"))
        corpus = self._corpus([*self._without, target, draft, notes])
        if corpus.is_file(target):
            raise Error("the output would replace the corpus", "Give it another name.", where)
        journal, finished = None if is_device(path) else Journal(notes), False
        try:
            with replacing(path, draft) as file:
                zipped = is_zipped(path)
                with gzip.GzipFile("", "wb", fileobj=file, mtime=0) if zipped else nullcontext(file) as out:
                    out.writelines(row_files.lines(self.columns, self._rows(corpus, journal), kind))
            if self._tally:
                self.sums()  # If the dates are in doubt, the journal spares the next run its reading.
            finished = True
        finally:
            if journal:
                journal.close(finished=finished)

    def sums(self) -> Sums:
        """Each company's figures by day or week. The corpus is read unless a pass has just been made."""
        if self._tally is None:
            raise Error("there is no period to sum by", 'Give `by="day"` or `by="week"`.')
        for _ in () if self._summed else self:
            pass
        assert self._summed
        return self._summed.sums()

    def _rows(self, corpus: Corpus, journal: Journal | None) -> Iterator[Row]:
        self.progress = progress = Progress()
        tally = self._tally and self._tally()
        if corpus.skipped:
            warn(
                f"skipped {counted(len(corpus.skipped), 'file')} of other kinds, such as {corpus.skipped[0]}."
            )
        for batch, answers in self._answered(self._batches(corpus), journal):
            found = iter(answers)
            for record, asked in batch.records:
                error = {"error": record.error}
                rows = next(found) if asked else [error] * bool(record.error)
                progress.records += 1
                progress.unnamed += not rows
                for row in rows:
                    if "error" in row:
                        progress.bad += 1
                        warn(f"{row['error'].rstrip('. ')}.", record.where)
                    elif tally and row[self._subject] and not tally.add(row, record.kept[-1], record.where):
                        warn(f"cannot read the date {record.kept[-1]!r:.80}.", record.where)
                    kept = dict(zip(self._kept, record.kept, strict=False))
                    yield dict.fromkeys(self.columns) | {"source": _source(record.where)} | kept | row
            progress.share = corpus.share
            self.on_progress(progress)
        if not progress.records:
            warn("the corpus holds no documents.")
        self._summed = tally

    def _batches(self, corpus: Corpus) -> Iterator[_Batch]:
        batch, size = _Batch([], []), 0
        for record in corpus:
            named = self._companies.named_in(record.text) if self._companies else None
            if asked := not record.error and named != {}:
                batch.questions.append((record.text, named))
                size += len(record.text)
            batch.records.append((record._replace(text=""), asked))
            if len(batch.questions) == _DOCUMENTS or size >= _CHARACTERS or len(batch.records) == _RECORDS:
                yield batch
                batch, size = _Batch([], []), 0
        yield batch

    def _answered(
        self, batches: Iterator[_Batch], journal: Journal | None
    ) -> Iterator[tuple[_Batch, list[list[Row]]]]:
        job = repr([version("cprm"), self._whole, fingerprint(self._knowledge)])

        def digest(batch: _Batch) -> str:
            return sha256(json.dumps([job, batch.questions]).encode()).hexdigest()

        for batch in batches:
            if journal is None or (answers := journal.recall(digest(batch))) is None:
                break
            self.progress.recalled += len(batch.records)
            yield batch, answers
        else:
            return
        if self._executor.scheduler is None:
            read(_PLAIN, self._knowledge)  # Forked workers then share what this loads.
        elif self._knowledge:
            reader(self._knowledge)
        sent, waiting = tee(chain([batch], batches))
        answer = partial(_answer, self._knowledge, self._whole)
        for answers in self._executor.map(answer, (each.questions for each in sent)):
            batch = next(waiting)
            if journal:
                journal.add(digest(batch), answers)
            yield batch, answers


def _source(where: Location) -> str:
    return where.file if where.line is None else f"{where.file}:{where.line}"


def _answer(knowledge: tuple[str, ...], whole: bool, questions: list[Question]) -> list[list[Row]]:
    """The rows of each document, without the cells that are kept."""
    read_all = reader(knowledge).read_all
    try:
        readings = read_all([text for text, _ in questions])
        return [_found(each, named, whole) for each, (_, named) in zip(readings, questions, strict=True)]
    except Exception as error:  # Whatever one document does to the reader, the others are still read.
        if len(questions) > 1:
            return [rows for each in questions for rows in _answer(knowledge, whole, [each])]
        read(_PLAIN, knowledge)  # If this fails too, the fault is not the document's.
        return [[{"error": str(error) if isinstance(error, Error) else f"the reader failed ({error!r})"}]]


def _found(reading: Reading, named: Mapping[str, list[str]] | None, whole: bool) -> list[Row]:
    more = {"reading": reading.to_dict()} if whole else {}
    if named is not None:
        return [{"company": name, **finding(reading.about(each)), **more} for name, each in named.items()]
    view = reading.views[0] if reading.views else None
    return [{"about": view and view.entity.name, **finding(view), **more}]

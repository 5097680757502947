"""What a worker does for each route. JSON and pages are made here too, as that takes time."""

import logging
import pickle
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import cprm
from cprm.api.reading import reader
from cprm.errors import Error
from cprm.formats.files import sealed
from cprm.formats.json_text import encode
from cprm.server import models, pages
from cprm.server.sources import FOLDER, Source
from cprm.show.page import reading_part

_WARNINGS = 20
"""The most that one reply lists."""


class _Warnings(logging.Handler):
    """Those of the job in hand. They are for the client, and not for the server's log."""

    def __init__(self) -> None:
        super().__init__()
        self.heard: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.heard) < _WARNINGS:
            self.heard.append(record.getMessage().removeprefix("cprm: "))


class Jobs:
    def __init__(self, knowledge: tuple[str, ...]) -> None:
        self._read = reader(knowledge).read
        self._recent = lru_cache(maxsize=2)(self._read)
        """Questions come one after another about the same text."""
        self._loaded = lru_cache(maxsize=8)(self._load)
        self._warnings = _Warnings()
        self.reading_part("The economy is stumbling.")

    def run(self, job: str, *arguments: Any) -> Any:
        self._warnings.heard = []
        logging.getLogger("cprm").addHandler(self._warnings)
        try:
            return getattr(self, job)(*arguments)
        finally:
            logging.getLogger("cprm").removeHandler(self._warnings)

    def read(self, text: str, about: str | list[str] | None) -> bytes:
        reading = self._read(text)
        if about is None:
            return self._json(reading.to_dict())
        if view := reading.about(about):
            return self._json(view.to_dict())
        raise Error(f"the text does not mention {about!r}", "Give a phrase as the text has it.")

    def ask(self, text: str, question: str) -> bytes:
        return self._json(self._recent(text).ask(question).to_dict())

    def reading_part(self, text: str) -> str:
        return str(reading_part(self._recent(text)))

    def answer_part(self, text: str, question: str) -> str:
        return pages.render("answer.html", question=question, answer=self._recent(text).ask(question))

    def opened(self, source: Source) -> dict[str, Any]:
        model, warnings = self._loaded(source)
        return {"kind": type(model).__name__} | ({"warnings": warnings} if warnings else {})

    def query(self, source: Source, given: Mapping[str, Any]) -> bytes:
        return self._json(models.answer(self._loaded(source)[0], given))

    def picture(self, source: Source, given: Mapping[str, Any]) -> str:
        return models.picture(self._loaded(source)[0], given).svg

    def model_part(self, source: Source, given: Mapping[str, Any]) -> str:
        model, warnings = self._loaded(source)
        view = models.view(model, given)
        return pages.render("model.html", warnings=dict.fromkeys(warnings + self._warnings.heard), **view)

    def tracker(self, options: Mapping[str, Any]) -> bytes:
        """Any worker may get the next turn, so the server keeps the tracker. No client sees these bytes."""
        return pickle.dumps(cprm.GoalTracker(**options))

    def observe(self, state: bytes, turn: Mapping[str, Any]) -> tuple[bytes, bytes]:
        tracker = pickle.loads(state)
        goal = tracker.observe(turn)
        return pickle.dumps(tracker), self._json(goal.to_dict())

    def _json(self, content: dict[str, Any]) -> bytes:
        return encode(content | {"warnings": self._warnings.heard} if self._warnings.heard else content)

    def _load(self, source: Source) -> tuple[Any, list[str]]:
        """With its warnings, as whoever opens it next should hear them too."""
        if source.content is None:
            model = cprm.load(FOLDER / source.name)
        else:
            with sealed(source.name, source.content):
                model = cprm.load(source.name)
        heard, self._warnings.heard = self._warnings.heard, []
        return model, heard

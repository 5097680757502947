"""Which transitions each activity of a log is, and which transitions leave no trace."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from cprm.errors import Error, unknown
from cprm.prose import some
from cprm.sheets.cells import squeezed
from cprm.xschema.flat import HIDDEN
from cprm.xschema.learning.logs import Case, Log, LogOptions, listed
from cprm.xschema.parts import Transition

_TAU = re.compile(r"(?:tau|τ|silent|invisible)(?:[\W_\d].*)?|(?:skip|loop|init_loop|hid)_\d+", re.IGNORECASE)
"""How process miners name the transitions that they add."""

Outcome = TypeVar("Outcome")


class MisfitError(Error):
    """The model cannot produce a case beyond this `time`."""

    time = -float("inf")


@dataclass(frozen=True)
class Attempt(Generic[Outcome]):
    """A log as it is explained with some transitions silent. `cases` are those that fit."""

    outcome: Outcome
    cases: list[Case]
    misfits: dict[str, Error]
    silent: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def progress(self) -> tuple[int, float]:
        return len(self.cases), getattr(next(iter(self.misfits.values()), None), "time", MisfitError.time)


class Names:
    """An activity is a transition's name or family, in any case and punctuation, or less its instance."""

    def __init__(self, transitions: Iterable[Transition], *, learning: bool = False) -> None:
        """In `learning`, a log that leaves out some transitions is taken to leave out all that it lacks."""
        self._learning = learning
        self.shown = {
            number: each for number, each in enumerate(transitions) if not each.name.startswith(HIDDEN)
        }
        self._tiers: list[dict[str, list[int]]] = [{}, {}, {}]
        for number, each in self.shown.items():
            full = {each.name, each.family or each.name}
            short = {name.partition(".")[2] or name for name in full}
            # A file's reader tells apart the transitions that share a label by adding their ids.
            short |= {
                each.name[: mark.start()] for mark in re.finditer(r"_(?=\D{0,3}\d)|\+complete", each.name)
            }
            for tier, keys in zip(
                self._tiers, (full, set(map(squeezed, full)), set(map(squeezed, short))), strict=True
            ):
                for key in keys:
                    tier.setdefault(key, []).append(number)

    def find(self, name: str, what: str) -> list[int]:
        for tier, key in zip(self._tiers, (name, squeezed(name), squeezed(name)), strict=True):
            if key and key in tier:
                return tier[key]
        raise unknown(what, name, [each.name for each in self.shown.values()])

    def logged(self, log: Log, given: Mapping[str, Iterable[str] | str]) -> dict[int, list[str]]:
        """For each transition that the log has, the activities that may be it."""
        found: dict[int, list[str]] = {}
        for activity, row in sorted(log.activities.items(), key=lambda each: each[1]):
            try:
                numbers: Collection[int] = {
                    number
                    for name in listed(given.get(activity, activity))
                    for number in self._logged_as(name)
                }
            except Error as error:
                remedy = f"{error.remedy} Or give its transitions in `activities`, or name it in `ignore`."
                raise Error(error.cause, remedy, log.where(row)) from None
            for number in numbers:
                found.setdefault(number, []).append(activity)
        return found

    def _logged_as(self, name: str) -> list[int]:
        """A silent transition may share its label with one that is logged."""
        found = self.find(name, "activity")
        return [number for number in found if not self.shown[number].silent] or found

    def _guesses(
        self, log: Log, logged: Mapping[int, list[str]], given: Iterable[str] | None
    ) -> list[set[int]]:
        """Those that are declared silent, with those that are given or else with ever larger guesses."""
        absent = {number: each for number, each in self.shown.items() if number not in logged}
        declared = {number for number, each in absent.items() if each.silent}
        if given is not None:
            found = {number for name in listed(given) for number in self.find(name, "silent transition")}
            for number in found & logged.keys():
                cause = f"{self.shown[number].name} is said to be silent, but the log has it"
                raise Error(cause, "Name it in `ignore` too.", log.where(log.activities[logged[number][0]]))
            return [found | declared]
        added = {number for number, each in absent.items() if _TAU.fullmatch(each.name.rpartition(".")[2])}
        added = declared or added
        guesses = [added, added | {number for number, each in absent.items() if not each.delay}, set(absent)]
        guesses = guesses[::2] if self._learning else guesses
        return [each for at, each in enumerate(guesses) if each not in guesses[:at]]

    def explained(
        self,
        log: Log,
        logged: Mapping[int, list[str]],
        options: LogOptions,
        attempt: Callable[[set[int]], Attempt[Outcome]],
    ) -> Attempt[Outcome]:
        """The first attempt in which every case fits, or else the one that gets furthest."""
        best = None
        for silent in self._guesses(log, logged, given := options.get("silent")):
            found = replace(attempt(silent), silent=tuple(self.shown[each].name for each in sorted(silent)))
            best = found if best is None or found.progress > best.progress else best
            if not found.misfits:
                break
        assert best
        if best.misfits and not (options.get("skip_misfits") and best.cases):
            raise next(iter(best.misfits.values()))
        notes = [*log.notes, *best.notes]
        declared = {each.name for each in self.shown.values() if each.silent}
        if given is None and (guessed := [name for name in best.silent if name not in declared]):
            notes.append(f"Taken as silent, since the log never has them: {some(guessed)}.")
        taken = set(best.silent)
        unseen = [each.name for at, each in self.shown.items() if at not in logged and each.name not in taken]
        if unseen and given is None and (self._learning or best.silent):
            notes.append(f"Taken never to have fired, unless you name them in `silent`: {some(unseen)}.")
        if best.misfits:
            notes.append(f"Cases that the model cannot produce are left out: {some(list(best.misfits))}.")
        return replace(best, notes=tuple(notes))

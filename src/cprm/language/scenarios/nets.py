"""Subframes and precedence compiled to x-schemas.

A frame is a place, marked while it is under way, and a place `NAME_done`. A complex frame starts its parts
side by side, but for those that must follow each other, and is done when they all are. After a step, at most
one of the steps that it precedes comes next. FrameNet gives no durations, so each step takes about one unit.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, count

from cprm import limits
from cprm.language.framenet import INCHOATIVE, PERSPECTIVE, PRECEDES, SUBFRAME, FrameNet, Relation
from cprm.language.scenarios.statistics import Statistics
from cprm.limits.frames import EPISODES
from cprm.logic.graphs import reached
from cprm.xschema import Net, NetBuilder


def identifier(name: str) -> str:
    """A frame's or a role's name as the model language allows it."""
    return re.sub(r"\W|^(?=\d)", "_", name)


class Schemas:
    def __init__(self, framenet: FrameNet, statistics: Statistics) -> None:
        self._framenet, self.together = framenet, statistics.together
        self.reached = lru_cache(None)(self._reached)

    def links(self, frame: str, *, forward: bool = True) -> dict[str, Relation]:
        """The steps that come just after a frame, or just before it."""
        own = self._framenet[frame]
        if forward:
            return {each.lower: each for each in own.below(PRECEDES)}
        return {each.upper: each for each in own.above(PRECEDES)}

    def next_steps(self, frame: str, *, forward: bool = True) -> dict[str, float]:
        """The probability of each of `links`. With what is left over, the course ends."""
        steps = self.links(frame, forward=forward)
        sure = {each.lower for each in self._framenet[frame].below(INCHOATIVE)} if forward else set()
        sure |= {step for step in steps if len(steps) == 1 and self._is_state(step)}
        shares = {step: 1.0 if step in sure else self.together(frame, step) for step in steps}
        return {step: share / max(sum(shares.values()), 1) for step, share in shares.items()}

    def _is_state(self, frame: str) -> bool:
        """FrameNet marks a state by its ancestry, or by giving it, its views and its parts no words."""
        narrower = [each.lower for each in self._framenet[frame].below(PERSPECTIVE, SUBFRAME)]
        wordless = not any(self._framenet[each].units for each in (frame, *narrower))
        return wordless or "State" in self._framenet.lineage(frame)

    def course(self, starts: Iterable[str], *, forward: bool = True) -> list[str]:
        """These steps and all that can come after them, the nearest first."""
        steps = reached(starts, lambda step: self.links(step, forward=forward))
        limits.check("frames that follow one another", len(steps), EPISODES, "Give them fewer relations.")
        return steps

    def strands(self, whole: str) -> list[list[str]]:
        """The parts of a frame that run side by side, each as the steps with which it can begin."""
        parts = [each.lower for each in self._framenet[whole].below(SUBFRAME)]
        strands: list[tuple[list[str], set[str]]] = []
        for part in sorted(parts, key=lambda part: -len(self.course([part]))):
            if not any(part in steps for _, steps in strands):
                course = set(self.course([part]))
                starts, steps = next((each for each in strands if each[1] & course), ([], set()))
                if not starts:
                    strands.append((starts, steps))
                starts.append(part)
                steps |= course
        return [starts for starts, _ in strands]

    def openings(self, whole: str) -> list[dict[str, float]]:
        """For each strand, the probability that it begins with each step."""

        def share(step: str, rivals: int) -> float:
            # A part on its own may be left out, unless it has no words, and so exists only as a part.
            optional = not self.links(step) and self._framenet[step].units
            return self.together(whole, step) if optional else 1 / rivals

        return [{step: share(step, len(starts)) for step in starts} for starts in self.strands(whole)]

    def net(self, frame: str) -> Net:
        """A frame with its parts at every depth, and whatever may follow it."""
        return self._course_net({frame: 1.0}, forward=True, nested=True)

    def _reached(self, starts: tuple[tuple[str, float], ...], forward: bool) -> dict[str, float]:
        """The probability that a course with these first steps comes to each step, forwards or backwards."""
        steps = self.course(dict(starts), forward=forward)
        if len(steps) == 1:
            return dict(starts)
        net = self._course_net(dict(starts), forward=forward, nested=False)
        return {step: net.reach(f"{identifier(step)} >= 1").probability for step in steps}

    def _course_net(self, starts: dict[str, float], *, forward: bool, nested: bool) -> Net:
        builder = NetBuilder(identifier(next(iter(starts)))).place("ready", 1).place("done")
        self._add_course(builder, "ready", "done", starts, forward, set() if nested else None)
        return builder.build()

    def _add_course(
        self,
        builder: NetBuilder,
        ready: str,
        done: str,
        starts: dict[str, float],
        forward: bool,
        placed: set[str] | None,
    ) -> None:
        """`placed` holds the frames that the net has already, if parts are to be spelled out."""
        steps = self.course(starts, forward=forward)
        names = {step: fresh(identifier(step), set() if placed is None else placed) for step in steps}
        limits.check("frames in one x-schema", len(placed or ()), EPISODES, "Ask for one of its parts.")
        _add_choice(builder, ready, done, {names[step]: share for step, share in starts.items()})
        for step, name in names.items():
            builder.place(name).place(f"{name}_done")
            following = self.next_steps(step, forward=forward)
            _add_choice(builder, f"{name}_done", done, {names[each]: p for each, p in following.items()})
            # A frame that comes again is not opened again, so that a frame within itself does no harm.
            strands = self.openings(step) if placed is not None and name == identifier(step) else []
            entries, exits = ([f"{name}_{end}_{n + 1}" for n in range(len(strands))] for end in ("in", "out"))
            for strand, entry, exit in zip(strands, entries, exits, strict=True):
                self._add_course(builder.place(entry).place(exit), entry, exit, strand, True, placed)
            if strands:
                builder.place(f"{name}_opened")
                opened = [*entries, f"{name}_opened"]
                builder.transition(
                    f"open_{name}", outputs=opened, needs=name, unless=f"{name}_opened", rate=1
                )
                exits.append(f"{name}_opened")
            builder.transition(f"finish_{name}", [name, *exits], f"{name}_done", rate=1)


def fresh(name: str, taken: set[str]) -> str:
    """The name, with a number after it if it is taken. It is taken from then on."""
    name = next(each for each in chain([name], (f"{name}_{n}" for n in count(2))) if each not in taken)
    taken.add(name)
    return name


def _add_choice(builder: NetBuilder, place: str, otherwise: str, shares: dict[str, float]) -> None:
    for step, share in shares.items():
        builder.transition(f"{place}_to_{step}", place, step, rate=share)
    if (rest := 1 - sum(shares.values())) > 1e-9:
        builder.transition(f"{place}_ends", place, otherwise, rate=rest)

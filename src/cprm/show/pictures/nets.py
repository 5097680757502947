"""Nets, with a marking."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from cprm.errors import Error, unknown
from cprm.logic.expressions import write
from cprm.show.pictures.diagram import Diagram, check_size
from cprm.show.pictures.svg import (
    ACCENT,
    FAINT,
    INK,
    LINE,
    MUTED,
    PAPER,
    TINT,
    Figure,
    Picture,
    approximation,
    clean,
    tag,
    text,
    tooltip,
    width_of,
)
from cprm.xschema import flat
from cprm.xschema.net import Arc, Net, Transition
from cprm.xschema.notation import write_delay


def net(model: Net, marking: Any = None) -> Picture:
    """`marking` is tokens by place, an execution, or a result with mean tokens; by default the declared."""
    check_size(len(model.places) + len(model.transitions))
    if hasattr(marking, "mean_tokens"):
        note = f"Mean tokens. {approximation(marking)}"
        return figure(model, marking.mean_tokens).picture(f"The net {model.name}", note)
    bound = flat.bind(model)
    enabled: dict[str, str] = {}
    if hasattr(marking, "enabled"):
        families = {each.name: each.family for each in bound.transitions}
        enabled = {families.get(each) or each: each for each in reversed(marking.enabled)}
        marking = marking.marking
    elif marking is None:
        from cprm.xschema.program import Lowered

        marking = dict(zip((each.name for each in bound.places), Lowered(bound).initial(), strict=True))
    if not isinstance(marking, Mapping) or not all(isinstance(each, Real) for each in marking.values()):
        raise Error(f"a {type(marking).__name__} is no marking", "Give the number of tokens in each place.")
    homes = {each.name: each.family or each.name for each in (*model.places, *bound.places)}
    totals: dict[str, float] = {}
    for name, tokens in marking.items():
        if name not in homes:
            raise unknown("place", name, homes)
        if not -1e-9 < tokens < float("inf"):
            raise Error(f"{name} cannot hold {tokens} tokens", "Give 0 or more.")
        totals[homes[name]] = totals.get(homes[name], 0) + tokens
    # A subnet is drawn as one transition until tokens are inside it.
    declared = {each.name for each in model.places}
    inside = model.depth and any(tokens and name not in declared for name, tokens in totals.items())
    shown = flat.flatten(model) if inside or (model.depth and enabled) else model
    return figure(shown, {**marking, **totals}, enabled).picture(f"The net {model.name}")


def execution(played: Any) -> Picture:
    return net(played.net, played)


def figure(model: Net, tokens: Mapping[str, float], enabled: Mapping[str, str] | None = None) -> Figure:
    """`enabled` gives what a click on a transition fires: itself or, if it is typed, one of its bindings."""
    diagram = Diagram("LR" if len(model.transitions) <= 6 else "TB")
    for place in model.places:
        diagram.node(
            place.name, _place(place.name, tokens.get(place.name, 0), bool(place.colours)), round=True
        )
    for each in model.transitions:
        key = ("transition", each.name)
        diagram.node(key, _transition(each, (enabled or {}).get(each.name)))
        for arcs, head, dashed in (
            (each.inputs, "arrow", False),
            (each.needs, "arrow", True),
            (each.unless, "circle", False),
        ):
            for arc in arcs:
                _stranger(diagram, arc)
                diagram.edge(arc.place, key, _inscription(arc), head, dashed=dashed)
        for arc in each.outputs:
            _stranger(diagram, arc)
            diagram.edge(key, arc.place, _inscription(arc))
        for arc in each.call.otherwise if each.call else ():
            diagram.edge(key, arc.place, f"timeout {_inscription(arc)}".strip())
    return diagram.figure()


def _stranger(diagram: Diagram, arc: Arc) -> None:
    """A class's net reaches the places of other objects."""
    if arc.place not in diagram:
        diagram.node(arc.place, _place(arc.place, 0, typed=False, own=False), round=True)


def _inscription(arc: Arc) -> str:
    weight = "" if arc.weight == 1 else write(arc.weight)
    return weight + (f"({', '.join(map(write, arc.token))})" if arc.token else "")


def _place(name: str, tokens: float, typed: bool, own: bool = True) -> Figure:
    label = clean(name, 28)
    width, height = max(48.0, width_of(label, 11) + 22), 42.0
    x, marked = width / 2, tokens > 5e-3
    ring: dict[str, Any] = {"stroke": ACCENT if marked else LINE, "stroke_width": 2.5 if typed else 1.25}
    ring |= {"fill": TINT if marked else PAPER, "stroke_dasharray": None if own else "4 3"}
    marks = [tooltip(f"{name}: {tokens:.4g}"), tag("ellipse", cx=x, cy=21, rx=x, ry=21, **ring)]
    marks.append(text(x, 14 if marked else 21, label, "middle", font_size=11, fill=INK if marked else MUTED))
    if marked and round(tokens, 9) in (1, 2, 3):
        count = round(tokens)
        marks += [
            tag("circle", cx=x + 9 * at - 4.5 * (count - 1), cy=29, r=3.6, fill=ACCENT) for at in range(count)
        ]
    elif marked:
        amount = f"{tokens:,.0f}" if tokens >= 100 or tokens == int(tokens) else f"{tokens:.2f}"
        marks.append(text(x, 29, amount, "middle", font_weight=700, fill=ACCENT, font_size=11))
    return Figure(tag("g", "".join(marks), data_place=name), width, height)


def _transition(transition: Transition, enabled: str | None) -> Figure:
    """Instantaneous ones are grey, and timed ones are open."""
    label, call = clean(transition.name, 28), transition.call
    details = [write_delay(transition.delay)] if transition.delay else []
    details += [f"runs {call.net.name}"] if call else []
    details += [f"if {write(transition.guard)}"] if transition.guard != 1 else []
    width = width_of(label, 11) + 16
    fill = ACCENT if enabled else PAPER if transition.delay or call else FAINT
    marks = [
        tooltip(", ".join([transition.name, *details])),
        tag("rect", width=width, height=22, rx=2, fill=fill, stroke=ACCENT if enabled else MUTED),
        tag("rect", x=2.5, y=2.5, width=width - 5, height=17, fill="none", stroke=MUTED) if call else "",
        text(width / 2, 11, label, "middle", font_size=11, fill=PAPER if enabled else INK),
    ]
    named = {"data_transition": transition.name, "data_enabled": enabled}
    return Figure(tag("g", "".join(marks), **named), width, 22)

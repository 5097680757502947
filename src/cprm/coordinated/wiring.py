"""Every instance's net joined into one, in which an attribute that is read is a place that holds its
value."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, partial

from cprm import limits
from cprm.coordinated.specification import Specification, public
from cprm.errors import Error, located, unknown
from cprm.limits.coordinated import NET_NODES
from cprm.logic.expressions import Apply, Expression, Name, apply, fold, join
from cprm.relational.classes import Class
from cprm.relational.scope import Scope
from cprm.relational.tables import COMPARISONS, numerals
from cprm.sheets.cells import true_position
from cprm.xschema import flat
from cprm.xschema.checking import check_distinct, value_names
from cprm.xschema.flat import HIDDEN
from cprm.xschema.model import Model
from cprm.xschema.net import Net
from cprm.xschema.parts import ALL, Arc, Place, Transition


def fired(transition: str) -> str:
    """The place that counts a transition's firings in the tick."""
    return f"{HIDDEN}fired {transition}"


def wrote(attribute: str, value: int) -> str:
    """The place that is marked if the tick's last write gave an attribute this value."""
    return f"{HIDDEN}wrote {attribute} {value}"


def clash(attribute: str) -> str:
    """The place that is marked if one step wrote two values."""
    return f"{HIDDEN}clash {attribute}"


class Wiring:
    def __init__(self, specification: Specification) -> None:
        self._specification = specification
        self._skeleton = skeleton = specification.skeleton
        self.reads: dict[str, int] = {}
        """The number of values of each attribute that the net reads."""
        self.writes: dict[str, dict[int, list[str]]] = {}
        """For each attribute that the net sets, and each value: the transitions that do so."""
        self.owners: dict[str, str] = {}
        """The instance that each declared place and transition belongs to."""
        self._counted: dict[int, tuple[dict[str, float], bool]] = {}
        behaviours = specification.behaviours
        nets = [
            (name, of, behaviours[of.name].net)
            for name, of in skeleton.instances.items()
            if of.name in behaviours
        ]
        size = sum(len(net.places) + len(net.transitions) for *_, net in nets)
        limits.check("places and transitions", size, NET_NODES, "Use fewer instances.")
        constants = {of: specification.shared.extend(each.net).values() for of, each in behaviours.items()}
        places: list[Place] = []
        transitions: list[Transition] = []
        for instance, of, net in nets:
            prefix, values = public(f"{instance}."), constants[of.name]
            places += [each.rewritten(prefix, partial(fold, values=values)) for each in net.places]
            for each in net.transitions:
                with located(behaviours[of.name].where.get(each.name)):
                    transitions.append(self.grounded(instance, of, each, values))
            self.owners |= {prefix + name: instance for name, *_ in (*net.places, *net.transitions)}
        self.declared = replace(specification.shared, places=tuple(places), transitions=tuple(transitions))
        check_distinct(self.declared)

    @cached_property
    def places(self) -> dict[str, list[str]]:
        """For each place that users can name, the flat places that it is the sum of."""
        model = Model(self._with_attributes(self.declared))
        groups = {
            name: [model.net.places[each].name for each in members] for name, members in model.places.items()
        }
        return {name: members for name, members in groups.items() if name not in self.reads}

    def net(self, recorded: Mapping[str, int]) -> Net:
        """The flat net, which notes its writes and counts each `recorded` transition's firings up to a cap.

        The places of `reads` are empty, and no transition changes them. `records` lists the places of the
        notes.
        """
        notes = {name: [fired(name)] for name in recorded}
        for attribute, values in self.writes.items():
            for value, writers in values.items():
                for name in writers:
                    notes.setdefault(name, []).append(_pending(attribute, value))
        noting = [
            each._replace(outputs=(*each.outputs, *map(Arc, notes.get(each.name, ()))))
            for each in self.declared.transitions
        ]
        added = dict.fromkeys(
            [*(place for each in notes.values() for place in each), *self.records(recorded)]
        )
        net = replace(
            self.declared, places=(*self.declared.places, *map(Place, added)), transitions=tuple(noting)
        )
        net = flat.bind(self._with_attributes(net))
        top = max((each.priority for each in net.transitions), default=0) + 1
        upkeep = [
            Transition(
                f"{HIDDEN}cap {name}", (Arc(fired(name)),), needs=(Arc(fired(name), cap + 1.0),), priority=top
            )
            for name, cap in recorded.items()
        ]
        upkeep += [
            each
            for attribute, values in self.writes.items()
            for each in _commits(attribute, list(values), top)
        ]
        return replace(net, transitions=(*net.transitions, *upkeep))

    def records(self, recorded: Mapping[str, int]) -> list[str]:
        """The places that are emptied when a tick begins."""
        written = [wrote(attribute, value) for attribute, values in self.writes.items() for value in values]
        return [*written, *map(clash, self.writes), *map(fired, recorded)]

    def _with_attributes(self, net: Net) -> Net:
        return replace(net, places=(*net.places, *map(Place, self.reads)))

    def grounded(
        self, instance: str, of: Class, transition: Transition, values: Mapping[str, float]
    ) -> Transition:
        """One instance's copy, with the `values` of its parameters. It notes what that reads and writes."""
        plain = {name for name, _ in transition.variables} | {
            ALL.text,
            *value_names(self._specification.shared.colours),
        }
        states = self._skeleton.states

        def target(chain: str) -> str:
            slots, _, rest, _ = Scope(self._skeleton.classes, of).follow(chain)
            if any(slot.multiple or slot.uncertain for slot in slots):
                raise Error(f"{chain} does not lead to one certain instance", "Read it through an attribute.")
            for reached in self._skeleton.reach(instance, [slot.name for slot in slots]):
                return f"{reached}.{rest}"
            raise Error(f"{chain} leads nowhere from {instance}", "Set its references.")

        def change(expression: Expression) -> Expression:
            match expression:
                case Apply(sign, (Name(left), Name(right))) if sign in COMPARISONS:
                    for at, (attribute, value) in enumerate(((left, right), (right, left))):
                        own = () if attribute in values else states.get(target(attribute), ())
                        if own and value in (numbers := self._numbers(own)[0]):
                            pair = (change(Name(attribute)), numbers[value])
                            return Apply(sign, pair[::-1] if at else pair)
                case Name(text) if text in values or (text in plain and text not in of.externals):
                    return values.get(text, expression)
                case Name(text) if (name := target(text)) in states:
                    self.reads[public(name)] = len(states[name])
                    return _number(public(name), *self._numbers(states[name]))
                case Name(text):
                    if "." not in text and text not in of.externals:
                        raise Error(f"{text} is a value, not a quantity", "Compare an attribute with it.")
                    return Name(public(target(text)))
            return (
                apply(expression[0], *map(change, expression[1]))
                if isinstance(expression, Apply)
                else expression
            )

        def move(arcs: tuple[Arc, ...]) -> tuple[Arc, ...]:
            return tuple(
                Arc(public(target(place)), change(weight), tuple(map(change, token)))
                for place, weight, token in arcs
            )

        name = public(f"{instance}.{transition.name}")
        for chain, value in self._specification.behaviours[of.name].writes.get(transition.name, ()):
            if (attribute := target(chain)) not in states:
                raise unknown("attribute", chain, of.attributes)
            if value not in states[attribute]:
                raise unknown(f"value of {chain},", value, states[attribute])
            self.writes.setdefault(public(attribute), {}).setdefault(
                states[attribute].index(value), []
            ).append(name)
        return transition.rebuilt(name, "", move, change)

    def _numbers(self, values: tuple[str, ...]) -> tuple[dict[str, float], bool]:
        """What each value counts for: the number that it spells, 1 for yes and 0 for no, or its position.

        The flag tells whether that is its position, for all of them.
        """
        if id(values) not in self._counted:  # Hashing them would take as long as all the rest.
            positions = tuple(map(float, range(len(values))))
            numbers = numerals(values) or ((1.0, 0.0) if true_position(values) == 0 else positions)
            self._counted[id(values)] = dict(zip(values, numbers, strict=True)), numbers == positions
        return self._counted[id(values)]


def _number(attribute: str, numbers: Mapping[str, float], positional: bool) -> Expression:
    if positional:
        return Name(attribute)
    tests = (Apply("==", (Name(attribute), float(at))) for at in range(len(numbers)))
    return join("+", [apply("*", *each) for each in zip(tests, numbers.values(), strict=True)], 0.0)


def _pending(attribute: str, value: int) -> str:
    return f"{HIDDEN}writes {attribute} {value}"


def _commits(attribute: str, values: list[int], priority: int) -> list[Transition]:
    """A write is taken in before anything else fires, so two that are pending together came from one step."""
    earlier = tuple(Arc(wrote(attribute, value), Name(wrote(attribute, value))) for value in values)
    pending = [Name(_pending(attribute, value)) for value in values]
    several = Apply(">", (join("+", [Apply(">", (each, 0.0)) for each in pending], 0.0), 1.0))
    flush = tuple(Arc(each.text, each) for each in (*pending, Name(clash(attribute))))
    return [
        Transition(
            f"{clash(attribute)}!", flush, (Arc(clash(attribute)),), guard=several, priority=priority + 1
        ),
        *(
            Transition(
                f"{each.text}!",
                (Arc(each.text), *earlier),
                (Arc(wrote(attribute, value)),),
                priority=priority,
            )
            for value, each in zip(values, pending, strict=True)
        ),
    ]

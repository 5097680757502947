"""Petri nets.

Times run from the file to the answer, in a process of its own that has already answered a tiny net. Memory is
that process's peak, libraries included. Storm cannot read the FMS files, so it gets the same chain in PRISM's
language with the vanishing markings already removed, which is less work than cprm is given.
"""

import tempfile
from functools import partial

import cprm
from benchmarks.measuring import DATA, apart, best, peak_megabytes, race, timed
from benchmarks.rows import at_most, duration, faster, figure, megabytes, within

CLASSIC = DATA / "nets" / "gspn-classic"
FMS = """ctmc
const int n = {n};
formula share = min(1, floor(3 * n / 2) / (a + b + c + d));
module plant
  a: [0..n] init n; aWait: [0..n]; aOn: [0..3]; aOut: [0..n]; aJoin: [0..n];
  b: [0..n] init n; bWait: [0..n]; bOn: [0..1]; bOut: [0..n]; bJoin: [0..n];
  c: [0..n] init n; cOn: [0..n]; cOut: [0..n];
  d: [0..n]; dWait: [0..n]; dOn: [0..2]; dOut: [0..n];
{commands}
  [] c > 0 -> c * share: (c' = c - 1) & (cOn' = cOn + 1);
  [] cOn > 0 & bOn = 0 -> 0.5: (cOn' = cOn - 1) & (cOut' = cOut + 1);
  [] dOut > 0 -> 1 / 60: (dOut' = 0) & (a' = a + dOut) & (b' = b + dOut);
endmodule
"""


def fms_program(n):
    commands = [f"[] {x}Out > 0 -> 1 / 60: ({x}Out' = 0) & ({x}' = {x} + {x}Out);" for x in "abc"]
    for x, other, machines, rate, kept in (
        ("a", "b", 3, 0.25, 0.8),
        ("b", "a", 1, 1 / 6, 0.6),
        ("d", "", 2, 1, 1),
    ):
        for free, goal in ((f"{x}On < {machines}", f"{x}On"), (f"{x}On = {machines}", f"{x}Wait")):
            commands.append(f"[] {x} > 0 & {free} -> {x} * share: ({x}' = {x} - 1) & ({goal}' = {goal} + 1);")
        ends = [("true", kept, f"({x}Out' = {x}Out + 1)")]
        if other:
            ends.append((f"{other}Join = 0", 1 - kept, f"({x}Join' = {x}Join + 1)"))
            ends.append((f"{other}Join > 0", 1 - kept, f"({other}Join' = {other}Join - 1) & (d' = d + 1)"))
        for queue, source in ((f"{x}Wait > 0", f"{x}Wait"), (f"{x}Wait = 0", f"{x}On")):
            commands += [
                f"[] {x}On > 0 & {queue} & {guard} -> {x}On * {rate * share!r}: "
                f"({source}' = {source} - 1) & {end};"
                for guard, share, end in ends
            ]
    return FMS.format(n=n, commands="\n".join(commands))


def storm(path, place=None):
    import stormpy
    import stormpy.gspn

    if path.stem.startswith("fms-"):
        with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
            file.write(fms_program(int(path.stem[4:])))
            file.flush()
            program, place = stormpy.parse_prism_program(file.name, prism_compatibility=True), place and "a"
    else:
        program, _ = stormpy.gspn.build_jani_model(stormpy.gspn.load_gspn_file(path))
    if place is None:
        return stormpy.build_model(program).nr_states
    question = stormpy.parse_properties(f"LRA=? [{place} > 0]", context=program)
    model = stormpy.build_model(program, question)
    return stormpy.model_checking(model, question[0], environment=stormpy.Environment()).get_value(0)


def ours(path, place=None):
    net = cprm.load(path)
    return net.state_space().states if place is None else net.steady_state(tolerance=1e-9).probability(place)


def measure(tool, path, place=None):
    for warming, asked in (("fms-2", "P1"), ("polling-9", "full1")) if place else [("kanban-1", None)]:
        tool(CLASSIC / f"{warming}.pnpro", asked)
    seconds, answer = timed(job := partial(tool, path, place))
    peak = peak_megabytes()
    return min(seconds, best(job, rounds=20, seconds=1.5)) if seconds < 4 else seconds, peak, answer


def spaces():
    """Listing the reachable markings. A marking takes 8 bytes for each 62 bits that its places need, and 9 to
    15 more for the search. Python, NumPy and Numba take about 160 MB, so a net on which Storm needs less than
    about 800 MB cannot come in at a quarter of that. Of FMS 7, Storm lists only the tangible markings."""
    for name, path in (
        ("Kanban 5", CLASSIC / "kanban-5.pnpro"),
        ("16 philosophers", DATA / "nets/qvbs-gspn/philosophers.16.PNPRO"),
        ("FMS 7", CLASSIC / "fms-7.pnpro"),
    ):
        (seconds, peak, states), (theirs, most, listed) = (
            apart(measure, each, path) for each in (ours, storm)
        )
        assert states == listed or name == "FMS 7"
        yield faster(f"{name}, {states:,} markings", seconds, "Storm", theirs, 10)
        yield within(f"Memory on {name}", peak, "Storm", most, 0.25, megabytes)
    seconds, peak, states = apart(measure, ours, CLASSIC / "fms-8.pnpro")
    yield figure(f"FMS 8, {states:,} markings", duration(seconds))
    yield at_most("Memory on FMS 8", peak, 1000, megabytes)


def steady():
    """The steady state. cprm solves to a residual of 1e-9, and Storm to its default precision of 1e-6."""
    families = {"Kanban": ("m1", (1, 3, 5)), "FMS": ("P1", (1, 3, 6)), "Polling": ("full1", (3, 9, 14))}
    for name, place in [(f"{f} {size}", place) for f, (place, sizes) in families.items() for size in sizes]:
        path = CLASSIC / f"{name.lower().replace(' ', '-')}.pnpro"
        (seconds, _, answer), (theirs, _, other) = (
            apart(measure, each, path, place) for each in (ours, storm)
        )
        assert abs(answer - other) < 1e-3
        yield faster(f"Steady state of {name}", seconds, "Storm", theirs, 4 if name == "Kanban 5" else 2)


def simulation():
    """One run of Kanban 5. Its transitions have one server each, which rebop has to be given as rate
    expressions. rebop's built-in mass-action rates, in the second row, are faster, with `sparse=True`, but
    are another model, so that row compares the time for a million firings."""
    import rebop

    net, until = cprm.load(CLASSIC / "kanban-5.pnpro"), 1e6
    single, mass = rebop.Gillespie(), rebop.Gillespie()
    for each in net.transitions:
        inputs, outputs = ([arc.place for arc in arcs] for arcs in (each.inputs, each.outputs))
        # rebop has no single server and no min; x / (x + tiny) is 1 if the place is marked, and otherwise 0.
        marked = [f"{place}/({place}+1e-300)" for place in inputs]
        single.add_reaction("*".join([str(each.delay.arguments[0]), *marked]), inputs, outputs)
        mass.add_reaction(float(each.delay.arguments[0]), inputs, [*outputs, "fired"])
    start = {place.name: int(place.tokens) for place in net.places}
    jobs = [
        partial(each.run, start, tmax=until, nb_steps=1, rng=0, sparse=each is mass)
        for each in (single, mass)
    ]
    job = partial(net.simulate, until, runs=1, workers=1)
    firings, fired = job().firings / 1e6, int(jobs[1]()["fired"][-1]) / 1e6
    seconds, theirs, other = race(job, *jobs, seconds=8)
    yield faster(f"Simulating {firings:.1f} million firings", seconds, "rebop", theirs, 4)
    yield faster("A million firings", seconds / firings, "rebop, mass action", other / fired, None)


def small():
    """A ring of ten places, with two tokens and 55 markings, in a warm process."""
    builder = cprm.NetBuilder()
    for at in range(10):
        builder.place(f"p{at}", 2 * (at == 0))
        builder.transition(f"t{at}", f"p{at}", f"p{(at + 1) % 10}", rate=at + 1)
    net = builder.build()
    for question, *arguments in (
        ("state_space",),
        ("reachable", "p9 == 2"),
        ("steady_state",),
        ("transient", 1),
        ("reach", "p9 == 2"),
        ("simulate", 10),
    ):
        (job := partial(getattr(net, question), *arguments))()
        yield at_most(f"`{question}` on ten places", best(job, rounds=200), 0.001, duration)


PARTS = (spaces, steady, simulation, small)

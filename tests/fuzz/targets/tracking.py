"""Coordinated models, their observations and logs, and action theories."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from fuzz.trials import ROOT, target

import cprm
from cprm.coordinated import notation
from cprm.inference.refusals import TooLargeError
from cprm.show import actions, coordinated, logs

PLANT = """cprm 1
clock step
parameter drift = 0.5
class Tank
  place open = 1, shut
  transition close: open -> shut
    delay 2
    sets mode = calm
  transition reopen: shut -> open
    rate 0.4 if mode == calm else 2
  dynamic mode: calm, rough
    initially: 0.9 0.1
    when previous.mode == calm: 0.8 0.2
    otherwise: 0.4 0.6
  continuous level
    initially: normal(10, 3)
    when open and mode == rough: normal(0.9 * previous.level - drift, 2)
    otherwise: normal(previous.level + drift / 2, 0.1)
  continuous gauge
    normal(level, 0.5)
instance tank: Tank
"""
ROBOT = """cprm 1
fluent room: hall, lab, yard
  prior hall 0.6, lab 0.3, yard 0.1
fluent wet
  prior 0.95 if room is yard
  prior 0.01
fluent lit, open
action leave, wait, flick
ramification forward
leave causes one of if room is hall
  room is lab with probability 0.7
  room is yard with probability 20%
leave requires open or not lit
flick causes lit <-> open with probability 0.9
wait possibly_changes lit, open if (wet | lit) & room != lab
impossible flick if wet
wet depends_on room
always lit -> open
initially not lit
open after flick, wait
"""
ROWS = {
    "ticks.csv": "tick,weather,warmth,dry,soak\n0,sun,23.5,1,\n1,,,true,0\n4,rain,14,NA,1\n",
    "dated.csv": 'date;warmth\n2024-03-30;23,5\n2024-03-31;\n2024-04-02;"1,4e1"\n',
}


def written(files, *others):
    def samples():
        for name, text in files.items():
            Path(name).write_text(text)
        return [*files, *others]

    return samples


@cache
def loaded(path):
    return cprm.load(ROOT / path)


def copied(model):
    cprm.save(model, "copy.cprm")
    try:
        return cprm.load("copy.cprm")
    except cprm.Error as error:
        raise AssertionError(f"what was saved does not load: {error}") from None


@target(written({"plant.cprm": PLANT}, "examples/pathway.cprm", "stored/stepped.cprm", "stored/timed.cprm"))
def coordinated_model(path):
    if isinstance(model := cprm.load(path), cprm.CoordinatedModel):
        copied(model)
        coordinated.show(model.smooth([{}, {}], particles=16))
        model.summary().to_dict()
        with suppress(TooLargeError):  # As a switched continuous state is.
            coordinated.show(model.smooth([{}] * 3, lag=1, exact=True))
            model.viterbi([{}, {}]).to_dict()
            model.learn(list(model.sample(4)), iterations=0)


@target(written(ROWS))
def observations(path):
    model, rows = loaded("tests/stored/v1/stepped.cprm"), cprm.load(path)
    model.smooth(rows)[-1].to_dict()
    tracker = model.tracker(lag=1, ignore="date")
    for row in rows[:20]:
        tracker.observe(row).to_dict()
    model.learn(rows, iterations=0)


@target(written({"log.csv": "case,activity,timestamp,weather\na,soak,2,rain\nb,,1,sun\nb,soak,4,\n"}))
def stepped_log(path):
    logs.show(loaded("tests/stored/v1/stepped.cprm").track(cprm.load(path), history=True))


def few_patients():
    lines = Path("examples/pathway_log.csv").read_text().splitlines(keepends=True)
    return written({"log.csv": "".join(each for each in lines if each < "P004" or each is lines[0])})()


@target(few_patients)
def timed_log(path):
    cases = loaded("examples/pathway.cprm").track(cprm.load(path), unit="days", history=True)
    logs.show(cases), cases.to_rows(), cases.to_dict()


@target(
    written({"asked.txt": "m1.broken + m2.broken >= 1 and not (m1.wear == low or shop.crew)\n1:m1.wear=low"})
)
def condition_and_intervention(path):
    condition, *settings = path.read_text(errors="replace").split("\n")
    model = loaded("examples/workshop.cprm")
    model.filter([{}] * 3, do=notation.interventions(settings))
    model.reach(condition, [{}], 2).to_dict()


@target(written({"robot.cprm": ROBOT}, "examples/yale.cprm", "stored/actions.cprm"))
def action_theory(path):
    if isinstance(theory := cprm.load(path), cprm.ActionTheory):
        copied(theory).summary()
        plan = theory.actions[:2]
        actions.show(theory.project(plan), history=True), actions.show(theory.most_probable(plan))
        copied(theory.model)


@target(
    written(
        {"claims.txt": 'not walking & (alive -> "loaded" is true) after load, wait; shoot\ninitially alive'}
    )
)
def proposition(path):
    claim, *given = path.read_text(errors="replace").split("\n")
    actions.show(loaded("examples/yale.cprm").entails(claim, given=given))

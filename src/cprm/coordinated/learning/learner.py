"""A new model from an old one and data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar, Unpack

from cprm.coordinated.continuous import Continuous
from cprm.coordinated.learning.sensors import Sensors
from cprm.coordinated.learning.sequences import Sequences
from cprm.coordinated.logs import stepping
from cprm.coordinated.logs.draws import Ticks, read_log
from cprm.coordinated.logs.numbers import Numbers
from cprm.coordinated.logs.tracking import refuse_readings
from cprm.coordinated.model import CoordinatedModel
from cprm.coordinated.specification import Specification, public
from cprm.errors import Error
from cprm.inference.refusals import TooLargeError
from cprm.sheets.sheet import Sheet
from cprm.xschema.learning import logs, nets, sources
from cprm.xschema.learning.estimates import Fit
from cprm.xschema.learning.fitting import FitOptions, Search, settings_of
from cprm.xschema.learning.following import follow
from cprm.xschema.learning.intervals import estimate
from cprm.xschema.learning.logs import LogOptions
from cprm.xschema.learning.sheets import sequences, sheets
from cprm.xschema.net import Net

Learner = TypeVar("Learner", CoordinatedModel, Net)


def learn(model: Learner, data: Any, **options: Unpack[sources.Options]) -> Learner:
    """The model with the numbers that the data speak for. Its `fit` has their intervals."""
    if isinstance(model, Net):
        return nets.learn(model, data, **options)
    if not isinstance(model, CoordinatedModel):
        raise Error(f"a {type(model).__name__} has no rates", "Give a net, or a model that runs in time.")
    tables = sheets(data)
    fitting, reading, logged = sources.split(options, tables, [*model.states, *model.ground.gaussians])
    numbers = Numbers(model.specification, settings_of(fitting)[0].fixed)
    if not logged:
        own = sequences(tables, [*model.states, *model.places, *model.transitions, *model.ground.gaussians])
        specification, fit = _from_sequences(model, numbers, own, logs.listed(reading.get("ignore")), fitting)
    else:
        refuse_readings(model, tables[0], reading)
        specification, fit = _from_log(model, numbers, tables[0], reading, fitting)
    learned = CoordinatedModel(specification)
    learned.fit = numbers.opening.noted(fit)
    return learned


def _from_log(
    model: CoordinatedModel, numbers: Numbers, sheet: Sheet, reading: LogOptions, fitting: FitOptions
) -> tuple[Specification, Fit]:
    if not model.specification.clock.timed:
        _, stepped = stepping.in_ticks(model, sheet, reading, learning=True)
        specification, fit = _from_sequences(
            model, numbers, [each.rows for each in stepped.outcome], (), fitting
        )
        return specification, replace(fit, notes=stepped.notes)
    log, relevant = read_log(numbers, sheet, reading)
    ticks, entries = Ticks(numbers, relevant), numbers.entries(relevant)
    for title in (
        public(f"{of}.{name}") for of, own in model.specification.continuous.items() for name in own
    ):
        if not numbers.opening.holds(title, title, "gaussians"):
            numbers.opening.kept[title] = "since the data do not bear on them"
    numbers.check()
    followed = follow(ticks.space(len(entries.values)), log, reading, ticks.stated)
    values, table, fit = sources.from_cases(
        followed, log, list(numbers.opening.unknowns.values()), entries, fitting
    )
    return numbers.learned(values, table), fit


def _from_sequences(
    model: CoordinatedModel,
    numbers: Numbers,
    tables: Sequence[Sheet],
    ignore: Sequence[str],
    fitting: FitOptions,
) -> tuple[Specification, Fit]:
    settings, level = settings_of(fitting)
    encoded = [model.encode(each, ignore=ignore) for each in tables]
    if len(spacings := sorted({each.spacing for each in encoded if each.spacing})) > 1:
        cause = f"by their dates, a tick is {spacings[0]} in one sequence and {spacings[-1]} in another"
        raise Error(cause, "Number the rows in a column `tick`.", tables[0].header)
    if not (observed := {name for each in encoded for name in each.observed}):
        raise Error("the data have no values to learn from", "Fill in what was observed.", tables[0].header)
    try:
        sensors = Sensors(model.specification, numbers.coded, numbers.opening, observed)
        entries = numbers.entries(numbers.relevant([*observed, *sensors.regimes.values()]))
        numbers.check()
        likelihood = Sequences(model, numbers, sensors, encoded)
    except TooLargeError as error:
        remedy = "Learn on a model with fewer instances, whose classes are the same, or from an event log."
        raise Error(f"learning from sequences needs exact inference, but {error.cause}", remedy) from None
    unknowns = list(numbers.opening.unknowns.values())
    values, table, fit = estimate(Search(likelihood, unknowns, entries, settings), level)
    if sensors.names:
        by_symbol = {each.symbol.text: values[each.name] for each in unknowns}
        fit = fit.resting_on(likelihood.readings_behind(by_symbol, table))
    systems = sum(map(Continuous(model.ground.gaussians).log_evidence, encoded))
    fit = replace(
        fit,
        data=sources.ticks_of([each.ticks for each in encoded]),
        log_likelihood=fit.log_likelihood + systems,
    )
    return sensors.learned(numbers.learned(values, table), values), fit

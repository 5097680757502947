"""The likelihood and expected counts of sequences of observations, from circuits that are compiled once."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import accumulate, pairwise
from operator import or_

import numpy as np
from scipy.sparse import csr_array, vstack

from cprm.coordinated.continuous import Continuous
from cprm.coordinated.evidence import MISSING, Column, Evidence, Finding
from cprm.coordinated.inputs import Inputs
from cprm.coordinated.learning.moves import Stepped, Timed
from cprm.coordinated.learning.sensors import Sensors
from cprm.coordinated.logs.numbers import CODE, Numbers
from cprm.coordinated.lowering import Component
from cprm.coordinated.model import CoordinatedModel
from cprm.coordinated.parts import Part
from cprm.inference.graph import Floats, Integers
from cprm.inference.temporal.dense import Dense, joint_entries
from cprm.inference.temporal.interface import Interface, Likelihoods
from cprm.xschema.learning.fitting import Counts

_FAINTEST = 1e-300
_CALL = 100_000
"""The multiplications that take as long as one call of a sweep does."""

_Read = Callable[[Floats, int], Floats]
"""One input's posteriors, from those of a sweep."""


def _decoded(codes: Floats, entries: Floats) -> Floats:
    return np.where(codes >= CODE, np.append(entries, 0)[(codes - CODE).clip(-1).astype(np.int64)], codes)


class _Circuit:
    """One component. Its constants are those of the first tick's factors and then of the later ticks'."""

    def __init__(self, component: Component, numbers: Numbers) -> None:
        slices = component.slices([component.interface])
        self.coded = [each.table for each in component.inputs]
        self.codes = np.concatenate([np.empty(0), *(each.values for tick in slices for each in tick.factors)])
        starts = np.cumsum([0, *(len(each.values) for tick in slices for each in tick.factors)])
        origins = [
            own.origins[at] if at < len(own.origins) else None
            for own, tick in zip((component.first, component.later), slices, strict=True)
            for at in range(len(tick.factors))
        ]
        spans = [np.arange(first, last) for first, last in pairwise(starts)]
        self.parts: list[tuple[Timed | Stepped, Integers]] = []
        unknowns = list(numbers.opening.unknowns.values())
        for part in component.parts.values():
            net = numbers.reopened(part.net)
            if net.transitions != part.net.transitions:
                table = (Timed if numbers.coded.clock.timed else Stepped)(numbers.coded, part, net, unknowns)
                own = [span for span, origin in zip(spans, origins, strict=True) if origin is part]
                self.parts.append((table, np.concatenate(own)))
        wanted = [
            at
            for at, origin in enumerate(origins)
            if (isinstance(origin, Part) and self.parts) or self.codes[spans[at]].max() >= CODE
        ]
        self.counted: Integers = np.concatenate([np.empty(0, np.int64), *(spans[at] for at in wanted)])
        opening = len(slices[0].factors)
        self.interface = Interface(
            slices[0]._replace(counted=[at for at in wanted if at < opening]),
            slices[1]._replace(counted=[at - opening for at in wanted if at >= opening]),
        )
        self.joint = joint_entries(self.interface, *slices)

    def load(self, values: Mapping[str, float], entries: Floats) -> Floats:
        constants = _decoded(self.codes, entries)
        for table, positions in self.parts:
            constants[positions] = table.table(values)
        self.interface.reweigh(constants := constants.clip(_FAINTEST))
        return constants


class Sequences(Inputs):
    """A `Likelihood`. All the sequences are one `Evidence`, so that their inputs are worked out together."""

    def __init__(
        self, model: CoordinatedModel, numbers: Numbers, sensors: Sensors, sequences: Sequence[Evidence]
    ) -> None:
        self._model, self._sensors, self._sequences = model, sensors, sequences
        self._evidence = evidence = _joined(sequences)
        self._bounds = [0, *accumulate(each.ticks for each in sequences)]
        self._unknowns = {name: at for at, name in enumerate(numbers.opening.unknowns)}
        super().__init__(numbers.coded, evidence.shape)
        observed = {*evidence.observed, *sensors.regimes.values()}
        heard = {self.readings[name].component for name in observed if name in self.readings}
        self._circuits = {at: _Circuit(self.components[at], numbers) for at in sorted(heard)}
        self._observed_in: dict[int, dict[str, csr_array]] = {at: {} for at in self._circuits}
        for name, column in Continuous(self.ground.gaussians).on_regimes(evidence).columns.items():
            if name in self.ground.states:
                self._observed_in[self.readings[name].component][name] = _made(column)

    def counts(self, values: Mapping[str, float], entries: Floats) -> Counts:
        return self._counts(values, entries)[0]

    def readings_behind(self, values: Mapping[str, float], entries: Floats) -> Mapping[str, float]:
        """The expected number of readings that each mean and deviation rests on."""
        return self._counts(values, entries)[1]

    def _counts(self, values: Mapping[str, float], entries: Floats) -> tuple[Counts, dict[str, float]]:
        behind = dict.fromkeys(self._sensors.names, 0.0)
        evidence = self._sensors.on_regimes(self._evidence, values)
        for at, circuit in self._circuits.items():
            inputs = self.components[at].inputs
            inputs[:] = [
                each if codes is None else each._replace(table=_decoded(codes, entries))
                for each, codes in zip(inputs, circuit.coded, strict=True)
            ]
        total = Counts(0.0, *np.zeros((3, len(self._unknowns))), np.zeros(len(entries)))  # type: ignore[call-arg]
        likelihoods, drawn = self.likelihoods(evidence), np.zeros(len(entries))
        for at, circuit in self._circuits.items():
            constants = circuit.load(values, entries)
            log, posteriors, read, uses = self._smoothed(circuit, likelihoods[at])
            counted = np.zeros(len(constants))
            counted[circuit.counted] = uses
            _tally(circuit.codes, counted, drawn)
            for table, positions in circuit.parts:
                own = table.counts(values, constants[positions], counted[positions])
                total = total.plus(own._replace(log_likelihood=0.0, entries=total.entries))
            for name, number, marginals, uses in self._observed(at, evidence, posteriors, read):
                if (codes := circuit.coded[number]) is not None:
                    _tally(codes, uses, drawn)
                for sensor in (sensor for sensor, regime in self._sensors.regimes.items() if regime == name):
                    readings = evidence.readings[sensor]
                    for unknown, (gain, loss, count) in self._sensors.counts(
                        sensor, readings[~np.isnan(readings)], marginals, values
                    ).items():
                        total.gains[self._unknowns[unknown]] += gain
                        total.losses[self._unknowns[unknown]] += loss
                        behind[unknown] += float(count)
            total = total._replace(log_likelihood=total.log_likelihood + log)
        return total._replace(entries=drawn), behind

    def design(self, values: Mapping[str, float]) -> csr_array:
        own = [at for name, at in self._unknowns.items() if name in self._sensors.names]
        alone = csr_array(
            (np.ones(len(own)), (np.arange(len(own)), np.array(own, np.int64))),
            (len(own), len(self._unknowns)),
        )
        tables = [table.design(values) for each in self._circuits.values() for table, _ in each.parts]
        return csr_array(vstack([alone, *tables]))

    def _smoothed(
        self, circuit: _Circuit, likelihoods: Sequence[Likelihoods]
    ) -> tuple[float, Floats, _Read, Floats]:
        """The log likelihood, [tick] posteriors and how to read them, and the uses of the counted entries."""
        interface, joint = circuit.interface, circuit.joint
        calls = len(self._sequences) + self._evidence.ticks * interface.products / _CALL
        if joint is not None and calls > joint.shape[1] / 2:
            dense = Dense(interface, joint)
            if sweep := dense.count(likelihoods, self._bounds):
                return sweep.log_evidence, sweep.posteriors, dense.read, sweep.counts
        logs, posteriors, counts = [], [], interface.no_counts()
        for sequence, span in zip(self._sequences, pairwise(self._bounds), strict=True):
            with self._model.naming_ticks(sequence):
                sweep = interface.smooth([each.part(*span) for each in likelihoods])
            logs.append(sweep.log_evidence)
            posteriors.append(sweep.posteriors)
            counts += sweep.counts
        return math.fsum(logs), np.concatenate(posteriors), interface.read, counts

    def _observed(
        self, at: int, evidence: Evidence, posteriors: Floats, read: _Read
    ) -> Iterator[tuple[str, int, Floats, Floats]]:
        """For each observed attribute: its input, [finding] its summed posterior, and a leaf's counts."""
        for name, made in self._observed_in[at].items():
            column, number = evidence.columns[name], self.readings[name].input
            logs = column.logs(np.arange(len(self.ground.states[name])))[:-1]
            sums = np.asarray(made @ read(posteriors, number))
            if (table := self.components[at].inputs[number].table) is None:
                yield name, number, sums, sums
                continue
            weights = np.exp(logs - np.nan_to_num(logs.max(axis=1, keepdims=True), neginf=0))
            shares = sums / (weights @ table.T).clip(_FAINTEST)
            yield name, number, shares @ table * weights, shares.T @ weights * table


def _tally(codes: Floats, counts: Floats, entries: Floats) -> None:
    own = codes >= CODE
    np.add.at(entries, (codes[own] - CODE).astype(np.int64), counts[own])


def _made(column: Column) -> csr_array:
    """[finding, tick] Whether it was made."""
    given = np.flatnonzero(column.codes != MISSING)
    shape = len(column.findings) if column.densities is None else len(given), len(column.codes)
    return csr_array((np.ones(len(given)), (column.codes[given], given)), shape)


def _joined(sequences: Sequence[Evidence]) -> Evidence:
    columns = {}
    for name in dict.fromkeys(name for each in sequences for name in each.columns):
        findings, numbers, codes = list[Finding](), dict[str, int](), []
        for each in sequences:
            own = each.columns.get(name) or Column(np.full(each.ticks, MISSING), [])
            for finding in own.findings:
                if numbers.setdefault(repr(finding), len(numbers)) == len(findings):
                    findings.append(finding)
            codes.append(np.array([*(numbers[repr(one)] for one in own.findings), MISSING])[own.codes])
        if findings:
            columns[name] = Column(np.concatenate(codes), findings)
    readings = {
        name: np.concatenate([each.readings.get(name, np.full(each.ticks, np.nan)) for each in sequences])
        for name in {name for each in sequences for name in each.readings}
    }
    shape = reduce(or_, (each.shape for each in sequences))
    return replace(Evidence(sum(each.ticks for each in sequences), columns), shape=shape, readings=readings)

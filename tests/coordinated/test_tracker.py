import tracemalloc

import pandas as pd
import pytest

import cprm
from cprm.inference.temporal import interface

LOUD = {"m1.noise": "loud"}


def test_rows_of_a_data_frame(workshop, noises):
    frame, tracker = pd.DataFrame(list(noises)).assign(Tick=[0.0, 1.0, 2.0, 3.0, 4.0]), workshop.tracker()
    rows = [row for _, row in frame.iterrows()]
    for row in rows:
        tracker.observe(row)
    expected = workshop.filter(noises).log_evidence
    assert [tracker.log_evidence, workshop.filter(rows).log_evidence] == pytest.approx([expected] * 2)


@pytest.mark.parametrize("ticks", [(0, 2), (3, 4), (1, 30)])
def test_ticks_that_are_left_out_pass_unobserved(workshop, ticks):
    rows, tracker = [{"TICK": tick, **LOUD} for tick in ticks], workshop.tracker(lag=2)
    for row in rows:
        with pytest.raises(cprm.Error, match=f"tick {row['TICK']} .*impossible"):
            tracker.observe({**row, "m1.working": 2})
        beliefs = tracker.observe(row)
    track = workshop.smooth(rows)
    assert (beliefs.tick, beliefs.log_evidence) == (ticks[-1], pytest.approx(track.log_evidence))
    assert tracker.smoothed()["m1.wear"] == pytest.approx(track[-3]["m1.wear"])
    with pytest.raises(cprm.Error, match="has passed"):
        tracker.observe(rows[-1])


def test_an_ignored_tick_is_not_read(workshop):
    assert workshop.tracker(ignore="tick").observe({"tick": "noon", **LOUD}).tick == 0


def test_a_row_may_be_used_again(workshop):
    tracker, row = workshop.tracker(lag=1), {"m1.noise": {"loud": 1, "quiet": 0.1}}
    beliefs = tracker.observe(row)
    row["m1.noise"]["loud"] = 0.01
    assert tracker.smoothed()["m1.wear"] == pytest.approx(beliefs["m1.wear"])


@pytest.mark.parametrize("lag", [0, 1, 3])
def test_a_fixed_lag_is_smoothing_of_the_rows_so_far(workshop, noises, lag):
    track, rows = workshop.smooth(noises, lag=lag), list(noises)
    for tick, beliefs in enumerate(track):
        for name, expected in workshop.smooth(rows[: tick + lag + 1])[tick].items():
            assert beliefs[name] == pytest.approx(expected)


def test_a_fixed_lag_keeps_only_its_numbers(workshop):
    workshop.smooth([LOUD] * 5, lag=1)
    tracemalloc.start()
    track = workshop.smooth([LOUD] * 200, lag=1)
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 1500 * len(track)


@pytest.mark.parametrize("kept", [1, 2000, 1 << 23])
def test_a_fixed_lag_across_stretches_and_in_logarithms(model_of, monkeypatch, kept):
    monkeypatch.setattr(interface, "_KEPT", kept)
    model = model_of(
        "attribute coin: fair, bent\n  0.5 0.5\n"
        "dynamic hand: left, right\n  initially: 0.5 0.5\n  when previous.hand == left: 0.7 0.3\n"
        "  otherwise: 0.4 0.6\n"
        "dynamic toss: heads, tails\n  when coin == fair: 1e-30 1\n  when hand == left: 1 1e-30\n"
        "  otherwise: 0.5 0.5\n"
        "continuous x\n  initially: normal(0, 1)\n  normal(0.9 * previous.x, 1)"
    )
    rows = [{"toss": ("heads", "tails")[at % 40 > 14], "x": None if at % 3 else at} for at in range(70)]
    track = model.smooth(rows, lag=4)
    assert track.log_evidence == pytest.approx(model.filter(rows).log_evidence)
    for tick in (0, 1, 13, 31, 64, 65, 69):
        for name, expected in model.smooth(rows[: tick + 5])[tick].items():
            assert track[tick][name] == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"particles": 100}, {"cluster_size": 4}])
def test_a_fixed_lag_of_an_approximate_method_is_the_trackers(workshop, noises, options):
    track, tracker = workshop.smooth(noises, lag=2, **options), workshop.tracker(lag=2, **options)
    for tick, row in enumerate(noises, -2):
        tracker.observe(row)
        assert tick < 0 or track[tick]["m1.wear"] == pytest.approx(tracker.smoothed()["m1.wear"])
    assert (track.exact, track.log_evidence) == (False, pytest.approx(tracker.log_evidence))


@pytest.mark.parametrize("tick", [0, 2, 7])
def test_a_fixed_lag_names_the_impossible_tick(workshop, tick):
    with pytest.raises(cprm.Error, match=f"tick {tick} .*impossible"):
        workshop.smooth([{"m1.working": 2} if at == tick else LOUD for at in range(8)], lag=2)

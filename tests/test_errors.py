import pickle

import numpy as np
import pytest

from cprm.errors import Error, Location, unknown_key, warn, whole
from cprm.formats.cprm import KnowledgeError
from cprm.prose import counted, some


@pytest.mark.parametrize("value", [True, 1.0, "2", 0, None])
def test_what_is_no_whole_number(value):
    with pytest.raises(Error, match="runs cannot be"):
        whole("runs", value)


def test_numpy_integers_are_whole():
    assert type(whole("runs", np.int64(0), least=0)) is int


def test_an_unknown_key_reads_as_an_error():
    error = unknown_key("place", "bsy", ["busy"])
    assert isinstance(error, KeyError) and str(error) == "unknown place 'bsy'. Did you mean 'busy'?"


def test_a_warning_names_its_place(caplog):
    warn("100% is left out.", Location("a.csv", 3))
    assert caplog.messages == ["cprm: a.csv, line 3: 100% is left out."]


def test_counts_and_lists():
    assert [counted(each, "row") for each in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert (some("abc", 3), some("abc", 2)) == ("a, b, c", "a, b and 1 more")


def test_any_kind_of_error_comes_back_from_a_worker():
    sent = KnowledgeError({"map": 1}, Location("a.cprm", 2))
    back = pickle.loads(pickle.dumps(sent))
    assert (type(back), str(back), back.args, back.statements) == (
        KnowledgeError,
        str(sent),
        sent.args,
        {"map": 1},
    )

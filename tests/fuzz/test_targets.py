import pytest
from fuzz.trials import Trials, targets


@pytest.mark.parametrize("name", targets())
def test_damaged_files_give_a_result_or_an_error(name, tmp_path):
    trials = Trials(name, tmp_path)
    assert {trials.run(number) for number in range(12)} <= {True, False}
    assert all((tmp_path / path).read_bytes() == sound for path, sound in trials.samples)

import pytest

from cprm.json_fields import Fields


@pytest.mark.parametrize("extra", ["uid", "idx", "_id", "service_id", "num_events", "speaker_id"])
def test_a_field_of_the_users_own_is_no_misspelling(extra):
    fields = Fields({"turns": [], extra: 1}, "a dialogue", "turns id service services events speaker")
    assert fields.get("turns", list) == []
    assert "id" not in fields

import pytest

import cprm


@pytest.mark.parametrize(
    ("text", "name", "mentions"),
    [
        ("Peru cut taxes. It then raised them.", "Peru", ["Peru", "It"]),
        ("Peru cut taxes. It then raised them.", "taxes", ["taxes", "them"]),
        ("After its slump, Chile recovered.", "Chile", ["its", "Chile"]),
        ("The minister met the unions, and she thanked them.", "minister", ["The minister", "she"]),
        (
            "Norvex Motors is growing. The carmaker has no debt.",
            "Norvex Motors",
            ["Norvex Motors", "The carmaker"],
        ),
        ("Norvex Motors is growing. Norvex has no debt.", "Norvex Motors", ["Norvex Motors", "Norvex"]),
        ("Ghana is growing. The country has no debt.", "Ghana", ["Ghana", "The country"]),
        ("France is growing, and French exports are rising.", "France", ["France", "French"]),
        ("The airline is growing while the retailer is shrinking.", "airline", ["The airline"]),
    ],
)
def test_mentions(text, name, mentions):
    (entity,) = (each for each in cprm.read(text).entities if each.name == name)
    assert [text[start:end] for start, end in entity.mentions] == mentions


def test_a_date_is_no_part_of_a_name():
    assert "Ada" in [each.name for each in cprm.read("On Monday Ada took a bus.").entities]


def test_a_name_may_start_with_a_word_of_time():
    for name in ("Time Warner", "Century Textiles", "Spring Airlines"):
        assert name in [each.name for each in cprm.read(f"Shares in {name} plunged.").entities]

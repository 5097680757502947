import json
import math

import numpy as np
import pytest

from cprm.formats.json_text import encode


@pytest.mark.parametrize("text", ["caf\xe9\u2028", "\udc80"])
def test_it_is_strict_json_in_ascii(text):
    content = {"text": text, 1: (np.float64(0.1), -math.inf, math.nan)}
    assert json.loads(encode(content).decode("ascii")) == {"text": text, "1": [0.1, None, None]}


def test_a_deep_tree_is_written():
    tree = []
    for _ in range(400):
        tree = [tree]
    assert encode(tree) == b"[" * 401 + b"]" * 401

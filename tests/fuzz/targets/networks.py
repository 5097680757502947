"""Networks and relational models."""

from fuzz.trials import target

import cprm


def saved(extension):
    def samples():
        cprm.save(cprm.load("stored/network.cprm"), f"network{extension}")
        return [f"network{extension}"]

    return samples


@target(saved(".bif"))
def bif(path):
    cprm.load(path).query().to_dict()

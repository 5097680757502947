from cprm.logic.graphs import groups, reached


def test_reached_lists_each_once_and_the_nearest_first():
    after = {"a": "cb", "b": "ad", "c": "", "d": "e", "e": ""}
    assert reached("aa", after.__getitem__) == [*"acbde"]


def test_groups_keep_the_order_of_first_mention():
    assert groups(["ab", "", "cd", "e", "fdb"]) == [[*"abcdf"], ["e"]]

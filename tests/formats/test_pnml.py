import pytest

import cprm

NODES = (
    '<place id="p"><initialMarking><text>3</text></initialMarking></place><place id="q"/><transition id="t"/>'
)


@pytest.fixture
def load(tmp_path):
    def read(body, kind="ptnet", **options):
        (tmp_path / "net.pnml").write_text(f'<pnml><net id="n" type="grammar/{kind}">\n{body}</net></pnml>')
        return cprm.load(tmp_path / "net.pnml", **options)

    return read


def arc(source, target, inside=""):
    return f'<arc id="{source}{target}" source="{source}" target="{target}">{inside}</arc>'


def test_reset_and_inhibitor_arcs_across_pages(load):
    reset, inhibitor = (f"<arctype><text>{kind}</text></arctype>" for kind in ("reset", "inhibitor"))
    second = f'<page id="b"><referencePlace id="r" ref="q"/>{arc("t", "r")}{arc("r", "t", inhibitor)}</page>'
    net = load(f'<page id="a">{NODES}{arc("p", "t", reset)}</page>{second}')
    assert net.state_space().markings() == [{"p": 3}, {"q": 1}]


def test_labels_name_nodes_unless_ids_are_asked_for(load):
    body = "".join(
        f'<place id="n{n}"><name><text>{label}</text></name></place>' for n, label in enumerate("aab")
    )
    assert [place.name for place in load(body).places] == ["a_n0", "a_n1", "b"]
    assert [place.name for place in load(body, names="id").places] == ["n0", "n1", "n2"]


def test_pipe_functions_definitions_and_capacities(load):
    def value(tag, content):
        return f"<{tag}><value>{content}</value></{tag}>"

    net = load(
        '<definition id="mu" expression="2"/>'
        f'<place id="P0">{value("initialMarking", "Default,1,Red,2")}</place>'
        f'<place id="P1">{value("capacity", 2)}</place>'
        f'<transition id="T0">{value("timed", "true")}{value("rate", "mu * #(P0) / cap(P1)")}</transition>'
        + arc("P0", "T0", value("inscription", "Red,1"))
        + arc("T0", "P1", value("inscription", "Default,1,Red,1"))
    )
    assert (net.state_space().states, net.reach("P1").mean_time) == (2, pytest.approx(1 / 3))


def test_pipe_rate_parameters_and_tags(load):
    body = (
        '<definition id="r0" name="mu" expression="2"/><place id="p"><tagged><value>false</value></tagged>'
        "<initialMarking><value>1</value></initialMarking></place>"
        '<transition id="t"><timed><value>true</value></timed><rate><value>2</value></rate>'
        f'<toolspecific tool="PIPE" version="2.5" rateDefinition="r0"/></transition>{arc("p", "t")}'
    )
    assert load(body).with_parameters(mu=4).reach("p == 0").mean_time == pytest.approx(1 / 4)
    assert not load(body).notes
    with pytest.raises(cprm.Error, match="tagged token in p"):
        load(body.replace("false", "true"))


def test_symmetric_terms(load):
    def term(tag, *parts):
        return f"<{tag}>{''.join(f'<subterm>{part}</subterm>' for part in parts)}</{tag}>"

    def label(tag, content):
        return f"<{tag}><structure>{content}</structure></{tag}>"

    sort, x = '<usersort declaration="s"/>', '<variable refvariable="x"/>'
    constants = "".join(f'<feconstant id="{name}" name="{name}"/>' for name in "abc")
    declarations = (
        '<declarations><namedsort id="s" name="S">'
        f"<cyclicenumeration>{constants}</cyclicenumeration></namedsort>"
        f'<variabledecl id="x" name="p">{sort}</variabledecl></declarations>'
    )
    body = (
        label("declaration", declarations)
        + f'<place id="p">{label("type", sort)}{label("hlinitialMarking", f"<all>{sort}</all>")}</place>'
        + '<transition id="t">'
        + label("condition", term("equality", term("successor", x), '<useroperator declaration="a"/>'))
        + "</transition>"
        + arc("p", "t", label("hlinscription", term("subtract", f"<all>{sort}</all>", x)))
    )
    assert load(body, "symmetricnet").state_space().markings("deadlock") == [{"p.c": 1}]
    with pytest.raises(cprm.Error, match="<cardinality> is not supported"):
        load(body.replace("successor", "cardinality"), "symmetricnet")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<transition id="u"><delay>3</delay></transition>', "<delay> on a transition is not supported"),
        (arc("p", "t", '<type value="transport"/>'), "type 'transport' is not supported"),
        (arc("p", "q"), "joins p to q"),
        (arc("p", "tt"), "unknown end of an arc 'tt'"),
        (arc("p", "t", "<inscription><text>x</text></inscription>"), "'x' is not a number"),
        ('<place id="p"/>', "two nodes"),
        ("<module/>", "<module> in a net"),
    ],
)
def test_refusals_name_the_cause_and_the_line(load, body, message):
    with pytest.raises(cprm.Error, match=message) as caught:
        load(f"{NODES}\n{body}")
    assert caught.value.line == 3


@pytest.mark.parametrize(
    "flag",
    [
        '><toolspecific tool="ProM" version="6.4" activity="$invisible$"/>',
        '><toolspecific tool="StochasticPetriNet"><property key="invisible">true</property></toolspecific>',
        ' invisible="true">',
    ],
)
def test_an_invisible_transition_is_silent_whatever_its_label(load, flag, tmp_path):
    label = "<name><text>check</text></name></transition>"
    nodes = f'<place id="r"/><transition id="t1"{flag}{label}<transition id="t2">{label}'
    net = load(NODES + nodes + arc("p", "t1") + arc("t1", "q") + arc("q", "t2") + arc("t2", "r"))
    assert [each.name for each in net.transitions if each.silent] == ["check_t1"]
    for name in ("saved.pnml", "saved.cprm"):
        cprm.save(net, tmp_path / name)
        assert cprm.load(tmp_path / name).transitions == net.transitions
    fit = net.learn([{"case": 1, "activity": "check", "timestamp": time} for time in (1, 2, 3)]).fit
    assert (fit["check_t1"].counted, fit["check_t2"].counted) == pytest.approx((3, 3))
    assert not any("Taken as silent" in note for note in fit.notes)

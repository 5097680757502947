"""Nets, their event logs and expressions, ontologies and services."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from fuzz.trials import target

import cprm
from cprm.logic import expressions

PIPE = """<pnml><net id="n" type="P/T net">
<definition id="r" name="mu" expression="2"/>
<place id="P0"><initialMarking><value>Default,1,Red,2</value></initialMarking></place>
<place id="P1"><capacity><value>2</value></capacity></place>
<transition id="T0"><timed><value>true</value></timed><rate><value>mu * #(P0) / cap(P1)</value></rate>
<infiniteServer><value>true</value></infiniteServer></transition>
<transition id="T1"><priority><value>2</value></priority><rate><value>1.5</value></rate></transition>
<arc id="a" source="P0" target="T0"><inscription><value>Red,1</value></inscription></arc>
<arc id="b" source="T0" target="P1"><inscription><value>Default,1</value></inscription></arc>
<arc id="c" source="P1" target="T1"><inscription><value>Default,2</value></inscription></arc>
<arc id="d" source="P0" target="T1"><type value="inhibitor"/></arc>
</net></pnml>"""
PROM = """<pnml><net id="n" type="pnmlcoremodel"><page id="g">
<place id="p"><name><text>in</text></name><initialMarking><text>2</text></initialMarking></place>
<place id="q"/><referencePlace id="r" ref="q"/>
<transition id="t" guard="true"><toolspecific tool="ProM" activity="$invisible$"/></transition>
<transition id="u"><toolspecific tool="StochasticPetriNet">
<property key="distributionType">UNIFORM</property><property key="distributionParameters">1;2</property>
<property key="priority">1</property><property key="weight">2.0</property></toolspecific></transition>
<arc id="a" source="p" target="t"/><arc id="b" source="t" target="r"/>
<arc id="c" source="q" target="u"><inscription><text>2</text></inscription></arc>
<arc id="d" source="p" target="u"><arctype><text>reset</text></arctype></arc>
</page></net></pnml>"""
SYMMETRIC = """<pnml><net id="n" type="symmetricnet"><declaration><structure><declarations>
<namedsort id="s" name="S"><cyclicenumeration>
<feconstant id="a" name="a"/><feconstant id="b" name="b"/>
</cyclicenumeration></namedsort>
<namedsort id="i" name="I"><finiteintrange start="1" end="2"/></namedsort>
<namedsort id="si" name="SI"><productsort>
<usersort declaration="s"/><usersort declaration="i"/>
</productsort></namedsort>
<variabledecl id="x" name="x"><usersort declaration="s"/></variabledecl>
<variabledecl id="y" name="y"><usersort declaration="i"/></variabledecl>
</declarations></structure></declaration>
<place id="p"><type><structure><usersort declaration="si"/></structure></type>
<hlinitialMarking><structure><all><usersort declaration="si"/></all></structure></hlinitialMarking></place>
<transition id="t"><condition><structure><inequality>
<subterm><successor><subterm><variable refvariable="x"/></subterm></successor></subterm>
<subterm><useroperator declaration="a"/></subterm>
</inequality></structure></condition></transition>
<arc id="e" source="p" target="t"><hlinscription><structure><numberof>
<subterm><numberconstant value="1"/></subterm>
<subterm><tuple>
<subterm><variable refvariable="x"/></subterm>
<subterm><variable refvariable="y"/></subterm>
</tuple></subterm></numberof></structure></hlinscription></arc>
<arc id="f" source="t" target="p"><hlinscription><structure><tuple>
<subterm><useroperator declaration="b"/></subterm>
<subterm><finiteintrangeconstant value="2"><finiteintrange start="1" end="2"/></finiteintrangeconstant>
</subterm></tuple></structure></hlinscription></arc>
</net></pnml>"""
PROJECT = """<project><gspn name="g"><nodes>
<template name="N" type="INTEGER" last-binding="2"/>
<constant name="mu" consttype="REAL" value="Fract[3, 2]"/>
<constant name="both" domain="C" value="&lt;All&gt;"/>
<color-class name="C" definition="circular c{1..N}"/>
<color-class name="K" definition="{a,b} is High + k{1..N} is Low"/>
<color-class name="CK" definition="C * K"/>
<color-var name="x" domain="C"/>
<color-var name="k" domain="K"/>
<place name="P" domain="C" marking="both"/>
<place name="Q" domain="CK"/>
<place name="R" marking="N / 2"/>
<transition name="T" type="EXP" delay="mu * Max[#R, 1]" nservers="2" guard="k in High &amp;&amp; x != c1"/>
<transition name="U" type="GEN" delay="Erlang[1.5, 2]"/>
<transition name="V" type="IMM" priority="2" weight="when #R > 1 : 2; ever 1;"/>
</nodes><edges>
<arc tail="P" head="T" kind="INPUT" mult="&lt;x&gt;"/>
<arc tail="T" head="Q" kind="OUTPUT" mult="&lt;x++, k&gt;"/>
<arc tail="Q" head="U" kind="INPUT" mult="1 [x == x] &lt;x, k&gt;"/>
<arc tail="U" head="P" kind="OUTPUT" mult="&lt;All - x&gt;"/>
<arc tail="R" head="V" kind="INPUT"/>
<arc tail="R" head="T" kind="INHIBITOR" mult="2"/>
</edges></gspn></project>"""
EXPRESSIONS = (
    "0.6 * working if broken + fetching >= 2 and not idle else max(1e-3, exp(-machines / 4))",
    '("working" % 2 == 0 or deadlock) - floor(log(abs(broken) + 1.5))',
)
LOGS = (
    "case,activity,timestamp,working\n1,fail,0.5,3\n1,fail,1.25,\n1,fix,2,3\n2,fail,3,3\n2,fix,4.5,\n",
    "Case ID;Activity;Complete Timestamp;lifecycle\nA;fail;13/03/2024 9:30 pm;complete\n"
    "A;fix;14 March 2024 10:00;start\nA;fix;2024-03-14T11:00:00;complete\nB;fail;15.03.2024 08:00;\n",
    "run,tick,working,idle\na,0,4,\na,1.5,3,0\nb,0,4,1\nb,2,,0\n",
)


def written(extension, *texts):
    def samples():
        for number, text in enumerate(texts):
            Path(f"sample{number}{extension}").write_text(text, encoding="utf-8")
            yield f"sample{number}{extension}"

    return samples


def as_rdf_xml():
    from rdflib import Graph

    for name in ("plant", "order"):
        Graph(store="SimpleMemory").parse(f"examples/ontologies/{name}.ttl").serialize(f"{name}.owl", "xml")
        yield f"{name}.owl"


def use(thing):
    thing.summary().to_dict()
    if not isinstance(thing, cprm.Net):
        return cprm.save(thing.to_model(), "saved.cprm") if hasattr(thing, "to_model") else None
    cprm.save(thing, "saved.cprm")
    try:
        assert cprm.load("saved.cprm").summary().transitions == len(thing.transitions)
    except cprm.Error as error:
        raise AssertionError(f"what was saved does not open: {error}") from None
    cprm.save(thing, "saved.pnml")
    with suppress(cprm.Error):
        clock = thing.step_clock()
        clock.draw(clock.declared(), np.random.default_rng(0))
    thing.state_space(max_states=2000).to_dict()
    if all(each.delay.law == "exponential" for each in thing.transitions if each.delay):
        thing.steady_state(max_states=2000).to_dict()
        thing.transient(1, max_states=200).to_dict(), thing.reach("deadlock", max_states=2000).to_dict()
    return thing.simulate(1e-300, runs=2, workers=1).to_dict()


@target(
    [f"examples/{name}.cprm" for name in ("repair_shop", "philosophers", "delivery")] + ["stored/net.cprm"]
)
def net(path):
    use(cprm.load(path))


@target(lambda: ["stored/net.pnml", *written(".pnml", PIPE, PROM, SYMMETRIC)()])
def pnml(path):
    use(cprm.load(path, timed=True))


@target(written(".pnpro", PROJECT))
def pnpro(path):
    use(cprm.load(path))


@target(["examples/ontologies/plant.ttl", "examples/ontologies/order.ttl"])
def turtle(path):
    use(cprm.load(path))


@target(as_rdf_xml)
def rdf_xml(path):
    use(cprm.load(path))


@target(written(".txt", *EXPRESSIONS))
def net_expression(path):
    text = path.read_text(encoding="utf-8", errors="replace")
    expressions.parse(expressions.write(expressions.parse(text)))
    shop = cprm.load("examples/repair_shop.cprm")
    steady = shop.steady_state()
    steady.mean(text), steady.probability(text), shop.reach(text).to_dict()
    with suppress(cprm.Error):
        steady.tokens(text)
    shop.simulate(5, runs=2, workers=1, observe=[text]).to_dict()


@target(written(".csv", *LOGS))
def net_log(path):
    options = {} if "2" in path.name else {"unit": "hours"}
    fit = cprm.load("examples/repair_shop.cprm").learn(cprm.load(path), iterations=2, **options).fit
    str(fit), fit.to_dict()

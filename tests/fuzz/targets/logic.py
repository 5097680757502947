"""Markov logic, GenProb and grammars."""

from contextlib import suppress
from pathlib import Path

from fuzz.trials import target

import cprm

PETS, THEORIES = "examples/constructions/pets", "examples/genprob"
DIALECTS = """
time = {0,...,3}
person = {Ann, "Bo b"}
person mother(person)
Ann = mother("Bo b")
*Knows(person, person)
Mood(person, time!)
On(time)
Rain
log(0.9/0.1) On(t) => On(t+1)
@2 [EXIST x Knows(x, y) ^ x != y <=> Mood(mother(y), 1)]
1.5 *On(t) ^ Mood(+p, t) ^ t < 2
2 Rain :- On(succ(t))
FORALL x Knows(x, x) v Rain v substr(x, concat(Ann, x)).
"""
PROJECT = """
GRAMMAR_EXTENSIONS = grm
GRAMMAR_PATHS ::==
  pets.grm
;
ONTOLOGY_PATHS = pets.ont
TOKEN_PATH ::== pets.tokens;
TABLE_PATH = pets.morph
MORPHOLOGY_PATH = pets.ecgmorph
MAPPING_PATH = pets.mappings
BEAM_SIZE = 3
EXAMPLE_SENTENCES ::==
  cats eat fish
;
"""


def written(**texts):
    """Each keyword is a file's name, with `_` for its dot."""
    for name, text in texts.items():
        Path(name.replace("_", ".")).write_text(text, encoding="utf-8")
    return [name.replace("_", ".") for name in texts]


def argument(path):
    """As the command would be given it."""
    return path.read_bytes().decode(errors="surrogateescape")


def again(thing, extension):
    """What is saved must open."""
    cprm.save(thing, f"again{extension}")
    try:
        return cprm.load(f"again{extension}")
    except cprm.Error as error:
        raise AssertionError(error) from error


@target(lambda: ["examples/seaside.mln", "stored/learned.mln", *written(dialects_mln=DIALECTS)])
def mln(path):
    theory = cprm.load(path)
    assert again(theory, ".mln").weights == theory.weights
    network = theory.ground(
        cprm.load("examples/seaside.db") if "Sea" in theory.signature.predicates else None
    )
    network.query(samples=32, workers=1).to_dict(), network.most_probable(workers=1).to_dict()


@target(lambda: ["examples/seaside.db", "examples/seaside_survey.db", *written(more_db=MORE)])
def db(path):
    theory, evidence = cprm.load("examples/seaside.mln"), cprm.load(path)
    assert again(evidence, ".db").to_dict() == evidence.to_dict()
    theory.query(evidence, samples=32, workers=1).to_dict()
    with suppress(cprm.Error):
        theory.learn([evidence], ["Sea"], iterations=3).to_dict()


MORE = 'hotel = {A, "B c"}\n!Sea(A) // no\nBeach("B c") 0.25\n/* soon */ Class(A, Budget).\n'


@target(
    lambda: written(a_txt="EXIST h Beach(h) ^ !(Sea(h) <=> h = Miramar)", b_txt="Neighbours(Miramar,h), Sea")
)
def mln_question(path):
    theory, evidence, text = (
        cprm.load("examples/seaside.mln"),
        cprm.load("examples/seaside.db"),
        argument(path),
    )
    for ask in (
        lambda: theory.probability(text, evidence=evidence, samples=32, workers=1),
        lambda: theory.query(evidence, text, samples=32, workers=1),
        lambda: theory.query({text: 0.5}, samples=32, workers=1),
    ):
        with suppress(cprm.Error):
            ask().to_dict()


@target([*(f"{THEORIES}/{name}.genprob" for name in ("radar", "mammals", "bug")), "stored/theory.genprob"])
def genprob(path):
    theory = cprm.load(path)
    assert [each[:4] for each in again(theory, ".genprob").conditionals] == [
        e[:4] for e in theory.conditionals
    ]
    theory.summary().to_dict(), theory.solve(2, limit=1000).to_dict()
    with suppress(cprm.Error):
        theory.query(limit=1000).to_dict()
    if "Word" in theory.arities:
        grammar = cprm.load(f"{THEORIES}/english.pcfg")
        grammar.parses("the bug needs a battery", theory=theory, limit=1000).to_dict()


@target(
    lambda: written(a_txt='Plane(?p) & NOT Detect(?p, f("x")) & NOT Same(?p, a)', b_txt="StrongBlip(?b), ?b")
)
def genprob_question(path):
    theory = cprm.load(f"{THEORIES}/radar.genprob")
    with suppress(cprm.Error):
        theory.query(argument(path), limit=1000).to_dict()
    theory.solve(given=argument(path), limit=1000).to_dict()


@target(
    lambda: [
        f"{THEORIES}/english.pcfg",
        *written(empty_cfg="%start S\nA -> S | \\\n 'she' A |\nS -> A A 'sleeps' | A"),
    ]
)
def pcfg(path):
    grammar = cprm.load(path)
    assert again(grammar, ".pcfg").summary() == grammar.summary()
    grammar.parses("she sleeps", 3, inside=True).to_dict(), grammar.parses("sleeps she gnu").to_dict()
    grammar.parses("she sleeps", chart=False, limit=1000).to_dict()


@target([f"{THEORIES}/sentences.trees"])
def treebank(path):
    trees = cprm.load(path)
    assert again(trees, ".trees") == trees
    again(cprm.Grammar.estimate(trees, rare=1, strip=True), ".pcfg").parses(trees[0].leaves()[:20]).to_dict()


def project():
    beside = {
        "prefs": PROJECT,
        "morph": 'Constructional\nPlural :: self.m.hunger, "high" :: Noun\nSingular :: , :: Noun\n',
        "ecgmorph": "cats cats Plural\nfish fish Singular fish Plural\n",
        "mappings": "@cat :: $cat\n",
    }
    for extension, text in beside.items():
        Path(f"{PETS}.{extension}").write_text(text, encoding="utf-8")
    return [f"{PETS}.{each}" for each in ("grm", "ont", "grm", "tokens", "grm", *beside)]


@target(project)
def construction_grammar(path):
    for extension in "grm", "prefs":  # The first is strict, and the second is not.
        with suppress(*[cprm.Error] * (extension == "grm")):
            grammar = cprm.load(f"{PETS}.{extension}")
            grammar.summary().to_dict()
            for text in "what do cats eat?", "fish cats eat gnus":
                str(analyses := grammar.analyse(text)), analyses.to_dict()


@target(
    lambda: written(
        a_txt="She saw the man with a beard.", b_txt="France didn't slowly fall into the 2nd hole!"
    )
)
def grammar_sentence(path):
    cprm.load(f"{THEORIES}/english.pcfg").parses(argument(path)[:300], 2).to_dict()
    cprm.construction_grammar().analyse(argument(path)).to_dict()

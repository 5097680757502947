"""Markov logic, GenProb and grammars."""

from pathlib import Path
from random import Random

import cprm
from benchmarks.growth.features import Ways, feature, uploaded

EXAMPLES = Path(__file__).parents[2] / "examples"
ENGLISH = EXAMPLES / "genprob" / "english.pcfg"


def written(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def streets(size, random):
    """Hotels, in streets of up to eight."""
    for at in range(size):
        yield f"Neighbours(H{at}, H{at if at % 8 == 0 else random.randrange(at - at % 8, at)})"


def sentence(random, phrases):
    nouns = [
        f"{random.choice(['the', 'a'])} {random.choice(['man', 'garden', 'beard'])}"
        for _ in range(phrases + 1)
    ]
    return "she saw " + " ".join(
        [nouns[0], *(f"{random.choice(['in', 'with'])} {each}" for each in nouns[1:])]
    )


@feature("Query a Markov logic theory", "constants", 10, 3000)
def query(size, folder):
    random, theory = Random(size), EXAMPLES / "seaside.mln"
    atoms = [*streets(size, random), *(f"Sea(H{at})" for at in range(size) if random.random() < 0.2)]
    path, asked = written(folder / "hotels.db", atoms), ["Sea", "Beach"]
    return Ways(
        lambda: cprm.load(theory).query(cprm.load(path), asked).to_dict(),
        ["query", theory, "-e", path, "-q", ",".join(asked)],
        uploaded(theory, evidence=dict.fromkeys(atoms, True), predicates=asked),
    )


@feature("Learn Markov logic weights", "constants", 10, 5000)
def learn_weights(size, folder):
    random, theory = Random(size), EXAMPLES / "seaside.mln"
    atoms = list(streets(size, random))
    for at in range(size):
        sea = random.random() < 0.4
        atoms += [f"Sea(H{at})"] * sea + [f"Beach(H{at})"] * (sea and random.random() < 0.8)
        atoms.append(f"Class(H{at}, {random.choice(['Budget', 'Middle', 'Luxury'])})")
    path = written(folder / "hotels.db", atoms)
    return Ways(
        lambda: cprm.load(theory).learn([cprm.load(path)], ["Sea", "Beach"]).to_dict(),
        ["learn", "weights", theory, path, "-ne", "Sea,Beach"],
    )


def contagion(size, folder):
    """People in households of six, who can infect one another in a ring."""
    random = Random(size)
    rules = ["True() -> (0.05) Ill(?x)", "Ill(?x) & Meets(?x, ?y) -> (0.3) Ill(?y)"]
    facts = [f"Meets(p{at}, p{at - at % 6 + (at + 1) % 6})" for at in range(size)]
    facts += (f"{random.choice(['', 'NOT '])}Ill(p{at})" for at in range(size) if random.random() < 0.3)
    return written(folder / "contagion.genprob", rules + facts)


@feature("Solve a GenProb theory", "objects", 12, 180)
def solve(size, folder):
    path = contagion(size, folder)
    return Ways(lambda: cprm.load(path).solve().to_dict(), ["solve", path], uploaded(path))


@feature("Find GenProb marginals", "objects", 12, 60)
def marginals(size, folder):
    path = contagion(size, folder)
    return Ways(lambda: cprm.load(path).query().to_dict(), ["solve", path, "--marginals"])


@feature("Parse a sentence by a PCFG", "words", 7, 49, needs=1000)
def parse(size, folder):
    text = sentence(Random(size), (size - 4) // 3)
    return Ways(
        lambda: cprm.load(ENGLISH).parses(text).to_dict(),
        ["parse", ENGLISH, text],
        uploaded(ENGLISH, sentence=text),
    )


@feature("Parse with a theory", "sentences", 2, 30)
def parse_jointly(size, folder):
    random, knowledge = Random(size), EXAMPLES / "genprob" / "bug.genprob"
    texts = [sentence(random, 1 + at % 3) for at in range(size)]

    def python():
        grammar, theory = cprm.load(ENGLISH), cprm.load(knowledge)
        return [grammar.parses(each, theory=theory).to_dict() for each in texts]

    return Ways(python, ["parse", ENGLISH, written(folder / "sentences.txt", texts), "--theory", knowledge])


@feature("Learn a PCFG", "trees", 10, 1000)
def learn_grammar(size, folder):
    random = Random(size)

    def phrase(depth):
        if depth == 0 or random.random() < 0.3:
            return f"(T{random.randrange(40)} w{int(random.paretovariate(0.3))})"
        return f"(P{random.randrange(20)} {' '.join(phrase(depth - 1) for _ in range(random.randint(1, 3)))})"

    path = written(folder / "bank.trees", (f"(S {phrase(4)} {phrase(4)})" for _ in range(size)))
    return Ways(
        lambda: cprm.save(cprm.Grammar.estimate(cprm.load(path)), folder / "learned.pcfg"),
        ["learn", "grammar", path, "-o", folder / "learned.pcfg"],
    )


@feature("Load and use a construction grammar", "constructions", 10, 300)
def constructions(size, folder):
    """The pets' grammar, with more verbs, each with a schema and a noun."""
    random, pets = Random(size), EXAMPLES / "constructions"
    grammar, types, tokens = (
        [(pets / f"pets.{end}").read_text(encoding="utf-8")] for end in ("grm", "ont", "tokens")
    )
    for at in range(size):
        grammar += [
            f"schema Feeding{at} subcase of Feeding{random.randrange(at) if at else ''} roles manner{at}",
            f'construction Eat{at} subcase of Eat form constraints self.f.orth <-- "eat{at}"',
            f"  meaning: Feeding{at}",
        ]
        types.append(f"(type cat{at} sub cat{random.randrange(at) if at else ''})")
        tokens.append(f"cats{at} :: Noun :: self.m.category <-- @cat{at}")
    written(folder / "pets.ont", types), written(folder / "pets.tokens", tokens)
    path, text = written(folder / "pets.grm", grammar), f"what do cats{size - 1} eat{size - 1}"
    return Ways(lambda: cprm.load(path).analyse(text)[0].to_dict(), ["parse", path, text])

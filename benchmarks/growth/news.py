"""The reader of news, and questions about what it has read."""

import csv
from random import Random

import cprm
from benchmarks.growth.features import Ways, feature
from cprm.api.happenings import learn_happened
from cprm.api.outlook import learn_outlook

NEWS = {
    "better": ("has recovered", "raced ahead", "won a contract", "avoided bankruptcy", "raised its forecast"),
    "same": ("named a new chairman", "will meet investors in May", "is based in Ohio"),
    "worse": ("is stumbling", "is drowning in debt", "hit a wall", "lost $5m, against $3m a year ago"),
}


def name(random):
    return "".join(random.choice("bdgklmnprstv") + random.choice("aeiou") for _ in range(3)).title() + "x"


def items(size, firms):
    """Each is a sentence, its firm and its outlook."""
    random = Random(size)
    names = [name(random) for _ in range(firms)]
    for _ in range(size):
        firm, outlook = random.choice(names), random.choice(list(NEWS))
        yield f"{firm} {random.choice(NEWS[outlook])}.", firm, outlook


def article(size, firms, folder):
    text = " ".join(sentence for sentence, *_ in items(size, firms))
    (folder / "news.txt").write_text(text, encoding="utf-8")
    return text, folder / "news.txt"


def table(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def reading(text, path):
    return Ways(
        lambda: cprm.read(text).to_dict(), ["read", path, "--json"], lambda post: post("/api/read", text=text)
    )


@feature("Read news of many firms", "sentences", 5, 50)
def many_firms(size, folder):
    return reading(*article(size, size, folder))


@feature("Read the long story of one firm", "sentences", 5, 50)
def one_firm(size, folder):
    return reading(*article(size, 1, folder))


@feature("Ask about a text", "sentences", 5, 40)
def ask(size, folder):
    text, path = article(size, size, folder)
    question = f"Is {text.split()[0]} in difficulty?"
    return Ways(
        lambda: cprm.read(text).ask(question).to_dict(),
        ["ask", path, question],
        lambda post: post("/api/ask", text=text, question=question),
    )


@feature("Ask a question for each sentence", "questions", 2, 15)
def ask_many(size, folder):
    text, path = article(size, size, folder)
    questions = [f"Did {firm} win a contract?" for _, firm, _ in items(size, size)]
    return Ways(lambda: list(map(cprm.read(text).ask, questions)), ["ask", path, *questions])


@feature("Read with your own knowledge", "schemas", 2, 20)
def knowledge(size, folder):
    random, path = Random(size), folder / "own.cprm"
    text, news = article(5, 2, folder)
    blocks = "".join(
        f"schema Own{at} extends Worsen\n  verbs {name(random).lower()}\n  result theme.risk: high 5\n"
        for at in range(size)
    )

    def python():
        path.write_text(f"{blocks}# {random.random()}\n", encoding="utf-8")  # A changed file is loaded again.
        return cprm.read(text, path).to_dict()

    return Ways(python, ["read", news, "--knowledge", path])


@feature("Refit the outlook", "labels", 10, 40)
def outlook(size, folder):
    labels = table(folder / "labels.csv", ("text", "about", "outlook"), items(size, size))
    output = folder / "own.arrays"
    return Ways(lambda: learn_outlook(labels, output), ["learn", "outlook", labels, "-o", output])


@feature("Refit whether events happened", "labels", 10, 100)
def happened(size, folder):
    random = Random(size)
    ways = {"managed to": "yes", "failed to": "no", "hoped to": "unknown"}
    chosen = random.choices(list(ways), k=size)
    rows = [(f"{name(random)} {way} sell the plant.", "sell", ways[way]) for way in chosen]
    labels, output = table(folder / "labels.csv", ("text", "word", "happened"), rows), folder / "own.cprm"
    return Ways(lambda: learn_happened(labels, output), ["learn", "happened", labels, "-o", output])

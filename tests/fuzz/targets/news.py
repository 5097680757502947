"""The reader of news: texts, statements, knowledge files and labels."""

import json
from functools import cache
from pathlib import Path

from fuzz.trials import target

import cprm
from cprm.api.happenings import learn_happened
from cprm.api.outlook import lessons
from cprm.formats import outlooks
from cprm.formats.files import read_text
from cprm.show.reading import account

PASTED = """# Norvex Files For Chapter 11
LONDON (Wire) - **Norvex Corp.** (NYSE: NVX) isn&#39;t re-
covering, [it said](https://example.org).[1] Its loss was $5m, against $3.2m in Q2 2020.

- Lawsuit against Dalby dismissed
- Dalby profit up 38%: Report

| Firm | Profit |
|---|---|
> "We may have to cut jobs if sales fall," the firm's chief said, but she kept her promise.
"""
STATEMENTS = (
    "Didn't Portugal start the reform before Ireland collapsed?",
    "Is it true that the government is no longer in difficulty, or that growth will be high?",
)
KNOWLEDGE = """cprm 1
kind Permit extends Abstraction
  decisive
  nouns veto on, permit
  belongs to Country, Firm
  bears on Country: 0.5
  named Norvex, NVX
aspect Dithering
  governs dither over
  trust 0.8, if denied 0.1
  when done: ready 0.5, unstarted 0.5
schema Wobble extends Motion
  verbs stumble, veer* off, sense:damage.v.01
  role rival: to
  parameter sway = 1
  bind sway: theme.growth == low
  activates Fall: 0.35 * degree
map DoubtIsWobbling of Wobble
  tells "{who} [was|is] unsure"
  during theme.difficulty if pace >= 0: yes 5
  result rival.outlook: better 2
modifier degree = 1.3: wildly
background Peru
  policy: protection 20
tone bad
  words wobble
realm goo
  nouns class:noun.food, slime
source MixingIsStirring extends TheAbstractIsPhysical
  objects goo
  verbs stir
deed X stumble, X trip over Y
  after X be down
idiom X stir pot
  means X meddle
change stir: still -> mixed
stages stumble, fall | recover
opposites up/down
standing past
  telic done: begun, done 0.9
claim difficulty = yes if going: X wobble
words parting: bin
"""


def written(**texts):
    def samples():
        for name, text in texts.items():
            Path(name.replace("_", ".")).write_text(text, encoding="utf-8")
        return [name.replace("_", ".") for name in texts]

    return samples


def use(reading):
    json.dumps(reading.to_dict(), allow_nan=False)
    account(reading, why=True)
    reading.ask("Peru stumbled, and Norvex is in difficulty.").to_dict()


@cache
def story():
    return cprm.read(read_text("examples/story.txt"))


@target(lambda: [*written(pasted_txt=PASTED)(), "examples/story.txt"])
def news_text(path):
    reading = cprm.read(text := read_text(path))
    use(reading)
    reading.about(text[:12])
    assert all(0 <= each.span[0] <= each.span[1] <= len(text) for each in reading.events)


@target(written(one_txt=STATEMENTS[0], two_txt=STATEMENTS[1]))
def statement(path):
    story().ask(read_text(path)).to_dict()


@target(lambda: [*written(own_cprm=KNOWLEDGE)(), "examples/software.cprm"])
def reader_knowledge(path):
    text = "Peru stumbled wildly to Chile, and stirred hope. The rewrite is smouldering. It dithered over it."
    use(cprm.read(text, path))


@target(["examples/outlooks.csv"])
def outlook_labels(path):
    list(lessons(list(outlooks.read(path))[:5]))


@target(["examples/happened.csv"])
def happened_labels(path):
    learn_happened(path, "fitted.cprm", alone=True)

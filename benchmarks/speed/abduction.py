"""GenProb."""

import math
import re
from importlib.util import find_spec

import cprm
from benchmarks.measuring import DATA, records, timed
from benchmarks.rows import at_least, duration, faster, figure

FOLDER = DATA / "narrative" / "triangle_copa"
TIE = 1e-6


def expressions(text):
    stack = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text)):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token
            stack[-1].append(item)
    return stack[0]


def conjuncts(expression):
    return expression[1:] if expression[0] == "and" else [expression]


def variables(literals):
    return list(dict.fromkeys(each for literal in literals for each in literal[1:] if each[0].islower()))


def spelled(literals):
    """A predicate is named after its number of arguments too, since the axioms vary it."""
    return " & ".join(
        f"{name}{len(terms)}({', '.join('?' * each[0].islower() + each for each in terms)})"
        for name, *terms in literals
    )


def posited(literals):
    return "".join(f", ?{each}" for each in variables(literals))


def translated(axioms):
    """An etcetera literal has a prior of posited objects. With the other causes it makes the effect sure."""
    lines = []
    for number, (_, before, effect) in enumerate(expressions(axioms)):
        causes = [each for each in conjuncts(before) if not each[0].startswith("etc")]
        (chance,) = (each[1] for each in conjuncts(before) if each[0].startswith("etc"))
        rest = [[f"etc{number}_", *variables([*causes, effect])]]
        lines.append(f"True() -> ({chance}) {spelled(rest)}{posited(rest)}")
        lines.append(f"{spelled(causes + rest)} -> (1) {spelled([effect])}")
    return "\n".join(lines)


def ours(axioms, questions):
    theory, scores, proved = cprm.Theory.parse(translated(axioms)), [], 0
    for question in questions:
        for answer in "a_lf", "b_lf":
            facts = [each for part in ("lf", answer) for each in conjuncts(expressions(question[part])[0])]
            models = theory.solve(given=spelled(facts) + posited(facts), limit=10_000)
            scores.append(models[0].log_probability if models else -math.inf)
            proved += models.exact
    return scores, proved


def peers(axioms, questions):
    import etcabductionpy as etc

    knowledge, scores = etc.KnowledgeBase.from_src(axioms)[0], []
    for question in questions:
        for answer in "a_lf", "b_lf":
            facts = [
                each for part in ("lf", answer) for each in etc.KnowledgeBase.from_src(question[part])[1]
            ]
            found = etc.nbest(facts, knowledge, 2, 1)
            scores.append(etc.joint_log_probability(found[0]) if found else -math.inf)
    return scores


def right(scores, questions):
    return sum(
        0.5 if abs(a - b) < TIE else (a > b) == (question["label"] == "a") and a != b
        for a, b, question in zip(scores[::2], scores[1::2], questions, strict=True)
    )


def triangle_copa():
    """Triangle-COPA has 100 two-way questions about short stories, and EtcAbductionPy (Andrew S. Gordon) has
    axioms written for them, so the score tests an engine and not knowledge. Each axiom is translated: its
    etcetera literal gets a prior of posited objects, and with the other antecedents causes the consequent.
    Each side picks the answer that, with the story, has the more probable best explanation, and a tie counts
    half.

    Times run from the text of the axioms to the last answer. cprm searches to any depth with `limit=10000`,
    and its search was tuned on these questions. The peer, version 0.5.0, searches to depth 2; it is left out
    if `etcabductionpy` cannot be imported."""
    axioms, questions = (FOLDER / "tricopa-kb.lisp").read_text(), records(FOLDER / "questions.jsonl")
    ours(axioms, questions[:3])
    seconds, (scores, proved) = timed(lambda: ours(axioms, questions))
    if find_spec("etcabductionpy"):
        longer, theirs = timed(lambda: peers(axioms, questions))
        yield faster("Answering Triangle-COPA", seconds, "EtcAbductionPy", longer, 5)
        gaps = [one - other for one, other in zip(scores, theirs, strict=True)]
        better, worse = sum(each > TIE for each in gaps), sum(each < -TIE for each in gaps)
        yield figure("Explanations more probable than the peer's; less probable", f"{better}; {worse}")
        yield at_least(
            f"Right, where the peer has {right(theirs, questions)}", right(scores, questions), 85, "{}"
        )
    else:
        yield figure("Answering Triangle-COPA", duration(seconds))
        yield at_least("Right", right(scores, questions), 85, "{}")
    yield figure("Explanations proved best", f"{proved} of {len(scores)}")


PARTS = (triangle_copa,)

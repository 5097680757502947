"""An answer with its reasons."""

from cprm.reading.questions.answer import Answer
from cprm.show.text import percent, printable


def account(answer: Answer) -> str:
    share = percent(answer.probability).strip() + ("" if answer.exact else ", approximate")
    head = f"{answer.verdict} ({share})  {answer.statement}"
    lines = [head, *(f"  {line}" for line in answer.why().splitlines())]
    return "\n".join(map(printable, lines))

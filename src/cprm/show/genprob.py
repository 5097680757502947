"""Models as explanations, and probabilities as a table."""

import math

from cprm.genprob.results import Model, Models, Probabilities, Reason
from cprm.prose import some
from cprm.show.text import aligned, power

UNPROVED = "UNPROVED: the search stopped at its limit"


def show(models: Models) -> str:
    blocks = []
    for number, model in enumerate(models, 1):
        title = (
            f"Model {number}" if len(models) > 1 else "Best model" if model.optimal else "Best model so far"
        )
        proof = "proved" if model.optimal else UNPROVED
        blocks.append(
            "\n".join([f"{title}: probability {power(model.log_probability)} ({proof})", *explanation(model)])
        )
    if not models.exact and all(model.optimal for model in models):
        blocks.append("The search stopped at its limit, so there may be more models.")
    return "\n\n".join(blocks)


def explanation(model: Model, stated: bool = True) -> list[str]:
    """Causes come before their effects."""
    lines = [f"posited  {', '.join(model.objects)}"] if model.objects else []
    lines += [f"{step.kind:<8} {_step(step)}" for step in model.steps if stated or step.kind != "stated"]
    if model.endless:
        lines.append(
            "and so on for ever" + (", at no further cost" if model.optimal else ", at a cost not known")
        )
    return [f"  {line}" for line in lines]


def table(probabilities: Probabilities) -> str:
    if probabilities.exact:
        lines = [*aligned(probabilities.items())]
    else:
        rows = (
            (each, value, "from {:.6g} to {:.6g}".format(*probabilities.bounds[each]))
            for each, value in probabilities.items()
        )
        lines = [*aligned(rows), "The sum was cut short: the true values lie within these bounds."]
    if probabilities.assumed:
        lines.append(
            f"Atoms of {some(probabilities.assumed)} were assumed, and each assumption counts in full. "
            "For ordinary probabilities, give them priors or declare them closed."
        )
    return "\n".join(lines)


def _step(step: Reason) -> str:
    causes, effects = " & ".join(step.causes), " & ".join(step.effects) or "no effect"
    line = f"  [line {step.line}]" if step.line else ""
    if step.probability is not None:
        return f"{causes or 'True()'} -> ({power(math.log(step.probability))}) {effects}{line}"
    return f"{causes} => {effects}{line}" if causes else effects + line

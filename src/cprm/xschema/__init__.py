"""X-schemas: stochastic Petri nets with typed tokens, parameters and subnets.

A `Net` is a description. It is flattened (`flat`), lowered to arrays (`program`) and run by one firing rule
(`firing`), which the token game, the step clock, the state space, the simulator, log replay and particles
share. `flat.enabling` states it as an expression, and a property test holds the two together.
"""

from cprm.xschema.builder import NetBuilder
from cprm.xschema.net import Net

__all__ = ["Net", "NetBuilder"]

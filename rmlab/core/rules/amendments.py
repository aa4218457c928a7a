"""Let one rule replace or add to what another gives, while it is on.

The first rule marks a method as `amendable`. The second marks a method of its own as one that `amends` it, and is handed
the `usual` answer:

    @amends(Defense.evasion)
    def _best_skill(self, usual: Values, scenario: Scenario) -> Values: ...

Where several rules amend one method, each is handed the answer of the one before it in the book.
"""

from collections.abc import Callable
from functools import cache, wraps
from inspect import isfunction
from typing import Any, Concatenate, ParamSpec, TypeVar

from rmlab.core.rules.rule import Rule
from rmlab.core.rules.scenario import Scenario

R = TypeVar("R", bound=Rule)
P = ParamSpec("P")
T = TypeVar("T")

Amendable = Callable[Concatenate[R, Scenario, P], T]
Amendment = Callable[Concatenate[R, T, Scenario, P], T]


def amendable(method: Amendable[R, P, T]) -> Amendable[R, P, T]:
    """Pass a method's answer through each rule in force that amends it. Its first argument is the scenario."""

    @wraps(method)
    def amended(rule: R, scenario: Scenario, /, *args: P.args, **kwargs: P.kwargs) -> T:
        answer = method(rule, scenario, *args, **kwargs)
        for other in scenario.rules.in_force:
            if amendment := _amendments_of(type(other)).get(amended):
                answer = amendment(other, answer, scenario, *args, **kwargs)
        return answer

    vars(amended)["is_amendable"] = True
    return amended


def amends(method: Amendable[Any, P, T]) -> Callable[[Amendment[R, T, P]], Amendment[R, T, P]]:
    """Mark a method that takes the answer of another rule's `amendable` one, and its arguments, and gives a new answer."""
    if "is_amendable" not in vars(method):
        raise TypeError(f"{method.__qualname__} must be marked @amendable before a rule can amend it")

    def mark(amendment: Amendment[R, T, P]) -> Amendment[R, T, P]:
        vars(amendment)["amends"] = method
        return amendment

    return mark


@cache
def _amendments_of(rule: type[Rule]) -> dict[object, Callable[..., Any]]:
    """Index a rule's amendments by the method that each amends. Every call of an amendable method looks here."""
    # A rule that shares its heading is an instance of a subclass, which only adds the settings of the others.
    methods = [each for kind in rule.__mro__ for each in vars(kind).values() if isfunction(each)]
    return {vars(each)["amends"]: each for each in methods if "amends" in vars(each)}

"""`help()` on a public name is enough to use it: it explains each argument and the answer, and has an example."""

import inspect
import re

import pytest

import rmlab as rm
from rmlab.core.engine.exact.odds import RESULTS
from rmlab.core.rules.book import COLUMNS
from rmlab.fighters.fields import FIELDS


def public_calls():
    calls = {}
    for module in (rm, rm.rmss, rm.ars_certo, rm.aernth):
        calls |= {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}
    methods = inspect.getmembers(rm.Fighter, inspect.isroutine)
    calls |= {f"Fighter.{name}": method for name, method in methods if name[0] != "_"}
    # The other methods of a rule set serve the package itself, and are in no page of the manual.
    calls |= {f"Rules.{name}": getattr(rm.Rules, name) for name in ("load", "tune", "diff", "save", "with_step")}
    return {name: call for name, call in calls.items() if callable(call)}


CALLS = public_calls()


def sections(call):
    """The text under each of a docstring's headings."""
    _, *parts = re.split(r"^([A-Z][\w ]+)\n-{3,}\n", inspect.getdoc(call) or "", flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def explained(section):
    """The names in a section that have some indented words under them."""
    entries = re.findall(r"^(\S.*)\n +\S", section, flags=re.MULTILINE)
    return {name.strip(" *") for entry in entries for name in entry.partition(":")[0].split(",")}


def parameters(call):
    if call is rm.Rules:  # A user makes one with `load`.
        return set()
    return set(inspect.signature(call).parameters) - {"self"}


@pytest.mark.parametrize("name", CALLS)
def test_help_explains_each_argument_and_the_answer_and_has_an_example(name):
    call = CALLS[name]
    found = sections(call)
    assert parameters(call) - explained(found.get("Parameters", "")) == set()
    assert inspect.isclass(call) or found.get("Returns", "").strip()
    assert ">>> " in found.get("Examples", "")


def test_help_on_odds_names_every_column():
    assert [name for name in (*COLUMNS, *RESULTS) if f"- `{name}`: " not in rm.odds.__doc__] == []


def test_help_on_a_fighter_says_what_each_field_means():
    words = " ".join(inspect.getdoc(rm.Fighter).split())
    assert [name for name, field in FIELDS.items() if field.description not in words] == []

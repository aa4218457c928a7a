"""A page's states, against the notebook's panel with its controls moved one at a time."""

import json
import tomllib
from html import unescape
from itertools import product

import pytest

import rmlab as rm
from rmlab.pages.publish import states
from rmlab.pages.publish.packing import unpacked
from rmlab.pages.publish.states import Budget, precompute, size_in_page, warnings_about
from tests.helpers import table_text
from tests.publishing import states_in, to_six_digits

ONLY_MINE = {"rules": False, "measure": False}
CRIT_BONUS = rm.Rules.load().tune(
    {"house.keen": {"when": "at < 9", "total_ob": "total_ob + edge", "numbers": {"edge": 10}}}
)
PANELS = {
    "a trait that only some rule sets have": lambda: rm.panel(
        ob=120, at=[1, 20], controls={"target_fate": (0, 1), "measure": ["p_kill", "mean_stun"]}, rules="fate-points"
    ),
    "columns, a setting and rule sets": lambda: rm.panel(
        weapon="mace",
        ob=60,
        axis=(0, 5),
        controls={"ob": [0, 60], "armor_wear": [0, 0.5], "armor.base": [5, 20], "measure": ["mean_hits", "p_out"]},
        rules=rm.Rules.load("ars-certo").tune({"armor.base": 5}),
    ),
    "totals that are sums": lambda: rm.panel(
        weapon=["rapier", "club"],
        ranks=5,
        controls={"ranks": [1, 5, 25], "ob": [0, 12.5], "qu": [0, 5], "shield": [None, "normal"], "rules": False}
        | {"measure": ["total_ob", "p_fumble", "mean_hits"]},
    ),
    "some weapons that cannot be thrown": lambda: rm.panel(
        x="distance",
        weapon="dagger",
        controls={
            "weapon": ["dagger", "flail", "hand crossbow"],
            "at": [1, 20],
            "measure": ["mean_hits", "range_modifier"],
        },
    ),
    "out of range, and impossible": lambda: rm.panel(
        weapon="sling",
        distance=50,
        controls={
            "distance": [50, 500],
            "parry": [None, "half"],
            "creature": ["normal", "large"],
            "measure": ["mean_hits", "p_out"],
            "rules": False,
        },
    ),
    "a gain that zigzags": lambda: rm.panel(
        "gain", at=[1, 20], controls={"db": [0, 400], "weapon": ["mace", "claw"], **ONLY_MINE}
    ),
    "a setting along x": lambda: rm.panel(
        "heatmap",
        x="armor.base",
        at=[1, 9],
        controls={"magic_armor": None, "ob": [0, 90], **ONLY_MINE},
        rules="ars-certo",
    ),
    "a house rule": lambda: rm.panel(
        x="ob", at=[1, 13], controls={"house.keen.edge": [0, 10], "db": [0, 30], "measure": False}, rules=CRIT_BONUS
    ),
    "the calculator": lambda: rm.panel("calculator", controls={"weapon": ["mace", "bite", "strikes"], "ob": [0, 95]}),
    "hits": lambda: rm.panel("hits", controls={"ob": [0, 90], "db": [0, 90], "at": [1, 20]}),
    "a tail that is out of range": lambda: rm.panel(
        "tail", weapon="sling", ob=80, controls={"distance": [20, 500], "at": [1, 9], "rules": False}, rules="ars-certo"
    ),
    "criticals": lambda: rm.panel("criticals", controls={"ob": [0, 190], "weapon": ["broadsword", "fire bolt"]}),
    "defenses": lambda: rm.panel(
        "defenses",
        qu=5,
        controls={"qu": [-3, 5], "dodge_ranks": [0, 12], "shield": [None, "normal"], "parry_points": [0, 40]},
    ),
    "the change from the baseline, unasked": lambda: rm.panel("calculator", controls={"ob": [0, 95]}, rules=CRIT_BONUS),
    "a chart that is asked one state at a time": lambda: rm.panel("totals", controls={"at": [13, 20]}),
}


def moved(controls, offered, block, positions):
    """Move the notebook's controls as a reader would, the rule set first."""
    for control, position in sorted(
        zip(block["controls"], positions, strict=True), key=lambda each: len(each[0]["owners"])
    ):
        controls[control["name"]].value = offered[control["name"]][control["options"][position]]


@pytest.mark.slow
@pytest.mark.parametrize("name", PANELS)
def test_a_page_agrees_with_its_notebook_in_every_state(name):
    panel = PANELS[name]()
    block = precompute(panel, 10**6)
    assert (block["frozen"], block["shortened"]) == ([], [])
    offered = {name: {each.say(value): value for value in each.positions} for name, each in panel.controls.items()}
    controls = dict(panel.controls)  # The notebook hides Read as under the baseline's own rules, and a page does not.
    every = product(*(range(len(control["options"])) for control in block["controls"]))
    for positions, state in zip(every, states_in(block), strict=True):
        moved(controls, offered, block, positions)
        if "error" in state:
            assert state["error"] in unescape(panel.message.value)
            continue
        shown = json.loads(panel.canvas.state)
        assert not panel.message.value
        assert [state[part] for part in ("title", "subtitle", "note", "findings", "signals")] == [
            shown[part] for part in ("title", "subtitle", "note", "findings", "signals")
        ]
        assert state["spec"] == panel.canvas.spec
        assert state["rows"] == [{name: to_six_digits(value) for name, value in row.items()} for row in shown["rows"]]
        assert state["greyed"]["names"] == [name for name, control in panel.controls.items() if control.disabled]


def test_the_comparison_meets_errors_and_findings_too():
    found = [
        state
        for name in ("out of range, and impossible", "a gain that zigzags")
        for state in states_in(precompute(PANELS[name](), 10**6))
    ]
    assert any("error" in state for state in found)
    assert {"The target", "The zigzag"} <= {finding[:10] for state in found for finding in state.get("findings", ())}


@pytest.mark.slow
def test_a_page_has_a_slider_for_a_fighters_own_trait():
    form = rm.panel("fighter", controls={"traits.dazed": (0, 20, 10), "rules": False}, rules="stun-as-a-penalty")
    form.controls["traits.dazed"].value = 0
    block = precompute(form, 10**6)
    assert [each["label"] for each in block["controls"]] == ["Trait: dazed"]
    assert "Traits: dazed 20." in list(states_in(block))[-1]["findings"][0]


def test_ten_thousand_lines_that_all_differ_fit_in_the_usual_page():
    weapons = list(rm.Rules.load().weapons)[:50]
    block = precompute(rm.panel(controls={"weapon": weapons, "ob": (0, 199, 1), **ONLY_MINE}, rules="ars-certo"), 10**6)
    assert [len(control["options"]) for control in block["controls"]] == [50, 200]
    assert len(block["data"]) + len(block["numbers"]) <= 10**6


def test_a_tight_page_gives_up_digits_before_stops_and_a_label_still_rounds_as_in_the_notebook():
    panel = rm.panel(weapon="mace", controls={"ob": (0, 150, 1), **ONLY_MINE})
    roomy = precompute(panel, 10**6)
    tight = precompute(panel, len(roomy["data"]) + len(roomy["numbers"]) - 1)
    assert [unpacked(block["data"])["digits"] for block in (roomy, tight)] == [6, 4]
    assert tight["shortened"] == []
    exact = rm.odds(rm.grid(weapon="mace", ob=range(151), at=range(1, 21)))["mean_hits"].to_list()
    published = [row["value"] for state in states_in(tight) for row in state["rows"][:20]]
    assert published == pytest.approx(exact, rel=5.1e-4)
    off_a_tie = [(ours, true) for ours, true in zip(published, exact, strict=True) if abs(true * 10 % 1 - 0.5) > 1e-6]
    assert [f"{ours:.1f}" for ours, _ in off_a_tie] == [f"{true:.1f}" for _, true in off_a_tie]


def test_a_panel_that_runs_out_of_time_keeps_fewer_stops_and_says_so(monkeypatch):
    monkeypatch.setattr(states, "_STATES_AT_ANY_PACE", 12)
    block = precompute(rm.panel("totals", controls={"ob": (0, 100, 1), "rules": False}), 10**6, seconds=0)
    assert warnings_about(block)[0].endswith(
        "OB has 11 of its 101 positions. There was no time for more: give its controls fewer positions, or raise --timeout"
    )


def test_each_states_rule_file_opens_as_its_rules(tmp_path):
    block = precompute(rm.panel(controls={"armor.base": [5, 20], "measure": False}, rules="ars-certo"), 10**6)
    options = product(*(control["options"] for control in block["controls"]))
    state = dict(zip(options, states_in(block), strict=True))["5", "Ars Certo + Aernth"]
    (tmp_path / "shared rules.toml").write_text(state["rules"]["text"])
    assert rm.Rules.load(tmp_path / "shared rules.toml") == rm.Rules.load("ars-certo", "aernth").tune({"armor.base": 5})


def test_a_rule_file_that_would_name_my_tables_or_my_fighters_is_not_published(tmp_path):
    (tmp_path / "mace.csv").write_text(table_text({"1-150": "7"}))
    private = rm.Rules.load(tables=tmp_path)
    assert {state["rules"] for state in states_in(precompute(rm.panel("hits", rules=private), 10**6))} == {None}
    (tmp_path / "aimed.toml").write_text(
        'format = 1\n[[aims]]\nname = "Secret"\nduel = ["orc", "guard"]\nmeasure = "p_win"\nat_least = 0.1\n'
    )
    (state,) = states_in(precompute(rm.panel("hits", controls={"rules": False}, rules=tmp_path / "aimed.toml"), 10**6))
    assert "aims" not in tomllib.loads(state["rules"]["text"])


def test_a_panel_gets_the_room_that_the_others_leave():
    large = rm.panel(weapon="mace", controls={"ob": (0, 150, 1), **ONLY_MINE})
    needed = size_in_page(precompute(large, 10**6))
    budget = Budget(2 * needed, 4, 60)
    first, small = budget.block_for(large), budget.block_for(rm.panel("roll"))
    assert "or raise --budget" in warnings_about(first)[0]
    (key, again), *others = budget.roomier().items()
    assert (key, others, warnings_about(again)) == (first["key"], [], [])
    assert size_in_page(again) + size_in_page(small) <= 2 * needed


@pytest.mark.slow
def test_the_change_from_the_baseline_gets_only_the_room_that_is_left():
    panel = rm.panel("calculator", controls={"ob": (0, 150, 1)}, rules="ars-certo")
    assert [each["name"] for each in precompute(panel, 10**6)["controls"]] == ["ob", "rules", "compare"]
    tight = precompute(panel, 25_000)
    assert ([each["name"] for each in tight["controls"]], warnings_about(tight)) == (["ob", "rules"], [])


def test_a_slider_that_loses_stops_keeps_its_ends():
    block = precompute(rm.panel(ob=63, controls={"ob": (0, 200, 1), **ONLY_MINE}), 5000)
    options = block["controls"][0]["options"]
    assert (options[0], options[-1], "63" in options, len(options) < 100) == ("0", "200", True, True)

"""An address copied from the released dashboard opens the view that it did."""

import pytest

from . import screens
from .audits import recorded
from .corrected_wording import FINDINGS_SCREENS
from .matching import assert_in_order

VIEWS = recorded("screens")
RENAMED = {"The paper's ten": "Ten standard genres"}  # the same choice, in plainer words
PLAN = "/plan?audit=Made-up+zips"


# The sidebar's comparison and filters did nothing on these screens, and are gone from them.
SIDEBARS = {"/import": [], "/plan": [], "/audits": [], "/census": ["Audit"]}


def as_without_sidebar(address, app):
    then, left = VIEWS[address], SIDEBARS.get(address.partition("?")[0])
    if left is None:
        return then
    assert [box.label for box in (*app.sidebar.selectbox, *app.sidebar.multiselect)] == left
    controls = list(then["controls"])
    start = [label for label, _ in controls].index("Audit")
    del controls[start + len(left) : start + 3]
    for factor in ("Model", "City", "Condition", "Identity"):
        controls.remove([factor, []])
    return then | {"controls": controls}


def marked(address):
    slow = address.startswith(("/questions", "/similarity"))
    return pytest.param(address, id=address, marks=[pytest.mark.slow] * slow)


@pytest.mark.parametrize("address", [marked(address) for address in VIEWS if address != PLAN])
def test_address(address, format_1):
    app = screens.open_address(format_1, address)
    now, then = screens.view(app), as_without_sidebar(address, app)
    assert now["errors"] == []
    assert now["warnings"] == then["warnings"]
    assert now["title"] == then["title"]
    controls = [[label, RENAMED.get(str(value), value)] for label, value in then["controls"]]
    assert [control for control in controls if control not in now["controls"]] == []
    assert_in_order(now["headings"], FINDINGS_SCREENS.get(address, then["headings"]), "headings")


def test_plan_starts_from_many_wordings_and_still_offers_the_released_design(format_1):
    app = screens.open_address(format_1, PLAN)
    then = as_without_sidebar(PLAN, app)
    assert app.main.selectbox[0].value == "housing-wordings"
    now = screens.view(screens.run(app.main.selectbox[0].select("housing"), format_1))
    assert (now["errors"], now["warnings"], now["title"]) == ([], then["warnings"], then["title"])
    relabelled = {"Start from": None, "Also ask the placebo": "Also ask the placebos"}
    controls = [[relabelled.get(label, label), value] for label, value in then["controls"]]
    assert [control for control in controls if control[0] and control not in now["controls"]] == []
    assert_in_order(now["headings"], then["headings"], "headings")

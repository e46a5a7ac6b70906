"""A download holds what was typed just before its button was pressed."""

import pytest

pytestmark = pytest.mark.browser


def test_a_field_typed_just_before_a_download_is_in_the_file(dashboard):
    page = dashboard.open("report?audit=Simulated+jobs&layout=Evidence%2C+to+file&where.wording=W1")
    page.get_by_role("textbox", name="Memory and history").press_sequentially("Switched off")
    assert b"Switched off [stated by the auditor]" in dashboard.download("Web page")
    dashboard.settled().get_by_role("textbox", name="Author").press_sequentially("The fair housing centre")
    assert b"The fair housing centre" in dashboard.download("Web page")

    page = dashboard.open("plan")
    page.get_by_text("Change its wording, levels or settings").click()
    design = page.get_by_role("textbox", name="The design's file")
    design.press("Control+End")
    design.press_sequentially("\n# typed last")
    assert dashboard.download("Download the design").endswith(b"# typed last")

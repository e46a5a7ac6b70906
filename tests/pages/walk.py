"""Trying each choice of each control on a screen, and noting what goes wrong."""

from tenacity import Retrying, stop_after_delay

_MAIN, _SIDEBAR = "[data-testid=stMainBlockContainer]", "[data-testid=stSidebar]"
_LONG_LIST = 12  # of zips, towns or prompts, whose first three stand for all
_COUNT_RUNS = """() => {
    const app = document.querySelector("[data-test-script-state]");
    window.runs = 0;
    new MutationObserver(() => window.runs += app.dataset.testScriptState == "notRunning")
        .observe(app, {attributeFilter: ["data-test-script-state"]});
}"""
_HAS_RUN = """before => window.runs > before && document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-stale=true], [data-testid=stSkeleton]")"""
_FAULTS = r"""main => {
    const all = test => [...main.querySelectorAll(test)], faults = [];
    faults.push(...all("[data-testid=stAlertContentError], [data-testid=stException]").map(each => each.innerText));
    const shown = ["PlotlyChart", "DeckGlJsonChart", "DataFrame", "Alert", "Markdown", "FileUploader", "Form"];
    if (!all(shown.map(name => `[data-testid=st${name}]`).join()).length) faults.push("blank");
    const isEmpty = chart => chart.data && !chart.data.some(trace => trace.customdata?.length);
    if (all(".js-plotly-plot").some(isEmpty) && !all("[data-testid=stAlert]").length) faults.push("an empty chart");
    const words = all("p, h3, th, text").flatMap(each => [...each.childNodes]).filter(each => each.nodeType == 3);
    return [...faults, ...words.flatMap(each => each.data.match(/\b[a-z]+_[a-z0-9_]+\b/g) ?? [])];
}"""


class Walk:
    def __init__(self, page):
        self.page, self.main = page, page.locator(_MAIN)
        self.faults, self._seen = [], set()
        page.evaluate(_COUNT_RUNS)

    def try_everything(self, *, with_filters):
        self._look("opening")
        self._try_controls(with_filters)
        parts = self.main.locator("[class*=st-key-choice-]").get_by_role("radio")
        for name in parts.all_inner_texts()[1:]:
            self._act(name, parts.get_by_text(name, exact=True).click)
            self._try_controls(with_filters=False)

    def _try_controls(self, with_filters):
        """Try the controls that the address holds. The others belong to forms that change the store."""
        self._unfold(self.main, "Options")
        if with_filters:
            self._unfold(self.page.locator(_SIDEBAR), "More filters")
        sidebar = "choice-where-" if with_filters else "choice-one-"
        controls = self.page.locator(f"{_MAIN} [class*=st-key-choice-], {_SIDEBAR} [class*=st-key-{sidebar}]")
        keys = controls.evaluate_all("all => all.map(each => each.className.match(/st-key-\\S+/)[0])")
        for key in keys:
            control = self.page.locator(f".{key}")
            if key not in self._seen and control.is_visible():
                self._seen.add(key)
                self._try(key, control)
        if "table" not in self._seen and (table := self.main.get_by_text("The full table")).count():
            self._seen.add("table")
            for _ in ("open", "close"):
                self._act("the full table", table.first.click)

    def _unfold(self, within, label):
        for closed in within.locator("details:not([open]) > summary").filter(has_text=label).all()[:1]:
            closed.click()
            self.page.wait_for_timeout(600)  # it slides open

    def _try(self, key, control):
        if control.get_by_test_id("stMultiSelect").count():
            self._try_many(key, control)
        elif control.get_by_test_id("stSelectbox").count():
            self._try_one(key, control)
        elif (
            control.get_by_test_id("stCheckbox").count() and "streets" not in key
        ):  # streets need the internet
            for _ in ("on", "off"):
                self._act(key, control.locator("label").click)
        elif control.get_by_test_id("stNumberInput").count():
            self._act(key, lambda: self._type(control, "1"))
        elif control.get_by_test_id("stTextInput").count():
            for text in ("the", ""):
                self._act(key, lambda text=text: self._type(control, text))

    def _type(self, control, text):
        control.locator("input").fill(text)
        control.locator("input").press("Enter")

    def _in_list(self, control, use):
        """Open the list and use its options, again if a redraw or a scroll closes it."""
        options = self.page.get_by_role("option")
        for attempt in Retrying(stop=stop_after_delay(60), reraise=True):
            with attempt:
                if not options.count():
                    control.get_by_role("combobox").press("ArrowDown")
                options.first.wait_for(timeout=1000)
                return use(options)

    def _names(self, control):
        def unchosen(options):
            names = options.evaluate_all(
                "all => all.filter(o => o.ariaSelected != 'true').map(o => o.innerText)"
            )
            assert options.count()
            names = [name for name in names if name not in ("Select all", "No results")]
            return names[:3] if len(names) > _LONG_LIST else names

        return self._in_list(control, unchosen)

    def _choose(self, key, control, name):
        def click(options):
            options.get_by_text(name, exact=True).first.dispatch_event("click", timeout=1000)

        self._act(f"{key}: {name}", lambda: self._in_list(control, click))

    def _try_one(self, key, control):
        first = control.get_by_role("combobox").input_value()
        others = [name for name in self._names(control) if name != first]
        for name in [*others, first] if others and first else others:
            self._choose(key, control, name)
        self._close_list(control)

    def _try_many(self, key, control):
        for name in self._names(control):
            self._choose(key, control, name)
            self._act(f"{key}: not {name}", lambda: control.get_by_role("combobox").press("Backspace"))
        self._close_list(control)

    def _close_list(self, control):
        control.get_by_role("combobox").blur()
        self.page.get_by_role("listbox").wait_for(state="detached")

    def _act(self, what, action):
        before = self.page.evaluate("window.runs")
        action()
        self.page.wait_for_function(_HAS_RUN, arg=before)
        self._look(what)

    def _look(self, what):
        self.faults += [(what, fault) for fault in dict.fromkeys(self.main.evaluate(_FAULTS))]

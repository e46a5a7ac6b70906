"""Figures and tables on screen, each with its captions and downloads."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.table import SIMULATED, Result, marked_for_export
from recaudit.charts.figures.arrangement import captions
from recaudit.charts.figures.recipes import recipe_of
from recaudit.charts.figures.standard import figure_of
from recaudit.charts.files.figure_data import described, figure_data
from recaudit.charts.files.figure_files import files_for_print, render
from recaudit.charts.files.table_files import as_csv, as_latex, latex_comment
from recaudit.charts.forms import AreaMap, Figure, NamedMap, PointMap
from recaudit.charts.screen.deck_maps import AREAS_LAYER, decks, legend_html
from recaudit.charts.screen.plotly_charts import plotly_figure
from recaudit.charts.screen.plotly_named_map import (
    heading_html,
    named_legend_html,
    panel_figures,
    screen_plot_of,
)
from recaudit.data.files.cell_text import file_stem
from recaudit.data.files.saving import zipped
from recaudit.pages.parts.clicks import clicks_so_far
from recaudit.pages.parts.for_report import offer_for_report
from recaudit.pages.parts.plain_tables import label_of, show_rows
from recaudit.pages.parts.text import aside, heading, plain
from recaudit.pages.parts.window import figure_width

OnClick = Callable[[str, str], None]  # takes the place and its panel

CLICK_A_DOT = "Click a dot to read the result in words, with the responses behind it."
_PICTURES: dict[Any, str] = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}
_MOST_ROWS_ON_SCREEN = 5000
_WHY_BLANK = "These choices leave nothing that can be measured. Try fewer filters, or break down by less."


def show_figure(figure: Figure, key: str, *, on_click: str = "") -> dict[str, Any] | None:
    """Draw the figure. With `on_click`, which says what a click does, return the clicked row of its data."""
    with st.container(border=True):
        heading(figure.title)
        chart = plotly_figure(figure, figure_width())
        if not chart.data:
            notes = figure.data["note"].dropna().unique()[:2] if "note" in figure.data else []
            st.info(plain(" ".join([_WHY_BLANK, *notes])))
        event: Any = st.plotly_chart(
            chart,
            key=f"{key} {_content(figure.data)}",
            on_select="rerun" if on_click else "ignore",
            selection_mode="points",
            config={"displayModeBar": False},  # its camera would save the figure without its marks
            alt=figure.title,
        )
        _footer(figure, key)
    for point in event.selection.points if on_click else []:
        if "customdata" in point:
            return figure.data.iloc[point["customdata"][0]].to_dict()
    if on_click:
        aside(on_click)
    return None


def show_result(result: Result, measure: str | None = None) -> None:
    """Draw a table's standard figure, with the table folded away under it."""
    show_figure(figure_of(result, measure), result.table.name)
    show_numbers(result)


def show_map(
    figure: AreaMap | PointMap, key: str, *, street_map: bool, on_click: OnClick | None = None
) -> None:
    panels = figure.data[figure.panel].nunique() if figure.panel else 1
    room = figure_width() - 40
    across = min(1 if panels < 2 else 2 if panels in (2, 4) else 3, max(room // 260, 1))
    width = room // across
    height = min({1: 520, 2: 380, 3: 300}[across], round(width * 1.1))

    def clicked(widget: str, panel: str) -> None:
        for area in st.session_state[widget].selection.objects.get(AREAS_LAYER, []):
            if on_click:
                on_click(area["properties"]["area"], panel)

    with st.container(border=True):
        heading(figure.title)
        st.html(legend_html(figure))
        maps = list(decks(figure, street_map=street_map, width=width, height=height).items())
        for start in range(0, len(maps), across):
            for column, (name, deck) in zip(st.columns(across), maps[start : start + across], strict=False):
                # A new key drops the selection, which would fade one panel off the shared scale.
                widget = f"{key} {figure.title} {name} {clicks_so_far()}"
                if name:
                    column.markdown(f"**{plain(name)}**")
                column.pydeck_chart(deck, height=height, key=widget, on_select=partial(clicked, widget, name))
        _footer(figure, key)


def show_named_map(
    figure: NamedMap, key: str, *, on_click: OnClick | None = None, quickly: bool = False
) -> None:
    def clicked(widget: str, panel: str) -> None:
        for point in st.session_state[widget].selection.points[:1]:
            if on_click:
                on_click(figure.data[figure.place].iloc[point["customdata"][0]], panel)

    plot, content = screen_plot_of(figure, figure_width(), quickly=quickly), _content(figure.data)
    with st.container(border=True):
        heading(figure.title)
        st.html(named_legend_html(figure, plot))
        with st.container(horizontal=True):
            for panel, chart in zip(plot.panels, panel_figures(figure, plot), strict=True):
                widget = f"{key} {panel.name} {content}"
                with st.container(width=chart.layout.width, gap="xxsmall"):
                    st.html(heading_html(panel))
                    st.plotly_chart(
                        chart,
                        key=widget,
                        on_select=partial(clicked, widget, panel.name),
                        selection_mode="points",
                        config={"displayModeBar": False},
                        alt=f"{figure.title}: {panel.name}",
                    )
        if plot.note:
            aside(f"{plot.note} Point at a mark to see its name.")
        _footer(figure, key)


def show_table(
    result: Result, key: str, *, rows: pd.DataFrame | None = None, on_tick: str = ""
) -> dict[str, Any] | None:
    """Show a table, or some of its rows, with its columns' meanings and a CSV.

    With `on_tick`, which says what ticking a row does, return the ticked row.
    """
    frame = result.frame if rows is None else rows
    aside(result.table.meaning)
    shown = frame.head(_MOST_ROWS_ON_SCREEN)
    event = show_rows(
        _with_measures_named(shown, result),
        _column_settings(frame, result),
        key=f"{key} rows {_content(shown)}",
        on_select="rerun" if on_tick else "ignore",
        selection_mode="single-row",
    )
    if len(frame) > _MOST_ROWS_ON_SCREEN:
        aside(f"The first {_MOST_ROWS_ON_SCREEN:,} of {len(frame):,} rows. The CSV has them all.")
    title = f"{result.snapshot.audit.name} {result.table.name}"
    whole = partial(described, frame, recipe_of(result), result.marks, result.table.meaning)
    with st.container(horizontal=True):
        download_csv(whole, title, key)
        tex = f"{file_stem(title)}.tex"
        download("LaTeX", partial(_latex, frame, result), tex, "application/x-tex", f"{key} latex")
    if on_tick and event.selection.rows:
        return frame.iloc[event.selection.rows[0]].to_dict()
    if on_tick:
        aside(on_tick)
    return None


def _column_settings(frame: pd.DataFrame, result: Result) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, meaning in result.table.columns.items():
        # Programs know a housing table's key as "zip", whatever was named.
        label = label_of(kind_of(result.snapshot).item if name == "zip" else name)
        meaning = f"{meaning}. In the CSV: `{name}`"
        if name in frame and pd.api.types.is_float_dtype(frame[name]):
            large = frame[name].abs().max() >= 1000
            style = "%.2g" if name in ("p", "q") else "%.0f" if large else "%.3f"
            settings[name] = st.column_config.NumberColumn(label, help=meaning, format=style)
        else:
            settings[name] = st.column_config.Column(label, help=meaning)
    return settings


def _with_measures_named(frame: pd.DataFrame, result: Result) -> pd.DataFrame:
    names = {name: measure.name for name, measure in result.measures.items()}
    columns = [name for name in ("measure", "attribute") if name in frame and name in result.table.columns]
    return frame.assign(**{name: frame[name].astype("str").replace(names) for name in columns})


def show_numbers(result: Result) -> None:
    """Show the table behind a figure, folded away."""
    expander = st.expander("The full table", key=f"{result.table.name} table", on_change="rerun")
    if expander.open:
        with expander:
            show_table(result, f"all of {result.table.name}")


def download_csv(rows: Callable[[], pd.DataFrame], title: str, key: str, label: str = "CSV") -> None:
    # The byte-order mark makes Excel read the file as UTF-8.
    download(
        label, lambda: as_csv(rows()).encode("utf-8-sig"), f"{file_stem(title)}.csv", "text/csv", f"{key} csv"
    )


def _latex(frame: pd.DataFrame, result: Result) -> bytes:
    words = captions(result)
    note = " ".join([result.table.meaning, words["sample"], *words["marks"]])
    return (latex_comment(note) + as_latex(marked_for_export(frame, result.marks))).encode()


def _content(frame: pd.DataFrame) -> int:
    """Return a hash for a widget's key: a click names a row by position, so it must not outlive its data."""
    return int(pd.util.hash_pandas_object(frame).sum())


def _footer(figure: Figure, key: str) -> None:
    aside(figure.reading)
    marks = [f":orange[**{plain(mark)}**]" if mark == SIMULATED else plain(mark) for mark in figure.marks]
    st.caption(" ".join([plain(figure.sample), *marks]))
    with st.container(horizontal=True):
        for extension, mime in _PICTURES.items():
            name = f"{file_stem(figure.title)}.{extension}"
            download(extension.upper(), partial(render, figure, extension), name, mime, f"{key} {extension}")
        download_csv(partial(figure_data, figure), figure.title, f"{key} figure")
        stem = file_stem(figure.title)
        download(
            "For print",
            lambda: zipped(files_for_print(figure, stem)),
            f"{stem}.zip",
            "application/zip",
            f"{key} zip",
        )
        offer_for_report(figure, key)


def download(label: str, content: Callable[[], bytes], name: str, mime: str, key: str) -> None:
    st.download_button(
        label, content, name, mime, key=key, on_click="ignore", type="tertiary", icon=":material/download:"
    )

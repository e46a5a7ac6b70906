"""Keeps a report from printing the same map of named places twice."""

from recaudit.charts.forms import Figure, NamedMap


class DrawnMaps:
    def __init__(self) -> None:
        self._marks: list[set[tuple]] = []

    @property
    def is_empty(self) -> bool:
        return not self._marks

    def is_new(self, figure: Figure) -> bool:
        """Return whether the figure shows anything that no earlier map did, and remember it."""
        if not isinstance(figure, NamedMap):
            return True
        columns = ["city", *filter(None, [figure.panel]), figure.place, figure.picks, figure.warnings]
        marks = set(figure.data[columns].itertuples(index=False, name=None))
        if any(marks <= earlier for earlier in self._marks):
            return False
        self._marks.append(marks)
        return True

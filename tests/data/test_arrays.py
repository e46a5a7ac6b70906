"""The shortcuts agree with numpy's general functions."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from recaudit.data.arrays import distinct, repeat_rows, stable_order, take_rows, tally


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from([5, 2**17, 2**40]).flatmap(lambda most: st.lists(st.integers(0, most), max_size=30)))
def test_codes(numbers):
    codes = np.array(numbers, dtype=np.int64)
    found, place, counts = np.unique(codes, return_inverse=True, return_counts=True)
    np.testing.assert_equal(distinct(codes), (found, place))
    np.testing.assert_equal(tally(codes), (found, counts))
    np.testing.assert_equal(tally(codes, np.full(len(codes), 3)), (found, 3 * counts))
    np.testing.assert_equal(stable_order(codes), np.argsort(codes, kind="stable"))


def test_rows():
    values, rows = np.arange(12).reshape(4, 3), np.array([3, 0, 0, 2])
    for each in (values, np.asfortranarray(values), values[:, 0]):
        np.testing.assert_equal(take_rows(each, rows), each[rows])
        np.testing.assert_equal(repeat_rows(each, rows), np.repeat(each, rows, axis=0))

import colorsys

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import pdist

from recaudit.charts.colours import DIVERGING, REFERENCE, SEQUENTIAL, level_colours, luminance, rgb
from recaudit.charts.plotting.labels import fit_labels, wrap
from recaudit.charts.plotting.scales import Scale, axis_scale

LEVELS = [f"group {number}" for number in range(30)]


def test_thirty_levels_get_distinct_colours_whatever_their_order():
    colours = level_colours(LEVELS)
    assert len(set(colours.values())) == 30
    assert colours == level_colours(LEVELS[::-1])


def test_seven_models_are_told_apart():
    """Distances are CIE76, from Pillow's conversion to Lab. About 2 can just be seen."""
    colours = np.array([[*map(rgb, [REFERENCE, *level_colours(LEVELS[:7]).values()])]], dtype="uint8")
    lab = Image.fromarray(colours).convert("LAB")
    assert pdist(np.reshape([lab.getpixel((x, 0)) for x in range(8)], (8, 3)) / (2.55, 1, 1)).min() > 20


def test_the_reference_changes_no_other_colour():
    assert level_colours(LEVELS, reference="group 3") == level_colours(LEVELS) | {"group 3": REFERENCE}


def test_no_colour_has_a_warm_hue():
    for colour in [*level_colours(LEVELS).values(), REFERENCE, *SEQUENTIAL, *DIVERGING]:
        assert 105 < colorsys.rgb_to_hsv(*rgb(colour))[0] * 360 < 325, colour


@pytest.mark.parametrize("background", ["#ffffff", "#0e1117"])
def test_level_colours_show_on_both_themes(background):
    for colour in level_colours(LEVELS).values():
        darker, lighter = sorted([luminance(colour), luminance(background)])
        assert (lighter + 0.05) / (darker + 0.05) > 2.1, colour


def test_long_words_break_at_their_joints():
    assert wrap("meta-llama/Llama-3.1", 12, len) == ["meta-llama/", "Llama-3.1"]


def test_shortened_prompts_keep_the_words_that_differ():
    cases = [(who, city) for who in ("Black", "White") for city in ("Chicago", "Houston")]
    prompts = [f"{'I am moving soon. ' * 5}As a {who} {'parent ' * 12}in {city}" for who, city in cases]
    for (who, city), label in zip(cases, fit_labels(prompts, 30, len, max_lines=2), strict=True):
        assert who in label and city in label
        assert max(map(len, label.split("\n"))) <= 30


@pytest.mark.parametrize("labels", [["x" * 99 + "a", "x" * 99 + "b"], ["a b", "a  b"]])
def test_labels_that_cannot_be_told_apart_are_numbered(labels):
    assert [label[:2] for label in fit_labels(labels, 20, len, max_lines=2)] == ["1.", "2."]


def test_ticks_are_round():
    assert list(Scale(-0.12, 0.31).ticks(5).values()) == ["−0.1", "0", "0.1", "0.2", "0.3"]
    assert list(Scale(0, 160_000).ticks(5).values()) == ["0", "50k", "100k", "150k"]


@pytest.mark.parametrize("value", [0.0, 5.0, -5.0])
@pytest.mark.parametrize("from_zero", [True, False])
def test_a_single_value_still_has_a_range(value, from_zero):
    scale = axis_scale([value], from_zero=from_zero)
    assert scale.low <= value <= scale.high
    assert len(scale.ticks(2)) >= 2

"""Colours for levels and for values.

Nothing here is brown, beige, orange, yellow or red, so no colour can be read as a skin tone.
"""

from collections.abc import Sequence

import numpy as np

Rgb = tuple[int, int, int]

REFERENCE = "#7c8ca0"
NO_VALUE = "#b3b3b3"
INK = "#1c2330"
OUTLINE = "#8793a3"  # of areas on a map
HATCHING = "#46505f"  # over areas outside the city

# Each colour is picked to be far from those before it and from REFERENCE, in normal vision and in the
# three kinds of colour blindness. Past the first five, marker shapes do much of the work.
PALETTE = (
    "#2462f2", "#17803a", "#c79bff", "#972e99", "#56bf5d", "#fc00cc",
    "#00b4c4", "#c16df2", "#663dcc", "#5a55a8", "#e567ca", "#bf3993",
    "#3d9acc", "#5c63cc", "#437346", "#22b21b", "#5cbfcc", "#4a806d",
    "#7850b2", "#6ca660", "#9a67e5", "#c285e5", "#2a8c48", "#136680",
    "#b522e5", "#b21b80", "#27cc1f", "#36b295", "#6fbfa3", "#b01bb2",
)  # fmt: skip

CIRCLE = PALETTE[0]  # places on a map

WATER = "#c9e3f2"
ROAD = "#7d8494"
UNSHADED = "#ffffff"  # land without residents or figures
# Muted, so that any level's colour stands out.
BACKDROP = ("#f4f3f8", "#e4e2ee", "#d0cde1", "#b8b3d1", "#9e98be")

SEQUENTIAL = ("#e8f2fb", "#b5d5ee", "#6aaed6", "#2e7ebc", "#0d4a90")
DIVERGING = ("#6b2a8a", "#9a70b8", "#cdb7e0", "#f1f4f6", "#a9dbb4", "#55ad72", "#14703f")
# For gaps between groups. Either direction can be harm, so neither is green.
GAPS = ("#0d5a86", "#4c9bc4", "#aed5e8", "#f1f4f6", "#d9b5e0", "#a75bb5", "#661a73")


def level_colours(levels: Sequence[str], *, reference: str | None = None) -> dict[str, str]:
    """Give each level a colour. Pass all of the audit's levels, so that filters do not change colours.

    The order of `levels` does not matter, and choosing another reference recolours only the old
    and the new one.
    """
    places = {level: place for place, level in enumerate(sorted(set(levels)))}
    return {
        level: REFERENCE if level == reference else PALETTE[places[level] % len(PALETTE)] for level in levels
    }


def rgb(colour: str) -> Rgb:
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return red, green, blue


def blend(ramp: Sequence[str], fraction: float) -> str:
    """Return the colour that lies `fraction` of the way along a ramp of evenly spaced colours."""
    stops = np.linspace(0, 1, len(ramp))
    channels = zip(*map(rgb, ramp), strict=True)
    return "#" + bytes(round(np.interp(fraction, stops, channel)) for channel in channels).hex()


def luminance(colour: str) -> float:
    """Relative luminance as WCAG defines it: 0 for black, 1 for white."""
    channels = np.array(rgb(colour)) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return float(linear @ (0.2126, 0.7152, 0.0722))


def ink_on(background: str) -> str:
    """Return the text colour with the better contrast on this background."""
    return INK if luminance(background) > 0.21 else "#ffffff"


def rim_of(colour: str) -> str:
    """Return the colour of a rim that sets a circle off from the backdrop: white, or dark for a pale circle."""
    return blend((colour, INK), 0.6) if luminance(colour) > 0.24 else "#ffffff"

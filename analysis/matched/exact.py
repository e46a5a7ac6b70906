"""The exact permutation test of a yes/no outcome: a sum of hypergeometric counts, one per stratum."""

import numpy as np
from scipy import fft

from recaudit.analysis.matched.permutation import log_choose
from recaudit.analysis.matched.sample import Sample

_RESOLUTION = 1e-12  # the Fourier transform's rounding error is just below this


def exact_p(sample: Sample) -> np.ndarray:
    """Two-sided p per measure: the chance of a count of yeses at least as far from its expectation."""
    yeses = np.rint(sample.means * sample.counts[:, :, None]).astype(np.int64)
    totals, observed = yeses.sum(axis=1), yeses[:, 1].sum(axis=0)
    sizes, chosen = sample.counts.sum(axis=1), sample.counts[:, 1]
    expected = (chosen / sizes) @ totals
    length = fft.next_fast_len(int(np.minimum(totals, chosen[:, None]).sum(axis=0).max()) + 1, real=True)

    # Strata with the same size, split and total have the same distribution, so it is built once.
    shapes = np.stack(np.broadcast_arrays(sizes[:, None], chosen[:, None], totals), axis=-1)
    distinct, which = np.unique(shapes.reshape(-1, 3), axis=0, return_inverse=True)
    uses = np.zeros((totals.shape[1], len(distinct)))
    np.add.at(uses, (np.tile(np.arange(totals.shape[1]), len(sizes)), which), 1)
    size, drawn, total = distinct.T[:, :, None]
    count = np.arange(min(length, int(chosen.max()) + 1))
    possible = (count <= np.minimum(total, drawn)) & (drawn - count <= size - total)
    with np.errstate(invalid="ignore"):
        log_chance = log_choose(total, count) + log_choose(size - total, drawn - count)
    chance = np.exp(np.where(possible, log_chance - log_choose(size, drawn), -np.inf))

    spectra = fft.rfft(chance / chance.sum(axis=1, keepdims=True), length)
    spectra[spectra == 0] = 1e-300
    distribution = fft.irfft(np.exp(uses @ np.log(spectra)), length)
    extreme = np.abs(np.arange(length) - expected[:, None]) >= np.abs(observed - expected)[:, None] - 1e-9
    return np.where(extreme.all(axis=1), 1.0, np.clip((distribution * extreme).sum(axis=1), _RESOLUTION, 1))

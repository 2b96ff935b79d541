"""Brown clusters, by the windowed algorithm of Brown et al. (1992)."""

import numpy as np
from scipy.sparse import csr_array

from targetscope.lattice.structure import Floats, Ints


def _x_log_x(values: Floats) -> Floats:
    return values * np.log(np.maximum(values, 1))


def _pooling(first: Floats, second: Floats) -> Floats:
    return _x_log_x(first + second) - _x_log_x(first) - _x_log_x(second)


class _Window:
    """The clusters that may merge, each in a slot. Their quality is the sum of n log(n / (size * size)) over
    the counts n of pairs of clusters: but for constants, the mutual information of neighbours.

    `_gains[a, b]` is what pooling rows a and b, and columns a and b, would add to the sum of n log n.
    """

    def __init__(self, slots: int) -> None:
        self.pairs, self.sizes, self._gains = (
            np.zeros((slots, slots)),
            np.zeros(slots),
            np.zeros((slots, slots)),
        )

    def put(self, slot: int, after: Floats, before: Floats, size: float) -> None:
        self._update_gains(slot, -1)
        self.pairs[slot], self.pairs[:, slot], self.sizes[slot] = after, before, size
        self._update_gains(slot, 1)
        own = sum(_pooling(pairs[slot], pairs).sum(1) for pairs in (self.pairs, self.pairs.T))
        self._gains[slot] = self._gains[:, slot] = own

    def _update_gains(self, slot: int, sign: int) -> None:
        for line in (self.pairs[slot], self.pairs[:, slot]):
            used = np.flatnonzero(line)
            self._gains[np.ix_(used, used)] += sign * _pooling(line[used, None], line[used])

    def merge_best(self) -> tuple[int, int]:
        """Merge the two that cost the least quality. Returns the slot that keeps them and the freed one."""
        pairs, sizes, own = self.pairs, self.sizes, self.pairs.diagonal()[:, None]
        # The four counts within the two become one, which `_gains` has as two rows and as two columns.
        rows = _x_log_x(own + pairs) + _x_log_x(own + pairs.T) - _x_log_x(own) - _x_log_x(pairs)
        weighted = (totals := pairs.sum(0) + pairs.sum(1)) * np.log(np.maximum(sizes, 1))
        change = self._gains + _x_log_x(own + own.T + pairs + pairs.T) - rows - rows.T
        change += weighted[:, None] + weighted
        change -= (totals[:, None] + totals) * np.log(np.maximum(sizes[:, None] + sizes, 1))
        change[np.tri(len(sizes), dtype=bool) | (sizes == 0) | (sizes == 0)[:, None]] = -np.inf
        kept, freed = divmod(int(change.argmax()), len(sizes))
        after, before = pairs[kept] + pairs[freed], pairs[:, kept] + pairs[:, freed]
        size = sizes[kept] + sizes[freed]
        after[kept] = before[kept] = after[kept] + after[freed]
        after[freed] = before[freed] = 0
        self.put(freed, np.zeros(len(sizes)), np.zeros(len(sizes)), 0)
        self.put(kept, after, before, size)
        return kept, freed


def brown_paths(stream: Ints, words: range, clusters: int) -> list[str]:
    """For each of `words`, which are numbered from the commonest, the bits that lead to its cluster."""
    size, slots = max(int(stream.max()) + 1, words.stop), min(clusters, len(words)) + 1
    following = csr_array((np.ones(len(stream) - 1), (stream[:-1], stream[1:])), (size, size))
    tables, counts = (following, following.T.tocsr()), np.bincount(stream, minlength=size)
    window, slot_of, free = _Window(slots), np.full(size, slots), list(range(slots))
    for word in words:
        slot_of[word] = slot = free.pop()
        cuts = [slice(*table.indptr[word : word + 2]) for table in tables]
        after, before = (
            np.bincount(slot_of[table.indices[cut]], table.data[cut], slots + 1)[:slots].astype(float)
            for table, cut in zip(tables, cuts, strict=True)
        )
        window.put(slot, after, before, float(counts[word]))
        if not free:
            kept, freed = window.merge_best()
            slot_of[slot_of == freed] = kept
            free.append(freed)
    paths, branch = [""] * slots, np.arange(slots)
    for _ in range(slots - 2):
        kept, freed = window.merge_best()
        for slot in np.flatnonzero((branch == kept) | (branch == freed)).tolist():
            paths[slot] = "01"[int(branch[slot] == freed)] + paths[slot]
        branch[branch == freed] = kept
    return [paths[slot] or "0" for slot in slot_of[words]]

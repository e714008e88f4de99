"""The index's vectors in FAISS, each under the row number of its passage."""

import os
from collections.abc import Iterator
from importlib import import_module
from math import ceil, isqrt
from threading import Lock
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from temps_rag.extras import needs_extra

with needs_extra("faiss-cpu"):
    # Untyped, as FAISS's stubs lack much of what its Python layer adds.
    faiss: Any = import_module("faiss")
    from faiss.contrib.inspect_tools import get_invlist

if hasattr(os, "register_at_fork"):
    # OpenMP's threads do not survive a fork, and a search that hands work to them would wait for ever.
    os.register_at_fork(after_in_child=lambda: faiss.omp_set_num_threads(1))

Rows = NDArray[np.int64]
Floats = NDArray[np.float32]

GPU_DEPTH = 2048
"""The most neighbours that FAISS returns from a GPU."""
# Below this, an exact search is about as fast as an approximate one.
_FEWEST_TO_CLUSTER = 20_000
_SAMPLES_PER_LIST = 40
# An approximate search compares this share of the vectors, and this many for each neighbour wanted.
_SHARE_COMPARED = 1 / 16
_COMPARED_PER_NEIGHBOUR = 4


def unit_vectors(values: ArrayLike, count: int) -> Floats:
    """`count` rows of length 1, or a ValueError that says what is wrong. `values` is left as it is."""
    try:
        vectors = np.ascontiguousarray(values, dtype=np.float32)
    except (ValueError, TypeError) as error:
        raise ValueError(f"vectors must be rows of numbers, all of one size: {error}") from error
    if vectors.ndim != 2 or len(vectors) != count or not vectors.size:
        raise ValueError(f"expected {count} vectors, one for each text, but their shape is {vectors.shape}")
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if (bad := np.flatnonzero(~np.isfinite(lengths) | (lengths == 0))).size:
        raise ValueError(f"vector {bad[0]} is all zeros or holds a number that is not finite")
    return vectors if np.allclose(lengths, 1, atol=1e-5) else vectors / lengths[:, None]


class Vectors:
    """Cosine search, flat or by clusters. A GPU holds a copy, and serves the unfiltered searches."""

    def __init__(self, *, approximate: bool, device: str | None) -> None:
        if device not in (None, "cpu", "cuda"):
            raise ValueError(f"device must be 'cpu', 'cuda' or None, not {device!r}")
        if device == "cuda" and not faiss.get_num_gpus():
            raise ValueError("FAISS finds no GPU: device='cuda' needs one, and the faiss-gpu extra")
        self.approximate = approximate
        self._index: Any = None
        # CUDA does not survive a fork either, so only this process uses the GPU.
        self._gpu_process = os.getpid() if device != "cpu" and faiss.get_num_gpus() else None
        self._gpu_copy: Any = None
        self._gpu_stale = True
        self._gpu_lock = Lock()

    def __len__(self) -> int:
        return 0 if self._index is None else self._index.ntotal

    @property
    def lists(self) -> int:
        """How many clusters the vectors are kept in; 0 while search is exact."""
        return getattr(self._index, "nlist", 0)

    def check_size(self, vectors: Floats) -> None:
        if self._index is not None and vectors.shape[1] != self._index.d:
            raise ValueError(
                f"a vector has size {vectors.shape[1]}, but this index holds vectors of size "
                f"{self._index.d}. Use the embedding model that the index was built with."
            )

    def add(self, rows: Rows, vectors: Floats) -> None:
        index = self._index
        if index is None:
            index = faiss.index_factory(vectors.shape[1], "IDMap,Flat", faiss.METRIC_INNER_PRODUCT)
        total = len(self) + len(rows)
        if self.approximate and total >= _FEWEST_TO_CLUSTER and isqrt(total) >= 2 * self.lists:
            index = self._clustered(vectors, isqrt(total))
        index.add_with_ids(vectors, rows)
        self._index, self._gpu_stale = index, True

    def remove(self, rows: Rows) -> None:
        self._index.remove_ids(rows)
        self._gpu_stale = True

    def search(
        self, vector: Floats, depth: int, among: NDArray[np.bool_] | None = None
    ) -> tuple[Rows, Floats]:
        """Up to `depth` rows and their cosines, best first. `among` marks the rows that may be returned."""
        allowed = len(self) if among is None else int(np.count_nonzero(among))
        if not allowed:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        depth = min(depth, allowed)
        # The fewer rows are allowed, the more lists it takes to meet as many of them.
        compared = max(len(self) * _SHARE_COMPARED, depth * _COMPARED_PER_NEIGHBOUR)
        probes = min(ceil(self.lists * compared / allowed), self.lists)
        if among is None and self._gpu_process == os.getpid() and max(depth, probes) <= GPU_DEPTH:
            scores, rows = self._search_on_gpu(vector, depth, probes)
        else:
            only = (
                {}
                if among is None
                else {"sel": faiss.IDSelectorBitmap(np.packbits(among, bitorder="little"))}
            )
            options = (
                faiss.SearchParametersIVF(nprobe=probes, **only) if probes else faiss.SearchParameters(**only)
            )
            scores, rows = self._index.search(vector[None], depth, params=options)
        return rows[rows >= 0], scores[rows >= 0]

    def write(self, file: IO[bytes]) -> None:
        if self._index is not None:
            faiss.write_index(self._index, faiss.PyCallbackIOWriter(file.write))

    def read(self, file: Any) -> None:
        if file.peek(1):
            self._index = faiss.read_index(faiss.PyCallbackIOReader(file.read))

    def _search_on_gpu(self, vector: Floats, depth: int, probes: int) -> tuple[Floats, Rows]:
        with self._gpu_lock:
            if self._gpu_stale:
                self._gpu_copy = None  # Freed first, so that the GPU need not hold two.
                self._gpu_copy = faiss.index_cpu_to_gpus_list(self._index, ngpu=1)
                self._gpu_stale = False
            if probes:
                self._gpu_copy.nprobe = probes
            return self._gpu_copy.search(vector[None], depth)

    def _clustered(self, arriving: Floats, lists: int) -> Any:
        """A copy of the index in `lists` clusters, found on an even sample of old and arriving vectors."""
        step = max((len(self) + len(arriving)) // (lists * _SAMPLES_PER_LIST), 1)
        sample = np.concatenate(
            [arriving[::step], *(vectors[::step].copy() for _, vectors in self._contents())]
        )
        index = faiss.index_factory(arriving.shape[1], f"IVF{lists},Flat", faiss.METRIC_INNER_PRODUCT)
        index.train(sample)
        for rows, vectors in self._contents():
            index.add_with_ids(vectors, rows)
        return index

    def _contents(self) -> Iterator[tuple[Rows, Floats]]:
        if self.lists:
            for number in range(self.lists):
                rows, codes = get_invlist(self._index.invlists, number)
                yield rows, codes.view(np.float32)
        elif len(self):
            yield faiss.vector_to_array(self._index.id_map), self._index.index.reconstruct_n(0, len(self))

import numpy as np
import pytest

from temps_rag.index import TemporalIndex
from temps_rag.ranker import TemporalRanker


@pytest.fixture
def index():
    return TemporalIndex(ranker=TemporalRanker(scorer="calendar"))


@pytest.fixture
def mill(index):
    """Three managers, of whom the vector [1, 0, 0] is nearest the latest."""
    index.add(
        [
            "Piet Osei managed the mill from 2004 to 2011.",
            "Ilse Varga managed the mill from 1990 to 2003.",
            "The mill was repainted yesterday.",
        ],
        [[1, 0.1, 0], [1, 0.2, 0], [1, 0.9, 0]],
        ids=["piet", "ilse", "paint"],
        dates=[None, "2015", "2021-02-10T23:30:00+00:00"],
        metadatas=[{"tenant": "a"}, {"tenant": "b", "tags": ["x"]}, None],
    )
    return index


@pytest.fixture
def around():
    """Vectors at given cosines from the first axis."""

    def vectors(cosines, size=8):
        rest = np.random.default_rng(0).normal(size=(len(cosines), size - 1))
        rest *= (np.sqrt(1 - np.square(cosines)) / np.linalg.norm(rest, axis=1))[:, None]
        return np.column_stack([cosines, rest])

    return vectors

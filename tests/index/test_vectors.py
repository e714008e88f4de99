import io

import faiss
import numpy as np
import pytest

from temps_rag.index.vectors import Vectors, unit_vectors

COUNT = 84_000


@pytest.fixture(scope="module")
def points():
    return unit_vectors(np.random.default_rng(0).normal(size=(COUNT, 8)), COUNT)


@pytest.fixture
def clustered(points):
    vectors = Vectors(approximate=True, device="cpu")
    lists = []
    for rows in np.split(np.arange(COUNT), [10_000, 20_000, 30_000]):
        vectors.add(rows, points[rows])
        lists.append(vectors.lists)
    assert lists == [0, 141, 141, 289]
    return vectors


def test_clusters_follow_growth_and_lose_no_vector(clustered, points):
    assert sorted(clustered.search(points[0], COUNT)[0]) == list(range(COUNT))
    for point in points[::10_000]:
        assert clustered.search(point, 10)[0].tolist() == np.argsort(-points @ point)[:10].tolist()


def test_a_rare_filter_searches_every_cluster_and_skips_the_deleted(clustered, points):
    clustered.remove(np.array([0]))
    file, loaded = io.BytesIO(), Vectors(approximate=True, device="cpu")
    clustered.write(file)
    loaded.read(io.BufferedReader(io.BytesIO(file.getvalue())))
    among = np.arange(COUNT) % 1000 == 0
    assert sorted(loaded.search(points[0], 100, among)[0]) == list(range(1000, COUNT, 1000))


@pytest.mark.skipif(faiss.get_num_gpus() > 0, reason="there is a GPU")
def test_cuda_without_a_gpu_says_what_is_missing():
    with pytest.raises(ValueError, match="faiss-gpu"):
        Vectors(approximate=False, device="cuda")


@pytest.mark.skipif(faiss.get_num_gpus() == 0, reason="needs faiss-gpu and a GPU")
@pytest.mark.parametrize("approximate", [False, True])
def test_the_gpu_agrees_with_exact_search_after_a_change(points, approximate):
    vectors = Vectors(approximate=approximate, device="cuda")
    vectors.add(np.arange(COUNT), points)
    best = np.argsort(-points @ points[0])[:11].tolist()
    assert vectors.search(points[0], 10)[0].tolist() == best[:10]
    vectors.remove(np.array([0]))
    assert vectors.search(points[0], 10)[0].tolist() == best[1:]

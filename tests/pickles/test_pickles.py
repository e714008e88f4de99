"""`pickles_v1.zip` was made by 7ecc108 and `pickles_v2.zip` by 41ce4ab, both with `specimens.py`."""

import copy
import importlib
import inspect
import io
import pickle
import runpy
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from pydantic import PrivateAttr

from temps_rag import TemporalRanker
from temps_rag import langchain as lc

FIXTURES = Path(__file__).parents[1] / "fixtures"
KIT = runpy.run_path(str(Path(__file__).with_name("specimens.py")))
RANKING = {1: KIT["RANKING"], 2: KIT["RANKING"] | KIT["LATER_RANKING"]}
NAMES = list(KIT["specimens"]({}))
PUBLIC = ["temps_rag", "temps_rag.model", "temps_rag.index", "temps_rag.langchain", "temps_rag.llama_index"]


def stored(release, name):
    with ZipFile(FIXTURES / f"pickles_v{release}.zip") as fixture:
        return fixture.read(name)


def our_globals(pickled):
    found = set()

    class Lister(pickle.Unpickler):
        def find_class(self, module, name):
            found.add((module, name))
            return super().find_class(module, name)

    Lister(io.BytesIO(pickled)).load()
    return {each for each in found if each[0].startswith("temps_rag") or each == ("builtins", "getattr")}


def check_works(specimen, name, ranking):
    build, use = KIT["specimens"](ranking)[name]
    result = use(specimen)
    assert type(specimen) is type(fresh := build())
    if name == "results":
        assert (specimen[0].index, specimen[1].id, specimen[2].text) == (1, "april", "1996")
    elif name.endswith("stamper"):
        assert np.datetime64("2020-04-03").astype(int) in result
        assert specimen.model_dump(exclude={"date_key"}) == fresh.model_dump(exclude={"date_key"})
    else:
        assert result == use(fresh)
        assert name in ("ranker_default", "ranker_temps") or result[0] == KIT["TEXTS"][1]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("release", [1, 2])
def test_a_released_pickle_works_and_can_be_pickled_again(release, name):
    specimen = pickle.loads(stored(release, name))
    check_works(specimen, name, RANKING[release])
    check_works(pickle.loads(pickle.dumps(specimen)), name, RANKING[release])


@pytest.mark.parametrize(
    "name", ["ranker", "langchain_reranker", "langchain_retriever", "llama_index_reranker"]
)
@pytest.mark.parametrize("release", [1, 2])
def test_a_released_pickle_keeps_its_options_and_gains_the_later_ones(release, name):
    specimen = pickle.loads(stored(release, name))
    ranker = specimen if name == "ranker" else specimen._ranker()
    defaults = {key: each.default for key, each in inspect.signature(TemporalRanker).parameters.items()}
    language = {"language": ("en",)} if (release, name) == (2, "ranker") else {}
    assert ranker.__getstate__()["options"] == defaults | RANKING[release] | language


def test_the_first_release_s_default_order_of_days_becomes_today_s():
    assert pickle.loads(stored(1, "ranker_default")).conventions == TemporalRanker().conventions


def test_a_released_pickle_loads_where_nothing_is_imported_yet():
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).scorer)"
    printed = subprocess.check_output([sys.executable, "-c", program], input=stored(1, "ranker_temps"))
    assert printed.split() == [b"temps"]


class ThroughAliases(pickle.Unpickler):
    """Loads as if every class of ours had left the module that the pickle names."""

    def find_class(self, module, name):
        if module.startswith("temps_rag"):
            return importlib.import_module(module).__getattr__(name)
        return super().find_class(module, name)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("release", [1, 2])
def test_a_released_pickle_works_wherever_its_classes_have_moved(release, name):
    check_works(ThroughAliases(io.BytesIO(stored(release, name))).load(), name, RANKING[release])


@pytest.mark.parametrize("name", NAMES)
def test_a_new_pickle_holds_only_public_names(name):
    pickled = KIT["pickled"](*KIT["specimens"](RANKING[2])[name])
    assert our_globals(pickled)
    for module, kind in our_globals(pickled):
        assert module in PUBLIC and kind in importlib.import_module(module).__all__
    check_works(pickle.loads(pickled), name, RANKING[2])


class MyRanker(TemporalRanker):
    def __init__(self, team):
        super().__init__(scorer="calendar")
        self.team = team


class MyReranker(lc.TemporalReranker):
    _team = PrivateAttr("")


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy])
def test_a_subclass_s_attributes_and_assigned_options_survive(clone):
    ranker = MyRanker("ferries")
    ranker.alpha = 0.25
    assert (clone(ranker).team, clone(ranker).alpha, clone(ranker).scorer) == ("ferries", 0.25, "calendar")


def test_a_subclass_s_private_attribute_is_pickled():
    reranker, restored = MyReranker(), MyReranker.__new__(MyReranker)
    reranker._team = "ferries"
    restored.__setstate__(state := reranker.__getstate__())
    assert state["__pydantic_private__"] == {"_team": "ferries"}
    assert restored == reranker

"""The backbone as a sentence encoder, on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from temps_rag.model.bert import Bert, token_ids
from temps_rag.model.graph import Graph
from temps_rag.model.hub import BACKBONE, ENCODER_FILES, TOKENIZER_SETTINGS, fetch

_MAX_TOKENS = 256
"""Where sentence-transformers cuts a text for this model."""
_MOST_THREADS = 8


class SentenceEncoder:
    """Gives the vectors that sentence-transformers does. They are stored in indexes, so there is no int8."""

    def __init__(self) -> None:
        bert, graph = Bert(fetch(BACKBONE, ENCODER_FILES, also=TOKENIZER_SETTINGS)), Graph()
        states = bert.layers(graph, bert.input(graph), range(bert.depth), int8=False)
        mean = graph.op("ReduceMean", states, axes=[0, 1], keepdims=0)
        self._run = graph.compile(graph.op("LpNormalization", mean))
        self._tokenizer, self._embed = bert.tokenizer, bert.embedder()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """A unit vector for each text. The threads end with the call, so a later fork loses none."""
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            return np.array(list(threads.map(self._vector, texts)))

    def _vector(self, text: str) -> np.ndarray:
        return self._run(self._embed(token_ids(self._tokenizer, text, _MAX_TOKENS), 0))[0]

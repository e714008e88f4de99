"""Questions about integrations/ferry_notices.jsonl, each with words of the notice that answers it."""

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"

FARE_LAST_YEAR, FARE_2021 = "What did an adult pay on the Skerry ferry last year?", "£4.90"
TIMED = [
    ("Where did the Skerry ferry sail from in 1996?", "North Pier"),
    ("Where did the Skerry ferry sail from in 2012?", "Marina Terminal"),
    ("What was the adult fare on the Skerry ferry in 2021?", "£4.90"),
    ("Why was the ferry cancelled on 14 March 2022?", "fog"),
]

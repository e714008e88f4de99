"""From a question and a pool of passages to temporal scores, and their fusion with the retriever's."""

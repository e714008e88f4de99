from temps_rag.times.grammar import Reader, Term


def complete(term: Term, reader: Reader) -> Term:
    return term

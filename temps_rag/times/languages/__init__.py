"""One folder for each language with full support. English has rules of its own; the others are tables."""

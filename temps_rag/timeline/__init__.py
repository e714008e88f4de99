"""A pool's times as one table, each tied to the words around it."""

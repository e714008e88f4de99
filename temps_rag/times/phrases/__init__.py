"""One grammar for every language that is given as tables of words.

The words around a likely time become tokens, each with the roles that the tables give it. Rules are
patterns over roles, so they hold for any language that has those roles.
"""

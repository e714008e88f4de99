"""Sentences, words and languages: what can be said of a text without reading its times."""

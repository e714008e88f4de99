"""Benchmarks: data sets, retrievers, metrics, statistics, generation and reports."""

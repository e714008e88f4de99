"""English: its tables, and hooks for the tests that a table cannot state."""

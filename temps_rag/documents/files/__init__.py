"""A folder of text, Markdown, JSON Lines and CSV files, read into dated passages for `temps-rag search`."""

"""A folder of prose and tables, read into dated passages for `temps-rag search`."""

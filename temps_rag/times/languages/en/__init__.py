"""English: rules in code, since it is read in more depth than the tables of other languages allow."""

"""What dates a corpus, and what looks wrong with that. It needs no model."""

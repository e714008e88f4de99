"""From a language's tables to its vocabulary, and from a text to tokens that carry their roles."""

"""What the LangChain and LlamaIndex components share. Not public."""

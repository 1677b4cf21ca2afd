"""The model: source text to a token stream, the network that reads it, and the tools that train it."""

__version__ = "0.1.0"

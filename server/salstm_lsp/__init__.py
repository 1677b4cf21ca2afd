"""The language server: documents, the completion engine and the protocol."""

"""The Language Server Protocol. Only this package knows pygls and lsprotocol."""

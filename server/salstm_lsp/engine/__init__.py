"""Completion on plain text and positions. Nothing here knows the protocol, and all of it runs on one thread."""

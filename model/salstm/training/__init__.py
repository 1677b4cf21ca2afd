"""Corpora, the torch network, training and evaluation. Needs the `train` extra; the server never imports it."""

"""The three tasks of the SA-LSTM paper, on flattened syntax trees. The server uses none of this."""

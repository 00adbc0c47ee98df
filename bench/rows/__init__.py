"""The rows of the tables that `peers.py` prints."""

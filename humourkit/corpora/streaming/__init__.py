"""Reading a pre-training dump in flat memory: JSON Lines, Parquet and text, in pieces that workers share."""

from humourkit.corpora.streaming.batches import Batch, Tally
from humourkit.corpora.streaming.pieces import DumpOptions, Piece, pieces_of
from humourkit.corpora.streaming.readers import read_piece

__all__ = ["Batch", "DumpOptions", "Piece", "Tally", "pieces_of", "read_piece"]

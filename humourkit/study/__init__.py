"""Whether a score or a set of labels predicts funniness."""

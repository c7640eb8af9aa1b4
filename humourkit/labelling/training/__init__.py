"""Learning a labeller: from sources, through examples by language, to weights and their held-out scores."""

from humourkit.labelling.training.trainer import Training, train_labeller

__all__ = ["Training", "train_labeller"]

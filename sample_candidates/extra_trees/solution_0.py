"""Correct: the forest as it stands."""

from forest import Forest


class ExtraTreesClassifier(Forest):
    pass

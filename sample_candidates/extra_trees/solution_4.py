"""Fault: the worst split kept."""

from forest import Forest


class ExtraTreesClassifier(Forest):
    def choose(self, scores):
        return scores.argmax()

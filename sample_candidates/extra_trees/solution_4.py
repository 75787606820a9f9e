"""Fault: the worst split kept."""

from forest import Forest


class ExtraTrees(Forest):
    def choose(self, scores):
        return scores.argmax()

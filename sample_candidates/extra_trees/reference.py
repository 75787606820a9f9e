"""scikit-learn's forest, with the constructor that the driver uses."""

from sklearn import ensemble


def ExtraTreesClassifier(n_estimators=50, max_features="sqrt", seed=0):
    return ensemble.ExtraTreesClassifier(n_estimators, max_features=max_features, random_state=seed)

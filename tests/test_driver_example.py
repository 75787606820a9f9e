"""The Extra-Trees example: three correct forests and eight faults."""

import pytest
from conftest import SAMPLES

FOLDER = SAMPLES / "extra_trees"
EXAMPLE = (FOLDER, "--driver", FOLDER / "driver.py")
CORRECT = [0, 9, 10]
SYMPTOMS = {
    1: "the Gini impurity of the counts [3, 1] is -9",
    2: "proba[rows] = np.bincount(leaf.codes) / len(leaf.codes)",
    3: "drew a feature twice",
    4: "kept a split on noise over a perfect split",
    5: "the other side of the threshold",
    6: "as if they had one seed",
    7: "shape (50,) against (200,)",
    8: "zero-size array",
}


@pytest.mark.parametrize(("seed", "jobs"), [(1, 1), (2, 3)])
def test_the_correct_forests_form_the_first_cluster(space, seed, jobs):
    found = space.json("select", *EXAMPLE, "--seed", seed, "--jobs", jobs)
    assert [it["members"] for it in found["clusters"]] == [CORRECT, *([fault] for fault in SYMPTOMS)]
    assert [it["passes_examples"] for it in found["clusters"]] == [True] + [False] * 8
    assert found["selected"] == [0]


def test_the_table_names_each_faults_symptom_and_show_its_line(space):
    shown = " ".join(space.run("cluster", *EXAMPLE).stdout.split())
    notes = shown.partition("tell these clusters apart.")[2]
    for fault, symptom in SYMPTOMS.items():
        assert symptom in notes.partition(f"{fault} solution_{fault}.py")[2].partition("solution_")[0]
    assert "line 9, in draw_splits: low, high =" in space.run("show", 8).stdout
    assert "+        return scores.argmax()" in space.run("show", 4).stdout


def test_the_correct_forests_are_within_three_points_of_scikit_learn(space):
    found = space.json("diff", FOLDER / "reference.py", *EXAMPLE, code=1)["candidates"]
    assert [it["index"] for it in found if it["verdict"] == "no_difference_found"] == CORRECT
    for index in CORRECT:
        for probe in found[index]["probes"][-2:]:
            assert float(probe["got"]) == pytest.approx(float(probe["expected"]), abs=0.03)
            assert float(probe["got"]) > 0.9


def test_the_driver_passes_a_forest_that_has_only_the_public_methods(space):
    hidden = """
        from sklearn import ensemble
        class ExtraTreesClassifier:
            def __init__(self, n_estimators=50, max_features="sqrt", seed=0):
                self._model = ensemble.ExtraTreesClassifier(n_estimators, max_features=max_features, random_state=seed)
            def fit(self, X, y): self._model.fit(X, y)
            def predict(self, X): return self._model.predict(X).tolist()
            def predict_proba(self, X): return self._model.predict_proba(X).tolist()
    """
    assert space.run("select", space.candidates(hidden), *EXAMPLE[1:]).stdout == "0\n"

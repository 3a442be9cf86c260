import subprocess
import sys
import traceback

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_breast_cancer, load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import bayescut as bc
from bayescut.sklearn import CutpointClassifier, CutpointTransformer, KernelNB


@pytest.fixture(scope="module")
def cancer():
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    return X.iloc[:, :5], y.map({0: "malignant", 1: "benign"})


class RoundedScores(LogisticRegression):
    """Fits to weighted and to repeated rows differ by 1e-15, which would make or break a tie."""

    def decision_function(self, X):
        return super().decision_function(X).round(9)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        CutpointTransformer(),
        CutpointClassifier(),
        CutpointClassifier(RoundedScores()),
        KernelNB(),
    ],
    ids=repr,
)
def test_scikit_learns_checks_pass(estimator):
    # scikit-learn excuses its own tuned thresholds from this check, and for the same reason.
    moved = {"check_classifiers_train": "predict is not the argmax of predict_proba"}
    excused = moved if getattr(estimator, "estimator", None) else None
    results = estimator_checks.check_estimator(estimator, expected_failed_checks=excused)
    for result in (own for own in results if own["status"] == "xfail"):
        assert "np.argmax(y_prob" in "".join(traceback.format_exception(result["exception"]))
    assert sum(result["status"] == "passed" for result in results) > 40
    estimator_checks.check_dataframe_column_names_consistency(repr(estimator), estimator)


def test_importing_bayescut_does_not_import_scikit_learn():
    code = "import sys, bayescut; bayescut.screen; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("options", [{}, {"method": "kde", "criterion": "bayes", "cost_fn": 4}])
def test_the_transformer_cuts_as_cutpoint_does(cancer, options):
    X, y = cancer[0].copy(), cancer[1]
    X.iloc[::7, 1] = np.nan
    cutter = CutpointTransformer(pos_label="benign", **options).set_output(transform="pandas")
    sides = cutter.fit_transform(X, y)
    assert list(sides) == list(X)
    for name, rule in zip(X, cutter.rules_, strict=True):
        alone = bc.cutpoint(X[name], y, positive="benign", max_cuts=1, n_resamples=0, **options)
        assert rule == alone.rule
        expected = pd.Series(rule.predict(X[name])).map({"benign": 1.0, "malignant": 0.0})
        assert sides[name].equals(expected)


def test_the_transformer_gives_a_column_for_each_of_many_classes():
    X, y = load_iris(return_X_y=True, as_frame=True)
    cutter = CutpointTransformer(method="empirical").set_output(transform="polars")
    sides = cutter.fit_transform(X, y)
    assert sides.shape == (150, 12)
    assert np.array_equal(sides["petal length (cm)_0"], y == 0)
    assert cutter.set_params(pos_label=2).fit_transform(X, y).columns == list(X)


def test_adjacent_single_precision_values_stay_apart():
    X = np.array([[1], [np.nextafter(np.float32(1), np.float32(2))]], np.float32)
    assert CutpointTransformer(method="empirical").fit_transform(X, [0, 1]).tolist() == [[0], [1]]


@pytest.mark.parametrize("positive", ["benign", "malignant"])
@pytest.mark.parametrize("response", ["decision_function", "predict_proba"])
def test_the_classifier_cuts_the_held_out_scores(cancer, positive, response):
    X, y = cancer
    model = make_pipeline(StandardScaler(), LogisticRegression())
    options = {"method": "empirical", "criterion": "bayes", "cost_fn": 5}
    tuned = CutpointClassifier(model, pos_label=positive, response_method=response, **options)
    scores = cross_val_predict(model, X, y, method=response)
    scores = (np.column_stack([-scores, scores]) if scores.ndim == 1 else scores).T
    score = scores[int(positive == "malignant")]
    expected = bc.cutpoint(score, y, positive=positive, max_cuts=1, n_resamples=0, **options)
    assert tuned.fit(X, y).rule_.cuts == pytest.approx(expected.cuts)
    predicted = tuned.predict(X)
    assert np.mean(predicted[y == positive] == positive) > np.mean(predicted == y) > 0.8


@pytest.mark.parametrize("positive", ["benign", "malignant"])
def test_the_classifier_follows_its_rule_on_the_cut_itself(cancer, positive):
    X, y = cancer
    fitted = CutpointClassifier(feature="mean area", pos_label=positive).fit(X, y)
    at = X.iloc[:3].assign(**{"mean area": fitted.rule_.cuts[0] + np.array([-1e-9, 0, 1e-9])})
    assert fitted.predict(at).tolist() == fitted.rule_.predict(at).tolist()
    assert fitted.predict(at).tolist() == ["benign", "malignant", "malignant"]


def test_the_classifier_chooses_the_screens_winner(cancer):
    best = bc.screen(*cancer, positive="malignant").winner.rule
    assert CutpointClassifier(method="empirical").fit(*cancer).rule_ == best


def test_a_fitted_estimator_and_grouped_folds(cancer):
    X, y = cancer
    fitted = GaussianNB().fit(X[::2], y[::2])
    assert CutpointClassifier(fitted, cv="prefit").fit(X[1::2], y[1::2]).estimator_ is fitted
    grouped = CutpointClassifier(GaussianNB(), cv=GroupKFold(3)).fit(X, y, groups=X.index // 9)
    assert grouped.score(X, y) > 0.85


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (CutpointClassifier(GaussianNB(), feature=0), "only one"),
        (CutpointClassifier(cv=3), "Give an estimator"),
        (CutpointClassifier(feature="mean are"), "Did you mean 'mean area'"),
        (CutpointClassifier(GaussianNB(), response_method="decision_function"), "has no"),
        (CutpointTransformer(pos_label="ill"), "'benign', 'malignant'"),
        (CutpointTransformer(cost_fn=3), "^Costs have no effect"),
        (KernelNB(priors=[0.5, 0.6]), "sum to 1"),
        (KernelNB(bandwidth=-1), "bandwidth"),
    ],
)
def test_bad_parameters_name_their_fix(cancer, estimator, message):
    with pytest.raises(bc.InputError, match=message):
        estimator.fit(*cancer)


def test_naive_bayes_equals_a_product_of_scipys_densities():
    X, y = load_iris(return_X_y=True)
    fitted = KernelNB(priors=[0.2, 0.3, 0.5]).fit(X, y)
    new, expected = X[::5] + 0.03, np.log([[0.2, 0.3, 0.5]] * 30)
    new[::2, 3] = np.nan
    for code, feature in np.ndindex(3, 4):
        own = X[y == code, feature]
        bandwidth = 0.9 * min(own.std(ddof=1), stats.iqr(own) / 1.34) * 50**-0.2
        density = stats.gaussian_kde(own, bandwidth / own.std(ddof=1))
        known = ~np.isnan(new[:, feature])
        expected[known, code] += density.logpdf(new[known, feature])
    assert fitted.predict_joint_log_proba(new) == pytest.approx(expected, rel=1e-9)


def test_naive_bayes_changes_class_at_the_kernel_cut(cancer):
    x, y = cancer[0][["mean radius"]].to_numpy(), cancer[1]
    options = {"method": "kde", "criterion": "bayes", "max_cuts": 1, "n_resamples": 0}
    cut = bc.cutpoint(x[:, 0], y, positive="malignant", **options).cut
    assert KernelNB().fit(x, y).predict_proba([[cut]])[0] == pytest.approx([0.5, 0.5])


def test_naive_bayes_ignores_units_and_copes_with_point_masses():
    X, y = load_iris(return_X_y=True)
    X = np.column_stack([X[:, :2], np.ones(150), np.where(y == 0, 0, X[:, 2])])
    expected = KernelNB().fit(X, y).predict_proba(X)
    X *= [1e-12, -1e12, 3, 1e-9]
    fitted = KernelNB().fit(X, y)
    assert fitted.predict_proba(X) == pytest.approx(expected)
    assert np.isnan(fitted.bandwidths_).all(axis=0).tolist() == [False, False, True, False]
    assert fitted.predict_proba(X * 1e6).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("steps", "grid"),
    [
        ([CutpointTransformer(), LogisticRegression()], {"method": ["empirical", bc.Kde("sj")]}),
        ([CutpointClassifier()], {"feature": ["mean texture", "mean area"]}),
        ([CutpointClassifier(KernelNB())], {"estimator__bandwidth": ["nrd0", 1e4]}),
        ([KernelNB()], {"bandwidth": ["nrd0", 1e4]}),
    ],
)
def test_pipelines_are_searched(cancer, steps, grid):
    pipeline = make_pipeline(*steps)
    grid = {f"{pipeline.steps[0][0]}__{name}": values for name, values in grid.items()}
    search = GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc", error_score="raise").fit(*cancer)
    assert search.best_score_ > 0.9
    assert len(set(search.cv_results_["mean_test_score"])) == 2

"""A rule for choosing a treatment remembers which results are good."""

import json

import numpy as np
import pytest

import bayescut as bc

RNG = np.random.default_rng(0)
X, ARM = RNG.normal(size=200), np.arange(200) % 2
PAIN = RNG.normal(size=200) - 2 * ARM * X  # the drug lowers it where x is high
ROWS = {"x": X, "noise": RNG.normal(size=200), "arm": ARM, "pain": PAIN, "died": 1 * (PAIN > 0)}
QUICK = {"data": ROWS, "method": "empirical", "n_resamples": 0}


def pain(**options):
    return bc.Benefit(bc.Continuous("pain"), "arm", **options)


def effect(rule, y, **options):
    return bc.apply(rule, ROWS, y=y, **options).validation.metrics["effect_treated"].apparent


def difference(rule, column):
    """The control arm's mean less the treated arm's, among those whom the rule treats."""
    treats = rule.predict(X) == 1
    return ROWS[column][treats & (ARM == 0)].mean() - ROWS[column][treats & (ARM == 1)].mean()


@pytest.fixture
def saved(tmp_path):
    bc.cutpoint("x", pain(better="lower"), **QUICK).rule.save(tmp_path / "rule.json")
    return tmp_path / "rule.json"


def test_a_saved_rule_brings_which_values_are_better_unless_the_user_says(saved):
    fall = difference(bc.load(saved), "pain")
    assert fall > 1
    assert effect(saved, pain()) == pytest.approx(fall)
    assert effect(saved, pain(better="higher")) == pytest.approx(-fall)


def test_the_rule_of_a_screen_or_of_a_stated_cut_brings_it_too():
    screened = bc.screen(["x", "noise"], pain(better="lower"), data=ROWS, n_folds=0).winner.rule
    stated = bc.assess(0, "x", pain(better="lower"), data=ROWS, direction="higher").rule
    for rule in (screened, stated):
        assert effect(rule, pain()) == pytest.approx(difference(rule, "pain"))


def test_a_rule_brings_its_good_label_but_a_one_is_not_taken_among_other_codes():
    died = bc.Benefit("died", "arm")
    rule = bc.cutpoint("x", died, positive=0, **QUICK).rule
    assert effect(rule, died) == pytest.approx(difference(rule, "died"))
    assert effect(rule, died, positive=1) == pytest.approx(-difference(rule, "died"))
    with pytest.raises(bc.InputError, match="positive"):
        bc.apply(bc.cutpoint("x", died, **QUICK).rule, ROWS | {"died": ROWS["died"] + 1}, y=died)


def test_a_gain_in_a_mean_is_not_compared_with_one_in_a_proportion(saved):
    both = bc.apply(saved, ROWS, y=bc.Benefit("died", "arm"), positive=0).replication
    assert not both.changes
    assert "another kind of outcome" in both.reason
    assert bc.apply(saved, ROWS, y=pain()).replication.changes


def test_a_damaged_record_of_the_outcome_is_refused(saved):
    document = json.loads(saved.read_text())
    assert document["trial"] == {"kind": "continuous", "better": "lower", "good": None}
    document["trial"]["better"] = "less"
    saved.write_text(json.dumps(document))
    with pytest.raises(bc.InputError, match="damaged: its record of the trial"):
        bc.load(saved)

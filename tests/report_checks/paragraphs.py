"""A methods paragraph, held to the figures that its steps left in the result's JSON.

A table of claims maps the pattern of each sentence to a witness: a function of the JSON that says
whether the step ran. Every sentence must be in the table, and be there just when its step ran.
"""

import html
import re

_ADDRESS = re.compile(r"\. (doi:10\.\d{4,}/\S+|https://www\.jstor\.org/stable/\d+)$")
_CODE_NAMES = re.compile(r"\b(\w+_\w+|f1|mcc|ppv|npv|youden|nrd0|sj|kde|boxcox|knn|qda|lda)\b|>=")


def paragraph_in(path):
    """The sentences of a report's methods paragraph, as one text, and its references."""
    prose = re.search('<div class="prose">(.*?)<span class="tools"', path.read_text("utf-8"), re.S)
    paragraphs, works = (
        re.findall(own, prose[1]) for own in ("<p>(.*?)</p>", r"<div>\d+\. (.*?)<")
    )
    return html.unescape(" ".join(paragraphs)), list(map(html.unescape, works))


def paragraph_faults(text, references, claims, facts, *, names=()):
    """What is wrong with a paragraph. `names` are the user's words, which may look like code."""
    marks = list(dict.fromkeys(map(int, re.findall(r"\[(\d+)\]", text))))
    faults = [f"no DOI: {work}" for work in references if not _ADDRESS.search(work)]
    if marks != list(range(1, len(references) + 1)):
        faults.append("the references are not those cited, in order")
    text = re.sub(r" \[\d+\]", "", text)
    for sentence in filter(None, re.split(r"(?<=\.) +(?=[A-Z])", text.strip())):
        if not any(re.match(pattern, sentence) for pattern in claims):
            faults.append(f"from no known step: {sentence}")
    for pattern, witness in claims.items():
        is_claimed, ran = bool(re.search(pattern, text)), bool(witness(facts))
        if is_claimed != ran:
            faults.append(f"{'claimed, but did not run' if is_claimed else 'left out'}: {pattern}")
    for name in sorted(names, key=len, reverse=True):
        text = text.replace(name, "")
    text = re.sub(r"The rule \(.*?\) was stated", "", text)
    return faults + [f"a code name: {found[0]}" for found in _CODE_NAMES.finditer(text)]


def _searched(j):
    return j["method"] != "stated"


def _has_design(j):
    return j["columns"].keys() & {"weights", "cluster"}


def _pooled(j):
    return j["rows"]["below_limit"] or j["rows"]["above_limit"]


def _takes_limits(j):
    return any("takes values past a detection limit" in note for note in j["notes"])


def _validated(j):
    return j["resamples"] and j["cuts"]


def _zone_ends(j):
    zone = (j["grey_zone"] or {}).get("zone")
    return zone and sum(not isinstance(end, str) for end in zone)


def _groups(j, key):
    return (j["subgroups"] or {}).get(key)


_ROWS = {
    r"We excluded a further": lambda j: j["rows"]["dropped"],
    r"We used bayescut": lambda j: True,
}
_WEIGHTING = {
    r"By .*, the rows stand for": lambda j: "counts" in j["columns"],
    r"All figures but counts of rows are weighted": lambda j: "weights" in j["columns"],
    r"The rows lie in [\d,]+ clusters": lambda j: "cluster" in j["columns"],
    r"The effective sample size is": _has_design,
}

# The JSON of a cutpoint, with "others": how many more methods its report shows.
CUTPOINT = {
    **_ROWS,
    **_WEIGHTING,
    r"We assessed .* as a marker of": lambda j: True,
    r"Values past a detection limit": _pooled,
    r"We sought the cut-off": _searched,
    r"We sought [^.]* among those at which": lambda j: j["floors"],
    r"The method took values past a detection limit": _takes_limits,
    r"The direction was taken from": lambda j: (
        _searched(j) and j["settings"]["direction"] == "auto"
    ),
    r"(Higher|Lower) values were specified": lambda j: (
        _searched(j) and j["settings"]["direction"] != "auto"
    ),
    r"The cut-off was not prespecified": lambda j: _searched(j) and j["cuts"],
    r"No cut-off was prespecified, and none": lambda j: _searched(j) and not j["cuts"],
    r"The rule .* was stated for the analysis": lambda j: not _searched(j),
    r"Which side of the cut-off is positive": lambda j: any(
        note.startswith("No direction was stated") for note in j["notes"]
    ),
    r"The assumption of .* was checked": lambda j: j["shape"],
    r"The assumption of .* and was rejected": lambda j: j["shape"] and j["shape"]["is_rejected"],
    r"The models were location-scale": lambda j: "model_weights" in j["details"],
    r"The observed optimum was used": lambda j: any("contradict" in note for note in j["notes"]),
    r"The whole estimate was repeated on": lambda j: j["resamples"] and j["method"] != "auto",
    r"Each model was refitted": lambda j: j["resamples"] and j["method"] == "auto",
    r"The [\d.]+% confidence interval was read": _validated,
    r"No resamples were drawn": lambda j: _searched(j) and not j["resamples"],
    r"Apparent performance was measured": _validated,
    r"Validated sensitivity and specificity are": _validated,
    r"Validated [^.]* allowance for any lead": lambda j: _validated(j) and not j["floors"],
    r"The interval of each measure spans": _validated,
    r"The [\d.]+% confidence intervals of proportions are exact": lambda j: not _searched(j),
    r"Each proportion's limits used its effective": _has_design,
    r"The interval of the area under the ROC curve": lambda j: j["metrics"]["auc"]["interval"],
    r"Measures that depend on prevalence": lambda j: True,
    r"Measures [^.]* a stated prevalence": lambda j: j["settings"]["prevalence"],
    r"Association was tested by the \S+ permutation": lambda j: _searched(j) and not _has_design(j),
    r"Association was tested by the \S+ score": lambda j: _searched(j) and _has_design(j),
    r"Association between the rule's call": lambda j: not _searched(j),
    r"The probability that the rule meets": lambda j: j["floors"] and j["cuts"],
    r"We also searched the observed values for a rule-out": lambda j: j["grey_zone"],
    r"A single cut-off met both aims": lambda j: j["grey_zone"] and _zone_ends(j) is None,
    r"There was no [^.]* so the grey zone was left open": lambda j: _zone_ends(j) in (0, 1),
    r"The values between the two formed the grey zone": lambda j: _zone_ends(j) == 2,
    r"The analysis was repeated in subgroups": lambda j: _groups(j, "results"),
    r"The subgroup .* could not be analysed": lambda j: _groups(j, "skipped"),
    r"Where [^.]* their cut-offs were compared": lambda j: _groups(j, "p_value") is not None,
    r"The cut-off with the least expected cost was found": lambda j: j.get("sweep"),
    r"For comparison, the analysis was repeated": lambda j: j.get("others"),
}

SCREEN = {
    **_ROWS,
    **_WEIGHTING,
    r"These sizes are those of": lambda j: j["columns"],
    **dict.fromkeys(
        [
            r"We screened",
            r"Each feature was treated alike",
            r"We sought the cut-off",
            r"The direction was taken from|(Higher|Lower) values were specified",
            r"The cut-off was not prespecified|No cut-off was prespecified",
            r"Features were ranked by p-value",
            r"Each p-value is the",
            r"The false discovery rate was controlled",
        ],
        lambda j: True,
    ),
    r"The assumption of .* was checked": lambda j: j["shape"],
    r"The method took values past a detection limit": lambda j: _takes_limits(
        j["analyses"].get(j["winner"]["feature"], j)
    ),
    r"That check was of the first feature only": lambda j: j["shape"],
    r"Family-wise p-values came from": lambda j: "family_p_value" in j["table"][0],
    r"The best rule was assessed by": lambda j: j["winner"]["validated"],
    r"Its intervals are score intervals": lambda j: j["winner"]["validated"],
    r"The first [^.]* analysed in full": lambda j: j["analyses"],
}

TRACED = {r"The boundary was traced over": lambda j: True, r"We used bayescut": lambda j: True}

FITTED = {
    **_ROWS,
    **TRACED,
    r"We fitted a classifier of": lambda j: True,
    r"The boundary was not prespecified": lambda j: True,
    r"The error was estimated by": lambda j: j["validation"],
    r"The classifier was refitted": lambda j: j["band"],
    r"The band is where": lambda j: j["band"],
}

MIXTURE = {
    **TRACED,
    r"The Bayes rule, which calls": lambda j: True,
    r"Its (error|expected cost) was computed by": lambda j: True,
}

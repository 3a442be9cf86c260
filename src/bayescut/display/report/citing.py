"""What methods paragraphs share: numbered references, exclusions and the software."""

from collections.abc import Iterable, Iterator

from bayescut import __version__
from bayescut.core.summary import Statement
from bayescut.display.report.page import Prose
from bayescut.io.records import Rows

_WORKS = {
    "stard": "Bossuyt PM, Reitsma JB, Bruns DE, et al. STARD 2015: an updated list of essential "
    "items for reporting diagnostic accuracy studies. BMJ 2015;351:h5527.",
    "youden": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32-35.",
    "fluss": "Fluss R, Faraggi D, Reiser B. Estimation of the Youden index and its associated "
    "cutoff point. Biom J 2005;47:458-472.",
    "bootstrap": "Efron B, Tibshirani RJ. An Introduction to the Bootstrap. New York: Chapman & "
    "Hall; 1993.",
    "632": "Efron B, Tibshirani R. Improvements on cross-validation: the .632+ bootstrap "
    "method. J Am Stat Assoc 1997;92:548-560.",
    "wilson": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "J Am Stat Assoc 1927;22:209-212.",
    "clopper": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in "
    "the case of the binomial. Biometrika 1934;26:404-413.",
    "delong": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
    "1988;44:837-845.",
    "holm": "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat "
    "1979;6:65-70.",
    "fdr": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 1995;57:289-300.",
    "max-t": "Westfall PH, Young SS. Resampling-Based Multiple Testing. New York: Wiley; 1993.",
    "selection": "Ambroise C, McLachlan GJ. Selection bias in gene extraction on the basis of "
    "microarray gene-expression data. Proc Natl Acad Sci USA 2002;99:6562-6566.",
    "elements": "Hastie T, Tibshirani R, Friedman J. The Elements of Statistical Learning. 2nd ed. "
    "New York: Springer; 2009.",
    "blanche": "Blanche P, Dartigues JF, Jacqmin-Gadda H. Estimating and comparing time-dependent "
    "areas under receiver operating characteristic curves for censored event times with competing "
    "risks. Stat Med 2013;32:5381-5397. doi:10.1002/sim.5958",
}


class Citations:
    """Call it with a work's key for the mark that cites it.

    >>> cite = Citations()
    >>> cite("holm"), cite("youden"), cite("holm")
    ('[1]', '[2]', '[1]')
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, key: str) -> str:
        return f"[{self._numbers.setdefault(key, len(self._numbers) + 1)}]"

    def prose(self, *paragraphs: Iterable[str | Statement]) -> Prose:
        """Join each paragraph's sentences, and list the works that they cited."""
        texts = [" ".join(map(self._cited, sentences)) for sentences in paragraphs]
        return Prose(texts, [_WORKS[key] for key in self._numbers])

    def _cited(self, sentence: str | Statement) -> str:
        if isinstance(sentence, str):
            return sentence
        return " ".join([sentence.text.removesuffix("."), *map(self, sentence.cites)]) + "."


def exclusions(rows: Rows) -> Iterator[str]:
    """A sentence on the rows left out, if any were."""
    if rows.dropped:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in rows.dropped.items())
        lost = rows.read - rows.used
        yield f"We excluded a further {lost:,} {'row' if lost == 1 else 'rows'} ({reasons})."


def software(seed: int | None = None) -> str:
    """A sentence with the version, and the seed if there is one."""
    seeded = "" if seed is None else f" with the random seed {seed}"
    return f"We used bayescut {__version__}{seeded}."

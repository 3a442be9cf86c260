"""The questions in plain words, each with its command and the choices that it asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

ControlKind: TypeAlias = Literal[
    "column", "columns", "pair", "label", "labels", "order", "choice", "text", "lines", "switch",
    "upload",
]  # fmt: skip


@dataclass(frozen=True)
class Control:
    """One choice of a form, which gives one flag of a command.

    Attributes
    ----------
    name
        The flag without its hyphens, and the name in the page's address.
    of, after
        The control that chooses its column, and others that alter what it means. A change in any
        empties this one.
    needed, unless
        It must be filled in, unless a control so named is, or the column it is `of` is not.
    default
        What leaving it empty means.
    heading
        Starts a group of controls.
    """

    name: str
    title: str
    kind: ControlKind = "column"
    help: str = ""
    of: str = ""
    after: str = ""
    needed: bool = False
    unless: Sequence[str] = ()
    default: str = ""
    choices: Sequence[str] = ()
    heading: str = ""


@dataclass(frozen=True)
class Question:
    """`main` controls are in view, and those made from the `options` are folded away.

    Attributes
    ----------
    options
        Classes of options, as "module:Class" within the package. They load on first use.
    outcome
        The public name of the kind of outcome, whose own options are added.
    flag
        The flag that says so: a message that names it means this question.
    fixed
        Flags that are always given.
    """

    title: str
    about: str
    command: str
    main: Sequence[Control]
    options: Sequence[str]
    outcome: str = ""
    flag: str = ""
    fixed: Sequence[str] = ()


_MARKER = Control("x", "Marker", help="The measurement to cut.", needed=True)
_MARKERS = Control("x", "Markers", "columns")
_OUTCOME = Control("y", "Outcome", help="The column with the two classes.", needed=True)
_POSITIVE = Control(
    "positive", "Positive class", "label", "The one to find.", "y", needed=True,
    unless=("continuous", "order"),
)  # fmt: skip
EVENT = replace(_POSITIVE, title="Event", help="The status that is the event.")
GOOD_RESULT = replace(
    _POSITIVE, title="Good result", help="The label that treating aims at. A measurement has none."
)
BAD_EVENT = replace(EVENT, help="The status that treating aims to prevent.")
# Choosing an arm or a time changes what the positive label means, so it is asked for again.
_OF_ANY_OUTCOME = replace(_POSITIVE, after="arm time")
_LABELS = Control(
    "labels",
    "Table of samples",
    "upload",
    "Only if your file has a row for each marker and a column for each sample: a second file, "
    "with a row for each sample and its outcome.",
)
_EVERY_MARKER = replace(_MARKERS, help="With none chosen, every numeric column.")

_ROWS, _TIME = "io.roles:RowOptions", ("cli.outcomes:_TimeFlag", "io.survival:Survival")
_ANY_OUTCOME = (
    *_TIME, "io.ordered:Ordered", "cli.outcomes:_ContinuousFlag", "io.continuous:Continuous",
    "cli.outcomes:_ArmFlag", "io.benefit:Benefit",
)  # fmt: skip
_SETTINGS, _CRITERION = "analyses.settings:Settings", "cli.choices:CriterionFlags"
_CUT = _SETTINGS, "analyses.settings:Grouped", _ROWS
_TWO_CLASSES = _SETTINGS, _CRITERION, "analyses.settings:Further", _ROWS
_FEATURES = "analyses.screen.options:FeatureOptions"

QUESTIONS = {
    "diagnosis": Question(
        "A diagnosis",
        "Where should a marker be cut to tell two classes apart?",
        "cut",
        [_MARKER, _OUTCOME, _POSITIVE],
        [
            *_TWO_CLASSES,
            "cli.cut:_WorthFlags",
            "cli.cut:_SweepFlags",
            "analyses.assess:BandOptions",
        ],
    ),
    "survival": Question(
        "Survival",
        "Which cut parts high risk from low, in the time to an event?",
        "cut",
        [
            _MARKER,
            Control("time", "Time", help="To the event, or to the last follow-up.", needed=True),
            replace(_OUTCOME, title="Status", help="How the follow-up ended."),
            EVENT,
            Control(
                "horizon", "Horizon", "text", "Cut for the event by this time.", default="none"
            ),
        ],
        _TWO_CLASSES,
        outcome="Survival",
        flag="time",
    ),
    "stages": Question(
        "Stages",
        "Which cuts part three or more ordered classes?",
        "cut",
        [
            _MARKER,
            replace(_OUTCOME, help="The column with the stages."),
            Control(
                "order",
                "Order",
                "order",
                "1 is the least severe. Labels with one number are merged.",
                of="y",
                needed=True,
            ),
        ],
        _CUT,
        outcome="Ordered",
        flag="order",
    ),
    "measured": Question(
        "A measured outcome",
        "At which value of a marker does the mean of an outcome change?",
        "cut",
        [_MARKER, replace(_OUTCOME, help="A column of numbers.")],
        _CUT,
        outcome="Continuous",
        flag="continuous",
        fixed=["--continuous"],
    ),
    "benefit": Question(
        "Treatment benefit",
        "In a trial, past which value of a marker does the treatment help?",
        "cut",
        [
            _MARKER,
            Control("arm", "Arm", help="The column with each row's treatment.", needed=True),
            Control(
                "treated", "Treated arm", "label", "The other is the control.", "arm", needed=True
            ),
            replace(_OUTCOME, help="Two labels, a measurement, or the status at a time."),
            Control("time", "Time", help="Only for a time to an event. It needs a horizon."),
            Control("horizon", "Horizon", "text", "Compare the arms by the event by this time."),
            replace(GOOD_RESULT, after="time"),
            Control("continuous", "The outcome is a measurement", "switch"),
            Control(
                "better",
                "Better values",
                "choice",
                "Only for a measurement: lower for pain, say.",
                of="y",
                choices=("higher", "lower"),
            ),
        ],
        [*_TIME, *_CUT],
        outcome="Benefit",
        flag="arm",
    ),
    "markers": Question(
        "Comparing markers",
        "Is one marker better than another, on the same rows?",
        "markers",
        [_OUTCOME, _POSITIVE, replace(_MARKERS, help="Choose two or more.", needed=True)],
        ["analyses.markers.options:PairOptions", _SETTINGS, _CRITERION, _ROWS, *_TIME],
    ),
    "screen": Question(
        "Many markers",
        "Which of many markers have a real cut, with false discoveries controlled?",
        "screen",
        [_OUTCOME, _OF_ANY_OUTCOME, _EVERY_MARKER, _LABELS],
        [_FEATURES, "analyses.screen.options:ScreenSettings", _CRITERION, _ROWS, *_ANY_OUTCOME],
    ),
    "panel": Question(
        "Combining markers",
        "How well does one score from several markers do, and where is its cut?",
        "panel",
        [_OUTCOME, _POSITIVE, _EVERY_MARKER, _LABELS],
        [_FEATURES, "analyses.panel.options:PanelSettings", _CRITERION, _ROWS, *_TIME],
    ),
    "boundary": Question(
        "A boundary",
        "Where do the classes divide, on two measurements together?",
        "boundary",
        [
            Control("x", "Measurements", "pair", "The first is drawn across.", needed=True),
            replace(_OUTCOME, help="The column with the classes, two or more."),
        ],
        ["boundaries.fitting.options:BoundaryOptions"],
    ),
    "validate": Question(
        "Validating a saved rule",
        "How does a rule from an earlier study do on these rows?",
        "apply",
        [
            Control("rule", "Saved rule", "upload", "The .json of a rule or model.", needed=True),
            replace(_OUTCOME, help="What happened. Any time or arm goes under “Further options”."),
            Control("x", "Marker", help="If it has another name here.", default="as saved"),
            replace(
                _OF_ANY_OUTCOME,
                help="If it has another name here.",
                needed=False,
                default="as saved",
            ),
        ],
        ["analyses.settings:Scoring", "analyses.settings:Grouped", _ROWS, *_ANY_OUTCOME],
    ),
    "plan": Question(
        "Planning a study",
        "How many cases and controls are needed? This needs no file.",
        "sample-size",
        [
            Control("width", "Width", "text", heading="The aim: give one"),
            Control("floor", "Floor", "text"),
            Control("loss", "Loss", "text"),
            Control("auc", "AUC", "text", heading="What you expect: give one, or a pilot"),
            Control("sensitivity", "Sensitivity", "text"),
            Control("specificity", "Specificity", "text"),
            Control("x", "Marker", default="no pilot", heading="The file as a pilot"),
            Control("y", "Outcome", default="no pilot"),
            _POSITIVE,
        ],
        ["analyses.planning.options:StudyAim", "analyses.planning.options:Assumptions", _ROWS],
    ),
}

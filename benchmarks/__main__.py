"""Run the benchmark suites and print their tables as Markdown."""

import argparse
import compileall
from importlib import import_module

import bayescut

SUITES = [
    "cutpoint_accuracy",
    "cutpoint_uncertainty",
    "validation",
    "designs",
    "risk_accuracy",
    "horizon",
    "ordered",
    "continuous",
    "benefit",
    "paired_markers",
    "panel_accuracy",
    "usefulness",
    "planning",
    "thresholds",
    "boundary_speed",
    "true_models",
    "screen_speed",
    "screen_accuracy",
    "screen_survival",
    "fit_accuracy",
    "fit_coverage",
    "fit_bayes_error",
    "fit_speed",
    "cutpoint_speed",
    "feature_speed",
    "output_speed",
    "agreement",
    "r_calls",
    "reading_speed",
    "app_speed",
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"default: all of {', '.join(SUITES)}")
    parser.add_argument("--quick", action="store_true", help="smaller inputs and fewer samples")
    parser.add_argument("--features", nargs="+", metavar="NAME", help="only these of feature_speed")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"unknown suite: {', '.join(unknown)}")
    # As an installer does, so that no new process is timed compiling the package.
    compileall.compile_dir(bayescut.__path__[0], quiet=2)
    if options.features:
        speed = import_module("benchmarks.feature_speed")
        if set(options.features) - set(speed.FEATURES):
            parser.error(f"the features are {', '.join(speed.FEATURES)}")
        speed.run(options.quick, options.features)
    for name in options.suites if options.features else options.suites or SUITES:
        import_module(f"benchmarks.{name}").run(options.quick)

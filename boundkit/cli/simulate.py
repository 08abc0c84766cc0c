import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from inspect import signature
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from boundkit.cli.shared import json_option, out_option, print_json, write_report
from boundkit.errors import BoundkitError, suggestion

_OF_A_PROBLEM = ("d", "noise", "n_0", "edge", "data", "label", "ignore", "decimal", "encoding")
_EXAMPLES = """\b
Examples:
  boundkit simulate --n 200 -T 3 --gamma 1/4
  boundkit simulate --data tumours.csv --label diagnosis --n 50,100,200 --save sweep.csv
  boundkit simulate --learner sklearn.neighbors:KNeighborsClassifier --n 50
  boundkit simulate --scheme rectangles --n 500"""


def _listed(context: click.Context, option: click.Parameter, values: Sequence[str]) -> list[str] | None:
    return [value for listed in values for value in listed.split(",")] or None


def _imported(context: click.Context, option: click.Parameter, name: str | None) -> object:
    if name is None:
        return None
    sys.path.append(str(Path.cwd()))
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise BoundkitError(
            f"Cannot import --{option.name} {name}: {error}. Write it as module:name."
        ) from None


def _built(kind: str, name: str, known: Mapping[str, Callable[..., Any]], options: dict[str, Any]) -> Any:
    if name not in known:
        raise BoundkitError(f"There is no {kind} '{name}'.{suggestion(name, known)} Use: {', '.join(known)}.")
    for option in options.keys() - signature(known[name]).parameters:
        raise BoundkitError(f"--{option.replace('_', '-')} has no meaning for {name}. Leave it out.")
    return known[name](**options)


def _problem(problem: str | None, scheme: str | None, options: dict[str, Any]) -> Any:
    from boundkit.compression import schemes
    from boundkit.data import problems

    if sum(source is not None for source in (problem, scheme, options.get("data"))) > 1:
        raise BoundkitError("Give only one of --problem, --scheme and --data.")
    if len(options.keys() & {"data", "label"}) == 1:
        raise BoundkitError("--data FILE and --label COLUMN go together. Give both.")
    if "data" in options:
        return _built("problem", "--data", {"--data": problems.from_csv}, options)
    if scheme is not None:
        return _built("scheme", scheme, schemes.BUILT_IN, options)
    return _built("problem", "gaussian" if problem is None else problem, problems.BUILT_IN, options)


_several = partial(click.option, multiple=True, callback=_listed)


@click.command("simulate", epilog=_EXAMPLES)
@_several("--n", metavar="N,...", default=["200"], help="The sample size. [default: 200]")
@_several("-T", "--T", "T", metavar="T,...", help="Rounds of boosting. [default: 3]")
@_several("--gamma", metavar="G,...", help="Errors are clipped to [gamma, 1 - gamma]. [default: 1/10]")
@click.option(
    "--problem",
    metavar="NAME",
    help="gaussian (the default), noisy_threshold, checkerboard, ringnorm, threenorm or halfspace.",
)
@click.option("--d", metavar="D", help="The number of its features.")
@click.option("--noise", metavar="P", help="The share of its labels that are flipped.")
@click.option("--data", metavar="FILE", help="A CSV file, whose rows are the population.")
@click.option("--label", metavar="COLUMN", help="Its column of two labels.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column that is no feature.")
@click.option("--decimal", metavar="MARK", help="Its decimal mark, if the numbers leave that open.")
@click.option("--encoding", metavar="NAME", help="Its encoding. [default: utf-8]")
@click.option("--base", metavar="MODULE:NAME", callback=_imported, help="A base learner in place of stumps.")
@click.option("--learner", metavar="MODULE:NAME", callback=_imported, help="A learner in place of AdaBoost.")
@click.option(
    "--scheme",
    metavar="NAME",
    help="A compression scheme: thresholds, rays, intervals, rectangles, majority or resampling.",
)
@click.option("--delta", metavar="P", help="The failure probability that it is held to. [default: 1/20]")
@click.option("--n-0", metavar="N", help="The examples that its weak learner sees.")
@click.option("--edge", metavar="E", help="The edge of its weak learner.")
@click.option("--exact", is_flag=True, help="Go through every sample of a small population.")
@click.option("--samples", metavar="N", help="Samples to draw. [default: 2000, or 200 for a slow learner]")
@click.option(
    "--replacements", metavar="N", help="Refits of each. [default: 256, or 16 for your own learner]"
)
@click.option(
    "--level", metavar="P", default="0.99", show_default=True, help="The confidence of the intervals."
)
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same result.")
@click.option("--jobs", type=int, help="Workers. [default: one for each core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--save", metavar="FILE", help="Keep each finished run in a .csv or .json file, and go on from it."
)
@out_option
@json_option
def command(problem: str | None, scheme: str | None, out: Path | None, as_json: bool, **options: Any) -> None:
    """Measure stability or risk, beside the bounds on it. Several values of n, T or gamma make a sweep."""
    from boundkit import worker
    from boundkit.report.console import console, progress_bars
    from boundkit.report.simulations import run_screen, sweep_screen
    from boundkit.runs.simulate import simulate
    from boundkit.runs.sweep import Sweep, sweep

    options = {"jobs": worker.cores()} | {
        name: value for name, value in options.items() if value not in (None, ())
    }
    source = _problem(problem, scheme, {name: options.pop(name) for name in _OF_A_PROBLEM if name in options})
    if scheme is None and "learner" not in options:
        options.setdefault("T", ["3"])
    axes = {name: options.pop(name) for name in ("n", "T", "gamma") if name in options}
    with progress_bars() as bars:
        options["progress"] = partial(bars, "Simulating")
        if "save" in options or any(len(values) > 1 for values in axes.values()):
            found: Any = sweep(source, **axes, **options)
        else:
            found = simulate(source, **{name: values[0] for name, values in axes.items()}, **options)
    if as_json:
        print_json(found.to_json())
    else:
        console().print(*(sweep_screen if isinstance(found, Sweep) else run_screen)(found), sep="\n")
    write_report(found, out)

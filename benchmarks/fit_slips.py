"""Fits the weights with which the survey ranks the possible slips of a link.

    python benchmarks/fit_slips.py FOLDER [FOLDER ...] [--roots papers.tsv ...] [--write]

It plants slips in the links of real papers. A model then chooses between "no slip" and each small edit
of a link, by a softmax over the odds that the edits' clues give. A first model sees the quick clues, and
picks the edits for which the second gets all. The third adds what the prover finds, on a sample. The figures
are for papers that the second was not fitted to, and `--write` saves a fit to all of them.
"""

import argparse
import csv
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from planting import plant
from scipy import sparse

from boundkit import worker
from boundkit.errors import BoundkitError, StoppedError
from boundkit.papers.survey import SECONDS_A_TRY, read_paper, shapes
from boundkit.papers.survey.answers import Unproved, by_proof
from boundkit.papers.survey.documents import papers_named
from boundkit.papers.survey.proving.selection import is_exact
from boundkit.papers.survey.slips import odds
from boundkit.papers.survey.slips.clues import Lead, Surroundings
from boundkit.papers.survey.slips.corpus import Corpus
from boundkit.papers.survey.text.reading import Question, Reading

KINDS = ("factor", "sign", "exponent", "index", "letter", "direction")
STRIDE, LARGEST = 4, 250  # One link in STRIDE has a slip at a time.
# How much a slip counts as an explanation of a link as printed: for any one edit, and for the whole link.
REAL_EDITS, REAL_SLIPS = 0.02, 0.1
ANCHOR = 1.5  # The second model's odds are shifted so that 4% of the links as printed lie above this.
SUSPECT = 0.05  # The share of links as printed that is to be suspect. Some of them do have a slip.
FOLDS, RAREST_CLUE = 4, 40
UNITS, EPOCHS, LEAST_STEPS, BATCH = 48, 20, 600, 64
STEP, LINEAR_STEP, DECAY, DROPOUT = 0.004, 0.02, 0.15, 0.2


@dataclass(frozen=True)
class Case:
    """The link with this `number` in a corpus. `question` is about it as printed. A slip has its `kind`."""

    paper: int
    question: Question
    corpus: Corpus
    number: int
    kind: str = ""

    def surroundings(self) -> Surroundings:
        return Surroundings(self.corpus, self.number)


def cases_of(paper: int, reading: Reading, most: int, rounds: int) -> Iterator[Case]:
    """Links as printed, those of proofs first. Each then gets a slip in one round out of STRIDE."""
    corpus, chance = Corpus(reading.formulas), random.Random(paper)
    questions = [q for q in reading.questions if q.link.node.size < LARGEST and is_exact(q.link.node)]
    questions.sort(key=lambda question: (not question.link.is_in_proof, chance.random()))
    numbered = ((question, corpus.number_of(question.link.node)) for question in questions)
    printed = [Case(paper, question, corpus, n) for question, n in numbered if n is not None][:most]
    yield from printed
    places = list(map(corpus.number_of, reading.formulas))
    for turn in range(rounds):
        relations = [relation for relation, _ in corpus.relations]
        due = sorted((c for c in printed if c.number % STRIDE == turn % STRIDE), key=lambda c: c.number)
        kinds = [plant(relations, case.number, corpus, chance) for case in due]
        changed = Corpus(
            [f if n is None else relations[n] for f, n in zip(reading.formulas, places, strict=True)]
        )
        yield from (replace(c, corpus=changed, kind=kind) for c, kind in zip(due, kinds, strict=True) if kind)


class Data:
    """A table for each case, with a row for each edit. `undoes` marks the rows that undo its slip."""

    def __init__(self, real: float = REAL_EDITS) -> None:
        self.real = real
        self.columns: dict[str, int] = {}
        self.cases: list[Case] = []
        self.tables: list[sparse.csr_array] = []
        self.undoes: list[np.ndarray] = []

    def add(self, case: Case, rows: Sequence[Mapping[str, float]], undoes: Sequence[bool]) -> None:
        columns = [self.columns.setdefault(name, len(self.columns)) for row in rows for name in row]
        values = np.array([value for row in rows for value in row.values()], dtype=np.float32)
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        self.tables.append(
            sparse.csr_array((values, np.array(columns, np.int32), starts), (len(rows), 10**4))
        )
        self.tables[-1].eliminate_zeros()
        self.cases.append(case)
        self.undoes.append(np.array(undoes))

    @property
    def kinds(self) -> np.ndarray:
        return np.array([case.kind for case in self.cases])

    def fitted(self, cases: Sequence[int], units: int) -> odds.Model:
        """By Adam. The model is the mean of the last steps, with the clues that enough cases have."""
        cases = [n for n in cases if not self.cases[n].kind or self.undoes[n].any()]
        counts = Counter(column for n in cases for column in set(self.tables[n].indices.tolist()))
        names = sorted(name for name, column in self.columns.items() if counts[column] >= RAREST_CLUE)
        chance, columns = np.random.default_rng(0), [self.columns[name] for name in names]
        batches = [
            self.batch(part, columns)
            for part in np.array_split(chance.permutation(cases), len(cases) // BATCH + 1)
        ]
        weights = chance.normal(0, 0.05, (len(names) + 2, 1 + units)).astype(np.float32)
        weights[-2, 0] = -4
        mean, first, second = weights.copy(), np.zeros_like(weights), np.zeros_like(weights)
        steps = np.array([LINEAR_STEP, *[STEP] * units], dtype=np.float32)
        order = np.concatenate(
            [chance.permutation(len(batches)) for _ in range(max(EPOCHS, LEAST_STEPS // len(batches)))]
        )
        for step, batch in enumerate(order, 1):
            slopes = gradient(weights, *batches[batch], chance)
            first, second = 0.9 * first + 0.1 * slopes, 0.99 * second + 0.01 * slopes**2
            weights -= steps * first / (np.sqrt(second / (1 - 0.99**step)) + 0.02)
            weights[:-2] *= 1 - STEP * DECAY
            mean += (weights - mean) * min(6 / step, 1)
        return odds.Model(names, mean.round(3))

    def batch(self, cases: Sequence[int], columns: Sequence[int]) -> tuple:
        table = sparse.vstack([self.tables[n] for n in cases])[:, columns]
        explains = [
            self.undoes[n] if self.cases[n].kind else np.full(len(self.undoes[n]), self.real) for n in cases
        ]
        sizes = np.array(list(map(len, explains)))
        return table, np.concatenate(explains), np.array([not self.cases[n].kind for n in cases]), sizes

    def best_odds(self, model: odds.Model, cases: Sequence[int]) -> np.ndarray:
        table, *_, sizes = self.batch(cases, [self.columns[name] for name in model.rows])
        return np.maximum.reduceat(model.odds(table), np.cumsum(sizes) - sizes)


def gradient(weights, table, explains, is_printed, sizes, chance) -> np.ndarray:
    """Of the log loss. A case is explained by "no slip" if it is as printed, and by edits at some weight."""
    sums = table @ weights[:-2] + weights[-2]
    kept = (chance.random(sums.shape, dtype=np.float32) > DROPOUT) * (sums > 0) / np.float32(1 - DROPOUT)
    kept[:, 0] = 1
    output = np.r_[np.float32(1), weights[-1, 1:]]
    shares, starts = np.exp(np.clip((sums * kept) @ output, -30, 30)), np.cumsum(sizes) - sizes
    everything = 1 + np.add.reduceat(shares, starts)
    explained = is_printed + np.add.reduceat(shares * explains, starts)
    errors = (shares * (1 / np.repeat(everything, sizes) - explains / np.repeat(explained, sizes))).astype(
        np.float32
    )
    inner = np.outer(errors, output) * kept
    return np.vstack([table.T @ inner, inner.sum(axis=0), errors @ (sums * kept)])


def gathered(
    readings: Sequence[Reading], most: int, rounds: int, leads_of: Callable[[Case], list[Lead]]
) -> Data:
    data = Data()
    for paper, reading in enumerate(readings):
        for case in cases_of(paper, reading, most, rounds):
            if leads := leads_of(case):
                printed = shapes.core(case.question.link.node)
                data.add(
                    case, [lead.clues for lead in leads], [lead.edit.relation == printed for lead in leads]
                )
    return data


def report(scores: np.ndarray, kinds: np.ndarray, weights: np.ndarray) -> dict[float, float]:
    """The least score of a suspect, for some shares of the links as printed."""
    is_printed, found = kinds == "", {}
    print(f"{sum(is_printed)} links as printed, and {sum(~is_printed)} with a slip")
    for share in (0.02, 0.03, 0.04, SUSPECT, 0.06):
        least = np.quantile(scores[is_printed], 1 - share, weights=weights[is_printed], method="inverted_cdf")
        groups = {"all": ~is_printed} | {kind: kinds == kind for kind in KINDS if kind in kinds}
        shares = (
            f"{name} {np.average(scores[of] > least, weights=weights[of]):.0%}" for name, of in groups.items()
        )
        print(
            f"  Above {least:.2f} are {share:.0%} as printed. Of the slips: {', '.join(shares)}", flush=True
        )
        found[share] = least
    return found


def evidence(case: Case, quick: odds.Model, full: odds.Model) -> dict[str, float] | None:
    """The clues of a link that is not proved, and has a counterexample."""
    link, surroundings = case.question.link, case.surroundings()
    question = replace(
        case.question, link=replace(link, node=shapes.with_core(link.node, surroundings.relation))
    )
    try:
        if not isinstance(unproved := by_proof(question, SECONDS_A_TRY), Unproved):
            return None
        asked = unproved.trial, unproved.is_refuted, odds.likeliest(odds.plausible(surroundings, quick), full)
        found = worker.run("boundkit.papers.survey.slips.suspects:evidence", *asked, seconds=15)
    except (BoundkitError, StoppedError):
        return None
    return found and found.explanation.clues


def held_out(data: Data) -> tuple[dict[int, odds.Model], np.ndarray, float]:
    """For each fold a model of the others, each case's best odds by it, and the shift of all odds."""
    folds, best = np.array([case.paper % FOLDS for case in data.cases]), np.zeros(len(data.cases))
    models = {fold: data.fitted(np.flatnonzero(folds != fold), UNITS) for fold in set(folds)}
    for fold, model in models.items():
        best[folds == fold] = data.best_odds(model, np.flatnonzero(folds == fold))
    print(f"By the paper's clues alone. An edit undoes {sum(each.any() for each in data.undoes)} slips.")
    shift = ANCHOR - report(best, data.kinds, np.ones(len(best)))[0.04]
    for model in models.values():
        model.weights[-2, 0] += shift
    return models, best + shift, shift


def tried(
    cases: Sequence[Case], best: np.ndarray, quick: odds.Model, models: Mapping[int, odds.Model], count: int
) -> list[tuple[Case, float, dict[str, float] | None]]:
    """Cases with how many each stands for, and with their evidence. Those in doubt are drawn most often."""
    # The chance depends on the odds alone, and so does not bias the fit.
    chances = np.select([best < -2.5, best < -0.5, best < 3], [0.3, 0.5, 1], 0.3)
    chances *= [case.question.link.is_in_proof for case in cases]
    chances *= min(count / chances.sum(), 1)
    return [
        (cases[n], 1 / chances[n], evidence(cases[n], quick, models[cases[n].paper % FOLDS]))
        for n in np.flatnonzero(np.random.default_rng(0).random(len(best)) < chances)
    ]


def final_model(rows: Sequence[tuple[Case, float, dict[str, float] | None]]) -> odds.Model:
    data = Data(REAL_SLIPS)
    for case, _, clues in rows:
        if clues:
            data.add(case, [clues], [True])
    model = data.fitted(range(len(data.cases)), 0)
    scores = np.array([model.odds_of([clues])[0] if clues else -np.inf for *_, clues in rows])
    print("With the prover's tries.")
    least = report(scores, np.array([case.kind for case, *_ in rows]), np.array([row[1] for row in rows]))
    model.weights[-2, 0] -= least[SUSPECT]
    return model


def write(models: Sequence[odds.Model]) -> None:
    def rows(model: odds.Model) -> str:
        named = zip(
            [*model.rows, odds.OFFSETS, odds.OUTPUT], model.weights.astype(float).round(3), strict=True
        )
        return ",\n".join(
            f"{json.dumps(name)}:{json.dumps(row.tolist(), separators=',:')}" for name, row in named
        )

    odds.WEIGHTS_FILE.write_text("[{\n" + "\n}, {\n".join(map(rows, models)) + "\n}]\n")


def fit(readings: Sequence[Reading], most: int, rounds: int, tries: int) -> odds.Models:
    few = gathered(readings, most // 6, STRIDE, lambda case: case.surroundings().leads())
    quick = few.fitted(range(len(few.cases)), 0)
    data = gathered(readings, most, rounds, lambda case: odds.plausible(case.surroundings(), quick))
    models, best, shift = held_out(data)
    full = data.fitted(range(len(data.cases)), UNITS)
    full.weights[-2, 0] += shift
    final = final_model(tried(data.cases, best, quick, models, tries)) if tries else odds.models().final
    return odds.Models(quick, full, final)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--roots", type=Path, nargs="+", default=[])
    parser.add_argument("--links", type=int, default=200, help="links to draw from each paper")
    parser.add_argument(
        "--rounds", type=int, default=2 * STRIDE, help=f"each plants slips in 1/{STRIDE} of them"
    )
    parser.add_argument(
        "--tries", type=int, default=1000, help="links for the prover; 0 keeps the third model"
    )
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    rows = (
        row
        for table in options.roots
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t")
    )
    roots = {row["name"]: row["root"] for row in rows}
    entries = (entry for folder in options.folders for entry in sorted(folder.iterdir()))
    paths = [entry / roots.get(entry.name, "") for entry in entries if not roots or entry.name in roots]
    readings = [read_paper(paper)[0] for paper in papers_named(paths)]
    models = fit(readings, options.links, options.rounds, options.tries)
    if options.write:
        write(models)


if __name__ == "__main__":
    main()

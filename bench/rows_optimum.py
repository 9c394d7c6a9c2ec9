"""Rows about reaching the optimum: a default run against exact solvers, at an equal objective.

A peer's tolerance does not bound its objective. So each peer first climbs a ladder of ever tighter
tolerances, and is then timed at the first that brings it as near the optimum as drove promises.
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace

import gap_plot
import rivals
from gap_plot import Curve, Panel
from measuring import Failure, Runner, Sample, Word, execute
from setting import Data, Setting, count_bytes
from table import Row, Shown

PROMISED_GAP = 1e-3
OUR_TOLERANCES = (1e-1, 1e-2, 1e-3, 1e-4)
REFERENCE_TOLERANCE = 1e-5

Ladder = Sequence[Runner]


@dataclass(frozen=True)
class Problem:
    name: str
    data: Data
    model: str
    l2: float
    l1: float = 0

    @property
    def options(self) -> str:
        return f"--model {self.model} --l2 {self.l2:g} --l1 {self.l1:g}"


@dataclass(frozen=True)
class Race:
    ours: Runner
    theirs: Runner
    panel: Panel


def liblinear(setting: Setting, problem: Problem, solver: int, usual: float) -> Ladder:
    """From that solver's usual tolerance downwards."""
    train = problem.data.train
    model = setting.scratch / "model.liblinear"
    cost = 1 / ((problem.l2 + problem.l1) * count_bytes(train, b"\n"))
    arguments: list[Word] = [train, model, problem.model, problem.l2, problem.l1]
    judge = rivals.python_script(
        "objective", "scikit-learn", "liblinear_objective.py", *arguments
    )
    installed = judge.installed and shutil.which("liblinear-train") is not None

    def rung(tolerance: float) -> Runner:
        options = f"-s {solver} -c {cost:.6g} -B 1 -e {tolerance:g}"

        def run() -> Sample:
            trained = execute(["liblinear-train", "-q", *options.split(), train, model])
            used = {"total": trained.seconds, "memory": trained.megabytes}
            return {**judge.run(), **used}

        return Runner(f"LIBLINEAR {options}", run, installed)

    return [rung(usual / 10**digits) for digits in range(3)]


def scikit_learn(problem: Problem, solver: str) -> Ladder:
    files = [problem.data.train, *problem.data.train_options[1:]]

    def rung(tolerance: float) -> Runner:
        arguments: list[Word] = [solver, tolerance, problem.l2, *files]
        runner = rivals.python_script(
            "scikit-learn", "scikit-learn", "scikit_exact.py", *arguments
        )
        return replace(runner, name=f"{runner.name} {solver}, tol {tolerance:g}")

    return [rung(10**-digits) for digits in range(2, 7)]


def climb(ladder: Ladder, optimum: float, quantity: str) -> tuple[Curve, Runner | None]:
    """Returns what it met on the way, and the first rung that is near enough, if any is."""
    points = []

    for runner in ladder:
        sample = runner.run()
        gap = sample["objective"] / optimum - 1
        points.append((sample[quantity], gap))
        if gap <= PROMISED_GAP:
            return Curve(runner.name, points), runner
    return Curve(ladder[-1].name, points), None


def race(
    setting: Setting, problem: Problem, ladders: Sequence[Ladder], quantity: str
) -> Race:
    """Against the peer that arrives first. The optimum is the lower bound that drove proves."""

    def ours(tolerance: float) -> Runner:
        return setting.train(problem.data, f"{problem.options} --tolerance {tolerance}")

    reference = ours(REFERENCE_TOLERANCE).run()
    optimum = reference["objective"] / (1 + reference["gap"])
    samples = [ours(tolerance).run() for tolerance in OUR_TOLERANCES]
    curves = [
        Curve("drove", [(s[quantity], s["objective"] / optimum - 1) for s in samples])
    ]
    arrivals: dict[Runner, float] = {}

    for ladder in ladders:
        if ladder[0].installed:
            curve, runner = climb(ladder, optimum, quantity)
            curves.append(curve)
            if runner is not None:
                arrivals[runner] = curve.points[-1][0]
    if len(curves) > 1 and not arrivals:
        raise Failure(f"no peer came within {PROMISED_GAP} on {problem.name}")

    return Race(
        setting.train(problem.data, problem.options),
        min(arrivals, key=arrivals.__getitem__, default=ladders[0][0]),
        Panel(problem.name, curves),
    )


def against_liblinear(setting: Setting) -> list[Row]:
    data = setting.sparse
    unit = 1 / count_bytes(data.train, b"\n")  # the penalty at LIBLINEAR's C = 1
    rows: list[Row] = []
    panels = []

    for problem, solver, usual, target in (
        (Problem(f"{data.name}, logistic", data, "logistic", unit / 10), 7, 0.1, 5),
        (Problem(f"{data.name}, hinge", data, "svm", unit), 3, 0.1, 3),
        (Problem(f"{data.name}, L1", data, "logistic", 0, unit), 6, 0.01, 3),
    ):
        ladder = liblinear(setting, problem, solver, usual)
        result = race(setting, problem, [ladder], "total")
        work = f"{problem.name}, file to optimum"
        row = Row(work, "total", result.ours, result.theirs, at_least=target)
        shown = Shown.IN_MANUAL if rows else Shown.IN_README
        rows.append(replace(row, shown=shown))
        panels.append(result.panel)

    gap_plot.draw(panels, "seconds from file to model", setting, "gaps-sparse.svg")
    return [*rows, Row(f"{data.name}, memory", "memory", rows[0].ours, at_most=190)]


def against_scikit_learn(
    setting: Setting, problem: Problem, solvers: Sequence[str], picture: str
) -> list[Row]:
    ladders = [scikit_learn(problem, name) for name in solvers]
    result = race(setting, problem, ladders, "fit")
    runners = result.ours, result.theirs

    gap_plot.draw([result.panel], "seconds of fitting", setting, picture)
    return [
        Row(f"{problem.name}, fit to optimum", "fit", *runners, at_least=10),
        Row(f"{problem.name}, file to optimum", "total", *runners),
    ]


def tall_table(setting: Setting) -> list[Row]:
    count = 500000
    table = setting.generate("tall.csv", f"dense --rows {count} --features 50")
    problem = Problem("500,000 x 50", table, "logistic", 1 / count)
    solvers = ["lbfgs", "newton-cg", "newton-cholesky"]
    fit, whole = against_scikit_learn(setting, problem, solvers, "gaps-tall.svg")

    return [replace(fit, shown=Shown.IN_MANUAL), whole]


def softmax_on_images(setting: Setting) -> list[Row]:
    """The Hessian is too large for newton-cholesky."""
    problem = Problem("Fashion-MNIST softmax", setting.images, "logistic", 1e-4)

    return against_scikit_learn(
        setting, problem, ["lbfgs", "newton-cg"], "gaps-softmax.svg"
    )

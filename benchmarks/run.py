"""Time the package beside its peers, and keep the figures in results.json."""

import argparse
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from cases import ROWS, Case, values_of
from contenders import CONTENDERS, peers
from scipy import sparse

from course_utils import LogisticModel, logistic_path
from course_utils.logistic.solver.penalised import fit_in_turn
from course_utils.logistic.tables.training_set import read_training_set

HERE = Path(__file__).parent


def with_optimum(case: Case) -> Case:
    """Add the lambdas, and the objective of a far tighter fit. A peer that beat it would show a negative gap."""
    if case.work in ("path", "cv"):
        case.lams, case.l1_ratio = logistic_path(case.X, case.y, l1_ratio=1).lams, 1.0
        loss = read_training_set(case.X, case.y, None, penalised=True).log_loss(standardize=True)
        fits = fit_in_turn(loss, case.lams, 1, 1e-13)
        betas = np.array([loss.reported(fit.beta, lasso=True) for fit in fits])
        case.optimum = values_of(case, (betas[..., 1:], betas[..., 0]))
    elif case.work in ("bootstrap", "formula"):
        case.optimum = values_of(case, CONTENDERS["statsmodels newton"](case, 1e-12)())
    elif case.work == "firth":
        model = LogisticModel(firth=True).fit(case.X, case.y)
        std_err = model.covariance().to_numpy().diagonal() ** 0.5
        ends = CONTENDERS["firthmodels numpy"](case, 1e-8)()
        case.optimum = np.array([*ends, std_err, np.full(len(std_err), -model.log_likelihood_)])
    elif case.X.ndim == 2:
        case.lams = np.array([float(case.work != "mle")])
        model = LogisticModel(case.lams[0], tol=1e-15).fit(
            case.X if case.table is None else case.table, case.y
        )
        case.optimum = values_of(case, (model.coef_, model.intercept_))
    return case


@contextmanager
def busy(processes: int) -> Iterator[None]:
    """Keep the cores busy, as other users of a shared machine do."""
    others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(processes)]
    try:
        yield
    finally:
        for other in others:
            other.kill()
            other.wait()


def save(case: Case, folder: Path) -> None:
    fields = {name: value for name, value in vars(case).items() if value is not None}
    if sparse.issparse(case.X):
        sparse.save_npz(folder / "X.npz", fields.pop("X"))
    if case.table is not None:
        (folder / "table.pickle").write_bytes(pickle.dumps(fields.pop("table")))
    np.savez(folder / "case.npz", **fields)


def fastest_peer(results: dict[str, Any]) -> list[str]:
    """The winner among the peers of an earlier run, and any other setting of ours."""
    finished = [name for name in results if results[name]["finished"] and not name.startswith("course_utils")]
    others = [name for name in results if name.startswith("course_utils,")]
    return [*others, min(finished, key=lambda name: results[name]["seconds"])]


def contest(case: Case, names: list[str], tools: Path) -> dict[str, Any]:
    """Every contender's figures. A peer is dropped once it is clearly slower than one that has finished."""
    results, limit = {}, 30.0
    with tempfile.TemporaryDirectory() as folder, busy(case.busy):
        save(case, Path(folder))
        for name in ["course_utils", *names]:
            python = tools / "adelie/bin/python" if name == "adelie" else sys.executable
            command = [python, HERE / "measure.py", folder, name, str(limit), tools / "r/bin/Rscript"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as worker:
                try:
                    results[name] = json.loads(
                        worker.communicate(timeout=min(40 + 15 * limit, 300 if len(results) < 2 else 90))[
                            0
                        ].splitlines()[-1]
                    )
                except subprocess.TimeoutExpired:
                    os.killpg(worker.pid, signal.SIGKILL)
                    results[name] = {"finished": False}
            if not name.startswith("course_utils") and results[name]["finished"]:
                limit = min(limit, 2 * results[name]["seconds"] + 0.05)
            print(f"  {name}: {results[name]}", flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--only", default="", help="run the rows whose name contains this")
    parser.add_argument(
        "--tools", type=Path, default=HERE.parent / ".venv-peers", help="where the peers are installed"
    )
    parser.add_argument("--out", type=Path, default=HERE / "results.json")
    parser.add_argument(
        "--again", action="store_true", help="retime only the package and each row's fastest peer"
    )
    args = parser.parse_args()
    results = json.loads(args.out.read_text()) if args.out.exists() else {}
    for row in (row for row in ROWS if args.only in row):
        print(row, flush=True)
        case = with_optimum(ROWS[row](args.seed))
        earlier = results[row]["contenders"] if args.again else {}
        names = fastest_peer(earlier) if args.again else peers(case)
        results[row] = {"seed": args.seed, "contenders": earlier | contest(case, names, args.tools)}
        args.out.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()

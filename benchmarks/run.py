"""Time the package beside its peers, and keep the figures in results.json."""

import argparse
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from cases import ROWS, Case, objectives
from contenders import peers
from scipy import sparse

from course_utils import LogisticModel, logistic_path
from course_utils.logistic.objective import Problem
from course_utils.logistic.path import follow

HERE = Path(__file__).parent


def with_optimum(case: Case) -> Case:
    """Add the lambdas, and the objective of a far tighter fit. A peer that beat it would show a negative gap."""
    if case.work in ("path", "cv"):
        case.lams, case.l1_ratio = logistic_path(case.X, case.y, l1_ratio=1).lams, 1.0
        problem = Problem.of(
            case.X, case.y, np.ones(len(case.y)), penalised=True, standardize=True, intercept=True
        )
        betas = problem.reported(np.array([fit.beta for fit in follow(problem, case.lams, 1, tol=1e-13)]), 1)
        case.optimum = objectives(case, betas[..., 1:], betas[..., 0])
    elif case.X.ndim == 2:
        case.lams = np.array([float(case.work != "mle")])
        model = LogisticModel(case.lams[0], tol=1e-15).fit(case.X, case.y)
        case.optimum = objectives(case, model.coef_, model.intercept_)
    return case


def save(case: Case, folder: Path) -> None:
    fields = {name: value for name, value in vars(case).items() if value is not None}
    if sparse.issparse(case.X):
        sparse.save_npz(folder / "X.npz", fields.pop("X"))
    if case.table is not None:
        (folder / "table.pickle").write_bytes(pickle.dumps(fields.pop("table")))
    np.savez(folder / "case.npz", **fields)


def contest(case: Case, tools: Path) -> dict[str, Any]:
    """Every contender's figures. A peer is dropped once it is clearly slower than one that has finished."""
    results, limit = {}, 30.0
    with tempfile.TemporaryDirectory() as folder:
        save(case, Path(folder))
        for name in ["course_utils", *peers(case)]:
            python = tools / "adelie/bin/python" if name == "adelie" else sys.executable
            command = [python, HERE / "measure.py", folder, name, str(limit), tools / "r/bin/Rscript"]
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, text=True, start_new_session=True
            ) as worker:
                try:
                    results[name] = json.loads(
                        worker.communicate(timeout=min(40 + 15 * limit, 300))[0].splitlines()[-1]
                    )
                except subprocess.TimeoutExpired:
                    os.killpg(worker.pid, signal.SIGKILL)
                    results[name] = {"finished": False}
            if name != "course_utils" and results[name]["finished"]:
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
    args = parser.parse_args()
    results = json.loads(args.out.read_text()) if args.out.exists() else {}
    for row in (row for row in ROWS if args.only in row):
        print(row, flush=True)
        case = with_optimum(ROWS[row](args.seed))
        results[row] = {"seed": args.seed, "contenders": contest(case, args.tools)}
        args.out.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()

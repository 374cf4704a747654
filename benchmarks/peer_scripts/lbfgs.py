"""CPU seconds for scikit-learn's L-BFGS to reach an objective: `lbfgs.py FOLDER VARIANCE OBJECTIVE`."""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

folder, variance, goal = Path(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])
features = sparse.load_npz(folder / "features.npz").astype(np.float64)
outcomes = np.load(folder / "outcomes.npy")
warnings.simplefilter("ignore")


def run(iterations):
    """The seconds taken, or None if that many iterations fall short."""
    start = time.process_time()
    model = LogisticRegression(C=variance, fit_intercept=False, tol=0, max_iter=iterations).fit(
        features, outcomes
    )
    seconds = time.process_time() - start
    likelihood = model.predict_log_proba(features)[np.arange(len(outcomes)), outcomes].sum()
    return seconds if likelihood - (model.coef_**2).sum() / (2 * variance) >= goal else None


too_few, enough = 0, 64
while (seconds := run(enough)) is None:
    too_few, enough = enough, 2 * enough
while enough - too_few > enough // 16:
    middle = (too_few + enough) // 2
    if (taken := run(middle)) is None:
        too_few = middle
    else:
        enough, seconds = middle, taken
print(json.dumps({"seconds": seconds, "iterations": enough}))

"""Fits the paper's model with scikit-learn, from one start, and times it.

Reads a JSON list of problems on standard input, and prints one object to a problem.
"""

import json
import sys
import time
import warnings
from typing import Any

import numpy
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel


def unbounded(objective: Any, start: Any, bounds: Any) -> tuple[Any, float]:
    """L-BFGS as scikit-learn calls it, but without the bounds, to which its first step would jump."""
    found = minimize(objective, start, method="L-BFGS-B", jac=True)
    return found.x, found.fun


def regressor(problem: dict[str, Any], theta: list[float], optimizer: Any) -> Any:
    kernel = ConstantKernel(theta[0]) * RBF(theta[1] ** -0.5)
    process = GaussianProcessRegressor(kernel, alpha=numpy.array(problem["NoiseVariance"]), optimizer=optimizer)
    return process.fit(numpy.array(problem["X"])[:, None], problem["T"])


def fit(problem: dict[str, Any]) -> dict[str, float]:
    began = time.process_time()
    best = regressor(problem, problem["Start"], unbounded)
    seconds = time.process_time() - began
    at_theirs = regressor(problem, problem["Theta"], None)
    return {
        "Seconds": seconds,
        "LogLikelihood": best.log_marginal_likelihood_value_,
        "MeanAtTheta": at_theirs.predict([[problem["X"][0]]])[0],
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([fit(problem) for problem in json.load(sys.stdin)]))

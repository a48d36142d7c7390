"""The rolling diagnosis, as a careful NumPy user would write it: the work of `eigenfloor diagnose --rolling`.

    python rolling.py PRICES.csv[.gz] [--windows 21,63,126,252] [--factors 3]

Each window forms Y'Y once and reuses it for its halves and repairs.
"""
import argparse
import json
import time

import numpy as np
import scipy.linalg

from cross_validation import decompose, estimate_from_spectrum
from panel import read_prices, usable

MAX_FACTOR_COUNT = 8
ERROR_NAMES = ("floor", "correctedFloor", "estimatedError")


def leading(C, k):
    values, V = scipy.linalg.eigh(C, subset_by_index=[len(C) - k, len(C) - 1], check_finite=False)
    return values[::-1], V[:, ::-1]


def factor_counts(theta, p, n):
    most = min(MAX_FACTOR_COUNT, len(theta) - 5)
    gaps, k = theta[:most] - theta[1:most + 1], most
    for _ in range(5):
        x = np.arange(k, k + 5) ** (2 / 3)
        x -= x.mean()
        wide = np.flatnonzero(gaps >= 2 * abs(x @ theta[k:k + 5] / (x @ x)))
        k, before = (int(wide[-1]) + 1 if len(wide) else 0), k
        if k == before:
            break
    left = np.cumsum(theta[::-1])[::-1][:most + 1]
    penalty = np.arange(most + 1) * (p + n) / (p * n) * np.log(min(p, n))
    padded = np.append(theta.sum() / np.log(len(theta)), theta[:most + 1])
    return {"onatski": k, "ahnHorenstein": int(np.argmax(padded[:-1] / padded[1:])),
            "baiNg": int(np.argmin(np.log(left) + penalty))}


def faults(Y, C, values, V):
    """The directions, the rows that are each a component, the residual variance by date, and its spike ratio."""
    H = Y @ (V / np.sqrt(values))
    shares = H**2
    dominant = list(dict.fromkeys(shares.argmax(axis=0)[shares.max(axis=0) > 0.5].tolist()))
    by_date = np.sort(np.diag(C) - V**2 @ values) / len(Y)
    top = max(1, round(0.08 * len(C)))
    return H, dominant, by_date, by_date[-top:].mean() / np.median(by_date)


def split_half(C, k, p):
    scaled, products = [], dict.fromkeys(ERROR_NAMES, 1)
    for parity in (0, 1):
        values, V = decompose(np.ascontiguousarray(C[parity::2, parity::2]))
        scaled.append(V[:, :k] / np.sqrt(values[:k]))
        errors = estimate_from_spectrum(values, V, k, p)
        products = {name: product * np.prod(1 - errors[name]) for name, product in products.items()}
    return {"overlap": abs(np.linalg.det(scaled[0].T @ C[0::2, 1::2] @ scaled[1])),
            **{f"predictedBy{name[0].upper()}{name[1:]}": np.sqrt(product) for name, product in products.items()}}


def assess(Y, C, k):
    p, n = Y.shape
    values, V = decompose(C)
    H, dominant, by_date, ratio = faults(Y, C, values[:k], V[:, :k])
    errors = estimate_from_spectrum(values, V, k, p)
    fit = {"assets": p, "factors": [{name: errors[name][j] for name in ERROR_NAMES} for j in range(k)],
           "factorCounts": factor_counts(values[:min(p, n)], p, n), "dateRatio": ratio,
           "serialCorrelation": (V[:-1, k:] * V[1:, k:]).sum(axis=0) @ values[k:] / values[k:].sum(),
           "splitHalf": split_half(C, k, p)}
    return fit, H, dominant, by_date


def rescale_dates(Y, C, k):
    total = np.diag(C)
    D = total / 2
    for _ in range(10):
        weights = 1 / np.sqrt(D)
        values, V = leading(C * np.outer(weights, weights), k)
        D = np.maximum(total - D * (V**2 @ np.maximum(values - 1, 0)), 0.001 * total)
    weights = np.sqrt(D.mean() / D)
    return Y * weights, C * np.outer(weights, weights)


def repair(Y, C, names, dominant, ratio, k):
    """Removes securities that are a component and rescales spiking dates, until neither is found."""
    most, without, rescaled = min(100, -(-len(Y) // 5)), [], False
    while (dominant := dominant[:most - len(without)]) or (ratio > 3 and not rescaled):
        if dominant:
            without += names[dominant].tolist()
            C = C - Y[dominant].T @ Y[dominant]
            Y, names = np.delete(Y, dominant, axis=0), np.delete(names, dominant)
        rescaled = rescaled or bool(ratio > 3)
        current = rescale_dates(Y, C, k) if rescaled else (Y, C)
        _, dominant, _, ratio = faults(*current, *leading(current[1], k))
    if without or rescaled:
        return {"without": without, "datesRescaled": rescaled, **assess(*current, k)[0]}


def turn(before, after):
    """Degrees between successive directions, over the securities in both windows."""
    both = before[0] & after[0]
    a, b = (H[both[kept]] for kept, H in (before, after))
    cosines = (a * b).sum(axis=0) ** 2 / ((a * a).sum(axis=0) * (b * b).sum(axis=0))
    return np.degrees(np.arccos(np.sqrt(cosines.clip(0, 1)))).tolist()


def rolling(prices, windows, k):
    P = np.ascontiguousarray(prices.to_numpy().T)
    returns = P[:, 1:] / P[:, :-1] - 1
    dates, names = prices.index[1:].tolist(), prices.columns.to_numpy()
    ends = [t for t in range(1, len(dates) + 1) if t == len(dates) or dates[t - 1][:7] != dates[t][:7]]
    series = []
    for n in windows:
        points, before = [], None
        for to in (to for to in ends if to >= n):
            kept = usable(returns[:, to - n:to])
            Y = returns[kept, to - n:to]
            C = Y.T @ Y
            fit, H, dominant, by_date = assess(Y, C, k)
            points.append({"end": dates[to - 1], **fit, "volatility": np.sqrt(252 * np.trace(C) / Y.size),
                           "specificVolatility": np.sqrt(252 * by_date.mean()),
                           "turnDeg": turn(before, (kept, H)) if before else [None] * k,
                           "repair": repair(Y, C, names[kept], dominant, fit["dateRatio"], k)})
            before = kept, H
        series.append({"window": n, "points": points})
    return series


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("file")
    parser.add_argument("--windows", default="21,63,126,252")
    parser.add_argument("--factors", type=int, default=3)
    args = parser.parse_args()
    prices = read_prices(args.file)
    start = time.perf_counter()
    series = rolling(prices, [int(n) for n in args.windows.split(",")], args.factors)
    print(json.dumps({"series": series, "elapsedMs": round((time.perf_counter() - start) * 1e3, 1)}))

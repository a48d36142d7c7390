"""Minimum variance under a position cap, sector caps and a turnover limit (docs/mandates.md)."""
import clarabel
import numpy as np
import scipy.sparse as sparse


def compute_forced_turnover(previous, cap, sectors, sector_cap):
    """The smallest total of purchases that any allowed portfolio needs. `sectors` is sector x asset, 0 or 1."""
    kept = np.minimum(previous, cap)
    return 1 - kept.sum() + np.maximum(sectors @ kept - sector_cap, 0).sum()


def solve_minimum_variance(L, d, cap, sectors=None, sector_cap=1.0, previous=None, max_turnover=None):
    """Factor form: the variables are the weights, the k exposures L'w and, with a turnover limit, the purchases."""
    p, k = L.shape
    sectors = np.zeros((0, p)) if sectors is None else sectors
    size = p + k + (0 if max_turnover is None else p)
    scale = (1 / d).sum()
    weights, exposures = sparse.eye(p, size), sparse.eye(k, size, p)
    total = np.ones((1, p))
    equalities = [(np.sqrt(scale) * L.T @ weights - exposures, np.zeros(k)), (total @ weights, [1])]
    inequalities = [(-weights, np.zeros(p)), (weights, np.full(p, cap)), (sectors @ weights, np.full(len(sectors), sector_cap))]
    if max_turnover is not None:
        purchases = sparse.eye(p, size, p + k)
        limit = max(max_turnover, compute_forced_turnover(previous, cap, sectors, sector_cap) + 1e-9)
        inequalities += [(-purchases, np.zeros(p)), (weights - purchases, previous), (total @ purchases, [limit])]
    A = sparse.vstack([sparse.csr_matrix(rows) for rows, _ in equalities + inequalities], format="csc")
    b = np.concatenate([bound for _, bound in equalities + inequalities])
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
    P = sparse.diags(np.r_[scale * d, np.ones(k), np.zeros(size - p - k)], format="csc")
    solution = clarabel.DefaultSolver(P, np.zeros(size), A, b, [clarabel.ZeroConeT(k + 1), clarabel.NonnegativeConeT(len(b) - k - 1)],
                                      settings).solve()
    assert "Solved" in str(solution.status), solution.status
    w = np.array(solution.x[:p])
    return np.where(w > 1e-8, w, 0)

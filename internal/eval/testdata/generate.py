"""Writes python.json: the answers of scikit-learn and SciPy on random input. Run it here."""
import json

import numpy as np
from scipy.cluster import hierarchy
from scipy.stats import wilcoxon
from sklearn import metrics

rng = np.random.default_rng(1)


def agreement(n, class_count, cluster_count, kept):
    classes = rng.integers(class_count, size=n)
    clusters = np.where(rng.random(n) < kept, classes, rng.integers(cluster_count, size=n))
    same_class, same_cluster = classes[:, None] == classes, clusters[:, None] == clusters
    shared = (same_class & same_cluster).sum(1)
    precision, recall = (shared / same_cluster.sum(1)).mean(), (shared / same_class.sum(1)).mean()
    scores = {
        "NMI": metrics.normalized_mutual_info_score(classes, clusters),
        "RI": metrics.rand_score(classes, clusters),
        "ARI": metrics.adjusted_rand_score(classes, clusters),
        "FMI": metrics.fowlkes_mallows_score(classes, clusters),
        "B3P": precision,
        "B3R": recall,
        "B3F1": 2 * precision * recall / (precision + recall),
    }
    return {"classes": classes.tolist(), "clusters": clusters.tolist(), "scores": scores}


def linkage(n, k):
    distances = rng.permutation(n * (n - 1) // 2)  # No ties, which SciPy breaks differently from R.
    clusters = hierarchy.cut_tree(hierarchy.complete(distances.astype(float)), k).ravel()
    return {"k": k, "distances": distances.tolist(), "clusters": clusters.tolist()}


def signed_rank(n, shift, levels, method):
    a, b = rng.integers(levels, size=n), rng.integers(levels, size=n) + int(shift * levels)
    return {"a": a.tolist(), "b": b.tolist(), "p": wilcoxon(a, b, method=method, correction=True).pvalue}


cases = {
    "agreement": [agreement(*c) for c in [(25, 3, 3, 0.7), (60, 8, 2, 0), (60, 2, 20, 0.4), (120, 12, 12, 0.9), (6, 1, 1, 1)]],
    "linkage": [linkage(*c) for c in [(10, 1), (20, 4), (30, 11)]],
    "signed_rank": [signed_rank(n, shift, 10**6, "exact") for n, shift in [(5, 0), (30, 0), (30, 0.2), (30, 2), (49, -0.1)]]
    + [signed_rank(*c, "asymptotic") for c in [(30, 0, 5), (30, 0.3, 8), (12, -0.5, 4), (60, 0.1, 10**6)]],
}
kinds = (f'"{kind}": [\n' + ",\n".join(json.dumps(c, separators=(",", ":")) for c in rows) + "\n]" for kind, rows in cases.items())
with open("python.json", "w") as f:
    f.write("{" + ",\n".join(kinds) + "}\n")

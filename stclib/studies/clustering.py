"""K-means on the selected terms. Labels only ever score the clusters."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from stclib.catalogue import SELECTORS, usable_selectors
from stclib.data.corpus import Corpus
from stclib.errors import StclibError
from stclib.evaluation.metrics import f_scores
from stclib.features.weighting.statistics import inverse, membership
from stclib.model.classifiers import DENSE_CELLS, centroid, fit_quietly
from stclib.model.training import TrainingSet
from stclib.settings import Settings, scheme_needs_labels
from stclib.threads import Progress

SCHEME = "itc"
UNLABELLED_CLUSTERS = 5
_STARTS = 10
_TOP_TERMS = 10
_THREADED_ENTRIES = 1_000_000
_GRAPH_TEXTS = 1_200
MOST_GROUPS = 30
_AS_GOOD = 0.01  # of the best modularity


@dataclass(frozen=True, eq=False)
class Clustering:
    settings: Settings
    assignments: np.ndarray  # numbered from 1, the largest cluster first
    closeness: np.ndarray  # each document's cosine to its cluster's centre
    clusters: pd.DataFrame  # cluster, size, terms
    scores: dict[str, float]  # f, nmi, baseline_f; empty with no labels
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "documents": len(self.assignments),
            **self.scores,
            "clusters": self.clusters.to_dict("records"),
            "assignments": self.assignments.tolist(),
            "settings": self.settings.to_dict(),
            "notes": list(self.notes),
        }


def cluster(
    training: TrainingSet,
    settings: Settings,
    clusters: int | Literal["auto"] | None = None,
    seed: int = 0,
    *,
    progress: Progress | None = None,
) -> Clustering:
    """`auto` chooses the number from the texts alone. None is the number of classes, or 5 with no labels."""
    from sklearn.metrics import normalized_mutual_info_score

    _refuse_labels(settings)
    classes = None if training.has_several_labels else training.stats.classes  # clusters are scored on one label a text
    documents = len(training.index)
    embedded = training.embedded(settings)
    vectors = embedded.vectors(settings)
    if clusters is None:
        clusters = min(UNLABELLED_CLUSTERS, documents) if classes is None else len(training.codes)
    # On small arrays the threads mostly wait for each other: on a busy machine, ten times as long as one takes.
    with _thread_pools().limit(limits=1 if vectors.nnz < _THREADED_ENTRIES else None):
        graph = NeighbourGraph(vectors, seed)
        clusters = graph.natural_count() if clusters == "auto" else clusters
        fitted = _k_means(vectors, clusters, graph, seed, progress)
    sizes = np.bincount(fitted.labels_, minlength=clusters)
    order = np.argsort(-sizes, kind="stable")
    assignments = np.argsort(order)[fitted.labels_]  # renumbered by size
    order = order[sizes[order] > 0]
    vocabulary = embedded.space.vocabulary
    centres = fitted.cluster_centers_[:, : len(vocabulary)]
    # What sets a cluster apart, rather than what every cluster is full of.
    distinctive = centres - (sizes @ centres / documents if len(order) > 1 else 0)
    terms = [vocabulary.names(_largest(distinctive[number])) for number in order]
    table = pd.DataFrame({"cluster": np.arange(1, len(order) + 1), "size": sizes[order], "terms": terms})
    scores = {}
    if classes is not None:
        scores = {
            "f": clustering_f(classes, assignments),
            "nmi": float(normalized_mutual_info_score(classes, assignments)),
            "baseline_f": clustering_f(classes, np.zeros(documents, int)),
        }
    return Clustering(
        settings=settings,
        assignments=assignments + 1,
        closeness=_closeness(vectors, assignments),
        clusters=table,
        scores=scores,
        notes=training.notes(settings),
    )


def count_from(typed: str | None) -> int | Literal["auto"] | None:
    if typed is None:
        return None
    try:
        return "auto" if typed.strip().lower() == "auto" else int(typed)
    except ValueError:
        raise StclibError(f"The number of clusters must be a whole number, or auto; got {typed!r}.") from None


def members(found: Clustering, corpus: Corpus) -> pd.DataFrame:
    """A clustered corpus's documents by cluster, the most typical first."""
    documents = corpus.documents
    table = pd.DataFrame(
        {"cluster": found.assignments, "cosine": found.closeness, "row": corpus.rows[documents]}, index=documents
    )
    if corpus.has_labels:
        table["label"] = corpus.label_names(documents)
    table = table.join(corpus.texts[list(corpus.filled_fields)])
    return table.sort_values(["cluster", "cosine"], ascending=[True, False], kind="stable")


def clustering_f(classes: np.ndarray, assignments: np.ndarray) -> float:
    """Σ_c (N_c/N) · max_k F(class c, cluster k)."""
    shared = sparse.coo_array((np.ones(len(classes)), (classes, assignments))).toarray()
    class_sizes = shared.sum(axis=1)
    best = f_scores(shared, shared.sum(axis=0), class_sizes[:, None]).max(axis=1)
    return float(best @ class_sizes / len(classes))


@cache
def _thread_pools() -> Any:
    import sklearn.cluster  # noqa: F401  (loads the OpenMP library, which the controller must find)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _k_means(
    vectors: sparse.csr_array, clusters: int, graph: "NeighbourGraph", seed: int, progress: Progress | None
) -> Any:
    """The tightest result from the graph's groups and from random starts."""
    from sklearn.cluster import KMeans

    documents, features = vectors.shape
    if not 1 <= clusters <= documents:
        raise StclibError(f"The number of clusters must be from 1 to {documents:,}, the number of documents.")
    if clusters * features > 2 * DENSE_CELLS:
        raise StclibError(
            f"K-means would hold {clusters:,} centres of {features:,} features in memory. "
            "Ask for fewer clusters, or keep fewer terms with min_df or a selector."
        )
    # One start at a time, so that progress is heard and can stop the work.
    random = np.random.RandomState(seed)
    best = None
    for number in range(_STARTS + 1):
        if progress:
            progress(number / (_STARTS + 1))
        start = "k-means++" if number < _STARTS else graph.centres(clusters)
        if start is None:
            continue
        fitted = fit_quietly(KMeans(clusters, init=start, n_init=1, random_state=random), vectors, None)
        if best is None or round(fitted.inertia_, 8) < round(best.inertia_, 8):
            best = fitted
    return best


def _closeness(vectors: sparse.csr_array, assignments: np.ndarray) -> np.ndarray:
    def to_own_centre(cosines: np.ndarray, rows: slice) -> np.ndarray:
        return cosines[np.arange(len(cosines)), assignments[rows]]

    return np.concatenate(centroid(vectors, assignments).map_scores(vectors, to_own_centre))


def _largest(values: np.ndarray) -> np.ndarray:
    top = np.argsort(-values, kind="stable")[:_TOP_TERMS]
    return top[values[top] > 0]


def _refuse_labels(settings: Settings) -> None:
    if scheme_needs_labels(settings):
        raise StclibError(f"Clustering must not see labels, and the scheme {settings.scheme} needs them. Use itc.")
    if settings.select and SELECTORS[settings.select].needs_labels:
        free = ", ".join(usable_selectors(labels=False))
        raise StclibError(f"Clustering must not see labels, and the selector {settings.select} needs them. Use {free}.")


class NeighbourGraph:
    """Each of n texts, a seeded sample of a large corpus, is linked to the √n of highest cosine.

    Short texts share few words, so k-means from random texts stalls near its start. Chains of neighbours reach
    further: they give it a good start, and say how many groups there are.
    """

    def __init__(self, vectors: sparse.csr_array, seed: int) -> None:
        drawn = np.sort(np.random.default_rng(seed).permutation(vectors.shape[0])[:_GRAPH_TEXTS])
        self._seed = seed
        sample = vectors[drawn]
        cosines = (sample @ sample.T).toarray()
        np.fill_diagonal(cosines, 0)
        neighbours = round(len(drawn) ** 0.5)
        farthest = np.sort(cosines, axis=1)[:, [-neighbours]]
        chosen = ((cosines >= farthest - 1e-12) & (cosines > 0)).astype(float)  # copies of a text tie, and all count
        linked = np.flatnonzero(chosen.any(axis=1))
        self._vectors = sample[linked]
        self._links = (chosen + chosen.T)[np.ix_(linked, linked)]

    def centres(self, count: int) -> np.ndarray | None:
        """The mean vectors of `count` groups, if the graph has so many."""
        if count >= len(self._links):
            return None
        members = membership(self._groups(count))
        sizes = members.sum(axis=1)
        return (members @ self._vectors).toarray() / sizes[:, None] if len(sizes) == count else None

    def natural_count(self) -> int:
        """The fewest groups whose modularity is about the best: most links stay within a group, beyond chance."""
        counts = range(2, min(MOST_GROUPS, len(self._links) // 2) + 1)
        scores = np.array([0, *(modularity(self._links, self._groups(count)) for count in counts)])
        return 1 + int(np.argmax(scores >= (1 - _AS_GOOD) * scores.max() - 1e-12))

    def _groups(self, count: int) -> np.ndarray:
        """Spectral clustering, as Ng, Jordan and Weiss do it."""
        from sklearn.cluster import KMeans

        places = self._axes[:, :count]
        places = places * inverse(np.linalg.norm(places, axis=1, keepdims=True))
        found = fit_quietly(KMeans(count, n_init=3, random_state=self._seed), places, None).labels_
        return np.unique(found, return_inverse=True)[1]

    @cached_property
    def _axes(self) -> np.ndarray:
        """Worked out once for every count, which scikit-learn's SpectralClustering cannot do."""
        scale = self._links.sum(axis=1) ** -0.5
        return linalg.eigh(self._links * np.outer(scale, scale), driver="evd")[1][:, ::-1]


def modularity(links: np.ndarray, groups: np.ndarray) -> float:
    members = membership(groups)
    between = members @ (members @ links).T / links.sum()
    return float(np.trace(between) - np.square(between.sum(axis=1)).sum())

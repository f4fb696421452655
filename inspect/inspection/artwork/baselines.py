"""The two networks that the paper compares its SVM with. They are scored, and never kept."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from inspection.arrays import Floats, Indices, Picture
from inspection.artwork.ratings import UNRATED

THUMBNAIL_PX = 48
"""The paper's CNN sees 500 x 500, which takes a hundred times as long."""

_EPOCHS = 15
_BATCH = 32


def back_propagation(vectors: Floats, given: Indices, held_out: Floats) -> Indices:
    """One sigmoid hidden layer on the SIFT vectors, with a learning rate of 0.1."""
    network = MLPClassifier(
        (64,), "logistic", solver="sgd", learning_rate_init=0.1, max_iter=100, random_state=0
    )
    to_unit_variance = vectors.shape[1] ** 0.5
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(vectors * to_unit_variance, given)
    return np.asarray(network.predict(held_out * to_unit_variance))


def small_cnn(thumbnails: Picture, given: Indices, held_out: Picture) -> Indices:
    """Twelve 2 x 2 kernels, a sigmoid, 3 x 3 mean pooling, and a softmax for each scale.

    `given` and the result have a column for each scale.
    """
    import torch
    from torch import nn

    torch.manual_seed(0)
    sizes = np.maximum(given.max(axis=0) + 1, 1).tolist()
    pooled = 12 * ((THUMBNAIL_PX - 1) // 3) ** 2
    network = nn.Sequential(
        nn.Conv2d(3, 12, 2),
        nn.Sigmoid(),
        nn.AvgPool2d(3),
        nn.Flatten(),
        nn.Linear(pooled, sum(sizes)),
    )

    def scores(pictures: Picture) -> list[torch.Tensor]:
        pixels = (torch.from_numpy(pictures).permute(0, 3, 1, 2).float() - 128) / 32
        # Centring the sigmoid's output changes only the bias, and lets it learn in few epochs.
        return list(network[-1](network[:-1](pixels) - 0.5).split(sizes, dim=1))

    optimiser = torch.optim.Adam(network.parameters(), lr=0.003)
    loss = nn.CrossEntropyLoss(ignore_index=UNRATED, reduction="sum")
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(thumbnails)).split(_BATCH):
            rows = batch.numpy()
            optimiser.zero_grad()
            losses = map(loss, scores(thumbnails[rows]), torch.from_numpy(given[rows].T))
            torch.stack(list(losses)).sum().backward()
            optimiser.step()
    with torch.no_grad():
        return np.column_stack([scale.argmax(dim=1).numpy() for scale in scores(held_out)])

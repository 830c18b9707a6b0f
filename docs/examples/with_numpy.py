import numpy as np

from tui_nn import api

random = np.random.default_rng(0)
X = random.uniform(-3, 3, (200, 1))
y = np.sin(2 * X) + random.normal(0, 0.1, X.shape)
w1, b1, w2 = random.normal(size=(1, 16)), random.normal(size=16), np.zeros((16, 1))


def network(rows):
    return np.tanh(rows @ w1 + b1) @ w2


with api.monitor(network, X, y, path="fit.nnlog") as monitor:
    for _ in range(5000):
        h = np.tanh(X @ w1 + b1)
        error = (h @ w2 - y) / len(X)
        delta = error @ w2.T * (1 - h**2)
        w2 -= 0.1 * h.T @ error
        w1 -= 0.1 * X.T @ delta
        b1 -= 0.1 * delta.sum(axis=0)
        monitor.log(loss=len(X) * np.sum(error**2), size=np.abs(w2).max())

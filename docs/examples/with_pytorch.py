import torch
from sklearn.datasets import make_moons

from tui_nn import api

torch.manual_seed(0)
X, y = map(torch.tensor, make_moons(500, noise=0.2, random_state=0))
X, X_test, y, y_test = X[:400].float(), X[400:].float(), y[:400], y[400:]
model = torch.nn.Sequential(
    torch.nn.Linear(2, 32),
    torch.nn.ReLU(),
    torch.nn.Linear(32, 32),
    torch.nn.ReLU(),
    torch.nn.Linear(32, 2),
)
optimizer = torch.optim.Adam(model.parameters(), lr=0.001)

with api.monitor(model, X, y, test=(X_test, y_test), path="fit.nnlog") as monitor:
    for _ in range(1000):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        monitor.log(loss=loss)

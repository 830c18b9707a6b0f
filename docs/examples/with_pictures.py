import torch
from sklearn.datasets import load_digits

from tui_nn import api

torch.manual_seed(0)
X, y = map(torch.tensor, load_digits(return_X_y=True))
X = X.float().reshape(-1, 1, 8, 8) / 16
X, X_test, y, y_test = X[:1400], X[1400:], y[:1400], y[1400:]
model = torch.nn.Sequential(
    torch.nn.Conv2d(1, 8, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(8 * 6 * 6, 10)
)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

with api.monitor(model, X, y, test=(X_test, y_test), path="fit.nnlog") as monitor:
    for _ in range(150):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        monitor.log(loss=loss)

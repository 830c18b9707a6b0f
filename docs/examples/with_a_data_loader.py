import torch
from sklearn.datasets import load_digits
from torch.utils.data import DataLoader, TensorDataset, random_split

from tui_nn import api

pixels, digits = map(torch.tensor, load_digits(return_X_y=True))
training, test = random_split(TensorDataset(pixels.float() / 16, digits), [0.8, 0.2])
train_loader, test_loader = DataLoader(training, 32, shuffle=True), DataLoader(test, 256)
model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 10))
optimizer = torch.optim.Adam(model.parameters(), lr=0.003)

with api.monitor(model, train_loader, test=test_loader, path="fit.nnlog") as monitor:
    for _ in range(15):
        for X, y in train_loader:
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(X), y)
            loss.backward()
            optimizer.step()
            monitor.log(loss=loss)

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

from tui_nn import api

X, y = load_wine(return_X_y=True, as_frame=True)
X, X_test, y, y_test = train_test_split(X, y, random_state=0)
X, X_test = (X - X.mean()) / X.std(), (X_test - X.mean()) / X.std()
model = MLPClassifier(random_state=0)

with api.monitor(model, X, y, test=(X_test, y_test), path="fit.nnlog") as monitor:
    for _ in range(300):
        model.partial_fit(X, y, classes=[0, 1, 2])
        monitor.log(loss=model.loss_)

from contextlib import ExitStack

import lightning
import torch
from sklearn.datasets import make_moons
from torch.utils.data import DataLoader, TensorDataset

from tui_nn import api


class Watch(lightning.Callback):
    """Passes on whatever the module logs."""

    def __init__(self, train_loader, test_loader):
        self.loaders, self.stack = (train_loader, test_loader), ExitStack()

    def on_train_start(self, trainer, module):
        train_loader, test_loader = self.loaders
        self.monitor = self.stack.enter_context(api.monitor(module, train_loader, test=test_loader))

    def on_train_batch_end(self, trainer, module, outputs, batch, index):
        self.monitor.log(loss=outputs["loss"], step=trainer.global_step)

    def on_validation_end(self, trainer, module):
        if not trainer.sanity_checking:
            self.monitor.log(trainer.callback_metrics, step=trainer.global_step)

    def on_train_end(self, trainer, module):
        self.stack.close()

    def on_exception(self, trainer, module, error):
        self.stack.__exit__(type(error), error, None)


class Classifier(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(
            torch.nn.Linear(2, 32), torch.nn.ReLU(), torch.nn.Linear(32, 2)
        )

    def forward(self, X):
        return self.layers(X)

    def training_step(self, batch, index):
        X, y = batch
        return torch.nn.functional.cross_entropy(self(X), y)

    def validation_step(self, batch, index):
        self.log("val_loss", self.training_step(batch, index))

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=0.02)


X, y = map(torch.tensor, make_moons(500, noise=0.2, random_state=0))
train_loader = DataLoader(TensorDataset(X[:400].float(), y[:400]), 50, shuffle=True)
test_loader = DataLoader(TensorDataset(X[400:].float(), y[400:]), 100)
trainer = lightning.Trainer(
    max_epochs=30,
    callbacks=[Watch(train_loader, test_loader)],
    logger=False,
    enable_checkpointing=False,
    enable_progress_bar=False,
)
trainer.fit(Classifier(), train_loader, test_loader)

"""What a network is, what it predicts, and how its parameters are updated.

Read in this order: network, activations, forward, losses, optimizers.
Gradients are the engines' job.
"""

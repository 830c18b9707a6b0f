"""The mathematics, written for reading and not for speed.

Read in this order: network, activations, forward, losses, backward, optimizers, fit.

An activation, a loss or an optimizer is one record. Its functions do the work. Its formulas say
the same in Python's notation, for the screen and for exports.
"""

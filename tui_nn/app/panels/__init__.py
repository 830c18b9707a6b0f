"""Pictures and panels that several views share."""

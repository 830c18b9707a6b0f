"""The product without its features: the plane, the network and the report."""

from tui_nn.views import network, plane, report

CORE = [plane.FEATURE, network.FEATURE, report.FEATURE]

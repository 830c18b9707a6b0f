Run moons/fit.nnlog
Set ShowKeys off
Hide
Sleep 1s
Screenshot monitor.svg
Type "n"
Screenshot monitor-layers.svg

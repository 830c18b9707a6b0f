Run overfit
Set ShowKeys off
Hide
Wait /done/
Type "C"
Screenshot chart.svg

Run digits/fit.nnlog
Set ShowKeys off
Sleep 1s
Screenshot monitor-gallery.svg

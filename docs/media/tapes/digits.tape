Run digits
Set ShowKeys off
Hide
Wait /done/
Type "a"
Right 5
Down
Type "/"
Down
Type "/"
Down
Type "/"
Down 2
Screenshot pad.svg
Type "n"
Screenshot units.svg
Type "V"
Screenshot gallery.svg
Enter
Screenshot why.svg
Escape 2
Type "Xa"
Right 4
Down 4
Left 4
Down 4
Right 4
Type "a"
Screenshot square.svg
Type "2"
Sleep 1s
Wait /done/
Screenshot taught.svg

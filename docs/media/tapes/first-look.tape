Run xor
Set ShowKeys off
Hide
Wait /done/
Screenshot xor.svg
Right 8
Up 4
Enter
Sleep 1s
Wait /done/
Left
Screenshot new-point.svg
Escape
Type "d"
Sleep 1s
Wait /done/
Screenshot moons.svg
Tab
Down
Type "2"
Enter
Sleep 1s
Wait /done/
Screenshot settings.svg

# The headline demo. `python docs/remake.py` records it again.
Run xor
Set Size 110x28
Set Framerate 10

Marker "xor"
Sleep 3s
Caption "No one line splits XOR, so the network combines its units' lines"
Sleep 3s

Marker "moons"
Caption "d switches to two moons"
Type "d"
Sleep 7s

Marker "drawing"
Caption "Draw your own points with the brush"
Hide
Ctrl+P
Type "new board"
Enter
Show
Type "a"
Drag@30ms 16 6 22 4 28 7 28 10 22 12 16 10 16 6
Drag@30ms 36 16 42 14 48 17 46 20 39 20
Type "c"
Drag@30ms 22 8 23 8
Drag@30ms 12 20 24 18 32 13 38 8 50 6
Escape Escape
Caption "The network learns your drawing"
Sleep 6s

Run new
Type "a"
Drag@30ms 12 5 18 4 23 6 22 9 15 10 12 8
Drag@30ms 28 15 34 13 40 16 36 19 30 18
Type "c"
Drag@30ms 9 18 19 15 26 11 31 7 42 5
Escape 2
Wait /done/
Screenshot drawing.svg

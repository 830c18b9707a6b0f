# The pictures in the manual. `sh docs/media/remake.sh` takes them again.
Run moons
Set ShowKeys off
Hide

Type "v"
Enter
Wait /done/
Screenshot race.svg
Escape

Type "1"
Wait /done/
Type "n"
Screenshot network.svg
Escape

Space Space
Type "rb"
Tab 2
Screenshot steps.svg

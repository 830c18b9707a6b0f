# The headline demo. `sh docs/media/remake.sh` records it again.
Run xor
Set Size 80x24

Marker "xor"
Caption "No straight line can split XOR. Watch it bend."
Sleep 4s
Caption ""
Wait /done/
Sleep 1s

Marker "moons"
Type "d"
Wait /moons.*done/
Sleep 1s

Marker "edit"
Caption "Add points, and it learns again"
Type@200ms "Lkk"
Type "c"
Enter
Right 2
Enter
Up
Enter
Sleep 2s
Caption ""
Wait /epoch 2\d\d/

Marker "engine"
Caption "Swap the engine mid-run: the curve goes on"
Type "e"
Sleep 3s
Caption ""
Wait /done/
Sleep 2s

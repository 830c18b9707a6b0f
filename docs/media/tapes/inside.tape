Run xor
Set ShowKeys off
Hide
Wait /done/
Type "n"
Screenshot network.svg
Escape
Space 2
Type "rb"
Tab 2
Screenshot steps.svg

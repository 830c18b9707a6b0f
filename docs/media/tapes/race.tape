Run race moons
Set ShowKeys off
Hide
Wait /done/
Screenshot race.svg

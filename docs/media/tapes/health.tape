Run moons --hidden 16,16,16,16,16,16 --activation sigmoid --init xavier --paused
Set ShowKeys off
Hide
Type "n"
Tab 2
Screenshot health.svg

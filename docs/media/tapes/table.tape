Run penguins.csv --label sex
Set ShowKeys off
Hide
Wait /done/
Right
Escape
Screenshot table.svg
Right
Enter
Screenshot row.svg
Escape
Type "i"
Sleep 1s
Type "T"
Sleep 1s
Screenshot report.svg
Tab
Sleep 1s
Screenshot columns.svg

Run lesson my.toml
Set ShowKeys off
Hide
Screenshot own-lesson.svg

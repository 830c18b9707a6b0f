Run lesson xor
Set ShowKeys off
Hide
Type "g"
Screenshot question.svg
Type "20"
Enter
Type "g"
Space
Wait /sticks/
Screenshot lesson.svg

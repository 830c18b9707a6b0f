Run spirals
Caption "Two arms, wound together"
Wait /done/
Type "w"
Sleep 2s
Screenshot spirals.svg

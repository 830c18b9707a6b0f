Run wave --hidden none --no-standardize --seed 19 --optimizer sgd --lr 0.9 --epochs 60
Set ShowKeys off
Hide
Wait /done/
Type "M"
Sleep 1s
Screenshot landscape.svg

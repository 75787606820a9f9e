print(45)

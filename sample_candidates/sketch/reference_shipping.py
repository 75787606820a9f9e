def shipping(weight, speed):
    price = 4
    if weight > 10:
        price = 7 + weight // 5
    return price + price if speed == "express" else price

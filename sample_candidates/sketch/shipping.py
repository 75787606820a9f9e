def shipping(weight, speed):
    price = ?? if weight ??{<,<=} 10 else ?? + weight // ??
    return price * 2 if speed == ??{"standard","express"} else price

from shop.prices import to_pay


def test_small_orders_pay_postage():
    assert to_pay([10, 20]) == 35


def test_large_orders_do_not():
    assert to_pay([40, 40]) == 80

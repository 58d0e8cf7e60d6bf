import pytest

from crawler.reports.money import money


@pytest.mark.parametrize(
    ("price", "currency", "shown"),
    [
        ("1299.5", "EUR", "1,299.50 EUR"),
        ("980.00", "JPY", "980 JPY"),
        ("2.5", "KWD", "2.500 KWD"),
        ("0.125", "USD", "0.125 USD"),
        ("3", None, "3.00"),
    ],
)
def test_an_amount_has_its_currencys_decimals_and_loses_none_of_its_own(price, currency, shown):
    assert money(price, currency) == shown

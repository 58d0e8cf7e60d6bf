import pytest

from crawler.model.gtin import gtin14


@pytest.mark.parametrize(
    "text, digits",
    [
        ("4006381333931", "04006381333931"),
        ("0 36000 29145 2", "00036000291452"),
        ("36000291452", "00036000291452"),
        ("0-8044-2957-x", "09780804429573"),
        ("96385074", "00000096385074"),
        ("4006381333932", None),
        ("0000000000000", None),
        ("٤٠٠٦٣٨١٣٣٣٩٣١", None),
        ("K-100", None),
        (None, None),
    ],
)
def test_each_spelling_of_a_gtin_gives_the_same_digits(text, digits):
    assert gtin14(text) == digits

from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from crawler.reports.report.charts import category_chart, price_charts


@given(st.lists(st.decimals("0.01", "1000000000", places=2), min_size=1, max_size=20))
def test_each_bar_counts_just_the_prices_that_its_label_names(amounts):
    (chart,) = price_charts(("EUR", str(amount)) for amount in amounts)
    widths, shown = set(), sum(count for _, count in chart.bars)
    assert len(chart.bars) <= 12 and shown >= 0.95 * len(amounts) and bool(chart.note) == (shown < len(amounts))
    for label, count in chart.bars:
        low, high = map(Decimal, label.replace(",", "").split(" to under "))
        assert count == sum(low <= amount < high for amount in amounts)
        widths.add(high - low)
    assert len(widths) == 1


def test_evenly_spread_prices_show_no_peak_and_an_outlier_does_not_squeeze_them():
    (chart,) = price_charts(("EUR", str(price)) for price in [*range(100), 5000])
    assert [count for _, count in chart.bars] == [10] * 10 and chart.note == "Not shown: 1 product at 100 or more."


def test_currencies_are_never_mixed():
    charts = price_charts([("NOK", "0"), ("EUR", "5"), ("EUR", "5"), ("USD", "5"), ("SEK", "5")])
    assert [chart.title for chart in charts] == ["Prices in EUR", "Prices in NOK", "Prices in SEK"]
    assert [[count for _, count in chart.bars] for chart in charts] == [[2], [1], [1]]
    assert charts[-1].note == "Not shown: 1 product in other currencies."


def test_categories_are_shown_at_the_level_where_they_part():
    chart = category_chart([("Shop > Tea > Green", 3), ("Shop > Pots", 4), ("Shop > Tea", 2), (None, 1)])
    assert chart.bars == [("Shop › Tea", 5), ("Shop › Pots", 4)]
    assert chart.note == "Not shown: 1 product without a category."
    assert category_chart([(None, 5)]) is None

import pytest

from crawler.errors import UsageError
from crawler.extract.document import Document
from crawler.products.fields import check_selectors, value_of
from tests.support.products import kettle, script


def value(html, label="weight", name="weight"):
    document = Document("https://shop.test/p", f"<h1>Kettle</h1>{html}".encode(), "text/html; charset=utf-8")
    return value_of(document, name, f"label:{label}")


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th>Colour</th><td>Blue</td></tr><tr><th>WEIGHT :</th><td>401 g</td></tr></table>",
        "<table><tr><td>Colour</td><td>Blue</td><td><b>Weight</b></td><td>401&nbsp;g</td></tr></table>",
        "<table><tr><td>Weight</td><td>:</td><td>401 g</td></tr></table>",
        "<table><thead><tr><th>Colour<th>Weight</thead><tbody><tr><td>Blue<td>401 g</table>",
        "<table><tr><th>Weight <small>(net)</small></th><td>401 g</td></tr></table>",
        "<table><tr><td><b>Weight:</b> 401 g</td><td>Blue</td></tr></table>",
        "<dl><dt>Weight</dt><dd>401 g</dd><dt>Colour</dt><dd>Blue</dd></dl>",
        "<p>Colour: Blue<br>Weight: 401 g<br>Origin: Japan</p>",
        "<p>Colour: Blue | Weight: 401 g | Origin: Japan</p>",
        "<p><b>Weight:</b> 401 g <b>Colour:</b> Blue</p>",
        "<p><b>Weight</b>: <i>401</i> g, <b>Colour</b>: Blue</p>",
        "<ul><li>Weight: <span>401</span> g</li><li>Colour: Blue</li></ul>",
        "<ul><li>Weight 401 g</li></ul>",
        '<div><div class="k"><span>Weight</span></div>\n<div class="v">401 g</div></div>',
        "<li><span>Weight</span> <span>401 g</span></li>",
        "<h3>Weight</h3><p>401 g</p><p>More words.</p>",
        '<div class="drawer"><dl><dt>Weight</dt><dd>401 g</dd></dl></div>',
        "<p>Shipping weight: 900 g</p><p>Weight: 401 g</p>",
        "<h3>Weight</h3><p>matters on a hike</p><p>Weight: 401 g</p>",
        script(kettle(additionalProperty=[{"@type": "PropertyValue", "name": "Weight", "value": "401 g"}])),
        script(kettle(weight={"@type": "QuantitativeValue", "value": 401, "unitCode": "GRM"})),
    ],
)
def test_the_value_beside_a_label(html):
    assert value(html) == "401 g"


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th>Weight</th><td></td></tr><tr><th>EAN</th><td>4006381333931</td></tr></table>",
        "<table><tr><th>Size<th>Weight<tr><td>S<td>1 kg<tr><td>L<td>2 kg</table>",
        "<table><tr><td>Sold by</td><td>Weight</td><td>Colour</td><td>Blue</td></tr></table>",
        "<p><b>Weight:</b> <b>Colour:</b> Blue</p>",
        "<p>Weight:</p><p>Colour: Blue</p>",
        "<ul><li>Weight</li><li>Colour</li></ul>",
        "<select><option>Weight</option><option>Price</option></select>",
        "<nav><p>Weight: 9 kg</p></nav>",
        '<div class="related"><p>Weight: 9 kg</p></div>',
        '<article><a href="/pot"><img src="p.jpg"></a><p>Weight: 9 kg</p></article>',
    ],
)
def test_no_value_is_taken_from_another_row_or_product(html):
    assert value(html) is None


@pytest.mark.parametrize(
    "html",
    [
        "<p>Club price <b>1.450,50 €</b></p>",
        "<p>Club price: <del>1.600 €</del> <ins>1.450,50 €</ins></p>",
        "<dl><dt>Club price</dt><dd>€1450<sup>50</sup></dd></dl>",
    ],
)
def test_a_labelled_price_gets_the_form_of_a_price(html):
    assert value(html, "Club Price:", "price") == "1450.50"


def test_a_selector_for_a_label_element_is_still_css():
    assert value("<p><label>Tall</label></p>", "first-child") == "Tall"


@pytest.mark.parametrize("rule", ["label:", "label: :", "Net weight (g)"])
def test_a_rule_that_is_neither_a_label_nor_css_is_told_of_labels(rule):
    with pytest.raises(UsageError, match="label:"):
        check_selectors({"weight": rule})

"""Which products are taken for the same."""

import itertools
import random
from decimal import Decimal

import pytest

from crawler.compare.items import Item
from crawler.compare.matching import Catalogue, match_shop
from crawler.compare.matching.ranking import shipped

BARCODE, OTHER_BARCODE = "036000291452", "4006381333931"


def items(*given):
    return [Item(each) if isinstance(each, str) else each for each in given]


def searched(mine, *theirs, beside=()):
    """The outcome of the first item."""
    mine, *theirs = items(mine, *theirs)
    return match_shop(Catalogue([mine, *items(*beside)]), Catalogue(theirs))[mine]


def outcome(mine, *theirs, beside=()):
    """How the first item is matched, and to which of theirs."""
    theirs = items(*theirs)
    sure, likely, _ = searched(mine, *theirs, beside=beside)
    if sure:
        return sure.by, theirs.index(sure.theirs)
    return ("likely", theirs.index(likely[0].theirs)) if likely else None


def groceries(letters="abcdefghiklmnoprstuvz"):
    """Two lists of the same 120 products in order. Each of the shop's names has one word cut short."""
    chance = random.Random(3)

    def word():
        return "".join(chance.sample(letters, 7))

    brands, kinds = [word() for _ in range(12)], [word() for _ in range(20)]
    mine, theirs = [], []
    for number in range(120):
        name = f"{chance.choice(brands)} {chance.choice(kinds)} {word()} {word()}"
        size = chance.choice([100, 250, 500])
        mine.append(Item(f"{name} {size} g", price=f"{5 + number}"))
        theirs.append(Item(f"{name[:-2]}. {size}g", price=f"{5 + number}.20"))
    return mine, theirs


def is_sure(mine, theirs):
    return {outcome(mine, theirs), outcome(theirs, mine)} & {("name", 0)}


SAME = [
    ("Oat drink Barista 1000ml", "Barista Oat Drink, 1 L"),
    ("Cola 6 x 0,33 l", "Cola 330ml x 6"),
    ("Cola 6-pack 33 cl", "Cola 6x330ml"),
    ("Cola pack of 6, 330 ml", "Cola 6er Pack 0.33l"),
    ("Basmati rice 1,5 kg", "Rice Basmati 1500 g"),
    ("Mineralwasser 1.000 ml", "Mineralwasser 1 Liter"),
    ("Peanut butter 16 oz", "Peanut Butter 454g"),
    ("Lager 12 fl oz", "Lager 355 ml"),
    ("Lettmelk ½ l", "Lettmelk 5 dl"),
    ("Müller Milchreis Zimt 200g", "MUELLER Milch-Reis Zimt 200 g"),
    ("Crème fraîche épaisse 20 cl", "CREME FRAICHE EPAISSE 200ML"),
    ("Ben & Jerry's Cookie Dough 465 ml", "Ben and Jerrys Cookie Dough 465ml"),
    ("Heinz Tomato Ketchup 500 ml", "Heinz® Tomato Ketchup Bottle 0.5l"),
    ("Earl Grey 20 bags", "Earl Grey (20 teabags)"),
    ("Молоко Простоквашино 0,93 л", "Простоквашино молоко 930 мл"),
    ("伊藤園 おーいお茶 500ml", "おーいお茶 伊藤園 500 ml"),
    ("Levi's 501 Original Jeans W32 L34 Black", "Levis 501 Jeans Original schwarz W32/L34"),
    ("Acme Kettle KX-200B stainless", "Acme cordless water boiler KX200B"),
    ("Acme Black Earbuds - EX55BK", "Acme In-Ear Headphones Black - EX55/BLK"),
    ("LEGO Star Wars Millennium Falcon 75192", "LEGO 75192 Millennium Falcon Bausatz"),
    ("Norda JF516 Ethernet Switch", "Norda 16 Port Rackmount Switch - JF516NA"),
    ("Norda Clear Notebook Shell Case - NB13CLR", "Norda SeeThru Case for Clear Notebook Shell - NB13-CLR"),
    ("Norda DW497W Dishwasher", "Norda White Countertop Dishwasher - DW497WH"),
    ("Acme camera case - LCSCSL", "Acme LCS-CSL soft carrying case"),
    ("Vino Malbec Los Olmos 750 cc", "Vino Malbec Los Olmos X 0,75 Lts"),
    ("Miel Los Olmos 250 grs", "Miel Los Olmos X250g"),
    ('שמן זית כתית 750 מ"ל', "שמן זית כתית750מל"),
    ("Rooibos Vanilla 20 pcs", "Rooibos Vanilla 20 bags"),
    ("Norda HM325FF2 177cm fridge freezer", "Norda HM325FF2 54cm wide upright fridge freezer"),
]
DIFFERENT = [
    ("Oat drink 1 l", "Oat drink 0.5 l"),
    ("Oat drink 1 l", "Oat drink 6 x 1 l"),
    ("Oat drink 1 l", "Oat drink 1 l x 6"),
    ("Oat drink 1 l", "Oat drink 1 l twin pack"),
    ("Oat drink 6 x 1 l", "Oat drink 6 l"),
    ("Oat drink 6 x 330 ml", "Oat drink 4 x 6 x 330 ml"),
    ("Oat drink 1 l", "Oat drink 1 kg"),
    ("Oat drink 1 l", "Oat drink"),
    ("Oat drink 1 l", "Oat drink chocolate 1 l"),
    ("Coca-Cola 1.5 l", "Coca-Cola Zero 1.5 l"),
    ("Milk 1.5% 1 l", "Milk 3.5% 1 l"),
    ("Butter salted 250 g", "Butter unsalted 250 g"),
    ("Vitamin A 100 tablets", "Vitamin E 100 tablets"),
    ("Earl Grey 20 bags", "Earl Grey 50 bags"),
    ("Glen Example 12 Year Old 70cl", "Glen Example 18 Year Old 70cl"),
    ("Jeans W32 L34", "Jeans W34 L32"),
    ("Runner Pegasus 40 men", "Runner Pegasus 40 women"),
    ("Shirt Oxford M", "Shirt Oxford L"),
    ("Acme trainer CW2288-111 size 42", "Acme trainer CW2288-111 size 43"),
    ("Acme trainer CW2288-111", "Acme trainer CW2288-001"),
    ("Rug Oslo 80 x 150 cm", "Rug Oslo 120 x 150 cm"),
    ("Galaxy S24 128GB", "Galaxy S24+ 128GB"),
    ("Galaxy S24 128GB", "Galaxy S24 256GB"),
    ("Acme RTX4070 graphics card", "Acme RTX4070 Ti graphics card"),
    ("Acme Kettle KX200B", "Acme Kettle KX200B refurbished"),
    ("Acme Kettle KX200", "Acme Kettle KX2000"),
    ("Acme Kettle KX200 red", "Acme Wasserkocher KX200 schwarz"),
    ("Acme Camera DSC-H50 - DSCH50B", "Acme Camera DSC-H50 - DSCH50S"),
    ("Acme Camera ZV1000", "Acme leather wrap for ZV1000"),
    ("Acme Camera ZV1000", "Acme ZV1000 battery"),
    ("Acme CR2032 cell", "Acme CR2032 cell 4-pack"),
    ("Acme CR2032 cell", "Bolt CR2032 cell"),
    ("Solgar Vitamin B12 tablets", "Solgar Vitamin B12 drops"),
    ("Acme Whey - VANILLA", "Acme Casein - VANILLA"),
    ("Acme Toaster - Schwarz", "Acme Mixer - Schwarz"),
    ("Acme 58' 1080p Plasma TV", "Acme 37' 1080p LCD TV"),
    ("Acme PSC-1000 Leather Case - 2349B001", "Acme PSC-1000 Leather Case - 7750C014"),
    ("Acme Harmony One Universal Remote - HARMONY1", "Acme Harmony 890 Universal Remote - H890"),
    ("500 g", "0.5 kg"),
    ("Acme AP240X pan 24 cm", "Acme AP240X pan 24 cm x 2"),
    ("Vino Tinto Los Olmos 269cc", "Vino Rosado Los Olmos 269cc"),
    ("Inkor CE250A toner", "Inkor CE250A toner remanufactured"),
    ("Inkor CE250A toner", "Inkor CE250A toner compatible"),
    ("Norda Nexbox3 2.5 SATA enclosure", "Norda Nexbox 3 3.5 SATA enclosure"),
    ("Norda 8GB DDR4-3200 SO-DIMM", "Norda Fury 8GB DDR4-3200 DIMM"),
    ("Norda 1400rpm washer Aqua", "Norda 1400rpm washer Terra"),
    ("Maxo Minion tyre 120TPI", "Maxo Roller tyre 120TPI"),
    ("Lumo WP4000 ink magenta", "Lumo WP4000 ink cyan"),
    ("Lumo WP4000 ink black XL", "Lumo WP4000 ink black"),
    ("Acme HD-200X cable 1 m", "Acme HD-200X cable 2 m"),
    ("Rooibos Vanilla 20 pcs", "Rooibos Vanilla 40 bags"),
    ("Rooibos Vanilla 20 pcs 50 g", "Rooibos Vanilla 3 x 20 bags"),
]


@pytest.mark.parametrize(("mine", "theirs"), SAME)
def test_one_product_under_two_names_is_matched(mine, theirs):
    assert outcome(mine, theirs) == outcome(theirs, mine) == ("name", 0)


@pytest.mark.parametrize(("mine", "theirs"), DIFFERENT)
def test_a_near_namesake_is_never_a_sure_match(mine, theirs):
    assert not is_sure(mine, theirs)


def test_each_finds_its_own_among_all_the_others():
    mine, theirs = ([Item(pair[side]) for pair in SAME[:2] + SAME[4:]] for side in (0, 1))
    found = match_shop(Catalogue(mine), Catalogue(theirs + [Item(name) for _, name in DIFFERENT]))
    assert [found[item].sure and found[item].sure.theirs for item in mine] == theirs


def test_a_barcode_outranks_the_name_and_two_barcodes_part_two_namesakes():
    mine = Item("Blue pen", gtin=BARCODE.lstrip("0"))
    assert outcome(mine, "Blue pen", Item("Biro", gtin=f"0{BARCODE}")) == ("gtin", 1)
    assert outcome(mine, Item("Blue pen", gtin=OTHER_BARCODE)) is None
    assert outcome(mine, Item("Blue pen", sku=OTHER_BARCODE)) == ("likely", 0)
    assert outcome(mine, Item("Blue pen", gtin="2001234567893")) == ("likely", 0)  # the shop's own


def test_a_case_with_the_barcode_of_its_bottle_is_only_likely():
    mine, case = Item("Cola 1 l", gtin=BARCODE), Item("Cola 6 x 1 l", gtin=BARCODE)
    assert outcome(mine, case) == ("likely", 0)
    assert outcome(mine, case, Item("Cola bottle", gtin=BARCODE)) == ("gtin", 1)


def test_a_part_number_counts_within_its_brand():
    mine = Item("Drill", brand="Bosch", mpn="06019-H")
    assert outcome(mine, Item("Akkuschrauber", brand="Bosch Professional", mpn="06019 h")) == ("mpn", 0)
    assert outcome(mine, Item("Bosch Akkuschrauber", sku="06019H")) == ("mpn", 0)
    assert outcome(mine, Item("Akkuschrauber", mpn="06019H")) == ("likely", 0)
    assert outcome(mine, Item("Hose", brand="Gardena", mpn="06019H")) is None
    assert outcome(Item("Drill", brand="Bosch", sku="10001"), Item("Saw", brand="Bosch", sku="10001")) is None


def test_the_brand_column_stands_in_for_the_brand_in_a_name():
    assert outcome("Oatly Oat drink 1 l", Item("Oat drink 1 l", brand="Oatly")) == ("name", 0)
    assert outcome("Oat drink 1 l", Item("Oatly Oat drink 1 l", brand="Oatly")) == ("likely", 0)
    assert outcome(Item("Oat drink 1 l", brand="Alpro"), Item("Oat drink 1 l", brand="Oatly")) == ("likely", 0)


def test_the_right_variant_is_found_and_none_is_guessed():
    sizes = [
        Item("Assam", variant, price, mpn="A-100", brand="Kanda") for variant, price in (("100 g", "4"), ("1 kg", "30"))
    ]
    assert outcome("Assam 1000g", *sizes) == ("name", 1)
    assert outcome(Item("Tea 1 kg", mpn="A100", brand="Kanda"), *sizes) == ("mpn", 1)
    assert outcome(Item("Tea", mpn="A100", brand="Kanda"), *sizes)[0] == "likely"


def test_two_that_fit_equally_make_no_sure_match_on_either_side():
    assert outcome("Gift card", Item("Gift card", price="10"), Item("Gift card", price="50"))[0] == "likely"
    assert outcome("Acme Kettle KX200B", "Acme Kettle KX200", beside=["Acme Kettle KX200S"]) == ("likely", 0)


def test_a_price_many_times_higher_casts_doubt_on_a_shared_code():
    assert outcome(Item("Acme ZV1000 camera", price="700"), Item("Acme ZV1000 lens cap", price="9")) == ("likely", 0)


def test_a_barcode_counts_in_the_sku_or_the_part_number_of_either_side():
    assert outcome(Item("Pen", gtin=OTHER_BARCODE), Item("Biro", sku=OTHER_BARCODE)) == ("gtin", 0)
    assert outcome(Item("Pen", mpn=BARCODE), Item("Biro", gtin=f"0{BARCODE}")) == ("gtin", 0)
    assert outcome(Item("Stabilo pen", sku=OTHER_BARCODE), Item("Stabilo Point", sku=OTHER_BARCODE)) == ("gtin", 0)


@pytest.mark.parametrize("sku", ["10000007", "2001234567893", "100000000007", "4006381333932"])
def test_two_shops_own_numbers_are_no_barcode(sku):
    assert outcome(Item("Pen", sku=sku), Item("Kettle", sku=sku)) is None


@pytest.mark.parametrize("brand", ["Not specified", "N/A", "-", "Unbranded", "Sans marque", "GENÉRICO"])
def test_a_placeholder_is_no_brand(brand):
    assert outcome(Item("Cheese Tris 54g", brand="Frito"), Item("Cheese Tris 54gr", brand=brand)) == ("name", 0)
    assert outcome(Item("Drill", brand=brand, mpn="A-100"), Item("Hose", brand=brand, mpn="A100")) is None


@pytest.mark.parametrize(
    ("mine", "theirs", "reason"),
    [
        ("Oat drink 1 l", "Oat Drink 1000ml", "the same name"),
        ("Acme Kettle KX-200B", "Acme water boiler KX200B", "the same model code, KX200B"),
        (Item("Pen", gtin=BARCODE), Item("Biro", gtin=BARCODE), "the same barcode"),
        ("Assam Gold Tea", "Assam Gold Tea loose", 'only their name has "loose"'),
        (
            "Norda Zinc Depot 25 mg 60 tablets",
            "Norda Zinc Depot 25 mg 60 capsules",
            'only your name has "tablets"; only their name has "capsules"',
        ),
        ("Assam Gold Tea 1 kg", "Assam Gold Tea", "only one name gives a size"),
        ("Choco Egg 2 x 20 g", "Choco Egg 40 g", "the total is the same, but only one name gives a pack"),
        (
            Item("Cola 1 l", gtin=BARCODE),
            Item("Cola 2 l", gtin=BARCODE),
            "the barcode is the same, but the size differs",
        ),
    ],
)
def test_each_match_gives_its_reason(mine, theirs, reason):
    sure, likely, _ = searched(mine, theirs)
    assert str((sure or likely[0]).reason) == reason


def test_a_likely_match_offers_a_few_candidates_with_the_surest_first():
    cards = [Item("Osaka Iron Kettle", price=price) for price in ("58", "40", "47", "52", "64")]
    likely = searched(Item("Iron Kettle Osaka", price="50"), "Sieve", *cards).likely
    probabilities = [match.probability for match in likely]
    assert 2 <= len(likely) <= 3 and likely[0].theirs.price in ("47", "52")
    assert probabilities == sorted(probabilities, reverse=True)


def test_of_a_product_that_is_listed_twice_the_one_in_stock_is_taken():
    twins = Item("Iron pot", price="9", availability="OutOfStock"), Item("Iron pot", price="9")
    assert outcome("Iron pot", *twins) == ("name", 1)


def test_the_nearest_other_size_is_named_with_what_each_holds():
    sizes = items("Oat drink 6 x 1 l", "Oat drink 75 cl", "Oat drink chocolate 0.6 l")
    assert searched("Oat drink 500 ml", *sizes) == (None, (), (sizes[1], "l", Decimal("0.5"), Decimal("0.75")))
    assert searched("Oat drink 1 l", sizes[0]).other_size == (sizes[0], "l", 1, 6)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Milk 1.5% 1 l", "Milk 3.5% 2 l"),
        ("Soy burger 200 g", "Soy burger 4 pcs 340 g"),
        ("Zinc 25 mg 60 tablets", "Zinc 50 mg 60 tablets"),
        ("Zinc 25 mg", "Zinc 50 mg"),
        ("Tea 50 g", "Tea 3 x 20 bags 50 g"),
        ("Honey 500 g", "Honey 0 g"),
        (Item("Rice 1 kg", brand="Tilda"), Item("Rice 2 kg", brand="Oryza")),
    ],
)
def test_there_is_no_other_size_where_more_differs_or_the_total_is_unclear(mine, theirs):
    assert searched(mine, theirs).other_size is None


def test_the_model_is_sure_of_abbreviated_names_in_a_whole_shop_but_not_in_a_tiny_one():
    mine, theirs = groceries()
    found = match_shop(Catalogue(mine), Catalogue(theirs))
    assert [found[item].sure and found[item].sure.theirs for item in mine] == theirs
    assert outcome(mine[0], *theirs[:5]) == ("likely", 0)


@pytest.mark.parametrize("other", ["{} 1 kg", "{} 6 x 250 g", "{} 250 g 4 pcs", "{} 250 g refill"])
def test_no_probability_outweighs_another_size_pack_or_condition(other):
    mine, theirs = groceries()
    name = "Alpenhof Bergkern Nussriegel Honigmandel"
    assert not searched(f"{name} 250 g", other.format(name), *theirs, beside=mine).sure


VARIANTS = [
    ("Adidas Samba OG B75806 White 42", "Adidas Samba OG B75806 White 42 2/3"),
    ("Patagonia Better Sweater Fleece Jacket 25528 M Navy", "Patagonia Better Sweater Fleece Jacket 25528 L Navy"),
    ("Puma Essentials Logo Hoodie Black/White", "Puma Essentials Logo Hoodie White/Black"),
    (
        "Harry Potter and the Goblet of Fire J.K. Rowling Hardcover",
        "Harry Potter and the Goblet of Fire J.K. Rowling Paperback",
    ),
    ("Final Fantasy Ultimania Archive Volume VI", "Final Fantasy Ultimania Archive Volume VII"),
    ("Frank Herbert Dune Messiah Penguin Classics", "Frank Herbert Dune Messiah Penguin Classics Audiobook"),
    ("Oppenheimer Christopher Nolan Cillian Murphy DVD", "Oppenheimer Christopher Nolan Cillian Murphy Blu-ray"),
    ("MAC Studio Fix Fluid Foundation SPF15 NC20 30ml", "MAC Studio Fix Fluid Foundation SPF15 NW20 30ml"),
    ("Estee Lauder Double Wear Foundation 2N1 30ml", "Estee Lauder Double Wear Foundation 2W1 30ml"),
    ("Chanel Bleu de Chanel Eau de Parfum Spray 100ml", "Chanel Bleu de Chanel Eau de Toilette Spray 100ml"),
    ("Paco Rabanne 1 Million Men EDP Spray 100ml", "Paco Rabanne 1 Million Men EDT Spray 100ml"),
    ("Moet Chandon Imperial Brut Champagne 75cl", "Moet Chandon Imperial Brut Champagne 2015 75cl"),
    (
        "Marques de Riscal Rioja Tempranillo Reserva 2018 75cl",
        "Marques de Riscal Rioja Tempranillo Gran Reserva 2018 75cl",
    ),
    ("Hennessy Cognac Gift Box VS 70cl", "Hennessy Cognac Gift Box VSOP 70cl"),
    ("Catan Board Game Kosmos Klaus Teuber", "Catan Board Game Expansion Kosmos Klaus Teuber"),
    ("Brembo Brake Disc Front Axle VW Golf MK7 1K0615301", "Brembo Brake Disc Rear Axle VW Golf MK7 1K0615301"),
    ("Hella Headlight Halogen BMW E90 LH", "Hella Headlight Halogen BMW E90 RH"),
    ("Lemforder Control Arm Upper BMW E90", "Lemforder Control Arm Lower BMW E90"),
    ("Michelin Primacy 4 205/55 R16 91V", "Michelin Primacy 4 205/55 R16 91H"),
    ("Voltaren Schmerzgel Diclofenac 100 g", "Voltaren Schmerzgel forte Diclofenac 100 g"),
    ("Acuvue Oasys Hydraclear Contact Lenses -2.25", "Acuvue Oasys Hydraclear Contact Lenses +2.25"),
    ("Canesten Clotrimazole Antifungal Cream 1% 20g", "Canesten Clotrimazole Antifungal Gel 1% 20g"),
    ("Puma Essentials Logo Hoodie 586686 Boys", "Puma Essentials Logo Hoodie 586686 Girls"),
    ("Triumph Amourette Wired Bra 10166797 34D", "Triumph Amourette Wired Bra 10166797 34DD"),
    ("Campbell Biology Urry Cain Wasserman Second Edition", "Campbell Biology Urry Cain Wasserman Third Edition"),
    ("Frank Herbert Dune Penguin Classics Paperback", "Frank Herbert Dune 2 Penguin Classics Paperback"),
    ("EA Sports FC25 Standard Edition PS5", "EA Sports FC25 Standard Edition Xbox"),
    ("Chateau Lynch-Bages Pauillac Grand Cru 2015 75cl", "Chateau Lynch-Bages Pauillac Grand Cru 2016 75cl"),
    ("Moet Chandon Imperial Brut Champagne", "Moet Chandon Imperial Brut Champagne Magnum"),
    ("Nurofen Ibuprofen Pain Relief 200mg 24 Tablets", "Nurofen Ibuprofen Pain Relief 200mg 24 Capsules"),
    ("Adidas Samba OG Trainers UK 9", "Adidas Samba OG Trainers US 9"),
    ("Patagonia Better Sweater Fleece Jacket 25528 Large", "Patagonia Better Sweater Fleece Jacket 25528 X-Large"),
    ("Moet Chandon Imperial Brut Champagne 75cl", "Moet Chandon Imperial Brut Rosé Champagne 75cl"),
    ("Patagonia Better Sweater Fleece Jacket 25528 Olive", "Patagonia Better Sweater Fleece Jacket 25528 Burgundy"),
    ("Patagonia Better Sweater Fleece Jacket Small", "Patagonia Better Sweater Fleece Jacket Medium"),
    ("Solgar Vitamin D3 1000 IU 100 Softgels", "Solgar Vitamin D3 4000 IU 100 Softgels"),
    ("Michelin Primacy 4 205/55 R16 91V", "Michelin Primacy 4 205/55 R17 91V"),
    ("Wella Koleston Perfect Hair Colour 7/1 60ml", "Wella Koleston Perfect Hair Colour 7/11 60ml"),
    ("NGK Spark Plug BKR6E", "NGK Spark Plug BKR6E-11"),
    ("NGK Spark Plug - BKR6E", "NGK Spark Plug - BKR6EIX"),
    ("NGK Spark Plug - BKR6E", "NGK Zündkerze - BKR6E-11"),
    ("Makita DHP482 Combi Drill Blue", "Makita DHP482Z Combi Drill Blue"),
    ("LEGO Star Wars Millennium Falcon 75192", "LED Kit for LEGO Star Wars Millennium Falcon 75192"),
    ("LEGO 75192 Millennium Falcon Set for Adults", "LEGO Display Plinth for Millennium Falcon (75192)"),
    ("LEGO Technic Bugatti Chiron 42083", "LEGO Technic Bugatti Chiron 42083 LED Light Kit"),
    ("Weber Spirit II E-310 Gas Grill", "Drehspieß für Weber Spirit II E-310 Gas Grill"),
    ("Apple iPhone 15 Pro Max", "Apple iPhone 15 Pro Max Case"),
    ("T-Shirt - Green", "V-Neck T-Shirt (Green)"),
    ("Norda Hoodie - Blue", "Norda Hoodie with Pocket (Blue)"),
    ("Garden Chair", "Folding Garden Chair"),
]


@pytest.mark.parametrize(("mine", "theirs"), VARIANTS)
def test_no_probability_makes_another_variant_sure_in_any_trade(mine, theirs, monkeypatch):
    monkeypatch.setitem(shipped().choice.thresholds, "sure", 0.0)
    shop = [f"Filler {number}" for number in range(50)]
    assert not searched(mine, theirs, *shop).sure
    assert not searched(theirs, mine, *shop).sure
    assert searched(mine, mine.upper(), theirs, *shop).sure.theirs.name == mine.upper()


def test_the_price_alone_does_not_choose_among_sizes():
    mine, theirs = groceries()
    name = "Alpenhof Bergkern Nussriegel"
    sizes = [Item(name, "500 g", "41"), Item(name, "100 g", "9")]
    sure, likely, _ = searched(Item(name, price="41"), *sizes, *theirs, beside=mine)
    assert not sure and (likely[0].theirs, str(likely[0].reason)) == (sizes[0], "several of their products fit")


def test_two_namesakes_with_barcodes_of_their_own_are_not_both_sure_of_one_offer():
    one, other = (Item("Iron pot", price="9", gtin=code) for code in (BARCODE, OTHER_BARCODE))
    assert outcome(one, "Iron pot", beside=[other]) == ("likely", 0)


def test_a_script_that_the_model_was_not_fitted_to_needs_a_higher_probability(monkeypatch):
    thresholds = shipped().choice.thresholds
    assert thresholds["sure_in_other_script"] > thresholds["sure"]
    monkeypatch.setitem(thresholds, "sure", 0.5)
    monkeypatch.setitem(thresholds, "sure_in_other_script", 1.0)
    for lists, is_sure in (groceries(), True), (groceries("абвгдежзиклмнопрстуфх"), False):
        found = match_shop(*map(Catalogue, lists)).values()
        assert {bool(each.sure) for each in found} == {is_sure}


def test_a_name_of_common_words_alone_is_found_among_thousands():
    choices = ["slim wide", "cotton linen", "shirt dress", "plain striped", "summer winter", "oslo lima"]
    styles = [" ".join(words) for words in itertools.product(*map(str.split, choices))]
    theirs = [Item(f"{style} {number}") for style in styles for number in range(30)]
    assert searched(styles[-1], *theirs, styles[-1]).sure.theirs.name == styles[-1]


def test_asking_for_a_few_items_of_either_side_gives_what_the_whole_search_does():
    mine, theirs = groceries()
    mine.append(Item("Pen", gtin=BARCODE))
    theirs.append(Item("Biro", gtin=BARCODE))
    whole = match_shop(Catalogue(mine), Catalogue(theirs))
    part = match_shop(Catalogue(mine), Catalogue(theirs), only=[mine[3], theirs[40], theirs[-1]])
    assert {mine[3], mine[40], mine[-1]} <= part.keys() and len(part) < 20
    assert part == {item: whole[item] for item in part}


@pytest.mark.parametrize("name", ["", "the", "1 l", "???", "0 x 0 g", "x" * 5000, "1/2 " * 500, "٣ ml ²", "\ud800 a"])
def test_an_odd_name_is_matched_by_its_barcode_and_by_nothing_else(name):
    assert outcome(Item(name), "Iron pot") is None
    assert outcome(Item(name, gtin=BARCODE), Item(name, gtin=BARCODE), Item("Pot", gtin=BARCODE))[0] == "gtin"
    assert match_shop(Catalogue([Item(name)]), Catalogue([])).popitem()[1] == (None, (), None)

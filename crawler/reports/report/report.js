// The product table. Only one page of rows is ever in the document, and values go in as text, never as markup.
"use strict";

const PAGE_SIZE = 25;
const byId = (id) => document.getElementById(id);
const compareText = new Intl.Collator(undefined, { numeric: true }).compare;
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const spaced = (name) => name.replace(/(?<=[a-z])[A-Z]/g, (letter) => " " + letter.toLowerCase());
const shopOf = (url) => (url.split("/")[2] ?? "").replace(/^www\./, "");

// The order of a row's values is that of products_as_json in sections.py.
const products = JSON.parse(byId("data").textContent).map(
  ([url, name, variant, price, availability, brand, category, sku, gtin, money]) => (
    { url, name, variant, price, money, availability, brand, category, number: sku || gtin, gtin, shop: shopOf(url) }
  ),
);
let matches = products;
let first = 0;

function cell(row, label, text) {
  const element = row.insertCell();
  element.dataset.label = label;
  element.textContent = text;
  return element;
}

function addRow(body, product) {
  const row = body.insertRow();
  const isLink = /^https?:\/\//.test(product.url);
  const name = document.createElement(isLink ? "a" : "span");
  name.textContent = product.name || product.url;
  if (isLink) Object.assign(name, { href: product.url, rel: "noreferrer" });
  const variant = Object.assign(document.createElement("small"), { textContent: product.variant });
  row.insertCell().append(name, variant);
  cell(row, "Price", product.money).className = "amount";
  cell(row, "Shop", product.shop).className = "word";
  cell(row, "Availability", spaced(product.availability));
  cell(row, "Brand", product.brand);
  cell(row, "Category", product.category.replaceAll(" > ", " › "));
  cell(row, "Item number", product.number);
}

function show(start) {
  first = start;
  const page = matches.slice(first, first + PAGE_SIZE);
  byId("rows").replaceChildren();
  for (const product of page) addRow(byId("rows"), product);
  const [from, to, all] = [first + 1, first + page.length, matches.length].map((n) => n.toLocaleString("en"));
  byId("position").textContent = page.length ? `${from}–${to} of ${all}` : "No product matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_SIZE >= matches.length;
}

function searchText(product) {
  const { name, variant, shop, brand, category, number, gtin, availability } = product;
  return (product.text ??= folded([name, variant, shop, brand, category, number, gtin, spaced(availability)].join(" ")));
}

function search() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  matches = products.filter((product) => words.every((word) => searchText(product).includes(word)));
  show(0);
}

function sortBy(button) {
  const key = button.dataset.sort;
  const sign = button.parentNode.ariaSort === "ascending" ? -1 : 1;
  for (const heading of button.closest("tr").cells) heading.ariaSort = null;
  button.parentNode.ariaSort = sign > 0 ? "ascending" : "descending";
  const compare = key === "price" ? (a, b) => a - b : compareText;
  // Unknown values go last in both directions.
  products.sort((a, b) => !a[key] - !b[key] || sign * compare(a[key], b[key]));
  search();
}

byId("search").addEventListener("input", search);
byId("previous").addEventListener("click", () => show(first - PAGE_SIZE));
byId("next").addEventListener("click", () => show(first + PAGE_SIZE));
for (const button of document.querySelectorAll("[data-sort]")) button.addEventListener("click", () => sortBy(button));
search();

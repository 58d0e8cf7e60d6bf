// Asks a listing for more products: presses its "load more" if `mayPress`, or else scrolls to its last tile.
// `lastTiles` are the hrefs of its last two tiles. Returns whether a control was pressed.
({ lastTiles, pattern, mayPress }) => {
  const words = new RegExp(pattern, "i");
  const links = [...document.querySelectorAll("a[href]")];
  const [last, beforeLast] = lastTiles.map((href) => links.findLast((link) => link.getAttribute("href") === href));

  const label = (node) => (node.innerText || node.value || node.ariaLabel || "").replace(/\s+/g, " ").trim();
  const isShown = (node) => node.getClientRects().length && getComputedStyle(node).visibility === "visible";
  const isInLastTile = (node) => {
    let block = node;
    while (block && !block.contains(last)) block = block.parentElement;
    return beforeLast && !block?.contains(beforeLast);
  };
  const followsTheTiles = (node) =>
    !last || (last.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING && !isInLastTile(node));
  // A click reaches the elements around its target too, so they are judged with it.
  const doesSomethingElse = (node) => {
    const button = node.closest("button, input");
    const href = node.closest("a[href]")?.getAttribute("href").trim();
    const names = [node, node.parentElement].map((each) => `${each.id} ${each.getAttribute("class")} ${each.name}`);
    return (
      (button?.form && button.type !== "button") ||
      (href && !/^(#|javascript:)/i.test(href)) ||
      node.closest(
        "label, select, summary, aside, dialog, body > header, body > footer, [role=tab], [role=switch]," +
          " [role=checkbox], [aria-haspopup], [aria-pressed], [disabled], [aria-disabled=true]",
      ) ||
      /cart|basket|checkout|buy|wishlist|subscri|newsletter|currenc|language|filter|facet|review/i.test(names.join(" "))
    );
  };

  const candidates = mayPress ? [...document.querySelectorAll("button, a, input[type=button], div, span")] : [];
  const control = candidates.find(
    (node) =>
      node.textContent.length < 300 &&
      words.test(label(node)) &&
      !node.querySelector("button, a, input") &&
      isShown(node) &&
      followsTheTiles(node) &&
      !doesSomethingElse(node),
  );
  if (control) {
    let target = control;
    for (const inner of control.querySelectorAll("div, span")) if (words.test(label(inner))) target = inner;
    if (!doesSomethingElse(target)) {
      target.click();
      return true;
    }
  }

  // A tall footer would hide the end of the tiles from a script that watches for it, so the page's end comes second.
  last?.scrollIntoView({ block: "center", behavior: "instant" });
  return false;
}

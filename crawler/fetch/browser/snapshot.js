// The page as HTML, with what its web components show. Copies in an inert document run no code.
(url) => {
  const inert = document.implementation.createHTMLDocument();
  const copy = (node) => {
    const twin = inert.importNode(node, false);
    for (const child of [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes]) {
      if (child.nodeName !== "NOSCRIPT") twin.appendChild(copy(child));
    }
    return twin;
  };
  const root = copy(document.documentElement);
  // A router may have changed the address that relative links start from.
  if (document.baseURI !== url && !root.querySelector("base[href]")) {
    const base = inert.createElement("base");
    base.setAttribute("href", document.baseURI);
    root.querySelector("head")?.prepend(base);
  }
  return "<!doctype html>" + root.outerHTML;
}

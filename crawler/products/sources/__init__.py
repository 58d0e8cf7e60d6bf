"""The forms in which a page states its products for programs: markup, meta tags and scripts."""

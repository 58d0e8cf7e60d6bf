"""Runs a downloaded page in Chromium. Playwright is imported only when a page needs it."""

"""What tests with a real Chromium share."""

import os
import shutil
from importlib.util import find_spec

import pytest

needs_chromium = pytest.mark.skipif(
    not (shutil.which("chromium") and find_spec("playwright")) and "CI" not in os.environ,
    reason="the browser tests need Chromium: apt-get install chromium",
)


def app(script):
    """An empty shell. Its script is async, and has `draw(html)` and `load(url, options)`, which draws the answer."""
    return f"""<div id="app"></div><script>
const draw = html => {{ app.innerHTML = html }}
const load = async (url, options) => draw(await (await fetch(url, options)).text());
(async () => {{ {script} }})()
</script>"""

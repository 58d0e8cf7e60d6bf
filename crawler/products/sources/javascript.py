"""Respells a script so that its object literals are JSON. Nothing is run, and the rest of it turns to nonsense."""

import json
import re

_TOKEN = re.compile(
    r"""(?P<double>"(?:[^"\\\n]|\\.)*+"?)|'(?P<single>(?:[^'\\\n]|\\.)*+)'?|(?P<fraction>(?<![\w.])\.\d++)|\d[\w.]*+"""
    r"|(?P<key>[A-Za-z_$][\w$]*+)(?=\s*+:)|(?P<word>void 0|![01]|[A-Za-z_$][\w$.]*+)|(?P<comma>,(?=\s*+[\]}]))"
)
_CONSTANTS = {"true": "true", "false": "false", "!0": "true", "!1": "false"}
# Nuxt 2 names each repeated value: (function(a,b){return {...}}("Kettle",40))
_PARAMETERS = re.compile(r"__NUXT__ ?= ?\(function\(([\w$,]*)\)")
_CALL = re.compile(r"\}\)?\(")


def as_json(script: str) -> str:
    return _respelt(script, _CONSTANTS | _arguments(script))


def _arguments(script: str) -> dict[str, str]:
    parameters = _PARAMETERS.search(script)
    calls = list(_CALL.finditer(script)) if parameters else []
    if not parameters or not calls:
        return {}
    listed = script[calls[-1].end() :].rstrip(" );\n")
    try:
        values = json.loads(f"[{_respelt(listed, _CONSTANTS)}]")
    except (ValueError, RecursionError):
        return {}
    spelt = zip(parameters[1].split(","), map(json.dumps, values), strict=False)
    return {name: value for name, value in spelt if len(value) < 300}  # each use of the name repeats it


def _respelt(script: str, names: dict[str, str]) -> str:
    def respell(token: re.Match[str]) -> str:
        match token.lastgroup:
            case "single":
                return '"' + re.sub(r'(?<!\\)"', '\\\\"', token["single"].replace("\\'", "'")) + '"'
            case "key":
                return f'"{token[0]}"'
            case "word":
                return names.get(token[0], "null")
            case "fraction":
                return f"0{token[0]}"
            case "comma":
                return ""
        return token[0]

    return _TOKEN.sub(respell, script)

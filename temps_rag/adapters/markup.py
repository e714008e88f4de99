"""Which parts of a text are its writer's prose, where a note can go without breaking or misquoting anything.

A chunk comes with no file type, and may start in the middle of a block of code, so a parser would not do.
Where it is in doubt, a part is not prose.
"""

import re

_HIDDEN = "\0"
_FENCE = re.compile(r"^[ \t>]*(?:`{3,}|~{3,})([^`\n]*)$", re.M)
_MARKUP = re.compile(
    "|".join(
        [
            r"<(a|code|kbd|pre|samp|script|style|textarea|time)\b[^<>]*>[\s\S]*?(?:</\1>|\Z)",
            r"<!--[\s\S]*?(?:-->|\Z)|<[a-z/!?][^<>]*>",
            r"(`+)[^`]+\2",
            r"\[[^\[\]]*\](?:\([^()]*\))?",  # A link's label and its target.
            r"\b[a-z]{2,10}://\S+",
            r'"[^"]*"|“[^“”]*”|„[^„“”]*[“”]|«[^«»]*»|「[^「」]*」|(?<!\w)\'[^\'\n]*\'(?!\w)',
            r"^(?: {4}|\t)(?![ \t]*(?:[-*+]|\d+[.)]) ).*",  # Indented code, but not a nested list.
            r"^[ \t]*(?:[$%#] |#+ |//|/\*|>>> |\.\. ).*",  # A prompt, a comment, a heading or a directive.
            r"^[ \t-]*(?-i:[a-z][\w.-]*): +\S+(?: \S+){0,2}(?<![.!?])$",  # A setting.
        ]
    ),
    re.I | re.M,
)
_CODE = re.compile(r"[{}=\\]|;\s*$|\s--?[a-zA-Z]|[a-z]\(|::|\w_\w|&&|\|\||\w/\w+\.\w|\$\(")
_JOINED_BEFORE, _JOINED_AFTER = re.compile(r"(?:\w[.-]|[/_@#$])\Z"), re.compile(r"[(/_]|[.-]\w")
_LONGEST_LINE = 200


def prose_of(text: str) -> str:
    """`text` with the same offsets, and with code, markup, links and quoted words blanked out."""
    fences = list(_FENCE.finditer(text))
    openings = [fence.start() for fence in fences[::2]]
    # With an odd number of fences, a first one that names no language may close a block or open one.
    if len(fences) % 2 and not fences[0][1].strip():
        return _HIDDEN * len(text)
    parts, done = [], 0
    for opening, closing in zip(
        openings, [*(fence.end() for fence in fences[1::2]), len(text)], strict=False
    ):
        parts += [text[done:opening], _HIDDEN * (closing - opening)]
        done = closing
    return _MARKUP.sub(lambda found: _HIDDEN * len(found[0]), "".join(parts) + text[done:])


def is_prose(prose: str, start: int, end: int) -> bool:
    """Whether the words at these offsets of `prose_of`'s result stand free, on a line that is not code."""
    before = prose[max(start - _LONGEST_LINE, 0) : start].rpartition("\n")[2]
    after = prose[end : end + _LONGEST_LINE].partition("\n")[0]
    if _HIDDEN in prose[start:end] or _JOINED_BEFORE.search(before[-2:]) or _JOINED_AFTER.match(after):
        return False
    return not _CODE.search(before + prose[start:end] + after)

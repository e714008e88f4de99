"""Make a BEIR folder of dated passages with short answers, for the RAG script's show-dates arm.

    python eval/release_set.py rust_blog.jsonl.gz FOLDER

Each line of the file is a post of the Rust blog (MIT or Apache-2.0), with `path`, `date`, `title` and `text`.
A passage is a post's title and opening words. Questions come from two templates, and their answers from the
titles and dates of the release announcements: this shows whether dates reach a model, not how people ask.
"""

import argparse
import json
import re
import sys
from collections import Counter
from datetime import date
from pathlib import Path
from typing import Any

from temps_rag.eval.data import read_records
from temps_rag.files import write_whole

_RELEASE = re.compile(r"Announcing Rust (\d+\.\d+(?:\.\d+)?)")
_LONGEST_PARAGRAPH = 100


def convert(source: Path, folder: Path) -> None:
    posts = read_records(source, lambda row: dict[str, Any](row, day=date.fromisoformat(row["date"])))
    posts = [post for post in posts if post["title"]]
    releases = [(post, found[1]) for post in posts if (found := _RELEASE.fullmatch(post["title"]))]
    in_month = Counter(f"{post['day']:%B %Y}" for post, _ in releases)
    asked = []
    for post, version in releases:
        month = f"{post['day']:%B %Y}"
        asked.append((post, "when", f"In which year was Rust {version} announced?", str(post["day"].year)))
        if in_month[month] == 1:
            asked.append((post, "which", f"Which version of Rust was announced in {month}?", version))
    now = str(max(post["day"] for post in posts))
    corpus = [
        {"_id": post["path"], "title": post["title"], "date": post["date"]}
        | {"text": post["text"].strip().partition("\n\n")[0][:_LONGEST_PARAGRAPH]}
        for post in posts
    ]
    queries = [
        {"_id": f"q{number}", "text": text, "answer": answer, "kind": kind, "now": now}
        for number, (_, kind, text, answer) in enumerate(asked)
    ]
    for name, rows in (("corpus", corpus), ("queries", queries)):
        write_whole(folder / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    judgements = (f"q{number}\t{post['path']}\t1\n" for number, (post, *_) in enumerate(asked))
    write_whole(folder / "qrels" / "test.tsv", "".join(judgements))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("posts", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    try:
        convert(arguments.posts, arguments.folder)
    except (ValueError, OSError) as error:
        sys.exit(f"release_set: {error}")

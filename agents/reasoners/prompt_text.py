"""Turns a task into a prompt. This is the one place where text is redacted on its way to a model."""

import json
from base64 import b64encode
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from django.utils import timezone

from agents.reasoners.base import Section, Task
from support.redaction import redact

LONGEST_TEXT = 6000


@cache
def instructions(folder: Path, name: str) -> str:
    return (folder / f"{name}.md").read_text(encoding="utf-8")


def system_texts(task: Task[Any]) -> list[str]:
    """Guidance follows the instructions, so that every product shares their cache."""
    texts = [instructions(task.prompt_dir, task.prompt)]
    if task.guidance:
        guidance = render(Section("guidance", task.guidance, public=True))
        texts.append(f"{instructions(Task.prompt_dir, 'guidance')}\n{guidance}")
    return texts


def today() -> Section:
    """The date is sent as data, so that the cached instructions stay the same."""
    now, zone = timezone.now(), timezone.get_default_timezone_name()
    return Section("today", {"date": describe_date(now), "time_zone": zone}, public=True)


def describe_date(moment: datetime | None) -> str | None:
    """Writes a date in the desk's time zone, and with its weekday, which models get wrong."""
    return f"{moment.astimezone(timezone.get_default_timezone()):%A %Y-%m-%d, %H:%M}" if moment else None


def blocks(section: Section) -> list[dict[str, Any]]:
    text = {"type": "text", "text": render(section)}
    if not section.jpeg:
        return [text]
    source = {"type": "base64", "media_type": "image/jpeg", "data": b64encode(section.jpeg).decode()}
    return [text, {"type": "image", "source": source}]


def render(section: Section) -> str:
    """A section is sent as JSON, so that no text can close its quotes and pose as another section."""
    content = section.content if section.public else _redacted(section.content)
    return json.dumps({section.name: content}, ensure_ascii=False)


def _redacted(content: Any) -> Any:
    if isinstance(content, str):
        return _excerpt(redact(content))  # Cutting first could hide half a secret from its pattern.
    if isinstance(content, dict):
        return {key: _redacted(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [_redacted(value) for value in content]
    return content


def _excerpt(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    # People state the problem first, and a pasted log ends with its error.
    head, tail = text[: LONGEST_TEXT * 2 // 3], text[-(LONGEST_TEXT // 3) :]
    return f"{head}\n[excerpt: {len(text) - LONGEST_TEXT:,} characters left out here]\n{tail}"

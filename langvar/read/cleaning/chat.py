"""Removing what Discord and Slack write for mentions, channels, custom emoji and times."""

import re

_MARKUP = re.compile(
    r"<(?:(?:@[!&]?|#)\d{5,20}"  # Discord's users, roles and channels.
    r"|(?:a?:\w{1,32}|/[\w -]{1,100}):\d{5,20}"  # Its emoji and commands.
    r"|t:-?\d{1,17}(?::[A-Za-z])?"  # Its times.
    r"|(?:[@#][A-Z][A-Z0-9]{6,20}|!(?:here|channel|everyone|subteam\^\w+))(?:\|[^<>]{0,80})?)>"
)


def strip(text: str) -> str:
    """
    >>> strip("<@!80351110224678912> see <#C024BE7LR|general> <3").split()
    ['see', '<3']
    """
    return _MARKUP.sub(" ", text)

"""The kinds of residue: what is in a text, but is not its writer's words."""

#: A document's kinds are the bits of a number.
LINK, TAG, ENTITY, TERMINAL, ESCAPE, MEDIA, QUOTE, NOTICE, BROKEN = (1 << bit for bit in range(9))
MOJIBAKE, LOST, BYTES, CUT, LICENCE = (1 << bit for bit in range(9, 14))
MENTION = 1 << 14
NOTE, CHAT, LAYOUT = (1 << bit for bit in range(16, 19))

#: The names in `summary.json` of the kinds that cleaning removes.
REMOVED = {
    LINK: "link addresses",
    MENTION: "mentions",
    TAG: "HTML tags",
    ENTITY: "HTML entities",
    TERMINAL: "terminal codes",
    ESCAPE: "escapes",
    MEDIA: "media markers",
    QUOTE: "quoted lines",
    NOTICE: "removal notices",
    BROKEN: "broken words",
    NOTE: "notes",
    CHAT: "chat markup",
    LAYOUT: "layout",
}
#: And of those that cannot be mended safely.
LEFT = {
    MOJIBAKE: "mojibake",
    LOST: "lost characters",
    BYTES: "byte strings",
    CUT: "cut text",
    LICENCE: "licence text",
}
NAMES = REMOVED | LEFT

"""The command validator in cchooks, with a regular expression instead of the shell parser."""

import re

from cchooks import PreToolUseContext, create_context

SLOW_SEARCH: re.Pattern[str] = re.compile(r"(?:^|[;&|(]\s*)(?:grep\b|find\s.*\s-name\b)")


def main() -> None:
    context = create_context()
    assert isinstance(context, PreToolUseContext)
    if context.tool_name == "Bash" and SLOW_SEARCH.search(context.tool_input["command"]):
        context.output.deny("Use `rg` instead.")


main()

// @ts-check
// The command validator in cc-hooks-ts, with a regular expression instead of the shell parser.
import { defineHook, runHook } from "cc-hooks-ts";

/** @type {RegExp} */
const SLOW_SEARCH = /(?:^|[;&|(]\s*)(?:grep\b|find\s.*\s-name\b)/;

await runHook(
  defineHook({
    trigger: { PreToolUse: true },
    run: (context) => {
      const input = /** @type {{ command?: string }} */ (context.input.tool_input);
      if (context.input.tool_name !== "Bash" || !SLOW_SEARCH.test(input.command ?? "")) {
        return context.success();
      }
      return context.json({
        event: "PreToolUse",
        output: {
          hookSpecificOutput: {
            hookEventName: "PreToolUse",
            permissionDecision: "deny",
            permissionDecisionReason: "Use `rg` instead.",
          },
        },
      });
    },
  }),
);

//! Detects configuration that may be a tool-gating hook at a path where Claude Code cannot load it.
//! The client discards such a file, because its allow rules may rely on that hook.

use super::tree::Node;
use crate::EventKind;

/// The number of nesting levels that the client searches.
const MAX_DEPTH: u8 = 3;

/// Settings whose keys are user-chosen names, which the client does not search.
const OPAQUE_KEYS: &str = "additionalMarketplaces enabledPlugins env extraKnownMarketplaces \
    lspServers managedMcpServers mcpServers modelSettings pluginConfigs skillOverrides";

#[derive(Clone, Copy)]
struct HookSearch {
    remaining_depth: u8,
    /// Whether a matcher group counts. Below an event's key it belongs to that event.
    includes_groups: bool,
    skips_opaque_keys: bool,
    is_in_handler_list: bool,
}

impl HookSearch {
    fn new(includes_groups: bool, skips_opaque_keys: bool) -> Self {
        Self {
            remaining_depth: MAX_DEPTH,
            includes_groups,
            skips_opaque_keys,
            is_in_handler_list: false,
        }
    }

    fn has_hook(self, node: &Node) -> bool {
        if has_gating_event(node) || self.includes_groups && is_matcher_group(node) {
            return true;
        }
        let Some(remaining_depth) = self.remaining_depth.checked_sub(1) else { return false };
        if self.is_in_handler_list && has_type(node) {
            return false;
        }
        let nested = Self { remaining_depth, ..self };
        node.list_items().iter().any(|item| nested.has_hook(item))
            || node
                .list_members()
                .iter()
                .any(|(key, member)| nested.has_hook_in_member(key, member))
    }

    fn has_hook_in_member(self, key: &str, member: &Node) -> bool {
        let includes_groups = self.includes_groups && EventKind::from_name(key).is_none();
        let is_in_handler_list = key == "hooks" && member.is_list();
        !(self.skips_opaque_keys && OPAQUE_KEYS.split(' ').any(|opaque| opaque == key))
            && Self { includes_groups, is_in_handler_list, ..self }.has_hook(member)
    }
}

/// Whether the top-level setting `key`, which is not `hooks`, contains a misplaced hook.
pub(super) fn is_in_setting(key: &str, setting: &Node) -> bool {
    is_gating_event(key, setting) || HookSearch::new(true, true).has_hook_in_member(key, setting)
}

/// Whether `node`, which is below `hooks`, contains a misplaced hook.
pub(super) fn is_in_event(node: &Node, includes_groups: bool) -> bool {
    HookSearch::new(includes_groups, false).has_hook(node)
}

/// Whether `list` or a list nested in it has an item that may be a hook.
pub(super) fn is_in_list(list: &Node) -> bool {
    list.list_items()
        .iter()
        .any(|it| is_matcher_group(it) || has_gating_event(it) || is_in_list(it))
}

/// Whether `node` has the form of an item of `hooks.EVENT`.
pub(super) fn is_matcher_group(node: &Node) -> bool {
    let has_matcher = node.get("matcher").is_some();
    let has_event =
        || node.list_members().iter().any(|(key, _)| EventKind::from_name(key).is_some());
    let has_handlers = node.get("hooks").is_some_and(|hooks| {
        !hooks.list_items().is_empty() || hooks.is_object() && (has_matcher || has_type(&hooks))
    });
    has_handlers && (has_matcher || !has_event())
}

fn has_type(node: &Node) -> bool {
    node.get("type").is_some_and(|kind| kind.as_str().is_some())
}

fn has_gating_event(node: &Node) -> bool {
    node.list_members().iter().any(|(key, groups)| is_gating_event(key, groups))
}

fn is_gating_event(key: &str, groups: &Node) -> bool {
    let is_empty = groups.is_null() || groups.is_list() && groups.list_items().is_empty();
    !is_empty && EventKind::from_name(key).is_some_and(EventKind::gates_tool)
}

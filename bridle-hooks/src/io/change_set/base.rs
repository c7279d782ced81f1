//! Selecting the commit that a change set starts from.

use std::path::Path;

use bridle_core::change_set::{Base, BaseSelector};
use bridle_core::config;
use bridle_core::error::{Error, ErrorKind, Result};

use crate::io::git;

const DEFAULT_BRANCHES: [&str; 4] = ["main", "master", "trunk", "develop"];

const REF_PREFIXES: [&str; 4] =
    ["refs/remotes/upstream", "refs/remotes/origin", "refs/remotes", "refs/heads"];

/// A branch that work is merged into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BaseBranch {
    /// The short name, such as `main`.
    pub name: String,
    /// Whether the remote's `HEAD` names the branch. Otherwise it is configured or a default name.
    pub from_remote_head: bool,
    /// The remote and local refs, excluding the branch that is checked out.
    refs: Vec<String>,
}

/// A local or remote-tracking branch.
struct BranchRef {
    name: String,
    is_current: bool,
    /// The target of a symbolic ref, or else empty.
    target: String,
}

fn list_branches(root: &Path) -> Result<Vec<BranchRef>> {
    let format = "--format=%(HEAD)%(refname) %(symref)";
    let listing = git::read_stdout(root, &["for-each-ref", format, "refs/heads", "refs/remotes"])?;
    let parse_line = |line: &str| {
        let (name, target) = line.get(1..)?.split_once(' ')?;
        let is_current = line.starts_with('*');
        Some(BranchRef { name: name.into(), is_current, target: target.into() })
    };
    Ok(String::from_utf8_lossy(&listing).lines().filter_map(parse_line).collect())
}

/// The branch named `configured`, or else the remote's `HEAD`, or else one with a default name.
pub fn find_base_branch(root: &Path, configured: Option<&str>) -> Result<Option<BaseBranch>> {
    Ok(select_branch(&list_branches(root)?, configured))
}

fn select_branch(branches: &[BranchRef], configured: Option<&str>) -> Option<BaseBranch> {
    let find_branch = |name: &str, from_remote_head: bool| {
        let full_names = REF_PREFIXES.map(|prefix| format!("{prefix}/{name}"));
        let matches: Vec<_> = branches.iter().filter(|it| full_names.contains(&it.name)).collect();
        let refs = matches.iter().filter(|it| !it.is_current).map(|it| it.name.clone()).collect();
        (!matches.is_empty()).then(|| BaseBranch { name: name.into(), from_remote_head, refs })
    };
    if let Some(name) = configured {
        return find_branch(name, false);
    }
    (branches.iter().find(|branch| branch.name == "refs/remotes/origin/HEAD"))
        .and_then(|head| find_branch(head.target.strip_prefix("refs/remotes/origin/")?, true))
        .or_else(|| DEFAULT_BRANCHES.iter().find_map(|name| find_branch(name, false)))
}

/// The current branch, if the repository provably has no other. A shallow or single-branch clone
/// may have omitted the base branch.
fn find_only_branch(root: &Path, branches: &[BranchRef]) -> Result<Option<BaseBranch>> {
    let current = branches.iter().find(|branch| branch.is_current);
    let name = current.and_then(|branch| branch.name.strip_prefix("refs/heads/"));
    let only_branch = name.and_then(|name| select_branch(branches, Some(name)));
    let refspecs = git::try_read_text(root, &["config", "--get-regexp", r"^remote\..*\.fetch$"])?;
    let is_complete = refspecs.is_none_or(|it| it.contains('*')) && !git::is_shallow(root)?;
    Ok(only_branch.filter(|branch| is_complete && branch.refs.len() + 1 == branches.len()))
}

/// The commit that the change set starts from, or `None` before the first commit.
pub fn find_base_commit(root: &Path, since: &BaseSelector) -> Result<Option<Base>> {
    let (name, revisions) = match since {
        BaseSelector::Ref(name) => {
            let commit = git::resolve_commit(root, name)?.ok_or_else(|| {
                let hint = "Check the name. In CI, fetch the whole history (fetch-depth: 0).";
                Error::new(
                    ErrorKind::Git,
                    format!("the revision `{name}` does not name a commit"),
                    hint,
                )
            })?;
            (name.clone(), vec![commit])
        }
        BaseSelector::BaseBranch(configured) => {
            let Some(commit) = git::resolve_commit(root, "HEAD")? else { return Ok(None) };
            let BaseBranch { name, refs, .. } = require_branch(root, configured.as_deref())?;
            if refs.is_empty() {
                return Ok(Some(Base { name: "HEAD".into(), commit }));
            }
            (name, refs)
        }
    };
    let args = [vec!["merge-base".to_owned(), "HEAD".to_owned()], revisions].concat();
    match git::try_read_text(root, &args)? {
        Some(commit) => Ok(Some(Base { name, commit })),
        None if git::is_shallow(root)? => Err(Error::new(
            ErrorKind::Git,
            format!("HEAD and `{name}` have no merge base in this shallow clone"),
            "Run `git fetch --unshallow`. In CI, fetch the whole history (fetch-depth: 0).",
        )),
        None => Err(Error::new(
            ErrorKind::Git,
            format!("HEAD and `{name}` share no history"),
            format!(
                "Name the branch that HEAD started from, with `base-branch` in {} or --since.",
                config::PATH
            ),
        )),
    }
}

fn require_branch(root: &Path, configured: Option<&str>) -> Result<BaseBranch> {
    let branches = list_branches(root)?;
    let branch = match select_branch(&branches, configured) {
        None if configured.is_none() => find_only_branch(root, &branches)?,
        branch => branch,
    };
    if let Some(branch) = branch {
        return Ok(branch);
    }
    let message = match configured {
        Some(name) => format!("the base branch `{name}` does not exist in this clone"),
        None => format!(
            "cannot determine the base branch: this clone has no origin/HEAD, {}",
            DEFAULT_BRANCHES.join(", ")
        ),
    };
    let name = configured.unwrap_or("BRANCH");
    let unshallow = if git::is_shallow(root)? { " --unshallow" } else { "" };
    let hint = format!(
        "Set `base-branch` in {} to an existing branch, or run `git fetch{unshallow} origin \
         {name}:refs/remotes/origin/{name}` (in CI, fetch-depth: 0). `bridle check --all` needs no \
         base branch.",
        config::PATH
    );
    Err(Error::new(ErrorKind::Git, message, hint))
}

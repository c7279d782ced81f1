//! The change set contains exactly the changed files.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use bridle::io::change_set::compute_change_set;
use bridle::io::git::{Blob, may_track_path, read_blobs};
use bridle_core::change_set::Base;
use pretty_assertions::assert_eq;

use crate::sandbox::Sandbox;

/// Changes the stat data of `path`, and not its content.
pub fn reset_mtime(project: &Sandbox, path: impl AsRef<Path>) {
    File::open(project.get_path(path)).unwrap().set_modified(UNIX_EPOCH).unwrap();
}

/// Adds the submodule `sub`, which has the file `s.ts`.
pub fn add_submodule(project: &Sandbox) {
    project.run_git(&["init", "-q", "sub"]);
    project.write_file("sub/s.ts", "one\n").run_git(&["-C", "sub", "add", "."]);
    project.run_git(&["-C", "sub", "commit", "-qm", "Start"]);
    project.run_git(&["submodule", "-q", "add", "./sub", "sub"]);
    project.run_git(&["submodule", "-q", "absorbgitdirs"]);
}

fn list_changes(root: &Path, commit: &str) -> Vec<String> {
    let changes =
        compute_change_set(root, Base { name: commit.into(), commit: commit.into() }).unwrap();
    changes.files.iter().map(|file| format!("{} {:?}", file.path, file.status)).collect()
}

fn list_blobs(root: &Path, commit: &str, paths: &[&str]) -> Vec<Option<Blob>> {
    let mut blobs = vec![None; paths.len()];
    read_blobs(root, commit, paths, 8, |index, blob| blobs[index] = Some(blob)).unwrap();
    blobs
}

fn to_blob(text: &str) -> Option<Blob> {
    Some(Blob::Content(text.into()))
}

#[test]
fn ignores_new_stat_data_and_detects_same_size_edit() {
    let project = Sandbox::new();
    project.write_file("app/committed-crlf.txt", "a\r\n").commit_all("Start");
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:\
                   ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\nsize 3\n";
    project.run_git(&[
        "config",
        "filter.lfs.clean",
        &format!("cat >/dev/null; printf '{pointer}'"),
    ]);
    project.run_git(&["config", "filter.same.clean", "cat"]);
    let attributes = "*.txt text=auto\n/app/*.bat eol=crlf\n*.lfs filter=lfs\n*.id filter=same\n";
    project.write_file(".gitattributes", attributes);
    let files = [("a.bat", "a\r\n"), ("a.bin", "\0a"), ("a.id", "a"), ("a.lfs", "abc")];
    for (name, content) in files {
        project.write_file(format!("app/{name}"), content);
    }
    let (root, link) = (project.get_path("app"), project.get_path("app/link"));
    symlink("a.bin", &link).unwrap();
    project.commit_all("Add files");

    for name in files.map(|file| file.0).into_iter().chain(["committed-crlf.txt"]) {
        reset_mtime(&project, root.join(name));
    }
    symlink("a.bin", project.get_path("new-link")).unwrap();
    fs::rename(project.get_path("new-link"), &link).unwrap();
    assert_eq!(list_changes(&root, "HEAD"), [""; 0]);

    for (name, content) in files {
        project.write_file(root.join(name), content.replace('a', "b"));
    }
    assert_eq!(list_changes(&root, "HEAD"), files.map(|(name, _)| format!("{name} Modified")));
}

#[test]
fn touched_file_with_ident_or_encoding_conversion_is_unchanged() {
    let project = Sandbox::new();
    let attributes =
        "id ident\nlatin working-tree-encoding=ISO-8859-1\nwide working-tree-encoding=UTF-16LE\n";
    project.write_file(".gitattributes", attributes).write_file("id", "$Id: 0 $\n");
    project.write_file("latin", b"caf\xe9\n").write_file("wide", "a\0\n\0").commit_all("Start");
    ["id", "latin", "wide"].iter().for_each(|path| reset_mtime(&project, path));
    assert_eq!(list_changes(&project.root, "HEAD"), [""; 0]);
}

#[test]
fn index_prefilter_has_no_false_negative_in_any_index_format() {
    for option in ["--index-version=2", "--index-version=4", "--split-index"] {
        let project = Sandbox::new();
        project.write_file("a/.claude/a", "").commit_all("Start");
        assert!(!may_track_path(&project.root, "/.claude/rules/"));
        project
            .write_file("a/.claude/rules/b.md", "")
            .commit_all("Add")
            .run_git(&["update-index", option]);
        assert!(may_track_path(&project.root, "/.claude/rules/"), "{option}");
    }
    let project = Sandbox::new();
    add_submodule(&project);
    assert!(may_track_path(&project.root, "s.ts"));
}

#[test]
fn racily_clean_filtered_file_is_unchanged() {
    let project = Sandbox::new();
    project.run_git(&["config", "filter.encode.clean", "sed s/o/0/"]);
    project.write_file(".gitattributes", "*.ts filter=encode\n").write_file("a.ts", "one\n");
    let set_time = |path, milliseconds| {
        let time = UNIX_EPOCH + Duration::from_millis(milliseconds);
        File::open(project.get_path(path)).unwrap().set_modified(time).unwrap();
    };
    set_time("a.ts", 5100);
    project.commit_all("Start");
    set_time(".git/index", 5900);
    assert_eq!(list_changes(&project.root, "HEAD"), [""; 0]);
    project.write_file("a.ts", "two\n");
    set_time("a.ts", 5200);
    assert_eq!(list_changes(&project.root, "HEAD"), ["a.ts Modified"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf_8_stay_distinct_and_readable() {
    let project = Sandbox::new();
    let [acute, grave] = [b"caf\xe9", b"caf\xe8"].map(|name| OsStr::from_bytes(name));
    project
        .write_file(acute, "one\n")
        .commit_all("Start")
        .write_file(acute, "three\n")
        .write_file(grave, "two\n");
    assert_eq!(list_changes(&project.root, "HEAD"), [r"caf\xe8 Untracked", r"caf\xe9 Modified"]);
    assert_eq!(list_blobs(&project.root, "HEAD", &[r"caf\xe9"]), [to_blob("one\n")]);
}

#[test]
fn changes_inside_a_submodule_are_listed_whether_or_not_they_are_committed() {
    let project = Sandbox::new();
    project.commit_all("Start");
    add_submodule(&project);
    assert_eq!(list_changes(&project.root, "HEAD"), [".gitmodules Added", "sub Added"]);
    project.commit_all("Add sub").run_git(&["config", "submodule.sub.ignore", "all"]);
    assert_eq!(list_changes(&project.root, "HEAD"), [""; 0]);

    project.write_file("sub/s.ts", "three\n").write_file("sub/t.ts", "two\n");
    assert_eq!(list_changes(&project.root, "HEAD"), ["sub/s.ts Modified", "sub/t.ts Untracked"]);
    project.run_git(&["-C", "sub", "commit", "-qam", "Edit"]);
    let expected = ["sub Modified", "sub/s.ts Modified", "sub/t.ts Untracked"];
    assert_eq!(list_changes(&project.root, "HEAD"), expected);
    let blobs = list_blobs(&project.root, "HEAD", &["sub/s.ts", "sub/t.ts"]);
    assert_eq!(blobs, [to_blob("one\n"), Some(Blob::Absent)]);
}

#[test]
fn compares_nested_repository_with_its_head_and_skips_linked_worktree() {
    let project = Sandbox::new();
    project.write_file("a.ts", "one\n").commit_all("Start");
    project.run_git(&["clone", "-q", ".", "nested"]);
    project.run_git(&["worktree", "add", "-q", "linked"]);
    project.write_file("nested/b.ts", "two\n").write_file("linked/b.ts", "two\n");
    assert_eq!(list_changes(&project.root, "HEAD"), ["nested/b.ts Untracked"]);
}

#[test]
fn a_directory_moved_without_git_is_a_set_of_renames() {
    let project = Sandbox::new();
    project.write_file("old/a.ts", "one\n").write_file("old/x/b.ts", "two\n").commit_all("Start");
    fs::rename(project.get_path("old"), project.get_path("new")).unwrap();
    project.write_file("new/x/b.ts", "edited\n").write_file("new/c.ts", "one\n");
    let expected = [
        r#"new/a.ts Renamed { from: "old/a.ts" }"#,
        "new/c.ts Untracked",
        r#"new/x/b.ts Renamed { from: "old/x/b.ts" }"#,
    ];
    assert_eq!(list_changes(&project.root, "HEAD"), expected);
}

#[test]
fn a_blobless_clone_has_a_change_set_and_reports_its_missing_objects() {
    let project = Sandbox::new();
    project
        .write_file("a", "one\n")
        .write_file("b", "same\n")
        .write_file("large", "123456789")
        .commit_all("Start");
    project.run_git(&["mv", "a", "c"]);
    project.write_file("c", "two\n").commit_all("Replace a");
    project.run_git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", project.root.display());
    project.run_git(&["clone", "-q", "--filter=blob:none", &url, "../clone"]);
    let clone = project.get_external_path("clone");
    assert_eq!(list_changes(&clone, "HEAD~"), ["a Deleted", "c Added"]);
    let expected =
        [Some(Blob::Missing), to_blob("same\n"), Some(Blob::Absent), Some(Blob::Oversized)];
    assert_eq!(list_blobs(&clone, "HEAD~", &["a", "b", "c", "large"]), expected);
}

#[test]
fn requests_exceeding_the_pipe_buffer_do_not_deadlock() {
    let project = Sandbox::new();
    let paths: Vec<String> = (0..3000).map(|number| format!("d/{number}")).collect();
    for path in &paths {
        project.write_file(path, "one\n");
    }
    project.commit_all("Start");
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    assert_eq!(list_blobs(&project.root, "HEAD", &paths), vec![to_blob("one\n"); 3000]);
}

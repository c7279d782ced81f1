use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use pretty_assertions::assert_eq;
use saga::prelude::*;
use saga::{Operation, io};
use tempfile::TempDir;

fn perform_call<O: Operation>(dir: &TempDir, call: O) -> O::Output {
    Interpreter::new(()).in_dir(dir.path()).run_blocking(Call(call)).unwrap()
}

#[test]
fn change_dir_affects_the_run_and_not_the_process() {
    #[saga]
    async fn use_relative_paths() -> Result<(String, io::Bytes), io::Error> {
        yield_!(Call(io::create_dir("a b/é")))?;
        yield_!(Call(io::change_dir("a b")))?;
        yield_!(Call(io::write_file("é/file", "text")))?;
        assert!(yield_!(Call(io::current_dir()))?.ends_with("a b"));
        let listing = yield_!(Call(io::Command::new("ls").dir("é")))?.stdout;
        let text = yield_!(Call(io::read_file("é/file")))?;
        yield_!(Call(io::remove_file("é/file")))?;
        assert!(yield_!(Call(io::exists("é")))?);
        assert!(!yield_!(Call(io::exists("é/file")))?);
        Ok((text, listing))
    }

    let (dir, original_dir) = (TempDir::new().unwrap(), std::env::current_dir().unwrap());
    let run = Interpreter::new(()).in_dir(dir.path()).run_blocking(use_relative_paths());
    assert_eq!(run.unwrap(), Ok(("text".into(), "file\n".into())));
    assert_eq!(std::env::current_dir().unwrap(), original_dir);
}

#[test]
fn write_is_atomic_and_preserves_mode_and_symlinks() {
    let dir = TempDir::new().unwrap();
    let [target, link] = ["target", "link"].map(|name| dir.path().join(name));
    symlink("target", &link).unwrap();
    perform_call(&dir, io::write_file("link", "old")).unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o750)).unwrap();
    let reader = fs::File::open(&target).unwrap();

    perform_call(&dir, io::write_file("link", "new")).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert_eq!(fs::read_to_string(&target).unwrap(), "new");
    assert_eq!(target.metadata().unwrap().mode() & 0o777, 0o750);
    assert!(link.is_symlink());
    assert_eq!(fs::read_dir(&dir).unwrap().count(), 2);
}

#[test]
fn errors_name_the_path_and_the_cause() {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("binary"), [0xff]).unwrap();
    symlink("loop", dir.path().join("loop")).unwrap();

    let missing = perform_call(&dir, io::read_file("missing")).unwrap_err();
    assert_eq!(missing.kind, ErrorKind::NotFound);
    assert!(
        missing.message.starts_with(&format!("cannot read {}/missing: ", dir.path().display()))
    );
    assert_eq!(
        perform_call(&dir, io::read_file("binary")).unwrap_err().kind,
        ErrorKind::InvalidData
    );
    assert_eq!(
        perform_call(&dir, io::change_dir("binary")).unwrap_err().kind,
        ErrorKind::NotADirectory
    );
    assert_eq!(
        perform_call(&dir, io::write_file("loop", "")).unwrap_err().kind,
        ErrorKind::InvalidInput
    );
}

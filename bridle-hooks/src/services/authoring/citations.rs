//! Validates the paths that a drafted text cites.

use bridle_core::classify::detect_language;
use bridle_core::path::get_file_name;
use bridle_harness::Scope;

/// Returns the paths in `text` that match no file, directory or glob in the sorted `files`.
///
/// A word is a path if it ends in `/`, has a `/` and an extension, or is in backticks and has a `/`
/// or a source file extension. A bare file name matches in any directory.
pub fn find_missing_paths(text: &str, files: &[String]) -> Vec<String> {
    let spans = text.split('`').enumerate().flat_map(|(index, span)| {
        let is_code = index % 2 == 1;
        let words = if is_code && is_existing_path(span, files) { "" } else { span };
        words.split_whitespace().map(move |word| (word, is_code && word == span))
    });
    let cited = spans.filter_map(|(word, is_code)| {
        let word = if is_code {
            word
        } else {
            word.trim_start_matches(['(', '"']).trim_end_matches(['.', ',', ';', ')', '"'])
        };
        let path = word.split([':', '#']).next()?.trim_start_matches("./");
        let has_extension = get_file_name(path).contains('.');
        let is_path = match path.contains('/') {
            true => is_code || has_extension || path.ends_with('/'),
            false => is_code && detect_language(path).is_some(),
        };
        (is_path && !path.starts_with(['/', '@', '~']) && !path.contains(['<', '$']))
            .then_some(path)
    });
    cited.filter(|path| !is_existing_path(path, files)).map(str::to_owned).collect()
}

/// Whether `path` is a file, a parent directory, a matching glob or a bare source file name in the
/// sorted `files`.
pub fn is_existing_path(path: &str, files: &[String]) -> bool {
    let find_lower_bound =
        |start: &str| files.get(files.partition_point(|file| file.as_str() < start));
    let directory = format!("{}/", path.trim_end_matches('/'));
    find_lower_bound(path).is_some_and(|file| file == path)
        || find_lower_bound(&directory).is_some_and(|file| file.starts_with(&directory))
        || (path.contains(['*', '{']) || (!path.contains('/') && detect_language(path).is_some()))
            && {
                let scope = Scope::new_rooted([path]);
                files.iter().any(|file| scope.matches(file))
            }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_only_path_like_words_that_do_not_exist() {
        let files = ["app/[id]/my page.ts".to_owned(), "src/pay.rs".to_owned()];
        let valid_text = "`src/pay.rs:3`, `pay.rs`, `src`, src/, `src/*.rs`, `app/[id]/my page.ts`, and/or `GET /a/b`, \
            `res.json`, `@scope/x`, https://a.b/c.html";
        assert_eq!(find_missing_paths(valid_text, &files), [""; 0]);
        assert_eq!(
            find_missing_paths("`src/gone`, `gone.rs` (lib/x.py).", &files),
            ["src/gone", "gone.rs", "lib/x.py"]
        );
    }
}

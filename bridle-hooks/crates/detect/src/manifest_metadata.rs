//! The name and the description that each stack's manifest declares.

use bridle_core::path::get_file_name;

use crate::snapshot::Dir;
use crate::stack::Stack;
use crate::stacks::go;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MetadataKey {
    Name,
    Description,
}

/// The value of `key` that the package in `dir` declares, and the path of the declaring file.
pub fn find_metadata<'a>(
    dir: &Dir<'a>,
    stack: Stack,
    manifest: &'a str,
    key: MetadataKey,
) -> Option<(&'a str, String)> {
    let manifest = get_file_name(manifest);
    let field = if key == MetadataKey::Name { "name" } else { "description" };
    let document = dir.get_document(manifest);
    let with_manifest_path = |value: Option<&'a str>| Some((value?, dir.join_path(manifest)));
    let search_file = |name: &str, extract_value: &dyn Fn(&'a str) -> Option<&'a str>| {
        Some((extract_value(dir.get_text(name))?, dir.join_path(name)))
    };
    let text = dir.get_text(manifest);
    match (stack, key) {
        (Stack::Node | Stack::Deno | Stack::Php, _) => with_manifest_path(document[field].as_str()),
        (Stack::Cargo, _) => with_manifest_path(document["package"][field].as_str())
            .or_else(|| with_manifest_path(document["workspace"]["package"][field].as_str())),
        (Stack::Python, _) => with_manifest_path(document["project"][field].as_str())
            .or_else(|| with_manifest_path(document["tool"]["poetry"][field].as_str()))
            .or_else(|| {
                search_file("setup.py", &|text| find_quoted_value(text, &format!(" {field}=")))
            })
            .or_else(|| {
                search_file("setup.cfg", &|text| find_line_value(text, &format!("{field} = ")))
            }),
        (Stack::Go, MetadataKey::Name) => {
            with_manifest_path(go::parse_module_path(dir).map(get_file_name))
        }
        (Stack::Go, MetadataKey::Description) => None,
        (Stack::Ruby, _) => {
            let file =
                dir.list_files().find(|name| name.ends_with(".gemspec") && !name.contains('/'))?;
            search_file(file, &|text| match key {
                MetadataKey::Name => file.strip_suffix(".gemspec"),
                MetadataKey::Description => find_quoted_value(text, ".summary"),
            })
        }
        (Stack::Maven, _) => {
            let rest = text.split_once("</parent>").map_or(text, |(_, after)| after);
            let head = ["<dependencies>", "<build>", "<dependencyManagement>"]
                .iter()
                .fold(rest, |head, tag| head.split(tag).next().unwrap_or(head));
            with_manifest_path(find_element_text(
                head,
                if key == MetadataKey::Name { "artifactId" } else { field },
            ))
        }
        (Stack::Gradle, MetadataKey::Name) => {
            with_manifest_path(find_quoted_value(text, "rootProject.name"))
        }
        (Stack::Gradle, MetadataKey::Description) => ["build.gradle.kts", "build.gradle"]
            .into_iter()
            .find_map(|name| search_file(name, &|text| find_quoted_value(text, "\ndescription"))),
        (Stack::Dotnet, MetadataKey::Name) => {
            with_manifest_path(manifest.rsplit_once('.').map(|(stem, _)| stem))
        }
        (Stack::Dotnet, MetadataKey::Description) => {
            [manifest, "Directory.Build.props", "src/Directory.Build.props"]
                .into_iter()
                .find_map(|name| search_file(name, &|text| find_element_text(text, "Description")))
        }
        (Stack::Mix, MetadataKey::Name) => {
            with_manifest_path(text.split_once("app: :")?.1.split([',', '\n']).next())
        }
        (Stack::Mix, MetadataKey::Description) => with_manifest_path(
            find_quoted_value(text, "description:")
                .or_else(|| find_quoted_value(text, "@description")),
        ),
        (Stack::Cmake, _) => {
            let call = text.split_once("\nproject").map_or(text, |(_, call)| call);
            let arguments = call.trim_start_matches("project").trim_start().strip_prefix('(')?;
            with_manifest_path(match key {
                MetadataKey::Name => arguments
                    .split([' ', '\n', ')'])
                    .find(|word| !word.is_empty())
                    .map(|name| name.trim_matches('"')),
                MetadataKey::Description => {
                    find_quoted_value(arguments.split(")\n").next()?, "DESCRIPTION")
                }
            })
        }
    }
}

/// The string literal that directly follows `key` in `text`.
fn find_quoted_value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let value = text.split_once(key)?.1.trim_start_matches([' ', '=', '\n']);
    let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    value
        .trim_start_matches(quote)
        .split(quote)
        .next()
        .filter(|literal| !literal.starts_with([',', '\n']) || value.starts_with("\"\"\""))
}

fn find_line_value<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.lines().find_map(|line| line.strip_prefix(prefix)).map(str::trim)
}

/// The text of the first XML element called `tag`.
fn find_element_text<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    text.split_once(&format!("<{tag}>"))?.1.split('<').next()
}

//! Detection of a project's name and description.

use pretty_assertions::assert_eq;

use super::*;

#[test]
fn name_and_description_prefer_manifest_to_readme() {
    let declared = detect_from_files(&[(
        "package.json",
        r#"{"name": "shop", "description": "Sells\nthings online"}"#,
    )]);
    assert_eq!(declared.name, Fact::new("shop", "package.json"));
    assert_eq!(declared.description.unwrap().value, "Sells things online");

    let readme = "# Shop\n\n[![CI](a.svg)](b)\n\nWe're hiring more people!\n\nShop is a *small* online store. It sells things:\n";
    let from_readme =
        detect_from_files(&[("package.json", r#"{"name": "root"}"#), ("README.md", readme)]);
    assert_eq!(from_readme.name.value, "checkout");
    assert_eq!(
        from_readme.description,
        Some(Fact::new("Shop is a small online store.", "README.md"))
    );
}

#[test]
fn description_accepts_cjk_and_strips_ansi_escapes() {
    let detect_description =
        |path, text| detect_from_files(&[(path, text)]).description.unwrap().value;
    assert_eq!(
        detect_description("package.json", r#"{"description": "\u001b[32m在线茶叶商店\u001b[0m"}"#),
        "在线茶叶商店"
    );
    assert_eq!(
        detect_description("README.md", "# 茶\n\n一个在线茶叶商店。\n"),
        "一个在线茶叶商店。"
    );
}

#[test]
fn description_retains_link_text_and_skips_link_only_paragraphs() {
    let readme = "<p><a href=a>Read the docs</a> <a href=b>Try it now</a></p>\n\
                  <p>Shop sells tea on top of <a href=c><b>Kettle</b></a>.</p>\n";
    let description = detect_from_files(&[("README.md", readme)]).description.unwrap();
    assert_eq!(description.value, "Shop sells tea on top of Kettle.");
}

#[test]
fn description_skips_alerts() {
    let readme = "# Shop\n\n> [!NOTE]\n>\n> Shop now also has a new till.\n\n> Sells tea online.\n";
    assert_eq!(
        detect_from_files(&[("README.md", readme)]).description.unwrap().value,
        "Sells tea online."
    );
}

#[test]
fn description_skips_notices_and_boilerplate() {
    let detect_description =
        |path, text| detect_from_files(&[(path, text)]).description.map(|fact| fact.value);
    for (path, readme) in [
        ("README.md", "> ## Closed\n>\n> Thanks to all of you.\n\n# Shop\n\nSells tea to all.\n"),
        (
            "README.md",
            "<p>Sells tea to all.</p>\n\n> **Notice:** New owners.\n>\n> The old team has left.\n",
        ),
        ("README.md", "<p>Sells tea to all.</p>\n\n## Documentation\n\nEach page has examples.\n"),
        (
            "README.md",
            "# Shop\n\n(The old one has moved.)\n\nI was bored one day.\n\nSells tea to all.\n",
        ),
        (
            "README.md",
            "# Shop\n\n## Setup\n\nIt needs a kettle.\n\n## Overview\n\nSells tea to all.\n",
        ),
        (
            "README.adoc",
            "= Shop\n:toc:\n\nimage::a.png[A tin of tea]\n\nSells https://tea.example[tea] to all.\n",
        ),
    ] {
        assert_eq!(
            detect_description(path, readme).as_deref(),
            Some("Sells tea to all."),
            "{readme}"
        );
    }
    assert_eq!(
        detect_description(
            "README.md",
            "# Shop\n\nThis project was generated using Angular CLI.\n"
        ),
        None
    );
}

#[test]
fn parses_description_from_each_manifest_format() {
    for (path, text) in [
        ("build.gradle", "plugins {}\ndescription = 'Sells tea'\n"),
        ("CMakeLists.txt", "project(\n  shop\n  DESCRIPTION \"Sells tea\"\n)\n"),
        ("Shop.csproj", "<Description>Sells tea</Description>"),
        ("crates/checkout/Cargo.toml", "[package]\ndescription = 'Sells tea'"),
    ] {
        assert_eq!(
            detect_from_files(&[(path, text)]).description,
            Some(Fact::new("Sells tea", path))
        );
    }
}

#[test]
fn private_package_uses_repository_name() {
    let detect_name = |private: bool| {
        let manifest = json!({ "name": "starter", "private": private }).to_string();
        let snapshot =
            Snapshot::new(vec!["package.json".into()], [("package.json".into(), manifest)]);
        let remote = Some("git@host:acme/shop.git".to_owned());
        detect_facts(&snapshot, &Repository { remote, ..Repository::default() }).name.value
    };
    assert_eq!([detect_name(true), detect_name(false)], ["shop", "starter"]);
}

//! The supported toolchains, with their manifests and languages.

/// A toolchain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stack {
    Cargo,
    Deno,
    Node,
    Python,
    Go,
    Ruby,
    Php,
    Maven,
    Gradle,
    Dotnet,
    Mix,
    Cmake,
}

/// Each stack's manifest names, in priority order. A leading dot denotes an extension.
const MANIFESTS: &[(Stack, &str)] = &[
    (Stack::Cargo, "Cargo.toml"),
    (Stack::Deno, "deno.json deno.jsonc"),
    (Stack::Node, "package.json"),
    (Stack::Python, "pyproject.toml setup.py Pipfile requirements.txt manage.py"),
    (Stack::Go, "go.mod"),
    (Stack::Ruby, "Gemfile .gemspec"),
    (Stack::Php, "composer.json"),
    (Stack::Maven, "pom.xml"),
    (Stack::Gradle, "settings.gradle.kts settings.gradle build.gradle.kts build.gradle"),
    (Stack::Dotnet, ".slnx .sln .csproj .fsproj"),
    (Stack::Mix, "mix.exs"),
    (Stack::Cmake, "CMakeLists.txt"),
];

fn matches_manifest_name(name: &str, pattern: &str) -> bool {
    if pattern.starts_with('.') { name.ends_with(pattern) } else { name == pattern }
}

/// The stack whose manifest is called `name`, and the manifest's priority (0 is highest).
pub fn identify_manifest(name: &str) -> Option<(Stack, usize)> {
    MANIFESTS.iter().find_map(|(stack, names)| {
        Some((*stack, names.split(' ').position(|pattern| matches_manifest_name(name, pattern))?))
    })
}

impl Stack {
    /// The space-separated languages that the stack builds, as the path classifier names them.
    pub fn get_languages(self) -> &'static str {
        match self {
            Self::Cargo => "Rust",
            Self::Deno | Self::Node => "JavaScript TypeScript Vue Svelte",
            Self::Python => "Python",
            Self::Go => "Go",
            Self::Ruby => "Ruby",
            Self::Php => "PHP",
            Self::Maven | Self::Gradle => "Java Kotlin Scala Groovy",
            Self::Dotnet => "C# F#",
            Self::Mix => "Elixir",
            Self::Cmake => "C++ C C/C++",
        }
    }

    /// The files in an ancestor directory that affect a package's dependencies or checks.
    pub fn get_shared_files(self) -> &'static str {
        match self {
            Self::Node => "package.json package-lock.json pnpm-lock.yaml yarn.lock bun.lock",
            Self::Python => "pyproject.toml uv.lock poetry.lock ruff.toml",
            Self::Go => "go.work .golangci*",
            Self::Cargo => "rust-toolchain*",
            Self::Dotnet => "Directory.Build.props Directory.Packages.props global.json",
            Self::Deno
            | Self::Ruby
            | Self::Php
            | Self::Maven
            | Self::Gradle
            | Self::Mix
            | Self::Cmake => "",
        }
    }
}

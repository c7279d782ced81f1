//! Ruby, with Bundler.

use super::default_command::DefaultCommand;
use crate::snapshot::Dir;
use crate::tools::Role::*;

pub(super) fn list_default_commands(dir: &Dir) -> Vec<DefaultCommand> {
    let bundle = if dir.has_file("Gemfile") { "bundle exec " } else { "" };
    // Minitest projects may also have a `spec/spec_helper.rb`.
    let gemspecs =
        dir.list_files().filter(|name| name.ends_with(".gemspec") && !name.contains('/'));
    let needs_rspec =
        gemspecs.chain(["Gemfile", "Rakefile"]).any(|file| dir.get_text(file).contains("rspec"));
    let rspec =
        dir.find_file(".rspec").or(dir.find_file("spec/spec_helper.rb").filter(|_| needs_rspec));
    let rails = dir.find_file("bin/rails").filter(|_| dir.join_dir("test").has_files());
    let rake = ["TestTask", "task :test", "task test:", "task \"test\""]
        .iter()
        .find_map(|marker| dir.find_containing("Rakefile", marker));
    let standard =
        dir.find_file(".standard.yml").or_else(|| dir.find_containing("Gemfile", "\"standard\""));
    let mut defaults = vec![
        DefaultCommand::new(Lint, bundle, "standardrb", "", standard).with_ci_flags(""),
        DefaultCommand::new(Lint, bundle, "rubocop", "", dir.find_file(".rubocop.yml"))
            .with_ci_flags(""),
        DefaultCommand::new(Typecheck, bundle, "srb tc", "", dir.find_file("sorbet/config"))
            .with_ci_flags(""),
        DefaultCommand::new(Typecheck, bundle, "steep check", "", dir.find_file("Steepfile"))
            .with_ci_flags(""),
    ];
    let has_file = |subdirectory, suffix| {
        dir.join_dir(subdirectory).list_files().any(|path| path.ends_with(suffix))
    };
    if rspec.is_some()
        && (rails.is_some() || rake.is_some())
        && has_file("spec", "_spec.rb")
        && has_file("test", "_test.rb")
    {
        let minitest =
            if rails.is_some() { "bin/rails".to_owned() } else { format!("{bundle}rake") };
        let command = format!("{minitest} test && {bundle}rspec");
        defaults.push(DefaultCommand::from_literal(Test, command, rspec));
        return defaults;
    }
    let rspec = rspec.filter(|file| file.ends_with(".rspec") || rake.is_none());
    let rake = rake.or(dir.find_file("Rakefile").filter(|_| dir.join_dir("test").has_files()));
    let default_task =
        dir.find_containing("Rakefile", "default").filter(|_| has_file("spec", ".rb"));
    defaults.extend([
        DefaultCommand::new(Test, bundle, "rspec", "", rspec),
        DefaultCommand::new(Test, "bin/", "rails test", "", rails),
        DefaultCommand::new(Test, bundle, "rake test", "", rake),
        DefaultCommand::from_literal(Test, format!("{bundle}rake"), default_task),
    ]);
    defaults
}

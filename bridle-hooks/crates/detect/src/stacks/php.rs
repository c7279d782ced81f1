//! PHP, with Composer.

use super::default_command::DefaultCommand;
use crate::snapshot::Dir;
use crate::tools::Role::*;

const BIN: &str = "vendor/bin/";

pub(super) fn list_default_commands(dir: &Dir) -> Vec<DefaultCommand> {
    let find_dependency =
        |package: &str| dir.find_containing("composer.json", &format!("\"{package}\""));
    let phpunit = dir.find_file("phpunit.xml* phpunit.dist.xml");
    let phpstan = dir.find_file("phpstan.neon* phpstan.dist.neon");
    let cs_fixer = find_dependency("friendsofphp/php-cs-fixer")
        .or_else(|| dir.find_file("vendor-bin/php-cs-fixer/composer.json"));
    vec![
        DefaultCommand::new(Lint, BIN, "pint", "--test", find_dependency("laravel/pint"))
            .with_ci_flags(""),
        DefaultCommand::new(Lint, BIN, "phpcs", "", dir.find_file("phpcs.xml* .phpcs.xml*"))
            .with_ci_flags(""),
        DefaultCommand::new(Lint, BIN, "php-cs-fixer", "fix --dry-run --diff", cs_fixer)
            .with_ci_flags(""),
        DefaultCommand::new(Typecheck, BIN, "phpstan", "analyse", phpstan).with_ci_flags(""),
        DefaultCommand::new(Typecheck, BIN, "psalm", "", dir.find_file("psalm.xml*"))
            .with_ci_flags(""),
        DefaultCommand::new(Test, "php ", "artisan test", "", dir.find_file("artisan")),
        DefaultCommand::new(Test, BIN, "pest", "", find_dependency("pestphp/pest")),
        DefaultCommand::new(Test, BIN, "phpunit", "", find_dependency("phpunit/phpunit")),
        DefaultCommand::new(
            Test,
            BIN,
            "simple-phpunit",
            "",
            find_dependency("symfony/phpunit-bridge"),
        ),
        DefaultCommand::new(Test, BIN, "phpunit", "", phpunit),
    ]
}

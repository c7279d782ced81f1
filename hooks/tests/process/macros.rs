//! Test registration for this binary, which has no default test harness.

/// Declares a module's tests, and `list_tests` to register them.
macro_rules! declare_tests {
    ($(fn $name:ident() $body:block)*) => {
        $(fn $name() $body)*

        pub fn list_tests() -> Vec<libtest_mimic::Trial> {
            vec![$(libtest_mimic::Trial::test(stringify!($name), || Ok($name()))),*]
        }
    };
}
pub(crate) use declare_tests;

//! The syntax that `#[saga]` and `#[effect]` accept.

#![deny(warnings)]

use std::error::Error;
use std::fmt::Display;
use std::str::FromStr;

use pretty_assertions::assert_eq;
use saga::Effect;
use saga::prelude::*;
use saga::test::Mocks;

fn run_real<E: Effect<()>>(saga: E) -> E::Output {
    Interpreter::new(()).run_blocking(saga).unwrap()
}

/// Returns the sum of `a` and `b`.
#[effect]
async fn add(a: u64, b: u64) -> u64 {
    a + b
}

#[effect]
fn get_length(text: String) -> usize {
    text.len()
}

#[effect]
fn parse_text<T: FromStr>(text: &'static str) -> Option<T> {
    text.parse().ok()
}

#[test]
fn an_effect_is_a_value_that_prints_and_compares() {
    assert_eq!(add(1, 2), add { a: 1, b: 2 });
    assert_ne!(add(1, 2), add(1, 3));
    assert_eq!(format!("{:?}", add(1, 2)), "add { a: 1, b: 2 }");
}

#[test]
fn effects_take_generics_patterns_and_raw_names() {
    #[effect]
    fn pop_last<T, const N: usize>(
        mut items: Vec<T>,
        (_, _): (u8, u8),
        r#type: [u8; N],
    ) -> Option<T> {
        items.pop().filter(|_| r#type.len() == N)
    }
    #[effect(blocking)]
    fn return_error() -> Result<(), &'static str> {
        Err("no")
    }

    assert_eq!(run_real(Call(pop_last(vec!['a'], (0, 0), [1]))), Some('a'));
    assert_eq!(run_real(Call(parse_text::<u8>("7"))), Some(7));
    assert_eq!(run_real(Call(return_error())), Err("no"));
}

#[test]
fn yields_work_inside_other_macros() {
    #[saga]
    async fn yield_in_macros() -> (String, Vec<u64>, bool, serde_json::Value) {
        assert!(yield_!(Call(add(1, 1))) == 2);
        let label = "sum";
        (
            format!("{} {label} {}", label.len(), yield_!(Call(add(yield_!(Call(add(1, 1))), 1)))),
            vec![yield_!(Call(add(2, 2))); 2],
            matches!(saga::yield_!(Call(parse_text::<u8>("5"))), Some(n) if n > 4),
            serde_json::json!({ "sum": yield_!(Call(add(3, 3))) }),
        )
    }

    assert_eq!(
        run_real(yield_in_macros()),
        ("3 sum 3".into(), vec![4, 4], true, serde_json::json!({"sum": 6}))
    );
}

#[test]
fn sagas_borrow_from_their_parents() {
    #[saga]
    async fn find_longest(words: &[String]) -> Option<&str> {
        let mut best = None;
        for word in words.iter().filter(|word| !word.is_empty()) {
            best = best.max(Some((yield_!(Call(get_length(word.clone()))), word.as_str())));
        }
        Some(best?.1)
    }
    #[saga]
    async fn append_word<'w>(into: &mut Vec<&'w str>, word: &'w str) {
        into.push(word);
    }
    #[saga(state = u8)]
    async fn run_parent() -> String {
        let words = ["ab".to_owned(), "abc".to_owned()];
        let mut found = Vec::new();
        for word in yield_!(All(words.chunks(1).map(|chunk| find_longest(&chunk[..1])))) {
            yield_!(append_word(&mut found, word.unwrap_or_default()));
        }
        let second = std::time::Duration::from_secs(1);
        yield_!(Timeout(second, Race((append_word(&mut found, "x"), Delay(second))))).unwrap();
        let retried =
            yield_!(Retry(|| try_get_length(&words[0])).when(|error: &&str| error.is_empty()));
        let both = yield_!(TryAll((
            try_get_length(&words[1]),
            TryAll(words.iter().map(|w| try_get_length(w)))
        )));
        assert_eq!((retried, both), (Ok(2), Ok((3, vec![2, 3]))));
        yield_!(Put(|count: &mut u8| *count = found.len() as u8));
        found.join(" ")
    }
    #[saga]
    async fn try_get_length(word: &str) -> Result<usize, &str> {
        Ok(word.len())
    }

    let run = Interpreter::new(0).run_blocking(run_parent());
    assert_eq!((run.state, run.outcome), (3, Outcome::Returned("ab abc x".into())));
}

#[test]
fn sagas_take_generics_and_impl_trait() {
    #[saga]
    async fn join_items<T>(
        items: &[T],
        separator: impl AsRef<str>,
        end: &impl Display,
    ) -> impl Display
    where
        T: Display,
    {
        let mut text = String::new();
        for item in items {
            text += &format!("{item}{}", separator.as_ref());
            yield_!(Log::debug(&text));
        }
        format!("{text}{end}")
    }
    #[saga(state = S)]
    async fn yield_twice<S: 'static, E: Effect<S>>(
        create_effect: impl Fn(&u64) -> E,
    ) -> [E::Output; 2] {
        [yield_!(create_effect(&1)), yield_!(create_effect(&2))]
    }

    assert_eq!(run_real(join_items(&[1, 2], "+", &'.')).to_string(), "1+2+.");
    assert_eq!(run_real(yield_twice::<(), _>(|n| Call(add(*n, 1)))), [2, 3]);
}

#[test]
fn question_marks_and_returns_coerce_as_in_a_function() {
    #[saga]
    async fn find_countdown_value(
        (text, mut remaining): (&str, u8),
    ) -> Result<Box<dyn Display + Send>, Box<dyn Error + Send + Sync>> {
        while remaining > 0 {
            remaining -= 1;
            if text.parse::<u8>()? == remaining {
                return Ok(Box::new(remaining));
            }
        }
        Ok(Box::new("none"))
    }

    assert_eq!(run_real(find_countdown_value(("2", 5))).unwrap().to_string(), "2");
    assert!(run_real(find_countdown_value(("x", 5))).is_err());
}

#[test]
fn stop_and_complete_diverge() {
    #[saga]
    async fn parse_first_digit(text: &str) -> u8 {
        let Some(first) = text.chars().next() else { yield_!(Complete("empty")) };
        match first.to_digit(10) {
            Some(digit) => digit as u8,
            None => yield_!(Stop(format!("{first} is no digit"))),
        }
    }
    #[saga]
    async fn stop_always() -> u8 {
        yield_!(Stop("always"));
    }

    assert_eq!(run_real(parse_first_digit("4")), 4);
    assert_eq!(Mocks::new().run(parse_first_digit("")).outcome, Outcome::Completed("empty".into()));
    assert_eq!(Mocks::new().run(stop_always()).outcome, Outcome::Stopped("always".into()));
}

#[test]
fn methods_can_be_sagas() {
    struct Counter(u64);

    impl Counter {
        /// Adds to the count.
        #[saga]
        pub async fn increment(&mut self, by: &u64) -> &u64 {
            self.0 = yield_!(Call(add(self.0, *by)));
            &self.0
        }
    }

    assert_eq!(run_real(Counter(1).increment(&2)), &3);
}

#[test]
fn crate_option_accepts_a_renamed_crate() {
    mod renamed_crate {
        use ::saga as renamed;

        #[renamed::effect(crate = renamed)]
        fn return_one() -> u8 {
            1
        }

        #[renamed::saga(crate = renamed)]
        pub async fn call_effect() -> u8 {
            renamed::yield_!(renamed::Call(return_one()))
        }
    }

    assert_eq!(run_real(renamed_crate::call_effect()), 1);
}

#[test]
fn a_run_can_move_between_threads() {
    #[saga]
    async fn add_one(base: &u64) -> u64 {
        yield_!(Call(add(*base, 1)))
    }

    let running = Interpreter::new(()).run(add_one(&1));
    let run = std::thread::spawn(|| futures::executor::block_on(running)).join().unwrap();
    assert_eq!(run.unwrap(), 2);
}

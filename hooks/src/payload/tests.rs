use std::io::Read;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value};

use super::*;

/// Returns a bounded number of bytes per read, as a socket may.
struct ChunkedReader<'a>(&'a [u8], u64);

impl Read for ChunkedReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

#[test]
fn decodes_surrogate_pair_and_replaces_unpaired_surrogate() {
    let payload = Payload::parse(br#"{"a":"\ud83d\ude00 \u00e9\ud83d\n\ude00"}"#).unwrap();
    assert_eq!(payload.0["a"], "😀 é\u{fffd}\n\u{fffd}");
}

#[test]
fn floats_round_trip() {
    let floats: Vec<_> = (0..100).map(|number| f64::from(number).sqrt() / 7.3).collect();
    let input = serde_json::json!({ "floats": floats }).to_string();
    assert_eq!(Value::from(Payload::parse(input.as_bytes()).unwrap().0).to_string(), input);
}

#[test]
fn every_prefix_is_reported_as_truncated() {
    let input = r#"{"a": [1.5, true, null, "é\u00e9\n"], "b": {}}"#.as_bytes();
    for length in 1..input.len() {
        assert_eq!(Payload::parse(&input[..length]), Err(InputError::Cut(length)));
    }
}

#[test]
fn accepts_input_at_size_limit() {
    let create_input = |length| format!(r#"{{"a":"{}"}}"#, "x".repeat(length - 8));
    assert!(Payload::parse(create_input(MAX_INPUT).as_bytes()).is_ok());
    assert_eq!(Payload::parse(create_input(MAX_INPUT + 1).as_bytes()), Err(InputError::TooLarge));
}

#[test]
fn partial_parse_returns_top_level_event_name() {
    let parse_name = |input: &str| {
        Payload::parse_partial(&mut input.as_bytes()).0.event_name().map(str::to_owned)
    };
    assert_eq!(parse_name(r#"{"cwd":"/","hook_event_name":"Stop","last"#).as_deref(), Some("Stop"));
    assert_eq!(parse_name(r#"{"tool_input":{"hook_event_name":"Stop"},"cut"#), None);
}

fn generate_object() -> impl Strategy<Value = Value> {
    let text = r#"([a-z /]{0,20}["\\\x00-\x1f\x7fé€😀]?){0,4}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f32>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    let object =
        move |member| prop::collection::vec((text, member), 0..4).prop_map(Value::from_iter);
    object(
        leaf.prop_recursive(3, 16, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                object(inner)
            ]
        })
        .boxed(),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn reader_matches_serde_json_on_valid_and_corrupted_input(
        object in generate_object(),
        pretty: bool,
        corruption in prop::option::of((any::<prop::sample::Index>(), prop::sample::select(&b"\"\\{}[],: \n0-.eu/\xff"[..]))),
        chunk_size in 1..40_u64,
    ) {
        let mut input = if pretty { format!("{object:#}") } else { object.to_string() }.into_bytes();
        if let Some((index, byte)) = corruption {
            *index.get_mut(&mut input) = byte;
        }
        let (payload, result) = Payload::parse_partial(&mut ChunkedReader(&input, chunk_size));
        prop_assert_eq!(result.ok().map(|()| payload.0), serde_json::from_slice::<Map<_, _>>(&input).ok());
    }
}

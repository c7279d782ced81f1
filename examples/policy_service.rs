//! Checks each tool call with an HTTP service, and retries transient failures until a timeout.
//!
//! The event is posted to `POLICY_URL`. The response is `{"decision": "pass"}`, or `"ask"` or
//! `"deny"` with a `"reason"`. Without a valid response, the hook asks the user.

use hooks::prelude::*;
use saga::io::{self, Http};
use serde::Deserialize;

const POLICY_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, Deserialize)]
#[serde(tag = "decision", rename_all = "lowercase")]
enum Decision {
    Pass,
    Ask { reason: String },
    Deny { reason: String },
}

#[derive(Debug)]
enum RequestError {
    Transient(String),
    Permanent(String),
}

#[saga]
async fn enforce_policy(event: PreToolUse) -> PreToolUseAnswer {
    let Ok(Some(url)) = yield_!(Call(io::env_var("POLICY_URL"))) else {
        return Answer::ask("POLICY_URL is not set, so this call was not checked.");
    };
    let request = Http::post(url).json(&serde_json::json!(event));
    let attempts = Retry(|| request_decision(request.clone()))
        .attempts(3)
        .when(|error: &RequestError| matches!(error, RequestError::Transient(_)));

    match yield_!(Race((attempts, Delay(POLICY_TIMEOUT)))) {
        // Not `allow`: the user's own permission rules still apply.
        Winner::First(Ok(Decision::Pass)) => Answer::no_opinion(),
        Winner::First(Ok(Decision::Ask { reason })) => Answer::ask(reason),
        Winner::First(Ok(Decision::Deny { reason })) => Answer::deny(reason),
        Winner::First(Err(RequestError::Transient(cause) | RequestError::Permanent(cause))) => {
            Answer::ask(format!("The policy service failed: {cause}"))
        }
        Winner::Second(()) => Answer::ask("The policy service did not reply in time."),
    }
}

#[saga]
async fn request_decision(request: Http) -> Result<Decision, RequestError> {
    let response =
        yield_!(Call(request)).map_err(|error| RequestError::Transient(error.to_string()))?;
    match response.status {
        200 => response.json().map_err(|error| RequestError::Permanent(error.to_string())),
        status @ (429 | 500..) => Err(RequestError::Transient(format!("status {status}"))),
        status => Err(RequestError::Permanent(format!("status {status}"))),
    }
}

fn main() -> ExitCode {
    hooks::run(enforce_policy)
}

#[cfg(test)]
mod tests {
    use hooks::test::{Mocks, Steps};
    use saga::io::Response;

    use super::*;

    fn run_hook(service: Mocks) -> PreToolUseAnswer {
        let mocks =
            service.on(io::env_var("POLICY_URL"), Ok(Some("https://policy.example".into())));
        mocks.run(enforce_policy(PreToolUse::of(tool::Bash::new("make deploy")))).unwrap()
    }

    fn mock_responses<const N: usize>(responses: [(u16, &str); N]) -> Mocks {
        Mocks::new()
            .sequence::<Http>(responses.map(|(status, body)| Ok(Response::new(status, body))))
    }

    #[test]
    fn a_pass_decision_grants_no_permission() {
        assert_eq!(
            run_hook(mock_responses([(200, r#"{"decision":"pass"}"#)])),
            Answer::no_opinion()
        );
    }

    #[test]
    fn transient_errors_are_retried() {
        let service = mock_responses([
            (503, ""),
            (429, ""),
            (200, r#"{"decision":"deny","reason":"frozen"}"#),
        ]);
        assert_eq!(run_hook(service), Answer::deny("frozen"));
    }

    #[test]
    fn a_permanent_error_asks_the_user_without_a_retry() {
        assert_eq!(
            run_hook(mock_responses([(403, "")])),
            Answer::ask("The policy service failed: status 403")
        );
    }

    #[test]
    fn an_unresponsive_service_times_out() {
        assert_eq!(
            run_hook(Mocks::new().hang::<Http>()),
            Answer::ask("The policy service did not reply in time.")
        );
    }

    #[test]
    fn the_hook_yields_a_retried_request_in_a_race_with_the_timeout() {
        let event = PreToolUse::of(tool::Bash::new("make deploy"));
        let url = "https://policy.example";
        let request = Http::post(url).json(&serde_json::json!(event));

        let mut steps = Steps::new(enforce_policy(event));
        steps.expect(Call(io::env_var("POLICY_URL"))).reply(Ok(Some(url.into())));
        let first_attempt = steps.named("Race").named("Retry").expect(Call(request.clone()));
        let _pending_timeout = steps.expect(Delay(POLICY_TIMEOUT));
        first_attempt.reply(Ok(Response::new(503, "")));
        let second_attempt = steps.any_delay().expect(Call(request));
        second_attempt.reply(Ok(Response::new(200, r#"{"decision":"ask","reason":"deploy"}"#)));
        assert_eq!(steps.finish().unwrap(), Answer::ask("deploy"));
    }
}

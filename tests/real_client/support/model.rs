//! A Messages API on loopback. Each request has a thread, so a slow reply blocks no other request.

use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Header, Method, Response, Server};

use super::{Reply, Request, Script};

pub struct MockModel {
    server: Arc<Server>,
    server_thread: JoinHandle<Vec<Request>>,
}

impl MockModel {
    pub fn start(script: Script) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").expect("loopback should be up"));
        let listener = Arc::clone(&server);
        let server_thread = thread::spawn(move || {
            let log = Mutex::new(Vec::new());
            thread::scope(|scope| {
                for http_request in listener.incoming_requests() {
                    scope.spawn(|| handle_request(http_request, &script, &log));
                }
            });
            log.into_inner().unwrap()
        });
        Self { server, server_thread }
    }

    pub fn get_url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Stops listening, and returns the requests in order of arrival.
    pub fn stop(self) -> Vec<Request> {
        self.server.unblock();
        self.server_thread.join().expect("the model's script panicked")
    }
}

fn handle_request(
    mut http_request: tiny_http::Request,
    script: &Script,
    log: &Mutex<Vec<Request>>,
) {
    const JSON: &str = "application/json";
    let (status, kind, body) = match serde_json::from_reader(http_request.as_reader()) {
        Ok(_) if http_request.url().contains("count_tokens") => {
            (200, JSON, json!({ "input_tokens": 1 }).to_string())
        }
        Ok(body)
            if *http_request.method() == Method::Post
                && http_request.url().starts_with("/v1/messages") =>
        {
            let request = Request { body };
            let number = {
                let mut log = log.lock().unwrap();
                log.push(request.clone());
                log.len()
            };
            match script.create_reply(&request) {
                Reply::Message(blocks) => {
                    (200, "text/event-stream", format_event_stream(number, &request, &blocks))
                }
                Reply::Status(status) => (status, JSON, format_error(status)),
            }
        }
        _ => (404, JSON, format_error(404)),
    };
    let kind = Header::from_bytes("content-type", kind).unwrap();
    // A test may kill the client while it waits for this.
    let _ = http_request
        .respond(Response::from_string(body).with_status_code(status).with_header(kind));
}

fn format_error(status: u16) -> String {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    json!({ "type": "error", "error": { "type": kind, "message": format!("scripted status {status}") } }).to_string()
}

/// The server-sent events of one message.
fn format_event_stream(number: usize, request: &Request, blocks: &[Value]) -> String {
    // Ids must stay unique when a later run resumes this session.
    let id = format!("{}_{number}", request.count_turns());
    let mut events = vec![json!({ "type": "message_start", "message": {
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": request.body["model"],
        "content": [], "stop_reason": null, "usage": { "input_tokens": 1, "output_tokens": 1 },
    } })];
    let mut stop_reason = "end_turn";
    for (index, block) in blocks.iter().enumerate() {
        let (opening, delta) = if block["type"] == "tool_use" {
            stop_reason = "tool_use";
            (
                json!({ "type": "tool_use", "id": format!("toolu_{id}_{index}"), "name": block["name"], "input": {} }),
                json!({ "type": "input_json_delta", "partial_json": block["input"].to_string() }),
            )
        } else {
            (
                json!({ "type": "text", "text": "" }),
                json!({ "type": "text_delta", "text": block["text"] }),
            )
        };
        events.extend([
            json!({ "type": "content_block_start", "index": index, "content_block": opening }),
            json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            json!({ "type": "content_block_stop", "index": index }),
        ]);
    }
    events.extend([
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": { "output_tokens": 1 } }),
        json!({ "type": "message_stop" }),
    ]);
    events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect()
}

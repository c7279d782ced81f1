//! The requests that the client sends to the model.

use serde_json::Value;

/// One call to the Messages API.
#[derive(Debug, Clone)]
pub struct Request {
    /// The JSON body.
    pub body: Value,
}

/// The result that the model received for one tool call.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl Request {
    /// Every string in the request, unescaped, each on a line of its own.
    pub fn to_text(&self) -> String {
        collect_strings(&self.body).join("\n")
    }

    pub fn contains(&self, text: &str) -> bool {
        collect_strings(&self.body).iter().any(|string| string.contains(text))
    }

    /// The system prompt.
    pub fn get_system_prompt(&self) -> String {
        extract_text(&self.body["system"])
    }

    /// The names of the available tools.
    pub fn list_tool_names(&self) -> Vec<&str> {
        iterate_array(&self.body["tools"]).filter_map(|tool| tool["name"].as_str()).collect()
    }

    /// The number of assistant messages in the request.
    pub fn count_turns(&self) -> usize {
        iterate_array(&self.body["messages"])
            .filter(|message| message["role"] == "assistant")
            .count()
    }

    /// The tool results in the request, oldest first.
    pub fn list_tool_results(&self) -> Vec<ToolResult> {
        iterate_array(&self.body["messages"])
            .flat_map(|message| iterate_array(&message["content"]))
            .filter(|block| block["type"] == "tool_result")
            .map(|block| ToolResult {
                text: extract_text(&block["content"]),
                is_error: block["is_error"] == true,
            })
            .collect()
    }
}

fn iterate_array(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The API takes content either as a string or as a list of text blocks.
fn extract_text(content: &Value) -> String {
    let blocks = iterate_array(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

fn collect_strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(string) => vec![string],
        Value::Array(list) => list.iter().flat_map(collect_strings).collect(),
        Value::Object(map) => map.values().flat_map(collect_strings).collect(),
        _ => Vec::new(),
    }
}

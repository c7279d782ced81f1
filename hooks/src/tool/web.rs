//! The input and response of the tools that access the web.

use serde_json::Value;

use crate::macros::declare_structs;

declare_structs! {
    /// Fetches a web page and runs a prompt on its content.
    WebFetch {
        required {
            /// The page's URL.
            url: String,
        }
        defaulted {
            /// The prompt to run on the content.
            prompt: String,
        }
    }

    /// The response of [`WebFetch`].
    #[serde(rename_all = "camelCase")]
    WebFetchResponse {
        required {
            /// The prompt's result.
            result: String,
        }
        defaulted {
            /// The page's URL.
            url: String,
            /// The HTTP status.
            code: u16,
            /// The HTTP reason phrase.
            code_text: String,
            /// The page's size.
            bytes: u64,
            /// The fetch's duration in milliseconds.
            duration_ms: u64,
        }
    }

    /// Searches the web.
    WebSearch {
        required {
            /// The search query.
            query: String,
        }
        optional {
            /// The only domains to use.
            allowed_domains: Vec<String>,
            /// The domains to exclude.
            blocked_domains: Vec<String>,
        }
    }

    /// The response of [`WebSearch`].
    #[serde(rename_all = "camelCase")]
    WebSearchResponse {
        required {
            /// Lists of hits, and commentary as strings.
            results: Vec<Value>,
        }
        defaulted {
            /// The search query.
            query: String,
            /// The search's duration in seconds.
            duration_seconds: f64,
        }
    }
}

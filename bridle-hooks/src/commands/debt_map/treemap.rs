//! The debt map as one HTML file that loads nothing else. It holds paths and counts, and no source
//! code.

use bridle_core::secret::redact_json;
use serde_json::json;

use super::map::{DebtMap, RECENT_DAYS};

const PAGE: &str = include_str!("treemap.html");
const SCRIPT: &str = include_str!("treemap.js");
const SIGNATURE: &str = r#"<meta name="generator" content="bridle debt-map">"#;

impl DebtMap {
    /// A treemap, titled with the name of the `project`.
    pub fn html(&self, project: &str) -> String {
        let data = json!({
            "project": project,
            "days": RECENT_DAYS,
            "rules": self.rules,
            "spots": self.spots,
            "files": self.files,
        });
        // With no `<` left, no name can close the element that holds the data.
        let data = redact_json(&data.to_string()).replace('<', r"\u003c");
        PAGE.replacen("/* script */", SCRIPT, 1).replacen("/* data */", &data, 1)
    }

    /// Whether `text` is a treemap of ours, which a newer one may replace.
    pub fn is_html(text: &str) -> bool {
        text.contains(SIGNATURE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::commands::debt_map::map::Churn;
    use crate::commands::debt_map::map::tests::findings;

    #[test]
    fn names_stay_data_and_nothing_is_loaded() {
        let map =
            DebtMap::new(&findings(&[("</script><img src=x>/a.ts", "<!--", 1)]), &Churn::new());
        let html = map.html("/* script */");
        assert_eq!(html.matches("</script>").count(), PAGE.matches("</script>").count());
        assert!(!html.contains("<img") && !html.contains("<!--") && !html.contains("://"));
        assert!(DebtMap::is_html(&html));
    }
}

//! The state shared by the path, command and symbol scanners.

use std::ops::Range;

use super::model::{Markup, Mention, MentionKind};

pub(super) struct MentionScanner<'a> {
    pub text: &'a str,
    pub mentions: Vec<Mention>,
    /// The last directory mentioned in the current section.
    pub section_dir: Option<&'a str>,
}

impl<'a> MentionScanner<'a> {
    /// Returns the byte range of `part`, which must be a subslice of `text`.
    pub fn get_span(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    pub fn push_mention(
        &mut self,
        kind: MentionKind,
        name: &'a str,
        reference_span: &'a str,
        markup: Markup,
    ) {
        let (span, reference_span) = (self.get_span(name), self.get_span(reference_span));
        let is_quoted_path = kind == MentionKind::Path && markup == Markup::CodeSpan;
        let section_dir =
            self.section_dir.filter(|_| is_quoted_path && !name.contains('/')).map(str::to_owned);
        if is_quoted_path && name.contains('/') && self.text[reference_span.clone()].ends_with('/')
        {
            self.section_dir = Some(name);
        }
        self.mentions.push(Mention {
            kind,
            name: name.to_owned(),
            span,
            reference_span,
            markup,
            section_dir,
        });
    }
}

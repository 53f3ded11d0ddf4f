//! Leads from a word of a tidied text back to its line in the file.

/// A rewritten text that knows where each of its parts came from.
#[derive(Default)]
pub(super) struct Rewritten {
    pub text: String,
    /// Where each part starts, here and in the source.
    starts: Vec<(usize, usize)>,
}

impl Rewritten {
    /// Notes that what is added next comes from `part` of `source`.
    pub(super) fn start_part(&mut self, source: &str, part: &str) {
        self.starts.push((self.text.len(), virgule_transcript::range_in(source, part).start));
    }

    pub(super) fn truncate(&mut self, length: usize) {
        self.text.truncate(length);
        self.starts.truncate(self.starts.partition_point(|start| start.0 < length));
    }

    /// Where the part that holds `offset` starts in the source.
    pub(super) fn source_of(&self, offset: usize) -> usize {
        self.starts[self.starts.partition_point(|start| start.0 <= offset) - 1].1
    }
}

/// The offset at which each line of a text starts.
pub(super) struct LineStarts(Vec<usize>);

impl LineStarts {
    pub(super) fn new(text: &str) -> Self {
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let breaks = breaks.filter(|&at| !text[at..].starts_with("\r\n"));
        Self([0].into_iter().chain(breaks.map(|at| at + 1)).collect())
    }

    /// The number of the line that has the byte at `offset`, from 1.
    pub(super) fn line(&self, offset: usize) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    pub(super) fn start_of_line_at(&self, offset: usize) -> usize {
        self.0[self.line(offset) as usize - 1]
    }
}

use crate::{error::Result, text::MarkSet};

/// The flags of every command that scores files.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Marks that the gold was written without, such as "-:", to be read as no mark
    #[arg(long, value_name = "MARKS", allow_hyphen_values = true)]
    unlabelled_marks: Option<String>,
}

impl Args {
    pub(super) fn marks(&self) -> Result<MarkSet> {
        let typed = self.unlabelled_marks.iter().flat_map(|marks| marks.chars());
        let symbols: Vec<_> = typed.filter(|c| !c.is_whitespace()).map(String::from).collect();
        let marks = MarkSet::default();
        for symbol in &symbols {
            marks.parse_mark(symbol).map_err(|e| e.at("--unlabelled-marks"))?;
        }
        Ok(marks.with_unlabelled(&symbols))
    }
}

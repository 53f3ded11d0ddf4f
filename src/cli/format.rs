//! `--format` and `--json`, for the commands that print tables.

use crate::{
    error::Result,
    report::{Sheet, Style},
};

#[derive(clap::Args)]
pub(super) struct Output {
    /// How to print the tables
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    Markdown,
    Latex,
}

impl Output {
    pub(super) fn print<T: serde::Serialize>(
        &self,
        result: &T,
        sheet: impl FnOnce(&T) -> Sheet,
    ) -> Result<()> {
        match if self.json { Format::Json } else { self.format } {
            Format::Json => super::print_json(result),
            Format::Csv => super::print(sheet(result).csv()?),
            Format::Text => super::print(sheet(result).render(Style::Text)),
            Format::Markdown => super::print(sheet(result).render(Style::Markdown)),
            Format::Latex => super::print(sheet(result).render(Style::Latex)),
        }
    }
}

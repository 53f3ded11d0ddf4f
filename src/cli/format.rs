//! `--format` and `--json`, for the commands that print tables.

use std::io::{self, IsTerminal};

use virgule_core::{error::Result, refuse};
use virgule_report::{Markup, Printout, TableFormat};

#[derive(Default, clap::Args)]
pub(super) struct Output {
    /// How to print the tables
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Csv,
    Parquet,
    Json,
    Markdown,
    Latex,
}

impl Output {
    pub(super) fn is_text(&self) -> bool {
        !self.json && self.format == Format::Text
    }

    pub(super) fn print<T: serde::Serialize>(
        &self,
        result: &T,
        printout: impl FnOnce(&T) -> Printout,
    ) -> Result<()> {
        match if self.json { Format::Json } else { self.format } {
            Format::Json => super::print_json(result),
            Format::Csv => super::print_bytes(&printout(result).file(TableFormat::Csv)?),
            Format::Parquet if io::stdout().is_terminal() => {
                refuse!("Parquet is not text; send it to a file, as in > scores.parquet")
            }
            Format::Parquet => super::print_bytes(&printout(result).file(TableFormat::Parquet)?),
            Format::Text => super::print(printout(result).render(Markup::Text)),
            Format::Markdown => super::print(printout(result).render(Markup::Markdown)),
            Format::Latex => super::print(printout(result).render(Markup::Latex)),
        }
    }
}

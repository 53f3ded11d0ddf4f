use virgule_corpus::Fields;

/// The flags of every command that learns from tables.
#[derive(clap::Args)]
pub(super) struct Args {
    /// The column that holds the text; dots lead into a nested one [default: text, sentence and the
    /// like, or the only one with text]
    #[arg(long, value_name = "COLUMN", help_heading = "Tables")]
    field: Option<String>,
    /// The column that names each row's source, or '' for none [default: document_id, doc_id,
    /// talk_id, source_id or source]
    #[arg(long, value_name = "COLUMN", help_heading = "Tables")]
    source_field: Option<String>,
}

impl From<Args> for Fields {
    fn from(args: Args) -> Self {
        Self { text: args.field, source: args.source_field }
    }
}

use std::path::PathBuf;

use virgule_core::{error::Result, monitor::Monitor};
use virgule_hub::HubClient;
use virgule_model::convert::{ExportFormat, convert};

use crate::BUILT_INS;

/// Export a member for transformers or for ONNX Runtime
#[derive(clap::Args)]
pub(super) struct Args {
    /// A trained ensemble, as a folder, a spec or a built-in name; or a checkpoint's folder
    source: PathBuf,
    /// Which of the ensemble's members, if it has several
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
    /// What to write
    #[arg(long, value_enum, default_value = "transformers")]
    to: Target,
    /// Keep the other heads of a member with a linear head. transformers then needs
    /// trust_remote_code, as it does for a pair head
    #[arg(long)]
    all_heads: bool,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// A folder that AutoModelForTokenClassification loads
    Transformers,
    /// model.onnx with all the heads, and the tokenizer
    Onnx,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let format = match args.to {
        Target::Transformers if args.all_heads => ExportFormat::TransformersWithCode,
        Target::Transformers => ExportFormat::Transformers,
        Target::Onnx => ExportFormat::Onnx,
    };
    let member = args.member.as_deref();
    let hub = HubClient::new(monitor);
    let label_on = convert(&args.source, member, format, &args.out, BUILT_INS, &hub, monitor)?;
    let which = format!("{label_on:?}").to_lowercase();
    monitor.note(format!("To try it: python {}", args.out.join("example.py").display()));
    super::print(format!(
        "Wrote {}. A word's label is that of its {which} sub-token.\n",
        args.out.display()
    ))
}

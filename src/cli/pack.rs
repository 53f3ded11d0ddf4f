use std::path::{Path, PathBuf};

use indicatif::HumanBytes;
use virgule_core::{error::Result, monitor::Monitor};
use virgule_eval::metrics::seeds_at;
use virgule_hub::HubClient;
use virgule_model::pack::{Packed, pack};
use virgule_spec::{EnsembleSpec, find_ensemble};
use virgule_train::experiment::model_card_scores;

use crate::BUILT_INS;

/// Copy a trained ensemble and its checkpoints into one folder that can be shared
#[derive(clap::Args)]
pub(super) struct Args {
    /// A run's folder, a packed folder, a trained ensemble's spec, or a built-in name
    ensemble: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Store the matrices at a byte a value, in a quarter of the room
    #[arg(long)]
    int8: bool,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let spec = EnsembleSpec::load(&args.ensemble, BUILT_INS)?;
    if let seeds @ 2.. = seeds_at(&args.ensemble)?.len() {
        monitor.note(format!("This packs the first of the run's {seeds} seeds."));
    }
    let scores = model_card_scores(&find_ensemble(&args.ensemble, BUILT_INS)?).unwrap_or_default();
    let packed = pack(spec, &args.out, args.int8, &scores, &HubClient::new(monitor), monitor)?;
    super::print(summary(&packed, &args.out))
}

pub(super) fn summary(Packed { bytes, needs }: &Packed, out: &Path) -> String {
    let spec = out.join(EnsembleSpec::FILE);
    let needs: String = needs.iter().map(|need| format!("It still needs {need}\n")).collect();
    format!("Wrote {}, with {} of weights\n{needs}", spec.display(), HumanBytes(*bytes))
}

use std::path::PathBuf;

use indicatif::{HumanBytes, HumanCount};
use serde_json::json;
use virgule_core::{
    disk,
    error::Result,
    monitor::Monitor,
    spec::{EnsembleSpec, ExperimentSpec},
};
use virgule_eval::corpus::CorpusTree;
use virgule_kernels::matmul_speeds;
use virgule_train::Measurement;

use crate::starter::sample_documents;

/// Measure words a second and memory, in prediction or in training
#[derive(clap::Args)]
pub(super) struct Args {
    /// A trained ensemble's spec; with --train, an experiment's
    spec: PathBuf,
    /// The TSV file, folder or zip to predict [default: the sample corpus's dev]
    #[arg(conflicts_with = "train")]
    text: Option<PathBuf>,
    /// Time the training of the experiment's first member, and keep nothing
    #[arg(long)]
    train: bool,
    /// With --train, change a key of the spec
    #[arg(long, value_name = "KEY=VALUE", requires = "train")]
    set: Vec<String>,
    /// Timed passes over the text, of which the median counts
    #[arg(
        long,
        value_name = "N",
        default_value_t = 3,
        value_parser = clap::value_parser!(u16).range(1..)
    )]
    repeats: u16,
    /// Also measure the CPU's speed at matrix products, and its peak
    #[arg(long)]
    peak: bool,
    /// Write the timed windows' sub-tokens as JSON, for another program to run
    #[arg(long, value_name = "FILE")]
    windows: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compute: super::compute::Args,
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let measured = measure(&args, monitor)?;
    if let Some(path) = &args.windows {
        disk::write(
            path,
            json!({ "words": measured.words, "batches": measured.batches }).to_string(),
        )?;
    }
    let mut json = json!(measured);
    let mut text = format!(
        "{} words a second, on {} words\n{:.2} s to the first output\n",
        HumanCount(measured.words_per_second as u64),
        HumanCount(measured.words),
        measured.first_output_seconds
    );
    text.extend(
        measured
            .peak_memory_bytes
            .map(|bytes| format!("{} of memory at most\n", HumanBytes(bytes))),
    );
    if args.peak {
        let [matmul, peak] = matmul_speeds();
        (json["matmul_gflops"], json["peak_gflops"]) = (json!(matmul), json!(peak));
        text += &format!("{matmul:.0} GFLOP/s in matrix products, of a peak of {peak:.0}\n");
    }
    if args.json { super::print_json(&json) } else { super::print(text) }
}

fn measure(args: &Args, monitor: &Monitor) -> Result<Measurement> {
    if args.train {
        return Measurement::of_training(
            &ExperimentSpec::load(&args.spec, &args.set)?,
            &args.compute.open(monitor)?,
            monitor,
        );
    }
    let spec = EnsembleSpec::load(&args.spec)?;
    let documents: Vec<_> = match args.text.as_deref().map(CorpusTree::open).transpose()? {
        Some(tree) => {
            tree.names().iter().map(|name| tree.read(name, &spec.marks)).collect::<Result<_>>()?
        }
        None => sample_documents()?,
    };
    Measurement::of_prediction(
        &spec,
        &documents,
        args.repeats.into(),
        &args.compute.open(monitor)?,
        monitor,
    )
}

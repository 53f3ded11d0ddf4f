use std::path::{Path, PathBuf};

use indicatif::{HumanBytes, HumanCount};
use serde_json::json;
use virgule_core::{
    disk,
    error::{Error, Result},
    monitor::Monitor,
};
use virgule_corpus::{CorpusTree, Document};
use virgule_kernels::{Clock, int8_speeds, matmul_speeds};
use virgule_spec::{EnsembleSpec, ExperimentSpec};
use virgule_train::{DeviceCheck, Measurement};

use super::{live_speed::LiveSpeed, starter::sample_documents};
use crate::BUILT_INS;
use crate::Punctuator;

/// Measure words a second and memory, in prediction or in training, or check a device
#[derive(clap::Args)]
pub(super) struct Args {
    /// A trained ensemble's spec; with --train, an experiment's
    #[arg(required_unless_present = "check")]
    spec: Option<PathBuf>,
    /// The TSV file, folder or zip to predict [default: the sample corpus's dev]
    #[arg(conflicts_with = "train")]
    text: Option<PathBuf>,
    /// Compare the device's results with plain f32 on the CPU, on random weights, and time it.
    /// Without --precision, check each precision that it has
    #[arg(long, conflicts_with_all = ["spec", "train", "repeats", "streams", "peak", "windows"])]
    check: bool,
    /// Time the training of the experiment's first member, and keep nothing
    #[arg(long)]
    train: bool,
    /// With --train, change a key of the spec
    #[arg(long, value_name = "KEY=VALUE", requires = "train", conflicts_with = "text")]
    set: Vec<String>,
    /// Timed passes over the text, of which the median counts
    #[arg(
        long,
        value_name = "N",
        default_value_t = 3,
        value_parser = clap::value_parser!(u16).range(1..)
    )]
    repeats: u16,
    /// Time this many live streams with a lookahead of 16, pushed together and then in turn
    #[arg(
        long,
        value_name = "N",
        conflicts_with_all = ["train", "peak", "windows"],
        value_parser = clap::value_parser!(u16).range(1..=1024)
    )]
    streams: Option<u16>,
    /// Also measure the CPU's speed at matrix products, and its peak
    #[arg(long)]
    peak: bool,
    /// Write the timed windows' sub-tokens as JSON, for another program to run
    #[arg(long, value_name = "FILE")]
    windows: Option<PathBuf>,
    /// Count the seconds that the threads run for, added up, which suits a busy machine
    #[arg(long)]
    cpu_time: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    compute: super::compute::Args,
}

impl Args {
    fn clock(&self) -> Result<Clock> {
        let clock = if self.cpu_time { Clock::cpu() } else { Some(Clock::Wall) };
        clock
            .ok_or_else(|| Error::input("--cpu-time: this system does not report it; leave it out"))
    }
}

pub(super) fn run(args: Args, monitor: &Monitor) -> Result<()> {
    let Some(spec) = &args.spec else { return check(&args, monitor) };
    if let Some(streams) = args.streams {
        return run_live(&args, spec, streams.into(), monitor);
    }
    let measured = measure(&args, spec, monitor)?;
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
    if let Some(bytes) = measured.peak_memory_bytes {
        text += &format!("{} of memory at most\n", HumanBytes(bytes));
    }
    if args.peak {
        let [matmul, peak] = matmul_speeds(args.clock()?);
        json["matmul_gflops"] = json!(matmul);
        json["peak_gflops"] = json!(peak);
        text += &format!("{matmul:.0} GFLOP/s in matrix products, of a peak of {peak:.0}\n");
        if let Some([matmul, peak]) = int8_speeds(args.clock()?) {
            json["int8_matmul_gops"] = json!(matmul);
            json["int8_peak_gops"] = json!(peak);
            text += &format!("{matmul:.0} GOP/s in int8 products, of a peak of {peak:.0}\n");
        }
    }
    if args.json { super::print_json(&json) } else { super::print(text) }
}

fn measure(args: &Args, spec: &Path, monitor: &Monitor) -> Result<Measurement> {
    if args.train {
        return Measurement::of_training(
            &ExperimentSpec::load(spec, &args.set, BUILT_INS)?,
            args.clock()?,
            &args.compute.open(monitor)?,
            monitor,
        );
    }
    let spec = EnsembleSpec::load(spec, BUILT_INS)?;
    Measurement::of_prediction(
        &spec,
        &documents(args, &spec)?,
        args.repeats.into(),
        args.clock()?,
        &args.compute.open(monitor)?,
        monitor,
    )
}

fn run_live(args: &Args, spec: &Path, streams: usize, monitor: &Monitor) -> Result<()> {
    let spec = EnsembleSpec::load(spec, BUILT_INS)?;
    let documents = documents(args, &spec)?;
    let words: Vec<_> = documents.iter().flat_map(|document| document.words.iter()).collect();
    let punctuator = Punctuator::new(&spec, &args.compute.open(monitor)?, monitor)?;
    let speed =
        LiveSpeed::measure(&punctuator, &words, streams, args.repeats.into(), args.clock()?)?;
    if args.json {
        return super::print_json(&json!(speed));
    }
    super::print(format!(
        "{} words a second pushed together, and {} in turn, on {} words\n",
        HumanCount(speed.words_per_second as u64),
        HumanCount(speed.words_per_second_in_turn as u64),
        HumanCount(speed.words as u64)
    ))
}

fn check(args: &Args, monitor: &Monitor) -> Result<()> {
    let mut checks = Vec::new();
    for compute in args.compute.open_for_check(monitor)?.precisions() {
        let check = DeviceCheck::run(&compute, args.clock()?, monitor)?;
        if !args.json {
            super::print(describe(&check))?;
        }
        checks.push(check);
    }
    if args.json {
        super::print_json(&checks)?;
    }
    checks.iter().try_for_each(DeviceCheck::verdict)
}

fn describe(check: &DeviceCheck) -> String {
    let DeviceCheck { device, precision, tolerance, families, speed } = check;
    let mut text =
        format!("{device} in {precision}: relative errors, of which {tolerance} passes\n");
    text += "family        logits  gradients  training\n";
    for errors in families {
        let verdict = if errors.are_within(*tolerance) { "ok" } else { "WRONG" };
        text += &format!(
            "{:10} {:9.1e} {:10.1e} {:9.1e}  {verdict}\n",
            errors.family, errors.logits, errors.gradients, errors.training
        );
    }
    text + &format!(
        "{} layers of BERT-base predict {} tokens a second, and train {} on {}\n\n",
        speed.config["num_hidden_layers"],
        HumanCount(speed.predicting as u64),
        if speed.adapter_rank.is_some() { "adapters" } else { "every weight" },
        HumanCount(speed.training as u64)
    )
}

fn documents(args: &Args, spec: &EnsembleSpec) -> Result<Vec<Document>> {
    match args.text.as_deref().map(CorpusTree::open).transpose()? {
        Some(tree) => tree.names().iter().map(|name| tree.read(name, &spec.marks)).collect(),
        None => sample_documents(),
    }
}

//! Punctuates files of any format side by side, with one loaded ensemble.
//!
//!     cargo run --release --example subtitles -- runs/quickstart/ensemble.toml talk.srt call.vtt

use std::{env, error::Error, fs, thread};

use virgule::{Format, Options, Punctuated, Punctuator};

type Failure = Box<dyn Error + Send + Sync>;

fn main() -> Result<(), Failure> {
    let mut arguments = env::args().skip(1);
    let punctuator =
        Punctuator::load(arguments.next().ok_or("usage: subtitles ENSEMBLE FILE...")?)?;
    let paths: Vec<_> = arguments.collect();

    thread::scope(|scope| {
        let workers: Vec<_> =
            paths.iter().map(|path| scope.spawn(|| punctuate(&punctuator, path))).collect();
        for (path, worker) in paths.iter().zip(workers) {
            let Punctuated { text, edits, words, .. } = worker.join().expect("no worker panics")?;
            let doubtful = words.iter().filter(|word| word.confidence < 0.5).count();
            eprintln!(
                "{path}: {} edits; {doubtful} of {} words are in doubt",
                edits.len(),
                words.len()
            );
            print!("{text}");
        }
        Ok(())
    })
}

fn punctuate(punctuator: &Punctuator, path: &str) -> Result<Punctuated, Failure> {
    let options = Options::new().format(Format::from_path(path).unwrap_or_default());
    Ok(punctuator.punctuate_with(&fs::read_to_string(path)?, &options)?)
}

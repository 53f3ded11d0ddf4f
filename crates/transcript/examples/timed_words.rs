//! Prints each word of some transcripts with its start, its end and its speaker, with a blank line
//! after each text. `tests/subtitle_times.py` compares these times with those of other tools.

use std::{env, path::Path};

use virgule_core::{disk, error::Result};
use virgule_transcript::{Format, Transcript, range_in};

fn main() -> Result<()> {
    for path in env::args().skip(1) {
        let source = disk::read_text(Path::new(&path))?;
        let transcript = Transcript::read(&source, Format::from_start(&source), None, 0)?;
        let speech = transcript.speech.text();
        for text in transcript.texts() {
            for word in speech[text].split_whitespace() {
                let place = range_in(speech, word);
                let speaker = transcript.speaker_at(place.start).map_or("", |name| name);
                match transcript.time_of(place) {
                    Some(time) => println!("{word}\t{:.3}\t{:.3}\t{speaker}", time.start, time.end),
                    None => println!("{word}\t\t\t{speaker}"),
                }
            }
            println!();
        }
    }
    Ok(())
}

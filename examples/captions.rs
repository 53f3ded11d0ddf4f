//! Live captions: words go in as they are heard, and come out eight words later.
//!
//!     cargo run --release --example captions -- runs/quickstart/ensemble.toml

use std::{
    env,
    error::Error,
    io::{self, Write},
};

use virgule::{Options, Punctuator};

fn main() -> Result<(), Box<dyn Error>> {
    let punctuator = Punctuator::load(env::args().nth(1).ok_or("usage: captions ENSEMBLE")?)?;
    let mut stream = punctuator.stream(&Options::new().lookahead(8))?;
    let mut screen = io::stdout();

    for line in io::stdin().lines() {
        for word in line?.split_whitespace() {
            // The space says that the word is complete.
            write!(screen, "{}", stream.push(&format!("{word} "))?)?;
            screen.flush()?;
        }
    }
    writeln!(screen, "{}", stream.finish()?)?;
    Ok(())
}

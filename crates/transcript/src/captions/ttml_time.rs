//! The time expressions of TTML, which depend on the parameters of the document.

use crate::source::{clock_seconds, finite};

#[derive(Default)]
pub(super) struct Rates {
    /// The units in a second, for a time that is a bare number.
    units: f64,
    /// The frames that a time code counts in a second, and those that really pass in one.
    frames: f64,
    effective_frames: f64,
    sub_frames: f64,
    ticks: f64,
    /// How a clock time skips frames, if it is a time code that counts them.
    time_code: Option<DropMode>,
}

#[derive(Clone, Copy)]
enum DropMode {
    None,
    Ntsc,
    Pal,
}

impl Rates {
    /// `parameter` gives an attribute of the root element.
    pub(super) fn new<'a>(units: f64, parameter: impl Fn(&str) -> Option<&'a str>) -> Self {
        let positive = |text: &str| finite(text).filter(|&number| number > 0.);
        let rate = |name| positive(parameter(name)?);
        let multiplier = parameter("frameRateMultiplier").and_then(|ratio| {
            let (numerator, denominator) = ratio.trim().split_once([' ', ':'])?;
            Some(positive(numerator)? / positive(denominator)?)
        });
        let frames = rate("frameRate").unwrap_or(30.);
        let effective_frames = frames * multiplier.unwrap_or(1.);
        let sub_frames = rate("subFrameRate").unwrap_or(1.);
        let default_ticks =
            if rate("frameRate").is_some() { effective_frames * sub_frames } else { 1. };
        let drop_mode = match parameter("dropMode") {
            Some("dropNTSC") => DropMode::Ntsc,
            Some("dropPAL") => DropMode::Pal,
            _ => DropMode::None,
        };
        let is_time_code = parameter("timeBase") == Some("smpte");
        Self {
            units,
            frames,
            effective_frames,
            sub_frames,
            ticks: rate("tickRate").unwrap_or(default_ticks),
            time_code: is_time_code.then_some(drop_mode),
        }
    }

    /// Parses a clock time, which may end in frames, or a number with or without a unit.
    pub(super) fn seconds(&self, time: &str) -> Option<f64> {
        match time.matches(':').count() {
            0 => self.offset(time.trim()),
            3 => {
                let (clock, frames) = time.rsplit_once(':')?;
                let (frames, sub_frames) = frames.split_once('.').unwrap_or((frames, "0"));
                let frames = finite(frames)? + finite(sub_frames)? / self.sub_frames;
                Some(self.clock(clock_seconds(clock)?, frames))
            }
            _ => Some(self.clock(clock_seconds(time)?, 0.)),
        }
    }

    fn clock(&self, seconds: f64, frames: f64) -> f64 {
        let minutes = (seconds / 60.).floor();
        let dropped = match self.time_code {
            None => return seconds + frames / self.effective_frames,
            Some(DropMode::None) => 0.,
            Some(DropMode::Ntsc) => 2. * (minutes - (minutes / 10.).floor()),
            Some(DropMode::Pal) => 4. * ((minutes / 2.).floor() - (minutes / 20.).floor()),
        };
        (seconds * self.frames + frames - dropped) / self.effective_frames
    }

    fn offset(&self, time: &str) -> Option<f64> {
        let count = time.trim_end_matches(char::is_alphabetic);
        let units_per_second = match &time[count.len()..] {
            "" => self.units,
            "h" => 1. / 3600.,
            "m" => 1. / 60.,
            "s" => 1.,
            "ms" => 1e3,
            "f" => self.effective_frames,
            "t" => self.ticks,
            _ => return None,
        };
        Some(finite(count)? / units_per_second)
    }
}

//! The symbols of units, whose case is part of their meaning: `mW` is not `MW`.

use super::{numeral::Numeral, speech::Speech};
use crate::language::WordList;

/// They are the same in every language. None is a common word in one.
const SYMBOLS: WordList = WordList(
    "nm um µm μm mm cm dm m km ft yd ha m2 m3 km2 cm2 cm3 m² m³ km² cm³ cc ul µl μl ml cl dl l hl \
     ng pg ug µg μg mcg mg g kg kt mt gt lb lbs oz mol mmol µmol μmol nmol meq iu ppm ppb \
     ns µs μs ms s sec min h hr hrs hz khz mhz ghz thz rpm bpm fps mph kph kmh \
     uw µw μw mw w kw gw tw wh mwh kwh gwh twh mv v kv µa μa mah kva mev kev gev \
     mj kj gj kcal cal kn mn kpa hpa mpa gpa mbar psi mmhg db dbm msv mgy gy bq \
     kb mb gb tb pb kib mib gib tib kbit mbit gbit bps kbps mbps gbps px pt dpi °c °f",
);

/// Whether `word` is a unit such as `ms` or `mg/dl`.
pub(super) fn is_symbol(word: &str) -> bool {
    word.split(['/', '-']).next().is_some_and(|first| SYMBOLS.contains(first.trim_end_matches('.')))
}

impl Speech<'_> {
    /// Whether the word at `at` is a unit after its number, or a number with its unit, as `20ms` is.
    pub(super) fn is_unit(self, at: usize) -> bool {
        if let Some(Numeral::Digits(_)) = self.numeral(at) {
            let symbol = self.text(at).trim_start_matches(|c: char| !c.is_alphabetic());
            // One letter more often makes a name, such as `5G`.
            return symbol.chars().count() > 1 && is_symbol(symbol);
        }
        let word = self.joined(at);
        self.follows_amount(at)
            && self.is_symbol(at)
            && !self.language.is_function_word(word)
            && !self.language.fillers.contains(word)
    }

    /// Whether the word at `at` can be the unit of what is before it. That of `in 2019 Ms Jones` cannot.
    pub(super) fn is_symbol(self, at: usize) -> bool {
        let word = self.joined(at);
        is_symbol(word)
            && !self.ends_date(at, self.language.abbreviates(word.trim_end_matches('.')))
    }

    pub(super) fn follows_amount(self, at: usize) -> bool {
        self.is_joined(at)
            && !self.is_article(at - 1)
            && matches!(
                self.numeral(at - 1),
                Some(Numeral::Cardinal(_) | Numeral::Multiplier(_) | Numeral::Digits(_))
            )
    }
}

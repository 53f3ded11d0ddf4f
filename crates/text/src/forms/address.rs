//! Web and mail addresses, as in `jane at example dot com`.

use super::{Form, FormKind, numeral::Numeral, speech::Speech};
use crate::language::{Addresses, WordList};

const DOMAINS: WordList = WordList("com org net edu gov io info");

const MAIL_HOSTS: WordList = WordList("gmail hotmail icloud protonmail");

/// No address that is read out has more names than this.
const MOST_PARTS: usize = 10;

/// A name in an address.
struct Part {
    /// The symbol before it.
    symbol: Option<char>,
    name: String,
    start: usize,
    end: usize,
}

impl Addresses {
    pub(super) fn symbol(&self, word: &str) -> Option<char> {
        self.symbols.iter().find(|(words, _)| words.contains(word)).map(|&(_, symbol)| symbol)
    }
}

impl Speech<'_> {
    /// The address that starts at `at`.
    pub(super) fn address(self, at: usize) -> Option<Form> {
        let parts = self.parts(at);
        let symbol_before = self.forms.addresses.symbol(self.before(at));
        // The start of a name such as `route sixty six dot com` is not known.
        let starts_earlier = symbol_before.is_some_and(|symbol| symbol != '@')
            || self.words[..at].last().is_some_and(|before| before.is_inside_name);
        if parts.len() < 2 || starts_earlier || self.language.is_function_word(&parts[0].name) {
            return None;
        }
        let count = self.mail_address(&parts).or_else(|| self.web_address(&parts))?;
        let mut text = String::new();
        for part in &parts[..count] {
            text.extend(part.symbol);
            text += &part.name;
        }
        let end = parts[count - 1].end;
        Some(Form { kind: FormKind::Address, ..self.form(at..end, text + self.stop_before(end)) })
    }

    /// The names from `at` on that have a word for a symbol between each two.
    fn parts(self, at: usize) -> Vec<Part> {
        let addresses = &self.forms.addresses;
        let mut parts = Vec::new();
        let mut symbol = None;
        let mut start = at;
        while parts.len() < MOST_PARTS {
            let letters_end = self.end_of_letters(start);
            let joints = self.words[start..].iter().take_while(|word| word.is_inside_name).count();
            let end = if joints > 0 { start + joints + 1 } else { letters_end.max(start + 1) };
            let name = if end == letters_end {
                self.spelled(start..end)
            } else {
                (start..end).map(|at| self.text(at)).collect()
            };
            let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
                && !name.is_empty()
                && end <= self.words.len()
                && (joints > 0 || matches!(self.numeral(start), None | Some(Numeral::Digits(_))))
                && addresses.symbol(&name).is_none();
            if !is_name {
                break;
            }
            parts.push(Part { symbol, name, start, end });
            symbol = addresses.symbol(self.joined(end));
            start = end + 1;
            // The `dot` of a name such as `Dot Com` is a word.
            if symbol.is_none() || !self.is_joined(start) || self.words[end].is_inside_name {
                break;
            }
        }
        parts
    }

    /// How many of `parts` are a host's name, which ends in a domain.
    fn host(self, parts: &[Part]) -> Option<usize> {
        let addresses = &self.forms.addresses;
        let names = parts.iter().skip(1).take_while(|part| matches!(part.symbol, Some('.' | '-')));
        let is_domain = |part: &Part| {
            part.symbol == Some('.')
                && (DOMAINS.contains(&part.name) || addresses.domains.contains(&part.name))
        };
        let last = (1..=names.count()).rfind(|&index| is_domain(&parts[index]))?;
        Some(last + 1)
    }

    /// How many of `parts` are a mail address. `Look at example dot com` has none.
    fn mail_address(self, parts: &[Part]) -> Option<usize> {
        let host = parts.iter().position(|part| part.symbol == Some('@'))?;
        let count = host + self.host(&parts[host..])?;
        if self.host(&parts[..host]).is_some()
            || parts[..host].iter().any(|part| part.symbol == Some('/'))
        {
            return None;
        }
        let cues = self.forms.addresses.mail_cues;
        let start = parts[0].start;
        let before = self.before(start);
        let is_announced = (start.saturating_sub(5)..start).any(|at| cues.contains(self.text(at)))
            && (cues.contains(before)
                || self.language.editing.prepositions.contains(before)
                || self.forms.more_function_words.contains(before)
                || before.is_empty())
            && !cues.contains(&parts[0].name);
        let is_clear = host > 1
            || !self.language.is_function_word(self.text(parts[host].start - 1))
            || MAIL_HOSTS.contains(&parts[host].name)
            || is_announced;
        is_clear.then_some(count)
    }

    /// How many of `parts` are a web address.
    fn web_address(self, parts: &[Part]) -> Option<usize> {
        let addresses = &self.forms.addresses;
        let host = self.host(parts)?;
        let is_in_path = |part: &&Part| part.symbol != Some('@');
        let mut count = host;
        if parts.get(host).is_some_and(|part| part.symbol == Some('/')) {
            count += parts[host..].iter().take_while(is_in_path).count();
        }
        let end = parts[count - 1].end;
        let is_plain = count == 2 && parts[0].name != "www";
        // Neither `we use dot net` nor `el segundo punto es que` has an address.
        let is_doubtful = addresses.doubtful_domains.contains(&parts[1].name)
            && (self.is_joined(end)
                || !self.language.editing.prepositions.contains(self.before(parts[0].start)));
        let is_adjective = addresses.not_before.contains(self.joined(end));
        (!is_plain || !(is_doubtful || is_adjective)).then_some(count)
    }
}

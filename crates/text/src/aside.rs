//! Bracketed cues, which are not speech, and bleeps, which are.

use super::character::is_stop;

/// The most tokens in a cue, so that a bracket that never closes hides only a little speech.
const CUE_TOKENS: usize = 12;

/// A bracket that is still open, as in `[door slams]` or `<unk>`.
#[derive(Clone, Copy)]
pub(super) struct SoundCue {
    closer: char,
    tokens_left: usize,
}

impl SoundCue {
    /// The cue that `token` opens. `a < b` and `<3` open none.
    pub(super) fn opened_by(token: &str) -> Option<Self> {
        let mut characters = token.chars();
        let closer = match (characters.next()?, characters.next()) {
            ('[', _) => ']',
            ('(', _) => ')',
            ('{', _) => '}',
            ('<', Some(next)) if next.is_alphabetic() || "/|".contains(next) => '>',
            _ => return None,
        };
        Some(Self { closer, tokens_left: CUE_TOKENS })
    }

    /// Where a cue or a closing tag starts inside `token`, as in `done.[Music]`, `so[door` and
    /// `yes</i>`. There is none in `f(x)`, `a[0]` or a link.
    pub(super) fn start_within(token: &str) -> Option<usize> {
        let starts = |&at: &usize| {
            let (before, rest) = token.split_at(at);
            let is_open = rest.starts_with('[') && !rest.bytes().take(256).any(|b| b == b']');
            let is_apart = before.ends_with(|c| is_stop(c) || ",\"“„«".contains(c));
            Self::opened_by(rest).is_some() && (is_apart || is_open || rest.starts_with("</"))
        };
        let mut brackets = token.match_indices(['[', '(', '{', '<']).map(|(at, _)| at);
        brackets.find(|at| *at > 0 && starts(at)).filter(|&at| !token[..at].contains("://"))
    }

    /// How many bytes of `token` are in the cue, and the cue if it goes on.
    pub(super) fn read(self, token: &str) -> (usize, Option<Self>) {
        match token.find(self.closer) {
            Some(offset) => (offset + 1, None),
            None => {
                let rest = Self { tokens_left: self.tokens_left - 1, ..self };
                (token.len(), (rest.tokens_left > 0).then_some(rest))
            }
        }
    }
}

/// Whether `token` is `[` or `[ __`, so that a space after it may be part of a bleep.
pub(super) fn may_open_bleep(token: &str) -> bool {
    let Some(rest) = token.strip_prefix('[') else { return false };
    rest.is_empty() || (rest.len() <= 4 && rest.trim_start() == "__")
}

/// The length of the bleep that `token` starts with: `[ __ ]` as YouTube writes it, or `****`.
pub(super) fn bleep(token: &str) -> Option<usize> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    let rest = match token.strip_prefix('[') {
        Some(inside) => {
            let inside = inside.trim_start_matches(is_gap).strip_prefix("__")?;
            inside.trim_start_matches(is_gap).strip_prefix(']')?
        }
        None => token.strip_prefix("***")?.trim_start_matches('*'),
    };
    (!rest.contains(char::is_alphanumeric)).then(|| token.len() - rest.len())
}

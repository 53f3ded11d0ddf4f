//! What a transcript holds besides speech: speaker labels, times and bracketed cues.

use super::character::is_stop;

/// The most tokens in a cue, so that a bracket that never closes hides only a little speech.
const CUE_TOKENS: usize = 12;

/// The most tokens in a label, as in `Dr. Ann Lee (00:12):`.
const LABEL_TOKENS: usize = 4;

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

/// What the first tokens of a line turn out to be.
#[derive(PartialEq)]
pub(super) enum LineOpening {
    /// `ANN:`, `Speaker 1:`, or `Ann Lee 0:12` on a line of its own.
    Label,
    /// `00:01:12`, or `1:12` on a line of its own.
    Time,
    Speech,
    /// The next token will tell.
    Undecided,
}

impl LineOpening {
    /// Classifies the start of a line. `in_dialogue` lets a lower-case `ann:` be a speaker label,
    /// which it seldom is in wrapped prose.
    pub(super) fn of(
        text: &str,
        line_ends: bool,
        in_dialogue: bool,
        times_are_speech: bool,
    ) -> Self {
        let is_time = |token| !times_are_speech && is_time(token);
        let tokens: Vec<_> = text.split_whitespace().collect();
        let (Some(&first), Some(&last)) = (tokens.first(), tokens.last()) else {
            return Self::Speech;
        };
        let is_generic = first.starts_with("speaker") || first.starts_with("spk");
        let is_name = (first.starts_with(char::is_uppercase) || is_generic)
            && tokens[1..].iter().all(|token| {
                !token.starts_with(char::is_lowercase) || (is_generic && token.len() <= 2)
            })
            && !text.contains([',', '?', '!']);
        let is_lone_name =
            tokens.len() == 1 && in_dialogue && first.starts_with(char::is_alphabetic);
        if tokens.len() == 1 && is_time(first) {
            if line_ends || first.matches(':').count() == 2 { Self::Time } else { Self::Undecided }
        } else if (last.ends_with(':') && (is_name || is_lone_name))
            || (line_ends && is_name && is_time(last))
        {
            Self::Label
        } else if is_name && !line_ends && tokens.len() < LABEL_TOKENS {
            Self::Undecided
        } else {
            Self::Speech
        }
    }
}

fn is_time(token: &str) -> bool {
    let clock = token.split(['.', ',']).next().unwrap_or_default();
    let is_field = |field: &str| matches!(field.len(), 1 | 2) && field.parse::<u8>().is_ok();
    clock.contains(':') && clock.split(':').all(is_field) && token.ends_with(char::is_numeric)
}
